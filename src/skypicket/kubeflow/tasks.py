"""What the components call. A task gets the run as one JSON string, and its folders as artifacts."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Protocol

from skypicket.config.settings import Settings
from skypicket.kubeflow.checkpoints import kept_in_mlflow
from skypicket.kubeflow.parameters import GIVEN_GPU
from skypicket.kubeflow.source import Source, places_in_repository
from skypicket.models.trained import TRAINING_RECORD
from skypicket.orphans import exit_with_driver
from skypicket.records import Record, read_json
from skypicket.release.connection import connect
from skypicket.release.tracking import Tracker
from skypicket.runtime.errors import SkypicketError, report_errors
from skypicket.steps.execute import PipelineRun, execute
from skypicket.steps.graph import CELL_SCORES, TRAINS


class Artifact(Protocol):
    path: str


def take_snapshot(run: str, out: Artifact) -> None:
    exit_with_driver()
    fields = json.loads(run)
    with _reporting(fields):
        Source(**fields["source"]).fetch(fields["data_path"], Path(out.path))


def run_task(step: str, run: str, out: Artifact, **inputs: Artifact | list[Artifact]) -> None:
    exit_with_driver()
    fields = json.loads(run)
    settings, source, cell = (
        Settings.model_validate(fields["settings"]),
        Source(**fields["source"]),
        fields.get("cell", ()),
    )
    with _reporting(fields), tempfile.TemporaryDirectory() as temporary:
        if os.environ.get(GIVEN_GPU) and settings.train.device != "cpu":
            _stop_unless_gpu_works()
        places = {
            key: str(source.fetch(path, Path(temporary, key)))
            for key, path in places_in_repository(settings, step).items()
        }
        pipeline = PipelineRun(
            settings, fields["tracking_uri"], fields["key"], fields["provenance"], places, retried=True
        )
        folders = {
            name: _gather(given, Path(temporary, name)) if isinstance(given, list) else Path(given.path)
            for name, given in inputs.items()
        }
        scratch = Path(temporary, "scratch")
        with kept_in_mlflow(pipeline, "-".join([step, *cell]), scratch) if step in TRAINS else nullcontext():
            execute(step, pipeline, Path(out.path), scratch, cell, **folders)


def _stop_unless_gpu_works() -> None:
    """Otherwise the task would hold the GPU, and train a weaker model on the CPU."""
    import torch  # most tasks need not wait for it

    if not torch.cuda.is_available():
        raise SkypicketError(
            "This task was given a GPU that PyTorch cannot use. Check that --gpu-image is the CUDA image, and that "
            "the node's driver is 580 or later."
        )


@contextmanager
def _reporting(fields: Record) -> Iterator[None]:
    """A failure is one message in the log, and is left on the MLflow run for the exit task."""
    with report_errors():
        try:
            yield
        except SkypicketError as error:
            with suppress(SkypicketError), connect(fields["tracking_uri"]) as client:
                if run := Tracker(
                    client, Settings.model_validate(fields["settings"]), fields["key"]
                ).open_pipeline_run():
                    run.set_tags({"error": str(error)[:2000]})
            raise


def _gather(artifacts: list[Artifact], folder: Path) -> Path:
    """Put a fan-out's results in one folder, as DVC lays them out."""
    for path in (Path(artifact.path).resolve() for artifact in artifacts):
        record = read_json(path / TRAINING_RECORD)
        link = folder / record["model"] / (str(record["settings"]["seed"]) if (path / CELL_SCORES).exists() else "")
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)
    return folder
