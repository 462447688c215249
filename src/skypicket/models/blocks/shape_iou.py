"""Shape-IoU as the box loss. The assigner and the distribution focal loss stay as they are."""

from typing import Any

import torch
from torch import Tensor
from ultralytics.utils.loss import BboxLoss

EPSILON = 1e-7


def shape_iou_loss(boxes: Tensor, targets: Tensor, scale: float) -> Tensor:
    """One value for each of (n, 4) xyxy pairs. At `scale` 0, width and height weigh the same.

    The fourth power and the crossed weights follow Shape-IoU's own code, not LAMS-YOLO's restatement.
    """
    size, target_size = ((xyxy[:, 2:] - xyxy[:, :2]).clamp(min=EPSILON) for xyxy in (boxes, targets))
    low, high = torch.minimum(boxes, targets), torch.maximum(boxes, targets)
    overlap = (low[:, 2:] - high[:, :2]).clamp(min=0).prod(1)
    iou = overlap / (size.prod(1) + target_size.prod(1) - overlap + EPSILON)
    weights = (2 * target_size**scale / (target_size**scale).sum(1, keepdim=True)).flip(1)
    offset = (boxes[:, :2] + boxes[:, 2:] - targets[:, :2] - targets[:, 2:]) / 2
    distance = (weights * offset**2).sum(1) / (((high[:, 2:] - low[:, :2]) ** 2).sum(1) + EPSILON)
    misfit = weights * (size - target_size).abs() / torch.maximum(size, target_size)
    loss: Tensor = 1 - iou + distance + ((1 - (-misfit).exp()) ** 4).sum(1) / 2
    return loss


class ShapeIouLoss(BboxLoss):
    def __init__(self, reg_max: int, scale: float) -> None:
        super().__init__(reg_max)
        self.scale = scale

    def forward(self, *arguments: Any) -> tuple[Tensor, Tensor]:
        _, boxes, _, targets, target_scores, score_sum, assigned, *_ = arguments
        losses = shape_iou_loss(boxes[assigned], targets[assigned], self.scale)
        return (losses * target_scores[assigned].sum(-1)).sum() / score_sum, super().forward(*arguments)[1]
