"""Grad-CAM: where a network finds the evidence for its detections."""

import torch
from torch.nn import functional as F

from skypicket.models.deployed import looks
from skypicket.models.network import Network, as_input
from skypicket.runtime.images import Floats, Image


def grad_cam(network: Network, frame: Image, threshold: float, class_id: int | None = None) -> Floats:
    """A (height, width) map from 0 to 1 for one letterboxed frame, summed over the maps that the head reads.

    It explains the scores that reach `threshold`, or the best one if none does. Gradients are not averaged over the
    map as they are for a classifier, since that lights up everything that resembles the object.
    """
    x = as_input(torch.from_numpy(frame)[None].flip(3)).requires_grad_()
    raws, found = zip(*looks(network.eval(), x), strict=True)
    classes = slice(None) if class_id is None else slice(class_id, class_id + 1)
    logits, scores = torch.cat([raw["scores"] for raw in raws], dim=2)[0, classes], torch.cat(found, 2)[0, 4:][classes]
    levels = [features for raw in raws for features in raw["feats"]]
    gradients = torch.autograd.grad(logits[scores >= scores.max().clamp(max=threshold)].sum(), levels)
    maps = [
        (gradient * features.detach()).sum(1, keepdim=True).relu()
        for gradient, features in zip(gradients, levels, strict=True)
    ]
    heat = torch.stack([F.interpolate(level, frame.shape[:2], mode="bilinear") for level in maps]).sum(0)[0, 0]
    scaled: Floats = (heat / heat.max().clamp(min=1e-12)).numpy()
    return scaled
