"""A training batch, and the interface of whatever makes them."""

from collections.abc import Sequence
from typing import Protocol

import cv2
import numpy as np
import torch
from torch import Tensor

from skypicket.runtime.images import Floats, Image, Ints

Batch = dict[str, Tensor]
WHOLE_FRAMES = "whole_frames"  # a key that marks a batch of whole frames among batches of tiles
Sample = tuple[Image, Ints, Floats]  # BGR pixels, class ids, xyxy


class Sampler(Protocol):
    def batch(self, number: int, rng: np.random.Generator, progress: float, /) -> Batch:
        """The `number`th batch, at `progress` (0 to 1) through the budget. Earlier batches play no part."""


def collate(samples: Sequence[Sample]) -> Batch:
    """Ultralytics' loss keys, with `frames` as (batch, height, width, 3) uint8 RGB."""
    images, class_ids, boxes = zip(*samples, strict=True)
    height, width = images[0].shape[:2]
    shares = np.concatenate(boxes) / np.array([width, height] * 2)
    xywh = np.hstack([(shares[:, :2] + shares[:, 2:]) / 2, shares[:, 2:] - shares[:, :2]])
    rgb = cv2.cvtColor(np.concatenate(images), cv2.COLOR_BGR2RGB)
    return {
        "frames": torch.from_numpy(rgb).view(len(images), height, width, 3),
        "batch_idx": torch.from_numpy(np.repeat(np.arange(len(samples)), [len(ids) for ids in class_ids])).float(),
        "cls": torch.from_numpy(np.concatenate(class_ids)).float(),
        "bboxes": torch.from_numpy(xywh).float(),
    }


def joined(first: Batch, second: Batch) -> Batch:
    second = second | {"batch_idx": second["batch_idx"] + len(first["frames"])}
    return {key: torch.cat([first[key], second[key]]) for key in first}
