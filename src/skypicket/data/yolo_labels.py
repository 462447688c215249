"""Parsing one YOLO label file."""

import math
import re
from dataclasses import dataclass, field

from skypicket.data.findings import Finding

# A little past the edge is a sloppy box. Further out, the numbers are not shares of the image at all.
SLOPPY_RANGE = (-0.5, 1.5)
ROUNDING = 1e-3
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
Box = tuple[int, float, float, float, float]  # class id, then xyxy as shares of the image


@dataclass
class Labels:
    boxes: list[Box] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    usable: bool = True


def parse_labels(content: bytes, file: str, class_count: int) -> Labels:
    """One bad row makes the file unusable: without it, a real object would be taught as background."""
    labels = Labels()

    def report(code: str, message: str, line: int | None) -> None:
        labels.findings.append(Finding(code, message, file, line))
        labels.usable &= code not in ("unreadable-label", "unknown-class")

    try:
        rows = content.decode("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        report("unreadable-label", "This is not UTF-8 text, so its image is left out. Save it as UTF-8.", None)
        return labels
    for line, row in enumerate(rows, 1):
        if not (words := row.split()):
            continue
        if problem := _row_problem(words):
            report("unreadable-label", f"{problem} Its image is left out.", line)
            break
        class_id, values = int(float(words[0])), [float(word) for word in words[1:]]
        if not 0 <= class_id < class_count:
            report(
                "unknown-class",
                f"Class {class_id} has no name: ids run from 0 to {class_count - 1}. "
                "Correct the row or `names` in data.yaml.",
                line,
            )
            break
        if len(values) > 4:
            report("polygon", "The polygon became its bounding box.", line)
        corners = _corners(values)
        left, top, right, bottom = clipped = [min(max(value, 0.0), 1.0) for value in corners]
        if right <= left or bottom <= top:
            report("empty-box", "The box has no area inside the image, so it is left out.", line)
        elif (box := (class_id, left, top, right, bottom)) in labels.boxes:
            report("repeated-box", "The box repeats an earlier row, so it counts once.", line)
        else:
            labels.boxes.append(box)
            if math.dist(corners, clipped) > ROUNDING:
                report("box-clipped", "The box reached past the image, so it was clipped.", line)
    return labels


def _row_problem(words: list[str]) -> str | None:
    if bad := next((word for word in words if not NUMBER.fullmatch(word)), None):
        return f"{bad[:40]!r} is not a number. Write `class x y width height`, with spaces and decimal points."
    if len(words) < 5 or len(words) % 2 == 0:
        return f"The row has {len(words)} values. A box has 5, and a polygon a class and three or more x y pairs."
    if not float(words[0]).is_integer():
        return f"The class {words[0]} is not a whole number."
    if bad := next((word for word in words[1:] if not SLOPPY_RANGE[0] <= float(word) <= SLOPPY_RANGE[1]), None):
        return f"{bad} is far outside 0 to 1. Divide pixel coordinates by the image's width and height."
    return None


def _corners(values: list[float]) -> list[float]:
    if len(values) > 4:
        return [min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])]
    x, y, width, height = values
    return [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
