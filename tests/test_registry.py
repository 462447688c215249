"""Registration, promotion and rollback."""

import base64
import json
import shutil
import urllib.request
from dataclasses import replace

import pytest
from servers import PASSWORD
from sites import BIRD, BLACK, BY_NOTE, DRONE, FINDS_BIRD, FINDS_BOTH, FINDS_ONE, IMAGES, on_sqlite, on_the_server
from support import call, fixed_bundle, free_port, make_frame

from skypicket import Detector
from skypicket.config.policy import read_policy
from skypicket.config.settings import Settings
from skypicket.data.dataset import Dataset
from skypicket.release import comparison, promotion
from skypicket.release.comparison import compare
from skypicket.release.connection import connect
from skypicket.release.registration import note_failure
from skypicket.release.tracking import Tracker, metric_name
from skypicket.runtime.errors import SkypicketError


def test_a_winner_a_loser_and_a_tie(site):
    assert site.release(FINDS_ONE)["promoted"]
    for rows, wins, reason in [
        (FINDS_ONE, False, "ties"),
        (FINDS_BOTH, True, "1.000 against the champion's 0.500"),
        (FINDS_ONE, False, "is worse"),
    ]:
        outcome = site.release(rows)
        assert (outcome["promoted"], reason in outcome["reason"], site.promote()["promoted"]) == (wins, True, wins)
    status = site.status()
    assert site.aliases() == (3, 1, 4)
    assert [each["status"] for each in status["versions"]] == ["retired", "not promoted", "champion", "not promoted"]
    assert [(each["action"], each["from"], each["to"], each["state"]) for each in status["audit"]] == [
        ("promote", None, 1, "done"),
        ("promote", 1, 3, "done"),
    ]


def test_a_contest_without_drones_decides_nothing(tmp_path):
    champion, challenger = (fixed_bundle(tmp_path / name, FINDS_BOTH) for name in "ab")
    dataset = Dataset(tmp_path, ("UAV", "bird"), [make_frame([DRONE, BIRD], [0, 1], (64, 64), "test")])
    verdict = compare(champion, challenger, dataset, [], read_policy("default"))
    assert (verdict.outcome, "No drone was scored" in verdict.reason) == ("needs approval", True)


@on_sqlite
@pytest.mark.parametrize(
    ("policy", "rows", "options", "reason"),
    [
        ("{}", FINDS_BOTH, {"seen": IMAGES}, "new to both"),
        ("{}", FINDS_BOTH, {"seen": IMAGES[:3]}, "too few"),
        ("{}", FINDS_BOTH, {"classes": ("drone", "kite")}, "lacks the champion's classes bird"),
        ("{}", FINDS_BIRD, {}, "worse on drones"),
        ("floors: {map50: 0.9}", FINDS_BOTH, {}, "does not meet the policy"),
        ("targets: [{jetson: Orin NX}]", FINDS_BOTH, {}, "real Jetson"),
    ],
)
def test_an_unfair_or_unproven_win_keeps_the_champion(policy, rows, options, reason, site):
    site.release(FINDS_ONE)
    site.set_policy(policy)
    outcome = site.release(rows, **options)
    assert (outcome["promoted"], outcome["champion"]) == (False, 1)
    assert reason in outcome["reason"]


@on_sqlite
@pytest.mark.parametrize(("rows", "wins"), [(FINDS_BOTH, True), (FINDS_ONE, False)])
def test_a_new_class_wins_only_if_it_is_found(rows, wins, site):
    site.release([[*DRONE, 0.9]], classes=("drone",))
    assert site.release(rows)["promoted"] == wins


@on_sqlite
def test_promotion_needs_todays_evidence_from_every_target_and_guards_that_exist(site):
    site.release(FINDS_ONE)
    site.register()
    site.set_policy("promotion: {guarded_slices: ['class: drones']}")
    with pytest.raises(SkypicketError, match="is no slice"):
        site.promote()
    with site.registry() as registry:
        assert (
            "not tested on ssh://a@b"
            in promotion.promote(registry, 2, replace(BY_NOTE, targets=["ssh://a@b"]))["reason"]
        )
        failed = {"passed": False, "gates": [{"passed": False, "message": "Too hot."}]}
        note_failure(registry, registry.bundle(registry.require("2")), failed)
        assert "Too hot" in promotion.promote(registry, 2, BY_NOTE, approval="Please")["reason"]


@on_sqlite
def test_an_equal_that_is_faster_wins(site, monkeypatch):
    site.release(FINDS_ONE)
    monkeypatch.setattr(comparison, "_time_saved", lambda *_: 0.2)
    assert "20% faster" in site.release(FINDS_ONE)["reason"]


