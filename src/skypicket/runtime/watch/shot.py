"""One frame, and where it came from."""

from dataclasses import dataclass

import cv2

from ..images import Image

USUAL_FPS = 25.0


@dataclass(frozen=True, eq=False)
class Shot:
    source: str
    number: int  # counts dropped frames too
    image: Image
    seconds: float | None = None  # since the video began; None for a still image
    fps: float = USUAL_FPS
    outages: int = 0  # how often a live source has been lost so far


def frame_rate(capture: cv2.VideoCapture) -> float:
    fps = capture.get(cv2.CAP_PROP_FPS)
    return fps if 0 < fps <= 1000 else USUAL_FPS
