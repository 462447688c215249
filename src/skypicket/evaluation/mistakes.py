"""What a model gets wrong at its shipped threshold."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from skypicket.evaluation.matching import IOU_THRESHOLDS, Boxes, Matches
from skypicket.runtime.boxes import box_iou
from skypicket.runtime.images import Floats, Ints

SAME_PLACE_IOU = 0.1


@dataclass(frozen=True, eq=False)
class Mistake:
    frame: int
    class_id: int
    xyxy: Floats
    score: float  # a false alarm's own; for a miss, the best that the right class got there
    overlaps: int | None  # the class of what lies there: a detection for a miss, a label for a false alarm

    @property
    def is_loose_box(self) -> bool:
        """The right class in the right place, with a box that fits badly or repeats another."""
        return self.overlaps == self.class_id


def confusion(matches: Matches, threshold: float) -> Ints:
    """Counts of labelled class (rows) against detected class (columns). The last of each is background.

    A label counts as its own class if it was hit, or else as the strongest other detection on it.
    """
    labels, found, background = matches.labels, matches.found, len(matches.classes)
    shown = matches.scores >= threshold
    hit = shown & (matches.matched[:, 0] >= 0)
    seen_as = np.full(len(labels.class_ids), background)
    seen_as[matches.matched[hit, 0]] = found.class_ids[hit]
    counts = np.zeros((background + 1, background + 1), np.int64)
    for row in np.flatnonzero(shown & ~hit):  # best first within a frame
        free = np.flatnonzero((labels.frames == found.frames[row]) & (seen_as == background))
        overlap = box_iou(found.xyxy[[row]], labels.xyxy[free])[0]
        if overlap.max(initial=0) >= IOU_THRESHOLDS[0]:
            seen_as[free[overlap.argmax()]] = found.class_ids[row]
        else:
            counts[background, found.class_ids[row]] += 1
    np.add.at(counts, (labels.class_ids, seen_as), 1)
    return counts


def misses(matches: Matches, threshold: float) -> list[Mistake]:
    """Labels that were not found: the least suspected first, then the largest. Loose boxes come last."""
    labels, hit = matches.labels, matches.matched[:, 0]
    best = np.zeros(len(labels.class_ids), np.float32)
    best[hit[hit >= 0]] = matches.scores[hit >= 0]
    order = np.lexsort((-(labels.xyxy[:, 2:] - labels.xyxy[:, :2]).prod(axis=1), best))
    rows = order[(best[order] < threshold) | (best[order] == 0)]
    return _mistakes(labels, rows, best, matches.found.take(matches.scores >= threshold))


def false_alarms(matches: Matches, threshold: float) -> list[Mistake]:
    """Detections that hit no label of their class: the most confident first. Loose boxes come last."""
    order = np.argsort(-matches.scores, kind="stable")
    rows = order[(matches.scores[order] >= threshold) & (matches.matched[order, 0] < 0)]
    return _mistakes(matches.found, rows, matches.scores, matches.labels)


def _mistakes(boxes: Boxes, rows: Ints, scores: Floats, others: Boxes) -> list[Mistake]:
    mistakes = []
    for row in rows:
        frame, class_id = int(boxes.frames[row]), int(boxes.class_ids[row])
        nearby = others.take(others.frames == frame)
        there = nearby.class_ids[box_iou(boxes.xyxy[[row]], nearby.xyxy)[0] >= SAME_PLACE_IOU].tolist()
        overlaps = class_id if class_id in there else next(iter(there), None)
        mistakes.append(Mistake(frame, class_id, boxes.xyxy[row], float(scores[row]), overlaps))
    return sorted(mistakes, key=lambda mistake: mistake.is_loose_box)


def varied(mistakes: Iterable[Mistake], most: int, frames_apart: int = 8) -> list[Mistake]:
    """The first `most`, putting off those from neighbouring files, which are usually one clip's same mistake."""
    fresh: list[Mistake] = []
    repeats: list[Mistake] = []
    for mistake in mistakes:
        if len(fresh) == most:
            break
        (repeats if any(abs(mistake.frame - other.frame) < frames_apart for other in fresh) else fresh).append(mistake)
    return (fresh + repeats)[:most]
