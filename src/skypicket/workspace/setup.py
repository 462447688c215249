"""Making a folder a workspace, and bringing it up to date."""

import re
from pathlib import Path

from dvc.repo import Repo

from skypicket.config.params_file import PARAMS, write_params
from skypicket.config.settings import Settings
from skypicket.progress import say
from skypicket.release.location import ARTIFACTS, DATABASE
from skypicket.runtime.errors import SkypicketError, UsageError
from skypicket.steps.graph import DATA
from skypicket.workspace.history import commit, start_history
from skypicket.workspace.layout import DATA_POINTER, FORMAT_VERSION, PIPELINE, PRIVATE
from skypicket.workspace.mirror import Mirror
from skypicket.workspace.pipeline_file import HEADER, render_pipeline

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
    pipeline = (root / PIPELINE).read_text(encoding="utf-8") if (root / PIPELINE).is_file() else ""
    if pipeline.startswith(HEADER):
        written = re.search(r"format (\d+)", pipeline)
        if written and int(written[1]) > FORMAT_VERSION:
            raise SkypicketError(f"{root} was written by a newer Skypicket. Upgrade to open it.")
    elif root.exists() and {path.name for path in root.iterdir()} - {PARAMS, PRIVATE.name, ".DS_Store"}:
        raise UsageError(f"{root} holds other files and is not a workspace. Give --workspace a new or empty folder.")


def prepare(root: Path, data: Path | None, settings: Settings) -> None:
    if (root / ".git").exists():
        commit(root, "Keep the changes made since the last run")
    pipeline = render_pipeline(with_sample=data is None and not (root / DATA_POINTER).exists())
    (root / PIPELINE).write_text(pipeline, encoding="utf-8")
    for name, text in STARTING_FILES.items():
        if not (root / name).exists():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_text(text)
    start_history(root)
    write_params(root / PARAMS, settings)
    if data:
        _take_in(root, data)
    commit(root, "Set up a run")


def _take_in(root: Path, data: Path) -> None:
    mirror = Mirror.plan(data, root / DATA)
    if (root / DATA_POINTER).exists():
        if not (mirror.to_copy or mirror.to_delete):
            return
        if (root / DATA).exists():
            _version_data(root)  # edits made to the workspace's copy stay in its history
            commit(root, "Keep the data as it was before it is replaced")
    say(f"Versioning a copy of {data}.")
    mirror.apply()
    _version_data(root)


def _version_data(root: Path) -> None:
    with Repo(str(root)) as repo:
        repo.scm_context.quiet = True
        repo.add(str(root / DATA), relink=False)
