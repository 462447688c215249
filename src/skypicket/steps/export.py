"""Write the release bundle: ONNX, weights, and the threshold chosen on val."""

import shutil
from importlib.metadata import version
from pathlib import Path

from skypicket.config.settings import ExportSettings
from skypicket.evaluation.metrics import best_threshold, score
from skypicket.evaluation.predict import SCORING_THRESHOLD, predict_and_match, spread
from skypicket.export.onnx_file import export_onnx
from skypicket.models.storage import load_network
from skypicket.models.trained import TRAINING_RECORD
from skypicket.progress import say
from skypicket.records import read_json
from skypicket.release.tracking import score_metrics
from skypicket.runtime.bundle import ONNX, Bundle
from skypicket.runtime.detector import Detector
from skypicket.steps.context import Context

PARITY_FRAMES = 8
RECORDED_PACKAGES = ("skypicket", "torch", "ultralytics-opencv-headless", "onnx", "onnxruntime", "numpy")


def run(context: Context, settings: ExportSettings, data: Path, dataset: Path, selected: Path, out: Path) -> None:
    loaded = context.load_dataset(dataset, data)
    context.run.log_params(settings.model_dump())
    shutil.copytree(selected, out, dirs_exist_ok=True)
    network, training, val = load_network(selected), read_json(selected / TRAINING_RECORD), loaded.split("val")
    height, width = training["input_hw"]
    backend, parity = export_onnx(network, (height, width), out / ONNX, map(loaded.image, spread(val, PARITY_FRAMES)))
    detector = Detector(backend, network.classes, (height, width), SCORING_THRESHOLD, settings.nms_iou)
    matches = predict_and_match(detector, loaded, val, "Choosing the threshold on val")
    threshold = best_threshold(matches) if settings.threshold == "auto" else settings.threshold
    scores = score(matches, threshold)
    lineage = {
        "data_hash": loaded.digest,
        "synthetic_data": loaded.synthetic,
        "training": training,
        "export": {"code_hash": context.code_hash, "settings": settings.model_dump(), "parity": parity, "val": scores},
        "packages": {name: version(name) for name in RECORDED_PACKAGES},
    }
    bundle = Bundle.seal(
        out,
        model=network.name,
        classes=network.classes,
        input_hw=(height, width),
        threshold=threshold,
        nms_iou=settings.nms_iou,
        lineage=lineage,
    )
    context.run.set_tags({"bundle_hash": bundle.digest})
    context.run.log_metrics({"threshold": threshold, **score_metrics("val", scores)})
    say(f"Exported {network.name} at {width}×{height}. On val: mAP50 {scores['map50']:.3f}, threshold {threshold:g}.")
