"""How a bundle does away from its training frames: at other sizes, in weather and on other data. It reads only val.

python -m benchmarks.robustness BUNDLE DATA [--other DATA]
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from skypicket.config.settings import DataSettings
from skypicket.data.dataset import Dataset, Frame
from skypicket.data.for_scoring import read_for_scoring
from skypicket.evaluation.matching import match
from skypicket.evaluation.metrics import score
from skypicket.evaluation.predict import SCORING_THRESHOLD
from skypicket.evaluation.weather import CONDITIONS, simulate
from skypicket.records import Record
from skypicket.runtime.boxes import box_cover
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.detections import drone_classes
from skypicket.runtime.detector import Detector
from skypicket.runtime.images import Image, pad

LARGE_FRAMES = {"1080p": (1080, 1920), "4K": (2160, 3840)}
SHRINKS = (2, 4)
FINER = 3
COVERED = 0.5  # of the smaller box, which forgives another dataset's looser or tighter labels
Scene = tuple[Frame, Image]


def mosaics(dataset: Dataset, size_hw: tuple[int, int], shrink: int = 1) -> Iterator[Scene]:
    """Val frames of one size, side by side."""
    frames = dataset.split("val")
    height, width = frames[0].height // shrink, frames[0].width // shrink
    rows, columns = size_hw[0] // height, size_hw[1] // width
    order = np.random.default_rng(0).permutation(len(frames))
    for start in range(0, len(frames), rows * columns):
        canvas, class_ids, xyxy = pad(np.zeros((1, 1, 3), np.uint8), size_hw), [], []
        for place, frame in enumerate(frames[index] for index in order[start : start + rows * columns]):
            top, left = place // columns * height, place % columns * width
            image = cv2.resize(dataset.image(frame), (width, height), interpolation=cv2.INTER_AREA)
            canvas[top : top + height, left : left + width] = cast(Image, image)
            class_ids.append(frame.class_ids)
            xyxy.append(frame.xyxy / shrink + np.array([left, top] * 2, np.float32))
        yield replace(frames[0], class_ids=np.concatenate(class_ids), xyxy=np.concatenate(xyxy)), canvas


def enlarged(dataset: Dataset) -> Iterator[Scene]:
    """Every fourth val frame, as a finer camera with the same view would give it."""
    for frame in dataset.split("val")[::4]:
        image = cv2.resize(dataset.image(frame), None, fx=FINER, fy=FINER, interpolation=cv2.INTER_CUBIC)
        yield replace(frame, xyxy=frame.xyxy * FINER), cast(Image, image)


def in_weather(dataset: Dataset, condition: str | None) -> Iterator[Scene]:
    for frame in dataset.split("val")[::5]:
        yield frame, simulate(condition, dataset.image(frame), frame) if condition else dataset.image(frame)


def measure(bundle: Bundle, dataset: Dataset, scenes: Iterator[Scene], windows: bool = True) -> Record:
    """mAP50, and the share of drones that a box of any class lies on at the shipped threshold."""
    detector = Detector.from_bundle(bundle, SCORING_THRESHOLD, windows=windows)
    frames, found = zip(*((frame, detector(image)) for frame, image in scenes), strict=True)
    noticed = [
        (box_cover(drones, each.xyxy[each.scores >= bundle.threshold]) >= COVERED).any(axis=1)
        for frame, each in zip(frames, found, strict=True)
        for drones in [frame.xyxy[np.isin(frame.class_ids, drone_classes(dataset.classes))]]
    ]
    map50 = score(match(frames, found, dataset.classes), bundle.threshold)["map50"]
    return {"map50": round(map50, 3), "drones_noticed": round(float(np.concatenate(noticed).mean()), 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("data", type=Path, help="what it was trained on, with val frames of one size")
    parser.add_argument("--other", type=Path, help="a dataset from another source")
    arguments = parser.parse_args()
    bundle, (dataset, _) = Bundle.open(arguments.bundle), read_for_scoring(arguments.data, DataSettings())
    first = dataset.split("val")[0]
    if first.height > bundle.input_hw[0] or first.width > bundle.input_hw[1]:
        parser.error("the val frames must fit the model's input unshrunk")
    results = {
        f"1/{shrink} size": measure(bundle, dataset, mosaics(dataset, bundle.input_hw, shrink))
        for shrink in (1, *SHRINKS)
    }
    for name, size_hw in LARGE_FRAMES.items():
        results[name] = measure(bundle, dataset, mosaics(dataset, size_hw))
        results[f"{name}, no windows"] = measure(bundle, dataset, mosaics(dataset, size_hw), windows=False)
    results["enlarged"] = measure(bundle, dataset, enlarged(dataset))
    results["enlarged, no windows"] = measure(bundle, dataset, enlarged(dataset), windows=False)
    for condition in (None, *CONDITIONS):
        results[condition or "fair weather"] = measure(bundle, dataset, in_weather(dataset, condition))
    if arguments.other:
        other = read_for_scoring(arguments.other, DataSettings())[0].with_classes(bundle.classes)
        results["other"] = measure(bundle, other, ((frame, other.image(frame)) for frame in other.split("val")))
    print(json.dumps(results))


if __name__ == "__main__":
    main()
