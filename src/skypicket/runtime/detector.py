"""Pre-processing, inference, decoding and non-maximum suppression."""

from typing import TypeVar

import numpy as np

from .backends import Backend, OnnxRuntimeBackend
from .boxes import VOTER_SCORE, suppress, vote
from .bundle import ONNX, Bundle
from .detections import Detections
from .errors import SkypicketError, UsageError
from .images import Floats, Image, letterbox

MAX_CANDIDATES = 3000
MAX_DETECTIONS = 300
AnyDetector = TypeVar("AnyDetector", bound="Detector")


class Detector:
    def __init__(
        self, backend: Backend, classes: tuple[str, ...], input_hw: tuple[int, int], threshold: float, nms_iou: float
    ) -> None:
        if not isinstance(threshold, int | float | np.floating) or not 0 <= threshold <= 1:
            raise UsageError(f"The confidence threshold must be a number from 0 to 1, not {threshold!r}.")
        self.backend = backend
        self.classes = classes
        self.input_hw = input_hw
        self.threshold = threshold
        self.nms_iou = nms_iou

    @classmethod
    def from_bundle(cls: type[AnyDetector], bundle: Bundle, threshold: float | None = None) -> AnyDetector:
        threshold = bundle.threshold if threshold is None else threshold
        return cls(OnnxRuntimeBackend(bundle.folder / ONNX), bundle.classes, bundle.input_hw, threshold, bundle.nms_iou)

    def __call__(self, image: Image) -> Detections:
        """Find the objects in one (height, width, 3) uint8 BGR frame of any size."""
        if not isinstance(image, np.ndarray) or image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
            given = f"{image.dtype} of shape {image.shape}" if isinstance(image, np.ndarray) else type(image).__name__
            raise UsageError(
                f"Expected a uint8 BGR array of shape (height, width, 3), as cv2.imread gives; got {given}."
            )
        frame, factors = letterbox(image, self.input_hw)
        output = self.backend(frame)
        if not np.isfinite(output).all():
            raise SkypicketError("The model's output holds NaN or infinity, so it cannot be trusted. Train it again.")
        return self._decode(output, factors, image.shape[0], image.shape[1])

    def _decode(self, output: Floats, factors: Floats, height: int, width: int) -> Detections:
        class_ids, anchors = np.nonzero(output[4:] >= min(self.threshold, VOTER_SCORE))
        scores = output[4 + class_ids, anchors]
        best = np.argsort(-scores, kind="stable")[:MAX_CANDIDATES]
        xyxy = np.clip(output[:4, anchors[best]].T / factors, 0, np.array([width, height] * 2, np.float32))
        inside = (xyxy[:, 2:] > xyxy[:, :2]).all(axis=1)  # drops boxes that lie wholly in the padding
        xyxy, scores, class_ids = xyxy[inside], scores[best][inside], class_ids[best][inside]
        strong = int((scores >= self.threshold).sum())
        kept = suppress(xyxy[:strong], scores[:strong], class_ids[:strong], self.nms_iou)[:MAX_DETECTIONS]
        return Detections(
            vote(kept, xyxy, scores, class_ids, self.nms_iou), scores[kept], class_ids[kept], self.classes
        )
