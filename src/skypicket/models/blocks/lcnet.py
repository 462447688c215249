"""PP-LCNet at width 0.75, without its classifier."""

from torch import Tensor, nn
from ultralytics.nn.modules import Conv


class SqueezeExcite(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = channels // 4
        self.gate = nn.Sequential(
            nn.Conv2d(channels, hidden, 1), nn.ReLU(), nn.Conv2d(hidden, channels, 1), nn.Hardsigmoid()
        )

    def forward(self, x: Tensor) -> Tensor:
        gate: Tensor = self.gate(x.mean((2, 3), keepdim=True))
        return x * gate


def separable(inputs: int, outputs: int, kernel: int, stride: int, *, excite: bool = False) -> nn.Sequential:
    return nn.Sequential(
        Conv(inputs, inputs, kernel, stride, g=inputs, act=nn.Hardswish()),
        SqueezeExcite(inputs) if excite else nn.Identity(),
        Conv(inputs, outputs, act=nn.Hardswish()),
    )


def lcnet_layers() -> list[nn.Module]:
    """Nine layers, whose strides 8, 16 and 32 end at 4, 6 and 8 as YOLO11's do."""
    return [
        Conv(3, 16, 3, 2, act=nn.Hardswish()),
        nn.Sequential(separable(16, 24, 3, 1), separable(24, 48, 3, 2)),
        separable(48, 48, 3, 1),
        separable(48, 96, 3, 2),
        separable(96, 96, 3, 1),
        separable(96, 192, 3, 2),
        nn.Sequential(*(separable(192, 192, 5, 1) for _ in range(5))),
        separable(192, 384, 5, 2, excite=True),
        separable(384, 384, 5, 1, excite=True),
    ]
