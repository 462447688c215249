"""Keeping a task's checkpoint in MLflow's artifact store, since a retry gets a new pod with an empty disk."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from skypicket.models.trained import CHECKPOINT
from skypicket.release.connection import connect, ensure_experiment
from skypicket.steps.execute import PipelineRun

FIRST_LOOK_SECONDS, UPLOAD_SECONDS = 1, 60


@contextmanager
def kept_in_mlflow(pipeline: PipelineRun, task: str, scratch: Path) -> Iterator[None]:
    with connect(pipeline.tracking_uri) as client:
        experiment = client.get_experiment(ensure_experiment(client, pipeline.settings.registry.name))
        store = get_artifact_repository(
            f"{experiment.artifact_location}/checkpoints/{pipeline.key}", pipeline.tracking_uri
        )
        scratch.mkdir(parents=True, exist_ok=True)
        if store.list_artifacts(task):
            Path(store.download_artifacts(f"{task}/{CHECKPOINT}", str(scratch))).replace(scratch / CHECKPOINT)
    stop = threading.Event()

    def upload() -> bool:
        with suppress(Exception):  # each store has errors of its own, and none may stop the training
            store.log_artifact(str(scratch / CHECKPOINT), task)
            return True
        return False

    def keep_uploading() -> None:
        wait = FIRST_LOOK_SECONDS
        while not stop.wait(wait):
            if (scratch / CHECKPOINT).exists() and upload():
                wait = UPLOAD_SECONDS

    thread = threading.Thread(target=keep_uploading, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
    with suppress(Exception):  # there may be none, and one that stays only takes space
        store.delete_artifacts(task)
