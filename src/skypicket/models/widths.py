"""Networks whose layers are narrower than their variant's."""

from collections.abc import Mapping
from copy import deepcopy

import torch
from torch import Tensor, nn
from ultralytics.nn.modules.block import C2PSA, PSA, C2f, RepNCSPELAN4

# Each of these cuts the output of its `cv1` into two equal halves.
HALVING_BLOCKS = (C2f, C2PSA, PSA, RepNCSPELAN4)
Convolution = nn.Conv2d | nn.ConvTranspose2d


class Pair(tuple[Tensor, Tensor]):
    """Two feature maps that answer a block's request to be cut in two."""

    def chunk(self, *_: object, **__: object) -> Pair:
        return self

    split = chunk


class Halves(nn.Module):
    """A convolution as two, which compute the same and can be pruned to different widths."""

    def __init__(self, whole: nn.Module) -> None:
        super().__init__()
        self.first, self.second = deepcopy(whole), deepcopy(whole)
        for index, half in enumerate((self.first, self.second)):
            tensors = whole.state_dict().items()
            load_narrower(half, {name: each.chunk(2)[index] if each.ndim else each for name, each in tensors})

    def forward(self, x: Tensor) -> Pair:
        return Pair((self.first(x), self.second(x)))


def split_halves(network: nn.Module) -> None:
    for block in list(network.modules()):
        if isinstance(block, HALVING_BLOCKS) and not isinstance(block.cv1, Halves):
            block.cv1 = Halves(block.cv1)


def load_narrower(network: nn.Module, tensors: Mapping[str, Tensor]) -> None:
    """Give each layer the widths of its tensors, and then their values."""
    for name, layer in network.named_modules():
        if not isinstance(layer, Convolution | nn.BatchNorm2d):
            continue
        shape = tensors[f"{name}.weight"].shape
        if isinstance(layer, nn.BatchNorm2d):
            layer.num_features = shape[0]
        elif isinstance(layer, nn.ConvTranspose2d):
            layer.in_channels, layer.out_channels = shape[:2]
        else:
            layer.groups = shape[0] if 1 < layer.groups == layer.out_channels == layer.in_channels else layer.groups
            layer.out_channels, layer.in_channels = shape[0], shape[1] * layer.groups
        for key, tensor in layer.state_dict(keep_vars=True).items():
            tensor.data = torch.empty(tensors[f"{name}.{key}"].shape, dtype=tensor.dtype)
    network.load_state_dict(tensors)
