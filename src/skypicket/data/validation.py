"""Deciding which images and boxes of a dataset can be used."""

import hashlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from skypicket.config.settings import DataSettings
from skypicket.data.contract import check_contract
from skypicket.data.dataset import SPLITS, Dataset, Frame
from skypicket.data.findings import Finding
from skypicket.data.tags import read_tags
from skypicket.data.yolo_labels import Labels, parse_labels
from skypicket.data.yolo_layout import LabelledImage, dataset_root, read_layout
from skypicket.progress import track
from skypicket.records import Record
from skypicket.runtime.errors import SkypicketError
from skypicket.runtime.host import usable_cores
from skypicket.runtime.images import decode_image


@dataclass(frozen=True)
class Validation:
    dataset: Dataset
    findings: list[Finding]
    contract: Record

    @property
    def ok(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)

    def record(self) -> Record:
        frames = self.dataset.frames
        boxes = Counter(int(class_id) for frame in frames for class_id in frame.class_ids)
        return {
            "ok": self.ok,
            "images": len(frames),
            "boxes": boxes.total(),
            "classes": {name: boxes[class_id] for class_id, name in enumerate(self.dataset.classes)},
            "splits": {split: len(self.dataset.split(split)) for split in SPLITS},
            "data_hash": self.dataset.digest,
            "findings": [finding.record() for finding in self.findings],
            "contract": self.contract,
        }


def validate_dataset(data: Path, settings: DataSettings, *, for_training: bool = True) -> Validation:
    try:
        root = dataset_root(data)
        layout = read_layout(root)
    except SkypicketError as error:
        return Validation(Dataset(data, (), []), [Finding("layout", str(error))], {})
    if for_training and layout.absent_folders:
        refusals = [
            Finding("layout", f"{message} Add the folder or correct the path.") for message in layout.absent_folders
        ]
        return Validation(Dataset(root, layout.classes, []), refusals, {})
    with ThreadPoolExecutor(usable_cores()) as pool:
        reading = pool.map(lambda item: _read_frame(item, root, len(layout.classes)), layout.images)
        results = list(track(reading, "Checking images", len(layout.images)))
    findings = [Finding("absent-folder", message) for message in layout.absent_folders]
    findings += [finding for _, found in results for finding in found]
    findings += [
        Finding("orphan-label", "No image has this name, so the labels are unused.", path.relative_to(root).as_posix())
        for path in layout.orphan_labels
    ]
    usable = [frame for frame, _ in results if frame]
    frames, leaks = _drop_leaks(usable)
    dataset = Dataset(root, layout.classes, frames, layout.synthetic)
    tags, doubts = read_tags(dataset)
    broken, contract = check_contract(dataset, len(results) - len(usable), settings, for_training)
    return Validation(replace(dataset, tags=tags), findings + leaks + doubts + broken, contract)


def _read_frame(item: LabelledImage, root: Path, class_count: int) -> tuple[Frame | None, list[Finding]]:
    path = item.image.relative_to(root).as_posix()
    if item.label:
        labels = parse_labels(item.label.read_bytes(), item.label.relative_to(root).as_posix(), class_count)
    else:
        labels = Labels(findings=[Finding("no-label-file", "It has no label file, so it counts as background.", path)])
    try:
        content = item.image.read_bytes()
        height, width = decode_image(content, "The file").shape[:2]
    except (SkypicketError, OSError) as error:
        return None, [Finding("unreadable-image", str(error), path)]
    if not labels.usable:
        return None, labels.findings
    boxes = np.array(labels.boxes, np.float64).reshape(-1, 5)
    xyxy = (boxes[:, 1:] * [width, height, width, height]).round(2).astype(np.float32)
    digest = hashlib.sha256(content).hexdigest()
    return Frame(path, item.split, width, height, digest, boxes[:, 0].astype(np.int64), xyxy), labels.findings


def _drop_leaks(frames: list[Frame]) -> tuple[list[Frame], list[Finding]]:
    """Leave out of val and test any file that an earlier split holds byte for byte."""
    first_seen: dict[str, Frame] = {}
    kept, findings = [], []
    for frame in frames:
        original = first_seen.setdefault(frame.digest, frame)
        if original.split == frame.split:
            kept.append(frame)
        else:
            message = f"The same file is in {original.split} ({original.path}), so it is left out of {frame.split}."
            findings.append(Finding("leaked-copy", message, frame.path))
    return kept, findings
