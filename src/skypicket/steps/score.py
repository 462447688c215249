"""Score one trained cell. It is a step of its own so that new tags or another split retrain nothing."""

import shutil
from pathlib import Path

from skypicket.config.settings import AblationSettings
from skypicket.evaluation.evaluate import evaluate
from skypicket.evaluation.metrics import best_threshold
from skypicket.evaluation.predict import predict_and_match
from skypicket.progress import say
from skypicket.records import write_json
from skypicket.release.tracking import score_metrics
from skypicket.steps.context import Context
from skypicket.steps.graph import CELL_SCORES
from skypicket.training.scoring import trained_detector


def run(
    context: Context,
    settings: AblationSettings,
    model: str,
    seed: int,
    data: Path,
    dataset: Path,
    trained: Path,
    out: Path,
) -> None:
    loaded, detector = context.load_dataset(dataset, data), trained_detector(trained)
    context.run.log_params({"model": model, "seed": seed})
    on_val = predict_and_match(detector, loaded, loaded.split("val"), "Scoring on val")
    known = on_val if settings.split == "val" else None
    result = evaluate(
        detector, best_threshold(on_val), loaded, loaded.split(settings.split), settings.weather_images, known
    )
    shutil.copytree(trained, out, dirs_exist_ok=True)
    write_json(out / CELL_SCORES, {**result.scores, "slices": result.slices})
    context.run.log_metrics(score_metrics(settings.split, result.scores))
    say(f"{model}, seed {seed}: mAP50 {result.scores['map50']:.3f} on {settings.split}.")
