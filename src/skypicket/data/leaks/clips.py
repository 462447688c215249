"""Which frames come from one video: by tags, by their labels, or by numbered names that the pixels bear out."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from skypicket.data.dataset import Frame, Tags
from skypicket.data.findings import Finding
from skypicket.data.leaks.thumbnails import Thumbnails
from skypicket.data.tags import CLIP_TAGS
from skypicket.data.tree import key

ROBOFLOW_COPY = re.compile(r"(.+?)(?:_(?:jpe?g|png|bmp|webp|tiff?))?\.rf\.[0-9a-z]{8,}")
NUMBERED = re.compile(r"(.*?)(\d{1,18})(\D*)")
SAME_SCENE = 3.0  # mean difference in grey levels
FILMED_SHARE = 0.5  # of a family's neighbours show the same scene
FEWEST_FRAMES = 3
LONG_CLIP = 0.5  # of the dataset
STRETCHES, SHORTEST_STRETCH = 30, 5


def roboflow_source(path: str) -> str | None:
    """The name of the image that Roboflow made this one from."""
    copy = ROBOFLOW_COPY.fullmatch(posixpath.splitext(key(posixpath.basename(path)))[0])
    return copy[1] if copy else None


def find_clips(frames: Sequence[Frame], tags: Tags, thumbnails: Thumbnails) -> tuple[dict[int, str], list[Finding]]:
    """Frame → its clip, for the frames that have one."""
    tagged = _tagged_clips(tags)
    firsts: dict[str, str] = {}
    clips, given = defaultdict(list), {}
    for index, frame in enumerate(frames):
        # A video is known by its first frame's hash, which stays the same when its folder moves.
        if name := tagged.get(frame.path) or (frame.group and firsts.setdefault(frame.group, frame.digest)):
            clips[name].append(index)
            given[index] = name
    for prefix, is_unique, members in _families(frames):
        for run in _runs(prefix, members, frames, thumbnails):
            own = f"{prefix}#" if is_unique and len(run) == len(members) else frames[run[0]].digest
            # A frame without a tag joins the clip of those around it.
            clips[next((given[at] for at in run if at in given), own)] += [at for at in run if at not in given]
    clip_of: dict[int, str] = {}
    findings, named = [], set(tagged.values())
    for name, members in clips.items():
        length = len(members)
        if length > max(LONG_CLIP * len(frames), SHORTEST_STRETCH) and name not in named:
            length = max(len(members) // STRETCHES, SHORTEST_STRETCH)
            message = (
                f"Most of the data is this one video, so each {length} frames count as a clip. Scores will flatter."
            )
            findings.append(Finding("long-clip", f"{message} Add other videos.", frames[members[0]].path))
        clip_of |= {at: f"{name} {n // length}" if n >= length else name for n, at in enumerate(members)}
    return clip_of, findings


def _tagged_clips(tags: Tags) -> dict[str, str]:
    """A group takes in the whole clip of each of its images."""
    groups, clips = (tags.get(column, {}) for column in CLIP_TAGS)
    grouped = {path: f"group {group}" for path, group in groups.items()}
    group_of = {clips[path]: group for path, group in grouped.items() if path in clips}
    return {path: group_of.get(clip, clip) for path, clip in clips.items()} | grouped


def _families(frames: Sequence[Frame]) -> Iterator[tuple[str, bool, list[int]]]:
    """Frames whose names differ only in their last number, in its order. A number used twice parts the folders."""
    families: dict[tuple[str, str], dict[str, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
    for index, frame in enumerate(frames):
        name = roboflow_source(frame.path) or posixpath.splitext(key(posixpath.basename(frame.path)))[0]
        if not frame.group and (parts := NUMBERED.fullmatch(name)):
            families[parts[1], parts[3]][posixpath.dirname(frame.path)].append((int(parts[2]), index))
    for (prefix, ending), folders in families.items():
        numbers = [number for own in folders.values() for number in {number for number, _ in own}]
        restarts = len(set(numbers)) < 0.8 * len(numbers)
        for members in folders.values() if restarts else [[each for own in folders.values() for each in own]]:
            if len(members) >= FEWEST_FRAMES:
                yield prefix, not restarts and not ending, [index for _, index in sorted(members)]


def _runs(prefix: str, members: list[int], frames: Sequence[Frame], thumbnails: Thumbnails) -> Iterator[list[int]]:
    """`mast7_0010` names its video. `img_0010` does not, so its family is cut wherever the scene changes."""
    scenes = (thumbnails.coarse(frames[index].path) for index in members)
    joined = np.array([np.abs(first - second).mean() <= SAME_SCENE for first, second in pairwise(scenes)])
    if joined.mean() < FILMED_SHARE:
        return
    if re.search(r"\d", prefix):
        yield members
    else:
        yield from (run.tolist() for run in np.split(np.array(members), np.flatnonzero(~joined) + 1) if len(run) > 1)
