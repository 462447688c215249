"""Validating a dataset, and writing what was found as JSON, CSV and a page."""

from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from skypicket.config.settings import ValidationSettings
from skypicket.data.dataset import Dataset, Frame
from skypicket.data.findings import Finding
from skypicket.data.pictures import open_image
from skypicket.data.report import read_held_out, write_validation
from skypicket.data.tree import suffix
from skypicket.data.validation import Purpose, Validation, validate_dataset
from skypicket.evaluation.predict import spread
from skypicket.records import Record
from skypicket.reports.data_charts import class_chart, place_chart, size_chart
from skypicket.reports.files import REPORT
from skypicket.reports.page import jpeg_uri, write_page
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.drawing import COLOURS
from skypicket.runtime.errors import SkypicketError
from skypicket.runtime.images import IMAGE_SUFFIXES, scale_to_fit

SAMPLES, SHOWN_PER_CODE = 20, 8
PICTURE_HW = (320, 320)
GRAVITY = ("error", "warning", "info")


def report_on_data(
    name: str, data: Path, settings: ValidationSettings, champion: Bundle | None, media: Path, out: Path
) -> tuple[Validation, Record]:
    held_out = read_held_out(out, *([champion.folder] if champion else []))
    purpose = Purpose(settings.image_size, held_out, champion.lineage.get("data_profile") if champion else None)
    validation = validate_dataset(data, settings.data, media, purpose)
    record, dataset = write_validation(validation, out), validation.dataset
    frames = {frame.path: frame for frame in dataset.frames}
    by_code: dict[str, list[Finding]] = defaultdict(list)
    for finding in sorted(validation.findings, key=lambda finding: GRAVITY.index(finding.severity)):
        by_code[finding.code].append(finding)
    shown = {path for alike in by_code.values() for finding in alike[:SHOWN_PER_CODE] for path in finding.images}
    samples = _samples(dataset)
    charts = record["boxes"] and {
        "classes": class_chart(dataset),
        "sizes": size_chart(dataset, validation.image_size),
        "places": place_chart(dataset),
    }
    write_page(
        out / REPORT,
        "data.html",
        name=name,
        record=record,
        dataset=dataset,
        groups=len({frame.group for frame in dataset.split("test")}),
        charts=charts,
        findings=by_code,
        shown_per_code=SHOWN_PER_CODE,
        samples=samples,
        pictures={path: _picture(dataset, path, frames.get(path)) for path in shown | {each.path for each in samples}},
    )
    return validation, record


def _samples(dataset: Dataset) -> list[Frame]:
    each = max(SAMPLES // max(len(dataset.classes), 1), 1)
    by_class = [
        [frame for frame in dataset.frames if class_id in frame.class_ids]
        for class_id in range(len(dataset.classes))[:SAMPLES]
    ]
    return list(dict.fromkeys(frame for frames in by_class for frame in spread(frames, each)))


def _picture(dataset: Dataset, path: str, frame: Frame | None) -> str | None:
    """Boxes are drawn just outside their edges, so that a tiny object stays visible."""
    if suffix(path) not in IMAGE_SUFFIXES:
        return None
    try:
        picture, factors = scale_to_fit(open_image(dataset.file(path), path).image, PICTURE_HW)
    except SkypicketError, OSError:
        return None
    for class_id, box in zip(frame.class_ids, frame.xyxy, strict=True) if frame else ():
        left, top, right, bottom = np.round(box * factors + [-1, -1, 1, 1]).astype(int).tolist()
        cv2.rectangle(picture, (left, top), (right, bottom), COLOURS[class_id % len(COLOURS)], 2)
    return jpeg_uri(picture)
