"""Evaluating a bundle, and writing the scores and the report."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skypicket.config.settings import DataSettings, EvaluateSettings
from skypicket.data.dataset import Dataset
from skypicket.evaluation.evaluate import Evaluation, evaluate, lacks_drones, scorable
from skypicket.evaluation.metrics import MEASURES, RECALL_POINTS, rank
from skypicket.evaluation.mistakes import confusion, false_alarms, misses
from skypicket.evaluation.predict import SCORING_THRESHOLD
from skypicket.evaluation.slices import FEWEST_BOXES
from skypicket.models.trained import read_seen_images
from skypicket.progress import say
from skypicket.records import Record, write_csv, write_json
from skypicket.reports.charts import confusion_chart, pr_chart
from skypicket.reports.files import CONFUSION, MEAN_PR_CURVE, METRICS, PR_CURVES, REPORT, SLICES, SLICES_JSON
from skypicket.reports.gallery import gallery
from skypicket.reports.page import write_page
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.detector import Detector


def report_on_bundle(
    bundle: Bundle, dataset: Dataset, split: str, settings: EvaluateSettings, out: Path, *, with_seen: bool = False
) -> Record:
    """Write the scores, slices, curves and page into `out`. Returns the scores, with the slices under `slices`."""
    detector, seen = Detector.from_bundle(bundle, SCORING_THRESHOLD), read_seen_images(bundle.folder)
    shared, frames = scorable(dataset, split, bundle.classes, set() if with_seen else seen)
    if left_out := len(dataset.split(split)) - len(frames):
        say(f"{left_out} {split} images are not scored, as the model learned from them or their clips.", "yellow")
    if unscored := [name for name in dataset.classes if name not in shared.classes]:
        say(f"Not scored, as the model lacks them: {', '.join(unscored)}. data.rename can match the names.", "yellow")
    result = evaluate(detector, bundle.threshold, shared, frames, settings.weather_images)
    scores = {"bundle": bundle.digest, "backend": detector.backend_name, "split": split, **result.scores}
    if lacks_drones(bundle.classes, shared, frames):
        scores["lacks_drones"] = True
    if settings.second_dataset:
        from skypicket.data.for_scoring import read_for_scoring  # loads all of validation

        other, other_split = read_for_scoring(Path(settings.second_dataset), DataSettings())
        other, other_frames = scorable(other, other_split, bundle.classes, seen)
        second = evaluate(detector, bundle.threshold, other, other_frames, weather_images=0)
        scores["second_dataset"] = {"name": other.root.name, "split": other_split, **second.scores}
        result.slices.extend(row | {"group": f"second dataset, {row['group']}"} for row in second.slices)
    write_json(out / METRICS, scores)
    write_json(out / SLICES_JSON, {"slices": result.slices})
    counts = confusion(result.matches, result.threshold).tolist()
    write_json(out / CONFUSION, {"classes": [*shared.classes, "background"], "counts": counts}, compact=True)
    write_csv(out / SLICES, result.slices)
    _write_curves(result, out)
    _write_report(out / REPORT, bundle, result, scores, unscored)
    return scores | {"slices": result.slices}


def _write_curves(result: Evaluation, out: Path) -> None:
    curves = {name: ranking.precision_curve() for name, ranking in rank(result.matches).items()}
    write_csv(out / PR_CURVES, [{"class": name, **point} for name, curve in curves.items() for point in _points(curve)])
    write_csv(out / MEAN_PR_CURVE, _points(np.mean([*curves.values()], axis=0)))


def _points(precisions: NDArray[np.float64]) -> list[Record]:
    return [
        {"recall": round(recall, 2), "precision": round(precision, 4)}
        for recall, precision in zip(RECALL_POINTS.tolist(), precisions.tolist(), strict=True)
    ]


def _write_report(path: Path, bundle: Bundle, result: Evaluation, scores: Record, unscored: list[str]) -> None:
    matches, threshold = result.matches, result.threshold
    mistakes = {"misses": misses(matches, threshold), "alarms": false_alarms(matches, threshold)}
    write_page(
        path,
        "bundle.html",
        bundle=bundle,
        dataset=result.dataset,
        scores=scores,
        unscored=unscored,
        measures=MEASURES,
        slices=result.slices,
        fewest_boxes=FEWEST_BOXES,
        pr_chart=pr_chart(rank(matches), threshold),
        confusion_chart=confusion_chart(confusion(matches, threshold), matches.classes),
        counts={kind: len(found) for kind, found in mistakes.items()},
        loose={kind: sum(mistake.is_loose_box for mistake in found) for kind, found in mistakes.items()},
        galleries={kind: gallery(found, result) for kind, found in mistakes.items()},
    )
