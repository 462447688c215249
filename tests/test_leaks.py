import json
import shutil
import sys

import cv2
import layouts
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from layouts import put
from support import REPOSITORY, call, codes, real_data, run_json, validate

from skypicket.data.dataset import SPLITS
from skypicket.data.leaks.splitting import Group, place_groups
from skypicket.data.validation import Purpose
from skypicket.runtime.images import read_image, write_image

SOURCE = "train/synthetic_0001"
SCENE = [("drone", (24, 16, 72, 48))]


def film(root, name, sky, frames, split=""):
    """A dot crosses a fixed sky."""
    for frame in frames:
        image, left = layouts.picture(sky), 5 + frame * 7 % 80
        image[30:34, left : left + 4] = 0
        write_image(root / f"images/{split}/{name}{frame:04d}.png", image)
        put(
            root / f"labels/{split}/{name}{frame:04d}.txt", layouts.yolo_rows([("drone", (left - 1, 29, left + 5, 35))])
        )


def splits(result):
    return {frame.path: frame.split for frame in result.dataset.frames}


@pytest.mark.parametrize(
    ("change", "mirrored"),
    [
        (lambda image: image, False),
        (lambda image: cv2.resize(image, (200, 200)), False),
        (lambda image: cv2.resize(image, None, fx=2, fy=2)[:, ::-1], True),
    ],
)
def test_a_copy_of_a_training_image_is_not_scored(change, mirrored, own_data):
    image, rows = read_image(own_data / f"images/{SOURCE}.jpg"), np.loadtxt(own_data / f"labels/{SOURCE}.txt", ndmin=2)
    rows[:, 1] = 1 - rows[:, 1] if mirrored else rows[:, 1]
    cv2.imwrite(str(own_data / "images/test/other.jpg"), change(image), [cv2.IMWRITE_JPEG_QUALITY, 60])
    np.savetxt(own_data / "labels/test/other.txt", rows, "%g")
    result = validate(own_data)
    [finding] = result.findings
    assert (finding.code, finding.images) == ("leaked-copy", ("images/test/other.jpg", f"images/{SOURCE}.jpg"))
    assert len(result.dataset.split("test")) == 10


def test_roboflow_siblings_and_tagged_clips_leak_whatever_they_show(own_data):
    for split, digits in (("train", "a" * 32), ("val", "b" * 32)):
        for kind, ending in (("images", "jpg"), ("labels", "txt")):
            folder = own_data / kind / split
            (folder / f"synthetic_0002.{ending}").rename(folder / f"mast_jpg.rf.{digits}.{ending}")
    put(own_data / "tags.csv", "image,clip\nval/synthetic_0003.jpg,dusk\ntest/synthetic_0004.jpg,dusk\n")
    assert codes(validate(own_data)) == ["leaked-copy", "leaked-frame"]


@pytest.mark.parametrize(
    ("in_val", "in_test", "leaks"), [(",dusk", ",dusk", 1), ("mast,dusk", ",dusk", 1), ("7,", ",7", 0)]
)
def test_clips_are_known_by_either_column(in_val, in_test, leaks, own_data):
    rows = [f"val/synthetic_0003.jpg,{in_val}", f"test/synthetic_0004.jpg,{in_test}", "train/synthetic_0001.jpg,gate,"]
    put(own_data / "tags.csv", "\n".join(["image,group,clip", *rows]))
    assert codes(validate(own_data)) == ["leaked-frame"] * leaks


def test_frames_of_one_video_leak_and_another_video_of_that_sky_does_not(own_data):
    film(own_data, "cam1_", 0, range(6), "train")
    film(own_data, "cam1_", 0, [7], "test")
    film(own_data, "cam2_", 0, [8, 9, 10], "test")
    assert [(each.code, each.file) for each in validate(own_data).findings] == [
        ("leaked-frame", "images/test/cam1_0007.png")
    ]


def test_videos_split_at_random_get_new_splits_by_clip(tmp_path):
    for clip in range(8):
        for split, frames in {"train": [0, 2, 4, 5], "val": [1], "test": [3]}.items():
            film(tmp_path, f"flight{clip}_", clip, frames, split)
    result = validate(tmp_path)
    assert (result.ok, codes(result).count("leaked-frame")) == (True, 16)
    assert len({(frame.group, frame.split) for frame in result.dataset.frames}) == 8


def test_a_single_video_is_cut_into_stretches_with_a_warning(tmp_path):
    layouts.clip(tmp_path, [SCENE] * 40)
    result = validate(tmp_path)
    assert (result.ok, "long-clip" in codes(result)) == (True, True)


