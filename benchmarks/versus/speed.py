"""Frame times, and the times of scoring and export, side by side in one process."""

import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.ultralytics_baseline import DESCRIPTION, WEIGHTS
from benchmarks.ultralytics_paths import export, give_torch, open_model, save_stock
from skypicket.config.settings import TargetSettings
from skypicket.data.dataset import Dataset
from skypicket.devices.target import Target
from skypicket.evaluation.predict import SCORING_THRESHOLD
from skypicket.export.builder import BundleBuilder
from skypicket.models.network import Network
from skypicket.records import Record
from skypicket.runtime.detector import Detector
from skypicket.runtime.host import usable_cores
from skypicket.runtime.timing import median_ms
from skypicket.training.scoring import mean_average_precisions
from skypicket.training.warm_start import inherit, read_parent

FORMATS = {"PyTorch": None, "ONNX Runtime": "onnx", "OpenVINO": "openvino"}
LARGE_FRAMES = {"1080p": (1920, 1080), "4K": (3840, 2160)}
SIDE = 640
ROUNDS, CALLS = 12, 10


def time_frames(runs: Sequence[Record], dataset: Dataset, theirs: Path) -> Record:
    """Median milliseconds from a decoded frame to its boxes."""
    target = Target(TargetSettings(), dataset)
    input_hw = list(_input_hw(target))
    paths: dict[str, Callable[[Any], object]] = {run["bundle"]: Detector.load(run["bundle"]) for run in runs}
    # Untrained, it finds nothing for NMS to sort, and so is as fast as with its NMS-free head.
    untrained = save_stock("yolo26n", len(dataset.classes), theirs)
    for name, weights in (("YOLO11n", theirs / WEIGHTS), ("YOLO26n", untrained)):
        for title, kind in FORMATS.items():
            model = open_model(export(weights, kind, input_hw) if kind else weights)
            paths[f"{name}, {title}"] = partial(model.predict, imgsz=input_hw, device="cpu", verbose=False)
    jobs = {name: map(path, cycle(target.images)).__next__ for name, path in paths.items()}
    for title, size in LARGE_FRAMES.items():
        frame = np.asarray(cv2.resize(target.images[0], size), np.uint8)
        for windows in (True, False):
            name = f"{title}, {'with' if windows else 'without'} windows"
            jobs[name] = partial(Detector.load(runs[0]["bundle"], windows=windows), frame)
    # Their threads spin on after a call, and would slow whichever path came next.
    spinning = {name: jobs.pop(name) for name in paths if name.endswith(("PyTorch", "ONNX Runtime"))}
    give_torch(1)
    times = median_ms(jobs, ROUNDS, CALLS)
    for name, job in spinning.items():
        give_torch(usable_cores() if name.endswith("PyTorch") else 1)
        times |= median_ms({name: job}, ROUNDS // 3, CALLS)
    return {
        "input_hw": input_hw,
        "ours": {run["bundle"]: times.pop(run["bundle"]) for run in runs},
        "theirs": {name: times.pop(name) for name in paths if name in times},
        "large": times,
    }


def time_commands(dataset: Dataset, theirs: Path) -> Record:
    """Both export the YOLO11n that ultralytics trained, and score test with that export."""
    input_hw = _input_hw(Target(TargetSettings(), dataset))

    def our_export(folder: Path) -> Path:
        inherit(network := Network("yolo11n", dataset.classes), read_parent(theirs / WEIGHTS))
        return BundleBuilder(dataset, input_hw, 0.5).build(network, "fp16", 0.25, folder).folder

    def our_val(bundle: Path) -> float:
        detector = Detector.load(bundle, threshold=SCORING_THRESHOLD, backend="openvino")
        return float(mean_average_precisions(detector, dataset, dataset.split("test"))["map50"])

    def their_val(exported: Path) -> float:
        give_torch(1)
        options = {"split": "test", "imgsz": SIDE, "device": "cpu", "plots": False, "project": theirs}
        return float(open_model(exported).val(data=theirs / DESCRIPTION, **options).box.map50)

    with tempfile.TemporaryDirectory() as scratch:
        sides = {
            "theirs": (partial(export, theirs / WEIGHTS, "openvino", [SIDE, SIDE]), their_val),
            "ours": (partial(our_export, Path(scratch, "bundle")), our_val),
        }
        results = {}
        for side, (make, val) in sides.items():
            give_torch(usable_cores())
            started = time.perf_counter()
            path = make()
            exported = time.perf_counter()
            map50 = val(path)
            results[side] = {"export": exported - started, "val": time.perf_counter() - exported, "map50": map50}
    return results


def _input_hw(target: Target) -> tuple[int, int]:
    """The frames' own shape, which is faster than the square that ultralytics exports by default."""
    shape = target.images[0].shape[:2]
    return target.input_hw([round(side * SIDE / max(shape)) for side in shape])
