"""From many overlapping candidates to one box for each object."""

import cv2
import numpy as np
from numpy.typing import NDArray

from .images import Floats, Ints

VOTER_SCORE = 0.01  # fixed, so that a box is the same at every confidence threshold
VOTER_IOU = 0.5


def box_iou(first: Floats, second: Floats) -> NDArray[np.float64]:
    """(n, 4) and (m, 4) xyxy boxes give (n, m)."""
    overlap, first_area, second_area = _areas(first, second)
    return np.asarray(overlap / np.maximum(first_area + second_area - overlap, 1e-12))


def box_cover(first: Floats, second: Floats) -> NDArray[np.float64]:
    """As `box_iou`, but the share of the smaller box that the other covers."""
    overlap, first_area, second_area = _areas(first, second)
    return np.asarray(overlap / np.minimum(first_area, second_area).clip(1e-12))


def _areas(first: Floats, second: Floats) -> tuple[NDArray[np.float64], ...]:
    (a_left, a_top, a_right, a_bottom), (left, top, right, bottom) = (
        first.astype(float).T[..., None],
        second.astype(float).T,
    )
    width = (np.minimum(a_right, right) - np.maximum(a_left, left)).clip(0)
    overlap = width * (np.minimum(a_bottom, bottom) - np.maximum(a_top, top)).clip(0)
    return overlap, (a_right - a_left) * (a_bottom - a_top), (right - left) * (bottom - top)


def suppress(xyxy: Floats, scores: Floats, class_ids: Ints, iou: float, most: int) -> Ints:
    """The first `most` rows that non-maximum suppression keeps within each class. Rows must come best first."""
    xywh, count = np.hstack([xyxy[:, :2], xyxy[:, 2:] - xyxy[:, :2]]), 2 * most
    while True:  # its time is quadratic, and weaker rows never change what is kept of the stronger
        kept = cv2.dnn.NMSBoxesBatched(
            xywh[:count].tolist(), scores[:count].tolist(), class_ids[:count].tolist(), 0, iou
        )
        if len(kept) >= most or count >= len(scores):
            return np.asarray(kept, np.int64)[:most]
        count *= 2


def vote(kept: Ints, xyxy: Floats, scores: Floats, class_ids: Ints, nms_iou: float) -> Floats:
    """Each kept box becomes the score-weighted mean of its class's candidates around it, which is steadier than one."""
    voters = np.flatnonzero(scores >= VOTER_SCORE)
    near = (box_iou(xyxy[kept], xyxy[voters]) >= max(VOTER_IOU, nms_iou)) & (class_ids[kept, None] == class_ids[voters])
    rows, columns = np.nonzero(near)
    weak = np.flatnonzero(scores[kept] < VOTER_SCORE)  # a box too weak to be a voter still counts for itself
    rows, votes = np.concatenate([rows, weak]), np.concatenate([voters[columns], kept[weak]])
    # Not a matrix product: BLAS's threads would go on spinning, and take the cores from the next inference.
    total, *sums = (np.bincount(rows, part, len(kept)) for part in (scores[votes], *(scores[votes] * xyxy[votes].T)))
    return np.asarray(np.transpose(sums) / total[:, None], np.float32)
