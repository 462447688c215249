"""Running a job in one process, or in several through torch's DistributedDataParallel."""

import pickle
import tempfile
import time
from collections.abc import Sequence
from multiprocessing import connection
from multiprocessing.process import BaseProcess
from pathlib import Path

import torch
from torch import distributed, multiprocessing
from torch.distributed.distributed_c10d import _abort_process_group

from skypicket.models.network import Network
from skypicket.orphans import exit_with_parent
from skypicket.progress import console
from skypicket.runtime.errors import SkypicketError
from skypicket.training.checkpoint import State
from skypicket.training.loop import Job, MetricLog, TrainingLoop


def run_job(job: Job, log: MetricLog) -> tuple[Network, State]:
    try:
        return TrainingLoop(job, 0, log).run() if job.plan.hardware.processes == 1 else _lead(job, log)
    except torch.OutOfMemoryError as error:
        raise SkypicketError(
            "The GPU ran out of memory. Lower train.batch, train.tile_size or train.image_size."
        ) from error


def _lead(job: Job, log: MetricLog) -> tuple[Network, State]:
    with tempfile.TemporaryDirectory() as temporary:
        folder, spawn = Path(temporary), multiprocessing.get_context("spawn")
        # The job travels by file, as a container's shared memory may be too small for the weights.
        (folder / "job").write_bytes(pickle.dumps(job))
        others = [spawn.Process(target=_follow, args=(folder, rank)) for rank in range(1, job.plan.hardware.processes)]
        for process in others:
            process.start()
        try:
            _wait_for_start(others, folder)
            return _run_rank(job, 0, folder, log)
        except RuntimeError as error:
            if connection.wait([process.sentinel for process in others], timeout=1):
                raise SkypicketError(f"A training process died. Run again to resume. ({error})") from error
            raise
        finally:
            for process in others:
                process.kill()
                process.join()
            if distributed.is_initialized():  # it failed, and NCCL's orderly end would wait for the dead
                (_abort_process_group if job.plan.hardware.cuda else distributed.destroy_process_group)()


def _wait_for_start(others: Sequence[BaseProcess], folder: Path) -> None:
    """The rendezvous would wait half an hour for a process that died while starting."""
    while len(list(folder.glob("started-*"))) < len(others):
        if not all(process.is_alive() for process in others):
            raise SkypicketError("A training process died while starting. Check memory, or set train.processes=1.")
        time.sleep(0.05)


def _follow(folder: Path, rank: int) -> None:
    exit_with_parent()
    console.quiet = True
    job = pickle.loads((folder / "job").read_bytes())
    (folder / f"started-{rank}").touch()
    _run_rank(job, rank, folder, lambda _point, _step: None)


def _run_rank(job: Job, rank: int, folder: Path, log: MetricLog) -> tuple[Network, State]:
    hardware = job.plan.hardware
    if hardware.cuda:
        torch.cuda.set_device(rank)
    backend = "nccl" if hardware.cuda else "gloo"
    distributed.init_process_group(backend, (folder / "rendezvous").as_uri(), world_size=hardware.processes, rank=rank)
    result = TrainingLoop(job, rank, log).run()
    distributed.barrier()
    distributed.destroy_process_group()  # NCCL needs every process to take part
    return result
