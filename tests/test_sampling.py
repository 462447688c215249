from dataclasses import replace

import numpy as np
import pytest
import torch
from support import make_frame

from skypicket.config.settings import TrainSettings
from skypicket.data.dataset import Dataset
from skypicket.data.geometry import Geometry, plan_geometry
from skypicket.models.network import Network
from skypicket.runtime.images import write_image
from skypicket.training.hardware import Hardware
from skypicket.training.learner import Learner
from skypicket.training.loader import Batches
from skypicket.training.plan import make_plan


@pytest.mark.parametrize(
    ("size", "box_sides", "expected"),
    [
        ((640, 512), [24, 32, 32, 70], Geometry((512, 640), 96, 2)),
        ((1920, 1080), [10, 20, 30, 100], Geometry((1088, 1920), 128, 2)),  # far drones keep every pixel
        ((1920, 1080), [100, 192, 192, 200], Geometry((288, 480), 96, 2)),
        ((416, 416), [30, 160, 160, 400], Geometry((128, 128), 128, 1)),  # a tile is the whole frame
    ],
)
def test_input_and_tile_follow_the_boxes(size, box_sides, expected):
    frames = [make_frame([[0, 0, side, side / 2]], size=size) for side in box_sides]
    assert plan_geometry(frames, TrainSettings()) == expected


@pytest.fixture(scope="module")
def squares(tmp_path_factory):
    """White rectangles on black, with a rough patch in one corner."""
    root, rng, frames = tmp_path_factory.mktemp("squares"), np.random.default_rng(0), []
    for index in range(12):
        image = np.zeros((400, 600, 3), np.uint8)
        image[-64:, :64, 1] = rng.integers(0, 60, (64, 64))
        left, top = rng.integers(100, 500), rng.integers(0, 300)
        image[top : top + 30, left : left + 50] = 255
        write_image(root / f"{index}.png", image)
        frames.append(make_frame([[left, top, left + 50, top + 30]], size=(600, 400), path=f"{index}.png"))
    return Dataset(root, ("square",), frames)


def batches(dataset, rank=0, **settings):
    return Batches(dataset, make_plan(dataset, TrainSettings(device="cpu", **settings)), rank)


@pytest.mark.parametrize("settings", [{}, {"image_size": 320}, {"cache_gb": 0.002}, {"sampling": "frames", "batch": 4}])
def test_labels_lie_exactly_on_their_objects(settings, squares):
    source, checked = batches(squares, **settings), 0
    source.progress[0] = 0.9  # tiles and whole frames
    for batch in (source[number] for number in range(3)):
        height, width = batch["frames"].shape[1:3]
        for index, (x, y, w, h) in zip(
            batch["batch_idx"].long(), batch["bboxes"] * torch.tensor([width, height] * 2), strict=True
        ):
            left, top, right, bottom = (round(float(edge)) for edge in (x - w / 2, y - h / 2, x + w / 2, y + h / 2))
            image = batch["frames"][index].amax(dim=2).float()
            inside = image[top + 2 : bottom - 2, left + 2 : right - 2]
            assert not inside.numel() or (inside.min() > 140 and inside.max() - inside.min() < 10)
            checked += 1
    assert checked >= 12


def test_whole_frames_join_only_at_the_end_and_leave_batchnorm_alone(squares):
    source = batches(squares, batch=32)

    def shapes(progress):
        source.progress[0] = progress
        return {source[number]["frames"].shape[1:3] for number in range(2)}

    assert (shapes(0.5), shapes(0.7)) == ({(192, 192)}, {(192, 192), source.plan.geometry.input_hw})
    learner = Learner(Network("yolo11n", squares.classes), source.plan, 0)
    for number, expected in ((0, 0), (1, 1)):
        learner.loss(source[number])
        assert learner.network.model[0].bn.num_batches_tracked == expected


def test_most_tiles_hold_an_object_and_backgrounds_favour_texture(squares):
    source = batches(squares, batch=32)
    assert 24 <= len(source[0]["cls"]) <= 32
    texture = source.sampler.places.store.get(0).texture
    assert texture[-4:, :4].mean() > 20 * np.median(texture)


@pytest.mark.parametrize("sampling", ["tiles", "frames"])
def test_seeds_and_ranks_differ_and_repeat(sampling, squares):
    def first(rank=0, seed=0):
        return batches(squares, rank, seed=seed, sampling=sampling, batch=4)[0]["frames"]

    assert torch.equal(first(), first())
    assert not torch.equal(first(), first(seed=1))
    assert not torch.equal(first(), first(rank=1))


def test_loader_workers_give_the_batches_of_the_main_process(squares, monkeypatch):
    expected = batches(squares)[5]["frames"]
    monkeypatch.setattr(Hardware, "loader_workers", 1)
    assert torch.equal(next(batches(squares).starting_at(5, None))["frames"], expected)


def test_budgets_convert_to_progress(squares):
    def plan(**settings):
        return make_plan(squares, TrainSettings(device="cpu", batch=8, **settings))

    assert plan(epochs=4).steps == 6
    assert (plan(steps=10).progress(5, 999), plan(minutes=2).progress(999, 30), plan().seconds) == (0.5, 0.25, 600)
    cosine = replace(plan(), settings=TrainSettings(schedule="cosine", learning_rate=1, warmup=0.1))
    assert [cosine.learning_rate(progress) for progress in (0, 0.5, 1)] == pytest.approx([0.01, 0.505, 0.01])


@pytest.mark.parametrize(
    ("budget", "all_frames"), [({"steps": 40}, True), ({"minutes": 10}, True), ({"minutes": 0.1}, False)]
)
def test_a_dataset_larger_than_memory_is_swept_whole_unless_that_would_use_up_the_minutes(budget, all_frames, squares):
    many = replace(squares, frames=list(squares.frames) * 100)
    source, reached = batches(many, batch=4, cache_gb=0.05, **budget), set()
    for number in range(40):
        source.progress[0] = number / 40
        source[number]
        reached.update(source.places.window.tolist())
    assert not source.places.store.holds_all
    assert (len(reached) == len(many.frames)) == all_frames
