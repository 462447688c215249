"""`skypicket evaluate`, and the page that it writes."""

import base64
import shutil
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import call, fixed_bundle, run_json, sets, validate

AWKWARD = "<b>$\\x$ & 鳥"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.text += text


@pytest.fixture
def bundle(tmp_path):
    return fixed_bundle(tmp_path / "bundle", [[0, 0, 32, 25.6, 0.9, 0]], classes=("drone", AWKWARD)).folder


def test_the_report_is_offline_complete_and_keeps_names_as_text(bundle, own_data, tmp_path):
    (own_data / "data.yaml").write_text(f"names: [drone, '{AWKWARD}']")
    (own_data / "tags.csv").write_text("image,site\ntest/synthetic_0000.jpg,<script>x</script>\n")
    # The second dataset has only a val split, whatever it says. Its class ids differ, and it has a drone
    # exactly where the model always points.
    second = tmp_path / "second"
    shutil.copytree(own_data / "images/val", second / "images/val")
    for image in list((second / "images/val").iterdir()):
        image.with_suffix(".txt").write_text("1 .25 .25 .5 .5\n0 .8 .8 .1 .1")
    (second / "data.yaml").write_text("train: ../train/images\nnames: [plane, Drone]")

    scores = run_json(
        "evaluate", bundle, own_data, "--out", tmp_path / "out", *sets(f"evaluate.second_dataset={second}")
    )
    assert (scores["split"], scores["map50"]) == ("test", 0)
    assert {name: row["map50"] for name, row in scores["second_dataset"]["classes"].items()} == {"Drone": 1}
    simulated = [row["name"] for row in scores["slices"] if row["group"] == "simulated weather"]
    assert simulated[1:] == ["fog", "snow", "rain", "low light", "motion blur"]

    page = Page(scores["report"])
    assert all(address.startswith("data:image/") for address in page.addresses)
    assert not {"script", "link"} & page.tags
    assert all(
        text in page.text
        for text in (AWKWARD, "<script>x</script>", "not measured", "matched no label of their class: 10,")
    )
    charts = [base64.b64decode(address.partition(",")[2]) for address in page.addresses if "svg+xml" in address[:20]]
    assert [AWKWARD in "".join(ElementTree.fromstring(chart).itertext()) for chart in charts] == [True, True]
    assert len(page.addresses) - len(charts) == 10 + min(scores["boxes"], 12)


def test_a_dataset_with_other_classes_is_refused(bundle, own_data, tmp_path):
    (own_data / "data.yaml").write_text("names: [cat, dog]")
    assert "share no name" in call("skypicket", "evaluate", bundle, own_data, "--out", tmp_path / "out", code=1).stderr


def test_images_that_the_model_learned_from_are_not_scored(dataset, tmp_path):
    seen = [frame.digest for frame in dataset.split("test")[:4]]
    bundle = fixed_bundle(tmp_path / "bundle", [[0, 0, 9, 9, 0.9, 0]], seen=seen).folder
    assert run_json("evaluate", bundle, dataset.root, "--out", tmp_path / "out")["images"] == 6


def test_nor_are_other_frames_of_their_clips(own_data, tmp_path):
    (own_data / "tags.csv").write_text("image,clip\n" + "".join(f"test/synthetic_000{n}.jpg,dusk\n" for n in (1, 2, 3)))
    seen = [frame.digest for frame in validate(own_data).dataset.split("test") if frame.path.endswith("0002.jpg")]
    bundle = fixed_bundle(tmp_path / "bundle", [[0, 0, 9, 9, 0.9, 0]], seen=seen).folder
    assert run_json("evaluate", bundle, own_data, "--out", tmp_path / "out")["images"] == 7


def test_val_images_that_it_was_tuned_on_are_scored_only_when_val_is_asked_for(dataset, own_data, tmp_path):
    for kind in ("images", "labels"):
        shutil.rmtree(own_data / kind / "test")
    val = dataset.split("val")
    bundle = fixed_bundle(tmp_path / "bundle", [[0, 0, 9, 9, 0.9, 0]], seen=[frame.digest for frame in val[:2]]).folder
    arguments = ("evaluate", bundle, own_data, "--out", tmp_path / "out")
    assert run_json(*arguments)["images"] == len(val) - 2
    assert run_json(*arguments, "--split", "valid")["images"] == len(val)
