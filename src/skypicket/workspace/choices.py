"""Turning the arguments of `skypicket run` into a workspace folder and its settings."""

import os
import re
import unicodedata
from pathlib import Path

from skypicket.config.params_file import PARAMS, read_params
from skypicket.config.parsing import from_profile, parse_overrides, with_overrides, with_study, with_values
from skypicket.config.settings import BUDGETS, Settings
from skypicket.models.names import check_names
from skypicket.progress import say
from skypicket.records import digest_of
from skypicket.release.location import WORKSPACE_MARKER, WORKSPACES
from skypicket.runtime.errors import UsageError
from skypicket.steps.graph import DATA
from skypicket.workspace.anchoring import anchored
from skypicket.workspace.layout import DATA_POINTER, DATA_SOURCE

SAMPLE = "sample"
VAGUE_NAMES = ("data", "dataset", "datasets", "images", "yolo", "export", SAMPLE)


def default_name(data: Path | None, profile: str | None) -> str:
    """Names the workspace and the model. A model that passed only the lowered gates says so in its name."""
    if data is None:
        return SAMPLE
    own = data.stem if data.is_file() else data.name
    title = f"{data.parent.name or 'my'} {own}" if own.lower() in VAGUE_NAMES else own
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    name = re.sub(r"[^a-z0-9]+", "-", plain.lower()).strip("-")[:80]
    if sum(map(str.isalnum, plain)) < sum(map(str.isalnum, title)) or name in ("", SAMPLE):
        name = f"{name or 'data'}-{digest_of(title)[:6]}"  # letters of another script were lost
    return f"{name}-{SAMPLE}" if profile == SAMPLE else name


def choose_folder(data: Path | None, workspace: Path | None, profile: str | None) -> Path:
    root = (
        workspace or (Path() if Path(WORKSPACE_MARKER).is_file() else WORKSPACES / default_name(data, profile))
    ).resolve()
    if data and root.is_relative_to(data):
        raise UsageError(
            f"The workspace {root} would lie inside the data, which is never written to. Give --workspace."
        )
    if data and data != root / DATA and (data.is_relative_to(root / DATA) or data.is_relative_to(root / "out")):
        raise UsageError(f"{data} lies in a folder that the workspace replaces. Move it out of {root}.")
    if data and not workspace and root != Path.cwd() and (root / DATA_SOURCE).exists():
        _refuse_a_namesake(data, root)
    return root


def _refuse_a_namesake(data: Path, root: Path) -> None:
    """Another site's folder of the same name would replace this one's data, and then contest its champion."""
    earlier = Path(os.fsdecode((root / DATA_SOURCE).read_bytes()))
    if data not in (root / DATA, earlier) and earlier.exists():
        raise UsageError(
            f"{root} holds the data of {earlier}. Give it as --workspace to retrain that detector on {data}, "
            "or give a new --workspace for another detector."
        )


def choose_settings(
    root: Path, data: Path | None, profile: str | None, overrides: list[str], study: str | None = None
) -> Settings:
    """A workspace keeps its settings, until another profile or the first real data starts them afresh."""
    kept = read_params(root / PARAMS) if (root / PARAMS).exists() else None
    had_data = (root / DATA_POINTER).exists()
    leaves_sample = kept and data and not had_data and kept.registry.name == SAMPLE
    if kept and profile in (None, kept.profile) and not leaves_sample:
        settings = kept
    else:
        profile = profile or ("default" if data or had_data else SAMPLE)
        name = default_name(data, profile)
        if kept and had_data:
            name = kept.registry.name.removesuffix(f"-{SAMPLE}") + (f"-{SAMPLE}" if profile == SAMPLE else "")
        settings = with_values(from_profile(profile), {"registry.name": name}, "the data folder's name")
        if kept:
            say(f"Settings restart from the {profile} profile. The workspace's git history has the earlier ones.")
    settings = with_overrides(with_study(settings, study) if study else settings, overrides)
    given = parse_overrides(overrides)
    if study and any(f"train.{name}" in given for name in BUDGETS):
        say("A study's budget is ablation.steps or ablation.epochs. That of train is kept for runs.", "yellow")
    checked = {*kept.models, *kept.ablation.models} if kept else set()
    check_names({*settings.models, *settings.ablation.models} - checked)
    return with_values(settings, anchored(settings, given, root), "--set")
