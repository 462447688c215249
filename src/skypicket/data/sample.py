"""A synthetic dataset of drawn drones and birds. It exercises the pipeline and says nothing about real skies."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from skypicket.runtime.images import Image, write_image

SIZES = {"train": 240, "val": 60, "test": 60}
WIDTH, HEIGHT = 320, 256
DESCRIPTION = """\
# Synthetic: drawn by Skypicket, not photographed. A model trained on it is for trying the pipeline only.
synthetic: true
train: images/train
val: images/val
test: images/test
names: [drone, bird]
"""


def write_sample(folder: Path, sizes: dict[str, int] = SIZES, seed: int = 0) -> None:
    rng = np.random.default_rng(seed)
    for split, count in sizes.items():
        images, labels = folder / "images" / split, folder / "labels" / split
        labels.mkdir(parents=True)
        for index in range(count):
            image, rows = _scene(rng)
            write_image(images / f"synthetic_{index:04d}.jpg", image)
            (labels / f"synthetic_{index:04d}.txt").write_text("".join(rows))
    (folder / "data.yaml").write_text(DESCRIPTION)


def _scene(rng: np.random.Generator) -> tuple[Image, list[str]]:
    scene = _sky(rng)
    rows = []
    # Each object has a third of the width to itself, so none overlap.
    for lane in rng.permutation(3)[: rng.choice(4, p=[0.1, 0.4, 0.3, 0.2])]:
        class_id, size = int(rng.integers(2)), int(rng.integers(20, 48))
        opacity = _silhouette((_draw_drone, _draw_bird)[class_id], size, rng)
        height, width = opacity.shape
        left = int(lane * WIDTH // 3 + rng.integers(WIDTH // 3 - width))
        top = int(rng.integers(HEIGHT * 3 // 4 - height))
        patch = scene[top : top + height, left : left + width]
        patch += opacity[..., None] * (rng.uniform(15, 70) - patch)
        box = ((left + width / 2) / WIDTH, (top + height / 2) / HEIGHT, width / WIDTH, height / HEIGHT)
        rows.append(f"{class_id} {' '.join(f'{value:.5f}' for value in box)}\n")
    image = (scene + rng.normal(0, 2, scene.shape)).clip(0, 255).astype(np.uint8)
    cv2.putText(image, "SYNTHETIC", (4, HEIGHT - 5), cv2.FONT_HERSHEY_SIMPLEX, 0.35, (255, 255, 255), 1, cv2.LINE_AA)
    return image, rows


def _sky(rng: np.random.Generator) -> np.ndarray:
    rows = np.arange(HEIGHT)[:, None, None]
    zenith = rng.uniform([190, 130, 90], [240, 190, 160])
    sky = zenith + rows / HEIGHT * (225 - zenith)
    clouds = cv2.resize(rng.normal(0, 0.5, (6, 8)), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC).clip(0, 1)
    sky = sky + clouds[..., None] * (245 - sky)
    skyline = np.interp(np.arange(WIDTH), np.linspace(0, WIDTH, 40), rng.uniform(0.8, 0.93, 40) * HEIGHT)
    trees = rng.uniform([30, 60, 30], [60, 100, 60]) + rng.normal(0, 10, (HEIGHT, WIDTH, 1))
    return np.where(rows > skyline[:, None], trees, sky)


def _silhouette(draw: Callable[[Image, np.random.Generator], None], size: int, rng: np.random.Generator) -> np.ndarray:
    """A tilted shape `size` pixels wide, as opacity from 0 to 1."""
    canvas = np.zeros((200, 200), np.uint8)
    draw(canvas, rng)
    tilt = cv2.getRotationMatrix2D((100, 100), rng.uniform(-20, 20), 1)
    canvas = cast(Image, cv2.warpAffine(canvas, tilt, (200, 200)))
    left, top, width, height = cv2.boundingRect(canvas)
    shape = canvas[top : top + height, left : left + width]
    return cv2.resize(shape, (size, round(size * height / width)), interpolation=cv2.INTER_AREA) / 255


def _draw_drone(canvas: Image, rng: np.random.Generator) -> None:
    depth = int(rng.integers(18, 40))
    for x, y in ((45, 100 - depth), (155, 100 - depth), (45, 100 + depth), (155, 100 + depth)):
        cv2.line(canvas, (100, 100), (x, y), (255,), 8)
        cv2.ellipse(canvas, (x, y), (28, 9), 0, 0, 360, (200,), cv2.FILLED)
    cv2.rectangle(canvas, (80, 86), (120, 116), (255,), cv2.FILLED)


def _draw_bird(canvas: Image, rng: np.random.Generator) -> None:
    lift = int(rng.integers(35, 65)) * int(rng.choice([-1, 1]))
    for side in (-1, 1):
        wing = np.array([[100, 88], [100 + side * 40, 100 - lift], [100 + side * 80, 100 - lift * 3 // 4], [100, 112]])
        cv2.fillPoly(canvas, [wing.astype(np.int32)], (255,))
    cv2.ellipse(canvas, (100, 104), (11, 24), 0, 0, 360, (255,), cv2.FILLED)
