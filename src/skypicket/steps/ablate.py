"""Train and score one cell of a study: one model with one seed."""

from pathlib import Path

from skypicket.config.settings import CellSettings
from skypicket.evaluation.evaluate import evaluate
from skypicket.evaluation.metrics import best_threshold
from skypicket.evaluation.predict import predict_and_match
from skypicket.models.storage import load_network
from skypicket.progress import say
from skypicket.records import write_json
from skypicket.release.tracking import score_metrics
from skypicket.steps.context import Context
from skypicket.steps.graph import CELL_SCORES
from skypicket.steps.train import train_and_log
from skypicket.training.hardware import find_hardware
from skypicket.training.scoring import torch_detector


def run(context: Context, settings: CellSettings, model: str, seed: int, data: Path, dataset: Path, out: Path) -> None:
    loaded = context.load_dataset(dataset, data)
    height, width = train_and_log(context, settings.train.model_copy(update={"seed": seed}), model, loaded, out)[
        "input_hw"
    ]
    hardware = find_hardware(settings.train)
    detector = torch_detector(load_network(out).to(hardware.device(0)), hardware, (height, width))
    on_val = predict_and_match(detector, loaded, loaded.split("val"), "Scoring on val")
    known = on_val if settings.split == "val" else None
    result = evaluate(
        detector, best_threshold(on_val), loaded, loaded.split(settings.split), settings.weather_images, known
    )
    write_json(out / CELL_SCORES, {**result.scores, "slices": result.slices})
    context.run.log_metrics(score_metrics(settings.split, result.scores))
    say(f"{model}, seed {seed}: mAP50 {result.scores['map50']:.3f} on {settings.split}.")
