"""Ultralytics' own networks."""

from skypicket.models.variant import Variant

VARIANTS = (
    Variant("yolo11n", "YOLO11n, both papers' baseline"),
    Variant("yolo26n", "YOLO26n", base="yolo26n"),
)
