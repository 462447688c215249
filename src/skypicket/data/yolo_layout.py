"""Finding the classes, images and label files of a YOLO dataset."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from skypicket.config.parsing import parse_yaml
from skypicket.data.dataset import SPLITS
from skypicket.runtime.errors import SkypicketError, UsageError
from skypicket.runtime.images import list_files

SPLIT_SPELLINGS = {"train": ("train",), "val": ("val", "valid", "validation"), "test": ("test",)}
LABEL_SUFFIXES = frozenset({".txt"})


@dataclass(frozen=True)
class LabelledImage:
    split: str
    image: Path
    label: Path | None


@dataclass(frozen=True)
class Layout:
    classes: tuple[str, ...]
    images: list[LabelledImage]
    orphan_labels: list[Path]
    synthetic: bool
    absent_folders: list[str]  # a message for each that data.yaml names


def dataset_root(given: Path) -> Path:
    """The dataset's folder, given that folder or the description inside it."""
    if given.is_file() and given.suffix.lower() in (".yaml", ".yml"):
        if _find_description(given.parent) != given:
            raise SkypicketError(f"{given.parent} also has a data.yaml, which is what is read. Keep only one.")
        return given.parent.resolve()
    if not given.is_dir():
        raise UsageError(f"{given} is not a folder. Give the folder that holds data.yaml, images and labels.")
    _find_description(given)
    return given.resolve()


def read_layout(root: Path) -> Layout:
    file = _find_description(root)
    description = parse_yaml(file, file.name)
    if not isinstance(description, dict):
        raise SkypicketError(f"{file.name} should hold `key: value` lines for train, val, test and names.")
    classes = _class_names(description, file.name)
    images: list[LabelledImage] = []
    orphans: list[Path] = []
    absent: list[str] = []
    for split in SPLITS:
        for entry, folder in _split_folders(root, description, split).items():
            if folder is None:
                absent.append(f"`{split}` in {file.name} is {entry}, which is not a folder inside the dataset.")
                continue
            label_folder = _label_folder(root, folder)
            found = list_files(label_folder, LABEL_SUFFIXES) if label_folder.is_dir() else []
            labels = {path.relative_to(label_folder).with_suffix(""): path for path in found}
            stems = {path: path.relative_to(folder).with_suffix("") for path in list_files(folder)}
            images += [LabelledImage(split, path, labels.get(stem)) for path, stem in stems.items()]
            orphans += [labels[stem] for stem in sorted(labels.keys() - stems.values()) if stem.name != "classes"]
    return Layout(classes, images, orphans, description.get("synthetic") is True, absent)


def _find_description(root: Path) -> Path:
    if (root / "data.yaml").is_file():
        return root / "data.yaml"
    files = sorted(path for path in root.glob("*.y*ml") if not path.name.startswith("."))
    if len(files) != 1:
        raise SkypicketError(
            f"{root} has no data.yaml. Add one that gives the train, val and test image folders and the class names."
        )
    return files[0]


def _class_names(description: dict[str, Any], origin: str) -> tuple[str, ...]:
    names = description.get("names")
    if isinstance(names, dict):
        by_id = {str(key): name for key, name in names.items()}
        if by_id.keys() != {str(index) for index in range(len(by_id))}:
            raise SkypicketError(f"{origin}: the ids under `names` must run 0, 1, 2 and so on, without gaps.")
        names = [by_id[str(index)] for index in range(len(by_id))]
    if not isinstance(names, list) or not names or not all(isinstance(name, str | int | float) for name in names):
        raise SkypicketError(f"{origin}: `names` must list the classes, as in `names: [drone, bird]`.")
    classes = tuple(str(name).strip() for name in names)
    if not all(classes) or len({name.casefold() for name in classes}) < len(classes):
        raise SkypicketError(f"{origin}: a class name is empty or appears twice in {list(classes)}. Rename it.")
    if str(description.get("nc", len(classes))) != str(len(classes)):
        raise SkypicketError(f"{origin}: `nc` is {description['nc']} but {len(classes)} names follow. Correct one.")
    return classes


def _split_folders(root: Path, description: dict[str, Any], split: str) -> dict[str, Path | None]:
    spellings = SPLIT_SPELLINGS[split]
    named = next((description[key] for key in spellings if description.get(key)), None)
    if named is None:
        usual = [root / place for name in spellings for place in (f"images/{name}", f"{name}/images")]
        return next(({split: folder} for folder in usual if folder.is_dir()), {})
    base = str(description.get("path") or "")
    return {str(entry): _locate(root, base, str(entry)) for entry in (named if isinstance(named, list) else [named])}


def _locate(root: Path, base: str, entry: str) -> Path | None:
    """The longest tail of the path that exists in the dataset: exports keep `../` and other machines' prefixes."""
    parts = PurePosixPath(base.replace("\\", "/"), entry.replace("\\", "/")).parts
    for start in range(len(parts)):
        folder = Path(os.path.normpath(root.joinpath(*parts[start:])))
        # A bare `images` that was `valid/images` would be some other split's folder.
        lost_its_split = 0 < start == len(parts) - 1 and parts[-1] == "images" != entry.strip("./")
        if folder.is_relative_to(root) and folder.is_dir() and not lost_its_split:
            return folder
    return None


def _label_folder(root: Path, images: Path) -> Path:
    """The last `images` in the path becomes `labels`; without such a folder, labels lie beside their images."""
    parts = images.relative_to(root).parts
    if "images" not in parts:
        return images
    last = len(parts) - 1 - parts[::-1].index("images")
    labels = root.joinpath(*parts[:last], "labels", *parts[last + 1 :])
    return labels if labels.is_dir() else images
