"""Writing a network as ONNX, and proving that the file computes the same."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch

from skypicket.models.deployed import Deployed
from skypicket.models.network import Network
from skypicket.records import Record
from skypicket.runtime.backends import Backend, OnnxRuntimeBackend
from skypicket.runtime.errors import SkypicketError
from skypicket.runtime.host import usable_cores
from skypicket.runtime.images import Image, letterbox

OPSET = 17  # TensorRT 10 reads it
BOX_TOLERANCE_PX = 0.25
SCORE_TOLERANCE = 0.002


def export_onnx(
    network: Network, input_hw: tuple[int, int], path: Path, images: Iterable[Image]
) -> tuple[Backend, Record]:
    """Write a static-shape graph. Returns it loaded, and its largest differences from PyTorch on `images`."""
    torch.set_num_threads(usable_cores())
    deployed = Deployed(network)
    example = torch.zeros(1, *input_hw, 3, dtype=torch.uint8)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # tracing warns of shapes that become constants, which is intended
        # The tracing exporter takes a second, where the torch.export one takes many.
        torch.onnx.export(
            deployed,
            (example,),
            path,
            input_names=["frames"],
            output_names=["boxes"],
            opset_version=OPSET,
            dynamo=False,
        )
    backend = OnnxRuntimeBackend(path)
    return backend, check_parity(deployed.infer, backend, [letterbox(image, input_hw)[0] for image in images])


def check_parity(reference: Backend, exported: Backend, frames: list[Image]) -> Record:
    difference = np.abs(np.stack([reference(frame) - exported(frame) for frame in frames]))
    box, score = float(difference[:, :4].max()), float(difference[:, 4:].max())
    if not (box <= BOX_TOLERANCE_PX and score <= SCORE_TOLERANCE):  # NaN fails too
        raise SkypicketError(
            f"The ONNX export differs from PyTorch by {box:.3g} px and {score:.3g} in score, so it is refused. "
            "Install the versions in constraints.txt and run again."
        )
    return {"box_px": box, "score": score}
