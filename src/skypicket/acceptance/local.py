"""Measuring a bundle on this machine."""

import time
from collections.abc import Sequence

import numpy as np

from skypicket.records import Record
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.detector import Detector
from skypicket.runtime.host import describe_host
from skypicket.runtime.images import Image

WARM_UP_FRAMES = 5
TIMED_FRAMES = 60


def measure_locally(bundle: Bundle, images: Sequence[Image]) -> Record:
    """Whole-frame times, from a decoded image to its boxes, and whether extreme frames give finite outputs."""
    started = time.perf_counter()
    detector = Detector.from_bundle(bundle)
    blanks = [np.full((*bundle.input_hw, 3), level, np.uint8) for level in (0, 255)]
    finite = [bool(np.isfinite(detector.backend(blanks[0])).all())]
    cold_start = time.perf_counter() - started
    finite.append(bool(np.isfinite(detector.backend(blanks[1])).all()))
    seconds = []
    for index in range(WARM_UP_FRAMES + TIMED_FRAMES):
        started = time.perf_counter()
        detector(images[index % len(images)])
        seconds.append(time.perf_counter() - started)
    p50, p95 = np.percentile(seconds[WARM_UP_FRAMES:], [50, 95]) * 1000
    return {
        "bundle": bundle.digest,
        "device": describe_host(),
        "finite_share": sum(finite) / len(finite),
        "cold_start_ms": cold_start * 1000,
        "p50_ms": float(p50),
        "p95_ms": float(p95),
    }
