"""Training and scoring on a real GPU, and the driver calls under TensorRT."""

from contextlib import ExitStack
from copy import deepcopy

import numpy as np
import pytest
import torch

from skypicket.compression.lamp import Pruner
from skypicket.compression.search import to_share_of_gflops
from skypicket.config.settings import DistillSettings, TrainSettings
from skypicket.models.deployed import Deployed
from skypicket.models.network import Network
from skypicket.models.storage import load_network, save_network
from skypicket.runtime.backends.cuda import Buffer, Gpu
from skypicket.runtime.backends.probe import MOST_ERROR, Probe
from skypicket.runtime.errors import SkypicketError
from skypicket.training import hardware, loop
from skypicket.training.cwd import Teacher
from skypicket.training.distill import distill_model
from skypicket.training.learner import Learner
from skypicket.training.loader import Batches
from skypicket.training.optimisers import make_optimiser
from skypicket.training.plan import make_plan
from skypicket.training.scoring import mean_average_precisions, trained_detector
from skypicket.training.train import train_model

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
SMALL = {"steps": 300, "batch": 32, "image_size": 128, "tile_size": 64, "device": "cuda"}


def train(dataset, folder, model, last_step=None, **changes):
    """The loss at each logged step."""
    losses = {}

    def log(point, step):
        if step == last_step:
            raise InterruptedError
        losses[step] = point["loss"]

    settings = TrainSettings(**SMALL | changes)
    train_model(model, dataset, settings, folder / "out", scratch=folder, code_hash="", log=log)
    return losses


def val_map50(dataset, folder):
    """A falling loss would prove nothing: a YOLO's is near zero when it has no targets."""
    return mean_average_precisions(trained_detector(folder / "out"), dataset, dataset.split("val"))["map50"]


