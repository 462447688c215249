"""The images and boxes that validation kept. Later steps read this, never the user's label files."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np

from skypicket.records import Record, digest_of, read_json, write_json
from skypicket.runtime.errors import refuse_newer_format
from skypicket.runtime.images import Floats, Image, Ints, read_image

FORMAT_VERSION = 1
DATASET_FILE = "dataset.json"
MEDIA = "media"  # beside the dataset file: the contents of zips, and the frames of videos
HELD_OUT = "held_out.json"
TAGS_FILE = "tags.json"
SPLITS = ("train", "val", "test")
Tags = dict[str, dict[str, str]]  # column → image path → value


@dataclass(frozen=True, eq=False)
class Frame:
    path: str  # relative to the dataset's root
    split: str
    width: int
    height: int
    digest: str  # of the file's bytes
    class_ids: Ints  # (n,)
    xyxy: Floats  # (n, 4), in pixels of the upright image
    group: str = ""  # shared by the frames of one clip, which are not independent evidence
    brightness: float = 0.0

    def record(self) -> Record:
        return vars(self) | {"class_ids": self.class_ids.tolist(), "xyxy": self.xyxy.astype(float).round(2).tolist()}

    @classmethod
    def from_record(cls, record: Record) -> Frame:
        xyxy = np.array(record["xyxy"], np.float32).reshape(-1, 4)
        arrays: Record = {"class_ids": np.array(record["class_ids"], np.int64), "xyxy": xyxy}
        return cls(**record | arrays)


@dataclass(frozen=True, eq=False)
class Dataset:
    root: Path
    classes: tuple[str, ...]
    frames: list[Frame] = field(repr=False)
    synthetic: bool = False
    tags: Tags = field(default_factory=dict, repr=False)  # not in the digest, as training does not read them
    media: Path | None = None

    def split(self, name: str) -> list[Frame]:
        return [frame for frame in self.frames if frame.split == name]

    def labelled_in(self, frames: Sequence[Frame]) -> set[str]:
        """The names of the classes that have a box in `frames`."""
        return {self.classes[each] for frame in frames for each in frame.class_ids}

    def unseen(self, split: str, seen: Set[str]) -> list[Frame]:
        """`seen` holds the hashes of images that a model learned from. Another frame of their clips is no fairer."""
        spoilt = {frame.group or frame.digest for frame in self.frames if frame.digest in seen}
        return [frame for frame in self.split(split) if (frame.group or frame.digest) not in spoilt]

    def image(self, frame: Frame) -> Image:
        return read_image(self.file(frame.path))

    def file(self, path: str) -> Path:
        return self.media / path if self.media and (self.media / path).is_file() else self.root / path

    def with_classes(self, names: Sequence[str]) -> Dataset:
        """Only the classes among `names`, whatever their case. The other objects become background."""
        kept = np.array([name.casefold() in map(str.casefold, names) for name in self.classes], bool)
        new_ids = kept.cumsum() - 1
        frames = [
            replace(frame, class_ids=new_ids[frame.class_ids[rows]], xyxy=frame.xyxy[rows])
            for frame in self.frames
            for rows in [kept[frame.class_ids]]
        ]
        return replace(self, classes=tuple(compress(self.classes, kept)), frames=frames)

    @cached_property
    def digest(self) -> str:
        """Changes with any image, box, split or class name, and not with the folder's place."""
        return digest_of(self._record())

    def save(self, folder: Path) -> None:
        write_json(folder / DATASET_FILE, {"format_version": FORMAT_VERSION, **self._record()}, compact=True)
        write_json(folder / TAGS_FILE, self.tags, compact=True)

    @classmethod
    def load(cls, folder: Path, root: Path) -> Dataset:
        record = read_json(folder / DATASET_FILE)
        refuse_newer_format(record["format_version"], FORMAT_VERSION, folder)
        frames = [Frame.from_record(frame) for frame in record["frames"]]
        tags = read_json(folder / TAGS_FILE)
        return cls(root, tuple(record["classes"]), frames, record["synthetic"], tags, folder / MEDIA)

    def _record(self) -> Record:
        frames = [frame.record() for frame in self.frames]
        return {"classes": self.classes, "synthetic": self.synthetic, "frames": frames}
