import io
import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import REPOSITORY, call, contents, real_data, run_json

from skypicket.config.settings import DataSettings
from skypicket.data.dataset import Dataset
from skypicket.data.findings import SEVERITIES
from skypicket.data.validation import validate_dataset
from skypicket.data.yolo_labels import parse_labels

BOX = (0, 0.25, 0.25, 0.75, 0.75)
IMAGE, LABEL = "images/train/synthetic_0000.jpg", "labels/train/synthetic_0000.txt"


def validate(folder, **settings):
    return validate_dataset(folder, DataSettings(**settings))


def codes(result):
    return [finding.code for finding in result.findings]


@pytest.mark.parametrize(
    ("content", "boxes", "found"),
    [
        (b"0 0.5 0.5 0.5 0.5", [BOX], []),
        (b"\xef\xbb\xbf\r\n0.0\t.5  5e-1 0.5 0.5 \r\n\r\n", [BOX], []),
        (b"", [], []),
        (b"0 0.875 0.5 0.5 0.5", [(0, 0.625, 0.25, 1.0, 0.75)], ["box-clipped"]),
        (b"0 .5 .5 .5 .5\n1 0 0 .5 0 .25 1", [BOX, (1, 0, 0, 0.5, 1)], ["polygon"]),
        (b"0 .5 .5 .5 .5\n0 .5 .5 .5 .5", [BOX], ["repeated-box"]),
        (b"0 .5 .5 .5 .5\n0 .5 .5 0 .5", [BOX], ["empty-box"]),
    ],
)
def test_usable_label_files(content, boxes, found):
    labels = parse_labels(content, "a.txt", 2)
    assert (labels.usable, labels.boxes, codes(labels)) == (True, boxes, found)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("0 0,5 0,5 0,1 0,1", "not a number"),
        ("0 nan .5 .1 .1", "not a number"),
        ("0 .5 .5 .1", "4 values"),
        ("0 .5 .5 .1 .1 .9", "6 values"),
        ("0 320 240 30 20", "pixel coordinates"),
        ("0.5 .5 .5 .1 .1", "whole number"),
        ("2 .5 .5 .1 .1", "Class 2 has no name"),
    ],
)
def test_a_bad_row_makes_its_file_unusable(row, message):
    labels = parse_labels(f"0 .5 .5 .5 .5\n{row}".encode(), "a.txt", 2)
    assert not labels.usable
    assert labels.findings[-1].line == 2
    assert message in labels.findings[-1].message


@given(st.one_of(st.binary(), st.text("0123456789.-e \n").map(str.encode)))
def test_any_bytes_give_sound_boxes_or_a_finding(content):
    labels = parse_labels(content, "a.txt", 2)
    assert labels.usable or labels.findings
    assert all(0 <= left < right <= 1 and 0 <= top < bottom <= 1 for _, left, top, right, bottom in labels.boxes)


@pytest.mark.parametrize(
    "description",
    [
        "train: ../images/train\nvalid: ./images/val/\ntest: [images/test]\nnc: 2\nnames: ['drone', 'bird']",
        "path: C:\\Users\\me\\set\ntrain: images\\train\nval: /home/me/set/images/val\nnames:\n  1: bird\n  0: drone",
        "\ufeffnames: [drone, bird]\r\n",
    ],
)
def test_descriptions_from_other_tools_give_the_same_dataset(description, own_data, dataset):
    (own_data / "data.yaml").write_text(f"{description}\nsynthetic: true\n")
    assert validate(own_data).dataset.digest == dataset.digest


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ("train: images/nowhere\nnames: [a, b]", "not a folder inside the dataset"),
        ("val: ../valid/images\nnames: [a, b]", "not a folder inside the dataset"),
        ("names: {0: a, 2: b}", "without gaps"),
        ("names: [Drone, drone]", "appears twice"),
        ("nc: 3\nnames: [a, b]", "`nc` is 3"),
        ("names: [a, b", "not valid YAML"),
        ("test: images/val\nnames: [a, b]", "test split has no usable boxes"),
    ],
)
def test_an_ambiguous_description_stops_the_run(description, message, own_data):
    (own_data / "data.yaml").write_text(description)
    result = validate(own_data)
    assert not result.ok
    assert message in result.findings[-1].message


