"""Detectors trained elsewhere, which join a study through their predictions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skypicket.config.settings import AblationSettings, DataSettings
from skypicket.data.classes import Renamer
from skypicket.data.dataset import Dataset, Frame
from skypicket.evaluation.coco import read_results
from skypicket.evaluation.matching import match
from skypicket.evaluation.metrics import best_threshold, score
from skypicket.evaluation.slices import score_slices
from skypicket.progress import say
from skypicket.records import Record
from skypicket.runtime.detections import Detections
from skypicket.runtime.errors import SkypicketError


def score_external(settings: AblationSettings, data: DataSettings, dataset: Dataset) -> dict[str, list[Record]]:
    """Several files under one name are that detector's seeds. Its threshold is the best on the scored split."""
    frames, rename = dataset.split(settings.split), Renamer(data)
    runs: dict[str, list[Record]] = {}
    for name, file in settings.prediction_files:
        assert settings.annotations
        detections = [
            replace(found, classes=tuple(rename(each, frame.path) for each in found.classes))
            for frame, found in zip(frames, read_results(file, Path(settings.annotations), frames), strict=True)
        ]
        _check_categories(name, detections, dataset, frames)
        matches = match(frames, detections, dataset.classes)
        threshold = best_threshold(matches)
        slices = score_slices(matches, dataset, frames, threshold)
        runs.setdefault(name, []).append({**score(matches, threshold), "slices": slices})
    return runs


def _check_categories(name: str, detections: Sequence[Detections], dataset: Dataset, frames: Sequence[Frame]) -> None:
    known = {each.casefold() for found in detections for each in found.classes}
    labelled = {dataset.classes[each] for frame in frames for each in frame.class_ids}
    if lacking := sorted(each for each in labelled if each.casefold() not in known):
        message = f"ablation.annotations has the categories {sorted(known)}, and none for {lacking}."
        if len(lacking) == len(labelled):
            raise SkypicketError(message)
        say(f"{message} {name} scores 0 there.", "yellow")
