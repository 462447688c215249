"""Picket: plain convolutions with one small head, which looks at a frame at several scales."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from ultralytics.nn.modules import Conv, Detect

from skypicket.data.geometry import FADE_IN_PX, FADE_OUT_PX, ZOOM_STEP, zooms
from skypicket.models.replay import constant
from skypicket.models.variant import Part, Variant

CELL = 8  # pixels
LARGEST_LOG_SIDE = 5.0  # in cells; it keeps the exponential finite
MOST_FADED = 0.75
START_LOG_SIDE, START_LOGIT = 1.3, -7.0


def _conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> Conv:
    return Conv(inputs, outputs, kernel, stride, (kernel - stride + 1) // 2, act=nn.ReLU())


def _stage(inputs: int, outputs: int, depth: int) -> nn.Sequential:
    return nn.Sequential(_conv(inputs, outputs, stride=2), *(_conv(outputs, outputs) for _ in range(depth)))


class Body(nn.Module):
    """Down to stride 32, and back up to one map at stride 8. Its first layer reads each 4×4 patch whole."""

    def __init__(self, widths: Sequence[int], depth: int) -> None:
        super().__init__()
        at_4, at_8, at_16, at_32, out = widths
        self.patches = _conv(3, at_4, 4, 4)
        self.down_8 = _stage(at_4, at_8, depth)
        self.down_16 = _stage(at_8, at_16, depth)
        self.down_32 = _stage(at_16, at_32, 1).append(_conv(at_32, at_16, 1))
        self.up_16 = nn.Sequential(_conv(at_16, at_16), _conv(at_16, at_8, 1))
        self.up_8 = _conv(at_8, out, 1)

    def forward(self, x: Tensor) -> Tensor:
        fine = self.down_8(self.patches(x))
        middle = self.down_16(fine)
        features: Tensor = self.up_8(_merge(fine, self.up_16(_merge(middle, self.down_32(middle)))))
        return features


def _merge(fine: Tensor, coarse: Tensor) -> Tensor:
    doubled: Tensor = F.interpolate(coarse, scale_factor=2.0)
    height, width = map(int, fine.shape[2:])
    return fine + (doubled[:, :, :height, :width] if height % 2 or width % 2 else doubled)


class CentreHead(Detect):
    """Each cell gives the way to an object's centre, the logarithms of its sides, and a logit for each class."""

    def __init__(self, classes: int, width: int) -> None:
        super().__init__(classes, reg_max=1, ch=[width])
        self.stride = torch.tensor([float(CELL)])
        box, score = nn.Conv2d(width, 4, 1), nn.Conv2d(width, classes, 1)
        for layer, start in ((box, [0, 0, START_LOG_SIDE, START_LOG_SIDE]), (score, [START_LOGIT] * classes)):
            layer.weight.data *= 0.1
            layer.bias = nn.Parameter(torch.tensor(start))
        self.cv2, self.cv3 = (nn.ModuleList([nn.Sequential(layer)]) for layer in (box, score))

    def decode(self, raw: dict[str, Any], zoom: int = 1, coarsest: bool = True) -> Tensor:
        """Boxes and scores in the pixels of a frame that was shrunk `zoom` times. The classes exclude each other."""
        cells = cell_centres(raw["feats"][0]).T
        centres = cells + raw["boxes"][:, :2]
        sides = raw["boxes"][:, 2:].clamp(max=LARGEST_LOG_SIDE).exp()
        background = torch.zeros(len(centres), 1, cells.shape[1], device=cells.device)
        scores = torch.cat([background, raw["scores"]], dim=1).softmax(dim=1)[:, 1:]
        longer = torch.maximum(sides[:, :1], sides[:, 1:]) * CELL
        if zoom > 1:  # a small object is left to the finer look, which sees more of its detail
            scores = scores * _ramp(longer, *FADE_IN_PX)
        if not coarsest:  # and a large one to the coarser, which sees all of it
            scores = scores * (1 - MOST_FADED * _ramp(longer, *FADE_OUT_PX))
        xyxy = torch.cat([centres - sides / 2, centres + sides / 2], dim=1) * (CELL * zoom)
        return torch.cat([xyxy, scores], dim=1)

    _inference = decode


def pyramid(x: Tensor) -> Iterator[tuple[Tensor, int, bool]]:
    """Each look's input, its zoom, and whether it is the coarsest."""
    every = zooms((int(x.shape[2]), int(x.shape[3])))
    for zoom in every:
        x = F.conv2d(x, constant(_patch_mean, device=x.device), stride=ZOOM_STEP) if zoom > 1 else x
        yield x, zoom, zoom == every[-1]


def _patch_mean() -> np.ndarray:
    """A convolution shrinks the frame, as pooling three channels is several times slower on OpenVINO."""
    return np.tile(np.eye(3, dtype=np.float32)[:, :, None, None] / ZOOM_STEP**2, (ZOOM_STEP, ZOOM_STEP))


def _ramp(values: Tensor, start: float, end: float) -> Tensor:
    return ((values - start) / (end - start)).clamp(0, 1)


def cell_centres(features: Tensor) -> Tensor:
    """(cells, 2) x and y. Plain integers make them a constant of the exported graph."""
    rows, columns = (torch.arange(int(side), device=features.device).float() + 0.5 for side in features.shape[2:])
    return torch.stack(torch.meshgrid(columns, rows, indexing="xy"), dim=-1).view(-1, 2)


def _layers(widths: Sequence[int], depth: int, classes: int) -> nn.Sequential:
    body, head = Body(widths, depth), CentreHead(classes, widths[-1])
    for index, (layer, source) in enumerate([(body, -1), (head, [0])]):
        layer.__dict__.update(i=index, f=source)  # how ultralytics wires its layers
    return nn.Sequential(body, head)


PARTS: tuple[Part, ...] = ()
VARIANTS = (
    Variant("picket", "Our own detector", base="picket", layers=partial(_layers, (32, 32, 64, 96, 48), 1)),
    Variant("picket-m", "The same, larger", base="picket", layers=partial(_layers, (48, 80, 128, 160, 96), 2)),
)
