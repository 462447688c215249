"""Reading a dataset that a model is only to be scored on."""

from pathlib import Path

from skypicket.config.settings import DataSettings
from skypicket.data.archives import temporary_media
from skypicket.data.dataset import Dataset
from skypicket.data.files import dataset_root
from skypicket.data.report import say_warnings, stop_if_refused
from skypicket.data.validation import validate_dataset


def read_for_scoring(data: Path, settings: DataSettings, split: str | None = None) -> tuple[Dataset, str]:
    """A dataset that need not be fit for training, and the split to score: by default the last that it has."""
    validation = validate_dataset(dataset_root(data), settings, temporary_media(), None)
    say_warnings(validation)
    stop_if_refused(validation, None)
    return validation.dataset, split or validation.dataset.frames[-1].split
