"""Data from a DVC repository at one commit, or from a plain folder."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

from skypicket.config.params_file import PARAMS, read_params
from skypicket.config.policy import BUILT_IN
from skypicket.config.settings import Settings
from skypicket.data.files import stamps, walk
from skypicket.records import digest_of
from skypicket.release.location import WORKSPACE_MARKER
from skypicket.runtime.errors import SkypicketError, UsageError, require_access
from skypicket.runtime.secrets import without_secrets

STORAGE_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
# Step → the settings that may name a file or folder of the repository, which that step then fetches.
PLACES = {
    "export": ("field.clips",),
    "evaluate": ("evaluate.second_dataset",),
    "accept": ("accept.policy", "field.clips", "field.drone_free"),
    "promote": ("accept.policy",),
    "compare": ("ablation.annotations",),
}


@dataclass(frozen=True)
class Source:
    repo: str
    commit: str | None  # None for a plain folder or zip

    @classmethod
    def resolve(cls, repo: str, revision: str) -> Source:
        if is_plain(repo):
            if revision != "HEAD":
                raise UsageError(f"{repo} is not the top of a git repository, so it has no revision {revision}.")
            return cls(repo, None)
        with cls(repo, revision)._opened() as files:
            return cls(repo, files.repo.get_rev())

    def hash_of(self, path: str) -> str:
        """DVC's own hash, for which nothing is downloaded."""
        if not self.commit:
            require_access(Path(self.repo, path))
            if not Path(self.repo, path).exists():
                raise SkypicketError(
                    f"{Path(self.repo, path)} does not exist. A relative path is read from {self.repo}."
                )
            return digest_of(stamps(Path(self.repo, path)))
        with self._opened() as files:
            if md5 := files.info(path).get("dvc_info", {}).get("md5"):
                return str(md5)
            listed = files.find(path, detail=True).items()
            return digest_of(
                {name: info.get("dvc_info", {}).get("md5") or files.read_bytes(name).hex() for name, info in listed}
            )

    def fetch(self, path: str, folder: Path) -> Path:
        """A folder's files, or one file, go into `folder`. Returns where `path` now lies."""
        folder.mkdir(parents=True, exist_ok=True)
        if not self.commit:
            for name, file in walk(place := Path(self.repo, path)):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, folder / name)
            return folder / place.name if place.is_file() else folder
        with self._opened() as files:
            target = folder / Path(path).name if files.isfile(path) else folder
            files.get(path if files.isfile(path) else f"{path.rstrip('/')}/", str(target), recursive=True)
        return target

    def workspace_settings(self) -> Settings | None:
        if not self.commit:
            return None
        with self._opened() as files:
            if not files.exists(WORKSPACE_MARKER):
                return None
        with tempfile.TemporaryDirectory() as folder:
            return read_params(self.fetch(PARAMS, Path(folder)))

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        from dvc.api import DVCFileSystem

        logging.getLogger("dvc").setLevel(logging.CRITICAL)
        os.environ |= {key: value for key in STORAGE_KEYS if (value := os.environ.get(f"DATA_{key}"))}
        try:
            yield DVCFileSystem(self.repo, rev=self.commit)
        except Exception as error:  # git, DVC and each kind of storage have errors of their own
            if isinstance(missing := error.__cause__ or error, FileNotFoundError):
                cure = "Check the path, that `dvc push` was run, and that the remote in .dvc/config is committed."
                raise SkypicketError(f"{self} lacks {missing.filename or missing}. {cure}") from error
            cause = without_secrets(" ".join(str(error.__cause__ or error).split())) or type(error).__name__
            raise SkypicketError(
                f"{self} cannot be read: {cause[:300]}. Check the address, revision and keys."
            ) from error

    def __str__(self) -> str:
        return f"{self.repo} at {self.commit}"


def is_plain(repo: str) -> bool:
    place = Path(repo)
    return place.exists() and not (place / ".git").exists() and not (place / "HEAD").exists()


def data_path_in(repo: str, data_path: str) -> str:
    """By default, a plain folder is itself the data."""
    return "." if is_plain(repo) and data_path == "data" else data_path


def places_outside(settings: Settings) -> list[str]:
    """The files and folders that the settings name by absolute paths."""
    values = [attrgetter(key)(settings) for keys in (*PLACES.values(), ["train.weights"]) for key in keys]
    values += [str(file) for _, file in settings.ablation.prediction_files]
    return sorted({value for value in values if value and value.startswith("/")})


def places_in_repository(settings: Settings, step: str) -> dict[str, str]:
    """A relative path means the repository's file."""
    values = {key: attrgetter(key)(settings) for key in PLACES.get(step, ())}
    return {
        key: value for key, value in values.items() if value and value not in BUILT_IN and not value.startswith("/")
    }
