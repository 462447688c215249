"""A network's forward and backward passes as two CUDA graphs, with the loss left to run between them."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from skypicket.models.replay import Recording, Work


class RecordedPass:
    """Stands in for `work`, which gives a tuple of tensors. No earlier pass's autograd graph may still be alive.

    PyTorch's `make_graphed_callables` fails if another thread uses the GPU, and its gradients cannot be accumulated.
    """

    def __init__(self, parameters: Sequence[Tensor], work: Work, inputs: Sequence[Tensor]) -> None:
        self.parameters = parameters
        self.forward = Recording(work, inputs)
        outputs = self.forward.output
        self.learned = [index for index, output in enumerate(outputs) if output.requires_grad]
        ends = [outputs[index] for index in self.learned]
        self.backward = Recording(lambda *slopes: torch.autograd.grad(ends, parameters, slopes), ends, self.forward)
        self.forward.output = [output.detach() for output in outputs]

    def __call__(self, *inputs: Tensor) -> Any:
        return _Replayed.apply(self, inputs, *self.parameters)


class _Replayed(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, recorded: RecordedPass, inputs: Sequence[Tensor], *_: Tensor) -> tuple[Tensor, ...]:
        context.recorded = recorded
        outputs = tuple(output.detach() for output in recorded.forward(*inputs))
        context.mark_non_differentiable(*(each for index, each in enumerate(outputs) if index not in recorded.learned))
        return outputs

    @staticmethod
    def backward(context: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        recorded = context.recorded
        gradients = recorded.backward(*(slopes[index] for index in recorded.learned))
        return None, None, *torch._foreach_mul(gradients, 1)  # copies, as the next replay overwrites them
