"""Whole videos with their labels, for testing alerts."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from skypicket.config.settings import DataSettings
from skypicket.data.archives import list_with_archives, temporary_media
from skypicket.data.classes import Renamer
from skypicket.data.dataset import Dataset
from skypicket.data.files import dataset_root
from skypicket.data.formats.survey import Survey
from skypicket.data.inventory import take_inventory
from skypicket.data.tree import Tree
from skypicket.progress import say
from skypicket.runtime.detections import drone_classes
from skypicket.runtime.errors import SkypicketError, require_access
from skypicket.runtime.images import Floats, list_files
from skypicket.runtime.watch.video import VIDEO_SUFFIXES

HASH_LENGTH = 16
MINED = re.compile(rf"false-alert-([0-9a-f]{{{HASH_LENGTH}}})-")


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    path: Path
    split: str
    drones: dict[int, Floats] | None  # labelled frame → its drones' boxes. None if the whole video is free of them


def labelled_clips(folder: Path, data: DataSettings) -> list[Clip]:
    """A clip in no split is test. Its classes are renamed as the dataset's are."""
    tree = Tree(list_with_archives(dataset_root(folder), temporary_media())[0])
    survey, videos = Survey(tree, None), set(tree.videos)
    items = [item for item in take_inventory(tree, survey, DataSettings())[0] if item.media in videos]
    rename, frames = Renamer(data), [labels for item in items for labels in item.labellings[0]]
    for labels in frames:
        rename.relabel(labels)
    names = sorted({box.name for labels in frames for box in labels.boxes})
    drones = {names[index] for index in drone_classes(names, only_class=False)}
    if not drones:
        raise SkypicketError(
            f"{folder} has no video with labelled drones. After any data.rename and data.drop, its classes are {names}."
        )
    if bare := sorted(videos - {item.media for item in items}):
        say(f"{len(bare)} videos in {folder} have no labels and are not used, such as {bare[0]}.", "yellow")
    clips = []
    for item in items:
        labelling, *others = item.labellings
        if others or labelling[0].frame is None:
            fault = f"{item.media} has two label files." if others else labelling[0].findings[0]
            raise SkypicketError(f"In {folder}: {fault} Mend it, or remove the clip.")
        boxes = {
            labels.frame or 0: np.array(
                [box.xyxy for box in labels.boxes if box.name in drones and box.xyxy], np.float32
            ).reshape(-1, 4)
            for labels in labelling
            if labels.usable
        }
        clips.append(Clip(item.media, tree.files[item.media], item.split or "test", boxes))
    return clips


def drone_free_clips(place: Path) -> list[Clip]:
    require_access(place)
    paths = list_files(place, VIDEO_SUFFIXES) if place.is_dir() else [place]
    if not paths or not place.exists():
        raise SkypicketError(f"field.drone_free is {place}, which holds no video.")
    return [Clip(path.relative_to(place.parent).as_posix(), path, "test", None) for path in paths]


def mined_name(video_digest: str, frame: int) -> str:
    """It names its video, which then no longer counts as unseen for a model that learned from it."""
    return f"false-alert-{video_digest[:HASH_LENGTH]}-{frame:06d}.jpg"


def mined_videos(dataset: Dataset) -> list[str]:
    return sorted({found[1] for frame in dataset.frames if (found := MINED.search(frame.path))})
