"""What is particular to Picket: its loss, its scales, its tiles and its mining."""

import math
from dataclasses import replace

import cv2
import numpy as np
import onnx
import pytest
import torch
from support import make_frame

from skypicket.config.settings import TrainSettings
from skypicket.data.dataset import Dataset
from skypicket.data.geometry import plan_geometry, zooms
from skypicket.export.int8 import quantise
from skypicket.export.onnx_file import check_exact, write_onnx
from skypicket.models.blocks.centre_loss import centre_loss
from skypicket.models.deployed import Deployed
from skypicket.models.network import Network
from skypicket.models.picket import CentreHead, cell_centres, pyramid
from skypicket.runtime.backends import open_backend
from skypicket.runtime.boxes import box_iou
from skypicket.runtime.images import write_image
from skypicket.training import multiscale
from skypicket.training.cutting import cut
from skypicket.training.frames import ScaledFrame
from skypicket.training.loader import Batches
from skypicket.training.plan import make_plan
from skypicket.training.scoring import trained_detector
from skypicket.training.train import train_model
from skypicket.training.variety import CLOSE_UPS, SPECKS

GRID = torch.zeros(1, 0, 8, 12)  # of a 96×64 input


def labels(*rows):
    """Each row is a class, and a box's centre and sides in pixels."""
    rows = torch.tensor(rows, dtype=torch.float32).reshape(-1, 5)
    return {"batch_idx": torch.zeros(len(rows)), "cls": rows[:, 0], "bboxes": rows[:, 1:] / torch.tensor([96, 64] * 2)}


def raw(boxes, scores):
    return {"boxes": boxes, "scores": scores, "feats": [GRID]}


@pytest.mark.parametrize(
    "rows", [[(1, 41, 23, 30, 18)], [(0, 9, 55, 3, 2)], [(0, 36, 28, 24, 24), (1, 45, 28, 24, 20)]]
)
def test_outputs_that_minimise_the_loss_decode_to_the_labels(rows):
    boxes, scores = torch.zeros(1, 4, 96, requires_grad=True), torch.full((1, 2, 96), -3.0, requires_grad=True)
    optimiser = torch.optim.Adam([boxes, scores], 0.1)
    for step in range(300):
        optimiser.param_groups[0]["lr"] = 0.1 * (1 - step / 300)
        optimiser.zero_grad()
        centre_loss(raw(boxes, scores), labels(*rows))[0].sum().backward()
        optimiser.step()
    found = CentreHead(2, 8).decode(raw(boxes, scores))[0].detach()
    for class_id, x, y, width, height in rows:
        best = found[:, found[4 + class_id].argmax()]
        assert best[:4].tolist() == pytest.approx(
            [x - width / 2, y - height / 2, x + width / 2, y + height / 2], abs=0.2
        )
        assert best[4 + class_id] > 0.85
    far = (cell_centres(GRID) * 8 - torch.tensor(rows[0][1:3])).norm(dim=1) > 24
    assert found[4:, far].max() < 0.02


def test_a_batch_without_objects_only_lowers_scores():
    boxes, scores = torch.zeros(1, 4, 96, requires_grad=True), torch.zeros(1, 2, 96, requires_grad=True)
    centre_loss(raw(boxes, scores), labels())[0].sum().backward()
    assert (scores.grad > 0).all()
    assert not boxes.grad.any()


def test_each_look_hands_on_the_sizes_that_another_sees_better():
    boxes = torch.zeros(1, 4, 96)
    boxes[0, 2:, 0], boxes[0, 2:, 1] = math.log(3), math.log(10)
    found = CentreHead(2, 8).decode(raw(boxes, torch.zeros(1, 2, 96)), zoom=3)[0]
    assert found[4:, :2].flatten().tolist() == pytest.approx([0, 1 / 3, 0, 1 / 3])
    assert found[:4, 1].tolist() == pytest.approx([36 - 120, 12 - 120, 36 + 120, 12 + 120])
    boxes[0, 2:, 1] = math.log(20)
    found = CentreHead(2, 8).decode(raw(boxes, torch.zeros(1, 2, 96)), coarsest=False)[0]
    assert found[4, :2].tolist() == pytest.approx([1 / 3, 1 / 12])
    assert [zooms(size) for size in ((128, 128), (512, 640), (1088, 1920))] == [[1], [1, 3], [1, 3, 9]]


