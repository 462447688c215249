"""Deciding when a track is a drone."""

import base64
import uuid
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..detections import Detections
from ..images import Floats, Image, scale_to_fit
from ..web import utc_now
from .shot import Shot
from .tracker import Tracking
from .zones import in_any

WINDOW_PER_FRAME = 3  # the frames of evidence must fall within this many times as many
MEMORY_SECONDS = 3.0  # an aircraft looks like a drone for a moment, so its class is judged over at least this long
UNTUNED: dict[str, Any] = {"frames": 5, "score": 0.0}
CROP_PER_BOX = 3
CROP_SIDES = (128, 512)


@dataclass(frozen=True)
class AlertRule:
    class_ids: Sequence[int]
    frames: int = UNTUNED["frames"]
    score: float = UNTUNED["score"]  # that a frame of evidence must reach
    zones: Sequence[Floats] = ()
    camera: str | None = None


class Sighting(NamedTuple):
    frame: int
    seconds: float
    counts: bool  # it was called a drone first of all, outside every zone
    lead: float  # the scores for a drone, less those for anything else


class Watcher:
    """For one video. A track alerts once, when enough of its recent frames and most of its score say drone."""

    def __init__(self, rule: AlertRule) -> None:
        self.rule = rule
        self._window = WINDOW_PER_FRAME * rule.frames
        self._sightings: dict[int, deque[Sighting]] = {}
        self._alerted: set[int] = set()
        self._frame = 0

    def update(self, shot: Shot, detections: Detections, tracking: Tracking) -> list[dict[str, Any]]:
        """The alerts that this frame raises."""
        self._frame += 1
        for doubtful in self._alerted.intersection(tracking.jumped):
            self._alerted.remove(doubtful)  # a second alert for one drone is better than none for the next
            self._sightings[doubtful].clear()
        self._sightings = {track: self._sightings.get(track) or deque() for track in tracking.alive}
        self._alerted.intersection_update(tracking.alive)
        rows_of: dict[int, list[int]] = defaultdict(list)
        for row, track in enumerate(tracking.ids):
            rows_of[track].append(row)
        is_drone = [class_id in self.rule.class_ids for class_id in detections.class_ids.tolist()]
        leads = np.where(is_drone, detections.scores, -detections.scores)
        alerts = []
        for track, rows in rows_of.items():
            best = rows[0]
            strong = is_drone[best] and detections.scores[best] >= self.rule.score
            ignored = in_any(self.rule.zones, detections.xyxy[best], shot.image.shape[:2])
            counts, lead = strong and not ignored, 0.0 if ignored else float(leads[rows].sum())
            self._remember(track, Sighting(self._frame, shot.seconds or 0, counts, lead))
            if counts and track not in self._alerted and self._convincing(self._sightings[track]):
                self._alerted.add(track)
                alerts.append(self._alert(shot, list(detections)[best], track))
        return alerts

    def _remember(self, track: int, sighting: Sighting) -> None:
        past = self._sightings[track]
        past.append(sighting)
        while past[0].frame <= self._frame - self._window and sighting.seconds - past[0].seconds >= MEMORY_SECONDS:
            past.popleft()

    def _convincing(self, sightings: deque[Sighting]) -> bool:
        evidence = sum(each.counts for each in sightings if each.frame > self._frame - self._window)
        return evidence >= self.rule.frames and sum(each.lead for each in sightings) > 0

    def _alert(self, shot: Shot, found: dict[str, Any], track: int) -> dict[str, Any]:
        return {
            "id": uuid.uuid4().hex,
            "time": utc_now(),
            "camera": self.rule.camera or shot.source,
            "source": shot.source,
            "frame": shot.number,
            "seconds": round(shot.seconds or 0, 3),
            "track": track,
            **found,
            "crop": base64.b64encode(cv2.imencode(".jpg", _crop(shot.image, found["xyxy"]))[1].tobytes()).decode(),
        }


def _crop(image: Image, xyxy: list[float]) -> Image:
    left, top, right, bottom = xyxy
    half = max(CROP_PER_BOX * max(right - left, bottom - top), CROP_SIDES[0]) / 2
    rows, columns = (
        slice(max(round(centre - half), 0), round(centre + half)) for centre in ((top + bottom) / 2, (left + right) / 2)
    )
    crop = image[rows, columns]
    return scale_to_fit(crop, (CROP_SIDES[1],) * 2)[0] if max(crop.shape) > CROP_SIDES[1] else crop
