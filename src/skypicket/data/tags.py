"""The user's own tags: `tags.csv`, with an `image` column and one column for each kind of tag."""

import csv
import io
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from skypicket.data.dataset import Frame, Tags
from skypicket.data.findings import Finding
from skypicket.data.tree import MOST_COLLECTION_BYTES, Tree, key

TAGS = "tags.csv"
WHOLE_NUMBER = re.compile(r"^(\d+)\.0$")  # as pandas writes one
CLIP_TAGS = ("group", "clip")
HEADER = re.compile(r"""(^|[,;\t|])[\s"]*image[\s"]*([,;\t|]|$)""", re.IGNORECASE)
VIDEO_FRAMES = " frames"  # follows a video's name, as the folder of its frames
Spellings = dict[tuple[str, str], str]  # a column and a folded value → that value as it was first typed


def read_tags(tree: Tree, frames: Sequence[Frame]) -> tuple[Tags, list[Finding]]:
    """Each source may have its own file. A video's tags go to all its frames."""
    by_media: Tags = defaultdict(dict)
    findings, spellings = [], Spellings()
    for file in tree.files:
        if key(posixpath.basename(file)) == TAGS:
            own, found = _read_file(tree, file, spellings)
            findings += found
            for column, values in own.items():
                # Two sources may each have a clip `1`.
                source = posixpath.dirname(file) if column in CLIP_TAGS else ""
                by_media[column] |= {path: f"{source}/{value}" if source else value for path, value in values.items()}
    media_of = {frame.path: frame.path.rpartition(f"{VIDEO_FRAMES}/")[0] for frame in frames}
    tags = {
        column: {path: value for path, video in media_of.items() if (value := values.get(path) or values.get(video))}
        for column, values in by_media.items()
    }
    return tags, findings


def _read_file(tree: Tree, file: str, spellings: Spellings) -> tuple[Tags, list[Finding]]:
    """An image is named by its path, or by any ending of it that fits no other image."""

    def refuse(message: str, line: int | None) -> tuple[Tags, list[Finding]]:
        return {}, [Finding("unreadable-tags", message, file, line)]

    try:
        text = tree.read(file, MOST_COLLECTION_BYTES).decode("utf-8-sig")
        lines = text.splitlines()
        above = next((index for index, each in enumerate(lines) if HEADER.search(each)), 0)  # a title, or `sep=;`
        delimiter = max(",;\t|", key="".join(lines[above : above + 1]).count)
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
        rows = [(line, row) for line, row in rows if line > above]
    except UnicodeDecodeError, csv.Error:
        return refuse("This is not CSV in UTF-8. Save it as CSV UTF-8.", None)
    line, header = rows[0] if rows else (1, [])
    columns = [name.casefold() for name in header]
    if "image" not in columns or len(set(filter(None, columns))) < len(list(filter(None, columns))):
        return refuse("The first row must name each column once, and one of them `image`.", line)
    tags: Tags = {name: {} for name in columns if name not in ("image", "")}
    unmatched = []
    for line, row in rows[1:]:
        if any(row[len(columns) :]):
            return refuse(f"The row has more than {len(columns)} cells. Quote a value that holds {delimiter!r}.", line)
        cells = dict(zip(columns, (WHOLE_NUMBER.sub(r"\1", cell) for cell in row), strict=False))
        paths = tree.find(cells.get("image", ""), file)
        if len(paths) > 1:
            return refuse(f"{cells['image']} fits both {paths[0]} and {paths[1]}. Give its folder too.", line)
        if not paths:
            unmatched.append(Finding("unmatched-tags", "No image has this name, so the row is unused.", file, line))
            continue
        for name, values in tags.items():
            if not (typed := cells.get(name)):
                continue
            value = spellings.setdefault((name, key(unicodedata.normalize("NFKC", typed)).rstrip(".")), typed)
            if values.setdefault(paths[0], value) != value:
                return refuse(f"An earlier row gives {paths[0]} another {name}. Keep one.", line)
    return tags, unmatched
