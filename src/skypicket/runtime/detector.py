"""Pre-processing, inference, decoding and non-maximum suppression."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from .backends import Backend
from .backends.choice import choose_backend
from .boxes import VOTER_SCORE, suppress, vote
from .bundle import Bundle
from .detections import Detections
from .errors import SkypicketError, UsageError
from .images import Floats, Image
from .looks import Look, looks_at, merge

MAX_CANDIDATES, LEAST_CANDIDATES = 3000, 400  # for a frame, and for each of its looks
MAX_DETECTIONS = 300
AnyDetector = TypeVar("AnyDetector", bound="Detector")


class Detector:
    def __init__(
        self,
        backend: Backend,
        classes: tuple[str, ...],
        input_hw: tuple[int, int],
        threshold: float,
        nms_iou: float,
        backend_name: str = "pytorch",
        trained_scale: float = 0.0,
    ) -> None:
        if not isinstance(threshold, int | float | np.floating) or not 0 <= threshold <= 1:
            raise UsageError(f"The confidence threshold must be a number from 0 to 1, not {threshold!r}.")
        self.backend = backend
        self.backend_name = backend_name
        self.classes = classes
        self.input_hw = input_hw
        self.threshold = threshold
        self.nms_iou = nms_iou
        self.trained_scale = trained_scale

    @classmethod
    def load(
        cls: type[AnyDetector],
        model: str | Path,
        *,
        threshold: float | None = None,
        backend: str | None = None,
        windows: bool = True,
    ) -> AnyDetector:
        return cls.from_bundle(Bundle.open(Path(model)), threshold, backend, windows)

    @classmethod
    def from_bundle(
        cls: type[AnyDetector],
        bundle: Bundle,
        threshold: float | None = None,
        backend: str | None = None,
        windows: bool = True,
    ) -> AnyDetector:
        name, opened = choose_backend(bundle, backend)
        threshold = bundle.threshold if threshold is None else threshold
        scale = bundle.trained_scale if windows else 0.0
        return cls(opened, bundle.classes, bundle.input_hw, threshold, bundle.nms_iou, name, scale)

    def __call__(self, image: Image) -> Detections:
        """Find the objects in one (height, width, 3) uint8 BGR frame of any size."""
        if not isinstance(image, np.ndarray) or image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
            given = f"{image.dtype} of shape {image.shape}" if isinstance(image, np.ndarray) else type(image).__name__
            raise UsageError(
                f"Expected a uint8 BGR array of shape (height, width, 3), as cv2.imread gives; got {given}."
            )
        looks = self.looks(image)
        return self.gather((self.backend(look.frame) for look in looks), looks)

    def looks(self, image: Image) -> list[Look]:
        return looks_at(image, self.input_hw, self.trained_scale)

    def gather(self, outputs: Iterable[Floats], looks: Sequence[Look]) -> Detections:
        most = max(MAX_CANDIDATES // len(looks), LEAST_CANDIDATES)
        found = [self._decode(output, look, most) for output, look in zip(outputs, looks, strict=True)]
        return merge(found, looks) if len(found) > 1 else found[0]

    def _decode(self, output: Floats, look: Look, most: int) -> Detections:
        if not np.isfinite(output).all():
            raise SkypicketError("The model's output holds NaN or infinity, so it cannot be trusted. Train it again.")
        class_ids, anchors = np.divmod(np.flatnonzero(output[4:] >= min(self.threshold, VOTER_SCORE)), output.shape[1])
        scores = output[4 + class_ids, anchors]
        best = np.argsort(-scores, kind="stable")[:most]
        lowest, highest = look.region[[0, 1, 0, 1]], look.region[[2, 3, 2, 3]]
        xyxy = np.clip(output[:4, anchors[best]].T / look.factors + lowest, lowest, highest)
        inside = (xyxy[:, 2:] > xyxy[:, :2]).all(axis=1)  # drops boxes that lie wholly in the padding
        xyxy, scores, class_ids = xyxy[inside], scores[best][inside], class_ids[best][inside]
        strong = int((scores >= self.threshold).sum())
        kept = suppress(xyxy[:strong], scores[:strong], class_ids[:strong], self.nms_iou, MAX_DETECTIONS)
        xyxy, scores, class_ids = vote(kept, xyxy, scores, class_ids, self.nms_iou), scores[kept], class_ids[kept]
        apart = suppress(xyxy, scores, class_ids, self.nms_iou, MAX_DETECTIONS)  # voting can draw two boxes together
        return Detections(xyxy[apart], scores[apart], class_ids[apart], self.classes)
