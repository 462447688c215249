import io
import json
import shutil
import tempfile
import zipfile
from pathlib import Path

import cv2
import layouts
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import CLASSES, HEIGHT, LAYOUTS, WIDTH, put
from PIL import Image
from support import codes, contents, real_data, validate, write_video

from skypicket.config.settings import DataSettings
from skypicket.data import pictures
from skypicket.data.archives import temporary_media
from skypicket.data.files import walk
from skypicket.data.tree import Tree
from skypicket.data.validation import validate_dataset
from skypicket.runtime.images import write_image

BOX = (24, 16, 72, 48)
SCENES = [[("drone", BOX)], [("drone", (1, 2, 30, 40)), (CLASSES[1], BOX)], []]
OTHER = [[("drone", (5, 5, 20, 20))], *SCENES[1:]]


def read(folder, **changes):
    return validate_dataset(folder, DataSettings(**{"max_left_out": 1, **changes}), temporary_media(), None)


def boxes(result):
    """Class names are cut to their first word, as one format holds no spaces."""
    names = [name.split()[0] for name in result.dataset.classes]
    return [
        [(names[class_id], tuple(box)) for class_id, box in zip(frame.class_ids, frame.xyxy.tolist(), strict=True)]
        for frame in result.dataset.frames
    ]


def plain(scenes):
    return [[(name.split()[0], box) for name, box in scene] for scene in scenes]


def sides(extent):
    return st.lists(st.integers(0, extent), min_size=2, max_size=2, unique=True).map(sorted)


any_box = st.builds(lambda x, y: (x[0], y[0], x[1], y[1]), sides(WIDTH), sides(HEIGHT))
any_scene = st.lists(st.tuples(st.sampled_from(CLASSES), any_box), max_size=3, unique=True)


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=6)
@given(scenes=st.lists(any_scene, min_size=2, max_size=4).filter(any))
def test_the_same_labels_give_the_same_boxes_in_every_layout(layout, scenes):
    if layout.startswith("anti-uav"):
        scenes = [[("drone", box) for _, box in scene[:1]] for scene in scenes]
    with tempfile.TemporaryDirectory() as folder:
        LAYOUTS[layout](Path(folder, "côte d'azur"), scenes)
        before, result = contents(Path(folder)), read(Path(folder, "côte d'azur"))
        assert (boxes(result), result.findings) == (plain(scenes), [])
        assert result.dataset.image(result.dataset.frames[0]).shape == (HEIGHT, WIDTH, 3)
        assert contents(Path(folder)) == before


@pytest.mark.parametrize(
    ("content", "expected", "found"),
    [
        (b"\xef\xbb\xbf\r\n0.0\t.5  5e-1 0.5 0.5 \r\n\r\n", [BOX], []),
        (b"# class x y w h\n0 0,5 0,5 0,5 0,5", [BOX], []),
        (b"0,0.5,0.5,0.5,0.5\n0, 0.5, 0.5, 0.5, 0.5", [BOX], ["repeated-box"]),
        (b"", [], []),
        (b"0 0.875 0.5 0.5 0.5", [(60, 16, 96, 48)], ["box-clipped"]),
        (b"0 .5 .5 .5 .5\n0 0 0 .5 0 .25 1", [BOX, (0, 0, 48, 64)], ["polygon"]),
        (b"0 .5 .5 -.5 .5", [BOX], ["swapped-corners"]),
        (b"0 .5 .5 .5 .5\n0 .5 .5 0 .5", [BOX], ["empty-box"]),
    ],
)
def test_usable_yolo_files(content, expected, found, tmp_path):
    layouts.yolo(tmp_path, [[]])
    (tmp_path / "labels/train/0.txt").write_bytes(content)
    result = read(tmp_path)
    assert ([box for _, box in boxes(result)[0]], codes(result)) == (expected, found)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("0 nan .5 .1 .1", "not a number"),
        ("0 .5 .5 .1", "4 values"),
        ("0 .5 .5 .1 .1 .9", "6 values"),
        ("0 .5 .5 .1 .1 .9 1", "tracker"),
        ("0 32 24 30 20", "data.pixel_boxes"),
        ("0.5 .5 .5 .1 .1", "whole number"),
        ("2 .5 .5 .1 .1", "Class 2 has no name"),
    ],
)
def test_a_bad_row_costs_its_image_and_never_makes_it_background(row, message, tmp_path):
    layouts.yolo(tmp_path, SCENES)
    put(tmp_path / "labels/train/0.txt", f"0 .5 .5 .5 .5\n{row}")
    result = read(tmp_path)
    [finding] = result.findings
    assert (boxes(result), finding.file, finding.line) == (plain(SCENES[1:]), "labels/train/0.txt", 2)
    assert message in finding.message


