"""Where things lie in a workspace."""

from pathlib import Path

from skypicket.steps.graph import DATA

FORMAT_VERSION = 1
PIPELINE = "dvc.yaml"
DATA_POINTER = "data.dvc"
PRIVATE = Path(".skypicket")  # the lock and checkpoints, which are not versioned
FINGERPRINTS = Path("out/fingerprints")


def output_of(step: str, model: str | None = None) -> Path:
    return Path(DATA) if step == DATA else Path("out", step, model or "")
