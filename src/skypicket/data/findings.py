"""What validation can find, and what it does about each."""

from dataclasses import dataclass
from typing import Literal

from skypicket.records import Record

# info: repaired or harmless. warning: something was left out or assumed. error: the run stops.
SEVERITIES: dict[str, Literal["info", "warning", "error"]] = {
    "box-clipped": "info",
    "polygon": "info",
    "repeated-box": "info",
    "absent-folder": "warning",
    "no-label-file": "warning",
    "orphan-label": "warning",
    "empty-box": "warning",
    "unreadable-image": "warning",
    "unreadable-label": "warning",
    "leaked-copy": "warning",
    "unmatched-tags": "warning",
    "unreadable-tags": "error",
    "unknown-class": "error",
    "layout": "error",
    "contract": "error",
}


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    file: str | None = None
    line: int | None = None

    @property
    def severity(self) -> str:
        return SEVERITIES[self.code]

    def record(self) -> Record:
        return {"severity": self.severity, **vars(self)}

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.message}" if place else self.message
