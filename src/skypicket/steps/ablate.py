"""Train one cell of a study: one model with one seed."""

from pathlib import Path

from skypicket.config.settings import TrainSettings
from skypicket.steps import train
from skypicket.steps.context import Context


def run(context: Context, settings: TrainSettings, model: str, seed: int, data: Path, dataset: Path, out: Path) -> None:
    train.run(context, settings.model_copy(update={"seed": seed}), model, data, dataset, out)
