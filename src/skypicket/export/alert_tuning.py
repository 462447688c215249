"""Choosing, on val clips, how much evidence an alert needs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from skypicket.config.settings import DataSettings
from skypicket.data.footage import Clip, labelled_clips
from skypicket.evaluation.field import ClipOutcome, detect_through, summarise, watch
from skypicket.progress import say, track
from skypicket.records import Record
from skypicket.runtime.bundle import Bundle, file_digest
from skypicket.runtime.detections import drone_classes
from skypicket.runtime.detector import Detector
from skypicket.runtime.watch.alerts import UNTUNED, AlertRule

FRAMES = (UNTUNED["frames"], 3, 8, 12, 18, 24)
SCORES = (0.4, 0.5, 0.6, 0.7)
MISSED, LATE, FALSE = 2, 0.5, 1  # the cost of each


def with_tuned_alerts(bundle: Bundle, folder: Path, data: DataSettings) -> Bundle:
    clips = [clip for clip in labelled_clips(folder, data) if clip.split == "val"]
    if not any(len(boxes) for clip in clips for boxes in (clip.drones or {}).values()):
        say(f"{folder} has no val clip with a drone, so the alerts are not tuned.", "yellow")
        return bundle
    alert, figures = tune_alerts(Detector.from_bundle(bundle), clips)
    say(f"An alert needs {alert['frames']} frames at a score of {max(alert['score'], bundle.threshold):g}.")
    tuning = {"val": figures, "videos": sorted(file_digest(clip.path) for clip in clips)}
    return bundle.resealed(alert=alert, lineage=bundle.lineage | {"alert_tuning": tuning})


def tune_alerts(detector: Detector, clips: Sequence[Clip]) -> tuple[Record, Record]:
    """The cheapest rule, and its figures. Of equals, the one that asks for the lowest score and the usual frames."""
    scores = [UNTUNED["score"], *(score for score in SCORES if score > detector.threshold)]
    rules = [AlertRule(drone_classes(detector.classes), frames, score) for score, frames in product(scores, FRAMES)]
    outcomes = [[ClipOutcome(clip.name) for clip in clips] for _ in rules]
    for index, clip in enumerate(track(clips, "Tuning alerts on val clips", len(clips))):
        # The tracks are replayed for each rule, without their pixels.
        seen = [
            (replace(shot, image=np.broadcast_to(np.uint8(0), shot.image.shape)), found, tracking)
            for shot, found, tracking in detect_through(clip, detector)
        ]
        for rule, own in zip(rules, outcomes, strict=True):
            list(watch(clip, seen, rule, own[index]))
    rule, figures = min(zip(rules, map(summarise, outcomes), strict=True), key=lambda pair: _cost(pair[1]))
    return {"frames": rule.frames, "score": rule.score}, figures


def _cost(figures: Record) -> float:
    missed, late = figures["flights"] - figures["alerted"], figures["alerted"] - figures["alerted_within_a_second"]
    return float(MISSED * missed + LATE * late + FALSE * figures["false_alerts"])
