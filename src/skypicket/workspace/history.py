"""The workspace's git history. It goes through dulwich, so git itself need not be installed."""

from contextlib import suppress
from pathlib import Path

from dulwich import porcelain
from dulwich.errors import NotGitRepository
from dulwich.repo import Repo

from skypicket.config.params_file import PARAMS
from skypicket.release.location import WORKSPACE_MARKER
from skypicket.workspace.layout import DATA_POINTER, PIPELINE, STUDY_PIPELINE

TRACKED = (
    WORKSPACE_MARKER,
    PARAMS,
    PIPELINE,
    DATA_POINTER,
    "dvc.lock",
    ".gitignore",
    ".dvcignore",
    ".dvc/config",
    ".dvc/.gitignore",
    STUDY_PIPELINE,
    "ablation/dvc.lock",
)
AUTHOR = b"Skypicket <skypicket@localhost>"


def start_history(root: Path) -> None:
    if not (root / ".git").exists():
        Repo.init(str(root), default_branch=b"main").close()


def commit(root: Path, message: str) -> None:
    """Commit the files that say what ran on what, if any of them changed."""
    with Repo(str(root)) as repo:
        tree = repo.get_worktree()
        tree.stage([name for name in TRACKED if (root / name).exists()])
        if any(porcelain.get_tree_changes(repo).values()):
            tree.commit(message.encode(), committer=AUTHOR, author=AUTHOR, sign=False, no_verify=True)


def head_commit(root: Path) -> str | None:
    with suppress(NotGitRepository, KeyError), Repo(str(root)) as repo:
        return repo.head().decode()
    return None
