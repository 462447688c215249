"""`skypicket run` and plain DVC on a user's data. The first tests share one workspace, in order."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import layouts
import psutil
import pytest
from support import BRIEF, REPOSITORY, call, contents, free_port, run_json, sets, wait_until

from skypicket.config.parsing import from_profile
from skypicket.records import read_json
from skypicket.release.connection import connect
from skypicket.release.location import embedded_uri
from skypicket.runtime.errors import SkypicketError, UsageError
from skypicket.steps.code_version import PACKAGE, code_hash
from skypicket.steps.select import choose
from skypicket.workspace.choices import choose_folder, choose_settings, default_name
from skypicket.workspace.fingerprints import write_fingerprints
from skypicket.workspace.layout import RELEASE_FINGERPRINT, fingerprint_of
from skypicket.workspace.mirror import Mirror
from skypicket.workspace.setup import prepare


@pytest.fixture(scope="module")
def workspace(small_data, tmp_path_factory):
    root, before = tmp_path_factory.mktemp("runs") / "mât nord", contents(small_data)
    # After three steps YOLO26's unbounded boxes magnify rounding so far that the exact export check can refuse them.
    settings = sets(*BRIEF, "train.steps=30", "models=[yolo26n, lams-yolo]")
    outcome = run_json("run", small_data, "--workspace", root, *settings)
    assert (outcome["name"], outcome["version"], outcome["promoted"]) == ("cote-d-azur", 1, True)
    assert contents(small_data) == before
    return root


def test_each_model_is_trained_and_scored_on_val(workspace):
    selection = read_json(workspace / "out/select/selection.json")
    assert list(selection["val"]) == ["yolo26n", "lams-yolo"]
    assert selection["selected"] == choose({name: row["map50"] for name, row in selection["val"].items()})


@pytest.mark.parametrize(("second", "winner"), [(0.6, "first"), (0.705, "first"), (0.72, "second")])
def test_a_later_model_must_win_by_more_than_a_point(second, winner):
    assert choose({"first": 0.7, "second": second}) == winner


def test_plain_dvc_shows_pushes_and_restores_the_workspace(workspace, small_data, tmp_path):
    assert call("git", "status", "--porcelain", cwd=workspace).stdout == ""
    assert '"out/export" -> "out/evaluate"' in call("dvc", "dag", "--outs", "--dot", cwd=workspace).stdout
    assert call("dvc", "plots", "show", cwd=workspace).stderr == ""
    assert "Training loss" in (workspace / "dvc_plots/index.html").read_text()
    call("dvc", "remote", "add", "--default", "store", tmp_path / "store", cwd=workspace)
    call("dvc", "push", cwd=workspace)
    call("git", "clone", workspace, tmp_path / "clone")
    shutil.copy(workspace / ".dvc/config", tmp_path / "clone/.dvc")
    call("dvc", "pull", cwd=tmp_path / "clone")
    assert sorted(contents(tmp_path / "clone/data").values()) == sorted(contents(small_data).values())
    assert (tmp_path / "clone/out/export/model.onnx").is_file()


def test_one_setting_reruns_only_what_depends_on_it(workspace):
    params = workspace / "params.yaml"
    params.write_text(params.read_text().replace("threshold: auto", "threshold: 0.77"))
    ran = re.findall(r"Running stage '(.*)'", call("dvc", "repro", cwd=workspace).stdout)
    assert ran == ["fingerprint", "fingerprint-release", "export", "evaluate", "accept", "register", "promote"]
    diff = json.loads(call("dvc", "metrics", "diff", "--json", cwd=workspace).stdout)
    assert diff["out/evaluate/metrics.json"]["threshold"]["new"] == 0.77


def test_a_new_note_among_the_data_retrains_nothing_and_a_lost_challenge_is_a_success(workspace, small_data, tmp_path):
    data = shutil.copytree(small_data, tmp_path / "noted")
    (data / "README.txt").write_text("Filmed in May")
    result = call("skypicket", "run", data, "--json", cwd=workspace)
    assert ("Validated" in result.stderr, "Training" in result.stderr) == (True, False)
    outcome = json.loads(result.stdout)
    assert (outcome["version"], outcome["promoted"], outcome["champion"]) == (2, False, 1)


def test_the_registry_commands_find_the_workspace(workspace):
    assert "cote-d-azur: champion 1, previous none, candidate 2" in call("skypicket", "status", cwd=workspace).stdout
    assert run_json("promote", "--workspace", workspace)["champion"] == 1
    with connect(embedded_uri(workspace)) as client:
        tags = client.get_model_version("cote-d-azur", "2").tags
    assert tags["commit"] in call("git", "log", cwd=workspace).stdout
    assert tags["dvc_data_hash"].endswith(".dir")


def test_with_mlflow_down_the_run_fails_clearly_and_loses_no_training(workspace):
    down = os.environ | {
        "MLFLOW_TRACKING_URI": f"http://127.0.0.1:{free_port()}",
        "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    }
    assert "Check MLFLOW_TRACKING_URI" in call("skypicket", "run", cwd=workspace, env=down, code=1).stderr
    result = call("skypicket", "run", "--json", cwd=workspace)
    assert ("Training" in result.stderr, json.loads(result.stdout)["version"]) == (False, 2)


def test_a_failed_gate_stops_the_release(workspace, tmp_path):
    (tmp_path / "strict.yaml").write_text("floors: {map50: 0.9}")
    result = call("skypicket", "run", "--json", *sets(f"accept.policy={tmp_path}/strict.yaml"), cwd=workspace, code=1)
    assert "must be at least 0.9" in result.stderr
    assert (result.stdout, result.stderr.count("Error:")) == ("", 1)


def test_bad_data_stops_the_run_before_training(own_data, tmp_path):
    (own_data / "labels/train/synthetic_0001.txt").write_text("7 .5 .5 .1 .1")
    result = call("skypicket", "run", own_data, "--workspace", tmp_path / "w", code=1)
    assert "Class 7 has no name" in result.stderr
    assert not (tmp_path / "w/out/train").exists()


def test_a_killed_run_leaves_no_process_and_resumes(small_data, tmp_path):
    command = ["skypicket", "run", small_data, "--workspace", tmp_path / "w", *sets(*BRIEF[1:], "train.minutes=0.45")]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until((tmp_path / "w/.skypicket/out/train/yolo11n/checkpoint.safetensors").exists)
            children = psutil.Process(process.pid).children(recursive=True)
            assert "Another run" in call(*command, code=1).stderr
        finally:
            process.kill()
    wait_until(lambda: not any(child.is_running() and child.status() != "zombie" for child in children), 10)
    result = call(*command)
    assert re.search(r"Resuming yolo11n from step [1-9]", result.stderr)
    assert "is the champion" in result.stdout


def test_dvc_repro_works_in_a_copy_of_this_repository(tmp_path):
    for name in ("dvc.yaml", "params.yaml", ".dvc/config", ".dvc/.gitignore", ".gitignore", ".dvcignore"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(REPOSITORY / name, tmp_path / name)
    params = (tmp_path / "params.yaml").read_text()
    (tmp_path / "params.yaml").write_text(
        re.sub(r"steps: \d+", "steps: 2", params).replace(
            "policy: sample", f"policy: {REPOSITORY}/tests/no_floors.yaml"
        )
    )
    call("git", "init", cwd=tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/mine.txt").touch()
    call("dvc", "repro", cwd=tmp_path)
    assert read_json(tmp_path / "out/promote/promotion.json")["promoted"]
    assert (tmp_path / "data/mine.txt").exists()


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--set", "train.minuts=1"], 2, "Did you mean train.minutes"),
        (["--set", "models=[yolo11]"], 2, "Did you mean yolo11n"),
        (["--set", "train.weights=yolo11n.pt"], 2, "does not exist"),
        (["--profile", "papre"], 2, "Did you mean paper"),
        (["--workspace", "."], 2, "not a workspace"),
        (["own data", "--workspace", "own data/w"], 2, "inside the data"),
        (["nowhere"], 2, "not a folder"),
        (["own data/labels"], 1, "no images or video"),
        (["--set", "accept.policy=strict.yaml"], 2, "does not exist"),
        (["--set", "field.clips=own data"], 1, "no video with labelled drones"),
    ],
)
def test_a_mistake_gets_one_message_and_writes_nothing(arguments, code, message, own_data, tmp_path):
    before = set(tmp_path.rglob("*"))
    assert message in call("skypicket", "run", *arguments, cwd=tmp_path, code=code).stderr
    assert set(tmp_path.rglob("*")) == before


def test_the_samples_lowered_gates_never_reach_real_data(small_data, tmp_path):
    prepare(tmp_path, None, choose_settings(tmp_path, None, None, []))
    settings = choose_settings(tmp_path, small_data, None, [])
    assert (settings.accept, settings.registry.name) == (from_profile("default").accept, "cote-d-azur")
    assert choose_settings(tmp_path, small_data, "sample", []).registry.name == "cote-d-azur-sample"


def test_a_params_file_written_beforehand_is_kept(small_data, tmp_path):
    (tmp_path / "params.yaml").write_text("prune: {gflops: 0.8}")
    assert choose_settings(tmp_path, small_data, None, []).prune.gflops == 0.8


def test_data_that_a_run_would_replace_is_refused(own_data, small_data, tmp_path):
    for inside in ("w/data/night", "w/out/sample"):
        with pytest.raises(UsageError, match="Move it out"):
            choose_folder(tmp_path / inside, tmp_path / "w", None)
    (tmp_path / "w").mkdir()
    (tmp_path / "w/data").symlink_to(own_data)
    (own_data / "only-here.txt").touch()
    with pytest.raises(UsageError, match="is a link"):
        prepare(tmp_path / "w", small_data, from_profile("default"))
    assert (own_data / "only-here.txt").exists()


def test_another_folder_of_the_same_name_does_not_take_over_a_workspace(small_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = (shutil.copytree(small_data, tmp_path / site / "drones") for site in ("north", "south"))
    (root := choose_folder(first, None, None)).mkdir(parents=True)
    prepare(root, first, from_profile("default"))
    assert choose_folder(first, None, None) == choose_folder(second, root, None) == root
    with pytest.raises(UsageError, match=r"holds the data of .*north"):
        choose_folder(second, None, None)
    shutil.rmtree(first)  # it has only moved
    assert choose_folder(second, None, None) == root


def test_different_datasets_get_different_names():
    folders = ["/site A/data", "/site B/data", "/x/北", "/x/南", "/x/北 2", "/x/南 2", "/x/sample"]
    assert len({default_name(Path(folder), None) for folder in folders} - {"sample"}) == len(folders)


def test_the_mirror_follows_edits_and_deletions(own_data, tmp_path):
    Mirror.plan(own_data, tmp_path / "copy").apply()
    label = own_data / "labels/val/synthetic_0001.txt"
    label.write_bytes(b" " * label.stat().st_size)
    os.utime(label, (0, 0))
    (own_data / "images/val/synthetic_0002.jpg").unlink()
    mirror = Mirror.plan(own_data, tmp_path / "copy")
    assert (mirror.to_copy, mirror.to_delete) == (["labels/val/synthetic_0001.txt"], ["images/val/synthetic_0002.jpg"])
    mirror.apply()
    assert sorted(contents(tmp_path / "copy").values()) == sorted(contents(own_data).values())


@pytest.mark.parametrize(
    ("file", "retrains"),
    [("training/tiles.py", True), ("models/stock.py", True), ("runtime/images.py", True), ("cli/run.py", False)],
)
def test_the_code_hash_follows_imports(file, retrains, tmp_path):
    copy = Path(shutil.copytree(PACKAGE, tmp_path / "skypicket"))
    with (copy / file).open("a") as source:
        source.write("# changed\n")
    assert (code_hash("train", copy) != code_hash("train")) == retrains


def test_a_renaming_that_leaves_the_clips_no_drone_is_refused_before_training(small_data, tmp_path):
    layouts.clip(tmp_path / "clips", [[("drone", (4, 4, 20, 20))]] * 3)
    (root := tmp_path / "w").mkdir()
    prepare(root, small_data, choose_settings(root, small_data, None, [f"field.clips={tmp_path / 'clips'}"]))
    with pytest.raises(SkypicketError, match=r"no video with labelled drones.*'target'"):
        choose_settings(root, None, None, ["data.rename=drone=target"])


def test_settings_follow_the_files_of_a_moved_workspace(small_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in ("w/site.yaml", "far.pt", "site.yaml"):
        layouts.put(tmp_path / file, "{}")
    (tmp_path / "w/start.pt").symlink_to(tmp_path / "far.pt")
    given = ["accept.policy=w/site.yaml", "train.weights=w/start.pt"]
    prepare(tmp_path / "w", small_data, choose_settings(tmp_path / "w", small_data, None, given))
    root = (tmp_path / "w").rename(tmp_path / "moved")
    kept = choose_settings(root, None, None, [])
    assert (root / kept.accept.policy, root / kept.train.weights) == (root / "site.yaml", root / "start.pt")
    retyped = choose_settings(root, None, None, [f"accept.policy={kept.accept.policy}"])
    assert retyped.accept.policy == str(tmp_path / "site.yaml")


def test_a_study_between_two_runs_does_not_hide_that_the_registry_was_emptied(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    settings, database = from_profile("sample"), tmp_path / "mlflow.db"

    def identity():
        write_fingerprints(RELEASE_FINGERPRINT, settings)
        return read_json(fingerprint_of("register"))["registry"]

    database.touch()
    before = identity()
    assert identity() == before
    database.unlink()
    write_fingerprints("fingerprint", settings)
    database.touch()
    assert identity() != before
