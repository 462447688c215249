"""Reading images and recorded video, a little ahead of whoever uses them."""

import logging
from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from ..errors import SkypicketError, UsageError, require_access
from ..images import IMAGE_SUFFIXES, list_files, read_image
from ..secrets import without_secrets
from .shot import Shot
from .video import VIDEO_SUFFIXES, read_video

log = logging.getLogger(__name__)

FRAMES_AHEAD = 3


class Files:
    """A file, or a folder at any depth. Reading goes on past an unreadable file."""

    def __init__(self, source: Path, save: Path | None, suffixes: frozenset[str] = IMAGE_SUFFIXES | VIDEO_SUFFIXES):
        require_access(source)
        if not source.exists():
            raise UsageError(f"{without_secrets(str(source))} does not exist.")
        self.folder, self.save = source if source.is_dir() else source.parent, save
        self.faults: list[str] = []
        self.paths = list_files(source, suffixes) if source.is_dir() else [source]
        if not self.paths or self.paths[0].suffix.lower() not in suffixes:
            raise UsageError(f"{source} holds nothing to read. These endings are read: {' '.join(sorted(suffixes))}.")
        if save and save.is_file():
            raise UsageError(f"--save {save} is a file. Give a folder.")
        if save and source.is_dir() and source.resolve() in save.resolve().parents:
            raise UsageError(f"--save {save} lies inside {source}, where its pictures would pass for originals.")
        if save and {self.saved_as(path).resolve() for path in self.paths} & {path.resolve() for path in self.paths}:
            raise UsageError(f"Saving into {save} would draw over the originals. Give --save another folder.")

    def saved_as(self, path: Path) -> Path:
        assert self.save
        ending = "" if path.suffix.lower() in {*IMAGE_SUFFIXES, ".mp4"} else ".mp4"
        return self.save / f"{path.relative_to(self.folder)}{ending}"

    def shots(self) -> Generator[Shot, None, None]:
        """One thread decodes while the caller works."""
        with closing(self._read()) as shots, ThreadPoolExecutor(1) as pool:
            ahead = deque(pool.submit(next, shots, None) for _ in range(FRAMES_AHEAD))
            while shot := ahead.popleft().result():
                ahead.append(pool.submit(next, shots, None))
                yield shot

    def stop_if_any_failed(self) -> None:
        if self.faults:
            many = f"{len(self.faults)} of {len(self.paths)} files could not be read to the end."
            raise SkypicketError(many if len(self.paths) > 1 else self.faults[0])

    def _read(self) -> Generator[Shot, None, None]:
        for path in self.paths:
            try:
                still = path.suffix.lower() in IMAGE_SUFFIXES
                yield from [Shot(str(path), 0, read_image(path))] if still else read_video(path)
            except (SkypicketError, OSError) as error:
                self.faults.append(str(error))
                if len(self.paths) > 1:
                    log.warning("%s", error)
