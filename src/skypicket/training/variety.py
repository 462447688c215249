"""How widely Picket's tiles are varied. Specks and close-ups go wrong in different ways."""

from dataclasses import dataclass

import numpy as np

from skypicket.data.geometry import Geometry, box_shares
from skypicket.training.cutting import STRETCH
from skypicket.training.frames import FrameStore

CLOSE_UP_PX = 96  # the median box, at the input size


@dataclass(frozen=True)
class Variety:
    far_chance: float  # that a detailed object is shown as if it were further away
    farthest: float
    stretch: float
    tilt_degrees: float  # backgrounds too, or a slanted horizon would mean an object
    other_colours_chance: float
    clutter_chance: float
    coarse_chance: float  # that a background comes from a shrunken frame


# A speck has no detail to spare, and its class is easily told by its background.
SPECKS = Variety(0.4, 2.5, STRETCH, 0, other_colours_chance=0, clutter_chance=0.1, coarse_chance=0.1)
# A few hundred close-ups are soon learned by heart, and clutter hides their texture.
CLOSE_UPS = Variety(0.6, 3.5, 1.35, 20, other_colours_chance=0.2, clutter_chance=0, coarse_chance=0.4)


def choose_variety(store: FrameStore, geometry: Geometry) -> Variety:
    return CLOSE_UPS if np.median(box_shares(store.frames)) * max(geometry.input_hw) >= CLOSE_UP_PX else SPECKS
