"""FP16, with the layers that come near its largest number left in float32."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from skypicket.models.deployed import Deployed
from skypicket.models.network import Network
from skypicket.runtime.images import Image

LARGEST_SAFE = 4096  # a sixteenth of FP16's range, as other frames will reach further than these


def halve(network: Network, frames: Iterable[Image]) -> Deployed:
    """Training grows the activations of blocks that have no normalisation, as in AU-YOLO's DMTSA."""
    exact, large = Deployed(network), set()

    def note(index: int, _: nn.Module, inputs: tuple[Any, ...], output: Any) -> None:
        # On channels-last tensors, `max` is many times slower than `amax`.
        if any(isinstance(each, Tensor) and each.abs().amax() > LARGEST_SAFE for each in (*inputs, output)):
            large.add(index)

    for index, layer in enumerate(exact.network.model):
        for module in layer.modules():
            module.register_forward_hook(partial(note, index))
    for frame in frames:
        exact.infer(frame)
    halved = Deployed(network, torch.float16)
    for index in large:
        _keep_in_float32(halved.network.model[index])
    return halved


def _keep_in_float32(layer: nn.Module) -> None:
    forward = layer.forward

    def in_float32(x: Tensor | list[Tensor]) -> Any:
        with torch.autocast("cpu", enabled=False):
            return forward([each.float() for each in x] if isinstance(x, list) else x.float())

    layer.forward = in_float32
