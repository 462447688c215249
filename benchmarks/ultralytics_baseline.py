"""Train YOLO11n from scratch with ultralytics' own trainer for a fixed time, and score it on test.

python benchmarks/ultralytics_baseline.py DATA --minutes 10 --image-size 640
"""

import argparse
import json
import os
import shutil
import tempfile
import time
from pathlib import Path

# The fastest-learning settings found for a CPU: small batches, no accumulation, a short warm-up.
TUNED = {
    "batch": 8,
    "nbs": 8,
    "cache": "ram",
    "optimizer": "AdamW",
    "lr0": 0.002,
    "warmup_epochs": 0.3,
    "warmup_bias_lr": 0,
    "close_mosaic": 0,
    "val": False,
    "plots": False,
}


def measure(data: Path, minutes: float, image_size: int, scratch: Path) -> dict[str, float]:
    cores = len(os.sched_getaffinity(0))
    os.environ.update(
        YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_CONFIG_DIR=str(scratch), OMP_NUM_THREADS=str(cores)
    )
    import torch
    from ultralytics import YOLO, settings

    settings.update(sync=False, mlflow=False, dvc=False)
    # ultralytics writes label caches beside the labels, so it gets a copy.
    description = shutil.copytree(data, scratch / "data") / "data.yaml"
    model = YOLO("yolo11n.yaml")
    model.add_callback("on_train_start", lambda _: torch.set_num_threads(cores))
    started = time.perf_counter()
    model.train(data=description, imgsz=image_size, time=minutes / 60, device="cpu", project=scratch, **TUNED)
    seconds = time.perf_counter() - started
    scores = model.val(data=description, split="test", imgsz=image_size, plots=False, project=scratch).box
    return {"seconds": seconds, "cores": cores, "map50": float(scores.map50), "map50_95": float(scores.map)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a YOLO dataset with data.yaml at its top")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--image-size", type=int, default=640)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(measure(arguments.data, arguments.minutes, arguments.image_size, Path(folder))))