@pytest.mark.parametrize(
    ("reading", "row"), [("centre", "48 32 48 32"), ("corner", "24 16 48 32"), ("xyxy", "24 16 72 48")]
)
def test_pixel_rows_are_read_as_the_setting_says(reading, row, tmp_path):
    layouts.yolo(tmp_path, SCENES)
    put(tmp_path / "labels/train/0.txt", f"0 {row}")
    result = read(tmp_path, pixel_boxes=reading)
    assert (boxes(result), codes(result)) == (plain(SCENES), ["pixel-box"])


@pytest.mark.parametrize("layout", ["ultralytics", "voc", "coco", "cvat images", "cvat video", "clip", "anti-uav"])
@settings(max_examples=12)
@given(place=st.floats(0, 1), junk=st.sampled_from([b"", b"-", b"9e9", b"\xff", b'"', b"null", b"[]", b" 0 "]))
def test_a_damaged_label_file_gives_sound_boxes_or_a_finding(layout, place, junk):
    with tempfile.TemporaryDirectory() as folder:
        LAYOUTS[layout](Path(folder), SCENES[:1] * 2)
        file = min(path for path in Path(folder).rglob("*") if path.suffix in (".txt", ".xml", ".json"))
        content = file.read_bytes()
        at = int(place * len(content))
        file.write_bytes(content[:at] + junk + content[at + 1 :])
        result = read(Path(folder))
    assert result.findings or len(result.dataset.frames) == 2
    assert all(0 <= a < c <= WIDTH and 0 <= b < d <= HEIGHT for scene in boxes(result) for _, (a, b, c, d) in scene)


def test_sources_merge_with_classes_renamed_and_dropped(tmp_path):
    layouts.yolo(tmp_path / "a", SCENES, names=None)
    layouts.voc(tmp_path / "b", [[("UAV", BOX), ("kite", BOX)], [("Drone ", BOX)]], "train/img", "train/xml")
    assert read(tmp_path).dataset.classes == ("0", "1", "Drone", "kite", "UAV")
    result = read(tmp_path, rename=["a:0=drone", "uav=drone"], drop=["kite", 1])
    assert (result.dataset.classes, sum(map(len, boxes(result)))) == (("drone",), 4)
    assert {"no-class-names", "class-case", "class-changed"} - set(codes(result)) == {"no-class-names"}
    assert "no-class-names" in codes(read(tmp_path, rename=["a:0=drone"]))
    assert "fits no class in a folder b" in read(tmp_path, rename=["b:0=drone"]).findings[-1].message
    assert "as uav=drone takes" in read(tmp_path, rename=["uav=drone"], drop=["UAV"]).findings[-1].message


def test_a_folders_rule_comes_before_a_general_one(tmp_path):
    layouts.voc(tmp_path / "a", [[("UAV", BOX)]])
    layouts.voc(tmp_path / "b", [[], [("UAV", BOX)]])
    assert set(read(tmp_path, rename=["uav=drone", "b:uav=kite"]).dataset.classes) == {"drone", "kite"}


@pytest.mark.parametrize(
    ("second", "choice"),
    [
        (lambda root, scenes: layouts.voc(root, scenes, "images/train", "xml/train"), "voc"),
        (lambda root, scenes: layouts.coco(root, scenes, "images/train", "v2.json"), "v2.json"),
        (lambda root, scenes: layouts.yolo(root, scenes, label_folder="labels_v2/train"), "labels_v2"),
    ],
)
def test_two_labellings_must_agree_or_be_chosen_between(second, choice, tmp_path):
    layouts.yolo(tmp_path, SCENES)
    second(tmp_path, SCENES)
    assert (boxes(read(tmp_path)), read(tmp_path).findings) == (plain(SCENES), [])
    second(tmp_path, OTHER)
    assert (read(tmp_path).ok, codes(read(tmp_path))) == (False, ["two-labellings"])
    assert [boxes(read(tmp_path, labels=each)) for each in (choice, "labels")] == [plain(OTHER), plain(SCENES)]
    assert not read(tmp_path, labels="nowhere").ok


