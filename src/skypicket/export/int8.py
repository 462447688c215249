"""INT8 as symmetric Q/DQ pairs before convolutions, which TensorRT, OpenVINO and ONNX Runtime all read."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from skypicket.models.deployed import Deployed
from skypicket.models.network import Network
from skypicket.runtime.backends.probe import Probe
from skypicket.runtime.images import Image

LEVELS = 127
SENSITIVE_SHARE = 0.1


class QuantisedConv(nn.Module):
    """Until `active`, it runs in float and notes the range of its input."""

    def __init__(self, conv: nn.Conv2d) -> None:
        super().__init__()
        self.conv = conv
        self.active = False
        self.calibrating = True
        self.largest = 1e-6  # never a percentile: a small object is exactly the rare, large activation
        self.weight_scales = conv.weight.abs().amax((1, 2, 3)).clamp(min=1e-6) / LEVELS
        self.weight_zeros = torch.zeros(conv.out_channels, dtype=torch.int32)

    def forward(self, x: Tensor) -> Tensor:
        weight: Tensor = self.conv.weight
        if self.calibrating:
            self.largest = max(self.largest, float(x.abs().amax()))
        elif self.active:
            x = torch.fake_quantize_per_tensor_affine(x, self.largest / LEVELS, 0, -LEVELS - 1, LEVELS)
            weight = torch.fake_quantize_per_channel_affine(
                weight, self.weight_scales, self.weight_zeros, 0, -LEVELS - 1, LEVELS
            )
        output: Tensor = self.conv._conv_forward(x, weight, self.conv.bias)
        return output


def quantise(network: Network, calibration: Iterable[Image], crowded: Image) -> Deployed:
    """Ranges come from `calibration`. The layers that change the answer to `crowded` most stay in float."""
    deployed = Deployed(network)
    layers = _wrap_convolutions(deployed.network)
    for frame in calibration:
        deployed.infer(frame)
    for layer in layers:
        layer.calibrating = False
    probe = Probe(crowded, deployed.infer(crowded))

    def harm(layer: QuantisedConv) -> float:
        layer.active = True
        errors = probe.errors(deployed.infer(crowded))
        layer.active = False
        return sum(errors)

    for layer in sorted(layers, key=harm, reverse=True)[round(SENSITIVE_SHARE * len(layers)) :]:
        layer.active = True
    return deployed


def _wrap_convolutions(network: Network) -> list[QuantisedConv]:
    """All but the one that reads pixels, and those that give boxes and scores."""
    head = network.head
    stem = next(module for module in network.modules() if isinstance(module, nn.Conv2d))
    ends = {stem, *head.dfl.modules(), *(branch[-1] for branch in (*head.cv2, *head.cv3))}
    layers = []
    for parent in list(network.modules()):
        for name, child in list(parent.named_children()):
            if isinstance(child, nn.Conv2d) and child not in ends:
                layers.append(QuantisedConv(child).eval())
                setattr(parent, name, layers[-1])
    return layers
