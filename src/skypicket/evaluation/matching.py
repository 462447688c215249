"""Pairing detections with labelled boxes, by COCO's rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from skypicket.data.dataset import Frame
from skypicket.runtime.boxes import box_iou
from skypicket.runtime.detections import Detections
from skypicket.runtime.images import Floats, Ints

IOU_THRESHOLDS = np.linspace(0.5, 0.95, 10)


@dataclass(frozen=True, eq=False)
class Boxes:
    """The boxes of many frames, one per row."""

    frames: Ints
    class_ids: Ints
    xyxy: Floats

    @classmethod
    def join(cls, class_ids: Sequence[Ints], xyxy: Sequence[Floats]) -> Boxes:
        frames = np.repeat(np.arange(len(xyxy)), [len(boxes) for boxes in xyxy])
        return cls(frames, np.concatenate(class_ids), np.concatenate(xyxy))

    def take(self, rows: NDArray[np.bool_]) -> Boxes:
        return Boxes(self.frames[rows], self.class_ids[rows], self.xyxy[rows])


@dataclass(frozen=True, eq=False)
class Matches:
    classes: tuple[str, ...]
    labels: Boxes
    found: Boxes
    scores: Floats  # one per row of `found`
    matched: Ints  # (found, IoU thresholds): the row of `labels` that was hit, or -1


def match(frames: Sequence[Frame], detections: Sequence[Detections], classes: tuple[str, ...]) -> Matches:
    """Match by class name, ignoring case. Detections of a class that the labels do not name are dropped."""
    ids = {name.casefold(): class_id for class_id, name in enumerate(classes)}
    class_ids, xyxy, scores, matched = [], [], [], []
    first_label = 0
    for frame, found in zip(frames, detections, strict=True):
        renamed = np.array([ids.get(name.casefold(), -1) for name in found.classes], np.int64)[found.class_ids]
        best_first = np.argsort(-found.scores, kind="stable")
        rows = best_first[renamed[best_first] >= 0]
        class_ids.append(renamed[rows])
        xyxy.append(found.xyxy[rows])
        scores.append(found.scores[rows])
        hits = _match_frame(box_iou(xyxy[-1], frame.xyxy) * (class_ids[-1][:, None] == frame.class_ids))
        matched.append(np.where(hits >= 0, hits + first_label, -1))
        first_label += len(frame.class_ids)
    labels = Boxes.join([frame.class_ids for frame in frames], [frame.xyxy for frame in frames])
    return Matches(classes, labels, Boxes.join(class_ids, xyxy), np.concatenate(scores), np.concatenate(matched))


def _match_frame(iou: NDArray[np.float64]) -> Ints:
    """In score order, each detection takes the free label that it overlaps most."""
    levels = np.arange(len(IOU_THRESHOLDS))
    matched = np.full((len(iou), len(levels)), -1, np.int64)
    taken = np.zeros((len(levels), iou.shape[1]), bool)
    for row in np.flatnonzero((iou >= IOU_THRESHOLDS[0]).any(axis=1)):
        free = np.where(taken, 0, iou[row])
        best = free.argmax(axis=1)
        hit = free[levels, best] >= IOU_THRESHOLDS
        matched[row, hit] = best[hit]
        taken[levels[hit], best[hit]] = True
    return matched
