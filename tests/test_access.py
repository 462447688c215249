"""A path that the user may not reach is named as such, and never taken for a missing one."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from skypicket.config.policy import read_policy
from skypicket.data.files import dataset_root
from skypicket.release.location import local_weights
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.images import list_files
from skypicket.runtime.watch.files import Files

NOBODY = 65534


@contextmanager
def without_root():
    own = os.geteuid()
    os.seteuid(own or NOBODY)
    try:
        yield
    finally:
        os.seteuid(own)


@pytest.fixture
def forbidden():
    """A folder inside a locked one, with a link to it from an open one."""
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        (top / "locked/inner").mkdir(parents=True)
        (top / "open").mkdir()
        (top / "open/link").symlink_to(top / "locked/inner")
        for folder, mode in [(top, 0o755), (top / "open", 0o755), (top / "locked", 0)]:
            folder.chmod(mode)
        yield top / "locked/inner"


READERS = {
    "bundle": Bundle.open,
    "dataset": dataset_root,
    "source": lambda path: Files(path, None),
    "weights": lambda path: local_weights(str(path)),
    "policy": lambda path: read_policy(str(path)),
    "linked subfolder": lambda path: list_files(path.parents[1] / "open"),
}


@pytest.mark.parametrize("kind", READERS)
def test_a_forbidden_path_is_not_called_missing(kind, forbidden):
    with pytest.raises(PermissionError, match=forbidden.parents[1].name), without_root():
        READERS[kind](forbidden)