def test_invisible_differences_make_no_new_class_and_an_empty_name_drops_no_box(tmp_path):
    layouts.voc(tmp_path / "a", [[("drone", BOX)], [("ｄｒｏｎｅ\u200b", BOX)]])
    assert read(tmp_path / "a").dataset.classes == ("drone",)
    layouts.coco(tmp_path / "b", SCENES, "", "a.json")
    put(tmp_path / "b/a.json", (tmp_path / "b/a.json").read_text().replace('"drone"', '""'))
    assert "empty name" in read(tmp_path / "b").findings[-1].message


def test_class_lists_that_disagree_stop_the_run(tmp_path):
    layouts.yolo(tmp_path, SCENES)
    put(tmp_path / "labels/train/classes.txt", "\n".join(CLASSES[::-1]))
    assert "Keep the right one" in read(tmp_path).findings[-1].message
    (tmp_path / "labels/train/classes.txt").unlink()
    layouts.yolo(tmp_path / "kites", SCENES[:1], names=None)
    put(tmp_path / "kites/classes.txt", "kite")
    assert "Keep the right one" in read(tmp_path).findings[-1].message


@pytest.mark.parametrize(
    ("image", "stray", "changes", "kept", "code"),
    [
        ("images/train/new.jpg", None, {}, True, "no-label-file"),
        ("images/train/new.jpg", None, {"unlabelled": "skip"}, False, "unlabelled-image"),
        ("images/train/new.jpg", "labels/val/new.txt", {}, False, "unlabelled-image"),
        ("images/train/new.jpg", "images/train/new.json", {}, False, "unlabelled-image"),
        ("previews/new.jpg", None, {}, False, "unlabelled-image"),
        ("previews/new.jpg", None, {"unlabelled": "background"}, True, None),
        ("backgrounds/new.jpg", None, {}, True, None),
    ],
)
def test_an_image_without_labels_is_background_only_where_that_is_the_custom(
    image, stray, changes, kept, code, tmp_path
):
    layouts.yolo(tmp_path, SCENES)
    write_image(tmp_path / image, layouts.picture(9))
    if stray:
        put(tmp_path / stray, "0 .5 .5 .5 .5")
    result = read(tmp_path, **changes)
    assert (image in [frame.path for frame in result.dataset.frames], [None, *codes(result)][-1]) == (kept, code)


def test_half_labelled_data_is_not_taken_for_background(tmp_path):
    layouts.yolo(tmp_path, SCENES)
    list(layouts.images(tmp_path / "images/train", range(4), "later {}.jpg"))
    assert "data.unlabelled" in read(tmp_path).findings[-1].message


def test_an_orphan_label_never_lands_on_another_folders_image(tmp_path):
    for name in ("a", "b"):
        layouts.yolo(tmp_path, SCENES, f"images/{name}", f"labels/{name}")
    (tmp_path / "images/a/0.jpg").unlink()
    (tmp_path / "labels/b/0.txt").unlink()
    result = read(tmp_path)
    assert (len(result.dataset.frames), codes(result)) == (4, ["orphan-label", "unlabelled-image"])


def test_lists_give_the_splits_and_what_they_omit_is_reported(tmp_path):
    layouts.voc(tmp_path, SCENES)
    for name, text in {"train": "0", "val": "1", "trainval": "0\n1"}.items():
        put(tmp_path / f"ImageSets/Main/{name}.txt", text)
    result = read(tmp_path)
    assert ([frame.split for frame in result.dataset.frames], codes(result)) == (["train", "val"], ["unlisted-image"])


@pytest.mark.parametrize("names", [("X-train", "X-val", "X-test-dev"), ("TrainImages", "valset", "test_night")])
def test_splits_are_known_by_folders_with_other_words(names, tmp_path):
    for name in names:
        layouts.voc(tmp_path, SCENES[:1], name, name)
    assert [Tree(dict(walk(tmp_path))).split_of(f"{name}/0.jpg") for name in names] == ["train", "val", "test"]


def test_vocs_trainval_masks_and_a_video_named_test_leave_the_test_list_whole(tmp_path):
    layouts.voc(tmp_path, SCENES)
    list(layouts.images(tmp_path / "SegmentationClass", SCENES, "{}.png"))
    write_video(tmp_path / "demo/test.mp4")
    for name, text in {"trainval": "0\n1", "test": "2"}.items():
        put(tmp_path / f"ImageSets/Main/{name}.txt", text)
    assert [frame.split for frame in read(tmp_path).dataset.frames] == ["train", "train", "test"]


