"""The compiled pipelines under `kfp.local`, from an installed wheel, on real S3 and a real MLflow server."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from support import BRIEF, REPOSITORY, call, run_json, running, sets, wait_until

from skypicket.api import open_model
from skypicket.config.parsing import from_profile, with_overrides
from skypicket.data.sample import write_sample
from skypicket.kubeflow.finish import finish_run
from skypicket.kubeflow.parameters import GIVEN_GPU, Parameters
from skypicket.kubeflow.source import Source
from skypicket.kubeflow.start import start_run
from skypicket.kubeflow.tasks import run_task, take_snapshot
from skypicket.records import read_json
from skypicket.release.connection import connect
from skypicket.runtime.errors import SkypicketError, UsageError
from skypicket.steps.graph import RELEASE
from skypicket.workspace.setup import prepare

IN_REPOSITORY = [*BRIEF, "accept.policy=policy.yaml"]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A new environment with the wheel. It borrows the other packages, and cannot see this clone's source."""
    folder = tmp_path_factory.mktemp("installed")
    call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=REPOSITORY)
    call(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    python = folder / "venv/bin/python"
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", *folder.glob("*.whl"))
    [site] = folder.glob("venv/lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert str(site) in call(python, "-c", "import skypicket; print(skypicket.__file__)", cwd=folder).stdout
    return python.with_name("skypicket")


class Repository:
    def __init__(self, root, data, s3):
        self.root, self.url = root, root.as_uri()
        shutil.copytree(data, root / "data")
        shutil.copy(REPOSITORY / "tests/no_floors.yaml", root / "policy.yaml")
        self.run("git", "init", "-b", "main")
        self.run("dvc", "init")
        self.run("dvc", "remote", "add", "--default", "store", "s3://dvc")
        self.run("dvc", "remote", "modify", "store", "endpointurl", s3["AWS_ENDPOINT_URL"])
        self.push()

    def run(self, *command):
        return call(*command, cwd=self.root).stdout.strip()

    def push(self):
        self.run("dvc", "add", "data")
        self.run("dvc", "push")
        self.run("git", "add", "-A")
        self.run("git", "-c", "user.name=Test", "-c", "user.email=test@localhost", "commit", "-m", "Add data")
        shutil.rmtree(self.root / ".dvc/cache")  # so that S3 is the only source


@pytest.fixture
def repository(small_data, s3, server, tmp_path, monkeypatch):
    for name, value in {**s3, "MLFLOW_TRACKING_URI": server}.items():
        monkeypatch.setenv(name, value)
    return Repository(tmp_path / "repository", small_data, s3)


def run_local(installed, pipeline, repo, name, *options, code=0):
    result = call(
        installed,
        "kubeflow",
        "run-local",
        pipeline,
        repo,
        "--name",
        name,
        *options,
        "--json",
        cwd=installed.parent,
        code=code,
    )
    return json.loads(result.stdout), result.stderr


def runs_of(server, name):
    with connect(server) as client:
        return client.search_runs([client.get_experiment_by_name(name).experiment_id])


def test_release_gives_what_dvc_repro_gives(installed, repository, server, receiver, small_data, tmp_path, monkeypatch):
    monkeypatch.setenv("SKYPICKET_BACKEND", "onnxruntime")
    monkeypatch.setenv("SKYPICKET_WEBHOOK", receiver.url)
    summary, log = run_local(
        installed, "release", repository.url, "both", *sets(*IN_REPOSITORY), "--out", tmp_path / "kept"
    )
    assert "Accepted on local" in log
    assert [noise for noise in ("KFP Executor", "parameterValues", "Warning", "\x1b", "---") if noise in log] == []
    assert (summary["succeeded"], summary["promoted"], summary["version"]) == (True, True, 1)
    assert [body | {"out": summary["out"]} for _, body in receiver.posts] == [summary]
    assert [run.info.status for run in runs_of(server, "both")] == ["FINISHED"] * (
        len(RELEASE) - 1
    )  # two steps had nothing to do
    [evaluated] = Path(summary["out"]).rglob("evaluate")
    shown = read_json(evaluated / "executor_output.json")["artifacts"]
    assert len(shown["confusion"]["artifacts"][0]["metadata"]["confusionMatrix"]["rows"]) == 3
    assert "<html" in (evaluated / "report").read_text()

    outcome = run_json("run", small_data, "--workspace", tmp_path / "w", *sets(*BRIEF, "registry.name=both"))
    assert (outcome["version"], outcome["promoted"], outcome["champion"]) == (2, False, 1)
    assert (open_model("models:/both/1").folder / "model.onnx").read_bytes() == Path(
        outcome["bundle"], "model.onnx"
    ).read_bytes()
    assert read_json(evaluated / "out/metrics.json") | {"bundle": 0} == outcome["test"] | {"bundle": 0}
    assert shown["metrics"]["artifacts"][0]["metadata"]["map50"] == outcome["test"]["map50"]
    with connect(server) as client:
        kubeflows, dvcs = (client.get_model_version("both", number).tags for number in "12")
    assert (kubeflows["commit"], kubeflows["dvc_data_hash"]) == (
        repository.run("git", "rev-parse", "HEAD"),
        dvcs["dvc_data_hash"],
    )


def test_retrain_promotes_then_skips_then_judges_a_challenger_as_wide(installed, repository, tmp_path):
    def retrain():
        return run_local(
            installed, "retrain", repository.url, "nightly", "--rev", "main", *sets(*IN_REPOSITORY, "prune.gflops=0.6")
        )

    assert retrain()[0]["promoted"]
    (repository.root / "README.md").write_text("Not data")
    repository.push()
    summary, log = retrain()
    assert (summary["skipped"], summary["succeeded"], "Validated" in log) == (True, True, False)
    write_sample(repository.root / "data/new", {"train": 10}, seed=1)
    repository.push()
    summary, log = retrain()
    assert (summary["version"], "against the champion's" in summary["reason"], "Validated 70 images" in log) == (
        2,
        True,
        True,
    )
    assert "100% of its weights come from models:/nightly/1" in log
    first, second = (open_model(f"models:/nightly/{number}").lineage["export"]["stages"] for number in (1, 2))
    assert second[0]["parameters"] == first[0]["parameters"] > first[-1]["parameters"]
    assert second[-1]["gflops"] == pytest.approx(first[-1]["gflops"], rel=0.05)
    assert any("drift/Classes" in run.data.metrics for run in runs_of(os.environ["MLFLOW_TRACKING_URI"], "nightly"))


def test_the_ablation_runs(installed, small_data, server, tmp_path):
    options = [
        "--study",
        "yolo11n,lams-a",
        "--tracking-uri",
        server,
        "--out",
        tmp_path,
        *sets(*BRIEF, "ablation.steps=2", "ablation.seeds=[7]"),
    ]
    [study] = Path(run_local(installed, "ablation", small_data, "study", *options)[0]["out"]).rglob("study.json")
    assert [(row["model"], row["verdict"]) for row in read_json(study)["rows"]] == [
        ("yolo11n", "baseline"),
        ("lams-a", "not judged"),
    ]


def test_a_failure_closes_the_mlflow_run_and_is_reported(installed, own_data, server, receiver, monkeypatch):
    monkeypatch.setenv("SKYPICKET_WEBHOOK", receiver.url)
    (own_data / "labels/val/synthetic_0001.txt").write_text("7 .5 .5 .1 .1")
    run_local(installed, "retrain", own_data, "broken", "--tracking-uri", server, code=1)
    [(_, body)] = receiver.posts
    assert (body["succeeded"], "Class 7 has no name" in body["error"]) == (False, True)
    assert {run.info.status for run in runs_of(server, "broken")} == {"FAILED"}


def test_a_retried_training_resumes_in_a_new_pod(dataset, server, tmp_path):
    dataset.save(tmp_path / "dataset")
    settings = "train.minutes=0.4 train.batch=8 train.image_size=128"
    run = json.loads(
        start_run("release", Parameters(str(dataset.root), "retried", settings=settings, tracking_uri=server), "job")
    )
    program = (
        "import sys; from types import SimpleNamespace as A; from skypicket.kubeflow.tasks import run_task; "
        "run_task('train', sys.argv[1], A(path='out'), data=A(path=sys.argv[2]), dataset=A(path='dataset'))"
    )
    command = [sys.executable, "-c", program, json.dumps(run | {"cell": ["yolo11n"]}), dataset.root]
    with connect(server) as client:
        place = f"{client.get_experiment_by_name('retried').artifact_location}/checkpoints/{run['key']}"
        store = get_artifact_repository(place, server)
        with running(*command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)}, stderr=subprocess.DEVNULL):
            wait_until(lambda: store.list_artifacts("train-yolo11n"))
        assert "Resuming yolo11n from step" in call(*command, cwd=tmp_path).stderr
        assert not store.list_artifacts("train-yolo11n")


