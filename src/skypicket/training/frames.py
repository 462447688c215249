"""Training frames at deployment scale, decoded once and kept while memory allows."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from skypicket.data.dataset import Dataset
from skypicket.data.geometry import ZOOM_STEP
from skypicket.runtime.images import Floats, Image, Ints, scale_to_fit

TEXTURE_CELL = 16
SMALLEST_SHRUNK_PX = 14


@dataclass(frozen=True, eq=False)
class ScaledFrame:
    image: Image
    class_ids: Ints
    xyxy: Floats
    zoom: int = 1  # how many times it was shrunk from deployment scale

    @cached_property
    def texture(self) -> NDArray[np.float64]:
        """Edge strength per cell, outside the boxes. False alarms come from branches and masts, not plain sky."""
        height, width = self.image.shape[:2]
        edges = cv2.convertScaleAbs(cv2.Laplacian(np.ascontiguousarray(self.image[::2, ::2, 1]), cv2.CV_16S))
        cells = (max(width // TEXTURE_CELL, 1), max(height // TEXTURE_CELL, 1))
        strength = cv2.resize(edges, cells, interpolation=cv2.INTER_AREA).astype(np.float64)
        for left, top, right, bottom in (self.xyxy // TEXTURE_CELL).astype(int):
            strength[top : bottom + 1, left : right + 1] = 0
        return strength + 0.5

    @cached_property
    def shrunk(self) -> ScaledFrame:
        """As a multiscale model sees it at its next look. Objects that shrink to a smudge are painted out."""
        height, width = (max(side // ZOOM_STEP, 1) for side in self.image.shape[:2])
        whole_patches = self.image[: height * ZOOM_STEP, : width * ZOOM_STEP]
        image = cv2.resize(whole_patches, (width, height), interpolation=cv2.INTER_AREA)
        xyxy = cast(Floats, self.xyxy / ZOOM_STEP)
        kept = (xyxy[:, 2:] - xyxy[:, :2]).max(axis=1) >= SMALLEST_SHRUNK_PX
        for left, top, right, bottom in xyxy[~kept].clip(0).astype(int):
            if (patch := image[top : bottom + 1, left : right + 1]).size:
                patch[:] = np.median(patch, axis=(0, 1))
        return ScaledFrame(cast(Image, image), self.class_ids[kept], xyxy[kept], self.zoom * ZOOM_STEP)

    def cell_of(self, grid: NDArray[np.floating]) -> NDArray[np.float64]:
        """The factors from xyxy in a grid over the whole frame to xyxy in pixels."""
        return np.asarray(np.divide(self.image.shape[1::-1] * 2, grid.shape[::-1] * 2))

    def window(self, most_wh: tuple[int, int], rng: np.random.Generator) -> ScaledFrame:
        """A random part of it."""
        left, top = rng.integers(np.maximum(np.subtract(self.image.shape[1::-1], most_wh), 0) + 1)
        image = self.image[top : top + most_wh[1], left : left + most_wh[0]]
        return replace(self, image=image, xyxy=self.xyxy - np.array([left, top] * 2, np.float32))


class FrameStore:
    def __init__(self, dataset: Dataset, input_hw: tuple[int, int], memory_bytes: float) -> None:
        self.dataset = dataset
        self.frames = dataset.split("train")
        self.input_hw = input_hw
        self.capacity = int(np.clip(memory_bytes // (3 * input_hw[0] * input_hw[1]), 1, len(self.frames)))
        self.get = lru_cache(maxsize=self.capacity)(self._load)

    @property
    def holds_all(self) -> bool:
        return self.capacity == len(self.frames)

    def preload(self, threads: int) -> None:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda index: self.get(index).texture, range(self.capacity)))

    def _load(self, index: int) -> ScaledFrame:
        frame = self.frames[index]
        image, factors = scale_to_fit(self.dataset.image(frame), self.input_hw)
        return ScaledFrame(image, frame.class_ids, frame.xyxy * factors)