def test_approval_rollback_and_override(site):
    site.release(FINDS_ONE)
    site.set_policy("promotion: {manual_approval: true}")
    assert site.release(FINDS_BOTH)["needs_approval"]
    policy = ["--policy", site.root / "policy.yaml"]
    assert site.command("promote", "--approve", "--reason", "Seen on site", *policy)["champion"] == 2
    assert site.command("rollback", "--reason", "<b>Gulls</b>")["champion"] == 1
    site.set_policy("{}")
    assert "rolled back" in site.promote()["reason"]
    assert "rolled back as version 2" in site.release(FINDS_BOTH)["reason"]  # the same weights, exported again
    assert "needs --reason" in call("skypicket", "promote", "--override", code=2).stderr
    assert site.command("promote", "--version", 2, "--override", "--reason", "The gulls left")["promoted"]
    status = site.command("status")
    assert [each["action"] for each in status["audit"]] == ["promote", "approve", "rollback", "override"]
    assert [
        words in each["reason"] for words, each in zip(("Seen", "Gulls", "left"), status["audit"][1:], strict=True)
    ] == [True] * 3
    assert site.aliases() == (2, 1, 3)


@on_sqlite
def test_rollbacks_walk_back_and_approval_passes_no_loser(site):
    with site.registry() as registry:
        for number in (1, 2, 3, 4):
            site.register()
            if number != 2:
                promotion.promote(registry, number, BY_NOTE)
        assert not promotion.promote(registry, 2, BY_NOTE, approval="Please")["promoted"]
        assert [promotion.roll_back(registry, "")["champion"] for _ in range(2)] == [3, 1]
        with pytest.raises(SkypicketError, match="no earlier champion"):
            promotion.roll_back(registry, "")


@on_sqlite
def test_promotion_reads_the_live_registry(site):
    site.release(FINDS_BOTH)
    site.release(FINDS_ONE)
    with connect(site.uri) as client:
        client.delete_model_version("skypicket", "1")
        assert site.promote()["promoted"]
        client.delete_model_version("skypicket", "2")
    with pytest.raises(SkypicketError, match="no longer in the registry"):
        site.promote()


@on_sqlite
def test_a_refused_bundle_is_not_registered(site):
    with pytest.raises(SkypicketError, match="not passed acceptance"):
        site.register(accepted=False)


@on_sqlite
def test_a_moved_workspace_still_serves_its_champion(site, tmp_path):
    site.release(FINDS_BOTH)
    moved = shutil.move(site.root, tmp_path / "déplacé")
    assert len(Detector.load("models:/skypicket@champion", workspace=moved)(BLACK)) == 2
    with pytest.raises(SkypicketError, match="Its models: skypicket"):
        Detector.load("models:/other@champion", workspace=moved)


@on_sqlite
def test_altered_registry_files_are_refused(site, tmp_path, monkeypatch):
    site.register()
    for name, message in (
        ("acceptance.json", "missing or was changed"),
        ("manifest.json", "not the ones that were registered"),
    ):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / name))
        [file] = (site.root / "mlartifacts").rglob(name)
        file.write_text(file.read_text().replace("0.5", "0.99"))
        with pytest.raises(SkypicketError, match=message):
            site.promote()


@on_the_server
def test_a_reader_may_not_promote(site, monkeypatch):
    site.register()
    user = json.dumps({"username": site.name, "password": PASSWORD}).encode()
    login = {
        "Authorization": f"Basic {base64.b64encode(f'admin:{PASSWORD}'.encode()).decode()}",
        "Content-Type": "application/json",
    }
    urllib.request.urlopen(urllib.request.Request(f"{site.uri}/api/2.0/mlflow/users/create", user, login))
    monkeypatch.setenv("MLFLOW_TRACKING_USERNAME", site.name)
    with pytest.raises(SkypicketError, match=r"(?i)permission"), site.registry() as registry:
        promotion.override(registry, 1, "Mine")
    assert site.aliases() == (None, None, 1)


@on_sqlite
def test_any_class_name_logs_and_none_collide(site):
    names = ["drone", "a/b", "a_b", "..", "", "UAV (fixed wing)", "无人机", "x" * 300, "50%", "a:b"]
    with connect(site.pipeline.tracking_uri) as client:
        run = Tracker(client, Settings(), "key").pipeline_run({})
        run.log_metrics({metric_name("class", name, "f1"): 1 for name in names})
        assert len(client.get_run(run.id).data.metrics) == len(names)


@on_sqlite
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
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:a/hunter2@127.0.0.1:{free_port()}")
    with pytest.raises(SkypicketError, match="Check MLFLOW_TRACKING_URI") as failure:
        Detector.load("models:/site@champion")
    assert "hunter2" not in str(failure.value)


def test_a_restored_champion_keeps_the_verdict_that_it_won_with(site):
    site.release(FINDS_ONE)
    site.release(FINDS_BOTH)
    with site.registry() as registry:
        assert promotion.roll_back(registry, "Too many alerts")["champion"] == 1
        assert registry.require("1").tags["verdict"] == "There was no champion yet."
