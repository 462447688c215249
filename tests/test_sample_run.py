"""The README's first command, at its real settings, from the built wheel."""

import json
import os
import re
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from coco_reference import coco_scores
from support import REPOSITORY, call, run_json, sets

from skypicket import Detector
from skypicket.data.dataset import Dataset
from skypicket.evaluation.predict import SCORING_THRESHOLD
from skypicket.export import int8
from skypicket.export.builder import BundleBuilder
from skypicket.export.candidates import Stage
from skypicket.models.grad_cam import grad_cam
from skypicket.models.network import Network
from skypicket.models.size import measure_size
from skypicket.models.storage import load_network
from skypicket.release.connection import connect
from skypicket.reports.explanation import Explainer
from skypicket.runtime.backends.probe import MOST_ERROR, MOST_SCORE_SHIFT
from skypicket.runtime.boxes import box_iou
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.errors import SkypicketError
from skypicket.runtime.images import read_image
from skypicket.steps.graph import RELEASE


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=REPOSITORY)
    call(sys.executable, "-m", "zipfile", "-e", *folder.glob("*.whl"), folder / "site")
    return {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(folder / "site")}}


@pytest.fixture(scope="module")
def outcome(place):
    return run_json("run", **place)


@pytest.fixture(scope="module")
def sample(outcome):
    return Dataset.load(Path(outcome["workspace"], "out/validate"), Path(outcome["workspace"], "out/sample"))


def test_the_sample_learns_and_is_promoted(outcome):
    assert (outcome["name"], outcome["version"], outcome["promoted"], outcome["synthetic"]) == ("sample", 1, True, True)
    assert outcome["test"]["map50"] > 0.8
    assert Path(outcome["report"]).is_file()


def test_every_stage_and_precision_is_measured_and_the_choice_is_reported(outcome):
    export = Bundle.open(Path(outcome["bundle"])).lineage["export"]
    baseline, pruned, distilled = export["stages"]
    assert distilled["gflops"] == pruned["gflops"] <= 0.47 * baseline["gflops"]
    assert pruned["map50"] < 0.8 < distilled["map50"]
    assert [each["name"] for each in export["candidates"] if each.get("frame_ms")] == [
        f"{stage}-{precision}" for stage in ("baseline", "distilled") for precision in ("fp32", "fp16", "int8")
    ]
    assert export["reason"] in Path(outcome["report"]).read_text()


@pytest.mark.parametrize("share", [0.1, 0.001])
def test_a_bad_int8_calibration_is_refused(share, outcome, sample, tmp_path, monkeypatch):
    bundle = Bundle.open(Path(outcome["bundle"]))
    builder = BundleBuilder(sample, bundle.input_hw, bundle.nms_iou)
    stage = Stage("baseline", load_network(bundle.folder, unpruned=True), builder, None)

    def with_narrow_ranges(*arguments):
        """As a percentile gives, by taking a small object's activations for outliers."""
        deployed = int8.quantise(*arguments)
        for layer in deployed.modules():
            if isinstance(layer, int8.QuantisedConv):
                layer.largest *= share
        return deployed

    monkeypatch.setattr("skypicket.export.builder.quantise", with_narrow_ranges)
    [bad] = stage.candidates(["int8"], tmp_path / "probed")
    assert "differs from PyTorch" in bad["fault"]
    # The labelled frames refuse it too, without the help of the probe.
    for limits in (MOST_ERROR, MOST_SCORE_SHIFT):
        monkeypatch.setitem(limits, "int8", 100)
    [bad] = stage.candidates(["int8"], tmp_path / "scored")
    assert re.search("fewer of|overlap", bad["fault"])
    with pytest.raises(SkypicketError, match="refused at export"):
        Detector.load(tmp_path / "scored/baseline-int8")


def test_the_reported_ap_is_pycocotools_ap_of_the_shipped_model(outcome, sample):
    detector, frames = Detector.load(outcome["bundle"], threshold=SCORING_THRESHOLD), sample.split("test")
    reference = coco_scores(frames, [detector(sample.image(frame)) for frame in frames])
    assert (outcome["test"]["map50"], outcome["test"]["map50_95"]) == pytest.approx(reference, abs=0.001)


def test_dvc_plots_one_precision_for_each_recall_and_their_mean_is_the_map50(outcome):
    workspace, curve = Path(outcome["workspace"]), "out/evaluate/mean_pr_curve.csv"
    recall, precision = np.loadtxt(workspace / curve, delimiter=",", skiprows=1).T
    assert curve in (workspace / "dvc.yaml").read_text()
    assert (np.diff(recall) > 0).all()
    assert precision.mean() == pytest.approx(outcome["test"]["map50"], abs=1e-4)


