"""Time `skypicket validate` on a YOLO dataset, and on one made of N altered copies of it.

python -m benchmarks.validation_scale DATA --out DIR [--times 10]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np

from skypicket.runtime.images import read_image, write_image


def enlarge(data: Path, times: int, out: Path) -> None:
    """Each copy has another brightness and is rolled sideways, so it is no leak. Its boxes stay where they were."""
    for path in data.glob("images/*/*"):
        image, label = read_image(path), data / "labels" / path.parent.name / f"{path.stem}.txt"
        for copy in range(times):
            altered = np.roll(cv2.convertScaleAbs(image, alpha=1 - 0.05 * copy), 37 * copy, axis=1).astype(np.uint8)
            write_image(out / "images" / path.parent.name / f"{copy}-{path.name}", altered)
            (folder := out / "labels" / path.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(label, folder / f"{copy}-{label.name}")
    shutil.copyfile(data / "data.yaml", out / "data.yaml")


def measure(data: Path, out: Path) -> dict[str, float]:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "skypicket", "validate", str(data), "--out", str(out)])
    usage = os.wait4(process.pid, 0)[2]
    figures = {"seconds": time.perf_counter() - started, "peak_mb": usage.ru_maxrss / 1024}
    return {"images": json.loads((out / "validation.json").read_bytes())["images"], **figures}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--times", type=int, default=10)
    arguments = parser.parse_args()
    if not (large := arguments.out / "large").exists():
        enlarge(arguments.data, arguments.times, large)
    for data in (arguments.data, large):
        print(json.dumps(measure(data, arguments.out / f"{data.name}-report")), flush=True)


if __name__ == "__main__":
    main()
