"""Another detector's results, in COCO's format."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import numpy as np
from pydantic import TypeAdapter, ValidationError

from skypicket.data.dataset import Frame
from skypicket.data.formats.coco import CocoImage, Entry, Index, first_fault
from skypicket.runtime.detections import Detections
from skypicket.runtime.errors import SkypicketError


class Result(Entry):
    image_id: str
    category_id: str
    bbox: tuple[float, float, float, float]  # left, top, width, height
    score: float


def read_results(results: Path, index: Path, frames: Sequence[Frame]) -> list[Detections]:
    """One `Detections` per frame. `index` is the annotation file whose image and category ids the results use."""
    rows, names = parse_results(results), _parse(index, TypeAdapter(Index))
    class_ids = {category.id: position for position, category in enumerate(names.categories)}
    own_classes = tuple(category.name for category in names.categories)
    by_image: dict[str, list[Result]] = {image.id: [] for image in names.images}
    for row in rows:
        if row.image_id not in by_image or row.category_id not in class_ids:
            raise SkypicketError(
                f"{results} uses image {row.image_id} with category {row.category_id}, and {index} lacks one "
                "of them. Give the annotation file that the detector was run on."
            )
        by_image[row.image_id].append(row)
    detections = []
    for image_id in _image_ids(names.images, frames, index):
        found = sorted(by_image[image_id], key=lambda row: -row.score)
        xywh = np.array([row.bbox for row in found], np.float32).reshape(-1, 4)
        scores = np.array([row.score for row in found], np.float32)
        ids = np.array([class_ids[row.category_id] for row in found], np.int64)
        detections.append(Detections(np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]]), scores, ids, own_classes))
    return detections


def parse_results(path: Path) -> list[Result]:
    return _parse(path, TypeAdapter(list[Result]))


def _image_ids(images: list[CocoImage], frames: Sequence[Frame], index: Path) -> list[str]:
    """By file name, and by the folders above it where names repeat."""
    by_name = defaultdict(list)
    for image in images:
        parts = PurePosixPath(image.file_name.replace("\\", "/")).parts
        by_name[parts[-1:]].append((parts, image.id))
    ids = []
    for frame in frames:
        own = PurePosixPath(frame.path).parts
        fitting = by_name[own[-1:]]
        if len(fitting) > 1:
            fitting = [(parts, id_) for parts, id_ in fitting if parts[-len(own) :] == own[-len(parts) :]]
        if len(fitting) != 1:
            raise SkypicketError(f"{index} must list {frame.path} once. Run the detector on the {frame.split} split.")
        ids.append(fitting[0][1])
    if len(set(ids)) < len(ids):
        raise SkypicketError(f"Several {frames[0].split} images share a file name. Give their folders in {index}.")
    return ids


def _parse[Parsed](path: Path, adapter: TypeAdapter[Parsed]) -> Parsed:
    try:
        return adapter.validate_python(json.loads(path.read_bytes()))
    except ValidationError as error:
        raise SkypicketError(f"{path} is not in COCO's format: {first_fault(error)}") from error
    except ValueError as error:
        raise SkypicketError(f"{path} is not JSON: {error}.") from error
