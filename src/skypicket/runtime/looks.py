"""What the network is shown of a frame: all of it, and overlapping windows if shrinking would lose small objects."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from .boxes import box_cover, box_iou
from .detections import Detections
from .images import Floats, Image, fit_scale, letterbox, pad, scale_to_fit

MOST_SHRINK = 1.5  # beyond the training frames', before windows are added
MOST_WINDOWS = 200  # beyond this the windows are shrunk too, a step at a time
SHRINK_STEP = 0.85
OVERLAP_PX = 64
EDGE_PX = 2
SAME_OBJECT_IOU, SAME_OBJECT_COVER = 0.4, 0.7
VAGUE_PX = 48
CUT_WORTH = 0.5  # of its score, when a cut box competes with others
CLOSER_SCORE = 0.5  # of a vague box's score, which a window's box needs to take its place
MOST_MERGED = 1000


@dataclass(frozen=True, eq=False)
class Look:
    frame: Image  # at the network's input size
    factors: Floats  # from source pixels to the frame's
    region: Floats  # xyxy, in source pixels


def looks_at(image: Image, input_hw: tuple[int, int], trained_scale: float) -> list[Look]:
    """`trained_scale` is input pixels for each pixel of a training frame. At 0 there are never windows."""
    source_hw = height, width = image.shape[:2]
    everything = np.array([0, 0, width, height], np.float32)
    if MOST_SHRINK * fit_scale(source_hw, input_hw) >= trained_scale:
        return [Look(*letterbox(image, input_hw), everything)]
    overlap = _overlap(input_hw)
    scale = trained_scale
    while math.prod(counts := _window_counts(source_hw, input_hw, scale)) > MOST_WINDOWS:
        scale *= SHRINK_STEP
    rows, columns = (
        min(count * (window - overlap) + overlap, math.ceil(side * trained_scale))
        for count, window, side in zip(counts, input_hw, source_hw, strict=True)
    )
    scaled, factors = scale_to_fit(image, (rows, columns))
    frame, further = letterbox(scaled, input_hw)
    looks = [Look(frame, factors * further, everything)]
    starts = (
        np.unique(np.linspace(0, max(side - window, 0), count).round()).astype(int)
        for side, window, count in zip(scaled.shape, input_hw, counts, strict=False)
    )
    for top, left in product(*starts):
        window = scaled[top : top + input_hw[0], left : left + input_hw[1]]
        region = np.array([left, top, left + window.shape[1], top + window.shape[0]], np.float32) / factors
        looks.append(Look(pad(window, input_hw), factors, region))
    return looks


def merge(found: Sequence[Detections], looks: Sequence[Look]) -> Detections:
    """Of the boxes that several looks put on one object, the surest is kept, and a window may redraw it closer."""
    xyxy = np.concatenate([each.xyxy for each in found])
    scores, class_ids = (np.concatenate([getattr(each, name) for each in found]) for name in ("scores", "class_ids"))
    origins = np.repeat(np.arange(len(looks)), [len(each) for each in found])
    regions, factors = (np.array([getattr(look, name) for look in looks])[origins] for name in ("region", "factors"))
    inner = np.abs(regions - looks[0].region) > 1
    cut = inner & (np.abs(xyxy - regions) * factors < EDGE_PX)
    # What an edge cuts within the overlap, the next window shows better.
    sliver = (cut & (np.tile(xyxy[:, 2:] - xyxy[:, :2], 2) * factors < _overlap(looks[0].frame.shape) / 2)).any(axis=1)
    rows = np.argsort(-scores, kind="stable")
    rows = rows[~sliver[rows]][:MOST_MERGED]
    # A box inside another is the same object only if it is a cut piece, or the other was drawn around a speck.
    boxes, pieces = xyxy[rows], cut[rows].any(axis=1)
    sizes = np.sqrt((boxes[:, 2:] - boxes[:, :2]).prod(axis=1))
    vague = (origins[rows] == 0) & (sizes * factors[rows, 0] < VAGUE_PX)
    nested = box_cover(boxes, boxes) >= SAME_OBJECT_COVER
    part = nested & (sizes[:, None] <= sizes) & (pieces[:, None] | vague)
    same = part | part.T | (box_iou(boxes, boxes) >= SAME_OBJECT_IOU)
    same &= (class_ids[rows, None] == class_ids[rows]) & (origins[rows, None] != origins[rows])
    scores = scores[rows]
    kept, settled = np.zeros((2, len(rows)), bool)
    for index in np.argsort(-scores * np.where(pieces, CUT_WORTH, 1), kind="stable"):
        if settled[index]:
            continue
        kept[index], others = True, same[index]
        if vague[index] and (closer := others & ~pieces & ~settled & (scores >= CLOSER_SCORE * scores[index])).any():
            best = closer.argmax()
            boxes[index] = boxes[best]
            others = others & nested[best] | same[best]  # a neighbour inside the vague box stays an object of its own
        settled |= others
    return Detections(boxes[kept], scores[kept], class_ids[rows[kept]], found[0].classes)


def _window_counts(source_hw: Sequence[int], input_hw: Sequence[int], scale: float) -> list[int]:
    overlap = _overlap(input_hw)
    return [
        max(math.ceil((side * scale - overlap) / (window - overlap)), 1)
        for side, window in zip(source_hw, input_hw, strict=True)
    ]


def _overlap(input_hw: Sequence[int]) -> int:
    return min(OVERLAP_PX, min(input_hw[:2]) // 2)
