"""MILA: the linear attention of "Demystify Mamba in Vision", with two-dimensional rotary positions."""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from skypicket.models.replay import constant


class Mila(nn.Module):
    """Sums run over all positions, where the paper's formula is causal: images have no order."""

    fixed_widths = True

    def __init__(self, channels: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Conv2d(channels, channels, 1)
        self.key = nn.Conv2d(channels, channels, 1)
        self.local = nn.Conv2d(channels, channels, 3, padding=1, groups=channels)

    def forward(self, x: Tensor) -> Tensor:
        channels, height, width = map(int, x.shape[1:])
        by_head = (-1, self.heads, channels // self.heads, height * width)
        query, key = (F.elu(project(x).float()) + 1 for project in (self.query, self.key))
        with torch.autocast(x.device.type, enabled=False):
            cos, sin = (constant(_waves, wave, channels, height, width, device=x.device) for wave in (np.cos, np.sin))
            turned_query, turned_key = (_rotate(t, cos, sin).reshape(by_head) for t in (query, key))
            summary = (x.float().reshape(by_head) / (height * width)) @ turned_key.transpose(2, 3)
            overlap = (query.reshape(by_head) * key.reshape(by_head).mean(3, keepdim=True)).sum(2, keepdim=True)
            attended = (summary @ turned_query / overlap.clamp(min=1e-4)).reshape(-1, channels, height, width)
        local: Tensor = self.local(x)
        return x + local + attended.to(x.dtype)


def _rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Turn each pair of neighbouring channels. ONNX has no complex numbers."""
    pairs = x.reshape(-1, cos.shape[0], 2, cos.shape[1])
    first, second = pairs[:, :, 0], pairs[:, :, 1]
    return torch.stack([first * cos - second * sin, first * sin + second * cos], dim=2)


@cache
def _waves(wave: np.ufunc, channels: int, height: int, width: int) -> np.ndarray:
    """Cosines or sines, (channel pairs, positions). Half of the pairs turn with the row and half with the column."""
    rates = 10000.0 ** -(np.arange(channels // 4) / (channels // 4))
    angles = np.concatenate([np.outer(rates, place) for place in np.indices((height, width))])
    return np.asarray(wave(angles), np.float32)
