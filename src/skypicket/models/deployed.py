"""A network in the form that ships."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from ultralytics.utils.tal import dist2bbox

from skypicket.models.network import Network, as_input, in_float32
from skypicket.models.picket import cell_centres, pyramid
from skypicket.models.replay import Replayer
from skypicket.runtime.images import Floats, Image


class Deployed(nn.Module):
    """A fused copy: (batch, height, width, 3) uint8 BGR in, (batch, 4 + classes, anchors) xyxy and scores out."""

    def __init__(self, network: Network, half: torch.dtype | None = None) -> None:
        super().__init__()
        self.half_type = half
        self._replay = Replayer()
        self.network = deepcopy(network).eval().fuse(verbose=False).requires_grad_(False)
        # Reversing the first convolution's inputs turns BGR into RGB at no cost.
        stem = next(module for module in self.network.modules() if isinstance(module, nn.Conv2d))
        stem.weight.data = stem.weight.data.flip(1)
        self.eval()

    def forward(self, frames: Tensor) -> Tensor:
        return torch.cat([found for _, found in looks(self.network, as_input(frames), self.half_type)], dim=2)

    @torch.no_grad()
    def infer(self, frame: Image) -> Floats:
        """The runtime's back-end interface."""
        frames = torch.from_numpy(frame)[None].to(self.network.head.stride.device)
        output: Floats = self._replay(self, frames)[0].cpu().numpy()
        return output


def looks(network: Network, x: Tensor, half: torch.dtype | None = None) -> Iterator[tuple[dict[str, Any], Tensor]]:
    """The head's raw outputs, and the boxes and scores that they mean, at each scale that the network looks at."""
    head = network.head
    head.training = True  # raw outputs, so that boxes are decoded in float32 whatever ran before
    for shrunk, *look in pyramid(x) if network.multiscale else [(x,)]:
        with torch.autocast(x.device.type, half, enabled=half is not None):
            raw = network(shrunk)
        yield raw, head.decode(in_float32(raw), *look) if network.multiscale else _decode_yolo(network, in_float32(raw))


def _decode_yolo(network: Network, raw: dict[str, Any]) -> Tensor:
    levels = [cell_centres(features).T for features in raw["feats"]]
    strides = torch.cat([torch.full_like(each[0], step) for each, step in zip(levels, network.strides, strict=True)])
    xyxy = dist2bbox(network.head.dfl(raw["boxes"]), torch.cat(levels, dim=1)[None], xywh=False, dim=1) * strides
    return torch.cat([xyxy, raw["scores"].sigmoid()], dim=1)
