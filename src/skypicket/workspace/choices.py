"""Turning the arguments of `skypicket run` into a workspace folder and its settings."""

import os
import re
import unicodedata
from pathlib import Path

from skypicket.config.params_file import PARAMS, read_params
from skypicket.config.parsing import from_profile, with_overrides, with_values
from skypicket.config.settings import Settings
from skypicket.progress import say
from skypicket.records import digest_of
from skypicket.release.location import WORKSPACES, is_registered, local_weights, tracking_uri
from skypicket.runtime.errors import UsageError
from skypicket.workspace.layout import DATA_POINTER

SAMPLE = "sample"


def default_name(data: Path | None, profile: str | None) -> str:
    """Names the workspace and the model. A model that passed only the lowered gates says so in its name."""
    if data is None:
        return SAMPLE
    plain = unicodedata.normalize("NFKD", data.name).encode("ascii", "ignore").decode()
    name = re.sub(r"[^a-z0-9]+", "-", plain.lower()).strip("-")[:80] or f"data-{digest_of(data.name)[:6]}"
    return f"{name}-{SAMPLE}" if profile == SAMPLE else "sample-data" if name == SAMPLE else name


def choose_folder(data: Path | None, workspace: Path | None, profile: str | None) -> Path:
    if workspace is None:
        workspace = (
            Path()
            if Path(DATA_POINTER).is_file() and Path(PARAMS).is_file()
            else WORKSPACES / default_name(data, profile)
        )
    root = workspace.resolve()
    if data and root.is_relative_to(data):
        raise UsageError(
            f"The workspace {root} would lie inside the data, which is never written to. Give --workspace."
        )
    return root


def choose_settings(root: Path, data: Path | None, profile: str | None, overrides: list[str]) -> Settings:
    """A workspace keeps its settings, until another profile or the first real data starts them afresh."""
    kept = read_params(root / PARAMS) if (root / PARAMS).exists() else None
    had_data = (root / DATA_POINTER).exists()
    if kept and profile in (None, kept.profile) and (had_data or data is None):
        settings = kept
    else:
        profile = profile or ("default" if data or had_data else SAMPLE)
        name = default_name(data, profile)
        if kept and had_data:
            name = kept.registry.name.removesuffix(f"-{SAMPLE}") + (f"-{SAMPLE}" if profile == SAMPLE else "")
            say(f"Settings restart from the {profile} profile. The workspace's git history has the earlier ones.")
        settings = with_values(from_profile(profile), {"registry.name": name}, "the data folder's name")
    settings = with_overrides(settings, overrides)
    if kept is None or settings.models != kept.models:
        from skypicket.models.registry import find_variant  # loads torch, so only when the list is new

        for model in settings.models:
            find_variant(model)
    if settings.train.weights and (kept is None or settings.train.weights != kept.train.weights):
        settings = with_values(settings, {"train.weights": _pinned(settings.train.weights, settings, root)}, "--set")
    return settings


def _pinned(weights: str, settings: Settings, root: Path) -> str:
    """A fixed address, so that promoting the result does not make its own training stale."""
    if not is_registered(weights):
        return str(local_weights(weights))
    from skypicket.release.connection import connect
    from skypicket.release.registry import Registry
    from skypicket.release.starting_weights import registered_weights

    if not root.is_dir() and not os.environ.get("MLFLOW_TRACKING_URI"):
        raise UsageError(
            f"train.weights is {weights}, but the workspace is new and has no models. Give a bundle folder."
        )
    with connect(tracking_uri(root)) as client:
        registry, version = registered_weights(weights, Registry(client, settings.registry.name))
    return f"models:/{registry.name}/{version.number}"
