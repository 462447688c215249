"""Making a folder a workspace, and bringing it up to date."""

from pathlib import Path

from dvc.repo import Repo

from skypicket.config.params_file import PARAMS, write_params
from skypicket.config.settings import Settings
from skypicket.progress import say
from skypicket.records import read_json, write_json
from skypicket.release.location import ARTIFACTS, DATABASE, WORKSPACE_MARKER
from skypicket.runtime.errors import UsageError, refuse_newer_format
from skypicket.steps.graph import DATA
from skypicket.workspace.history import commit, start_history
from skypicket.workspace.layout import (
    DATA_POINTER,
    DATA_SOURCE,
    FORMAT_VERSION,
    PIPELINE,
    PRIVATE,
    STUDY_PIPELINE,
)
from skypicket.workspace.mirror import Mirror
from skypicket.workspace.pipeline_file import render_pipeline, render_study_pipeline

STARTING_FILES = {
    ".gitignore": f"/{DATA}\n/out\n/{PRIVATE}\n/{DATABASE}*\n/{ARTIFACTS}\n/dvc_plots\n",
    ".dvcignore": f"/{ARTIFACTS}\n/{PRIVATE}\n",
    ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
    ".dvc/config": "[core]\n    analytics = false\n    check_update = false\n",
}


def check_folder(root: Path) -> None:
    """Refuse a folder whose files a run would overwrite."""
    if root.exists() and not root.is_dir():
        raise UsageError(f"{root} is a file. Give --workspace a new or empty folder.")
    if (root / WORKSPACE_MARKER).is_file():
        refuse_newer_format(read_json(root / WORKSPACE_MARKER)["format_version"], FORMAT_VERSION, root)
    elif root.exists() and {path.name for path in root.iterdir()} - {PARAMS, PRIVATE.name, ".DS_Store"}:
        raise UsageError(f"{root} holds other files and is not a workspace. Give --workspace a new or empty folder.")


def prepare(root: Path, data: Path | None, settings: Settings, *, with_study: bool = False) -> None:
    write_json(root / WORKSPACE_MARKER, {"format_version": FORMAT_VERSION})
    for name, text in STARTING_FILES.items():
        if not (root / name).exists():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_text(text)
    start_history(root)
    commit(root, "Keep the workspace as it was found")
    write_params(root / PARAMS, settings)
    with_sample = data is None and not (root / DATA_POINTER).exists()
    if with_sample and (root / DATA).exists():
        raise UsageError(f"The data was never wholly copied into {root}. Give DATA again.")
    (root / PIPELINE).write_text(render_pipeline(with_sample), encoding="utf-8")
    if with_study or (root / STUDY_PIPELINE).exists():
        (root / STUDY_PIPELINE).parent.mkdir(exist_ok=True)
        (root / STUDY_PIPELINE).write_text(render_study_pipeline(with_sample), encoding="utf-8")
    if data:
        _take_in(root, data)
    if data and data != root / DATA:
        (root / PRIVATE).mkdir(exist_ok=True)
        (root / DATA_SOURCE).write_bytes(bytes(data))
    commit(root, "Set up a run")


def _take_in(root: Path, data: Path) -> None:
    mirror = Mirror.plan(data, root / DATA)
    if mirror.to_copy or mirror.to_delete:
        if (root / DATA).is_symlink():
            raise UsageError(f"{root / DATA} is a link, and replacing it would change the folder behind it. Remove it.")
        if (root / DATA).exists():
            _version_data(root)  # edits made to the workspace's copy stay in its history
            commit(root, "Keep the data as it was before it is replaced")
        say(f"Versioning a copy of {data}.")
        mirror.apply()
    elif (root / DATA_POINTER).exists():
        return
    _version_data(root)


def _version_data(root: Path) -> None:
    with Repo(str(root)) as repo:
        repo.scm_context.quiet = True
        repo.add(str(root / DATA), relink=False)
