"""The whole evaluation of one detector on one set of frames."""

from collections.abc import Sequence
from dataclasses import dataclass

from skypicket.data.dataset import Dataset, Frame
from skypicket.evaluation.matching import Matches
from skypicket.evaluation.metrics import score
from skypicket.evaluation.predict import predict_and_match
from skypicket.evaluation.slices import score_slices, score_weather
from skypicket.records import Record
from skypicket.runtime.detections import drone_classes
from skypicket.runtime.detector import Detector
from skypicket.runtime.errors import SkypicketError

NO_DRONES = "No drone was scored. Add test images of drones, or match their class to the model's with data.rename."


@dataclass(frozen=True)
class Evaluation:
    dataset: Dataset
    frames: Sequence[Frame]
    threshold: float
    matches: Matches
    scores: Record
    slices: list[Record]


def evaluate(
    detector: Detector,
    threshold: float,
    dataset: Dataset,
    frames: Sequence[Frame],
    weather_images: int,
    matches: Matches | None = None,
) -> Evaluation:
    """`detector` reports weak detections too, and `threshold` is the shipped one. `matches` saves predicting again."""
    matches = matches or predict_and_match(detector, dataset, frames, f"Scoring on {frames[0].split}")
    slices = score_slices(matches, dataset, frames, threshold)
    slices += score_weather(detector, matches, dataset, frames, threshold, weather_images)
    scores = {"images": len(frames), "threshold": threshold, **score(matches, threshold)}
    return Evaluation(dataset, frames, threshold, matches, scores, slices)


def scorable(dataset: Dataset, split: str, classes: Sequence[str], seen: set[str]) -> tuple[Dataset, list[Frame]]:
    """The dataset cut down to the model's classes, and those frames of `split` that the model did not learn from."""
    shared = dataset.with_classes(classes)
    if not shared.classes:
        raise SkypicketError(
            f"The model's classes {list(classes)} and those of {dataset.root}, {list(dataset.classes)}, share no name. "
            "Set data.rename."
        )
    if not dataset.split(split):
        splits = ", ".join(dict.fromkeys(frame.split for frame in dataset.frames))
        raise SkypicketError(f"{dataset.root} has no {split} split. It has: {splits}.")
    if not any(len(frame.xyxy) for frame in shared.split(split)):
        raise SkypicketError(f"The {split} split of {dataset.root} has no boxes of {', '.join(shared.classes)}.")
    frames = shared.unseen(split, seen)
    if not any(len(frame.xyxy) for frame in frames):
        anyway = "" if split == "test" else f" `evaluate --split {split}` scores them anyway."
        raise SkypicketError(
            f"The model learned from every labelled {split} image of {dataset.root}, or its clip. Add new ones.{anyway}"
        )
    return shared, frames


def lacks_drones(classes: Sequence[str], dataset: Dataset, frames: Sequence[Frame]) -> bool:
    """Whether a model of these classes finds drones, and yet the frames would not test that."""
    drones = {classes[index].casefold() for index in drone_classes(classes)}
    return bool(drones) and drones.isdisjoint(map(str.casefold, dataset.labelled_in(frames)))
