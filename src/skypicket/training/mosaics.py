"""Whole frames with ultralytics' default augmentation, as both papers trained."""

import random
from typing import Any

import numpy as np
from ultralytics.cfg import get_cfg
from ultralytics.data.augment import v8_transforms
from ultralytics.utils.instance import Instances

from skypicket.training.batch import Batch, Sample, collate
from skypicket.training.frames import FrameStore

MOSAIC_UNTIL = 0.975  # the last 10 of 400 epochs see single frames


class MosaicSampler:
    """Also the dataset that ultralytics' transforms draw on, which is what `cache`, `data` and the lookup are for."""

    cache = "ram"

    def __init__(self, store: FrameStore, frames: int, seed: int, rank: int, processes: int) -> None:
        self.store, self.frames, self.seed = store, frames, seed
        self.rank, self.processes = rank, processes
        self.data: dict[str, Any] = {}
        side = max(store.input_hw)
        self.with_mosaic = v8_transforms(self, side, get_cfg())
        self.without_mosaic = v8_transforms(self, side, get_cfg(overrides={"mosaic": 0.0}))

    def __len__(self) -> int:
        return len(self.store.frames)

    def get_image_and_label(self, index: int) -> dict[str, Any]:
        frame = self.store.get(index)
        no_segments = np.zeros((0, 1000, 2), np.float32)
        return {
            "img": frame.image.copy(),
            "cls": frame.class_ids[:, None].astype(np.float32),
            "instances": Instances(frame.xyxy.copy(), no_segments, bbox_format="xyxy", normalized=False),
            "im_file": self.store.frames[index].path,
            "ori_shape": frame.image.shape[:2],
            "resized_shape": frame.image.shape[:2],
        }

    def batch(self, number: int, rng: np.random.Generator, progress: float) -> Batch:
        # The transforms draw from the global generators.
        random.seed(int(rng.integers(2**32)))
        np.random.seed(int(rng.integers(2**32)))
        transform = self.with_mosaic if progress < MOSAIC_UNTIL else self.without_mosaic
        first = (number * self.processes + self.rank) * self.frames
        samples: list[Sample] = []
        for position in range(first, first + self.frames):
            epoch, place = divmod(position, len(self))
            index = int(np.random.default_rng([self.seed, epoch]).permutation(len(self))[place])
            labels = transform(self.get_image_and_label(index))
            labels["instances"].convert_bbox("xyxy")
            samples.append((labels["img"], labels["cls"].ravel().astype(np.int64), labels["instances"].bboxes))
        return collate(samples)
