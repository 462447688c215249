"""Detectors trained elsewhere, which join a study through their predictions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skypicket.config.settings import AblationSettings, DataSettings
from skypicket.data.classes import Renamer
from skypicket.data.dataset import Dataset
from skypicket.evaluation.coco import read_results
from skypicket.evaluation.matching import match
from skypicket.evaluation.metrics import best_threshold, score
from skypicket.evaluation.slices import score_slices
from skypicket.progress import say
from skypicket.records import Record
from skypicket.runtime.errors import SkypicketError

CURE = "Give the categories in ablation.annotations the dataset's names."


def score_external(settings: AblationSettings, data: DataSettings, dataset: Dataset) -> dict[str, list[Record]]:
    """Several files under one name are that detector's seeds. Its threshold is the best on the scored split."""
    frames = dataset.split(settings.split)
    runs: dict[str, list[Record]] = {}
    for name, file in settings.prediction_files:
        assert settings.annotations
        detections = read_results(file, Path(settings.annotations), frames)
        classes = tuple(_meaning(category, Renamer(data), dataset) for category in detections[0].classes)
        _check_categories(name, classes, dataset.labelled_in(frames))
        matches = match(frames, [replace(found, classes=classes) for found in detections], dataset.classes)
        threshold = best_threshold(matches)
        slices = score_slices(matches, dataset, frames, threshold)
        runs.setdefault(name, []).append({**score(matches, threshold), "slices": slices})
    return runs


def _meaning(category: str, rename: Renamer, dataset: Dataset) -> str:
    """A detector means the same by a category in every folder, though a rule may name only one."""
    renamed = {rename(category, frame.path).casefold() for frame in dataset.frames}
    meanings = [name for name in dataset.classes if name.casefold() in renamed]
    if len(meanings) > 1 and category.casefold() not in map(str.casefold, meanings):
        raise SkypicketError(f"By data.rename, the category {category} is any of {meanings}. {CURE}")
    return meanings[0] if len(meanings) == 1 else category


def _check_categories(name: str, categories: Sequence[str], labelled: set[str]) -> None:
    if lacking := sorted(each for each in labelled if each.casefold() not in map(str.casefold, categories)):
        message = f"{name} has the categories {list(categories)}, and none for {lacking}"
        if len(lacking) == len(labelled):
            raise SkypicketError(f"{message}. {CURE}")
        say(f"{message}, where it scores 0. {CURE}", "yellow")
