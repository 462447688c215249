"""Ultralytics' own networks, as baselines."""

from skypicket.models.variant import Part, Variant

PARTS: tuple[Part, ...] = ()
VARIANTS = (
    Variant("yolo11n", "YOLO11n, both papers' baseline"),
    Variant("yolo26n", "YOLO26n", base="yolo26n"),
    Variant("yolov5n", "YOLOv5n, with the anchor-free head", base="yolov5n"),
    Variant("yolov6n", "YOLOv6n", base="yolov6n"),
    Variant("yolov8n", "YOLOv8n", base="yolov8n"),
    Variant("yolov9t", "YOLOv9t", base="yolov9t"),
    Variant("yolov10n", "YOLOv10n", base="yolov10n"),
)