def test_a_task_never_trains_on_the_cpu_beside_a_gpu_that_it_cannot_use(dataset, server, tmp_path, monkeypatch):
    monkeypatch.setenv(GIVEN_GPU, "1")
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    parameters = Parameters(str(dataset.root), "old-driver", tracking_uri=server)
    with pytest.raises(SystemExit):
        run_task("train", start_run("release", parameters, "job"), SimpleNamespace(path=tmp_path / "out"))
    assert "driver" in json.loads(finish_run("release", parameters, "job"))["error"]


def test_the_exit_task_names_what_the_first_tasks_could_not_read(repository, server, tmp_path):
    def error_of(parameters):
        with pytest.raises((SkypicketError, SystemExit)):
            take_snapshot(start_run("release", parameters, "job"), SimpleNamespace(path=tmp_path / "out"))
        return json.loads(finish_run("release", parameters, "job"))["error"]

    images = Source.resolve(repository.url, "main").hash_of("data/images")
    (repository.root / "data/labels/val/synthetic_0001.txt").write_text("0 .5 .5 .1 .1")
    repository.run("dvc", "add", "data")
    repository.run("git", "-c", "user.name=Test", "-c", "user.email=test@localhost", "commit", "-am", "Not pushed")
    assert "dvc push" in error_of(Parameters(repository.url, "unread", tracking_uri=server))
    assert "data.dvc" in error_of(
        Parameters(repository.url, "unread", settings="accept.policy=data.dvc", tracking_uri=server)
    )
    assert "mian" in error_of(Parameters(repository.url, "unread", data_rev="mian", tracking_uri=server))
    repository.run("dvc", "push")
    assert Source.resolve(repository.url, "main").hash_of("data/images") == images


