"""Boxes drawn on frames."""

import cv2

from .detections import Detections
from .images import Image

# Okabe and Ito's colour-blind-safe palette, in BGR.
COLOURS = ((0, 159, 230), (115, 158, 0), (0, 94, 213), (167, 121, 204), (66, 228, 240), (178, 114, 0), (233, 180, 86))


def draw_detections(image: Image, detections: Detections) -> Image:
    canvas = image.copy()
    stroke = max(1, round(max(image.shape[:2]) / 800))
    font = (cv2.FONT_HERSHEY_SIMPLEX, 0.45 * stroke)
    for found, class_id in reversed(list(zip(detections, detections.class_ids, strict=True))):
        left, top, right, bottom = (round(x) for x in found["xyxy"])
        colour = COLOURS[class_id % len(COLOURS)]
        label = f"{found['class']} {found['score']:.2f}"
        (text_width, text_height), below = cv2.getTextSize(label, *font, stroke)
        x, y = max(min(left, image.shape[1] - text_width), 0), max(top - below, text_height)
        cv2.rectangle(canvas, (left, top), (right, bottom), colour, stroke)
        cv2.rectangle(canvas, (x, y - text_height), (x + text_width, y + below), colour, cv2.FILLED)
        cv2.putText(canvas, label, (x, y), *font, (0, 0, 0), stroke, cv2.LINE_AA)
    return canvas