@pytest.mark.parametrize("input_hw", [(224, 256), (416, 736)])
def test_the_export_has_every_scale_and_only_plain_operators(input_hw, tmp_path):
    deployed = Deployed(Network("picket", ["drone", "bird"]))
    write_onnx(deployed, input_hw, tmp_path / "model.onnx")
    frame = np.random.default_rng(0).integers(0, 256, (*input_hw, 3), np.uint8)
    check_exact(deployed.infer, open_backend("onnxruntime", tmp_path / "model.onnx"), [frame])
    operators = [node.op_type for node in onnx.load(tmp_path / "model.onnx").graph.node]
    assert operators.count("Softmax") == len(zooms(input_hw)) > 1
    assert not {"If", "Loop", "NonZero", "TopK", "ScatterND", "Einsum", "Range"} & set(operators)


def test_in_int8_each_convolution_has_quantised_weights_of_its_own(tmp_path, monkeypatch):
    frame = np.random.default_rng(0).integers(0, 256, (416, 736, 3), np.uint8)
    deployed = quantise(Network("picket", ["drone"]), [frame], frame)
    write_onnx(deployed, frame.shape[:2], tmp_path / "own.onnx")
    monkeypatch.setattr("skypicket.export.onnx_file._unshare_quantised_weights", lambda _: None)
    write_onnx(deployed, frame.shape[:2], tmp_path / "shared.onnx")
    onnx.checker.check_model(tmp_path / "own.onnx", full_check=True)
    nodes = onnx.load(tmp_path / "own.onnx").graph.node
    makers = {node.output[0]: node for node in nodes}
    dequantised = [makers[node.input[1]] for node in nodes if node.op_type == "Conv" and node.input[1] in makers]
    weights = [makers[node.input[0]].input[0] for node in dequantised if node.op_type == "DequantizeLinear"]
    assert len(set(weights)) == len(weights) == 9 * 3  # layers, and looks
    own, shared = (open_backend("onnxruntime", tmp_path / f"{name}.onnx")(frame) for name in ("own", "shared"))
    assert own == pytest.approx(shared, rel=1e-3)


def disc(side, centre, size=(384, 320)):
    image = np.full((*size[::-1], 3), 60, np.uint8)
    cv2.circle(image, (np.array(centre) * 16 - 8).tolist(), side * 8, (230,) * 3, -1, cv2.LINE_AA, shift=4)
    return image, [*(np.array(centre) - side / 2), *(np.array(centre) + side / 2)]


