"""STSSA: the attention of "Token Statistics Transformer", with screening for the tokens that look like the target.

It sees one frame at a time, as the paper trained it. The paper leaves the screening undefined; ours is a soft gate.
"""

import torch
from torch import Tensor, nn

EPSILON = 1e-4
GATE_SHARPNESS = 4


class Stssa(nn.Module):
    def __init__(self, channels: int, heads: int = 2, *, screening: bool = True) -> None:
        super().__init__()
        self.heads, self.screening = heads, screening
        self.project = nn.Conv2d(channels, channels, 1, bias=False)
        self.temperature = nn.Parameter(torch.ones(1, heads, 1, 1))
        self.output = nn.Conv2d(channels, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        channels, height, width = map(int, x.shape[1:])
        tokens = self.project(x).float().reshape(-1, self.heads, channels // self.heads, height * width)
        energy = tokens * tokens
        strength = (energy / (_over_positions(energy) + EPSILON)).sum(2, keepdim=True) / (height * width)
        membership = (self.temperature * strength).softmax(dim=1)
        if self.screening:
            # Rejected tokens count only through their mean.
            kept = membership * _gate(tokens)
            rejected = _over_positions(membership - kept)
            background = _over_positions((membership - kept) * tokens) / (rejected + EPSILON)
            moment = _over_positions(kept * energy) + rejected * background * background
        else:
            moment = _over_positions(membership * energy)
        attended = -membership * tokens / (1 + moment / (_over_positions(membership) + EPSILON))
        output: Tensor = self.output(attended.reshape(-1, channels, height, width))
        return output


def _gate(tokens: Tensor) -> Tensor:
    """Near 1 where a token resembles the most salient ones."""
    centred = tokens - _over_positions(tokens)
    saliency = _over_channels(centred * centred)
    prototype = ((saliency / (_over_positions(saliency) + EPSILON)).softmax(dim=3) * centred).sum(3, keepdim=True)
    lengths = (saliency + EPSILON).sqrt() * (_over_channels(prototype * prototype) + EPSILON).sqrt()
    similarity = _over_channels(centred * prototype) / lengths
    excess = similarity - _over_positions(similarity)
    return torch.sigmoid(GATE_SHARPNESS * excess / (_over_positions(excess * excess) + EPSILON).sqrt())


def _over_positions(tokens: Tensor) -> Tensor:
    return tokens.mean(3, keepdim=True)


def _over_channels(tokens: Tensor) -> Tensor:
    return tokens.mean(2, keepdim=True)
