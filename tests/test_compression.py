import math

import numpy as np
import onnx
import pytest
import torch
from support import found, make_frame

from skypicket.compression.lamp import Pruner
from skypicket.compression.latency import to_latency
from skypicket.config.settings import DistillSettings, TargetSettings, TrainSettings
from skypicket.devices.target import Target
from skypicket.evaluation.matching import match
from skypicket.evaluation.parity import measure_parity, parity_fault
from skypicket.export import fp16
from skypicket.export.builder import BundleBuilder
from skypicket.export.decision import decide
from skypicket.export.onnx_file import PrecisionError
from skypicket.models.network import Network
from skypicket.models.size import count_gflops
from skypicket.models.storage import load_network, save_network
from skypicket.runtime.bundle import WEIGHTS
from skypicket.runtime.errors import SkypicketError
from skypicket.training import loop
from skypicket.training.cwd import channel_wise_loss
from skypicket.training.distill import distill_model
from skypicket.training.train import train_model


@pytest.fixture(scope="module")
def network(dataset):
    torch.manual_seed(0)
    return Network("yolo11n", dataset.classes)


def test_cwd_is_the_divergence_of_each_channel_over_positions():
    torch.manual_seed(0)
    student, teacher = ([torch.randn(2, 3, side, side + 1) for side in (4, 2)] for _ in range(2))
    expected = 0
    for own, taught in zip(student, teacher, strict=True):
        for image, channel in np.ndindex(2, 3):
            p, q = ([math.exp(x / 2) for x in maps[image, channel].flatten().tolist()] for maps in (taught, own))
            expected += 4 / 6 * sum(a / sum(p) * math.log(a / sum(p) / (b / sum(q))) for a, b in zip(p, q, strict=True))
    assert float(channel_wise_loss(student, teacher, temperature=2)) == pytest.approx(expected, rel=1e-5)


def test_lamp_cuts_a_layers_weakest_channels_whatever_the_layers_scale(dataset):
    network = Network("yolo11n", dataset.classes)
    block = network.model[8].m[0].m[0]
    with torch.no_grad():
        for tensor in (block.cv1.conv.weight, block.cv1.bn.weight, block.cv2.conv.weight.transpose(0, 1)):
            tensor[20:28] *= 0.01
            tensor *= 1000
    first = Pruner(network, align=8).cuts[0]
    assert (first.group, sorted(first.channels)) == ("model.8.m.0.m.0.cv1.conv", list(range(20, 28)))


