"""Following objects from frame to frame.

A far drone moves further between frames than its box is wide, so boxes are paired by distance and not by overlap.
Classes play no part: one object may be called a bird and then a drone.
"""

from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from ..boxes import box_iou
from ..detections import Detections
from ..images import Floats
from .shot import Shot

SAME_OBJECT_IOU = 0.5  # between boxes of different classes in one frame
LOST_AFTER_SECONDS = 1.0
LOST_AFTER_FRAMES = 3  # both must pass
REACH_IN_SIZES = 1.5
REACH_IN_WIDTHS_PER_SECOND = 0.75
LONGEST_REACH_SECONDS = 0.2
MOST_SIZE_RATIO = 3.0


@dataclass
class Track:
    id: int
    centre: Floats
    size: float
    seconds: float
    missed: int = 0
    jumped: bool = False  # it came back far from where it was lost, so it may be another object
    velocity: Floats = field(default_factory=lambda: np.zeros(2, np.float32))


class Tracking(NamedTuple):
    ids: list[int]  # the track of each detection
    alive: list[int]
    jumped: list[int]


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._ids = count(1)
        self._outages = 0

    def update(self, detections: Detections, shot: Shot) -> Tracking:
        ids = self._follow(detections, shot)
        return Tracking(ids, [track.id for track in self.tracks], [track.id for track in self.tracks if track.jumped])

    def _follow(self, detections: Detections, shot: Shot) -> list[int]:
        assert shot.seconds is not None
        seconds = shot.seconds
        if shot.outages != self._outages:  # frames passed unseen, though none came
            self._outages = shot.outages
            for track in self.tracks:
                track.missed += LOST_AFTER_FRAMES
        self.tracks = [
            track
            for track in self.tracks
            if seconds - track.seconds <= LOST_AFTER_SECONDS or track.missed < LOST_AFTER_FRAMES
        ]
        for track in self.tracks:
            track.missed, track.jumped = track.missed + 1, False
        if not len(detections):
            return []
        leaders = _leaders(detections)
        rows = sorted(set(leaders))
        xyxy = detections.xyxy[rows]
        centres, sizes = (xyxy[:, :2] + xyxy[:, 2:]) / 2, (xyxy[:, 2:] - xyxy[:, :2]).max(axis=1)
        # A network delivers frames in bursts, but the camera took them at its own rate.
        gaps = np.array([[max(seconds - track.seconds, 1 / shot.fps)] for track in self.tracks])
        paired = self._pair(centres, sizes, gaps, shot.image.shape[1])
        ids = {}
        for index, (row, centre, size) in enumerate(zip(rows, centres, sizes.tolist(), strict=True)):
            if index in paired:
                track, gap = self.tracks[paired[index]], gaps[paired[index]].item()
                off_course = np.linalg.norm(track.centre + track.velocity * gap - centre) > REACH_IN_SIZES * track.size
                track.jumped = bool(off_course) and track.missed > LOST_AFTER_FRAMES
                track.velocity = (track.velocity + (centre - track.centre) / gap) / 2
                track.centre, track.size, track.seconds, track.missed = centre, size, seconds, 0
            else:
                self.tracks.append(track := Track(next(self._ids), centre, size, seconds))
            ids[row] = track.id
        return [ids[leader] for leader in leaders]

    def _pair(self, centres: Floats, sizes: Floats, gaps: Floats, frame_width: int) -> dict[int, int]:
        """Detection → track. The nearest pairs come first, from where each track should be by now."""
        if not self.tracks:
            return {}
        known = np.array([[track.size] for track in self.tracks])
        expected = np.array([track.centre + track.velocity * gap for track, gap in zip(self.tracks, gaps, strict=True)])
        distances = np.linalg.norm(expected[:, None] - centres, axis=2)
        reach = REACH_IN_SIZES * known + REACH_IN_WIDTHS_PER_SECOND * frame_width * gaps.clip(0, LONGEST_REACH_SECONDS)
        possible = (distances <= reach) & (np.maximum(known, sizes) <= MOST_SIZE_RATIO * np.minimum(known, sizes))
        paired: dict[int, int] = {}
        taken = set()
        for track, row in np.argwhere(possible)[np.argsort(distances[possible], kind="stable")].tolist():
            if row not in paired and track not in taken:
                paired[row] = track
                taken.add(track)
        return paired


def _leaders(detections: Detections) -> list[int]:
    """For each detection, the row of the best one on the same object."""
    same = box_iou(detections.xyxy, detections.xyxy) >= SAME_OBJECT_IOU
    same &= detections.class_ids[:, None] != detections.class_ids
    leaders: list[int] = []
    for row, others in enumerate(same):
        leaders.append(leaders[others.argmax()] if others[:row].any() else row)
    return leaders
