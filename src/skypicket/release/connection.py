"""Opening MLflow."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from skypicket.release.location import ARTIFACTS, database_file, without_password
from skypicket.runtime.errors import SkypicketError

ARTIFACT_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)
MISSING, EXISTS = "RESOURCE_DOES_NOT_EXIST", "RESOURCE_ALREADY_EXISTS"
ROOT_TAG = "skypicket.artifact_root"


@contextmanager
def connect(uri: str) -> Iterator[MlflowClient]:
    """A client whose failures read as one message."""
    # MLflow's own defaults retry a dead server for minutes, and draw progress bars for every file.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    logging.getLogger("mlflow").setLevel(logging.ERROR)
    logging.getLogger("urllib3").setLevel(logging.ERROR)
    try:
        client = MlflowClient(uri, uri)
        if database := database_file(uri):
            _follow_move(database)
        yield client
    except (MlflowException, SQLAlchemyError, sqlite3.Error) as error:
        reason = without_password(str(error).splitlines()[0])
        raise SkypicketError(
            f"MLflow at {without_password(uri)} failed: {reason[:300]}\n"
            "Check MLFLOW_TRACKING_URI and the server, and MLFLOW_TRACKING_USERNAME's password and rights. "
            "Then run again: finished steps and training progress are kept."
        ) from error


@contextmanager
def allowing(error_code: str) -> Iterator[None]:
    try:
        yield
    except MlflowException as error:
        if error.error_code != error_code:
            raise


def ensure_experiment(client: MlflowClient, name: str) -> str:
    if experiment := client.get_experiment_by_name(name):
        if experiment.lifecycle_stage != "active":
            raise SkypicketError(f"The MLflow experiment {name} was deleted. Restore it, or change registry.name.")
        return str(experiment.experiment_id)
    database = database_file(client.tracking_uri)
    root = _artifact_root(database) if database else None
    with allowing(EXISTS):
        return client.create_experiment(name, root and f"{root}/{name}", {ROOT_TAG: root} if root else None)
    return ensure_experiment(client, name)


def _artifact_root(database: Path) -> str:
    return database.with_name(ARTIFACTS).as_uri()


def _follow_move(database: Path) -> None:
    """MLflow stores absolute artifact paths. Point them here when the workspace has been moved or copied."""
    root = _artifact_root(database)
    with closing(sqlite3.connect(database)) as db, db:
        stale = db.execute("SELECT DISTINCT value FROM experiment_tags WHERE key = ? AND value != ?", (ROOT_TAG, root))
        for (old,) in stale.fetchall():
            for table, column in (*ARTIFACT_COLUMNS, ("experiment_tags", "value")):
                db.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (old, root))
