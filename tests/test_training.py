import pickle
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from ultralytics import YOLO
from ultralytics.utils.tal import make_anchors

from skypicket.config.parsing import from_profile, with_overrides
from skypicket.config.settings import TrainSettings
from skypicket.models.network import Network, in_float32
from skypicket.runtime.bundle import WEIGHTS
from skypicket.runtime.errors import SkypicketError
from skypicket.training import free_cores, loop
from skypicket.training.batch import collate
from skypicket.training.frames import FrameStore
from skypicket.training.hardware import find_hardware
from skypicket.training.learner import Learner
from skypicket.training.loader import Batches
from skypicket.training.optimisers import orthogonalise
from skypicket.training.plan import make_plan
from skypicket.training.scoring import torch_detector
from skypicket.training.train import train_model
from skypicket.training.warm_start import inherit, read_parent

TINY = {"batch": 8, "image_size": 128, "tile_size": 64, "device": "cpu"}


class KilledError(Exception):
    pass


def train(dataset, folder, log=lambda point, step: None, settings=None, model="yolo11n", **changes):
    settings = settings or TrainSettings(**TINY | changes)
    record = train_model(model, dataset, settings, folder / "out", scratch=folder, code_hash="", log=log)
    return record, load_file(folder / "out" / WEIGHTS)


def same(first, second):
    return all(torch.equal(first[name], second[name]) for name in first)


def die_at(last_step):
    def log(point, step):
        if step == last_step:
            raise KilledError

    return log


