"""The user's own tags: `tags.csv`, with an `image` column and one column for each kind of tag."""

import csv
import io
from collections import defaultdict
from pathlib import PurePosixPath

from skypicket.data.dataset import Dataset, Tags
from skypicket.data.findings import Finding

TAGS = "tags.csv"


def read_tags(dataset: Dataset) -> tuple[Tags, list[Finding]]:
    """An image is named by its path in the dataset, or by any ending of it that fits no other image."""
    file = dataset.root / TAGS
    if not file.is_file():
        return {}, []

    def refuse(message: str, line: int | None) -> tuple[Tags, list[Finding]]:
        return {}, [Finding("unreadable-tags", message, TAGS, line)]

    try:
        text = file.read_bytes().decode("utf-8-sig")
        delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
    except (UnicodeDecodeError, csv.Error):
        return refuse("This is not CSV in UTF-8. Save it as CSV UTF-8.", None)
    line, header = rows[0] if rows else (1, [])
    columns = [name.casefold() for name in header]
    if "image" not in columns or len(set(filter(None, columns))) < len(list(filter(None, columns))):
        return refuse("The first row must name each column once, and one of them `image`.", line)
    by_ending = _by_ending(dataset)
    tags: Tags = {name: {} for name in columns if name not in ("image", "")}
    unmatched = []
    for line, row in rows[1:]:
        if any(row[len(columns) :]):
            return refuse(f"The row has more than {len(columns)} cells. Quote a value that holds {delimiter!r}.", line)
        cells = dict(zip(columns, row, strict=False))
        paths = by_ending.get(PurePosixPath(cells.get("image", "").replace("\\", "/")).parts, [])
        if len(paths) > 1:
            return refuse(f"{cells['image']} fits both {paths[0]} and {paths[1]}. Give its folder too.", line)
        if not paths:
            unmatched.append(
                Finding("unmatched-tags", "No usable image has this name, so the row is unused.", TAGS, line)
            )
            continue
        for name, values in tags.items():
            if cells.get(name) and values.setdefault(paths[0], cells[name]) != cells[name]:
                return refuse(f"An earlier row gives {paths[0]} another {name}. Keep one.", line)
    return tags, unmatched


def _by_ending(dataset: Dataset) -> dict[tuple[str, ...], list[str]]:
    paths = defaultdict(list)
    for frame in dataset.frames:
        parts = PurePosixPath(frame.path).parts
        for start in range(len(parts)):
            paths[parts[start:]].append(frame.path)
    return paths
