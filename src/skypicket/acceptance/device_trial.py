"""Testing a bundle on one target."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from skypicket.acceptance.requirements import limits_for
from skypicket.config.policy import Policy
from skypicket.data.dataset import Dataset, Frame
from skypicket.devices.connection import run_on
from skypicket.devices.target import Target
from skypicket.evaluation.matching import Matches, match
from skypicket.evaluation.metrics import score
from skypicket.evaluation.predict import SCORING_THRESHOLD
from skypicket.records import Record
from skypicket.runtime.bundle import RUNTIME, Bundle
from skypicket.runtime.commands.trial import DETECTIONS
from skypicket.runtime.detections import Detections


def try_on_device(
    target: Target,
    bundle: Bundle,
    policy: Policy,
    dataset: Dataset,
    frames: Sequence[Frame],
    reference: Matches,
    out: Path,
) -> Record:
    """A device runs the bundle's own runtime. This machine runs ours, and no code from a bundle."""
    limits = limits_for(policy, target.settings.device, target.machine)
    soak_seconds = max(each.soak_seconds for each in limits)
    options = {
        "threshold": SCORING_THRESHOLD,
        "soak-seconds": soak_seconds,
        "camera-fps": max(each.camera_fps for each in limits),
    }
    backend = next((each.backend for each in limits if each.backend), None)
    arguments = ["trial", "bundle", "scored", "timed", "out", *(f"--{name}={value}" for name, value in options.items())]
    files = {f"scored/{index:06d}.jpg": dataset.file(frame.path) for index, frame in enumerate(frames)}
    files |= {"bundle": bundle.folder} | ({} if target.is_local else {RUNTIME: bundle.folder / RUNTIME})
    with target.image_folder() as timed:
        arguments += [f"--backend={backend}"] if backend else []
        figures = run_on(target.settings.device, arguments, files | {"timed": timed}, out, extra_seconds=soak_seconds)
    found = [
        Detections(
            np.array(xyxy, np.float32).reshape(-1, 4),
            np.array(scores, np.float32),
            np.array(ids, np.int64),
            bundle.classes,
        )
        for xyxy, scores, ids in json.loads((out / DETECTIONS).read_bytes())
    ]
    (out / DETECTIONS).unlink()
    there, here = (score(each, bundle.threshold) for each in (match(frames, found, dataset.classes), reference))
    accuracy = {measure: there[measure] for measure in ("map50", "recall")}
    lost = {f"{measure}_lost": here[measure] - value for measure, value in accuracy.items()}
    return figures | accuracy | lost | {"images": len(frames)}
