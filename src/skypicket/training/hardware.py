"""How to use the hardware that is here."""

from dataclasses import dataclass

import torch

from skypicket.config.settings import TrainSettings
from skypicket.runtime.errors import UsageError
from skypicket.runtime.host import usable_cores


@dataclass(frozen=True)
class Hardware:
    cuda: bool
    processes: int
    cores: int  # for each process
    half: torch.dtype | None  # the 16-bit type to mix in, if one is faster here

    def device(self, rank: int) -> torch.device:
        return torch.device("cuda", rank) if self.cuda else torch.device("cpu")

    @property
    def loader_workers(self) -> int:
        """On a CPU the cores are busy anyway, and a worker only takes one from the network."""
        return min(self.cores - 1, 8) if self.cuda else 0

    def __str__(self) -> str:
        kind = f"{self.processes} × {torch.cuda.get_device_name()}" if self.cuda else "CPU"
        precision = str(self.half or torch.float32).removeprefix("torch.")
        cores = self.cores * self.processes
        return f"{kind}, {cores} {'core' if cores == 1 else 'cores'}, {precision}"


def find_hardware(settings: TrainSettings) -> Hardware:
    gpus = torch.cuda.device_count() if settings.device != "cpu" and torch.cuda.is_available() else 0
    if settings.device == "cuda" and not gpus:
        raise UsageError("train.device is cuda, but PyTorch sees no GPU. Check the driver, or set train.device=auto.")
    processes = max(gpus, 1) if settings.processes == "auto" else settings.processes
    if gpus and processes > gpus:
        raise UsageError(f"train.processes is {processes}, but there are only {gpus} GPUs. Lower it or set it to auto.")
    half = None if settings.precision == "float32" else _fast_half_type(cuda=gpus > 0)
    return Hardware(gpus > 0, processes, max(usable_cores() // processes, 1), half)


def _fast_half_type(cuda: bool) -> torch.dtype | None:
    if cuda:
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    # Without these instructions bfloat16 is emulated, and slower than float32.
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else None
