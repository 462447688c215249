"""What must hold for every registered model."""

from copy import deepcopy

import numpy as np
import onnx
import pytest
import torch
from support import REPOSITORY, run_json
from torch import nn

from skypicket.compression.coupling import Coupling
from skypicket.compression.lamp import Pruner
from skypicket.compression.search import to_share_of_gflops
from skypicket.config.settings import Settings
from skypicket.config.studies import STUDIES
from skypicket.export.int8 import quantise
from skypicket.export.onnx_file import check_exact, write_onnx
from skypicket.models.blocks.shape_iou import ShapeIouLoss
from skypicket.models.deployed import Deployed
from skypicket.models.grad_cam import grad_cam
from skypicket.models.network import Network, as_input, in_float32
from skypicket.models.registry import PARTS, VARIANTS, find_variant
from skypicket.models.size import count_gflops, measure_size
from skypicket.models.storage import load_network, save_network
from skypicket.runtime.backends import open_backend
from skypicket.runtime.backends.probe import Probe
from skypicket.runtime.errors import SkypicketError, UsageError
from skypicket.runtime.images import letterbox

# Classes, then the papers' millions of parameters and GFLOPs.
PUBLISHED = {
    "yolo11n": (2, 2.583, 6.3),
    "lams-m": (2, 2.717, 6.4),
    "lams-a": (2, 2.449, 6.1),
    "lams-a3": (2, 2.490, 6.3),
    "lams-l": (2, 2.331, 5.2),
    "lams-ma": (2, 2.584, 6.3),
    "lams-ml": (2, 2.465, 5.3),
    "lams-mas": (2, 2.584, 6.3),
    "lams-yolo": (2, 2.332, 5.2),
    "lams-c3ghost": (2, 2.35, 6.1),
    "lams-dwconv": (2, 2.40, 6.2),
    "lams-ghostconv": (2, 2.50, 6.3),
    "au-dyt": (1, 2.590, 6.4),
    "au-dyt-mona": (1, 2.643, 6.5),
    "au-dmtsa": (1, 2.652, 6.6),
    "au-mses": (1, 2.573, 6.5),
    "au-yolo": (1, 2.661, 6.8),
}
# The parts that no registered model has.
REMAINING_PARTS = "yolo11n+mila-1-head+shape-iou-s1+dyt-plain+tssa"


@pytest.mark.parametrize("name", PUBLISHED)
def test_sizes_match_the_papers(name):
    classes, millions, gflops = PUBLISHED[name]
    size = measure_size(Network(name, ["drone", "bird"][:classes]))
    assert size["parameters"] == pytest.approx(millions * 1e6, rel=0.01)
    assert size["gflops"] == pytest.approx(gflops, abs=0.25)


@pytest.fixture(scope="module")
def images(dataset):
    return [dataset.image(frame) for frame in dataset.split("train")[:4]]


@pytest.fixture(scope="module")
def frames(images):
    grain = torch.randint(0, 9, (4, 128, 128, 3), dtype=torch.uint8, generator=torch.Generator().manual_seed(0))
    return torch.from_numpy(np.stack([image[:128, 32:160] for image in images])) + grain


@pytest.fixture(scope="module", params=[*VARIANTS, REMAINING_PARTS])
def network(request, images):
    """A fresh network ignores its input when evaluated, so its gains are moved and its BatchNorm is calibrated."""
    torch.manual_seed(0)
    network = Network(request.param, ["drone", "bird"])
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            if name.endswith("_gain"):
                parameter += 0.2 * torch.randn_like(parameter)
        for module in network.modules():
            if isinstance(module, nn.BatchNorm2d):
                # Small gains around a positive shift keep an untrained network from magnifying rounding errors.
                module.momentum = 1.0
                module.weight.fill_(0.3)
                module.bias.fill_(0.7)
            if isinstance(module, nn.Dropout):
                module.p = 0.0
        for level in network.head.cv3:
            level[-1].bias.zero_()
            level[-1].weight *= 10 if network.multiscale else 1  # it starts at a tenth
        network.train()(as_input(torch.from_numpy(np.stack([letterbox(image, (128, 128))[0] for image in images]))))
    return network.eval()


