"""The one result type."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .images import Floats, Ints


@dataclass(frozen=True, eq=False)
class Detections:
    """The objects found in one frame, best first. Iterating gives JSON-ready dictionaries."""

    xyxy: Floats  # (n, 4), in source pixels
    scores: Floats  # (n,)
    class_ids: Ints  # (n,), indices into `classes`
    classes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for box, score, class_id in zip(self.xyxy.tolist(), self.scores.tolist(), self.class_ids, strict=True):
            yield {"class": self.classes[class_id], "score": round(score, 4), "xyxy": [round(x, 1) for x in box]}