@pytest.mark.parametrize(
    ("file", "damage", "code"),
    [
        (IMAGE, lambda content: b"", "unreadable-image"),
        (IMAGE, lambda content: content[: len(content) // 2], "unreadable-image"),
        (LABEL, lambda content: b"drone 1 2 3 4", "unreadable-label"),
    ],
)
def test_an_unusable_image_is_left_out_and_too_many_stop_the_run(file, damage, code, own_data):
    (own_data / file).write_bytes(damage((own_data / file).read_bytes()))
    result = validate(own_data)
    assert (result.ok, codes(result)) == (True, [code])
    assert IMAGE not in [frame.path for frame in result.dataset.frames]
    assert codes(validate(own_data, max_left_out=0)) == [code, "contract"]


def test_a_class_that_train_lacks_stops_the_run(own_data):
    (own_data / "data.yaml").write_text("names: [drone, bird, kite]")
    assert validate(own_data).ok
    (own_data / "labels/test/synthetic_0000.txt").write_text("2 .5 .5 .1 .1")
    assert "none in train" in validate(own_data).findings[0].message


def test_a_training_image_copied_into_test_is_not_scored(own_data):
    shutil.copy(own_data / IMAGE, own_data / "images/test/copy.JPG")
    result = validate(own_data)
    assert codes(result) == ["no-label-file", "leaked-copy"]
    assert len(result.dataset.split("test")) == 10


def test_boxes_belong_to_the_upright_image(own_data):
    exif, content = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6  # turn a quarter clockwise to view
    pixels = np.zeros((100, 200, 3), np.uint8)
    pixels[50:, :100] = 255  # bottom left as stored, top left when upright
    Image.fromarray(pixels).save(content, "JPEG", exif=exif)
    (own_data / IMAGE).write_bytes(content.getvalue())
    (own_data / LABEL).write_text("0 .25 .25 .5 .5")
    dataset = validate(own_data).dataset
    frame = dataset.frames[0]
    assert frame.xyxy.tolist() == [[0, 0, 50, 100]]
    assert dataset.image(frame)[:100, :50].mean() > 250


def test_the_hash_follows_labels_and_names_and_survives_saving(own_data, dataset, tmp_path):
    dataset.save(tmp_path)
    assert Dataset.load(tmp_path, own_data).digest == dataset.digest
    (own_data / LABEL).write_text("0 .5 .5 .1 .1")
    relabelled = validate(own_data).dataset.digest
    (own_data / "data.yaml").write_text("synthetic: true\nnames: [bird, drone]")
    assert len({dataset.digest, relabelled, validate(own_data).dataset.digest}) == 3


def test_the_command_reports_in_json_and_never_writes_to_the_data(own_data, tmp_path):
    (own_data / LABEL).write_text("7 .5 .5 .1 .1")
    before = contents(own_data)
    result = call("skypicket", "validate", own_data, "--out", tmp_path / "out", "--json", code=1)
    finding = json.loads(result.stdout)["findings"][0]
    assert (finding["code"], finding["severity"], finding["file"], finding["line"]) == (
        "unknown-class",
        "error",
        LABEL,
        1,
    )
    assert f"{LABEL}, line 1" in result.stderr
    call("skypicket", "validate", own_data, "--out", own_data / "out", code=2)
    assert contents(own_data) == before


def test_a_real_roboflow_export_validates_as_it_is(tmp_path):
    report = run_json("validate", real_data("drones-and-birds"), "--out", tmp_path)
    assert (report["images"], report["classes"]) == (1001, {"Bird": 1025, "drone": 492})


def test_every_finding_is_documented():
    page = (REPOSITORY / "docs/data.md").read_text()
    assert [code for code, severity in SEVERITIES.items() if f"| `{code}` | {severity} |" not in page] == []
