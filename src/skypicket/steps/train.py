"""Train one model."""

from pathlib import Path

from skypicket.config.settings import TrainSettings
from skypicket.models.trained import CURVES
from skypicket.release.starting_weights import locate_weights
from skypicket.steps.context import Context
from skypicket.training.train import train_model


def run(context: Context, settings: TrainSettings, model: str, data: Path, dataset: Path, out: Path) -> None:
    loaded = context.load_dataset(dataset, data)
    context.run.log_params({"model": model, **settings.model_dump()})
    record = train_model(
        model,
        loaded,
        settings,
        out,
        scratch=context.scratch,
        code_hash=context.code_hash,
        log=context.run.log_metrics,
        weights=locate_weights(settings.weights, context.registry) if settings.weights else None,
    )
    context.run.set_tags({"hardware": record["hardware"], "input_hw": record["input_hw"], "tile": record["tile"]})
    context.run.log_metrics({key: record[key] for key in ("steps", "best_step", "seconds")})
    context.run.log_file(out / CURVES)
