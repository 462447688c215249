"""A release bundle: a folder of model files, and a manifest that holds their hashes."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import SkypicketError, refuse_newer_format, require_access
from .secrets import without_secrets

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
ONNX = "model.onnx"
WEIGHTS = "weights.safetensors"
PROBE = "probe.npz"
RUNTIME = "runtime.pyz"
# In the registry: the tag that holds a bundle's digest, and its place in the MLflow model.
BUNDLE_TAG, BUNDLE_IN_MODEL = "bundle_hash", "data/bundle"


def file_digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:  # in parts, as it may be hours of video. Python 3.10 has no hashlib.file_digest
        while part := file.read(2**20):
            digest.update(part)
    return digest.hexdigest()


@dataclass(frozen=True)
class Bundle:
    folder: Path
    digest: str  # of the manifest, and so of every file
    model: str
    classes: tuple[str, ...]
    input_hw: tuple[int, int]
    trained_scale: float  # input pixels for each pixel of a training frame; 0 if large frames get no windows
    threshold: float
    nms_iou: float
    precision: str
    alert: dict[str, Any]  # the `frames` of evidence that an alert needs, and the `score` that each must reach
    refused_backends: dict[str, str]  # name → how it differed from PyTorch on val
    lineage: dict[str, Any]

    @classmethod
    def open(cls, folder: Path) -> "Bundle":
        """Read a bundle, refusing it unless every file is as it was written."""
        folder = folder.resolve() if folder.is_symlink() else folder  # `pull` may switch the link meanwhile
        path = folder / MANIFEST
        require_access(path)
        if not path.is_file():
            raise SkypicketError(
                f"{without_secrets(str(folder))} is not a bundle: it has no {MANIFEST}. "
                "Give the bundle folder that `skypicket run` printed, or that `pull` made on a device."
            )
        try:
            manifest = json.loads(path.read_bytes())
            refuse_newer_format(manifest["format_version"], FORMAT_VERSION, folder)
            for name in sorted({ONNX, PROBE, *manifest["files"]}):
                if not (folder / name).is_file() or file_digest(folder / name) != manifest["files"][name]:
                    raise SkypicketError(f"{folder / name} is missing or was changed. Copy the bundle again.")
            height, width = manifest["input_hw"]
            return cls(
                folder,
                file_digest(path),
                manifest["model"],
                tuple(manifest["classes"]),
                (height, width),
                manifest["trained_scale"],
                manifest["threshold"],
                manifest["nms_iou"],
                manifest["precision"],
                manifest["alert"],
                manifest["refused_backends"],
                manifest["lineage"],
            )
        except (ValueError, KeyError, TypeError) as error:
            raise SkypicketError(f"{path} is damaged ({error!r}). Copy the bundle again.") from error

    @classmethod
    def seal(cls, folder: Path, **fields: Any) -> "Bundle":
        """Write the manifest for the files now in `folder`."""
        files = {path.name: file_digest(path) for path in sorted(folder.iterdir()) if path.name != MANIFEST}
        manifest = {"format_version": FORMAT_VERSION, **fields, "files": files}
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
        return cls.open(folder)

    def resealed(self, **changes: Any) -> "Bundle":
        fields = {key: value for key, value in vars(self).items() if key not in ("folder", "digest")}
        return self.seal(self.folder, **{**fields, **changes})


def holds(folder: Path, digest: str) -> bool:
    try:
        return Bundle.open(folder).digest == digest
    except SkypicketError:
        return False
