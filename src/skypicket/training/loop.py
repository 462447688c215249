"""The training loop of one process."""

import math
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, distributed

from skypicket.data.dataset import Dataset
from skypicket.evaluation.predict import fair_sample
from skypicket.models.cpu import use_cores
from skypicket.models.network import Network
from skypicket.progress import progress_bar, say
from skypicket.records import Record
from skypicket.runtime.errors import SkypicketError
from skypicket.training.checkpoint import Checkpoint, State
from skypicket.training.cwd import Teacher
from skypicket.training.free_cores import FreeCores
from skypicket.training.learner import Learner, prefixed, under
from skypicket.training.loader import Batches
from skypicket.training.plan import Plan
from skypicket.training.scoring import mean_average_precisions, torch_detector

CHECKPOINT_SECONDS = 15.0
CURVE_POINTS = 100
MOST_VAL_FRAMES = 600
# Validation waits until training has seen this many times its pixels, which holds it near 5% of the time.
TRAINED_PER_VALIDATED_PIXEL = 7
GPU_VALIDATION_COST = 5  # times a CPU's, beside training: frames are decoded and scored one by one
MOST_VALIDATIONS = 40
MetricLog = Callable[[Record, int], None]


@dataclass(frozen=True)
class Job:
    network: Network
    dataset: Dataset
    plan: Plan
    checkpoint: Checkpoint
    teacher: Teacher | None = None


class TrainingLoop:
    """Every process learns; the first also validates, logs and saves."""

    def __init__(self, job: Job, rank: int, log: MetricLog) -> None:
        self.started = time.monotonic()
        self.job, self.plan, self.rank, self.log = job, job.plan, rank, log
        use_cores(self.plan.hardware.cores)
        self.free_cores = FreeCores()
        self.learner = Learner(deepcopy(job.network), job.plan, rank, job.teacher)
        self.val_frames = fair_sample(job.dataset.split("val"), MOST_VAL_FRAMES)
        self.state = State()
        self.best: dict[str, Tensor] = {}
        if saved := job.checkpoint.load():
            self.state, tensors = saved
            self.learner.restore(tensors)
            self.best = under("best", tensors)
            if rank == 0:
                say(f"Resuming {job.network.name} from step {self.state.step}.")
                for row in self.state.curves:  # the log is a new one
                    self._log(row)

    def run(self) -> tuple[Network, State]:
        """Train to the end of the budget, and return the averaged weights that did best on val."""
        state, plan = self.state, self.plan
        batches = Batches(self.job.dataset, plan, self.rank)
        batches.progress[0] = progress = self._progress(state.seconds)
        stream = batches.starting_at(state.step * plan.settings.accumulate, self.learner.scout)
        seconds_before, saved_at = state.seconds, time.monotonic()
        prepared = self._progress(seconds_before + saved_at - self.started) if state.step else 0.0
        losses: list[dict[str, Tensor]] = []
        with progress_bar(
            f"{'Distilling' if self.job.teacher else 'Training'} {self.job.network.name}", prepared
        ) as show:
            while progress < 1:
                batches.progress[0] = progress
                self._share_cores()
                self._seed_dropout()
                self.learner.settle_norms(state.step)
                losses.append(self.learner.step(stream, plan.learning_rate(progress)))
                state.step += 1
                state.seconds = self._agreed(seconds_before + time.monotonic() - self.started)
                state.starting_seconds = state.starting_seconds or state.seconds
                before, progress = progress, self._progress(state.seconds)
                self.learner.update_average(state.step, last=progress >= 1)
                if self.rank > 0:
                    losses.clear()
                    continue
                due = self._validation_due(progress)
                saving = progress >= 1 or time.monotonic() - saved_at >= CHECKPOINT_SECONDS
                if due or saving or int(progress * CURVE_POINTS) > int(before * CURVE_POINTS):
                    self._record(losses, plan.learning_rate(before), self._validate() if due else {})
                    losses.clear()
                if saving:
                    self.job.checkpoint.save(state, self.learner.tensors() | prefixed("best", self.best))
                    saved_at = time.monotonic()
                show(
                    progress, f"step {state.step}" + (f"  loss {state.curves[-1]['loss']:.2f}" if state.curves else "")
                )
        if self.best:
            self.learner.average.load_state_dict(self.best)
        state.best_step = state.best_step or state.step
        return self.learner.average.cpu(), state

    def _progress(self, seconds: float) -> float:
        return self.plan.progress(self.state.step, seconds, self.state.starting_seconds)

    def _share_cores(self) -> None:
        """A budget in steps keeps all its threads, as their number changes the rounding and so the weights."""
        if self.plan.seconds and not self.plan.hardware.cuda and self.plan.hardware.processes == 1:
            torch.set_num_threads(min(self.free_cores.count(), self.plan.hardware.cores))

    def _seed_dropout(self) -> None:
        seed = hash((self.plan.settings.seed, self.rank, self.state.step))
        (torch.cuda if self.plan.hardware.cuda else torch.default_generator).manual_seed(seed)

    def _agreed(self, seconds: float) -> float:
        """The first process's clock, so that all take the same rate and stop at the same step."""
        if self.plan.hardware.processes == 1 or self.plan.steps:
            return seconds
        clock = torch.tensor([seconds], device=self.learner.device)
        distributed.broadcast(clock, 0)
        return float(clock)

    def _validation_due(self, progress: float) -> bool:
        if self.plan.settings.keep == "last":
            return False
        if progress >= 1:
            return bool(self.best)  # with no earlier candidate there is nothing to choose
        steps = self.state.step - self.state.validated_step
        val_pixels = len(self.val_frames) * math.prod(self.plan.geometry.input_hw)
        cost = TRAINED_PER_VALIDATED_PIXEL * (GPU_VALIDATION_COST if self.plan.hardware.cuda else 1)
        affordable = steps * self.plan.pixels_per_step >= cost * val_pixels
        return affordable and steps / self.state.step * progress >= 1 / MOST_VALIDATIONS

    def _validate(self) -> Record:
        average, state, plan = self.learner.average, self.state, self.plan
        detector = torch_detector(average, plan.hardware, plan.geometry.input_hw)
        self._share_cores()
        scores = mean_average_precisions(detector, self.job.dataset, self.val_frames)
        state.validated_step = state.step
        if (fitness := scores["map50"] + scores["map50_95"]) >= state.best_fitness:
            state.best_fitness, state.best_step = fitness, state.step
            self.best = {name: tensor.clone() for name, tensor in average.state_dict().items()}
        return {"val_map50": scores["map50"], "val_map50_95": scores["map50_95"]}

    def _record(self, losses: list[dict[str, Tensor]], learning_rate: float, val: Record) -> None:
        terms = {name: float(torch.stack([loss[name] for loss in losses]).mean()) for name in losses[0]}
        if not math.isfinite(total := sum(terms.values())):
            raise SkypicketError(
                f"Training diverged by step {self.state.step}: the loss is {total}. "
                "Lower train.learning_rate, or set train.precision=float32."
            )
        point = {"loss": total, **terms, "learning_rate": learning_rate, **val}
        self.state.curves.append({"step": self.state.step, "seconds": round(self.state.seconds, 2), **point})
        self._log(self.state.curves[-1])

    def _log(self, row: Record) -> None:
        self.log({name: value for name, value in row.items() if name not in ("step", "seconds")}, row["step"])