def test_distillation_keeps_the_widths_through_a_resume_and_follows_the_teacher(dataset, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    settings, pruned = TrainSettings(steps=8, batch=8, image_size=128, tile_size=64, device="cpu"), tmp_path / "pruned"
    train_model("yolo11n", dataset, settings, pruned, scratch=tmp_path, code_hash="", log=lambda *_: None)
    parent = load_network(pruned)
    save_network(Pruner(parent, align=16).after(150), pruned, unpruned=parent)

    def distill(name, last_step=None, **changes):
        points = {}

        def log(point, step):
            if step == last_step:
                raise InterruptedError
            points[step] = point

        out = tmp_path / name
        distill_model(pruned, dataset, DistillSettings(**changes), out, scratch=out / "scratch", code_hash="", log=log)
        return points, (out / WEIGHTS).read_bytes()

    points, unbroken = distill("unbroken")
    with pytest.raises(InterruptedError):
        distill("resumed", last_step=3)
    later, resumed = distill("resumed")
    plain_points, plain = distill("plain", weight=0)
    assert "from step 2." in capsys.readouterr().err
    assert (list(points), later) == ([1, 2, 3, 4], points)
    assert resumed == unbroken != plain
    assert (points[1]["cwd_loss"] > 0, "cwd_loss" in plain_points[1]) == (True, False)
    sizes = [count_gflops(load_network(tmp_path / name), (64, 64)) for name in ("resumed", "pruned")]
    assert sizes[0] == sizes[1] < 0.8 * count_gflops(parent, (64, 64))


class PricedDevice:
    """A builder and a target in one, on which a frame costs 2 ms, and 10 more at full width. INT8 halves that."""

    input_hw = (64, 64)

    def __init__(self, full):
        self.full = count_gflops(full, self.input_hw)

    def cost(self, network, precision="fp16"):
        return (2 + 10 * count_gflops(network, self.input_hw) / self.full) / (2 if precision == "int8" else 1)

    def build(self, network, precision, threshold, folder):
        self.folder = self.cost(network, precision)
        return self

    def time(self, costs):
        return {name: {"frame_ms": cost} for name, cost in costs.items()}


def test_a_latency_budget_is_met_with_little_to_spare_or_refused_with_the_best_figure(network):
    pruner, device = Pruner(network, align=32), PricedDevice(network)
    assert to_latency(pruner, 14, ["fp16"], device, device) is None
    assert 7 < device.cost(to_latency(pruner, 9, ["fp16", "int8"], device, device)) < 9
    assert 3 < device.cost(to_latency(pruner, 4, ["fp16", "int8"], device, device), "int8") < 4
    best = device.cost(pruner.after(len(pruner.cuts)))
    with pytest.raises(SkypicketError, match=f"best that pruning reaches is {best:.2f} ms"):
        to_latency(pruner, 2, ["fp16"], device, device)


def test_an_impossible_budget_is_refused_on_real_measurements(network, dataset):
    builder, target = BundleBuilder(dataset, (64, 64), 0.5), Target(TargetSettings(), dataset)
    with pytest.raises(SkypicketError, match=r"on this machine: the best that pruning reaches is \d"):
        to_latency(Pruner(network, align=16), 0.001, ["fp32"], builder, target)


def test_layers_that_would_overflow_stay_in_float32_and_an_overflow_refuses_fp16(dataset, tmp_path, monkeypatch):
    network, builder = Network("au-dmtsa", dataset.classes), BundleBuilder(dataset, (64, 64), 0.5)
    network.model[10].m[0].adapter2.up.bias.data += 1e5
    network.model[10].cv2.bn.running_var += 1e10
    graph = onnx.load(builder.build(network, "fp16", 0.5, tmp_path / "kept").folder / "model.onnx").graph
    casts = [
        node.name for node in graph.node if node.op_type == "Cast" and node.attribute[0].i == onnx.TensorProto.FLOAT16
    ]
    assert (bool(casts), [name for name in casts if "model.10/" in name]) == (True, [])
    monkeypatch.setattr(fp16, "LARGEST_SAFE", math.inf)
    with pytest.raises(PrecisionError, match="overflows"):
        builder.build(network, "fp16", 0.5, tmp_path / "refused")


@pytest.mark.parametrize(
    ("camera", "input_hw"), [("auto", (512, 640)), ("1920x1080", (384, 640)), ("1080×1920", (640, 384))]
)
def test_the_export_has_the_cameras_shape(camera, input_hw, dataset):
    assert Target(TargetSettings(camera=camera), dataset).input_hw((512, 640)) == input_hw


def candidates(**figures):
    return [
        {"name": name, "stage": name.split("_")[0], "precision": name.split("_")[1]}
        | ({"frame_ms": each[0], "val": {"map50": each[1]}} if each else {"fault": "it overflows"})
        for name, each in figures.items()
    ]


@pytest.mark.parametrize(
    ("others", "budget", "chosen", "words"),
    [
        ({"distilled_fp16": (6, 0.695), "distilled_int8": (4, 0.68)}, None, "distilled_fp16", "1.7 times as fast"),
        ({"distilled_fp16": (6, 0.68), "baseline_int8": (8, 0.7)}, None, "baseline_int8", "against"),
        ({"distilled_fp16": (6, 0.68)}, None, "baseline_fp32", "did not pay"),
        ({"distilled_fp16": (9.8, 0.72)}, None, "baseline_fp32", "did not pay"),
        ({"distilled_fp16": (9.8, 0.72)}, 9.9, "distilled_fp16", "against"),
        (
            {"baseline_int8": (8.9, 0.7), "distilled_fp16": (8.2, 0.7), "distilled_int8": (7.8, 0.7)},
            None,
            "distilled_fp16",
            "against",
        ),
        ({"baseline_fp16": (10.2, 0.68)}, None, "baseline_fp32", "ships"),
        ({"distilled_fp16": None}, None, "baseline_fp32", "did not pay"),
        ({"baseline_fp16": (10.2, 0.7)}, None, "baseline_fp16", "ships"),
    ],
)
def test_the_fastest_candidate_within_the_tolerance_ships(others, budget, chosen, words):
    winner, reason = decide(candidates(baseline_fp32=(10, 0.7), **others), 0.7, 0.01, budget)
    assert winner["name"] == chosen
    assert words in reason


def test_nothing_ships_outside_the_budget_or_with_a_fault():
    with pytest.raises(
        SkypicketError, match=r"best within the tolerance is baseline_fp32, at 10.00 ms.*fastest of all is distilled"
    ):
        decide(candidates(baseline_fp32=(10, 0.7), distilled_fp32=(6, 0.6)), 0.7, 0.01, 8)
    with pytest.raises(SkypicketError, match=r"fastest is distilled_fp32, at 6.00 ms.*target was busy"):
        decide(candidates(baseline_fp32=(10, 0.7), distilled_fp32=(6, 0.7)), 0.7, 0.01, 5)
    with pytest.raises(SkypicketError, match="it overflows"):
        decide(candidates(baseline_fp16=None), 0.7, 0.01, None)


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (lambda side, index: (side, 0.79), None),
        (lambda side, index: (side, 0.8 * (index > 0)), None),
        (lambda side, index: (side, 0.4), "200 fewer of 200 objects"),  # squeezed scores, at the same mAP
        (lambda side, index: (side, 0.8 * (index > 2)), "3 fewer of 20 small objects"),
        (lambda side, index: (side * 0.9, 0.8), "overlap"),
    ],
)
def test_parity_sees_what_map_does_not(answer, fault):
    sides = [20] * 20 + [100] * 180
    frames = [make_frame([[0, 0, side, side]]) for side in sides]

    def matches(answer):
        answers = [answer(side, index) for index, side in enumerate(sides)]
        return match(frames, [found([0, 0, side, side], [score], [0]) for side, score in answers], ("drone",))

    parity = measure_parity(matches(lambda side, index: (side, 0.8)), matches(answer), 0.5, np.ones(len(sides)))
    assert fault in parity_fault(parity) if fault else parity_fault(parity) is None
