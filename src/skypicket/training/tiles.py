"""The fast path: small tiles, cut at deployment scale around objects and from hard backgrounds.

A drone covers well under 1% of a frame, so whole frames spend nearly all their work on empty sky. But attention and
global pooling behave differently on a frame than on a canvas of tiles, so whole frames are mixed in towards the end.
"""

import math

import numpy as np
import torch

from skypicket.data.geometry import Geometry
from skypicket.training.batch import WHOLE_FRAMES, Batch, Sample, collate
from skypicket.training.camera import recolour
from skypicket.training.cutting import ZOOM, cut, draw_cells, pack
from skypicket.training.places import Places

OBJECT_SHARE = 0.75


class TileSampler:
    def __init__(self, places: Places, geometry: Geometry, tiles: int, frames_share: float) -> None:
        self.side, self.grid = geometry.tile, geometry.grid
        self.canvases = tiles // geometry.grid**2
        self.frame_wh = geometry.input_hw[::-1]
        batches_per_frame = math.prod(self.frame_wh) / (tiles * self.side**2)
        self.whole_frames = math.ceil(1 / batches_per_frame)
        self.frames_every = 1 + math.ceil(batches_per_frame)  # about half of the pixels, however large a frame is
        self.frames_from = 1 - frames_share if self.side < max(self.frame_wh) else 1
        self.places = places

    def batch(self, number: int, rng: np.random.Generator, progress: float) -> Batch:
        if progress > self.frames_from and number % self.frames_every == 0:
            return collate(self._tiles(self.whole_frames, self.frame_wh, rng)) | {WHOLE_FRAMES: torch.tensor(True)}
        per_canvas = self.grid**2
        tiles = self._tiles(self.canvases * per_canvas, (self.side, self.side), rng)
        return collate([pack(tiles[start : start + per_canvas]) for start in range(0, len(tiles), per_canvas)])

    def _tiles(self, count: int, size: tuple[int, int], rng: np.random.Generator) -> list[Sample]:
        places = self.places.objects(math.ceil(count * OBJECT_SHARE), rng)
        for frame in self.places.frames(count - len(places), rng):
            places += draw_cells(frame, frame.texture, 1, rng)
        tiles = [cut(places[index], size, ZOOM ** rng.uniform(-1, 1), rng) for index in rng.permutation(count)]
        return [(recolour(image, rng), class_ids, xyxy) for image, class_ids, xyxy in tiles]
