"""What the Kubeflow components call. A task gets the run as one JSON string, and its folders as artifacts."""

import json
import tempfile
import uuid
from pathlib import Path
from typing import Any, Protocol

from skypicket.config.parsing import from_profile, with_overrides
from skypicket.config.settings import Settings
from skypicket.models.trained import TRAINING_RECORD
from skypicket.records import read_json
from skypicket.runtime.errors import UsageError
from skypicket.steps.execute import PipelineRun, execute


class Artifact(Protocol):
    path: str


def configure_run(profile: str, overrides: list[str], tracking_uri: str) -> tuple[str, list[str]]:
    """The run as JSON, and its models. It is a string because Kubeflow turns a dictionary's integers into floats."""
    from skypicket.models.registry import find_variant

    if not tracking_uri:
        raise UsageError("tracking_uri is empty. Give the MLflow server's address: a pod's own files do not last.")
    settings = with_overrides(from_profile(profile), overrides)
    run = {"settings": settings.model_dump(), "tracking_uri": tracking_uri, "key": uuid.uuid4().hex}
    return json.dumps(run), [find_variant(name).name for name in settings.models]


def run_task(step: str, run: str, out: Artifact, model: str | None = None, **inputs: Artifact | list[Artifact]) -> None:
    fields = json.loads(run)
    pipeline = PipelineRun(Settings.model_validate(fields["settings"]), fields["tracking_uri"], fields["key"])
    with tempfile.TemporaryDirectory() as temporary:
        arguments: dict[str, Any] = {"model": model} if model else {}
        for name, given in inputs.items():
            arguments[name] = _by_model(given, Path(temporary, name)) if isinstance(given, list) else Path(given.path)
        execute(step, pipeline, Path(out.path), Path(temporary, "scratch"), **arguments)


def _by_model(artifacts: list[Artifact], folder: Path) -> Path:
    """Gather a fan-out's results in one folder, as DVC lays them out."""
    folder.mkdir()
    for artifact in artifacts:
        (folder / read_json(Path(artifact.path, TRAINING_RECORD))["model"]).symlink_to(Path(artifact.path).resolve())
    return folder
