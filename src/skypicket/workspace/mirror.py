"""Keeping the workspace's copy of the user's data equal to the original, which is only ever read."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from skypicket.progress import track
from skypicket.runtime.errors import SkypicketError


@dataclass(frozen=True)
class Mirror:
    source: Path
    copy: Path
    to_copy: list[str]
    to_delete: list[str]

    @classmethod
    def plan(cls, source: Path, copy: Path) -> "Mirror":
        wanted, held = dict(walk(source)), dict(walk(copy)) if copy.exists() else {}
        return cls(
            source, copy, [name for name in wanted if held.get(name) != wanted[name]], list(held.keys() - wanted)
        )

    def apply(self) -> None:
        for name in self.to_delete:
            (self.copy / name).unlink()
            with suppress(OSError):  # a folder left empty could be mistaken for part of the layout
                os.removedirs((self.copy / name).parent)
        for name in track(self.to_copy, "Copying the data", len(self.to_copy)):
            target, status = self.copy / name, (self.source / name).stat()
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)  # it may be a link into DVC's cache
            shutil.copyfile(self.source / name, target)
            os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def walk(folder: Path, prefix: str = "", above: tuple[Path, ...] = ()) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each file's size and time. Links are followed; hidden files and DVC's own are left out."""
    if folder.resolve() in above:
        raise SkypicketError(f"{folder} links back to a folder above it. Remove the link.")
    for entry in os.scandir(folder):
        if entry.name.startswith(".") or entry.name.endswith(".dvc") or entry.name in ("dvc.yaml", "dvc.lock"):
            continue
        if entry.is_dir():
            yield from walk(Path(entry), f"{prefix}{entry.name}/", (*above, folder.resolve()))
        elif entry.is_file():
            yield prefix + entry.name, (entry.stat().st_size, entry.stat().st_mtime_ns)
        elif entry.is_symlink():
            raise SkypicketError(f"{entry.path} links to a file that is not there. Mend the link or remove it.")