def test_a_missing_image_is_not_replaced_by_a_namesake(tmp_path):
    layouts.coco(tmp_path, SCENES, "day1", "a.json", prefix="day1/")
    (tmp_path / "day2").mkdir()
    (tmp_path / "day1/0.jpg").rename(tmp_path / "day2/0.jpg")
    assert (boxes(read(tmp_path)), codes(read(tmp_path))) == (plain(SCENES[1:]), ["orphan-label", "unlabelled-image"])


@pytest.mark.parametrize(
    ("layout", "file", "old", "new"),
    [
        (
            "voc",
            "Annotations/0.xml",
            "<bndbox>",
            "<attributes><attribute><name>rotation</name><value>90</value></attribute></attributes><bndbox>",
        ),
        ("label studio", "result.json", '"bbox"', '"attributes": {"rotation": 90}, "bbox"'),
        ("cvat images", "annotations.xml", "<box ", '<box rotation="90" '),
    ],
)
def test_cvats_rotated_boxes_are_turned_in_each_export(layout, file, old, new, tmp_path):
    LAYOUTS[layout](tmp_path, SCENES[:1])
    put(tmp_path / file, (tmp_path / file).read_text().replace(old, new))
    assert boxes(read(tmp_path)) == [[("drone", (32, 8, 64, 56))]]


def test_withheld_labels_predictions_and_unlabelled_copies_are_not_trained_on(tmp_path):
    layouts.yolo(tmp_path, SCENES, "images", "labels")
    layouts.yolo(tmp_path, OTHER, "runs/detect/predict", "runs/detect/predict/labels")
    layouts.coco(tmp_path, [[]], "unseen", "unseen/a.json")
    shutil.copy(tmp_path / "images/0.jpg", tmp_path / "images/0 - Copy.jpg")
    write_image(tmp_path / "labels/preview.png", layouts.picture(9))
    assert (boxes(read(tmp_path)), set(codes(read(tmp_path)))) == (
        plain(SCENES),
        {"unlisted-image", "unlabelled-image"},
    )


@pytest.mark.parametrize(
    ("change", "file"),
    [
        (lambda image: cv2.imencode(".png", image)[1], "0.jpg"),
        (lambda image: cv2.imencode(".png", image[..., 0])[1], "0.png"),
        (lambda image: cv2.imencode(".png", image[..., 0].astype(np.uint16) * 257)[1], "0.png"),
        (lambda image: cv2.imencode(".png", image[..., 0].astype(np.uint16) * 16)[1], "0.png"),
        (lambda image: cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_BGR2BGRA))[1], "0.PNG"),
    ],
)
def test_odd_images_give_the_same_pixels(change, file, tmp_path):
    image = layouts.picture(0)[..., [0, 0, 0]]
    put(tmp_path / "0.xml", layouts.voc_text(SCENES[0]))
    (tmp_path / file).write_bytes(change(image))
    result = read(tmp_path)
    assert codes(result) == ["converted-image"]
    assert (result.dataset.image(result.dataset.frames[0]) == image).all()


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_boxes_drawn_before_the_exif_rotation_are_turned(orientation, tmp_path):
    exif, pixels = Image.Exif(), np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    exif[0x0112], pixels[8:24, 8:40] = orientation, 255
    Image.fromarray(pixels).save(tmp_path / "0.jpg", exif=exif)
    put(tmp_path / "0.xml", layouts.voc_text([("drone", (8, 8, 40, 24))]))
    result = read(tmp_path)
    [[(_, box)]], image = boxes(result), result.dataset.image(result.dataset.frames[0])
    left, top, right, bottom = map(int, box)
    assert (image[top:bottom, left:right].mean() > 250, codes(result)) == (True, ["turned-labels"])


def test_duts_own_file_loses_only_its_flat_box(tmp_path):
    shutil.copyfile(real_data("dut-voc") / "val/xml/00991.xml", tmp_path / "00991.xml")
    write_image(tmp_path / "00991.jpg", np.zeros((1080, 1920, 3), np.uint8))
    result = read(tmp_path)
    assert (boxes(result), codes(result)) == ([[("UAV", (1063, 433, 1105, 450))]], ["empty-box"])


