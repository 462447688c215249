"""`skypicket detect`."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from skypicket.cli.options import Images, Json, Model, RegistryWorkspace


def detect(
    model: Model,
    source: Images,
    conf: Annotated[float | None, typer.Option(metavar="X", help="Replace the shipped confidence threshold.")] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each image here with its boxes drawn.")
    ] = None,
    workspace: RegistryWorkspace = None,
    as_json: Json = False,
) -> None:
    """Find drones in images."""
    from skypicket.api import Detector
    from skypicket.cli.sources import ImageSource
    from skypicket.runtime.drawing import draw_detections
    from skypicket.runtime.images import write_image

    images = ImageSource(source, save)
    detector = Detector.load(model, threshold=conf, workspace=workspace)
    for path, image in images.read("Detecting"):
        detections = detector(image)
        if as_json:
            print(json.dumps({"source": str(path), "frame": 0, "detections": list(detections)}), flush=True)
        else:
            counts = Counter(found["class"] for found in detections)
            print(f"{path}: {', '.join(f'{count} {name}' for name, count in counts.items()) or 'nothing'}", flush=True)
        if save:
            write_image(images.saved_as(path), draw_detections(image, detections))