@pytest.mark.parametrize(
    "settings", [{}, {"optimizer": "sgd"}, {"processes": 2}, {"model": "picket"}, {"model": "picket", "processes": 2}]
)
def test_a_resumed_run_ends_with_the_weights_and_curve_of_an_unbroken_one(
    settings, dataset, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    curve, resumed_curve = [], []
    _, unbroken = train(dataset, tmp_path / "a", lambda *point: curve.append(point), steps=6, **settings)
    with pytest.raises(KilledError):
        train(dataset, tmp_path / "b", die_at(4), steps=6, **settings)
    _, resumed = train(dataset, tmp_path / "b", lambda *point: resumed_curve.append(point), steps=6, **settings)
    assert "from step 3." in capsys.readouterr().err
    assert [step for _, step in curve] == [1, 2, 3, 4, 5, 6]
    assert resumed_curve == curve
    assert same(unbroken, resumed)


def test_a_resumed_float16_run_keeps_its_loss_scale(dataset):
    plan = make_plan(dataset, TrainSettings(**TINY, steps=1), multiscale=True)
    plan = replace(plan, hardware=replace(plan.hardware, half=torch.float16))
    killed, resumed = (Learner(Network("picket", dataset.classes), plan, 0) for _ in range(2))
    killed.scaler.scale(torch.ones(()))
    killed.scaler.update(128.0)
    resumed.restore(killed.tensors())
    assert resumed.scaler.get_scale() == 128


def test_other_settings_start_afresh_and_give_other_weights(dataset, tmp_path, capsys):
    _, first = train(dataset, tmp_path, steps=2)
    steps = []
    _, second = train(dataset, tmp_path, lambda point, step: steps.append(step), steps=2, seed=1)
    assert steps == [1, 2]
    assert "Resuming" not in capsys.readouterr().err
    assert not same(first, second)


def test_hardware_that_changes_the_number_of_steps_starts_afresh(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    settings, steps = TrainSettings(**TINY, epochs=1), []
    for budget in (4, 2):  # as when a second GPU doubles the batch
        plan = replace(make_plan(dataset, settings, multiscale=True), steps=budget)
        monkeypatch.setattr("skypicket.training.train.make_plan", lambda *_, plan=plan: plan)
        train(dataset, tmp_path, lambda point, step: steps.append(step), settings, "picket")
    assert steps == [1, 2, 3, 4, 1, 2]


def test_slow_decoding_leaves_the_warm_up_whole(dataset, tmp_path, monkeypatch):
    clock, rates = SimpleNamespace(now=0), []

    def taking(seconds, result=None):
        clock.now += seconds
        return result

    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(FrameStore, "preload", lambda *_: taking(19))
    monkeypatch.setattr(Learner, "step", lambda _, __, rate: rates.append(rate) or taking(1, {"loss": torch.ones(())}))
    record, _ = train(dataset, tmp_path, model="picket", minutes=1, warmup=0.25, keep="last")
    assert (record["seconds"], len(rates)) == (60, 41)
    assert rates.index(max(rates)) == 11


@pytest.mark.parametrize(("others", "free"), [(0, 4), (0.3, 4), (1, 3), (2.5, 1), (4, 1)])
def test_cores_that_other_programs_use_are_not_free(others, free, monkeypatch):
    clock = SimpleNamespace(now=0)

    def cpu_times(percpu):
        """Four cores that we may use, which share our one core's work, and a busy fifth."""
        return [SimpleNamespace(user=clock.now * load, system=0) for load in [(others + 1) / 4] * 4 + [1]]

    monkeypatch.setattr(free_cores, "os", SimpleNamespace(sched_getaffinity=lambda _: {0, 1, 2, 3}))
    monkeypatch.setattr(free_cores, "psutil", SimpleNamespace(cpu_times=cpu_times))
    monkeypatch.setattr(
        free_cores, "time", SimpleNamespace(monotonic=lambda: clock.now, process_time=lambda: clock.now)
    )
    cores = free_cores.FreeCores()
    clock.now = 2
    assert cores.count() == free


@pytest.mark.parametrize(("budget", "threads"), [({"minutes": 0.01}, 1), ({"steps": 1}, 2)], ids=str)
def test_only_a_budget_in_minutes_gives_up_cores(budget, threads, dataset, tmp_path, monkeypatch):
    monkeypatch.setattr("skypicket.training.hardware.usable_cores", lambda: 2)
    monkeypatch.setattr(free_cores.FreeCores, "count", lambda _: 1)
    seen = set()
    train(dataset, tmp_path, lambda *_: seen.add(torch.get_num_threads()), model="picket", **budget)
    assert seen == {threads}


def test_a_new_yolo_gets_a_target_for_a_tiny_object():
    network = Network("yolo11n", ["drone"])
    batch = collate([(np.zeros((64, 64, 3), np.uint8), np.zeros(1, np.int64), np.array([[25.0, 25, 31, 31]]))])
    criterion, targets = network.init_criterion(), []
    criterion.assigner.register_forward_hook(lambda _, __, assigned: targets.append(assigned[2].max()))
    criterion(in_float32(network(torch.rand(1, 3, 64, 64))), batch)
    assert targets[0] > 1e-3  # its IoU with the first, far too large, box


def test_two_processes_stop_together_on_a_time_budget(dataset, tmp_path):
    record, _ = train(dataset, tmp_path, minutes=0.05, processes=2)
    assert record["seconds"] >= 3
    assert record["steps"] >= 1


def test_the_step_that_did_best_on_val_is_kept(dataset, tmp_path, monkeypatch):
    snapshots = []

    def take_snapshot(network, *_):
        snapshots.append({name: tensor.clone() for name, tensor in network.state_dict().items()})

    monkeypatch.setattr(loop, "TRAINED_PER_VALIDATED_PIXEL", 0)
    monkeypatch.setattr(loop, "torch_detector", take_snapshot)
    monkeypatch.setattr(
        loop, "mean_average_precisions", lambda *_: {"map50": float(len(snapshots) == 4), "map50_95": 0}
    )
    record, weights = train(dataset, tmp_path, steps=8)
    assert record["best_step"] == 4
    assert same(weights, snapshots[3])
    assert not same(weights, snapshots[-1])


@pytest.mark.parametrize(("cuda", "times_val"), [(False, 7), (True, 35)])
def test_validation_waits_until_training_has_paid_for_it(cuda, times_val, dataset):
    plan = make_plan(dataset, TrainSettings(device="cpu"))
    run = loop.TrainingLoop.__new__(loop.TrainingLoop)
    run.val_frames = dataset.split("val")
    val_pixels = len(run.val_frames) * plan.geometry.input_hw[0] * plan.geometry.input_hw[1]
    run.plan = replace(plan, hardware=replace(plan.hardware, cuda=cuda), pixels_per_step=val_pixels)
    for step, due in [(times_val - 1, False), (times_val, True)]:
        run.state = loop.State(step=step)
        assert run._validation_due(0.5) == due


def test_divergence_stops_with_a_cure(dataset, tmp_path):
    with pytest.raises(SkypicketError, match="diverged"):
        train(dataset, tmp_path, steps=10, learning_rate=1e30, warmup=0)


def test_the_paper_profile_trains_with_the_papers_optimiser(dataset, tmp_path):
    settings = with_overrides(from_profile("paper"), ["train.steps=2", "train.batch=2", "train.image_size=128"]).train
    assert train(dataset, tmp_path, settings=settings)[0]["tile"] is None
    plan = make_plan(dataset, settings)
    learner = Learner(Network("yolo11n", dataset.classes), plan, 0)
    learner.step(Batches(dataset, plan, 0).starting_at(0, learner.scout), plan.learning_rate(settings.warmup))
    groups = learner.optimiser.param_groups
    assert isinstance(learner.optimiser, torch.optim.SGD)
    assert [(group["momentum"], group["weight_decay"]) for group in groups] == [(0.937, 0.0005), (0.937, 0)]
    assert groups[0]["lr"] == pytest.approx(0.01, rel=0.001)


def ultralytics_file(folder, config, names):
    model = YOLO(f"{config}.yaml")
    model.model = type(model.model)(f"{config}.yaml", nc=len(names), verbose=False)
    model.model.names = dict(enumerate(names))
    model.ckpt = {"epoch": 0}
    model.save(folder / "given.pt")
    return model.model.half().float()


@pytest.mark.parametrize("name", ["yolo11n", "yolo26n"])
def test_an_ultralytics_file_is_inherited_with_classes_matched_by_name(name, tmp_path):
    given = ultralytics_file(tmp_path, name, ["Bird", "kite", "drone"])
    network = Network(name, ["drone", "bird"])
    assert inherit(network, read_parent(tmp_path / "given.pt")) == 1
    assert torch.equal(network.model[0].conv.weight, given.model[0].conv.weight)
    assert torch.equal(network.head.cv3[0][2].weight, given.model[-1].cv3[0][2].weight[[2, 0]])


def test_weights_of_another_architecture_are_refused(tmp_path):
    ultralytics_file(tmp_path, "yolov6n", ["drone"])
    with pytest.raises(SkypicketError, match="another architecture"):
        inherit(Network("yolo11n", ["drone"]), read_parent(tmp_path / "given.pt"))


@pytest.mark.parametrize("save", [torch.save, lambda value, path: path.write_bytes(pickle.dumps(value))])
def test_a_file_that_would_run_code_is_refused_without_running_it(save, tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    save({"model": Trap()}, tmp_path / "given.pt")
    with pytest.raises(SkypicketError, match="safely"):
        read_parent(tmp_path / "given.pt")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("shape", [(2, 16, 72), (2, 64, 16)])
def test_muon_keeps_singular_vectors_and_evens_out_singular_values(shape):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    core = left.mT @ orthogonalise(matrices, torch.float32) @ right.mT
    values = core.diagonal(dim1=1, dim2=2)
    assert torch.allclose(core, torch.diag_embed(values), atol=1e-4)
    assert 0.6 < values.min() < values.max() < 1.25


def test_the_loss_gets_exact_anchors_on_wide_inputs():
    raw = {
        "boxes": torch.zeros(1),
        "scores": torch.zeros(1),
        "feats": [torch.zeros(1, 4, 1, 240, dtype=torch.bfloat16)],
    }
    assert make_anchors(in_float32(raw)["feats"], [8])[0][-1, 0].item() == 239.5


def test_a_gpu_that_cannot_start_leaves_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert not find_hardware(TrainSettings()).cuda


def test_batchnorm_forgets_its_initial_statistics_in_the_first_step(dataset, tmp_path):
    _, weights = train(dataset, tmp_path, steps=1)
    assert weights["model.0.bn.running_var"].max() < 0.5  # it starts at 1


def test_a_yolos_weights_leave_picket_to_start_from_scratch(dataset, tmp_path):
    ultralytics_file(tmp_path, "yolo11n", ["drone"])
    given = tmp_path / "given.pt"
    settings = TrainSettings(**TINY, steps=1, weights=str(given))
    records = [
        train_model(name, dataset, settings, tmp_path / name, scratch=tmp_path, code_hash="", log=print, weights=given)
        for name in ("picket", "yolo11n")
    ]
    assert [bool(record["parent"]) for record in records] == [False, True]
    assert same(load_file(tmp_path / "picket" / WEIGHTS), train(dataset, tmp_path / "new", model="picket", steps=1)[1])


def test_a_float16_run_is_validated_without_overflowing():
    network = Network("yolo11n", ["drone"])
    network.model[0].bn.bias.data.fill_(1e5)
    hardware = replace(find_hardware(TrainSettings(device="cpu")), half=torch.float16)
    detector = torch_detector(network, hardware, (64, 64))
    assert np.isfinite(detector.backend(np.zeros((64, 64, 3), np.uint8))).all()
