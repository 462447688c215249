"""Plant leaks in a copy of a YOLO dataset, and count what validation finds and what it wrongly flags.

python -m benchmarks.leaks DATA [--seed N]

DATA has images/SPLIT and labels/SPLIT. The frames of its videos are named CLIP_NUMBER. Its tags.csv is not used.
"""

import argparse
import json
import random
import shutil
import tempfile
from collections import Counter
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np

from skypicket.config.settings import DataSettings
from skypicket.data.validation import validate_dataset
from skypicket.runtime.images import read_image

PLANTED = 200
KINDS = ("exact", "re-encoded", "resized", "flipped", "sibling", "frame")


def label_of(image: Path) -> Path:
    return image.parents[2] / "labels" / image.parent.name / f"{image.stem}.txt"


def move(image: Path, to: Path) -> Path:
    label_of(image).rename(label_of(to))
    return image.rename(to)


def plant(kind: str, source: Path, folder: Path, rng: random.Random) -> Path:
    if kind == "frame":
        return move(source, folder / source.name)
    image, rows = read_image(source), np.loadtxt(label_of(source), ndmin=2).reshape(-1, 5)
    copy = folder / f"{rng.randbytes(12).hex()}.jpg"
    if kind == "sibling":
        copy = copy.with_stem(f"{copy.stem}_jpg.rf.{rng.randbytes(16).hex()}")
        source = move(source, source.with_stem(copy.stem[:-32] + rng.randbytes(16).hex()))
        image = cv2.convertScaleAbs(image[20:-20, 20:-20], alpha=1.2).astype(np.uint8)
    if kind == "resized":
        size = [round(side * scale) for scale in [rng.uniform(0.4, 1.6)] for side in image.shape[1::-1]]
        method = rng.choice([cv2.INTER_LINEAR, cv2.INTER_AREA, cv2.INTER_CUBIC])
        image = cv2.resize(image, rng.choice([size, [416, 416]]), interpolation=method).astype(np.uint8)
    if kind == "flipped":
        column = rng.choice([1, 1, 2])
        image, rows[:, column] = np.flip(image, 2 - column), 1 - rows[:, column]
    cv2.imwrite(str(copy), image, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(40, 95)])
    if kind == "exact":
        shutil.copyfile(source, copy)
    np.savetxt(label_of(copy), rows, "%g")
    return copy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        for file in arguments.data.rglob("*.*"):
            if file.name != "tags.csv":
                (copy := data / file.relative_to(arguments.data)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        held_out = [data / "images/val", data / "images/test"]
        untouched = {path for folder in held_out for path in folder.iterdir()}
        sources = rng.sample(sorted((data / "images/train").iterdir()), PLANTED)
        planted = {plant(kind, source, rng.choice(held_out), rng): kind for source, kind in zip(sources, cycle(KINDS))}
        findings = validate_dataset(data, DataSettings(), Path(scratch, "media"), None).findings
    flagged = {data / finding.images[0] for finding in findings if finding.code.startswith("leaked")}
    missed = Counter(kind for path, kind in planted.items() if path not in flagged)
    found = {"planted": PLANTED, "found": PLANTED - missed.total(), "missed": missed}
    print(json.dumps({**found, "untouched": len(untouched), "flagged": len(flagged & untouched)}))


if __name__ == "__main__":
    main()
