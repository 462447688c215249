"""`bench`."""

import json
from argparse import ArgumentParser, Namespace
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from ..backends.probe import Probe
from ..bundle import PROBE
from ..measure import PERCENTILES, measure
from ..watch.files import Files
from .options import add_model, count, open_bundle

MOST_IMAGES = 8  # they are held decoded, and count towards peak memory


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    hint = "Images or video from the camera. Default: the bundle's own crowded test frame."
    parser.add_argument("source", metavar="SOURCE", type=Path, nargs="?", help=hint)
    parser.add_argument("--frames", metavar="N", type=count, default=300, help="Frames to time. Default: %(default)s.")


def run(arguments: Namespace) -> None:
    """Time a model on this machine, from a decoded frame to its boxes."""
    bundle = open_bundle(arguments)
    if arguments.source:
        with closing((files := Files(arguments.source, None)).shots()) as shots:
            images = [shot.image for shot in islice(shots, MOST_IMAGES)]
        if not images:
            files.stop_if_any_failed()
    else:
        images = [Probe.load(bundle.folder / PROBE).frame]
    figures = measure(bundle, images, arguments.frames, arguments.backend, arguments.windows)
    print(json.dumps(figures) if arguments.json else _describe(figures))


def _describe(figures: dict[str, Any]) -> str:
    (height, width), device = figures["frame_hw"], figures["device"]
    rows = [
        f"{stage:<12}" + "".join(f"{times[f'p{share}_ms']:9.2f}" for share in PERCENTILES)
        for stage, times in {**figures["stages"], "whole frame": figures}.items()
    ]
    return "\n".join(
        [
            "{model}, {precision}, on {backend}: {frames} frames of ".format(**figures)
            + f"{width}×{height}"
            + (f", in {figures['looks']} looks each" if figures["looks"] > 1 else ""),
            "{processor}, {cores}-core".format(**device),
            f"{'ms':<12}" + "".join(f"{f'p{share}':>9}" for share in PERCENTILES),
            *rows,
            "{fps:.1f} frames a second. Cold start {cold_start_ms:.0f} ms. Peak memory {peak_memory_mb:.0f} MB.".format(
                **figures
            ),
        ]
    )
