"""Feeding batches to one training process."""

import gc
import math
import shutil
import sys
from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch.utils import data

from skypicket.data.dataset import Dataset
from skypicket.training.batch import Batch, Sampler, joined
from skypicket.training.frames import FrameStore
from skypicket.training.mosaics import MosaicSampler
from skypicket.training.multiscale import MultiscaleSampler, Scout
from skypicket.training.places import Places
from skypicket.training.plan import Plan
from skypicket.training.tiles import TileSampler

BATCHES_PER_WORKER = 3  # two waiting and one being handed over


class Batches(data.Dataset[Batch]):
    """Each batch is seeded by its number, so a resumed run sees what an unbroken one would."""

    def __init__(self, dataset: Dataset, plan: Plan, rank: int) -> None:
        self.plan, self.rank = plan, rank
        self.progress = torch.zeros(1, dtype=torch.float64)  # set by the loop, for budgets in minutes
        self.workers = workers = min(
            plan.hardware.loader_workers, _batches_in_shared_memory(plan) // BATCHES_PER_WORKER
        )
        seed = plan.settings.seed
        cv2.setNumThreads(1)  # tiles are too small to share out
        store = FrameStore(dataset, plan.geometry.input_hw, plan.cache_bytes)
        if store.holds_all:
            store.preload(plan.hardware.cores)  # before the workers fork, so that they share it
        elif workers:
            store = FrameStore(dataset, plan.geometry.input_hw, plan.cache_bytes / (workers + plan.multiscale))
        self.places = Places(store, seed, plan.seconds)
        self.sampler: Sampler
        if plan.settings.sampling == "frames":
            self.sampler = MosaicSampler(store, plan.batch, seed, rank, plan.hardware.processes)
        elif plan.multiscale:
            self.sampler = MultiscaleSampler(self.places, plan.geometry, plan.batch)
        else:
            self.sampler = TileSampler(self.places, plan.geometry, plan.batch, plan.settings.frames_share)

    def __getitem__(self, number: int) -> Batch:
        rng = np.random.default_rng([self.plan.settings.seed, self.rank, number])
        return self.sampler.batch(number, rng, self._move_to(number))

    def starting_at(self, first: int, scout: Scout) -> Iterator[Batch]:
        """Batches on this process's device. Mining needs the live network, so it is not left to the workers."""
        for number, batch in enumerate(map(self._on_device, self._prepared(first)), first):
            if isinstance(self.sampler, MultiscaleSampler):
                rng = np.random.default_rng([self.plan.settings.seed, self.rank, number, 1])
                self._move_to(number)
                yield joined(batch, self._on_device(self.sampler.mined(rng, scout)))
            else:
                yield batch

    def _move_to(self, number: int) -> float:
        """Returns the progress at that batch."""
        steps, step = self.plan.steps, number // self.plan.settings.accumulate
        progress = step / steps if steps else float(self.progress)
        self.places.slide(number, progress)
        return progress

    def _on_device(self, batch: Batch) -> Batch:
        device = self.plan.hardware.device(self.rank)
        return {key: value.to(device, non_blocking=True) for key, value in batch.items()}

    def _prepared(self, number: int) -> Iterator[Batch]:
        if not self.workers:
            return map(self.__getitem__, range(number, sys.maxsize))
        self.progress.share_memory_()
        gc.collect()  # a forked worker would abort on freeing a CUDA graph that it had inherited as garbage
        loader = data.DataLoader(
            self,
            batch_size=None,
            sampler=range(number, sys.maxsize),
            num_workers=self.workers,
            pin_memory=torch.cuda.is_available(),
            multiprocessing_context="fork",
        )
        return iter(loader)


def _batches_in_shared_memory(plan: Plan) -> int:
    """Workers pass batches through /dev/shm, and a container's is only 64 MB unless it was given more."""
    if not plan.hardware.loader_workers:
        return 0
    largest = plan.pixels_per_step // plan.settings.accumulate + plan.hardware.processes * math.prod(
        plan.geometry.input_hw
    )
    return shutil.disk_usage("/dev/shm").free // (3 * largest)
