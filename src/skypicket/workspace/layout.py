"""Where things lie in a workspace."""

from collections.abc import Sequence
from pathlib import Path

from skypicket.steps.graph import ABLATION, RELEASE, STEPS

FORMAT_VERSION = 1
PIPELINE = "dvc.yaml"
STUDY_PIPELINE = "ablation/dvc.yaml"  # apart, so that a plain `dvc repro` starts no study
DATA_POINTER = "data.dvc"
PRIVATE = Path(".skypicket")  # the lock and checkpoints, which are not versioned
DATA_SOURCE = PRIVATE / "source"  # where the data was last copied from
FINGERPRINTS = Path("out/fingerprints")
# Each stage, and the steps that it fingerprints. There are two, so that a study never waits for a device.
RELEASE_FINGERPRINT = "fingerprint-release"
FINGERPRINTED = {
    "fingerprint": ("sample", *(step.name for step in ABLATION)),
    RELEASE_FINGERPRINT: tuple(step.name for step in RELEASE if step not in ABLATION),
}


def fingerprint_of(step: str) -> Path:
    [stage] = (stage for stage, steps in FINGERPRINTED.items() if step in steps)
    return FINGERPRINTS / stage / f"{step}.json"


def output_of(step: str, *cell: str) -> Path:
    return Path("out", step, *cell)


def input_from(source: str, cell: Sequence[str]) -> Path:
    """A cell of one matrix reads the same cell of another. Any other step reads the whole matrix."""
    return output_of(source, *cell) if STEPS[source].matrix else output_of(source)
