"""LAMS-YOLO, its ablation rows and its lightweight variants.

From "A Lightweight Drone Detection Method Integrated into a Linear Attention Mechanism Based on Improved YOLOv11".
"""

from collections.abc import Callable
from functools import partial

from torch import nn
from ultralytics.nn.modules import SPPF, ADown, C3Ghost, Conv, DWConv, GhostConv
from ultralytics.nn.tasks import DetectionModel

from skypicket.models.blocks.lcnet import lcnet_layers
from skypicket.models.blocks.mila import Mila
from skypicket.models.blocks.shape_iou import ShapeIouLoss
from skypicket.models.variant import Part, Variant, swap_layer

NECK_DOWNSAMPLERS = {17: 64, 20: 128}  # layer → channels
DEEP_STAGES = {6: 128, 8: 256}


def _pp_lcnet(network: DetectionModel) -> None:
    for index, layer in enumerate(lcnet_layers()):
        swap_layer(network, index, layer)
    # The layers that read the backbone take its new widths.
    pyramid = SPPF(384, 256)
    pyramid.cv1.act = network.model[9].cv1.act
    swap_layer(network, 9, pyramid)
    for index, channels in ((13, 448), (16, 224)):
        network.model[index].cv1 = Conv(channels, network.model[index].cv1.conv.out_channels)


def _mila(network: DetectionModel, heads: int = 4) -> None:
    """A new layer between the last neck layer and the head."""
    head = network.model[-1]
    network.model.append(head)
    swap_layer(network, head.i, attention := Mila(256, heads))
    vars(attention).update(f=-1)
    head.f, head.i = [*head.f[:-1], head.i], head.i + 1
    network.save = [*network.save, head.f[-1]]


def _shape_iou(network: DetectionModel, scale: float = 0.0) -> None:
    network.box_loss = partial(ShapeIouLoss, scale=scale)


def _wide_adown(channels: int) -> nn.Module:
    block: nn.Module = ADown(channels, channels)
    block.cv2 = Conv(channels // 2, channels // 2, 3)
    return block


def _at(name: str, layers: dict[int, int], block: Callable[[int], nn.Module]) -> Part:
    def apply(network: DetectionModel) -> None:
        for index, channels in layers.items():
            swap_layer(network, index, block(channels))

    return Part(name, apply, tuple(layers))


PARTS = (
    Part("pp-lcnet", _pp_lcnet, tuple(range(10))),
    _at("adown", NECK_DOWNSAMPLERS, lambda channels: ADown(channels, channels)),
    _at("adown-3x3", NECK_DOWNSAMPLERS, _wide_adown),
    Part("mila", _mila, ("before the head",)),
    Part("mila-1-head", partial(_mila, heads=1), ("before the head",)),
    Part("shape-iou", _shape_iou, ("box loss",)),
    Part("shape-iou-s1", partial(_shape_iou, scale=1.0), ("box loss",)),
    _at("c3ghost", DEEP_STAGES, lambda channels: C3Ghost(channels, channels, 2)),
    _at("dwconv", NECK_DOWNSAMPLERS, lambda channels: DWConv(channels, channels, 3, 2)),
    _at("ghostconv", NECK_DOWNSAMPLERS, lambda channels: GhostConv(channels, channels, 3, 2)),
)
VARIANTS = (
    Variant("lams-yolo", "LAMS-YOLO (method 8)", ("mila", "adown", "shape-iou", "pp-lcnet")),
    Variant("lams-m", "LAMS method 1: MILA", ("mila",)),
    Variant("lams-a", "LAMS method 2: ADown", ("adown",)),
    Variant("lams-a3", "LAMS method 3: ADown with 3×3", ("adown-3x3",)),
    Variant("lams-l", "LAMS method 4: PP-LCNet", ("pp-lcnet",)),
    Variant("lams-ma", "LAMS method 5: MILA, ADown", ("mila", "adown")),
    Variant("lams-ml", "LAMS method 6: MILA, PP-LCNet", ("mila", "pp-lcnet")),
    Variant("lams-mas", "LAMS method 7: MILA, ADown, Shape-IoU", ("mila", "adown", "shape-iou")),
    Variant("lams-c3ghost", "LAMS lightweight rival: C3Ghost", ("c3ghost",)),
    Variant("lams-dwconv", "LAMS lightweight rival: DWConv", ("dwconv",)),
    Variant("lams-ghostconv", "LAMS lightweight rival: GhostConv", ("ghostconv",)),
)
