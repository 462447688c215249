"""Judging evidence. A figure that is missing, not a number or about another bundle fails its gate."""

import math
from dataclasses import dataclass
from typing import Literal

from skypicket.config.settings import AcceptSettings
from skypicket.records import Record


@dataclass(frozen=True)
class Gate:
    name: str
    value: float | None
    bound: Literal["at least", "at most"]
    limit: float
    cure: str

    @property
    def passed(self) -> bool:
        if self.value is None:
            return False
        return self.value >= self.limit if self.bound == "at least" else self.value <= self.limit

    def record(self) -> Record:
        return {"name": self.name, "value": self.value, "bound": self.bound, "limit": self.limit, "passed": self.passed}

    def __str__(self) -> str:
        measured = "was not measured on this bundle" if self.value is None else f"is {self.value:.3g}"
        return f"{self.name} {measured}, and must be {self.bound} {self.limit:g}. {self.cure}"


def judge(bundle_digest: str, evaluation: Record, device: Record, settings: AcceptSettings) -> list[Gate]:
    def figure(evidence: Record, key: str) -> float | None:
        value = evidence.get(key) if evidence.get("bundle") == bundle_digest else None
        return value if isinstance(value, int | float) and math.isfinite(value) else None

    more_training = "Train for longer (train.minutes) or add labelled images."
    return [
        Gate("Test mAP50", figure(evaluation, "map50"), "at least", settings.min_map50, more_training),
        Gate("Test recall", figure(evaluation, "recall"), "at least", settings.min_recall, more_training),
        Gate(
            "p95 frame time (ms)", figure(device, "p95_ms"), "at most", settings.max_p95_ms, "Lower train.image_size."
        ),
        Gate("Share of blank frames with finite output", figure(device, "finite_share"), "at least", 1, "Train again."),
    ]
