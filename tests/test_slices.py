import json
from pathlib import Path

import numpy as np
import pytest
from support import found, make_frame

from skypicket.data.dataset import Dataset
from skypicket.data.tags import read_tags
from skypicket.data.tree import Tree
from skypicket.evaluation.coco import read_results
from skypicket.evaluation.matching import match
from skypicket.evaluation.mistakes import confusion, false_alarms, misses
from skypicket.evaluation.slices import score_slices
from skypicket.evaluation.weather import CONDITIONS, simulate
from skypicket.runtime.errors import SkypicketError

CLASSES = ("drone", "bird", "kite")
TINY, LARGE, OTHER = [0, 0, 10, 10], [100, 100, 200, 200], [300, 300, 400, 400]


def test_each_slice_scores_only_its_own_boxes(tmp_path):
    """Large drones are always found. Tiny ones never are, and they fly only in swarms, at night."""
    frames = [make_frame([LARGE, TINY] if n < 10 else [LARGE], split="test", path=f"images/{n}.jpg") for n in range(20)]
    tags = {"light": {frame.path: "night" if n < 10 else "day" for n, frame in enumerate(frames[:19])}}
    # The false alarm is small, so it lowers the precision of no other size.
    matches = match(frames, [found([LARGE, [50, 50, 60, 60]], [0.9, 0.8], [0, 0])] * 20, CLASSES)
    slices = score_slices(matches, Dataset(tmp_path, CLASSES, frames, tags=tags), frames, 0.5)
    assert {row["name"]: (row["boxes"], row["precision"], row["recall"]) for row in slices} == {
        "under 16 px": (10, 0, 0),
        "16 to 32 px": (0, None, None),
        "32 to 96 px": (0, None, None),
        "96 px and over": (20, 1, 1),
        "2 or more drones": (20, 0.5, 0.5),
        "day": (9, None, None),
        "night": (20, 0.5, 0.5),
    }


def tags_of(content, folder):
    (folder / "tags.csv").write_bytes(content)
    frames = [make_frame([], path=path) for path in ("train/a.jpg", "val/a.jpg", "val/b.jpg")]
    return read_tags(Tree({name: folder / name for name in ["tags.csv", *(frame.path for frame in frames)]}), frames)


@pytest.mark.parametrize(
    "content",
    [
        b"My tags\nsep=,\nimage,sky\nval/a.jpg,clear",
        b"image,sky\nval/a.jpg,clear\nb.jpg,\n",
        b'\xef\xbb\xbf"Sky";"Image";\r\n\r\n clear ;val\\a.jpg;\r\n;;\r\n',
        b"image\tsky\n./val/a.jpg\tclear\nval/a.jpg\tclear",
    ],
)
def test_tags_as_spreadsheets_save_them(content, tmp_path):
    assert tags_of(content, tmp_path) == ({"sky": {"val/a.jpg": "clear"}}, [])


@pytest.mark.parametrize(
    ("content", "severity", "line", "message"),
    [
        (b"image,sky\na.jpg,clear", "error", 2, "fits both"),
        (b"image,sky\nb.jpg,clear\nb.jpg,fog", "error", 3, "another sky"),
        (b"image,sky\nb.jpg,clear,blue", "error", 2, "more than 2 cells"),
        (b"file,sky", "error", 1, "first row"),
        ("image,sky".encode("utf-16"), "error", None, "UTF-8"),
        (b"image,sky\nc.jpg,clear", "warning", 2, "No image"),
    ],
)
def test_doubtful_tags_are_reported(content, severity, line, message, tmp_path):
    [finding] = tags_of(content, tmp_path)[1]
    assert (finding.severity, finding.line) == (severity, line)
    assert message in finding.message


@pytest.mark.parametrize("typed", ["MAST", "mast.", "\uff4d\uff41\uff53\uff54"])
def test_one_tag_typed_in_two_ways_is_one_tag(typed, tmp_path):
    tags, findings = tags_of(f"image,clip\nval/a.jpg,mast\nb.jpg,{typed}".encode(), tmp_path)
    assert (list(tags["clip"].values()), findings) == (["mast", "mast"], [])


@pytest.mark.parametrize("condition", CONDITIONS)
def test_weather_repeats_changes_the_image_and_leaves_objects_in_place(condition):
    image, frame = np.full((512, 640, 3), 160, np.uint8), make_frame([])
    image[200:240, 300:340] = 0
    changed = simulate(condition, image, frame)
    assert np.array_equal(changed, simulate(condition, image, frame))
    assert not np.array_equal(changed, image)
    window = changed[180:260, 280:360].mean(axis=2)
    dark = np.argwhere(window < (np.median(window) + np.median(window[20:60, 20:60])) / 2)
    assert dark.mean(axis=0) == pytest.approx([39.5, 39.5], abs=1)


def test_confusion_misses_and_false_alarms():
    frames = [make_frame([TINY, LARGE, OTHER], [0, 0, 1])]
    # The large drone is called a bird, the bird is found twice, and the tiny drone is barely suspected.
    matches = match(frames, [found([LARGE, OTHER, OTHER, TINY], [0.9, 0.8, 0.7, 0.2], [1, 1, 1, 0])], CLASSES)
    assert confusion(matches, 0.5).tolist() == [[0, 1, 0, 1], [0, 1, 0, 0], [0, 0, 0, 0], [0, 1, 0, 0]]
    assert [mistake.xyxy.tolist() for mistake in misses(matches, 0.5)] == [LARGE, TINY]
    assert [mistake.overlaps for mistake in misses(matches, 0.5)] == [1, None]
    assert [mistake.is_loose_box for mistake in false_alarms(matches, 0.5)] == [False, True]
    assert [mistake.xyxy.tolist() for mistake in false_alarms(matches, 0.5)] == [LARGE, OTHER]


def test_a_second_dataset_keeps_the_classes_that_the_model_names():
    other = Dataset(Path(), ("Kite", "plane", "DRONE"), [make_frame([TINY, LARGE, OTHER], [2, 1, 0])]).with_classes(
        CLASSES
    )
    [frame] = other.frames
    assert (other.classes, frame.class_ids.tolist(), frame.xyxy.tolist()) == (("Kite", "DRONE"), [1, 0], [TINY, OTHER])


RESULT = {"image_id": 7, "category_id": 3, "bbox": [100, 100, 100, 100], "score": 0.9}
INDEX = {
    "images": [{"id": 7, "file_name": "C:\\set\\a.jpg"}],
    "categories": [{"id": 1, "name": "bird"}, {"id": 3, "name": "Drone"}],
}


def coco(folder, results, index):
    (folder / "results.json").write_text(json.dumps(results))
    (folder / "index.json").write_text(json.dumps(index))
    return read_results(folder / "results.json", folder / "index.json", [make_frame([LARGE], path="val/a.jpg")])


def test_coco_results_are_read_by_name(tmp_path):
    assert list(coco(tmp_path, [RESULT], INDEX)[0]) == [{"class": "Drone", "score": 0.9, "xyxy": LARGE}]


@pytest.mark.parametrize(
    ("results", "index", "message"),
    [
        ([RESULT | {"category_id": 0}], INDEX, "lacks one of them"),
        ([RESULT | {"bbox": [1, 2]}], INDEX, "not in COCO's format"),
        ([], INDEX | {"images": []}, "must list val/a.jpg once"),
    ],
)
def test_coco_results_that_do_not_fit_are_refused(results, index, message, tmp_path):
    with pytest.raises(SkypicketError, match=message):
        coco(tmp_path, results, index)