def test_fast_path_gradients_match_float32(network, frames):
    def gradients(fast):
        copy = deepcopy(network).train().to(memory_format=torch.channels_last if fast else torch.contiguous_format)
        with torch.autocast("cpu", torch.bfloat16, enabled=fast):
            outputs = in_float32(copy(as_input(frames) if fast else as_input(frames).contiguous()))
        # A smooth loss: the real one's assignment of boxes can flip on a rounding error.
        seeded = torch.Generator().manual_seed(0)
        ends = [outputs["boxes"], outputs["scores"]]
        learned = {name: parameter for name, parameter in copy.named_parameters() if parameter.requires_grad}
        draws = [  # one alone can leave a kernel of 18 weights with little but rounding noise
            torch.autograd.grad(
                ends, [*learned.values()], [torch.randn(end.shape, generator=seeded) for end in ends], retain_graph=True
            )
            for _ in range(4)
        ]
        return {name: torch.stack(each) for name, *each in zip(learned, *draws, strict=True)}

    exact, fast = gradients(fast=False), gradients(fast=True)
    assert all(gradient.isfinite().all() for gradient in fast.values())
    # A shift that the next BatchNorm removes has no gradient to compare.
    negligible = 1e-4 * np.median([float(gradient.norm()) for gradient in exact.values()])
    agreement = {
        name: float(torch.cosine_similarity(exact[name].flatten(), fast[name].flatten(), dim=0))
        for name in exact
        if exact[name][0].ndim == 4 and exact[name][0].numel() > 1 and exact[name].norm() > negligible
    }
    assert min(agreement.values()) > 0.7, min(agreement, key=agreement.get)
    assert np.median(list(agreement.values())) > 0.95


def test_outputs_follow_their_own_frame_and_no_other(network, frames):
    deployed = Deployed(network)
    together = deployed(frames)
    torch.testing.assert_close(deployed(frames[1:2])[0], together[1], atol=0.01, rtol=0)
    assert (together[0] - together[1])[4:].abs().max() > 0.01


@pytest.mark.parametrize("input_hw", [(96, 96), (96, 160)])
def test_saving_loading_and_export_preserve_outputs(input_hw, network, images, tmp_path):
    save_network(network, tmp_path)
    write_onnx(Deployed(load_network(tmp_path)), input_hw, tmp_path / "model.onnx")
    exported = open_backend("onnxruntime", tmp_path / "model.onnx")
    frame = letterbox(images[1], input_hw)[0]
    network.head.xyxy = True
    with torch.no_grad():
        original = network(as_input(torch.from_numpy(frame)[None].flip(3)))[0][
            0
        ].numpy()  # unfused, ultralytics' decoding
    output = exported(frame)
    assert np.abs(output - original)[:4].max() < 0.05
    assert np.abs(output - original)[4:].max() < 0.001
    assert all(np.isfinite(exported(np.full_like(frame, level))).all() for level in (0, 255))


