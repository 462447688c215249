"""Where things lie in a workspace."""

from pathlib import Path

FORMAT_VERSION = 1
MARKER = "workspace.json"
PIPELINE = "dvc.yaml"
STUDY_PIPELINE = "ablation/dvc.yaml"  # apart, so that a plain `dvc repro` starts no study
DATA_POINTER = "data.dvc"
PRIVATE = Path(".skypicket")  # the lock and checkpoints, which are not versioned
FINGERPRINTS = Path("out/fingerprints")


def output_of(step: str, *cell: str) -> Path:
    return Path("out", step, *cell)
