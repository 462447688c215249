"""Where things lie in a workspace."""

from collections.abc import Sequence
from pathlib import Path

from skypicket.steps.graph import STEPS

FORMAT_VERSION = 1
MARKER = "workspace.json"
PIPELINE = "dvc.yaml"
STUDY_PIPELINE = "ablation/dvc.yaml"  # apart, so that a plain `dvc repro` starts no study
DATA_POINTER = "data.dvc"
PRIVATE = Path(".skypicket")  # the lock and checkpoints, which are not versioned
DATA_SOURCE = PRIVATE / "source"  # where the data was last copied from
FINGERPRINTS = Path("out/fingerprints")


def output_of(step: str, *cell: str) -> Path:
    return Path("out", step, *cell)


def input_from(source: str, cell: Sequence[str]) -> Path:
    """A cell of one matrix reads the same cell of another. Any other step reads the whole matrix."""
    return output_of(source, *cell) if STEPS[source].matrix else output_of(source)
