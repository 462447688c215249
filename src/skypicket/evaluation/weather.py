"""Simulated bad conditions. They show how a model degrades, and are no measure of real weather."""

from collections.abc import Callable
from typing import cast

import cv2
import numpy as np

from skypicket.data.dataset import Frame
from skypicket.runtime.images import Image

Condition = Callable[[Image, np.random.Generator], Image]


def simulate(condition: str, image: Image, frame: Frame) -> Image:
    """The same frame always gets the same weather, so models are compared on equal pixels. Nothing moves."""
    return CONDITIONS[condition](image, np.random.default_rng(list(frame.digest.encode()[:16])))


def _fog(image: Image, rng: np.random.Generator) -> Image:
    """Patchy haze that lets 35% to 60% of the light through."""
    through = cv2.resize(rng.uniform(0.35, 0.6, (4, 4)).astype(np.float32), image.shape[1::-1])
    return cast(Image, cv2.blendLinear(image, np.full_like(image, 215), through, 1 - through))


def _snow(image: Image, rng: np.random.Generator) -> Image:
    return _streaks(_veil(image, 0.8, 230), rng, count=500, length=3, width=2, brightness=200)


def _rain(image: Image, rng: np.random.Generator) -> Image:
    return _streaks(_veil(image, 0.7, 110), rng, count=700, length=18, width=1, brightness=70)


def _low_light(image: Image, rng: np.random.Generator) -> Image:
    """A quarter of the brightness, with sensor noise."""
    return (image * np.float32(0.25) + 3 * rng.standard_normal(image.shape, np.float32)).clip(0, 255).astype(np.uint8)


def _motion_blur(image: Image, rng: np.random.Generator) -> Image:
    """A straight smear, 1.4% of the frame long and centred on each pixel."""
    reach, angle = max(round(4 * _scale(image)), 1), rng.uniform(0, np.pi)
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    along = np.linspace(-reach, reach, 4 * reach + 1)
    kernel[reach + np.rint(along * np.sin(angle)).astype(int), reach + np.rint(along * np.cos(angle)).astype(int)] = 1
    return cast(Image, cv2.filter2D(image, -1, kernel / kernel.sum()))


def _scale(image: Image) -> float:
    return float(max(image.shape[:2]) / 640)


def _veil(image: Image, through: float, grey: int) -> Image:
    return cast(Image, cv2.convertScaleAbs(image, alpha=through, beta=(1 - through) * grey))


def _streaks(image: Image, rng: np.random.Generator, count: int, length: int, width: int, brightness: int) -> Image:
    """Falling drops or flakes, with sizes given for a 640 px frame."""
    starts = rng.random((count, 2)) * image.shape[1::-1]
    fall = np.array([rng.uniform(-0.4, 0.4), 1]) * length * _scale(image) * rng.uniform(0.3, 1, (count, 1))
    layer = np.zeros_like(image)
    lines = list(np.stack([starts, starts + fall], axis=1).astype(np.int32))
    cv2.polylines(layer, lines, False, (brightness,) * 3, max(round(width * _scale(image)), 1))
    return cast(Image, cv2.add(image, cv2.blur(layer, (2, 2))))


CONDITIONS: dict[str, Condition] = {
    "fog": _fog,
    "snow": _snow,
    "rain": _rain,
    "low light": _low_light,
    "motion blur": _motion_blur,
}
