"""Training one model and storing the result."""

from dataclasses import replace
from pathlib import Path

import torch

from skypicket.config.settings import TrainSettings
from skypicket.data.dataset import Dataset
from skypicket.models.network import Network
from skypicket.models.storage import save_network
from skypicket.models.trained import CHECKPOINT, CURVES, TRAINING_RECORD, write_seen_images
from skypicket.progress import say
from skypicket.records import Record, digest_of, write_csv, write_json
from skypicket.training.checkpoint import Checkpoint
from skypicket.training.cwd import Teacher
from skypicket.training.launch import run_job
from skypicket.training.loop import Job, MetricLog
from skypicket.training.plan import Plan, make_plan
from skypicket.training.warm_start import inherit, read_parent


def train_model(
    name: str,
    dataset: Dataset,
    settings: TrainSettings,
    out: Path,
    *,
    scratch: Path,
    code_hash: str,
    log: MetricLog,
    weights: Path | None = None,
) -> Record:
    """Train `name` into `out`, resuming from `scratch` if the same job was cut short there."""
    torch.manual_seed(settings.seed)
    network = Network(name, dataset.classes)
    plan = make_plan(dataset, settings, network.multiscale)
    say(f"Training {name}: {plan}, with seed {settings.seed}.")
    parent = read_parent(weights) if weights else None
    if parent and parent.multiscale != network.multiscale:  # one setting serves every model in a run
        say(
            f"{name} starts from scratch: Picket and YOLO share no weights, so {settings.weights} cannot fit.", "yellow"
        )
        parent, plan = None, replace(plan, settings=settings.model_copy(update={"weights": None}))
    if parent:
        say(f"{inherit(network, parent):.0%} of its weights come from {settings.weights}.")
    identity = {"code_hash": code_hash, "parent": parent.digest if parent else None}
    trained, record = fit(network, dataset, plan, out / CURVES, scratch=scratch, identity=identity, log=log)
    save_network(trained, out)
    write_json(out / TRAINING_RECORD, record)
    seen = {frame.digest for frame in dataset.frames if frame.split != "test"}
    write_seen_images(out, seen | (parent.seen_images if parent else set()))
    return record


def fit(
    network: Network,
    dataset: Dataset,
    plan: Plan,
    curves: Path,
    *,
    scratch: Path,
    identity: Record,
    log: MetricLog,
    teacher: Teacher | None = None,
) -> tuple[Network, Record]:
    """Returns a trained copy and its record, and writes its curves. `identity` is whatever else sets this job apart."""
    identity = {"model": network.name, "data_hash": dataset.digest, **identity, "settings": plan.settings.model_dump()}
    budget = [plan.batch, plan.steps, plan.seconds]  # other hardware can change these
    checkpoint = Checkpoint(scratch / CHECKPOINT, digest_of([identity, vars(plan.geometry), budget]))
    trained, state = run_job(Job(network, dataset, plan, checkpoint, teacher), log)
    curves.parent.mkdir(parents=True, exist_ok=True)
    write_csv(curves, state.curves)
    say(f"That took {state.step} steps and {state.seconds:.0f} s, and step {state.best_step} is kept.")
    return trained, identity | {
        "input_hw": plan.geometry.input_hw,
        "tile": plan.geometry.tile if plan.settings.sampling == "tiles" else None,
        "hardware": str(plan.hardware),
        "batch": plan.batch * plan.hardware.processes,
        "steps": state.step,
        "best_step": state.best_step,
        "seconds": round(state.seconds, 1),
    }
