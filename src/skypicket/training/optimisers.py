"""The optimisers."""

from collections import defaultdict
from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn

from skypicket.config.settings import TrainSettings
from skypicket.models.network import Network
from skypicket.models.replay import Replayer

SECOND_BETA = 0.99
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # Muon's published coefficients
NEWTON_SCHULZ_ROUNDS = 4
UPDATE_RMS = 0.2  # AdamW's typical update size, so that both share one learning rate


def make_optimiser(network: Network, settings: TrainSettings, half: torch.dtype | None) -> torch.optim.Optimizer:
    convolutions = [
        module for module in network.modules() if isinstance(module, nn.Conv2d) and module.weight.requires_grad
    ]
    kernels = {id(module.weight) for module in convolutions}
    others = [p for p in network.parameters() if p.requires_grad and id(p) not in kernels]
    groups: list[dict[str, Any]] = [
        {"params": [module.weight for module in convolutions], "weight_decay": settings.weight_decay},
        {"params": others, "weight_decay": 0.0},
    ]
    if settings.optimizer == "sgd":
        return torch.optim.SGD(groups, settings.learning_rate, settings.momentum, nesterov=True, foreach=True)
    # Muon suits the hidden layers that mix channels: not the stem, depthwise filters or the head's outputs.
    hidden = [module.weight for module in convolutions[1:] if module.groups == 1 and module.bias is None]
    return Muon(
        groups,
        settings,
        hidden if settings.optimizer == "muon" else [],
        torch.bfloat16 if half == torch.bfloat16 else torch.float32,
    )


class Muon(torch.optim.AdamW):
    """AdamW, except that each `hidden` kernel moves by its orthogonalised momentum. PyTorch's Muon takes no kernels."""

    def __init__(
        self, groups: list[dict[str, Any]], settings: TrainSettings, hidden: list[Tensor], dtype: torch.dtype
    ) -> None:
        super().__init__(groups, settings.learning_rate, betas=(settings.momentum, SECOND_BETA), fused=True)
        self._step_supports_amp_scaling = False  # so the scaler skips a step that overflowed, Muon's part included
        self.dtype = dtype
        self._replay = Replayer()
        self.by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        for kernel in hidden:
            self.by_shape[kernel.shape].append(kernel)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        if self.by_shape:
            self._move_hidden()
        super().step(closure)

    def _move_hidden(self) -> None:
        group = self.param_groups[0]
        beta = group["betas"][0]
        hidden, gradients = [kernel for kernels in self.by_shape.values() for kernel in kernels], []
        for kernel in hidden:
            assert kernel.grad is not None
            if not self.state[kernel]:
                self.state[kernel]["momentum"] = torch.zeros_like(kernel)
            gradients.append(kernel.grad)
            kernel.grad = None  # AdamW skips it
        momenta = [self.state[kernel]["momentum"] for kernel in hidden]
        torch._foreach_lerp_(momenta, gradients, 1 - beta)
        torch._foreach_lerp_(gradients, momenta, beta)
        torch._foreach_mul_(hidden, 1 - group["lr"] * group["weight_decay"])
        for shape, updates in self._replay(self._orthogonalised, *gradients).items():
            rate = group["lr"] * UPDATE_RMS * max(shape[0], shape[1:].numel()) ** 0.5
            torch._foreach_sub_(self.by_shape[shape], updates, alpha=rate)

    def _orthogonalised(self, *directions: Tensor) -> dict[torch.Size, tuple[Tensor, ...]]:
        """By shape, and channels-last as the kernels are."""
        updates = {}
        for shape, alike in groupby(directions, Tensor.size):
            stacked = torch.stack([direction.permute(0, 2, 3, 1) for direction in alike]).contiguous()
            matrices = orthogonalise(stacked.flatten(2), self.dtype)
            updates[shape] = stacked.copy_(matrices.view_as(stacked)).permute(0, 1, 4, 2, 3).unbind()
        return updates


def orthogonalise(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """Bring the singular values of each of (count, rows, columns) near 1, keeping the singular vectors."""
    tall = matrices.shape[1] > matrices.shape[2]
    x: Tensor = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(dtype)
    x = x.mT.contiguous() if tall else x
    a, b, c = NEWTON_SCHULZ
    for _ in range(NEWTON_SCHULZ_ROUNDS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.mT if tall else x
