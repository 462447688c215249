"""Listing a dataset's files, without reading them."""

import os
from collections.abc import Iterator
from pathlib import Path

from skypicket.records import digest_of
from skypicket.runtime.errors import SkypicketError, UsageError, require_access
from skypicket.runtime.images import IMAGE_SUFFIXES
from skypicket.runtime.watch.video import VIDEO_SUFFIXES

ZIP = ".zip"
LITTER = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "dvc.yaml", "dvc.lock")
DESCRIPTION = "data.yaml"


def dataset_root(given: Path) -> Path:
    """The dataset's folder or zip, given that or a description inside it."""
    require_access(given)
    if given.is_file() and given.suffix.lower() in (".yaml", ".yml"):
        if given.name != DESCRIPTION and given.with_name(DESCRIPTION).exists():
            raise SkypicketError(f"{given.parent} also has a {DESCRIPTION}, which is what is read. Keep only one.")
        given = given.parent
    if not given.is_dir() and not (given.is_file() and given.suffix.lower() == ZIP):
        raise UsageError(f"{given} is not a folder or a zip. Give the one that holds both images and labels.")
    if not any(Path(name).suffix.lower() in {ZIP, *IMAGE_SUFFIXES, *VIDEO_SUFFIXES} for name, _ in walk(given)):
        raise SkypicketError(f"{given} has no images or video. Give the folder that holds both images and labels.")
    return given.resolve()


def is_litter(name: str) -> bool:
    """Hidden files, archivers' leavings and DVC's own files."""
    return name.startswith(".") or name.endswith(".dvc") or name in LITTER


def walk(place: Path, prefix: str = "", above: tuple[Path, ...] = ()) -> Iterator[tuple[str, Path]]:
    """Each file's name in the dataset, and where it lies. Links are followed. A file lists only itself."""
    if place.is_file():
        yield place.name, place
        return
    if place.resolve() in above:
        raise SkypicketError(f"{place} links back to a folder above it. Remove the link.")
    for entry in list(os.scandir(place)):
        if is_litter(entry.name):
            continue
        if entry.is_dir():
            yield from walk(Path(entry), f"{prefix}{entry.name}/", (*above, place.resolve()))
        elif entry.is_file():
            yield prefix + entry.name, Path(entry)
        elif entry.is_symlink():
            raise SkypicketError(f"{entry.path} links to a file that is not there. Mend the link or remove it.")


def stamps(place: Path) -> dict[str, tuple[int, int]]:
    """Each file's size and time."""
    return {name: (status.st_size, status.st_mtime_ns) for name, path in walk(place) for status in [path.stat()]}


def listing(place: str | None) -> str | None:
    """Changes when a file, or any file of a folder, does. Whatever reads the place reports one that is missing."""
    if not place or not (path := Path(place)).exists():
        return None
    return digest_of(stamps(path))
