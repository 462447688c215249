"""Reading the images that a command was given."""

import sys
from collections.abc import Iterator
from pathlib import Path

from skypicket.progress import say, track
from skypicket.runtime.errors import SkypicketError, UsageError
from skypicket.runtime.images import IMAGE_SUFFIXES, Image, list_files, read_image


class ImageSource:
    def __init__(self, source: Path, save: Path | None) -> None:
        self.folder, self.save = source if source.is_dir() else source.parent, save
        self.paths = list_files(source) if source.is_dir() else [source]
        if save and save.is_file():
            raise UsageError(f"--save {save} is a file. Give a folder.")
        if save and source.is_dir() and source.resolve() in save.resolve().parents:
            raise UsageError(f"--save {save} lies inside {source}, where its pictures would pass for originals.")
        if not self.paths or self.paths[0].suffix.lower() not in IMAGE_SUFFIXES:
            raise UsageError(f"{source} holds no image. These endings are read: {' '.join(sorted(IMAGE_SUFFIXES))}.")
        if save and {self.saved_as(path).resolve() for path in self.paths} & {path.resolve() for path in self.paths}:
            raise UsageError(f"Saving into {save} would draw over the originals. Give --save another folder.")

    def saved_as(self, path: Path) -> Path:
        assert self.save
        return self.save / path.relative_to(self.folder)

    def read(self, title: str) -> Iterator[tuple[Path, Image]]:
        """Goes on past an unreadable image, and fails at the end if there was one."""
        unreadable = 0
        # On a terminal the result lines are the progress.
        for path in self.paths if sys.stdout.isatty() else track(self.paths, title, len(self.paths)):
            try:
                image = read_image(path)
            except (SkypicketError, OSError) as error:
                unreadable += 1
                say(f"Skipped: {error}", "yellow")
            else:
                yield path, image
        if unreadable:
            raise SkypicketError(f"{unreadable} of {len(self.paths)} images could not be read.")
