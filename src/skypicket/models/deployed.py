"""A network in the form that ships."""

from copy import deepcopy

import torch
from torch import Tensor, nn
from ultralytics.utils.tal import dist2bbox, make_anchors

from skypicket.models.network import Network, as_input, in_float32
from skypicket.runtime.images import Floats, Image


class Deployed(nn.Module):
    """A fused copy: (batch, height, width, 3) uint8 BGR in, (batch, 4 + classes, anchors) xyxy and scores out."""

    def __init__(self, network: Network, half: torch.dtype | None = None) -> None:
        super().__init__()
        self.half_type = half
        self.network = deepcopy(network).eval().fuse(verbose=False).requires_grad_(False)
        # Reversing the first convolution's inputs turns BGR into RGB at no cost.
        stem = next(module for module in self.network.modules() if isinstance(module, nn.Conv2d))
        stem.weight.data = stem.weight.data.flip(1)
        self.eval()

    def forward(self, frames: Tensor) -> Tensor:
        head = self.network.head
        head.training = True  # raw outputs, so that boxes are decoded in float32 whatever the network ran in
        with torch.autocast(frames.device.type, self.half_type, enabled=self.half_type is not None):
            raw = in_float32(self.network(as_input(frames)))
        points, strides = (
            torch.cat(levels).T for levels in zip(*map(_anchors, raw["feats"], head.stride), strict=True)
        )
        xyxy = dist2bbox(head.dfl(raw["boxes"]), points[None], xywh=False, dim=1) * strides
        return torch.cat([xyxy, raw["scores"].sigmoid()], dim=1)

    @torch.inference_mode()
    def infer(self, frame: Image) -> Floats:
        """The runtime's back-end interface."""
        output: Floats = self(torch.from_numpy(frame)[None].to(self.network.head.stride.device))[0].cpu().numpy()
        return output


def _anchors(features: Tensor, stride: Tensor) -> tuple[Tensor, Tensor]:
    """Plain integers make the grid a constant of the exported graph."""
    grid = torch.empty(0, 0, int(features.shape[2]), int(features.shape[3]), device=features.device)
    points, strides = make_anchors([grid], [float(stride)])
    return points, strides
