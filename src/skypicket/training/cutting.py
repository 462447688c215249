"""Cutting a tile out of a frame with its labels, and packing tiles into a canvas."""

import math
from collections.abc import Sequence
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from skypicket.runtime.images import PAD_GREY, Image
from skypicket.training.batch import Sample
from skypicket.training.frames import ScaledFrame

ZOOM, STRETCH = 1.4, 1.1
OVERHANG = 0.1  # of a tile may lie outside the frame, which teaches the letterbox's grey
LEAST_VISIBLE = 0.35  # of a cut box must remain for it to keep its label
Place = tuple[ScaledFrame, NDArray[np.floating]]  # a frame, and the box in it that a tile must show


def cut(
    place: Place,
    size: tuple[int, int],
    scale: float | None,
    rng: np.random.Generator,
    sharp: bool = False,
    stretch: float = STRETCH,
    tilt_degrees: float = 0,
) -> Sample:
    """Stretched, tilted, flipped and shifted at random. With no `scale`, pixels are copied and keep their detail."""
    frame, target = place
    zoom = scale * stretch ** (rng.uniform(-1, 1) * np.array([1, -1])) if scale else np.ones(2)
    span = size / zoom
    corner = target[:2] + rng.random(2) * (target[2:] - span - target[:2])
    slack = frame.image.shape[1::-1] - span
    corner = corner.clip(np.minimum(slack, 0) - OVERHANG * span, np.maximum(slack, 0) + OVERHANG * span)
    shift = -corner * zoom if scale else -corner.round()
    if rng.random() < 0.5:
        zoom[0], shift[0] = -zoom[0], size[0] - shift[0]
    # Boxes count from pixel edges and OpenCV from pixel centres.
    x, y = shift + (zoom - 1) / 2
    method = cv2.INTER_NEAREST if not scale else cv2.INTER_CUBIC if sharp else cv2.INTER_LINEAR
    matrix = np.array([[zoom[0], 0, x], [0, zoom[1], y]])
    corners = np.sort(frame.xyxy.reshape(-1, 2, 2) * zoom + shift, axis=1)
    if tilt_degrees:
        centre = (target[:2] + target[2:]) / 2 * zoom + shift
        turn = cv2.getRotationMatrix2D(centre.tolist(), rng.uniform(-tilt_degrees, tilt_degrees), 1)
        matrix, corners = turn @ np.vstack([matrix, [0, 0, 1]]), _turned(corners, np.asarray(turn, float))
    pixels = cv2.warpAffine(frame.image, matrix, size, flags=method, borderValue=(PAD_GREY,) * 3)
    sides, visible = corners[:, 1] - corners[:, 0], corners.clip(0, size).reshape(-1, 4)
    whole = np.minimum(sides.prod(axis=1), math.prod(size))
    kept = (visible[:, 2:] - visible[:, :2]).prod(axis=1) > LEAST_VISIBLE * whole
    return cast(Image, pixels), frame.class_ids[kept], visible[kept]


def _turned(corners: NDArray[np.float64], turn: NDArray[np.float64]) -> NDArray[np.float64]:
    """The boxes around the ellipses that they held. Turning their corners would make them too large."""
    centres = corners.mean(axis=1) @ turn[:, :2].T + turn[:, 2]
    halves = np.sqrt(((corners[:, 1] - corners[:, 0]) / 2) ** 2 @ (turn[:, :2] ** 2).T)
    return np.stack([centres - halves, centres + halves], axis=1)


def pack(tiles: Sequence[Sample]) -> Sample:
    """A square number of square tiles."""
    images, class_ids, boxes = zip(*tiles, strict=True)
    grid, side = math.isqrt(len(tiles)), len(images[0])
    rows = [np.hstack(images[start : start + grid]) for start in range(0, len(images), grid)]
    moved = [xyxy + np.array(divmod(index, grid)[::-1] * 2) * side for index, xyxy in enumerate(boxes)]
    return np.vstack(rows), np.concatenate(class_ids), np.concatenate(moved)


def draw(weights: NDArray[np.floating], count: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Indices drawn in proportion to `weights`."""
    running = weights.cumsum(dtype=float)
    return np.asarray(running.searchsorted(rng.random(count) * running[-1], side="right"))


def draw_cells(frame: ScaledFrame, weights: NDArray[np.floating], count: int, rng: np.random.Generator) -> list[Place]:
    """`weights` is a grid over the whole frame."""
    rows, columns = np.unravel_index(draw(weights.ravel(), count, rng), weights.shape)
    return [(frame, box) for box in np.column_stack([columns, rows, columns + 1, rows + 1]) * frame.cell_of(weights)]