@pytest.mark.parametrize(("precision", "tolerance"), [("fp16", 0.005), ("int8", 0.05)])
def test_a_pruned_network_runs_in_lower_precisions(precision, tolerance, network, frames, tmp_path):
    pruner, frame = Pruner(network, align=8), frames[0, :64, :96].contiguous().numpy()
    pruned = pruner.after(len(pruner.cuts) // 2)
    converted = Deployed(pruned, torch.float16) if precision == "fp16" else quantise(pruned, [frame], frame)
    write_onnx(converted, (64, 96), tmp_path / "model.onnx")
    graph = onnx.load(tmp_path / "model.onnx")
    onnx.checker.check_model(graph, full_check=True)  # mixed types, which a strongly typed TensorRT would refuse
    halves = [tensor for tensor in graph.graph.initializer if tensor.data_type == onnx.TensorProto.FLOAT16]
    quantisers = [node for node in graph.graph.node if node.op_type == "QuantizeLinear"]
    convolutions = [node for node in graph.graph.node if node.op_type == "Conv"]
    assert len(halves if precision == "fp16" else quantisers) > len(convolutions)
    probe = Probe(frame, Deployed(pruned).infer(frame))
    assert max(probe.errors(open_backend("onnxruntime", tmp_path / "model.onnx")(frame))) < tolerance


def test_pruning_channels_that_nothing_reads_changes_nothing(network, frames):
    pruner = Pruner(network, align=8)
    cuts = pruner.cuts[: len(pruner.cuts) // 2]
    groups = dict(Coupling(pruner.network).groups())
    torch.testing.assert_close(Deployed(pruner.after(0))(frames), Deployed(network)(frames), atol=0.01, rtol=0)
    with torch.no_grad():
        for cut in cuts:
            for item in groups[cut.group]:
                reader = item.dep.target.module
                if isinstance(reader, nn.Conv2d | nn.ConvTranspose2d) and "in_channels" in item.dep.handler.__name__:
                    read = [
                        index for index, root in zip(item.idxs, item.root_idxs, strict=True) if root in cut.channels
                    ]
                    reader.weight.transpose(0, int(isinstance(reader, nn.Conv2d)))[read] = 0
    silenced, pruned = Deployed(pruner.network)(frames), Deployed(pruner.after(len(cuts)))(frames)
    assert (silenced - Deployed(network)(frames)).abs().max() > 0.1
    torch.testing.assert_close(pruned, silenced, atol=0.01, rtol=0)


def test_pruned_widths_are_aligned_and_survive_storage(network, frames, tmp_path):
    pruner = Pruner(network, align=16)
    pruned = to_share_of_gflops(pruner, 0.46, (160, 160))
    assert 0.38 < count_gflops(pruned, (160, 160)) / count_gflops(network, (160, 160)) <= 0.46
    for before, after in zip(pruner.network.modules(), pruned.modules(), strict=True):
        if isinstance(after, nn.Conv2d) and after.groups == 1 and after.out_channels != before.out_channels:
            assert after.out_channels % 16 == 0
    save_network(pruned, tmp_path, unpruned=network)
    assert torch.equal(Deployed(load_network(tmp_path))(frames), Deployed(pruned)(frames))
    assert torch.equal(Deployed(load_network(tmp_path, unpruned=True))(frames), Deployed(network)(frames))
    features = [deepcopy(each).train()(as_input(frames))["feats"] for each in (pruned, network)]
    assert [level.shape for level in features[0]] == [level.shape for level in features[1]]


def test_the_loss_reaches_every_weight(network, frames):
    copy = deepcopy(network).train()
    labels = {"batch_idx": torch.zeros(1), "cls": torch.zeros(1), "bboxes": torch.tensor([[0.5, 0.5, 0.4, 0.3]])}
    criterion = copy.init_criterion()
    criterion(copy(as_input(frames)), labels)[0].sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in copy.parameters() if parameter.requires_grad)
    shaped = isinstance(getattr(criterion, "bbox_loss", None), ShapeIouLoss)
    assert shaped == ("shape-iou" in str(find_variant(network.name).parts))


def test_grad_cam_gives_a_map_of_the_frame(network, frames):
    heat = grad_cam(network, frames[0, :96].numpy(), 0.5)
    assert (heat.shape, heat.max()) == ((96, 128), 1)
    assert heat.min() >= 0


@pytest.mark.parametrize("wrong", [0.3, np.nan])
def test_an_export_that_differs_is_refused(wrong):
    with pytest.raises(SkypicketError, match="differs from PyTorch"):
        check_exact(lambda frame: np.zeros((5, 3)), lambda frame: np.full((5, 3), wrong), [None])


def test_parts_combine_in_any_order_and_start_from_the_same_stock_weights():
    def build(name):
        torch.manual_seed(0)
        return Network(name, ["drone"]).state_dict()

    named, composed, stock = build("lams-ma"), build("yolo11n+mila+adown"), build("yolo11n")
    assert all(torch.equal(named[key], composed[key]) for key in named)
    assert torch.equal(named["model.23.key.weight"], build("lams-m")["model.23.key.weight"])
    assert torch.equal(named["model.13.cv1.conv.weight"], stock["model.13.cv1.conv.weight"])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lams", "Did you mean"),
        ("yolo11n+milla", "Did you mean mila"),
        ("lams-yolo+mses", "same layers"),
        ("yolov8n+mila", "only yolo11n"),
    ],
)
def test_a_wrong_model_name_is_explained(name, message):
    with pytest.raises(UsageError, match=message):
        find_variant(name)


def test_every_part_is_tested_and_documented_and_every_study_exists():
    assert {part for name in [*VARIANTS, REMAINING_PARTS] for part in find_variant(name).parts} == set(PARTS)
    assert {name for models in [*STUDIES.values(), Settings().models] for name in models} <= set(VARIANTS)
    page = (REPOSITORY / "docs/models.md").read_text()
    assert [name for name in [*VARIANTS, *PARTS] if f"`{name}`" not in page] == []


def test_the_models_command():
    assert find_variant("lams-m+mses").summary == "lams-m with mses"
    rows = run_json("models", "lams-yolo", "yolo11n", "--classes", "2")
    assert [(row["name"], row["parameters"], row["gflops"]) for row in rows] == [
        ("lams-yolo", 2327902, 5.141),
        ("yolo11n", 2582542, 6.312),
    ]
