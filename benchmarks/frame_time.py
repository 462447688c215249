"""Time a compressed YOLO11n bundle, and its unpruned parent, beside ultralytics' OpenVINO path with those weights.

python -m benchmarks.frame_time DATA BUNDLE
"""

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.ultralytics_paths import export, give_torch, open_model, save_stock
from skypicket.config.settings import DataSettings, TargetSettings
from skypicket.data.dataset import Dataset
from skypicket.data.for_scoring import read_for_scoring
from skypicket.devices.target import Target
from skypicket.export.builder import BundleBuilder
from skypicket.models.network import Network
from skypicket.models.storage import load_network
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.detector import Detector
from skypicket.runtime.images import Floats, Image

CAMERAS = ("640x512", "1920x1080")
ROUNDS, FRAMES_PER_ROUND = 20, 20
Timed = Callable[[Image], float]  # detects, and returns the milliseconds spent in the network


def ours(network: Network, precision: str, threshold: float, builder: BundleBuilder, folder: Path) -> Timed:
    detector = Detector.from_bundle(builder.build(network, precision, threshold, folder))
    backend, spent = detector.backend, [0.0]

    def timed_backend(frame: Image) -> Floats:
        started = perf_counter()
        output = backend(frame)
        spent[0] = (perf_counter() - started) * 1000
        return output

    def detect(image: Image) -> float:
        detector(image)
        return spent[0]

    detector.backend = timed_backend
    return detect


def theirs(network: Network, threshold: float, input_hw: tuple[int, int], folder: Path) -> Timed:
    """It gets the same rectangular input, which is not its default."""
    weights = save_stock("yolo11n", len(network.classes), folder, network)
    exported = open_model(export(weights, "openvino", input_hw))
    predict = partial(exported.predict, imgsz=list(input_hw), conf=threshold, iou=0.5, verbose=False)
    return lambda image: float(predict(image)[0].speed["inference"])


def measure(bundle: Bundle, dataset: Dataset, camera: str, scratch: Path) -> dict[str, dict[str, float]]:
    target = Target(TargetSettings(camera=camera), dataset)
    builder = BundleBuilder(dataset, target.input_hw(bundle.input_hw), bundle.nms_iou)
    unpruned, shipped = load_network(bundle.folder, unpruned=True), load_network(bundle.folder)
    paths = {
        "ultralytics": theirs(unpruned, bundle.threshold, builder.input_hw, scratch),
        "unpruned": ours(unpruned, "fp16", bundle.threshold, builder, scratch / "unpruned"),
        "compressed": ours(shipped, bundle.precision, bundle.threshold, builder, scratch / "compressed"),
    }
    give_torch(1)
    times: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for _ in range(ROUNDS):
        for name, detect in paths.items():
            for index in range(-3, FRAMES_PER_ROUND):
                started = perf_counter()
                network_ms = detect(target.images[index % len(target.images)])
                frame_ms = (perf_counter() - started) * 1000
                times[name] += [(frame_ms, frame_ms - network_ms)] if index >= 0 else []
    return {
        name: dict(zip(("frame_ms", "outside_ms"), map(median, zip(*rows, strict=True)), strict=True))
        for name, rows in times.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("bundle", type=Path)
    arguments = parser.parse_args()
    dataset, _ = read_for_scoring(arguments.data, DataSettings())
    for camera in CAMERAS:
        with tempfile.TemporaryDirectory() as scratch:
            print(json.dumps({camera: measure(Bundle.open(arguments.bundle), dataset, camera, Path(scratch))}))


if __name__ == "__main__":
    main()
