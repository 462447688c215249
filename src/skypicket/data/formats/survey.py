"""Handing each label file of a dataset to the reader of its format."""

import json
import posixpath
import re
from collections import defaultdict
from typing import Any

from skypicket.data.findings import Finding, RefusalError
from skypicket.data.formats.anti_uav import read_anti_uav
from skypicket.data.formats.clip_text import read_clip_text
from skypicket.data.formats.coco import read_coco
from skypicket.data.formats.cvat import read_cvat
from skypicket.data.formats.descriptions import Descriptions, is_name_list
from skypicket.data.formats.sidecars import pair_with_images
from skypicket.data.formats.split_lists import SplitLists, is_split_list
from skypicket.data.formats.voc import parse_voc
from skypicket.data.formats.xml_file import XmlError, parse_xml
from skypicket.data.formats.yolo import parse_yolo
from skypicket.data.labels import Labels
from skypicket.data.tree import MOST_COLLECTION_BYTES, MOST_LABEL_BYTES, Tree, stem, suffix

LABEL_WORDS = re.compile(rb'<annotation|"(annotations|images|categories|gt_rect)"')


class Survey:
    def __init__(self, tree: Tree, pixel_boxes: str | None) -> None:
        self._tree = tree
        self.labels: list[Labels] = []
        self.findings: list[Finding] = []
        self.unused: list[str] = []  # label-like files that label no picture
        self._descriptions = Descriptions(tree)
        self.synthetic = any(each.values.get("synthetic") is True for each in self._descriptions.yaml)
        text = [file for file in tree.ending_in([".txt"]) if not is_name_list(file)]
        self._images_of = pair_with_images(tree, text) | pair_with_images(tree, tree.ending_in([".xml"]))
        # `<filename>` is often stale, so it counts only in a folder where no file's own name fits an image.
        self._xml_paired_by_name = {
            posixpath.dirname(file) for file, images in self._images_of.items() if images and suffix(file) == ".xml"
        }
        lists = [file for file in text if is_split_list(tree, file)]
        spare = lists + self._read_text([file for file in text if file not in lists], pixel_boxes)
        for file in tree.ending_in([".xml"]):
            self._read_xml(file)
        for file in tree.ending_in([".json"]):
            self._read_json(file)
        self.splits = SplitLists(tree, self._descriptions.yaml, spare, {labels.media for labels in self.labels})
        label_folders = {labels.origin for labels in self.labels}
        for file in spare:
            if file not in self.splits.files and not stem(file).startswith(("readme", "licen")):
                self.unused.append(file)
                if posixpath.dirname(file) in label_folders or "labels" in file.split("/"):
                    self._orphan(file)
        self.findings += self.splits.findings

    def _read_text(self, files: list[str], pixel_boxes: str | None) -> list[str]:
        """Returns the files that label nothing."""
        videos, spare, unnamed = defaultdict(list), [], {}
        for video in self._tree.videos:
            videos[stem(video)].append(video)
        for file in files:
            folder = posixpath.dirname(file)
            alike = videos.get(stem(file), [])
            alike = [video for video in alike if posixpath.dirname(video) == folder] or alike
            if self._images_of[file]:
                description = self._descriptions.of_folder(folder)
                if not description:
                    unnamed[self._tree.scope(file)] = file
                for labels in self._sidecar("yolo", file):
                    labels.classes = description.classes if description else ()
                    parse_yolo(labels, self._tree.read(file), description, pixel_boxes)
            elif len(alike) == 1:
                self.labels += read_clip_text(self._tree, file, alike[0])
            else:
                spare.append(file)
        message = (
            "No data.yaml or classes.txt names its classes, so ids stand in. "
            "Name them: data.rename=0=drone, or FOLDER:0=drone for one source."
        )
        self.findings += [Finding("no-class-names", message, file) for file in unnamed.values()]
        return spare

    def _read_xml(self, file: str) -> None:
        images = self._images_of[file]
        content = self._tree.read(file, MOST_LABEL_BYTES if images else MOST_COLLECTION_BYTES)
        try:
            root = parse_xml(content)
        except XmlError as error:
            for labels in self._sidecar("voc", file):
                labels.refuse(str(error), error.line)
            if not images and b"<annotations" in content:
                raise RefusalError("layout", str(error), file, error.line) from error
            if not images and LABEL_WORDS.search(content):
                self._orphan(file)
            return
        if root.tag == "annotations":
            self.labels += read_cvat(self._tree, file, root, self.findings)
        elif root.tag == "annotation":
            named = self._tree.find(root.findtext("filename", "").strip(), file)
            if len(named) == 1 and posixpath.dirname(file) not in self._xml_paired_by_name:
                self._images_of[file] = named
            for labels in self._sidecar("voc", file):
                parse_voc(labels, root)
            if not self._images_of[file]:
                self._orphan(file)
        else:
            self.unused.append(file)

    def _read_json(self, file: str) -> None:
        content = self._tree.read(file, MOST_COLLECTION_BYTES)
        try:
            document: Any = json.loads(content) if LABEL_WORDS.search(content.replace(b"\0", b"")) else None
        except (ValueError, RecursionError) as error:
            message = f"This is not valid JSON ({error}). Export it again."
            raise RefusalError("layout", message, file, getattr(error, "lineno", None)) from error
        keys = document.keys() if isinstance(document, dict) else set()
        if "gt_rect" in keys:
            self.labels += read_anti_uav(self._tree, file, document, self.findings)
        elif "annotations" in keys and ("categories" in keys or ("images" in keys and b'"caption"' not in content)):
            self.labels += read_coco(self._tree, file, document, self.findings)
        else:
            self.unused.append(file)

    def _sidecar(self, format_name: str, file: str) -> list[Labels]:
        images = self._images_of[file]
        found = [Labels(format_name, file, image, posixpath.dirname(file)) for image in images]
        self.labels += found
        if len(found) < 2:
            return found
        for labels in found:
            labels.refuse(f"Its name fits both {images[0]} and {images[1]}. Rename one.")
        return []

    def _orphan(self, file: str) -> None:
        self.unused.append(file)
        self.findings.append(Finding("orphan-label", "No image has this name, so the labels are unused.", file))
