import os
import signal
import subprocess
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest
from kfp import components, local
from support import BRIEF, REPOSITORY, free_port, run_json, sets, wait_until

from pipelines.generate import generate
from skypicket.api import open_model
from skypicket.config.parsing import parse_yaml
from skypicket.records import read_json
from skypicket.release.connection import connect
from skypicket.release.location import embedded_uri
from skypicket.steps import graph
from skypicket.steps.graph import STEPS
from skypicket.workspace.pipeline_file import render_pipeline, render_study_pipeline

RELEASE = REPOSITORY / "pipelines/release.yaml"
ABLATION = REPOSITORY / "pipelines/ablation.yaml"


def test_the_generated_files_are_fresh(tmp_path):
    generate(tmp_path)
    for file in tmp_path.rglob("*.yaml"):
        assert file.read_text() == (REPOSITORY / file.relative_to(tmp_path)).read_text(), "run `make generate`"


def kubeflow_graph(pipeline):
    """Each task's artifact inputs by producer, looking through loops."""
    spec = parse_yaml(pipeline, pipeline.name)
    graph = {}

    def walk(dag, given):
        def inner(name):
            return spec["components"][dag["tasks"][name]["componentRef"]["name"]].get("dag")

        def producer(source):
            if "componentInputArtifact" in source:
                return given[source["componentInputArtifact"]]
            name = source["taskOutputArtifact"]["producerTask"]
            if loop := inner(name):
                [collected] = loop["outputs"]["artifacts"].values()
                return collected["artifactSelectors"][0]["producerSubtask"]
            return "data" if name == "importer" else name

        for name, task in dag["tasks"].items():
            sources = {key: producer(source) for key, source in task["inputs"].get("artifacts", {}).items()}
            if inner(name):
                walk(inner(name), sources)
            elif sources:
                graph[name] = set(sources.values())

    walk(spec["root"]["dag"], {})
    return graph


def dvc_graph(text):
    def with_data(sources):
        """Under DVC, validation's list of image hashes stands for the data."""
        return sources | {"data"} if "validate" in sources else sources

    return {
        name: with_data({dep.removeprefix("out/").split("/")[0] for dep in stage["deps"]} - {"fingerprints"})
        for name, stage in parse_yaml(text, "dvc.yaml")["stages"].items()
        if name != "fingerprint"
    }


def test_both_drivers_have_the_same_graphs():
    release, study = dvc_graph(render_pipeline(with_sample=False)), dvc_graph(render_study_pipeline(with_sample=False))
    assert kubeflow_graph(RELEASE) == release
    assert kubeflow_graph(ABLATION) == study | {"validate": release["validate"]}
    assert {*release, *study} == set(STEPS)


def test_the_compiled_ablation_pipeline_runs(small_data, tmp_path):
    local.init(runner=local.SubprocessRunner(use_venv=False), pipeline_root=str(tmp_path / "root"))
    task = components.load_component_from_file(ABLATION)(
        data_uri=str(small_data),
        tracking_uri=embedded_uri(tmp_path),
        study="yolo11n,lams-a",
        overrides=[*BRIEF, "ablation.steps=2", "ablation.seeds=[7]"],
    )
    rows = read_json(Path(task.output.path, "study.json"))["rows"]
    assert [(row["model"], row["verdict"]) for row in rows] == [
        ("yolo11n", "baseline"),
        ("lams-a", "not judged"),
    ]


def test_no_cache_hides_the_device_or_the_registry():
    tasks = parse_yaml(RELEASE, "release")["root"]["dag"]["tasks"]
    assert not any(tasks[name]["cachingOptions"].get("enableCache") for name in ("accept", "register", "promote"))


@pytest.fixture
def server(tmp_path):
    port = free_port()
    uri = f"http://127.0.0.1:{port}"
    command = ["mlflow", "server", "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    command += ["--backend-store-uri", "sqlite:///server.db", "--artifacts-destination", "artifacts"]

    def answers():
        with suppress(OSError):
            return urllib.request.urlopen(f"{uri}/health").status == 200

    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, start_new_session=True) as process:
        try:
            wait_until(answers)
            yield uri
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def test_the_compiled_pipeline_and_dvc_train_the_same_model_into_one_server(small_data, server, tmp_path, monkeypatch):
    overrides = [*BRIEF, "registry.name=site", "models=[yolo11n]"]
    local.init(runner=local.SubprocessRunner(use_venv=False), pipeline_root=str(tmp_path / "root"))
    task = components.load_component_from_file(RELEASE)(
        data_uri=str(small_data), tracking_uri=server, overrides=overrides
    )
    assert read_json(Path(task.output.path, "promotion.json"))["promoted"]

    monkeypatch.setenv("MLFLOW_TRACKING_URI", server)
    outcome = run_json("run", small_data, "--workspace", tmp_path / "w", *sets(*overrides))
    assert (outcome["version"], outcome["promoted"], outcome["champion"]) == (2, False, 1)
    assert not (tmp_path / "w/mlflow.db").exists()
    champion = open_model("models:/site@champion")
    assert (champion.folder / "model.onnx").read_bytes() == Path(outcome["bundle"], "model.onnx").read_bytes()
    with connect(server) as client:
        runs = client.search_runs([client.get_experiment_by_name("site").experiment_id])
    assert [run.info.status for run in runs] == ["FINISHED"] * 2 * (len(graph.RELEASE) + 1)