def test_the_champion_finds_the_drones(outcome, sample, place):
    lines = call(
        "skypicket", "detect", "models:/sample@champion", sample.root / "images/test", "--json", **place
    ).stdout
    hits = []
    for line, frame in zip(lines.splitlines(), sample.split("test"), strict=True):
        drones = [found["xyxy"] for found in json.loads(line)["detections"] if found["class"] == "drone"]
        overlap = box_iou(frame.xyxy[frame.class_ids == 0], np.array(drones).reshape(-1, 4))
        hits += (overlap >= 0.5).any(axis=1).tolist()
    assert np.mean(hits) == pytest.approx(outcome["test"]["classes"]["drone"]["recall"], abs=0.03)


def test_mlflow_has_one_run_with_every_step_and_a_rerun_adds_nothing(outcome, sample, place):
    summary = call("skypicket", "run", **place).stdout
    assert "sample version 1 is the champion" in summary
    assert "synthetic" in summary
    with connect(outcome["tracking_uri"]) as client:
        runs = client.search_runs([client.get_experiment_by_name("sample").experiment_id])
        [parent] = [run for run in runs if "mlflow.parentRunId" not in run.data.tags]
        steps = {
            run.info.run_name.split()[0]: run
            for run in runs
            if run.data.tags.get("mlflow.parentRunId") == parent.info.run_id
        }
        assert (set(steps), len(runs)) == ({step.name for step in RELEASE}, len(RELEASE) + 1)
        assert {run.info.status for run in runs} == {"FINISHED"}
        assert parent.data.tags["data_hash"] == sample.digest
        assert parent.data.tags["code_version"]
        assert parent.data.params["profile"] == "sample"
        assert len(client.get_metric_history(steps["train"].info.run_id, "loss")) >= 100
        assert len(client.search_model_versions()) == 1


def test_explain_draws_two_models_with_the_heat_on_the_objects(outcome, sample, place, tmp_path):
    frames = [frame for frame in sample.split("test") if len(frame.xyxy)][:10]
    network, on_object = load_network(Path(outcome["bundle"])), []
    for frame in frames:
        heat = grad_cam(network, sample.image(frame), outcome["test"]["threshold"])
        point = np.array(np.unravel_index(heat.argmax(), heat.shape))[::-1]
        on_object.append(((frame.xyxy[:, :2] - 8 <= point) & (point <= frame.xyxy[:, 2:] + 8)).all(axis=1).any())
    assert sum(on_object) >= 9
    image = sample.root / frames[0].path
    call("skypicket", "explain", outcome["bundle"], image, "--against", "models:/sample/1", "--save", tmp_path, **place)
    assert read_image(tmp_path / image.name).shape[1] >= 2 * frames[0].width


def test_a_change_of_code_reruns_the_steps_that_use_it(outcome, place):
    with (place["cwd"] / "site/skypicket/acceptance/gates.py").open("a") as file:
        file.write("# changed\n")
    ran = call("dvc", "repro", cwd=outcome["workspace"], env=place["env"])
    assert "Version 1 is the champion." in ran.stderr
    assert re.findall(r"Running stage '(.*)'", ran.stdout) == [
        "fingerprint",
        "fingerprint-release",
        "accept",
        "register",
        "promote",
    ]


def test_the_champion_can_be_trained_further(outcome, place):
    changes = ["train.weights=champion", "train.steps=2", "train.learning_rate=1e-5", "export.precisions=[fp16]"]
    warm = run_json("run", *sets(*changes, "target.camera=1920x1080"), **place)
    # One step cannot mend a pruned model, so the champion's unpruned parent ships.
    assert (warm["export"], warm["compression"][:23]) == ("baseline-fp16", "Compression did not pay")
    assert measure_size(load_network(Path(warm["bundle"]))) == measure_size(Network("picket", ["drone", "bird"]))
    height, width = Bundle.open(Path(warm["bundle"])).input_hw
    assert 0 <= height - width * 9 / 16 < 32
    assert warm["version"] == 2
    assert warm["test"]["map50"] > 0.8
    assert "models:/sample/1" in Path(warm["workspace"], "params.yaml").read_text()


def test_explain_finds_what_only_a_window_shows(outcome, sample):
    frame = next(frame for frame in sample.split("test") if len(frame.xyxy))
    image = cv2.copyMakeBorder(sample.image(frame), 600, 0, 900, 0, cv2.BORDER_REPLICATE)
    heat = Explainer(Bundle.open(Path(outcome["bundle"])), "", None)._heat(image)
    boxes = frame.xyxy.astype(int) + np.array([900, 600] * 2)
    assert max(heat[top:bottom, left:right].max() for left, top, right, bottom in boxes) > 0.5
