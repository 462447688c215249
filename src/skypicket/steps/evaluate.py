"""Score the bundle on test, through the runtime that ships."""

from pathlib import Path

from skypicket.evaluation.metrics import RECALL_POINTS, rank, score
from skypicket.evaluation.predict import SCORING_THRESHOLD, predict_and_match
from skypicket.models.trained import read_seen_images
from skypicket.progress import say
from skypicket.records import write_csv, write_json
from skypicket.release.tracking import score_metrics
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.detector import Detector
from skypicket.runtime.errors import SkypicketError
from skypicket.steps.context import Context
from skypicket.steps.graph import METRICS, PR_CURVES


def run(context: Context, data: Path, dataset: Path, bundle: Path, out: Path) -> None:
    loaded, opened = context.load_dataset(dataset, data), Bundle.open(bundle)
    context.run.set_tags({"bundle_hash": opened.digest})
    seen, test = read_seen_images(bundle), loaded.split("test")
    frames = [frame for frame in test if frame.digest not in seen]
    if not any(len(frame.xyxy) for frame in frames):
        raise SkypicketError("The starting weights were trained on every labelled test image. Add new test images.")
    if len(frames) < len(test):
        say(f"{len(test) - len(frames)} test images are not scored, as the starting weights learned from them.")
    matches = predict_and_match(Detector.from_bundle(opened, SCORING_THRESHOLD), loaded, frames, "Scoring on test")
    scores = score(matches, opened.threshold)
    write_json(out / METRICS, {"bundle": opened.digest, "images": len(frames), "threshold": opened.threshold, **scores})
    points = [
        {"class": name, "recall": round(recall, 2), "precision": round(precision, 4)}
        for name, ranking in rank(matches).items()
        for recall, precision in zip(RECALL_POINTS.tolist(), ranking.precision_curve().tolist(), strict=True)
    ]
    write_csv(out / PR_CURVES, points)
    context.run.log_metrics(score_metrics("test", scores))
    context.run.log_file(out / METRICS)
    context.run.log_file(out / PR_CURVES)
    say(f"On test: mAP50 {scores['map50']:.3f}, precision {scores['precision']:.3f}, recall {scores['recall']:.3f}.")