@pytest.fixture(scope="module")
def discs(tmp_path_factory):
    root, rng, frames = tmp_path_factory.mktemp("discs"), np.random.default_rng(0), []
    for index, side in enumerate(np.geomspace(6, 290, 40).astype(int).tolist()):
        image, box = disc(side, rng.integers(side // 2 + 1, np.array([384, 320]) - side // 2))
        write_image(root / f"{index}.png", image)
        frames.append(make_frame([box], size=(384, 320), path=f"{index}.png"))
    return Dataset(root, ("drone",), frames)


def sampler(dataset):
    return Batches(dataset, make_plan(dataset, TrainSettings(device="cpu", image_size=384), multiscale=True), 0).sampler


@pytest.mark.parametrize("variety", [SPECKS, CLOSE_UPS])
def test_labels_lie_on_their_objects_at_every_scale(variety, discs, monkeypatch):
    for name in ("degrade", "recolour"):
        monkeypatch.setattr(multiscale, name, lambda image, *_: image)
    source, sides = sampler(discs), []
    source.variety = replace(variety, clutter_chance=0)
    for number in range(8):
        batch = source.batch(number, np.random.default_rng(number), number / 8)
        assert batch["frames"].shape == (10, 192, 192, 3)
        for index, (x, y, width, height) in zip(batch["batch_idx"].long(), batch["bboxes"].numpy() * 192, strict=True):
            inside = batch["frames"][index, round(y - height / 2) : round(y + height / 2)]
            assert (inside[:, round(x - width / 2) : round(x + width / 2)] > 145).float().mean() > 0.4
            sides.append(max(width, height))
    assert min(sides) < 8 < 130 < max(sides)


def test_the_variety_follows_the_size_of_the_boxes(discs):
    assert (sampler(discs).variety, sampler(replace(discs, frames=discs.frames[-12:])).variety) == (SPECKS, CLOSE_UPS)


@pytest.mark.parametrize("seed", range(8))
def test_a_tilted_object_keeps_a_tight_label(seed):
    image, boxes = np.zeros((400, 400, 3), np.uint8), np.array([[140, 185, 260, 215], [195, 230, 215, 250]], np.float32)
    for channel, (centre, radii) in enumerate([((200, 200), (60, 15)), ((205, 240), (10, 10))]):
        cv2.ellipse(image, centre, radii, 0, 0, 360, (255 * (np.arange(3) == channel)).tolist(), -1)
    place = (ScaledFrame(image, np.arange(2), boxes), np.array([100, 100, 300, 300]))
    pixels, _, xyxy = cut(place, (300, 300), 1.0, np.random.default_rng(seed), stretch=1.35, tilt_degrees=40)
    for channel, box in enumerate(xyxy):
        left, top, width, height = cv2.boundingRect((pixels[..., channel] > 127).astype(np.uint8))
        assert box == pytest.approx([left, top, left + width, top + height], abs=2.5)
    assert len(xyxy) == 2


def test_mining_cuts_out_false_alarms_and_not_labelled_objects(tmp_path, monkeypatch):
    image, box = disc(20, (60, 60))
    image[240:260, 300:320] = 0
    write_image(tmp_path / "frame.jpg", image)
    for name in ("degrade", "recolour"):
        monkeypatch.setattr(multiscale, name, lambda image, *_: image)

    def scout(picture):
        return cv2.resize((np.abs(picture[..., 0] - 60.0) > 40).astype(np.float32), (48, 40))

    source = sampler(Dataset(tmp_path, ("drone",), [make_frame([box], size=(384, 320))]))
    source.variety = replace(source.variety, coarse_chance=0)
    batch = source.mined(np.random.default_rng(0), scout)
    assert not len(batch["cls"])
    assert (batch["frames"].view(2, 96, 2, 96, 3).amin(dim=(1, 3, 4)) < 20).all()


def test_it_learns_objects_from_six_pixels_to_most_of_the_frame(discs, tmp_path):
    settings = TrainSettings(steps=500, batch=24, image_size=384, keep="last", device="cpu")
    train_model("picket", discs, settings, tmp_path, scratch=tmp_path, code_hash="", log=lambda *_: None)
    detector = trained_detector(tmp_path)
    for side in (6, 20, 70, 150, 280):
        image, box = disc(side, (203, 157))
        assert box_iou(detector(image).xyxy[:1], np.array([box])).item() > 0.5, side


@pytest.mark.parametrize(("size", "input_hw"), [((416, 416), (416, 416)), ((1920, 1080), (384, 640))])
def test_large_objects_do_not_shrink_its_input_below_640(size, input_hw):
    frames = [make_frame([[0, 0, 400, 300]], size=size)]
    assert plan_geometry(frames, TrainSettings(), multiscale=True).input_hw == input_hw


def test_each_scale_is_the_mean_of_the_last_ones_patches():
    x = torch.rand(1, 3, 224, 256)
    (first, *_), (second, *_) = pyramid(x)
    torch.testing.assert_close(second, torch.nn.functional.avg_pool2d(first, 3))
