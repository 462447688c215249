"""Writing a network as ONNX."""

import warnings
from copy import deepcopy
from pathlib import Path

import numpy as np
import onnx
import torch

from skypicket.models.deployed import Deployed
from skypicket.records import Record
from skypicket.runtime.backends import Backend
from skypicket.runtime.errors import SkypicketError
from skypicket.runtime.images import Image

OPSET = 17  # TensorRT 10 reads it
BOX_TOLERANCE_PX = 0.25
SCORE_TOLERANCE = 0.002


class PrecisionError(SkypicketError):
    """The network cannot be exported in this precision."""


def write_onnx(deployed: Deployed, input_hw: tuple[int, int], path: Path) -> None:
    """A static-shape graph that carries its own precision, as TensorRT 11 requires."""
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
    _unshare_quantised_weights(path)


def _unshare_quantised_weights(path: Path) -> None:
    """Picket's looks share weights, but TensorRT fuses a weight's Q/DQ pair into one convolution only."""
    model = onnx.load(path)
    weights = {each.name: each for each in model.graph.initializer}
    makers = {name: node for node in model.graph.node for name in node.output}
    nodes, taken = [], set()
    for node in model.graph.node:
        if node.op_type == "Conv" and (shared := node.input[1]) in makers:
            if shared in taken and makers[shared].op_type == "DequantizeLinear":
                dequantise, quantise = deepcopy(makers[shared]), deepcopy(makers[makers[shared].input[0]])
                weight = deepcopy(weights[quantise.input[0]])
                weight.name = quantise.input[0] = f"{node.name}/weight"
                quantise.name = quantise.output[0] = dequantise.input[0] = f"{node.name}/quantised"
                dequantise.name = dequantise.output[0] = node.input[1] = f"{node.name}/dequantised"
                model.graph.initializer.append(weight)
                nodes += [quantise, dequantise]
            taken.add(shared)
        nodes.append(node)
    if len(nodes) > len(model.graph.node):
        model.graph.ClearField("node")
        model.graph.node.extend(nodes)
        onnx.save(model, path)


def check_exact(reference: Backend, exported: Backend, frames: list[Image]) -> Record:
    """In float32 the graph must compute what PyTorch does, at every anchor. Returns the largest differences."""
    difference = np.abs(np.stack([reference(frame) - exported(frame) for frame in frames]))
    box, score = float(difference[:, :4].max()), float(difference[:, 4:].max())
    if not (box <= BOX_TOLERANCE_PX and score <= SCORE_TOLERANCE):  # NaN fails too
        raise PrecisionError(f"its ONNX differs from PyTorch by {box:.3g} px and {score:.3g} in score")
    return {"box_px": box, "score": score}
