"""Detectors trained elsewhere, which join a study through their predictions."""

from pathlib import Path

from skypicket.config.settings import AblationSettings
from skypicket.data.dataset import Dataset
from skypicket.evaluation.coco import read_results
from skypicket.evaluation.matching import match
from skypicket.evaluation.metrics import best_threshold, score
from skypicket.evaluation.slices import score_slices
from skypicket.records import Record


def score_external(settings: AblationSettings, dataset: Dataset) -> dict[str, list[Record]]:
    """Several files under one name are that detector's seeds. Its threshold is the best on the scored split."""
    frames = dataset.split(settings.split)
    runs: dict[str, list[Record]] = {}
    for name, file in settings.prediction_files:
        assert settings.annotations
        matches = match(
            frames, read_results(file, Path(settings.annotations), frames, dataset.classes), dataset.classes
        )
        threshold = best_threshold(matches)
        slices = score_slices(matches, dataset, frames, threshold)
        runs.setdefault(name, []).append({**score(matches, threshold), "slices": slices})
    return runs
