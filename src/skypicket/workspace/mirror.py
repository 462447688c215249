"""Keeping the workspace's copy of the user's data equal to the original, which is only ever read."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from skypicket.data.files import stamps
from skypicket.progress import track


@dataclass(frozen=True)
class Mirror:
    source: Path
    copy: Path
    to_copy: list[str]
    to_delete: list[str]

    @classmethod
    def plan(cls, source: Path, copy: Path) -> Mirror:
        wanted, held = stamps(source), stamps(copy) if copy.exists() else {}
        changed = [name for name in wanted if held.get(name) != wanted[name]]
        return cls(source if source.is_dir() else source.parent, copy, changed, list(held.keys() - wanted))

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
