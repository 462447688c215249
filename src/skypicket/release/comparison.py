"""Champion against challenger."""

from dataclasses import dataclass

from skypicket.data.dataset import Dataset
from skypicket.evaluation.metrics import score
from skypicket.evaluation.predict import SCORING_THRESHOLD, predict_and_match
from skypicket.models.trained import read_seen_images
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.detector import Detector


@dataclass(frozen=True)
class Verdict:
    challenger_wins: bool
    reason: str


def compare(champion: Bundle, challenger: Bundle, dataset: Dataset) -> Verdict:
    """Score both afresh on the test images that neither learned from. Anything short of a win keeps the champion."""
    known = {name.casefold() for name in challenger.classes}
    if lost := [name for name in champion.classes if name.casefold() not in known]:
        return Verdict(
            False, f"It lacks the champion's classes {lost}. Give a different detector its own registry.name."
        )
    seen = read_seen_images(champion.folder) | read_seen_images(challenger.folder)
    frames = [frame for frame in dataset.split("test") if frame.digest not in seen]
    if not any(len(frame.xyxy) for frame in frames):
        return Verdict(False, "Every labelled test image was used to train one of the two. Add new test images.")

    def map50(bundle: Bundle, role: str) -> float:
        detector = Detector.from_bundle(bundle, SCORING_THRESHOLD)
        return float(
            score(predict_and_match(detector, dataset, frames, f"Scoring the {role}"), bundle.threshold)["map50"]
        )

    old, new = map50(champion, "champion"), map50(challenger, "challenger")
    return Verdict(new > old, f"Its mAP50 is {new:.3f} against the champion's {old:.3f}, on {len(frames)} test images.")
