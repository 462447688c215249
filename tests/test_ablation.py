"""`skypicket ablate`. The tests share one workspace, in order."""

import csv
import json
from pathlib import Path

import pytest
from support import BRIEF, call, free_port, make_frame, run_json, sets

from skypicket.ablation.external import score_external
from skypicket.ablation.table import build_rows
from skypicket.config.parsing import from_profile, with_overrides
from skypicket.config.settings import AblationSettings, DataSettings
from skypicket.data.dataset import Dataset
from skypicket.evaluation.metrics import MEASURES
from skypicket.records import write_json
from skypicket.release.connection import connect
from skypicket.release.location import embedded_uri
from skypicket.reports.study_table import table_cells
from skypicket.runtime.errors import SkypicketError


@pytest.fixture(scope="module")
def study(small_data, tmp_path_factory):
    off = f"accept.targets=ssh://guard@127.0.0.1:{free_port()}"  # a study needs no device
    settings = sets(*BRIEF, "ablation.steps=2", "ablation.seeds=[3, 5]", off)
    return run_json(
        "ablate", "yolo11n,yolo11n+dyt", small_data, "--workspace", tmp_path_factory.mktemp("study"), *settings
    )


def test_every_cell_is_trained_and_reported(study):
    folder = Path(study["report"]).parent
    assert (study["steps"], [row["runs"] for row in study["rows"]]) == (2, [2, 2])
    assert all(row["frame_ms"] > 0 for row in study["rows"])
    assert [row["model"] for row in csv.DictReader((folder / "table.csv").read_text().splitlines())] == [
        "yolo11n",
        "yolo11n+dyt",
    ]
    assert "| yolo11n+dyt |" in (folder / "table.md").read_text()
    assert (folder / "report.html").read_text().count("data:image/svg+xml") == 2
    with connect(embedded_uri(Path(study["workspace"]))) as client:
        runs = client.search_runs([client.get_experiment_by_name("cote-d-azur").experiment_id])
        [parent] = [run for run in runs if "mlflow.parentRunId" not in run.data.tags]
        assert "table.csv" in [file.path for file in client.list_artifacts(parent.info.run_id)]
    assert "ablate yolo11n+dyt 5" in [run.info.run_name for run in runs]
    assert [run.info.status for run in runs] == ["FINISHED"] * 11


def test_finished_cells_are_kept_and_another_detector_joins_by_its_predictions(study, dataset, tmp_path):
    frames = dataset.split("val")
    results = [
        {"image_id": index, "category_id": class_id + 1, "bbox": [x1, y1, x2 - x1, y2 - y1], "score": 0.9}
        for index, frame in enumerate(frames)
        for class_id, (x1, y1, x2, y2) in zip(frame.class_ids.tolist(), frame.xyxy.tolist(), strict=True)
    ]
    images = [{"id": index, "file_name": Path(frame.path).name} for index, frame in enumerate(frames)]
    categories = [{"id": 1, "name": "drone"}, {"id": 2, "name": "bird"}]
    (tmp_path / "perfect.json").write_text(json.dumps(results))
    (tmp_path / "val.json").write_text(json.dumps({"images": images, "categories": categories}))
    settings = sets(
        "ablation.predictions=rt-detr=perfect.json",
        "ablation.annotations=val.json",
        "train.steps=9",
        "ablation.weather_images=2",
    )
    result = call(
        "skypicket", "ablate", "yolo11n+dyt,yolo11n", "--workspace", study["workspace"], *settings, cwd=tmp_path
    )
    assert "Training" not in result.stderr
    [line] = [line for line in result.stdout.splitlines() if line.startswith("rt-detr")]
    assert line.split()[1:6] == ["100.0"] * 5
    assert "not judged" in line


def test_another_detectors_classes_are_renamed_as_the_datasets_are(tmp_path, capsys):
    paths = ["dut/a.jpg", "own/b.jpg"]
    frames = [make_frame([[0, 0, 10, 10], [20, 20, 30, 30]], [0, 1], (64, 64), "val", path) for path in paths]
    results = [
        {"image_id": path, "category_id": index, "bbox": [20 * index, 20 * index, 10, 10], "score": 0.9}
        for path in paths
        for index in (0, 1)
    ]
    categories = [{"id": 0, "name": "UAV"}, {"id": 1, "name": "gull"}]
    images = [{"id": path, "file_name": path} for path in paths]
    write_json(tmp_path / "index.json", {"images": images, "categories": categories})
    (tmp_path / "results.json").write_text(json.dumps(results))
    settings = AblationSettings(predictions=[f"x={tmp_path}/results.json"], annotations=f"{tmp_path}/index.json")

    def map50(*rename):
        dataset = Dataset(tmp_path, ("drone", "bird"), frames)
        return score_external(settings, DataSettings(rename=list(rename)), dataset)["x"][0]["map50"]

    assert (map50("dut:UAV=drone", "gull=bird"), capsys.readouterr().err) == (1, "")
    assert (map50("UAV=drone"), "none for ['bird']" in capsys.readouterr().err) == (0.5, True)
    with pytest.raises(SkypicketError, match="none for"):
        map50()
    with pytest.raises(SkypicketError, match="is any of"):
        map50("dut:UAV=drone", "own:UAV=bird")


def test_cells_get_steps_and_never_minutes():
    cell = with_overrides(from_profile("default"), ["train.minutes=3", "train.weights=champion"]).cell
    assert (cell.steps, cell.minutes, cell.weights, cell.keep) == (1500, None, None, "last")
    assert from_profile("paper").cell.epochs == 400


def test_the_table_pairs_runs_by_seed():
    def runs(*values):
        return [dict.fromkeys(MEASURES, value) | {"slices": []} for value in values]

    # Seeds differ by far more than the models do, so only pairing can see the gain.
    trained = {"base": runs(0.4, 0.5, 0.6), "gain": runs(0.421, 0.52, 0.619), "same": runs(0.401, 0.499, 0.6)}
    cells = table_cells(build_rows(trained, {}, {}))
    assert [line[7] for line in cells] == ["baseline", "better", "not distinguishable"]
    assert cells[0][4] == "50.0 ± 24.8"
    assert cells[1][6].startswith("+2.0 ± 0.")
