"""Train YOLO11n from scratch with ultralytics' own trainer for a fixed time, and score it with its own `val`.

python -m benchmarks.ultralytics_baseline DATA --out DIR --minutes 30 --image-size 640
"""

import argparse
import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from skypicket.records import Record, write_json
from skypicket.runtime.host import usable_cores
from skypicket.runtime.telemetry import switch_off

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
RESULT, WEIGHTS, DESCRIPTION = "result.json", "train/weights/last.pt", "data/data.yaml"


def measure(
    data: Path, minutes: float, image_size: int, out: Path, splits: Sequence[str] = ("val", "test"), **changes: object
) -> Record:
    """`changes` replace the CPU's settings."""
    cores, tuned = usable_cores(), {"device": "cpu"} | TUNED | changes
    # ultralytics writes label caches beside the labels, so it gets a copy.
    shutil.copytree(data, (out / DESCRIPTION).parent, copy_function=shutil.copyfile, dirs_exist_ok=True)
    switch_off("ultralytics")
    os.environ.update(YOLO_CONFIG_DIR=str(out), OMP_NUM_THREADS=str(cores))
    import torch
    from ultralytics import YOLO, settings

    settings.update(sync=False, mlflow=False, dvc=False)
    model, steps = YOLO("yolo11n.yaml"), []
    model.add_callback("on_train_start", lambda _: torch.set_num_threads(cores))
    model.add_callback("on_train_batch_end", lambda _: steps.append(torch.get_num_threads()))
    common = {"data": out / DESCRIPTION, "imgsz": image_size, "device": tuned.pop("device"), "project": out}
    model.train(time=minutes / 60, exist_ok=True, **common, **tuned)
    result: Record = {"minutes": minutes, "steps": len(steps), "threads": min(steps)}
    for split in splits:
        started = time.perf_counter()
        scores = model.val(split=split, plots=False, **common).box
        result[split] = {
            "map50": float(scores.map50),
            "map50_95": float(scores.map),
            "classes": {
                model.names[index]: float(ap) for index, ap in zip(scores.ap_class_index, scores.ap50, strict=True)
            },
            "seconds": time.perf_counter() - started,
        }
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a YOLO dataset with data.yaml at its top")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--image-size", type=int, default=640)
    arguments = parser.parse_args()
    out = arguments.out.resolve()
    write_json(out / RESULT, measure(arguments.data, arguments.minutes, arguments.image_size, out))


if __name__ == "__main__":
    main()