@pytest.mark.parametrize("given_splits", [[""], ["train"], ["val"], ["train", "val"], ["val", "test"]])
def test_missing_splits_are_made_with_every_class_and_no_copy_between_them(given_splits, tmp_path):
    scenes = [[(layouts.CLASSES[index % 5 == 0], (9, 9, 30, 30))] for index in range(30)]
    layouts.yolo(tmp_path, scenes, f"images/{given_splits[0]}", f"labels/{given_splits[0]}")
    for kind, ending in (("images", "jpg"), ("labels", "txt")):
        first = tmp_path / kind / given_splits[0]
        for index in range(10):
            (tmp_path / kind / given_splits[-1]).mkdir(exist_ok=True)
            (first / f"{index}.{ending}").rename(tmp_path / kind / given_splits[-1] / f"{index}.{ending}")
    for index in range(10, 30):
        folder = tmp_path / "images" / given_splits[0]
        write_image(folder / f"{index} copy.png", read_image(folder / f"{index}.jpg"))
        put(tmp_path / f"labels/{given_splits[0]}/{index} copy.txt", layouts.yolo_rows(scenes[index]))
    result = validate(tmp_path)
    assert [code for code in codes(result) if code != "split-made"] == []
    assert len({(frame.split, *frame.class_ids) for frame in result.dataset.frames}) == 6
    if len(given_splits) == 2:
        assert len(result.dataset.split(given_splits[1])) == 10


@given(st.lists(st.sets(st.integers(0, 3), min_size=1, max_size=2), min_size=3, max_size=40), st.integers(0, 99))
def test_a_group_never_leaves_test_as_data_grows(classes, salt):
    before = {}
    for count in range(3, len(classes) + 1):
        groups = [Group([n], {f"{salt} {n}"}, own, SPLITS, before.get(n)) for n, own in enumerate(classes[:count])]
        place_groups(groups, {split: set() for split in SPLITS})
        assert all(SPLITS.index(groups[n].split) >= SPLITS.index(split) for n, split in before.items())
        before = {n: group.split for n, group in enumerate(groups) if group.split != "train"}


def test_the_command_remembers_what_it_held_out(tmp_path):
    def test_images():
        record = run_json("validate", tmp_path / "data", "--out", tmp_path / "out")
        held_out = json.loads((tmp_path / "out/held_out.json").read_text())
        tested = {digest for digest, split in held_out.items() if split == "test"}
        assert len(tested) == record["splits"]["test"]
        return tested

    layouts.yolo(tmp_path / "data", [SCENE] * 3, "images", "labels")
    first = test_images()
    layouts.yolo(tmp_path / "data", [SCENE] * 40, "images", "labels")
    assert set() < first < test_images()


def test_remembered_images_stay_out_of_train_when_a_test_folder_arrives(own_data):
    shutil.move(own_data / "images/test", own_data / ".later")
    first = validate(own_data)
    shutil.move(own_data / ".later", own_data / "images/test")
    later = splits(validate(own_data, Purpose(held_out=first.held_out)))
    assert {later[frame.path] for frame in first.dataset.split("test")} == {"test"}


def test_planted_leaks_are_found_among_halmstads_look_alike_skies():
    figures = json.loads(call(sys.executable, REPOSITORY / "benchmarks/leaks.py", real_data("halmstad")).stdout)
    assert figures["found"] >= 0.98 * figures["planted"]
    assert figures["flagged"] <= 0.01 * figures["untouched"]


def test_a_given_test_set_is_never_cut_up_while_other_images_have_no_split(own_data):
    for kind in ("images", "labels"):
        shutil.rmtree(own_data / kind / "val")
        (own_data / kind / "train").rename(own_data / kind / "mine")
    (own_data / "data.yaml").write_text("names: [drone, bird]")
    assert {split for path, split in splits(validate(own_data)).items() if "/test/" in path} == {"test"}


def test_clips_keep_their_places_when_they_move_or_gain_frames(tmp_path):
    def places():
        return {frame.path.rpartition("/")[2][:-9]: frame.split for frame in validate(tmp_path).dataset.frames}

    for clip in range(20):
        film(tmp_path / "a", f"flight{clip}_", clip, [5, 6, 7])
    before = places()
    (tmp_path / "a").rename(tmp_path / "b")
    for clip in range(20):
        film(tmp_path / "b", f"flight{clip}_", clip, [4])
    assert places() == before


def test_empty_skies_are_not_copies(own_data):
    for level, split in enumerate(SPLITS):
        write_image(own_data / f"images/{split}/sky.png", np.full((64, 64, 3), 150 + level, np.uint8))
    assert codes(validate(own_data, unlabelled="background")) == []
