"""Grad-CAM: where a network finds the evidence for its detections."""

import math

import torch
from torch.nn import functional as F

from skypicket.models.network import Network, as_input
from skypicket.runtime.images import Floats, Image


def grad_cam(network: Network, frame: Image, threshold: float, class_id: int | None = None) -> Floats:
    """A (height, width) map from 0 to 1 for one letterboxed frame, summed over the head's three inputs.

    It explains the scores that reach `threshold`, or the best one if none does. Gradients are not averaged over the
    map as they are for a classifier, since that lights up everything that resembles the object.
    """
    rgb = torch.from_numpy(frame)[None].flip(3)
    _, raw = network.eval()(as_input(rgb).requires_grad_())
    logits = raw["scores"][0] if class_id is None else raw["scores"][0, class_id]
    cutoff = min(math.log(max(threshold, 1e-6) / max(1 - threshold, 1e-6)), float(logits.detach().max()))
    gradients = torch.autograd.grad(logits[logits >= cutoff].sum(), raw["feats"])
    maps = [
        (gradient * features.detach()).sum(1, keepdim=True).relu()
        for gradient, features in zip(gradients, raw["feats"], strict=True)
    ]
    heat = torch.stack([F.interpolate(level, frame.shape[:2], mode="bilinear") for level in maps]).sum(0)[0, 0]
    scaled: Floats = (heat / heat.max().clamp(min=1e-12)).numpy()
    return scaled