@pytest.mark.parametrize("half", [torch.bfloat16, torch.float16, None], ids=str)
@pytest.mark.parametrize("model", ["picket", "yolo11n", "lams-yolo", "au-yolo"])
def test_a_model_learns_and_then_answers_as_it_does_on_a_cpu(model, half, dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(hardware, "_fast_half_type", lambda cuda: half)
    train(dataset, tmp_path, model)
    assert val_map50(dataset, tmp_path) > 0.5
    detector = trained_detector(tmp_path / "out")
    on_cpu = Deployed(load_network(tmp_path / "out"))
    frames = [detector.looks(dataset.image(labelled))[0].frame for labelled in dataset.split("val")]
    given, expected = ([infer(frame) for frame in frames] for infer in (detector.backend, on_cpu.infer))
    for frame, own, exact in zip(frames, given, expected, strict=True):
        assert max(Probe(frame, exact).errors(own)) <= MOST_ERROR["fp16"]
    # The scores' sum is judged over all frames, as in one it may be near zero.
    assert Probe(frames[0], np.hstack(expected)).fault_of(lambda _: np.hstack(given), "fp16") is None


@pytest.mark.parametrize("model", ["picket", "yolo11n", "yolo26n", "lams-yolo", "au-yolo"])
def test_replayed_passes_add_up_to_the_same_gradients_and_statistics(model, dataset):
    network = Network(model, dataset.classes)
    plan = make_plan(dataset, TrainSettings(**SMALL, precision="float32"), network.multiscale)
    replayed, direct = (Learner(deepcopy(network), plan, 0, Teacher(network, 1.0, 1.0)) for _ in range(2))
    direct._replay = lambda work, frames, mode: work(frames)
    batches = Batches(dataset, plan, 0)
    for number in range(24):  # tiles and whole frames by turns, first while BatchNorm's momentum is settling
        batch = {key: value.cuda() for key, value in batches[number if number % 2 else 290 + number].items()}
        for learner in (replayed, direct):
            torch.cuda.manual_seed(number)
            learner.settle_norms(number // 8 * 100)
            learner.loss(batch)[0].backward()
    assert len(replayed._replay.recordings) == (1 if network.multiscale else 2)
    gradients = [torch.cat([each.grad.flatten() for each in learner.parameters]) for learner in (replayed, direct)]
    assert torch.dist(*gradients) < 0.01 * gradients[1].norm()
    torch.testing.assert_close(replayed.network.state_dict(), direct.network.state_dict(), rtol=1e-3, atol=1e-4)


def test_replayed_muon_moves_weights_as_it_does_on_a_cpu():
    network, moved = Network("picket", ["drone"]), []
    start = torch.cat([each.detach().flatten() for each in network.parameters()])
    for device in ("cpu", "cuda"):
        copy = deepcopy(network).to(device, memory_format=torch.channels_last)
        optimiser, noise = make_optimiser(copy, TrainSettings(), None), torch.Generator().manual_seed(0)
        for step in range(8):
            optimiser.param_groups[0]["lr"] = 0.001 * (step + 1)
            for each in copy.parameters():
                each.grad = torch.empty_like(each).copy_(torch.randn(each.shape, generator=noise))
            optimiser.step()
        moved.append(torch.cat([each.detach().flatten().cpu() for each in copy.parameters()]) - start)
    assert optimiser._replay.recordings
    assert torch.dist(*moved) < 0.001 * moved[0].norm()


@pytest.mark.parametrize(
    "changes", [{"optimizer": "sgd"}, {"optimizer": "adamw"}, {"sampling": "frames"}, {"accumulate": 4}], ids=str
)
def test_other_recipes_learn(changes, dataset, tmp_path):
    train(dataset, tmp_path, "yolo11n", **changes)
    assert val_map50(dataset, tmp_path) > 0.2


@pytest.mark.parametrize("model", ["picket", "au-yolo"])
def test_a_resumed_run_goes_on_from_where_it_was(model, dataset, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0.5)
    unbroken = train(dataset, tmp_path / "a", model)
    with pytest.raises(InterruptedError):
        train(dataset, tmp_path / "b", model, last_step=297)
    resumed = train(dataset, tmp_path / "b", model)
    assert f"Resuming {model} from step" in capsys.readouterr().err
    assert resumed[300] == pytest.approx(unbroken[300], rel=0.25)


@pytest.mark.parametrize("model", ["picket", "lams-yolo"])
def test_distillation_brings_a_pruned_model_closer_to_its_parent_than_fine_tuning_does(model, dataset, tmp_path):
    train(dataset, tmp_path, model)
    pruned, parent = tmp_path / "out", load_network(tmp_path / "out")
    save_network(to_share_of_gflops(Pruner(parent, 8), 0.5, (128, 128)), pruned, unpruned=parent)

    def final_gap(weight):
        settings, out, points = DistillSettings(steps=100, weight=weight), tmp_path / str(weight), []
        distill_model(pruned, dataset, settings, out, scratch=out, code_hash="", log=lambda at, _: points.append(at))
        return np.mean([point["cwd_loss"] for point in points[-20:]]) / weight

    assert final_gap(DistillSettings().weight) < 0.8 * final_gap(1e-6)  # at 0 the gap is not logged


def test_running_out_of_memory_names_the_cure(dataset, tmp_path):
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(100e6 / torch.cuda.get_device_properties().total_memory)
    try:
        with pytest.raises(SkypicketError, match=r"Lower train\.batch"):
            train(dataset, tmp_path, "yolo11n", batch=2048)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


def test_the_driver_names_the_gpu_and_moves_bytes_both_ways():
    gpu = Gpu()
    assert (gpu.name, gpu.capability) == (torch.cuda.get_device_name(), torch.cuda.get_device_capability())
    with gpu.current(), ExitStack() as owner:
        stream = gpu.create_stream(owner)
        sent, received = (gpu.allocate((512, 640, 3), np.uint8, owner) for _ in range(2))
        sent.host[:] = np.random.default_rng(0).integers(256, size=sent.host.shape)
        gpu.upload(sent, stream)
        gpu.download(Buffer(received.host, sent.device), stream)
        gpu.synchronize(stream)
        assert np.array_equal(sent.host, received.host)
