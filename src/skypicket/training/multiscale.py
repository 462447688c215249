"""Tiles for a multiscale model: each object at the scale that will find it, and the model's own false alarms."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import cast

import cv2
import numpy as np

from skypicket.data.geometry import REACH_PX, ZOOM_STEP, Geometry, zooms
from skypicket.runtime.images import Floats, Image
from skypicket.training.batch import Batch, Sample, collate
from skypicket.training.camera import degrade, recolour
from skypicket.training.cutting import ZOOM, Place, cut, draw_cells, pack
from skypicket.training.frames import ScaledFrame
from skypicket.training.places import Places
from skypicket.training.variety import choose_variety

PER_CANVAS = 4
OBJECT_SHARE = 0.9
# Zoom fades over this part of the budget. It enlarges a loose box's margin too, which would leave boxes too large.
ZOOM_SHARE = ((0.55, 0.85), (1.0, 0.3))
EXACT_WITHIN = 1.1  # a zoom this slight is skipped: resampling blurs a speck, and deployed frames are not blurred
SHARP_CHANCE = 0.4
COLOUR_STRENGTH = 1.3
FILLS_A_TILE = 0.85  # of its side; a larger object gets a canvas to itself
# So do some small ones, more of them as the budget runs out. Otherwise a view with no seams would mean a large object.
ALONE_CHANCE = ((0.65, 0.95), (0.04, 0.35))
OVERSIZE = 1.25 * REACH_PX  # a larger object is background, so that its parts are not taken for drones
DETAILED_PX = 56  # a larger object is sometimes shown as if it were nearer or further
NEAR_CHANCE = 0.05
SCOUTED_WH = (640, 512)  # at most
Scout = Callable[[Image], Floats]  # for each cell of a picture, how sure the network is of an object


class MultiscaleSampler:
    def __init__(self, places: Places, geometry: Geometry, tiles: int) -> None:
        self.places, self.side = places, geometry.tile
        self.variety = choose_variety(places.store, geometry)
        self.canvases = max(tiles // PER_CANVAS - 1, 1)  # `mined` makes one more
        self.coarsest = zooms(geometry.input_hw)[-1]
        self.scouted_wh = (min(SCOUTED_WH[0], geometry.input_hw[1]), min(SCOUTED_WH[1], geometry.input_hw[0]))

    def batch(self, _number: int, rng: np.random.Generator, progress: float) -> Batch:
        room = self.canvases * PER_CANVAS
        objects = self.places.objects(math.ceil(room * OBJECT_SHARE), rng)
        backgrounds = self.places.frames(room - len(objects), rng)
        canvases: list[Sample] = []
        tiles: list[Sample] = []
        for index in rng.permutation(room):
            if not (left := room - len(canvases) * PER_CANVAS - len(tiles)):
                break
            if index < len(objects):
                place, scale = self._scaled(objects[index], progress, rng)
            else:
                place, scale = self._background(backgrounds[index - len(objects)], rng), ZOOM ** rng.uniform(-1, 1)
            large = _longer_side(place) * scale > FILLS_A_TILE * self.side
            if left >= PER_CANVAS and (large or rng.random() < np.interp(progress, *ALONE_CHANCE)):
                canvases.append(self._tile(place, scale, 2 * self.side, rng))
            else:
                tiles.append(self._tile(place, scale, self.side, rng))
        return collate(
            canvases + [pack(tiles[start : start + PER_CANVAS]) for start in range(0, len(tiles), PER_CANVAS)]
        )

    def mined(self, rng: np.random.Generator, scout: Scout) -> Batch:
        """One canvas of the places in a random frame that the network is most wrongly sure of."""
        frame = self._at_any_zoom(self.places.frames(1, rng)[0], rng).window(self.scouted_wh, rng)
        sureness = scout(frame.image).astype(float)
        cells = self._within_reach(frame).xyxy / frame.cell_of(sureness)
        for left, top, right, bottom in (cells + np.array([-1, -1, 2, 2])).clip(0).astype(int):
            sureness[top:bottom, left:right] = 0
        places = draw_cells(frame, sureness**4 + 1e-30, PER_CANVAS, rng)
        tiles = [self._tile(place, ZOOM ** rng.uniform(-0.5, 0.5), self.side, rng) for place in places]
        return collate([pack(tiles)])

    def _scaled(self, place: Place, progress: float, rng: np.random.Generator) -> tuple[Place, float]:
        scale, side, chance = (
            float(ZOOM ** (rng.uniform(-1, 1) * np.interp(progress, *ZOOM_SHARE))),
            _longer_side(place),
            rng.random(),
        )
        if DETAILED_PX <= side < REACH_PX and chance < NEAR_CHANCE:
            return place, (min(REACH_PX, 2 * self.side) / side) ** rng.uniform(0.5, 1)
        if side >= DETAILED_PX and chance > 1 - self.variety.far_chance:
            scale /= self.variety.farthest ** rng.random()
        while place[0].zoom < self.coarsest and _longer_side(place) * scale > REACH_PX:
            place = (place[0].shrunk, place[1] / ZOOM_STEP)
        return place, scale

    def _background(self, frame: ScaledFrame, rng: np.random.Generator) -> Place:
        frame = self._at_any_zoom(frame, rng)
        return draw_cells(frame, self._within_reach(frame).texture, 1, rng)[0]

    def _at_any_zoom(self, frame: ScaledFrame, rng: np.random.Generator) -> ScaledFrame:
        while frame.zoom < self.coarsest and rng.random() < self.variety.coarse_chance:
            frame = frame.shrunk
        return frame

    def _within_reach(self, frame: ScaledFrame, scale: float = 1.0) -> ScaledFrame:
        """Without the labels that are left to a coarser look."""
        kept = (frame.xyxy[:, 2:] - frame.xyxy[:, :2]).max(axis=1) * scale <= OVERSIZE
        if frame.zoom == self.coarsest or kept.all():
            return frame
        return replace(frame, class_ids=frame.class_ids[kept], xyxy=frame.xyxy[kept])

    def _tile(self, place: Place, scale: float, side: int, rng: np.random.Generator) -> Sample:
        seen = (self._within_reach(place[0], scale), place[1])
        variety = self.variety
        zoom = None if 1 / EXACT_WITHIN < scale < EXACT_WITHIN and not variety.tilt_degrees else scale
        image, class_ids, xyxy = cut(
            seen, (side, side), zoom, rng, rng.random() < SHARP_CHANCE, variety.stretch, variety.tilt_degrees
        )
        if variety.other_colours_chance and rng.random() < variety.other_colours_chance:
            image = cast(Image, cv2.transform(image, rng.permutation(np.eye(3))))
        if rng.random() < self.variety.clutter_chance:
            image = self._cluttered(image, rng)
        return degrade(recolour(image, rng, COLOUR_STRENGTH), rng), class_ids, xyxy

    def _cluttered(self, image: Image, rng: np.random.Generator) -> Image:
        """Another frame's trees and roofs are laid over the tile, so that a class is not told by its background."""
        frame = self.places.frames(1, rng)[0]
        other, class_ids, _ = cut(draw_cells(frame, frame.texture, 1, rng)[0], (len(image),) * 2, None, rng)
        if len(class_ids):
            return image
        share = rng.uniform(0.3, 1)
        return cast(Image, cv2.addWeighted(image, 1, other, share, -share * float(np.mean(cv2.mean(other)[:3]))))


def _longer_side(place: Place) -> float:
    left, top, right, bottom = place[1].tolist()
    return float(max(right - left, bottom - top))
