"""A model as data: an ultralytics configuration, and the parts that change it."""

from collections.abc import Callable
from dataclasses import dataclass

from ultralytics.nn.tasks import DetectionModel

# A part changes a freshly built network in place.
Part = Callable[[DetectionModel], None]


@dataclass(frozen=True)
class Variant:
    name: str
    summary: str
    base: str = "yolo11n"
    parts: tuple[Part, ...] = ()
