"""The one network class, built from a variant."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from ultralytics.cfg import get_cfg
from ultralytics.nn.tasks import DetectionModel
from ultralytics.utils.loss import BboxLoss, v8DetectionLoss
from ultralytics.utils.torch_utils import initialize_weights

from skypicket.models.blocks.centre_loss import centre_loss
from skypicket.models.picket import CentreHead
from skypicket.models.registry import PARTS, find_variant


class Network(DetectionModel):
    """Takes (batch, 3, height, width) RGB from 0 to 1. In training mode it gives the head's raw outputs."""

    model: Any

    def __init__(self, name: str, classes: Sequence[str]) -> None:
        variant = find_variant(name)
        if variant.layers:
            nn.Module.__init__(self)
            self.model = variant.layers(len(classes))
            self.save = self.head.f
        else:  # the stock layers are drawn first, so under one seed all variants start alike wherever they are alike
            super().__init__(f"{variant.base}.yaml", nc=len(classes), verbose=False)
        self.name = name
        self.classes = tuple(classes)
        self.args = get_cfg()  # the loss reads its gains here
        self.box_loss: Callable[[int], BboxLoss] = BboxLoss
        # The runtime applies NMS to the one-to-many head. The NMS-free twin of YOLO26 and YOLOv10 learns from
        # detached features, so dropping it saves time and changes nothing that ships.
        self.end2end = False
        self.head.fuse()
        for part in variant.parts:
            with torch.random.fork_rng(devices=[]):  # a part starts alike whatever other parts there are
                torch.default_generator.manual_seed((torch.initial_seed() + zlib.crc32(part.encode())) % 2**32)
                PARTS[part].apply(self)
        initialize_weights(self)
        self.strides: list[float] = self.head.stride.tolist()  # reading the tensor would wait for the GPU

    @property
    def head(self) -> Any:
        return self.model[-1]

    @property
    def multiscale(self) -> bool:
        """Whether it learns small objects only, and finds large ones in shrunken copies of the frame."""
        return isinstance(self.head, CentreHead)

    def init_criterion(self) -> Any:
        """It gives the loss terms times the batch size, and the terms by name."""
        if self.multiscale:
            return centre_loss
        criterion = v8DetectionLoss(self)
        criterion.bbox_loss = self.box_loss(self.head.reg_max)
        # Targets are divided by IoU⁶ plus this. The usual 1e-9 swamps a tiny object's, which is never learned.
        criterion.assigner.eps = 1e-30
        return criterion


def in_float32(outputs: dict[str, Any]) -> dict[str, Any]:
    """The head's raw outputs for the loss or for decoding, which 16 bits would blur."""
    grids = [features[:, :0].float() for features in outputs["feats"]]  # anchors take their shape and type from these
    return {"boxes": outputs["boxes"].float(), "scores": outputs["scores"].float(), "feats": grids}


def as_input(frames: Tensor) -> Tensor:
    """(batch, height, width, 3) uint8 becomes channels-last (batch, 3, height, width) from 0 to 1."""
    return (frames.to(torch.float32) * (1 / 255)).permute(0, 3, 1, 2)
