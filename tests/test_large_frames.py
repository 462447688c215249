"""Windows over frames that are larger than the ones a model was trained on."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import fixed_bundle, found, make_frame, run_json

from skypicket import Detector
from skypicket.data.geometry import trained_scale
from skypicket.runtime.boxes import box_iou
from skypicket.runtime.images import write_image
from skypicket.runtime.looks import looks_at, merge

INPUT_HW = (512, 640)
SIZES = [(720, 1280), (1080, 1920), (2160, 3840), (1920, 1080), (300, 4000)]


def see_white_patches(frame):
    """Stands in for a network that finds whatever is white and at least 4 px across, whole or not."""
    _, _, patches, _ = cv2.connectedComponentsWithStats((frame[..., 0] > 160).astype(np.uint8))
    rows = [[x, y, x + w, y + h, 0.9] for x, y, w, h, _ in patches[1:] if min(w, h) >= 4]
    return np.array([[0, 0, 1, 1, 0], *rows], np.float32).T


def detect(boxes, size, scale=1.0):
    image = np.zeros((*size, 3), np.uint8)
    for left, top, right, bottom in boxes:
        image[top:bottom, left:right] = 255
    return Detector(see_white_patches, ("drone",), INPUT_HW, 0.5, 0.5, trained_scale=scale)(image)


@given(st.sampled_from(SIZES), st.sampled_from([6, 12, 50, 100, 280]), st.floats(0, 1), st.floats(0, 1))
def test_an_object_of_any_size_is_found_once_anywhere(size, side, across, down):
    left, top = round(across * (size[1] - side)), round(down * (size[0] - side))
    box = [left, top, left + side, top + side]
    seen = detect([box], size)
    assert len(seen) == 1
    assert box_iou(seen.xyxy, np.array([box])).item() > 0.6


def test_a_swarm_across_every_seam_is_found_and_shrinking_alone_loses_it():
    boxes = [[x, y, x + 8, y + 8] for x in range(20, 3800, 139) for y in range(20, 2100, 127)]
    seen = detect(boxes, (2160, 3840))
    assert len(seen) == len(boxes)
    assert box_iou(np.array(boxes), seen.xyxy).max(axis=1).min() > 0.6
    assert not len(detect(boxes, (2160, 3840), scale=0))


@pytest.mark.parametrize(
    ("size", "scale", "count"),
    [
        ((512, 640), 1, 1),
        ((600, 800), 1, 1),
        ((1080, 1920), 1, 13),
        ((2160, 3840), 1, 36),
        ((1080, 1920), 1 / 3, 1),
        ((2160, 3840), 4, 141),
    ],
)
def test_only_frames_far_larger_than_the_training_frames_get_windows(size, scale, count):
    looks = looks_at(np.zeros((*size, 3), np.uint8), INPUT_HW, scale)
    assert [look.frame.shape for look in looks] == [(*INPUT_HW, 3)] * count


def test_windows_show_a_frames_own_pixels_as_shrinking_by_a_tenth_costs_accuracy():
    image = np.random.default_rng(0).integers(0, 256, (1080, 1920, 3), np.uint8)
    for look in looks_at(image, INPUT_HW, 1)[1:]:
        left, top, right, bottom = look.region.astype(int)
        assert np.array_equal(look.frame, image[top:bottom, left:right])


def test_the_trained_scale_is_the_usual_frames():
    sizes = [(1280, 720), (1280, 720), (3840, 2160)]
    assert trained_scale([make_frame([], size=size) for size in sizes], INPUT_HW) == 0.5


def test_a_bundle_uses_windows_unless_told_not_to(tmp_path):
    bundle = fixed_bundle(tmp_path / "bundle", [[20, 20, 30, 30, 0.9, 0]]).resealed(trained_scale=1.0).folder
    write_image(tmp_path / "large.png", image := np.zeros((256, 256, 3), np.uint8))
    assert len(Detector.load(bundle, windows=False)(image)) == 1 < len(Detector.load(bundle)(image))
    lines = [run_json("detect", bundle, tmp_path / "large.png", *flags) for flags in ([], ["--no-windows"])]
    assert [len(line["detections"]) for line in lines] == [len(Detector.load(bundle)(image)), 1]


@pytest.mark.parametrize(
    ("whole", "scores"),
    [([300, 100, 700, 400], [0.85, 0.8]), ([290, 90, 380, 180], [0.85])],
    ids=["a large object is never lost to its part", "a loose box on a speck gives way"],
)
def test_a_windows_box_inside_the_whole_frames(whole, scores):
    looks = looks_at(np.zeros((1080, 1920, 3), np.uint8), INPUT_HW, 1)[:2]
    merged = merge([found([whole], [0.8], [0]), found([[310, 110, 350, 150]], [0.85], [0])], looks)
    assert merged.scores.tolist() == pytest.approx(scores)


@pytest.mark.parametrize(
    ("window", "score", "wins"),
    [([560, 120, 590, 150], 0.6, True), ([560, 120, 590, 150], 0.3, False), ([570, 100, 640, 180], 0.99, False)],
    ids=["its tighter box wins though less sure", "unless it is far less sure", "or its edge cuts the object"],
)
def test_a_window_against_the_whole_frames_small_box(window, score, wins):
    looks, whole = looks_at(np.zeros((1080, 1920, 3), np.uint8), INPUT_HW, 1)[:2], [550, 90, 670, 190]
    merged = merge([found([whole], [0.9], [0]), found([window], [score], [0])], looks)
    assert merged.xyxy.tolist() == [window if wins else whole]
    assert merged.scores.tolist() == pytest.approx([0.9])


@pytest.mark.parametrize(
    ("second", "count"),
    [([155, 115, 195, 155], 1), ([210, 120, 240, 150], 2)],
    ids=["two boxes on one object stay one", "a neighbour is not swallowed"],
)
def test_two_of_a_windows_boxes_inside_the_whole_frames(second, count):
    looks, boxes = looks_at(np.zeros((1080, 1920, 3), np.uint8), INPUT_HW, 1)[:2], [[160, 120, 190, 150], second]
    merged = merge([found([[140, 90, 260, 190]], [0.9], [0]), found(boxes, [0.7, 0.6], [0, 0])], looks)
    assert merged.xyxy.tolist() == boxes[:count]
