"""MSES: edges at four scales, filtered by the dual-domain selection (DSM) of "Focal Network for Image Restoration"."""

import math
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from ultralytics.nn.modules import Conv

from skypicket.models.replay import constant

BINS = (3, 6, 9, 12)


class Mses(nn.Module):
    fixed_widths = True

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.local = Conv(channels, channels, 3)
        self.edges = EdgeBranches(channels)
        self.select = DualDomainSelection(2 * channels)
        self.reduce = Conv(2 * channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.reduce(self.select(torch.cat([self.local(x), self.edges(x)], dim=1)))
        return x + change


class EdgeBranches(nn.Module):
    """Each branch has a quarter of the channels. At full size the four run as one grouped layer."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        width = channels // len(BINS)
        self.coarse = nn.ModuleList(nn.Sequential(Conv(channels, width), Conv(width, width, 3, g=width)) for _ in BINS)
        self.enhance = Conv(channels, channels, g=len(BINS), act=nn.Sigmoid())

    def forward(self, x: Tensor) -> Tensor:
        pooled = [branch(adaptive_pool(x, bins)) for branch, bins in zip(self.coarse, BINS, strict=True)]
        size = (int(x.shape[2]), int(x.shape[3]))
        smooth = torch.cat([F.interpolate(maps, size, mode="bilinear", align_corners=True) for maps in pooled], dim=1)
        edges: Tensor = self.enhance(smooth - F.avg_pool2d(smooth, 3, stride=1, padding=1))
        return smooth + edges


class DualDomainSelection(nn.Module):
    """Both tanh bounds are ours: without them, stacked products of features overflow."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.attention = Conv(2, 1, 3, act=nn.Tanh())
        self.wide = nn.Sequential(_depthwise(channels, 5, dilation=2), _depthwise(channels, 7, dilation=3))
        self.near = _depthwise(channels, 3, dilation=1)
        self.contrast_gain, self.selected_gain = (nn.Parameter(torch.zeros(1, channels, 1, 1)) for _ in range(2))
        self.contrast_bias, self.input_gain = (nn.Parameter(torch.ones(1, channels, 1, 1)) for _ in range(2))

    def forward(self, z: Tensor) -> Tensor:
        attention = self.attention(torch.cat([z.amax(1, keepdim=True), z.mean(1, keepdim=True)], dim=1))
        spatial = attention * self.wide(z) + self.near(z)
        contrast = torch.tanh(spatial - spatial.mean((2, 3), keepdim=True))
        gain, bias, selected_gain, input_gain = (
            parameter.to(z.dtype)
            for parameter in (self.contrast_gain, self.contrast_bias, self.selected_gain, self.input_gain)
        )
        output: Tensor = (selected_gain * gain * contrast + selected_gain * bias) * spatial + input_gain * z
        return output


class DilatedDepthwise(nn.Conv2d):
    """PyTorch's CPU kernel gives NaN weight gradients for this layer in bfloat16 with channels-last."""

    def forward(self, x: Tensor) -> Tensor:
        if x.is_cuda or not self.training:
            return super().forward(x)
        # Dilation is an ordinary convolution of each interleaved sub-grid, and that kernel is right and faster.
        step, (batch, channels, height, width) = self.dilation[0], x.shape
        rows, columns = math.ceil(height / step), math.ceil(width / step)
        padded = F.pad(x.permute(0, 2, 3, 1), (0, 0, 0, columns * step - width, 0, rows * step - height))
        grids = padded.reshape(batch, rows, step, columns, step, channels).permute(0, 2, 4, 1, 3, 5)
        grids = grids.reshape(-1, rows, columns, channels).permute(0, 3, 1, 2)
        grids = F.conv2d(grids, self.weight, self.bias, padding=self.kernel_size[0] // 2, groups=channels)
        woven = grids.permute(0, 2, 3, 1).reshape(batch, step, step, rows, columns, channels).permute(0, 3, 1, 4, 2, 5)
        return (
            woven.reshape(batch, rows * step, columns * step, channels)[:, :height, :width]
            .contiguous()
            .permute(0, 3, 1, 2)
        )


def _depthwise(channels: int, kernel: int, dilation: int) -> nn.Module:
    block: nn.Module = Conv(channels, channels, kernel, g=channels, act=nn.GELU())
    if dilation > 1:
        padding = dilation * (kernel // 2)
        block.conv = DilatedDepthwise(channels, channels, kernel, 1, padding, dilation, channels, bias=False)
    return block


def adaptive_pool(x: Tensor, bins: int) -> Tensor:
    """Adaptive average pooling as two matrix products, since ONNX has it only for sizes that divide."""
    channels, height, width = map(int, x.shape[1:])
    rows, columns = (constant(_averages, length, bins, device=x.device).to(x.dtype) for length in (height, width))
    by_row = rows @ x.permute(0, 2, 3, 1).reshape(-1, height, width * channels)
    return (columns @ by_row.reshape(-1, bins, width, channels)).permute(0, 3, 1, 2)


@cache
def _averages(length: int, bins: int) -> np.ndarray:
    matrix = np.zeros((bins, length), np.float32)
    for index, row in enumerate(matrix):
        start, stop = index * length // bins, math.ceil((index + 1) * length / bins)
        row[start:stop] = 1 / (stop - start)
    return matrix
