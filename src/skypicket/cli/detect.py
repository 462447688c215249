"""`skypicket detect`."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from skypicket.cli.options import Json, Model, RegistryWorkspace
from skypicket.runtime.errors import SkypicketError, UsageError


def detect(
    model: Model,
    source: Annotated[Path, typer.Argument(help="An image, or a folder of images at any depth.", exists=True)],
    conf: Annotated[float | None, typer.Option(metavar="X", help="Replace the shipped confidence threshold.")] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each image here with its boxes drawn.")
    ] = None,
    workspace: RegistryWorkspace = None,
    as_json: Json = False,
) -> None:
    """Find drones in images."""
    from skypicket.api import Detector
    from skypicket.progress import say, track
    from skypicket.runtime.drawing import draw_detections
    from skypicket.runtime.images import IMAGE_SUFFIXES, list_files, read_image, write_image

    folder = source if source.is_dir() else source.parent
    paths = list_files(source) if source.is_dir() else [source]
    if not paths or paths[0].suffix.lower() not in IMAGE_SUFFIXES:
        raise UsageError(f"{source} holds no image. These endings are read: {' '.join(sorted(IMAGE_SUFFIXES))}.")
    if save and {(save / path.relative_to(folder)).resolve() for path in paths} & {path.resolve() for path in paths}:
        raise UsageError(f"Saving into {save} would draw over the originals. Give --save another folder.")
    detector = Detector.load(model, threshold=conf, workspace=workspace)
    unreadable = 0
    # On a terminal the result lines are the progress.
    for path in paths if sys.stdout.isatty() else track(paths, "Detecting", len(paths)):
        try:
            image = read_image(path)
        except (SkypicketError, OSError) as error:
            unreadable += 1
            say(f"Skipped: {error}", "yellow")
            continue
        detections = detector(image)
        if as_json:
            print(json.dumps({"source": str(path), "frame": 0, "detections": list(detections)}), flush=True)
        else:
            counts = Counter(found["class"] for found in detections)
            print(f"{path}: {', '.join(f'{count} {name}' for name, count in counts.items()) or 'nothing'}", flush=True)
        if save:
            write_image(save / path.relative_to(folder), draw_detections(image, detections))
    if unreadable:
        raise SkypicketError(f"{unreadable} of {len(paths)} images could not be read.")
