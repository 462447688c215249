"""A training job with every `auto` decided."""

import math
from dataclasses import dataclass

from skypicket.config.settings import TrainSettings
from skypicket.data.dataset import Dataset
from skypicket.data.geometry import REACH_PX, Geometry, plan_geometry
from skypicket.runtime.errors import UsageError
from skypicket.runtime.host import memory_limit
from skypicket.training.hardware import Hardware, find_hardware

FINAL_RATE = 0.01  # of the peak
CPU_BATCH_PIXELS = 400_000
GPU_BATCH_PIXELS = 2_000_000
SMALLEST_AUTO_BATCH = 4


@dataclass(frozen=True)
class Plan:
    settings: TrainSettings
    hardware: Hardware
    geometry: Geometry
    batch: int  # tiles or frames per pass, in each process
    pixels_per_step: int
    steps: int | None
    seconds: float | None
    cache_bytes: float  # for each process
    multiscale: bool

    def progress(self, step: int, seconds: float, starting_seconds: float = 0.0) -> float:
        """The share of the schedule that is done. It begins after `starting_seconds`, lest decoding eat the warm-up."""
        if self.steps:
            return step / self.steps
        assert self.seconds
        return 1.0 if seconds >= self.seconds else (seconds - starting_seconds) / (self.seconds - starting_seconds)

    def learning_rate(self, progress: float) -> float:
        settings = self.settings
        decay = 1 - progress if settings.schedule == "linear" else (1 + math.cos(math.pi * progress)) / 2
        warmth = min(progress / settings.warmup, 1.0) if settings.warmup else 1.0
        return settings.learning_rate * max(warmth, FINAL_RATE) * (FINAL_RATE + (1 - FINAL_RATE) * decay)

    def __str__(self) -> str:
        height, width = self.geometry.input_hw
        budget = f"{self.steps} steps" if self.steps else f"{(self.seconds or 0) / 60:g} minutes"
        samples = f"{self.geometry.tile} px tiles" if self.settings.sampling == "tiles" else "whole frames"
        return f"{budget} on {samples}, for {width}×{height} input ({self.hardware})"


def make_plan(dataset: Dataset, settings: TrainSettings, multiscale: bool = False) -> Plan:
    hardware = find_hardware(settings)
    frames = dataset.split("train")
    geometry = plan_geometry(frames, settings, hardware.cuda, multiscale)
    if multiscale and settings.tile_size != "auto" and 2 * geometry.tile < min(REACH_PX, max(geometry.input_hw)):
        raise UsageError(f"train.tile_size is too small for Picket's objects of up to {REACH_PX} px. Set it to auto.")
    tiled = settings.sampling == "tiles"
    sample_pixels = (geometry.tile if tiled else max(geometry.input_hw)) ** 2
    batch = settings.batch
    if batch == "auto":
        pixels = GPU_BATCH_PIXELS * hardware.processes if hardware.cuda else CPU_BATCH_PIXELS
        batch = max(pixels // sample_pixels, SMALLEST_AUTO_BATCH)
    per_canvas = geometry.grid**2 if tiled else 1
    own_batch = math.ceil(batch / hardware.processes / per_canvas) * per_canvas
    per_step = own_batch * hardware.processes * settings.accumulate
    steps = math.ceil(settings.epochs * len(frames) / per_step) if settings.epochs else settings.steps
    seconds = None if steps else 60 * (settings.minutes or (20 if hardware.cuda else 10))
    memory = memory_limit() / 3 if settings.cache_gb == "auto" else settings.cache_gb * 2**30
    cache_bytes = memory / hardware.processes
    return Plan(
        settings, hardware, geometry, own_batch, per_step * sample_pixels, steps, seconds, cache_bytes, multiscale
    )
