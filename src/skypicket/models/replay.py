"""CUDA graphs. These networks are so small that launching their kernels one by one takes longer than running them."""

import gc
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from skypicket.progress import say

RECORDED_AT_CALL = 4  # the calls before it choose kernels and fill caches, which cannot be recorded
Work = Callable[..., Any]


class Recording:
    """The kernels of one call of `work`, which must not wait for the GPU. Each replay overwrites the last's output."""

    def __init__(self, work: Work, inputs: Sequence[Tensor], after: Recording | None = None) -> None:
        self.inputs = [tensor.detach().clone() for tensor in inputs]
        self.graph = torch.cuda.CUDAGraph()
        self.stream: Any = after.stream if after else torch.cuda.Stream()
        pool = after.graph.pool() if after else None
        gc.collect()  # freeing an older graph would break the recording
        # The loader's thread goes on pinning memory meanwhile, which the default mode forbids.
        with torch.cuda.graph(self.graph, pool, self.stream, capture_error_mode="thread_local"):
            self.output = work(*self.inputs)

    def __call__(self, *inputs: Tensor) -> Any:
        torch._foreach_copy_(self.inputs, inputs)
        self.graph.replay()
        return self.output


class Replayer:
    """Calls one function, and on a GPU replays the calls that keep recurring."""

    def __init__(self, record: Callable[[Work, Sequence[Tensor]], Work] = Recording) -> None:
        self.record = record
        self.calls: Counter[Hashable] = Counter()
        self.recordings: dict[Hashable, Work] = {}

    def __call__(self, work: Work, *inputs: Tensor, mode: Hashable = None) -> Any:
        """`mode` is whatever decides which kernels run, apart from the inputs' shapes."""
        if not inputs[0].is_cuda:
            return work(*inputs)
        kind = (mode, *(tensor.shape for tensor in inputs))
        self.calls[kind] += 1
        if self.calls[kind] == RECORDED_AT_CALL:
            if _has_room():
                self.recordings[kind] = self.record(work, inputs)
            else:
                _warn_once()
        return self.recordings.get(kind, work)(*inputs)


def _has_room() -> bool:
    """A recording keeps up to as much again as is in use, and a later batch of whole frames may need twice that."""
    return torch.cuda.mem_get_info()[0] > 2 * torch.cuda.memory_reserved()


@cache
def _warn_once() -> None:
    say("Too little GPU memory is free for CUDA graphs, so this may run more slowly.", "yellow")


def constant(table: Callable[..., np.ndarray], *arguments: Hashable, device: torch.device) -> Tensor:
    """A GPU keeps its copy, as an upload cannot be recorded. A CPU must not: an export would leave a fake tensor."""
    return _uploaded(table, arguments, device) if device.type == "cuda" else torch.from_numpy(table(*arguments))


@cache
def _uploaded(table: Callable[..., np.ndarray], arguments: tuple[Hashable, ...], device: torch.device) -> Tensor:
    return torch.from_numpy(table(*arguments)).to(device)
