"""Running a detector over labelled frames."""

from collections.abc import Sequence

from skypicket.data.dataset import Dataset, Frame
from skypicket.evaluation.matching import Matches, match
from skypicket.progress import track
from skypicket.runtime.detector import Detector

# Average precision needs the weak detections too.
SCORING_THRESHOLD = 0.001


def predict_and_match(detector: Detector, dataset: Dataset, frames: Sequence[Frame], title: str | None) -> Matches:
    """`title` names the progress bar; None shows none."""
    shown = track(frames, title, len(frames)) if title else frames
    return match(frames, [detector(dataset.image(frame)) for frame in shown], dataset.classes)


def spread(frames: Sequence[Frame], most: int) -> list[Frame]:
    """At most `most` frames, evenly spaced."""
    count = min(most, len(frames))
    return [frames[index * len(frames) // count] for index in range(count)]


def fair_sample(frames: Sequence[Frame], most: int) -> list[Frame]:
    """Labelled and empty frames in their true shares, with a labelled one first."""
    return spread(sorted(frames, key=lambda frame: not len(frame.xyxy)), most)
