"""One optimisation step, and the state that it changes."""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from skypicket.models.network import Network, as_input, in_float32
from skypicket.models.picket import CELL
from skypicket.models.replay import Replayer
from skypicket.runtime.images import Floats, Image
from skypicket.training.batch import WHOLE_FRAMES, Batch
from skypicket.training.cwd import Teacher, channel_wise_loss
from skypicket.training.optimisers import make_optimiser
from skypicket.training.plan import Plan
from skypicket.training.recorded_pass import RecordedPass

MAX_GRADIENT_NORM = 10.0
NORM_MOMENTUM = 0.03  # as in ultralytics
AVERAGE_EVERY = 4  # steps
AVERAGE_SPAN = 0.05  # of the steps so far


class Learner:
    """Holds the live network, its optimiser, and the moving average of its weights that is scored and kept."""

    def __init__(self, network: Network, plan: Plan, rank: int, teacher: Teacher | None = None) -> None:
        self.plan, self.teacher = plan, teacher
        self.device = plan.hardware.device(rank)
        self.network = network.to(self.device, memory_format=torch.channels_last).train()
        self.average: Network = deepcopy(self.network).eval().requires_grad_(False)
        self._teach = teacher.features(self.device) if teacher else None
        self.criterion = self.network.init_criterion()
        self.parameters = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        self.optimiser = make_optimiser(self.network, plan.settings, plan.hardware.half)
        self.scaler = torch.amp.GradScaler(self.device.type, enabled=plan.hardware.half == torch.float16)
        self.forward = self.network
        if plan.hardware.processes > 1:
            self.forward = DistributedDataParallel(self.network, gradient_as_bucket_view=True)
        self._replay = Replayer(partial(RecordedPass, self.parameters))
        self._settling = False
        self._norms = [module for module in network.modules() if isinstance(module, nn.BatchNorm2d)]
        self._live, self._averaged = (
            [tensor for tensor in model.state_dict().values() if tensor.is_floating_point()]
            for model in (self.network, self.average)
        )

    def step(self, batches: Iterator[Batch], learning_rate: float) -> dict[str, Tensor]:
        """Returns the last pass's loss terms."""
        for _ in range(self.plan.settings.accumulate):
            loss, terms = self.loss(next(batches))
            # Ultralytics' loss is a sum over the batch, and DDP averages over processes.
            self.scaler.scale(loss * self.plan.hardware.processes).backward()
            del loss  # its autograd graph would keep the next pass from being recorded
        for group in self.optimiser.param_groups:
            group["lr"] = learning_rate
        self.scaler.unscale_(self.optimiser)
        nn.utils.clip_grad_norm_(self.parameters, MAX_GRADIENT_NORM, foreach=True)
        self.scaler.step(self.optimiser)
        self.scaler.update()
        self.optimiser.zero_grad()
        return terms

    def loss(self, batch: Batch) -> tuple[Tensor, dict[str, Tensor]]:
        """Of a batch that is on the network's device."""
        frames, tiles = batch["frames"], WHOLE_FRAMES not in batch
        for norm in self._norms:  # a frame or two of sky would give other statistics than the ones that ship
            norm.training = tiles
        direct = self._settling or self.plan.hardware.processes > 1  # a replay would fix the momentum, and skip DDP
        boxes, scores, gap, *grids = self._pass(frames) if direct else self._replay(self._pass, frames, mode=tiles)
        losses, terms = self.criterion({"boxes": boxes, "scores": scores, "feats": grids}, batch)
        if not self.teacher:
            return losses.sum(), terms
        imitation = self.teacher.weight * gap
        return losses.sum() + imitation * len(frames), terms | {"cwd_loss": imitation.detach()}

    def _pass(self, frames: Tensor) -> tuple[Tensor, ...]:
        """Boxes, scores, how far the features are from the teacher's, and each level's grid."""
        half, inputs = self.plan.hardware.half, as_input(frames)
        with torch.autocast(self.device.type, half, enabled=half is not None):
            outputs = self.forward(inputs)
            taught = self._teach(inputs) if self._teach else []
        raw, gap = in_float32(outputs), inputs.new_zeros(())
        if self.teacher:
            gap = channel_wise_loss(outputs["feats"], taught, self.teacher.temperature)
        return raw["boxes"], raw["scores"], gap, *(grid.detach() for grid in raw["feats"])

    @torch.no_grad()
    def scout(self, image: Image) -> Floats:
        """The live network's best score in each cell of a BGR picture."""
        for norm in self._norms:
            norm.training = False
        padded = cv2.copyMakeBorder(image, 0, -image.shape[0] % CELL, 0, -image.shape[1] % CELL, cv2.BORDER_REPLICATE)
        rgb = torch.from_numpy(cv2.cvtColor(padded, cv2.COLOR_BGR2RGB))[None].to(self.device)
        half = self.plan.hardware.half
        with torch.autocast(self.device.type, half, enabled=half is not None):
            raw = self.forward(as_input(rgb))  # under DDP this shares the first process's BatchNorm statistics
        best: Floats = raw["scores"][0].float().amax(dim=0).sigmoid().view(raw["feats"][0].shape[2:]).cpu().numpy()
        return np.nan_to_num(best)  # the loop reports a network that has diverged

    def settle_norms(self, step: int) -> None:
        """From scratch, forget BatchNorm's initial statistics at once: a trace of them silences a short run."""
        if not self.plan.settings.weights:
            momentum = max(NORM_MOMENTUM, 2 / (step + 2))
            self._settling = momentum > NORM_MOMENTUM
            for norm in self._norms:
                norm.momentum = momentum

    def update_average(self, step: int, last: bool) -> None:
        if step % AVERAGE_EVERY == 0 or last:
            torch._foreach_lerp_(self._averaged, self._live, min(AVERAGE_EVERY / (AVERAGE_SPAN * step), 1.0))

    def tensors(self) -> dict[str, Tensor]:
        moments = {
            f"{index}.{name}": value
            for index, state in self.optimiser.state_dict()["state"].items()
            for name, value in state.items()
        }
        return (
            prefixed("network", self.network.state_dict())
            | prefixed("average", self.average.state_dict())
            | prefixed("optimiser", moments)
            | prefixed("scaler", {name: torch.tensor(value) for name, value in self.scaler.state_dict().items()})
        )

    def restore(self, tensors: dict[str, Tensor]) -> None:
        self.network.load_state_dict(under("network", tensors))
        self.average.load_state_dict(under("average", tensors))
        if scaling := under("scaler", tensors):  # only float16 has one
            self.scaler.load_state_dict({name: value.item() for name, value in scaling.items()})
        parameters = [parameter for group in self.optimiser.param_groups for parameter in group["params"]]
        for key, value in under("optimiser", tensors).items():
            index, name = key.split(".")
            parameter = parameters[int(index)]
            # Fused optimisers walk raw memory, so a moment must be laid out as its parameter is.
            restored = value.to(self.device) if name == "step" else torch.empty_like(parameter).copy_(value)
            self.optimiser.state[parameter][name] = restored


def prefixed(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}/{name}": tensor for name, tensor in tensors.items()}


def under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.partition("/")[2]: tensor for name, tensor in tensors.items() if name.startswith(f"{prefix}/")}
