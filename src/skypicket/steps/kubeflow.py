"""What the Kubeflow components call. A task gets the run as one JSON string, and its folders as artifacts."""

import json
import tempfile
import uuid
from itertools import product
from pathlib import Path
from typing import Protocol

from skypicket.config.parsing import flatten, from_profile, with_overrides, with_study
from skypicket.config.settings import Settings
from skypicket.models.trained import TRAINING_RECORD
from skypicket.records import read_json
from skypicket.runtime.errors import UsageError
from skypicket.steps.execute import PipelineRun, execute
from skypicket.steps.graph import CELL_SCORES, STEPS


class Artifact(Protocol):
    path: str


def configure_run(profile: str, overrides: list[str], tracking_uri: str, study: str) -> str:
    """The run as JSON. It is a string because Kubeflow turns a dictionary's integers into floats."""
    from skypicket.models.registry import find_variant

    if not tracking_uri:
        raise UsageError("tracking_uri is empty. Give the MLflow server's address: a pod's own files do not last.")
    settings = with_overrides(with_study(from_profile(profile), study) if study else from_profile(profile), overrides)
    for name in (*settings.models, *settings.ablation.models):
        find_variant(name)
    return json.dumps({"settings": settings.model_dump(), "tracking_uri": tracking_uri, "key": uuid.uuid4().hex})


def list_cells(run: str, step: str) -> list[str]:
    """A copy of the run for each cell of the step's matrix.

    The cell travels inside the run, as `kfp.local` overwrites any other task's output that enters a loop.
    """
    fields = json.loads(run)
    settings = flatten(fields["settings"])
    cells = product(*(settings[key] for key in STEPS[step].matrix.values()))
    return [json.dumps(fields | {"cell": list(map(str, cell))}) for cell in cells]


def run_task(step: str, run: str, out: Artifact, **inputs: Artifact | list[Artifact]) -> None:
    fields = json.loads(run)
    pipeline = PipelineRun(Settings.model_validate(fields["settings"]), fields["tracking_uri"], fields["key"])
    with tempfile.TemporaryDirectory() as temporary:
        folders = {
            name: _gather(given, Path(temporary, name)) if isinstance(given, list) else Path(given.path)
            for name, given in inputs.items()
        }
        execute(step, pipeline, Path(out.path), Path(temporary, "scratch"), fields.get("cell", ()), **folders)


def _gather(artifacts: list[Artifact], folder: Path) -> Path:
    """Put a fan-out's results in one folder, as DVC lays them out."""
    for path in (Path(artifact.path).resolve() for artifact in artifacts):
        record = read_json(path / TRAINING_RECORD)
        link = folder / record["model"] / (str(record["settings"]["seed"]) if (path / CELL_SCORES).exists() else "")
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)
    return folder
