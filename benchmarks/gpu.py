"""Train on one GPU beside ultralytics' own trainer for the same seconds, and time both detectors through PyTorch.

python -m benchmarks.gpu DATA --out DIR --seconds 40
"""

import argparse
import json
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks import ultralytics_baseline
from benchmarks.ultralytics_paths import open_model, save_stock
from skypicket.config.settings import DataSettings, TrainSettings
from skypicket.data.dataset import Dataset
from skypicket.data.for_scoring import read_for_scoring
from skypicket.models.storage import load_network
from skypicket.records import Record
from skypicket.runtime.images import Image
from skypicket.training.scoring import mean_average_precisions, trained_detector
from skypicket.training.train import train_model

MODELS = ("picket", "yolo11n")
THEIR_BATCHES = (16, 64)
IMAGE_SIZE, THRESHOLD = 640, 0.25
ROUNDS, FRAMES_PER_ROUND = 5, 40


def train_ours(name: str, dataset: Dataset, seconds: float, out: Path) -> Record:
    settings = TrainSettings(minutes=seconds / 60, image_size=IMAGE_SIZE, keep="last", device="cuda", processes=1)
    record = train_model(name, dataset, settings, out, scratch=out, code_hash="", log=lambda *_: None)
    scores = mean_average_precisions(trained_detector(out), dataset, dataset.split("val"))
    return {"steps": record["steps"], "val_map50": scores["map50"]}


def train_theirs(batch: int, data: Path, seconds: float, out: Path) -> Record:
    multiprocessing.set_start_method("fork", force=True)  # spawned loader workers would start within its budget
    changes = {"device": 0, "amp": "bf16", "deterministic": False, "batch": batch, "nbs": batch}
    result = ultralytics_baseline.measure(data, seconds / 60, IMAGE_SIZE, out, ["val"], **changes)
    return {"steps": result["steps"], "val_map50": result["val"]["map50"]}


def in_new_process(train: Callable[..., Record], *arguments: object) -> Record:
    """So that no run finds its kernels loaded by the one before."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(train, *arguments).result()


def frame_ms(trained: dict[str, Path], dataset: Dataset, scratch: Path) -> dict[str, float]:
    """Ultralytics gets our YOLO11n's weights."""
    paths: dict[str, Callable[[Image], object]] = {}
    for name, folder in trained.items():
        paths[name] = detector = trained_detector(folder)
        detector.threshold = THRESHOLD
    stock = open_model(save_stock("yolo11n", len(dataset.classes), scratch, load_network(trained["yolo11n"])))
    paths["ultralytics"] = partial(
        stock.predict,
        imgsz=list(detector.input_hw),
        iou=detector.nms_iou,
        conf=THRESHOLD,
        device=0,
        quantize=16,
        verbose=False,
    )
    images = [dataset.image(frame) for frame in dataset.split("val")[:FRAMES_PER_ROUND]]
    times: dict[str, list[float]] = {name: [] for name in paths}
    for _ in range(ROUNDS):
        for name, detect in paths.items():
            for image in images:
                started = perf_counter()
                detect(image)
                times[name].append((perf_counter() - started) * 1000)
    return {name: median(each) for name, each in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a YOLO dataset with data.yaml at its top")
    parser.add_argument("--out", type=Path, required=True, help="a new folder")
    parser.add_argument("--seconds", type=float, nargs="+", default=[40], help="we get each, ultralytics the most")
    arguments = parser.parse_args()
    out, most = arguments.out.resolve(), max(arguments.seconds)
    out.mkdir(parents=True)
    dataset, _ = read_for_scoring(arguments.data, DataSettings())
    for seconds in arguments.seconds:
        for name in MODELS:
            result = in_new_process(train_ours, name, dataset, seconds, out / f"{name}-{seconds:g}")
            print(json.dumps({"trainer": "skypicket", "model": name, "seconds": seconds, **result}))
    print(json.dumps({"frame_ms": frame_ms({name: out / f"{name}-{most:g}" for name in MODELS}, dataset, out)}))
    for batch in THEIR_BATCHES:
        result = in_new_process(train_theirs, batch, arguments.data, most, out / f"ultralytics-{batch}")
        print(json.dumps({"trainer": "ultralytics", "batch": batch, "seconds": most, **result}))


if __name__ == "__main__":
    main()
