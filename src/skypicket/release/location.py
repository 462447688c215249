"""Where MLflow is, and what its model addresses mean. Nothing here imports MLflow."""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote

from skypicket.runtime.errors import UsageError, require_access

DATABASE = "mlflow.db"
ARTIFACTS = "mlartifacts"
WORKSPACES = Path("workspaces")
WORKSPACE_MARKER = "workspace.json"
CHAMPION, CANDIDATE, PREVIOUS = "champion", "candidate", "previous"
SQLITE = "sqlite:///"


def tracking_uri(workspace: Path) -> str:
    """`MLFLOW_TRACKING_URI`, or else the workspace's own SQLite file."""
    return os.environ.get("MLFLOW_TRACKING_URI") or embedded_uri(workspace)


def embedded_uri(workspace: Path) -> str:
    return SQLITE + quote(str(workspace.resolve() / DATABASE))


def database_file(uri: str) -> Path | None:
    return Path(unquote(uri.removeprefix(SQLITE))).resolve() if uri.startswith(SQLITE) else None


def absolute_uri(uri: str) -> str:
    database = database_file(uri)
    return SQLITE + quote(str(database)) if database else uri


def without_password(uri: str) -> str:
    return uri if uri.startswith(SQLITE) else re.sub(r"(?<=//)\S*@|\?\S*password=\S*", "", uri)


def parse_model_uri(uri: str) -> tuple[str, str]:
    """The name, and the alias or version number."""
    parts = re.fullmatch(r"models:/([^/@]+)(?:@([A-Za-z_][\w-]*)|/(\d+))", uri)
    if not parts:
        raise UsageError(f"{uri} is not a model address. Write models:/NAME@champion or models:/NAME/VERSION.")
    return parts[1], parts[2] or parts[3]


def is_registered(weights: str) -> bool:
    return weights == CHAMPION or weights.startswith("models:")


def local_weights(weights: str) -> Path:
    path = Path(weights).expanduser().absolute()
    require_access(path)
    if not path.exists():
        raise UsageError(f"train.weights: {path} does not exist. Nothing is downloaded: give a file that you have.")
    return path
