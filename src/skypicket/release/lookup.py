"""Finding a bundle by its `models:/` address."""

from pathlib import Path

from skypicket.release.connection import connect
from skypicket.release.location import DATABASE, WORKSPACES, database_file, parse_model_uri, tracking_uri
from skypicket.release.registry import Registry
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.errors import SkypicketError


def fetch_bundle(model_uri: str, workspace: Path | None) -> Bundle:
    """Without a server or a workspace, read the registry in this folder or else in `workspaces/NAME`."""
    name, reference = parse_model_uri(model_uri)
    if workspace is None:
        workspace = WORKSPACES / name if (WORKSPACES / name / DATABASE).is_file() else Path()
    uri = tracking_uri(workspace)
    if (database := database_file(uri)) and not database.is_file():
        others = ", ".join(sorted(str(path.parent) for path in WORKSPACES.glob(f"*/{DATABASE}")))
        raise SkypicketError(
            f"No registry here holds {name}. Name its workspace with --workspace, or set MLFLOW_TRACKING_URI."
            + (f" Workspaces here: {others}." if others else "")
        )
    with connect(uri) as client:
        registry = Registry(client, name)
        return registry.bundle(registry.require(reference))
