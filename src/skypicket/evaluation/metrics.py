"""Precision, recall, F1 and COCO's 101-point average precision.

Overall figures are means over the classes that have labelled boxes.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from skypicket.evaluation.matching import Matches
from skypicket.records import Record
from skypicket.runtime.images import Floats

RECALL_POINTS = np.linspace(0, 1, 101)
MEASURES = ("precision", "recall", "f1", "map50", "map50_95")


@dataclass(frozen=True, eq=False)
class Ranking:
    """One class's detections, best first."""

    scores: Floats
    hits: NDArray[np.bool_]  # (detections, IoU thresholds)
    label_count: int

    def precision_curve(self, level: int = 0) -> NDArray[np.float64]:
        """The best precision at or beyond each of `RECALL_POINTS`, for one IoU threshold."""
        found = self.hits[:, level].cumsum()
        precision = found / np.arange(1, len(found) + 1)
        envelope = np.append(np.maximum.accumulate(precision[::-1])[::-1], 0.0)
        return envelope[np.searchsorted(found / self.label_count, RECALL_POINTS)]

    def at(self, threshold: float) -> Record:
        """Precision, recall and F1 at IoU 0.5, of the detections that reach `threshold`."""
        kept = self.hits[self.scores >= threshold, 0]
        found = int(kept.sum())
        return {
            "precision": found / max(len(kept), 1),
            "recall": found / self.label_count,
            "f1": 2 * found / (len(kept) + self.label_count),
        }


def rank(matches: Matches) -> dict[str, Ranking]:
    best_first = np.argsort(-matches.scores, kind="stable")
    rankings = {}
    for class_id, name in enumerate(matches.classes):
        if label_count := int((matches.labels.class_ids == class_id).sum()):
            rows = best_first[matches.found.class_ids[best_first] == class_id]
            rankings[name] = Ranking(matches.scores[rows], matches.matched[rows] >= 0, label_count)
    return rankings


def score(matches: Matches, threshold: float) -> Record:
    """`MEASURES` overall, and under `classes` for each class."""
    classes = {}
    for name, ranking in rank(matches).items():
        averages = [float(ranking.precision_curve(level).mean()) for level in range(ranking.hits.shape[1])]
        averaged = {"map50": averages[0], "map50_95": float(np.mean(averages))}
        classes[name] = {**ranking.at(threshold), **averaged, "boxes": ranking.label_count}
    overall = {measure: float(np.mean([row[measure] for row in classes.values()])) for measure in MEASURES}
    return {**overall, "boxes": len(matches.labels.class_ids), "classes": classes}


def best_threshold(matches: Matches) -> float:
    """The confidence with the best mean F1, smoothed so that one lucky box cannot decide it."""
    rankings = rank(matches).values()
    thresholds = np.arange(1, 100) / 100
    f1 = [np.mean([ranking.at(threshold)["f1"] for ranking in rankings]) for threshold in thresholds]
    smoothed = np.convolve(np.pad(f1, 4, mode="edge"), [1, 2, 3, 4, 5, 4, 3, 2, 1], mode="valid")
    best = thresholds[np.isclose(smoothed, smoothed.max())]
    return float(best[len(best) // 2])
