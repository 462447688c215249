"""What a guard would have seen: alerts on whole videos, through the tracker that ships."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from statistics import median

import numpy as np
from scipy.special import gammaincinv

from skypicket.data.footage import Clip
from skypicket.records import Record
from skypicket.runtime.detections import Detections
from skypicket.runtime.detector import Detector
from skypicket.runtime.errors import SkypicketError
from skypicket.runtime.images import Floats
from skypicket.runtime.watch.alerts import AlertRule, Watcher
from skypicket.runtime.watch.files import Files
from skypicket.runtime.watch.shot import Shot
from skypicket.runtime.watch.tracker import Tracker, Tracking

FLIGHT_GAP_SECONDS = 3.0  # a drone that is unlabelled for longer has left
LABEL_GAP_SECONDS = 1.0  # further from a label, neither time nor alerts count
PROMPT_SECONDS = 1.0
CONFIDENCE = 0.95
Seen = tuple[Shot, Detections, Tracking]


@dataclass
class ClipOutcome:
    name: str
    seconds: float = 0.0
    flights: list[float | None] = field(default_factory=list)  # how long each took to raise an alert
    false_alerts: list[Record] = field(default_factory=list)


def detect_through(clip: Clip, detector: Detector) -> Iterator[Seen]:
    count, tracker = 0, Tracker()
    with closing((files := Files(clip.path, None)).shots()) as shots:
        for shot in shots:
            count, detections = shot.number + 1, detector(shot.image)
            yield shot, detections, tracker.update(detections, shot)
    files.stop_if_any_failed()
    if clip.drones and max(clip.drones) >= count:
        raise SkypicketError(f"{clip.name} has frames 0 to {count - 1}, but frame {max(clip.drones)} is labelled.")


def watch(clip: Clip, seen: Iterable[Seen], rule: AlertRule, outcome: ClipOutcome) -> Iterator[Shot]:
    """Fill `outcome`, and yield each frame that raised a false alert. An alert is judged on the next labelled frame."""
    watcher, appeared, last_present = Watcher(rule), 0.0, -np.inf
    last_labelled: float | None = None
    waiting: list[Record] = []
    for shot, detections, tracking in seen:
        now = shot.seconds or 0
        waiting = [each for each in waiting if now - each["seconds"] <= LABEL_GAP_SECONDS]
        waiting += watcher.update(shot, detections, tracking)
        drones = np.empty((0, 4), np.float32) if clip.drones is None else clip.drones.get(shot.number)
        if drones is None:
            continue
        alerts, waiting = waiting, []
        outcome.seconds += (
            1 / shot.fps if last_labelled is None else min(now - last_labelled, max(LABEL_GAP_SECONDS, 1 / shot.fps))
        )
        last_labelled = now
        if len(drones):
            if now - last_present > FLIGHT_GAP_SECONDS:
                outcome.flights.append(None)
                appeared = now
            last_present = now
        for alert in alerts:
            if not _is_on(alert["xyxy"], drones):
                outcome.false_alerts.append({key: alert[key] for key in ("frame", "seconds", "score", "xyxy", "crop")})
                yield shot
            elif outcome.flights[-1] is None:
                outcome.flights[-1] = now - appeared


def summarise(outcomes: Sequence[ClipOutcome]) -> Record:
    """The bound treats false alerts as independent events. With none, it is 3 divided by the hours."""
    flights = [delay for outcome in outcomes for delay in outcome.flights]
    delays = [delay for delay in flights if delay is not None]
    hours = sum(outcome.seconds for outcome in outcomes) / 3600
    false_alerts = sum(len(outcome.false_alerts) for outcome in outcomes)
    return {
        "clips": len(outcomes),
        "hours": hours,
        "flights": len(flights),
        "alerted": len(delays),
        "alerted_share": len(delays) / len(flights) if flights else None,
        "alerted_within_a_second": sum(delay <= PROMPT_SECONDS for delay in delays),
        "seconds_to_alert": median(delays) if delays else None,
        "longest_seconds_to_alert": max(delays, default=None),
        "false_alerts": false_alerts,
        "false_alerts_per_hour": false_alerts / hours if hours else None,
        "false_alerts_per_hour_bound": float(gammaincinv(false_alerts + 1, CONFIDENCE)) / hours if hours else None,
    }


def _is_on(xyxy: list[float], drones: Floats) -> bool:
    """The alert's centre is within a drone's own size of that drone's centre."""
    offsets = np.abs((drones[:, :2] + drones[:, 2:]) / 2 - np.reshape(xyxy, (2, 2)).mean(axis=0))
    return bool((offsets.max(axis=1) <= (drones[:, 2:] - drones[:, :2]).max(axis=1)).any())
