"""What the compiled pipelines say, including what `kfp.local` ignores."""

import json

import pytest
import yaml
from support import REPOSITORY, call

from pipelines.generate import generate
from skypicket.config.parsing import parse_yaml
from skypicket.kubeflow.local_log import only_messages
from skypicket.steps.graph import STEPS
from skypicket.workspace.pipeline_file import render_pipeline, render_study_pipeline


def test_the_generated_files_are_fresh(tmp_path):
    generate(tmp_path)
    for file in tmp_path.rglob("*.yaml"):
        assert file.read_text() == (REPOSITORY / file.relative_to(tmp_path)).read_text(), "run `make generate`"


def compiled(name, folder=REPOSITORY / "pipelines"):
    return list(yaml.safe_load_all((folder / f"{name}.yaml").read_text()))


def kubeflow_graph(pipeline):
    """Each task's artifact inputs by producer, looking through loops and branches."""
    spec, graph = compiled(pipeline)[0], {}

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
            return "data" if name == "snapshot" else name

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
        if not name.startswith("fingerprint")
    }


def test_both_drivers_have_the_same_graphs():
    release, study = dvc_graph(render_pipeline(with_sample=False)), dvc_graph(render_study_pipeline(with_sample=False))
    assert kubeflow_graph("release") == kubeflow_graph("retrain") == release
    assert kubeflow_graph("ablation") == study | {"validate": release["validate"]}
    assert {*release, *study} == set(STEPS)


def tasks_of(spec):
    dags = [spec["root"], *spec["components"].values()]
    return {name: task for each in dags for name, task in each.get("dag", {}).get("tasks", {}).items()}


@pytest.mark.parametrize("pipeline", ["release", "retrain"])
def test_no_cache_hides_new_data_a_device_or_the_registry(pipeline):
    tasks = tasks_of(compiled(pipeline)[0])
    cached = {name for name, task in tasks.items() if task.get("cachingOptions", {}).get("enableCache")}
    assert cached == {"snapshot", "validate", "fan-out", "train", "select"}
    retry = tasks["train"]["retryPolicy"]
    assert (retry["maxRetryCount"], retry["backoffMaxDuration"]) == (3, f"{720 * 3600}s")


def test_pods_get_gpus_shared_memory_and_secrets_only_where_they_need_them(tmp_path):
    options = ["--image", "a/cpu@sha256:0", "--gpu-image", "a/gpu:1", "--gpus", 2, "--at-once", 3]
    call("skypicket", "kubeflow", "compile", "--out", tmp_path, *options)
    spec, platform = compiled("release", tmp_path)
    pods = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
    containers = {name: each["container"] for name, each in spec["deploymentSpec"]["executors"].items()}

    def having(words, among):
        return {name.removeprefix("exec-") for name, each in among.items() if words in json.dumps(each)}

    assert having("nvidia.com/gpu", containers) == having("a/gpu:1", containers) == {"train", "distill", "select"}
    assert having("SKYPICKET_GIVEN_GPU", containers) == {"train", "distill", "select"}
    assert having("/dev/shm", pods) == {"train", "distill"}
    assert having("skypicket-ssh", pods) == having('"device"', pods) == {"prune", "export", "accept", "promote"}
    assert (having("skypicket-webhook", pods), having("pip install", containers)) == ({"finish"}, set())
    assert (
        len(having("resourceMemoryLimit", containers)) == len(having('"runAsNonRoot": true', pods)) == len(containers)
    )
    loops = [
        task["iteratorPolicy"]
        for task in tasks_of(compiled("ablation", tmp_path)[0]).values()
        if "iteratorPolicy" in task
    ]
    assert loops == [{"parallelismLimit": 3}]
    assert "nvidia" not in (REPOSITORY / "pipelines/release.yaml").read_text()


def test_every_parameter_is_text_with_a_description():
    parameters = compiled("ablation")[0]["root"]["inputDefinitions"]["parameters"].values()
    assert [(each["parameterType"], bool(each["description"])) for each in parameters] == [("STRING", True)] * 8


def test_a_local_log_keeps_messages_and_errors_even_after_inputs_that_were_cut_short(capsys):
    inputs = ["[KFP Executor 1 INFO]: Got executor_input:", "{", '    "inputs": {']
    kept = ["  An indented message", "[KFP Executor 1 ERROR]: no INFO] here", "Task 'train' failed"]
    with only_messages():
        for line in ["-" * 80, *inputs, "    }", "}", *kept[:2], "", *inputs, kept[2]]:
            print(f"{line}\n", end="")
    assert capsys.readouterr() == ("", "".join(f"{line}\n" for line in kept))
