"""Deciding which images and boxes of a dataset can be used."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from skypicket.config.settings import DataSettings, TrainSettings
from skypicket.data.archives import list_with_archives
from skypicket.data.classes import settle_classes
from skypicket.data.dataset import SPLITS, Dataset, Frame
from skypicket.data.drift import drift_findings, measure_drift, profile_of
from skypicket.data.files import dataset_root
from skypicket.data.findings import Finding, RefusalError
from skypicket.data.formats.survey import Survey
from skypicket.data.geometry import check_input_size, plan_geometry
from skypicket.data.inventory import BACKGROUND, Item, take_inventory
from skypicket.data.leaks.arrangement import HeldOut, arrange
from skypicket.data.leaks.relations import Relations
from skypicket.data.leaks.thumbnails import Thumbnails
from skypicket.data.reading import Reader, Reading
from skypicket.data.tags import read_tags
from skypicket.data.tree import Tree
from skypicket.progress import track
from skypicket.records import Record
from skypicket.runtime.errors import SkypicketError
from skypicket.runtime.host import usable_cores


@dataclass(frozen=True)
class Purpose:
    """What the data is to train. Data that is only scored has none, and need not have every split."""

    image_size: int | None = None
    held_out: HeldOut = field(default_factory=dict)  # what earlier runs put in val and test
    champion_profile: Record | None = None


@dataclass(frozen=True)
class Validation:
    dataset: Dataset
    findings: list[Finding]
    contract: Record = field(default_factory=dict)
    formats: list[str] = field(default_factory=list)
    held_out: HeldOut = field(default_factory=dict)
    image_size: int | None = None
    drift: list[Record] = field(default_factory=list)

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
            "formats": self.formats,
            "image_size": self.image_size,
            "data_hash": self.dataset.digest,
            "counts": dict(Counter(finding.code for finding in self.findings)),
            "findings": [finding.record() for finding in self.findings],
            "drift": self.drift,
            "contract": self.contract,
        }


def validate_dataset(data: Path, settings: DataSettings, media: Path, purpose: Purpose | None) -> Validation:
    """`media` is an empty folder for the contents of zips and the frames of videos."""
    findings: list[Finding] = []
    try:
        with closing(Thumbnails()) as thumbnails:
            validation = _validate(dataset_root(data), settings, media, purpose, thumbnails, findings)
    except SkypicketError as error:
        refusal = error.finding if isinstance(error, RefusalError) else Finding("layout", str(error))
        return Validation(Dataset(data, (), []), [*findings, refusal])
    return _with_advice(validation, purpose) if purpose and validation.ok else validation


def _validate(
    root: Path,
    settings: DataSettings,
    media: Path,
    purpose: Purpose | None,
    thumbnails: Thumbnails,
    findings: list[Finding],
) -> Validation:
    files, unpacking = list_with_archives(root, media)
    tree = Tree(files)
    survey = Survey(tree, settings.pixel_boxes)
    findings += unpacking + survey.findings
    items, unlabelled = take_inventory(tree, survey, settings)
    classes, renaming = settle_classes(
        (labels for item in items for each in item.labellings for labels in each), settings
    )
    readings = _read_all(Reader(tree, classes, thumbnails, media, settings.video_fps), items)
    frames = _without_false_background(items, readings, findings)
    tags, doubts = read_tags(tree, frames)
    arranged = arrange(
        Relations(frames, tags, thumbnails), purpose.held_out if purpose else {}, for_training=bool(purpose)
    )
    findings += [*unlabelled, *renaming, *(each for reading in readings for each in reading.findings)]
    kept = {frame.path for frame in arranged.frames}
    findings[:] = [each for each in findings if each.code != "no-label-file" or each.file in kept]
    if not any(name.isdigit() for name in classes):
        findings[:] = [each for each in findings if each.code != "no-class-names"]
    findings += doubts + arranged.findings
    dataset = Dataset(root, classes, arranged.frames, survey.synthetic, tags, media)
    from skypicket.data.contract import check_contract  # takes seconds to load, which a refusal need not wait for

    unusable = sum(reading.unusable for reading in readings)
    broken, contract = check_contract(dataset, tree, len(frames), unusable, settings, for_training=bool(purpose))
    formats = sorted({item.labellings[0][0].format for item in items} - {BACKGROUND})
    return Validation(dataset, list(dict.fromkeys(findings + broken)), contract, formats, arranged.held_out)


def _read_all(reader: Reader, items: list[Item]) -> list[Reading]:
    pool = ThreadPoolExecutor(usable_cores())
    try:
        return list(track(pool.map(reader, items), "Checking images", len(items)))
    finally:
        pool.shutdown(cancel_futures=True)


def _without_false_background(items: list[Item], readings: list[Reading], findings: list[Finding]) -> list[Frame]:
    """An unlabelled copy of an image with boxes is not background."""
    with_boxes = {frame.digest: frame.path for reading in readings for frame in reading.frames if len(frame.xyxy)}
    frames = []
    for item, reading in zip(items, readings, strict=True):
        for frame in reading.frames:
            if item.labellings[0][0].format == BACKGROUND and (original := with_boxes.get(frame.digest)):
                message = f"It has no labels and is the same file as {original}, so it is left out."
                findings.append(Finding("unlabelled-image", message, frame.path, None, (frame.path, original)))
            else:
                frames.append(frame)
    return frames


def _with_advice(validation: Validation, purpose: Purpose) -> Validation:
    dataset, advice = validation.dataset, []
    present = {split: dataset.labelled_in(dataset.split(split)) for split in SPLITS}
    for name in sorted(present["train"], key=dataset.classes.index):
        if lacking := [split for split in SPLITS if name not in present[split]]:
            message = f"{name} has no boxes in {' or '.join(lacking)}, and is not scored there."
            advice.append(Finding("rare-class", f"{message} Add images of it from other clips."))
    size = purpose.image_size or max(plan_geometry(dataset.split("train"), TrainSettings()).input_hw)
    drift = measure_drift(purpose.champion_profile, profile_of(dataset)) if purpose.champion_profile else []
    advice += check_input_size(dataset.split("train"), size) + drift_findings(drift)
    return replace(validation, findings=validation.findings + advice, image_size=size, drift=drift)
