"""Registration and promotion, on a real SQLite registry."""

import shutil

import numpy as np
import pytest
from support import fixed_bundle, free_port, make_frame

from skypicket import Detector
from skypicket.config.settings import Settings
from skypicket.data.dataset import Dataset
from skypicket.records import read_json, write_json
from skypicket.release.connection import connect
from skypicket.release.location import embedded_uri
from skypicket.release.registry import Registry
from skypicket.release.tracking import Tracker, metric_name
from skypicket.runtime.errors import SkypicketError
from skypicket.runtime.images import write_image
from skypicket.steps.execute import PipelineRun, execute

DRONE, BIRD = [4, 4, 20, 20], [30, 30, 50, 50]
FINDS_BOTH = [[*DRONE, 0.9, 0], [*BIRD, 0, 0.9]]
FINDS_ONE = [[*DRONE, 0.9, 0]]


class Site:
    def __init__(self, root):
        self.root, self.count = root, 0
        write_image(root / "data/a.png", np.zeros((64, 64, 3), np.uint8))
        frame = make_frame([DRONE, BIRD], [0, 1], (64, 64), "test", "a.png")
        Dataset(root / "data", ("drone", "bird"), [frame]).save(root / "dataset")
        self.pipeline = PipelineRun(Settings(), embedded_uri(root), "key")

    def step(self, name, **inputs):
        execute(name, self.pipeline, self.root / name, self.root / "scratch", **inputs)

    def release(self, rows, accepted=True, **bundle_options):
        self.count += 1
        folder = self.root / str(self.count)
        bundle = fixed_bundle(folder / "bundle", rows, note=self.count, **bundle_options)
        # The same claimed scores every time, so that only a fresh measurement can tell the models apart.
        scores = dict.fromkeys(("precision", "recall", "f1", "map50", "map50_95"), 0.5)
        write_json(folder / "metrics.json", {"bundle": bundle.digest, "images": 1, "classes": {}, **scores})
        write_json(folder / "acceptance.json", {"bundle": bundle.digest, "passed": accepted, "p95_ms": 1})
        (folder / "report.html").touch()
        for _ in range(2):
            self.step("register", bundle=bundle.folder, evaluation=folder, acceptance=folder)
        return self.promote()

    def promote(self):
        self.step(
            "promote", data=self.root / "data", dataset=self.root / "dataset", registration=self.root / "register"
        )
        return read_json(self.root / "promote/promotion.json")

    def champion(self):
        with connect(self.pipeline.tracking_uri) as client:
            return Registry(client, "skypicket").get("champion").number


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "north mast 100%")


@pytest.mark.parametrize(
    ("champion", "challenger", "options", "wins", "reason"),
    [
        (FINDS_ONE, FINDS_BOTH, {}, True, "1.000 against the champion's 0.500"),
        (FINDS_BOTH, FINDS_ONE, {}, False, "0.500 against the champion's 1.000"),
        (FINDS_ONE, FINDS_ONE, {}, False, "0.500 against the champion's 0.500"),
        (FINDS_ONE, FINDS_BOTH, {"seen": ["a.png"]}, False, "used to train"),
        (FINDS_ONE, FINDS_BOTH, {"classes": ("drone", "kite")}, False, "lacks"),
    ],
)
def test_only_a_fair_win_moves_the_alias(champion, challenger, options, wins, reason, site):
    assert site.release(champion)["promoted"]
    outcome = site.release(challenger, **options)
    assert (outcome["version"], outcome["promoted"], site.champion()) == (2, wins, 2 if wins else 1)
    assert reason in outcome["reason"]
    assert site.promote()["promoted"] == wins


def test_promotion_reads_the_live_registry(site):
    site.release(FINDS_BOTH)
    site.release(FINDS_ONE)
    with connect(site.pipeline.tracking_uri) as client:
        client.delete_model_version("skypicket", "1")
        assert site.promote()["promoted"]
        client.delete_model_version("skypicket", "2")
    with pytest.raises(SkypicketError, match="no longer in the registry"):
        site.promote()


def test_a_refused_bundle_is_not_registered(site):
    with pytest.raises(SkypicketError, match="not passed acceptance"):
        site.release(FINDS_BOTH, accepted=False)


def test_a_moved_workspace_still_serves_its_champion(site, tmp_path):
    site.release(FINDS_BOTH)
    moved = shutil.move(site.root, tmp_path / "déplacé")
    assert len(Detector.load("models:/skypicket@champion", workspace=moved)(np.zeros((64, 64, 3), np.uint8))) == 2
    with pytest.raises(SkypicketError, match="Its models: skypicket"):
        Detector.load("models:/other@champion", workspace=moved)


def test_altered_registry_files_are_refused(site, tmp_path, monkeypatch):
    site.release(FINDS_BOTH)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    [manifest] = (site.root / "mlartifacts").rglob("manifest.json")
    manifest.write_text(manifest.read_text().replace('"threshold": 0.5', '"threshold": 0.99'))
    with pytest.raises(SkypicketError, match="not the ones that were registered"):
        Detector.load("models:/skypicket/1", workspace=site.root)


def test_any_class_name_logs_and_none_collide(site):
    names = ["drone", "a/b", "a_b", "..", "", "UAV (fixed wing)", "无人机", "x" * 300, "50%", "a:b"]
    with connect(site.pipeline.tracking_uri) as client:
        run = Tracker(client, Settings(), "key").pipeline_run({})
        run.log_metrics({metric_name("class", name, "f1"): 1 for name in names})
        assert len(client.get_run(run.id).data.metrics) == len(names)


def test_runs_are_joined_closed_and_failed_truthfully(site):
    with connect(site.pipeline.tracking_uri) as client:
        tracker = Tracker(client, Settings(), "key")
        first = tracker.pipeline_run({"data_hash": "a"})
        assert tracker.pipeline_run({"data_hash": "a"}).id == first.id
        second = tracker.pipeline_run({"data_hash": "b"})
        with pytest.raises(ZeroDivisionError), tracker.step_run(second, "train") as step:
            _ = 1 / 0
        assert [client.get_run(run.id).info.status for run in (first, second, step)] == ["KILLED", "FAILED", "FAILED"]


def test_a_dead_server_is_one_message_without_the_password(monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:hunter2@127.0.0.1:{free_port()}")
    with pytest.raises(SkypicketError, match="Check MLFLOW_TRACKING_URI") as failure:
        Detector.load("models:/site@champion")
    assert "hunter2" not in str(failure.value)
