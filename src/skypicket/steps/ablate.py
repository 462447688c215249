"""Train one cell of a study: one model with one seed."""

from pathlib import Path

from skypicket.config.settings import TrainSettings
from skypicket.steps import train
from skypicket.steps.context import Context
from skypicket.training.plan import make_plan


def run(context: Context, settings: TrainSettings, model: str, seed: int, data: Path, dataset: Path, out: Path) -> None:
    # Picket alone would choose a larger input and other tiles, and the models of a study get the same pixels and steps.
    plan = make_plan(context.load_dataset(dataset, data), settings)
    alike = {"image_size": max(plan.geometry.input_hw), "steps": plan.steps, "epochs": None}
    train.run(context, settings.model_copy(update={"seed": seed, **alike}), model, data, dataset, out)