def test_a_workspaces_gates_are_not_dropped_unnoticed(small_data, tmp_path):
    root, uri = tmp_path / "w", f"sqlite:///{tmp_path}/mlflow.db"
    root.mkdir()
    changed = ["accept.targets=ssh://guard@mast", "data.drop=bird", "train.minutes=3"]
    prepare(root, small_data, with_overrides(from_profile("default"), changed))

    def start(settings, study=""):
        return start_run("release", Parameters(str(root), "mast", "data", "HEAD", "default", settings, uri, study), "1")

    with pytest.raises(UsageError, match=r"sets 'data.drop=.*bird.* 'accept.targets=.*mast.*, but"):
        start("'accept={policy: sample}'")
    assert json.loads(start("data.drop=bird accept.targets=local"))["settings"]["accept"]["targets"] == ["local"]
    assert json.loads(start("data.drop=bird", "lams"))["settings"]["data"]["drop"] == ["bird"]


@pytest.mark.parametrize("key", ["field.drone_free", "evaluate.second_dataset", "train.weights"])
def test_a_change_at_an_absolute_path_makes_a_new_run(key, small_data, tmp_path):
    (tmp_path / "outside").mkdir()
    uri = f"sqlite:///{tmp_path}/mlflow.db"
    parameters = Parameters(str(small_data), "mast", settings=f"{key}={tmp_path}/outside", tracking_uri=uri)
    first, again = (json.loads(start_run("retrain", parameters, job))["key"] for job in "12")
    (tmp_path / "outside/new.mp4").touch()
    assert first == again != json.loads(start_run("retrain", parameters, "3"))["key"]


@pytest.mark.parametrize(("repo", "message"), [(".", "lies inside the data"), ("typo", "does not exist")])
def test_a_local_run_that_cannot_work_is_refused_before_it_writes(repo, message, tmp_path):
    said = call("skypicket", "kubeflow", "run-local", "retrain", repo, "--name", "a", cwd=tmp_path, code=2).stderr
    assert (message in said, list(tmp_path.iterdir())) == (True, [])


def test_killing_a_local_run_ends_its_training(small_data, tmp_path):
    def training():
        return [each for each in psutil.Process(driver.pid).children(recursive=True) if "train" in each.cmdline()]

    command = ["skypicket", "kubeflow", "run-local", "release", small_data, "--name", "a", *sets("models=picket")]
    with running(*command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)}) as driver:
        wait_until(lambda: list(tmp_path.glob("*/scratch/checkpoint.safetensors")), 300)
        tasks = training()
    assert tasks
    wait_until(lambda: not any(task.is_running() and task.status() != "zombie" for task in tasks), 10)
