import io
import json
import shutil
from pathlib import Path

import layouts
import numpy as np
import pytest
from PIL import Image
from support import REPOSITORY, call, codes, contents, fixed_bundle, run_json, validate

from skypicket.config.settings import DataSettings
from skypicket.data.dataset import Dataset
from skypicket.data.drift import profile_of
from skypicket.data.findings import SEVERITIES
from skypicket.data.validation import Purpose, validate_dataset
from skypicket.runtime.images import read_image, write_image

IMAGE, LABEL = "images/train/synthetic_0000.jpg", "labels/train/synthetic_0000.txt"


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
        ("names: {0: a, 2: b}", "without gaps"),
        ("nc: 3\nnames: [a, b]", "`nc` is 3"),
        ("names: [a, b", "not valid YAML"),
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


@pytest.mark.parametrize(("entry", "code"), [("images/val", "shared-split"), ("images/nowhere", "absent-folder")])
def test_a_split_that_is_named_wrongly_is_reported_and_looked_for(entry, code, own_data, dataset):
    (own_data / "data.yaml").write_text(f"val: images/val\ntest: {entry}\nnames: [drone, bird]\nsynthetic: true")
    result = validate(own_data)
    assert (codes(result), result.dataset.digest) == ([code], dataset.digest)


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        ("boxes: [{type: expect_column_values_to_be_in_set, column: class, value_set: [drone, bird]}]", None),
        ("boxes: [{type: expect_column_values_to_be_between, column: width, min_value: 30}]", "unexpected_count is"),
        ("images: [{type: expect_table_row_count_to_be_between, min_value: 100}]", "observed_value is 60"),
        ("images: [{type: expect_column_values_to_not_be_null, column: colour}]", "its columns are"),
        (
            "boxes: [{type: expect_column_values_to_be_between, column: width, min_value: 300, meta: {}}]",
            "as in images/",
        ),
        (
            "boxes: [{type: expect_column_distinct_values_to_contain_set, column: class, value_set: [kite]}]",
            "lacks ['k",
        ),
        ("boxes:", None),
        ("images: [{type: expect_miracles}]", "cannot be used"),
        ("images: [{type: expect_column_values_to_not_be_null, column: path, row_condition: '1'}]", "row_condition"),
    ],
)
def test_users_extend_the_contract(suite, message, own_data):
    (own_data / "expectations.yaml").write_text(suite)
    result = validate(own_data)
    assert [(each.file, message in each.message) for each in result.findings] == [("expectations.yaml", True)] * bool(
        message
    )
    assert result.ok == (not message)


@pytest.mark.parametrize(
    ("name", "count"), [("Expectations.yml", 3), ("a/expectations.yaml", 1), ("b/expectations.yml", 2)]
)
def test_expectations_cover_the_images_below_their_folder(name, count, tmp_path):
    scene = [("drone", (4, 4, 20, 20))]
    layouts.voc(tmp_path / "a", [scene])
    layouts.voc(tmp_path / "b", [scene, scene])
    (tmp_path / name).write_text("images: [{type: expect_table_row_count_to_equal, value: 9}]")
    findings = validate_dataset(tmp_path, DataSettings(), tmp_path / ".media", None).findings
    assert [f"observed_value is {count}" in each.message for each in findings if each.code == "contract"] == [True]


def test_drift_from_the_champions_data_is_reported(own_data, dataset, tmp_path):
    champion = fixed_bundle(tmp_path / "bundle", [[0, 0, 1, 1, 0, 0]]).resealed(
        lineage={"data_profile": profile_of(dataset)}
    )
    assert [row["distance"] for row in validate(own_data, Purpose(champion_profile=profile_of(dataset))).drift] == [
        0
    ] * 3
    for path in own_data.glob("images/train/*"):
        write_image(path, read_image(path) // 2)
    record = run_json("validate", own_data, "--out", tmp_path / "out", "--against", champion.folder)
    assert [row["drifted"] for row in record["drift"]] == [False, False, True]
    assert record["drift"][2]["distance"] == pytest.approx(40 / 60, abs=0.02)


def test_the_command_leaves_other_files_in_its_folder_alone(small_data, tmp_path):
    for name in ("dataset.json", "tags.json"):
        (tmp_path / name).write_text("mine")
    run_json("validate", small_data, "--out", tmp_path)
    assert [(tmp_path / name).read_text() for name in ("dataset.json", "tags.json")] == ["mine"] * 2


def test_objects_too_small_for_the_input_get_a_size_that_suits_them(small_data):
    [finding] = validate(small_data, Purpose(image_size=64)).findings
    better = int(finding.message.rpartition("=")[2].rstrip("."))
    assert (finding.code, codes(validate(small_data, Purpose(image_size=better)))) == ("small-objects", [])


def test_names_stay_text_in_the_report_and_the_csv(own_data, tmp_path):
    (own_data / "data.yaml").write_text("names: ['<script>a</script>', '$x^$']")
    (own_data / "=cmd <b>.xml").write_text("<annotation/>")
    shutil.copy(own_data / IMAGE, own_data / "images/test/<i>.jpg")
    shutil.copy(own_data / LABEL, own_data / "labels/test/<i>.txt")
    for name in (IMAGE, LABEL):  # a name that is not UTF-8
        (own_data / name).rename((own_data / name).with_stem("M\udcf6we"))
    record = run_json("validate", own_data, "--out", tmp_path / "out")
    page = Path(record["report"]).read_text()
    assert ("<script" in page, "<i>" in page, "&lt;script&gt;a" in page, "://" in page) == (False, False, True, False)
    assert page.count('alt="images/test/&lt;i&gt;.jpg"') == 1
    assert ",'=cmd <b>.xml," in (tmp_path / "out/findings.csv").read_text()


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


def test_every_finding_is_documented():
    page = (REPOSITORY / "docs/data.md").read_text()
    assert [code for code, severity in SEVERITIES.items() if f"| `{code}` | {severity} |" not in page] == []
