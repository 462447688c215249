"""Finding a registry, and a bundle by its `models:/` address."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skypicket.release.connection import connect
from skypicket.release.location import (
    DATABASE,
    WORKSPACE_MARKER,
    WORKSPACES,
    database_file,
    parse_model_uri,
    tracking_uri,
)
from skypicket.release.registry import Registry, list_models
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.errors import SkypicketError, require_access


def find_workspace(name: str | None, workspace: Path | None) -> Path:
    """The one given, or `workspaces/NAME`, or without a name the only one in `workspaces`, or else this folder."""
    here = [path.parent for path in WORKSPACES.glob(f"*/{WORKSPACE_MARKER}") if name in (None, path.parent.name)]
    return workspace or (here[0] if len(here) == 1 else Path())


@contextmanager
def open_registry(name: str | None, workspace: Path) -> Iterator[Registry]:
    """Without a name, that of the registry's only model."""
    uri = tracking_uri(workspace)
    if (database := database_file(uri)) and not database.is_file():
        require_access(database)
        others = ", ".join(sorted(str(path.parent) for path in WORKSPACES.glob(f"*/{DATABASE}")))
        raise SkypicketError(
            f"No registry here holds {name or 'a model'}. Give its --workspace, or set MLFLOW_TRACKING_URI."
            + (f" Workspaces here: {others}." if others else "")
        )
    with connect(uri) as client:
        if not name and len(models := list(list_models(client))) != 1:
            raise SkypicketError(f"Name the model. The registry has: {', '.join(models) or 'none'}.")
        registry = Registry(client, name or models[0])
        registry.require_model()
        yield registry


def fetch_bundle(model_uri: str, workspace: Path | None) -> Bundle:
    name, reference = parse_model_uri(model_uri)
    with open_registry(name, find_workspace(name, workspace)) as registry:
        return registry.bundle(registry.require(reference))