def test_coco_shapes_and_roboflows_parent_category(tmp_path):
    layouts.coco(tmp_path, SCENES[:1], "", "a.json")
    document = layouts.coco_document(SCENES[:1])
    document["categories"] = [{"id": 0, "name": "project"}, {"id": 1, "name": "drone", "supercategory": "project"}]
    document["annotations"][0] |= {"bbox": [], "segmentation": [[24, 16, 72, 20, 30, 48]], "iscrowd": 1}
    put(tmp_path / "a.json", json.dumps(document))
    result = read(tmp_path)
    assert (result.dataset.classes, boxes(result), codes(result)) == (("drone",), SCENES[:1], ["polygon", "crowd-box"])


def test_a_long_video_is_sampled_and_labels_past_its_end_are_refused(tmp_path):
    layouts.clip(tmp_path, [[("drone", (1, 1, 9, 9 + frame % 50))] for frame in range(300)])
    assert [scene[0][1][3] for scene in boxes(read(tmp_path))][:6] == [9, 19, 29, 39, 49, 9]
    put(tmp_path / "sky.txt", "\n".join(f"{frame} 0" for frame in range(1, 301)))
    assert "has frames 0 to 299" in read(tmp_path).findings[0].message


def test_xml_entities_are_never_expanded(tmp_path):
    layouts.voc(tmp_path, SCENES)
    put(
        tmp_path / "Annotations/0.xml",
        '<!DOCTYPE a [<!ENTITY e "drone">]>' + layouts.voc_text(SCENES[0]).replace("drone", "&e;"),
    )
    result = read(tmp_path)
    assert (len(result.dataset.frames), "entity" in result.findings[0].message) == (2, True)


@pytest.mark.parametrize(
    ("name", "size", "code"),
    [
        ("../out.jpg", 1, "layout"),
        ("a\\..\\..\\out.jpg", 1, "layout"),
        ("/out.jpg", 1, "layout"),
        ("a.jpg", 10**8, "over-limit"),
    ],
)
def test_an_archive_stays_in_its_folder_and_its_limit(name, size, code, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, bytes(size))
    assert codes(validate_dataset(tmp_path / "a.zip", DataSettings(), tmp_path / "media", None)) == [code]
    assert list(contents(tmp_path)) == [tmp_path / "a.zip"]


def test_a_zip_beside_its_unpacked_files_is_not_read_twice(tmp_path):
    layouts.voc(tmp_path / "set", SCENES)
    shutil.make_archive(tmp_path / "set", "zip", tmp_path / "set")
    assert (boxes(read(tmp_path)), codes(read(tmp_path))) == (plain(SCENES), ["archive-skipped"])
    layouts.voc(tmp_path / "set", [[("drone", (25, 16, 72, 48))]])
    assert "archive-skipped" not in codes(read(tmp_path))


@pytest.mark.filterwarnings("ignore:Image size")
def test_a_huge_image_or_label_file_is_refused_unread(tmp_path, monkeypatch):
    layouts.yolo(tmp_path, SCENES[:1])
    content = io.BytesIO()
    Image.new("1", (12_000, 9_000)).save(content, "PNG")
    (tmp_path / "images/train/0.jpg").write_bytes(content.getvalue())
    monkeypatch.delattr(pictures, "decode_image")
    assert codes(read(tmp_path)) == ["over-limit"]
    put(tmp_path / "labels/train/0.txt", " " * 10**7)
    assert read(tmp_path).findings[-1].file == "labels/train/0.txt"


@pytest.mark.parametrize(
    ("name", "images", "classes"),
    [
        ("halmstad", 3194, {"airplane": 657, "bird": 864, "drone": 1578, "helicopter": 308}),  # one frame is a leak
        ("halmstad-clips", 2175, {"airplane": 483, "bird": 509, "drone": 1052, "helicopter": 189}),
        ("drones-and-birds", 1001, {"Bird": 1025, "drone": 492}),
        ("polygons", 40, {"Drone": 40, "Bird": 0}),
    ],
)
def test_real_datasets_validate_as_they_are(name, images, classes):
    before, record = contents(real_data(name)), validate(real_data(name)).record()
    assert (record["ok"], record["images"], record["classes"]) == (True, images, classes)
    assert contents(real_data(name)) == before


def test_a_class_is_named_by_its_usual_spelling(tmp_path):
    layouts.voc(tmp_path, [[(name, (8, 8, 40, 30))] for name in ("DRONE", "drone", "drone")])
    assert validate(tmp_path).dataset.classes == ("drone",)
