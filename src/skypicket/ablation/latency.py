"""Frame times of several models, measured side by side."""

import time
from collections.abc import Mapping, Sequence

import numpy as np

from skypicket.runtime.detector import Detector
from skypicket.runtime.images import Image

ROUNDS = 5
FRAMES_PER_ROUND = 8


def median_frame_ms(detectors: Mapping[str, Detector], images: Sequence[Image]) -> dict[str, float]:
    """The models take turns, so that a busy spell of the machine slows them all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in detectors}
    for _ in range(ROUNDS):
        for name, detector in detectors.items():
            time.sleep(0.1)  # the last model's threads spin for a while
            detector(images[0])
            for index in range(FRAMES_PER_ROUND):
                started = time.perf_counter()
                detector(images[index % len(images)])
                seconds[name].append(time.perf_counter() - started)
    return {name: float(np.median(times)) * 1000 for name, times in seconds.items()}
