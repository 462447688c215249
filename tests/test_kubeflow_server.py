"""Upload, submit and schedule: the real `kfp.Client`, against a fake server on loopback."""

import json
import threading
from collections import defaultdict
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from support import call, free_port, run_json

from skypicket.kubeflow.cron import to_kubeflow
from skypicket.kubeflow.parameters import IN_CLUSTER_MLFLOW
from skypicket.runtime.errors import UsageError

REPO = "https://git.example.org/sky.git"


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        url, stored = urlsplit(self.path), self.server.stored
        route, query = url.path.removeprefix("/apis/v2beta1/"), dict(parse_qsl(url.query))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.tokens.add(self.headers["Authorization"])
        kind, result = route.rpartition("/")[2], {}
        if route == "healthz":
            result = {"multi_user": False}
        elif self.command == "DELETE":
            stored["recurringruns"] = [each for each in stored["recurringruns"] if each["recurring_run_id"] != kind]
        elif self.command == "GET":
            wanted = json.loads(query["filter"])["predicates"][0]["stringValue"] if query.get("filter") else None
            found = [each for each in stored[route] if wanted in (None, each.get("display_name"))]
            name = {"versions": "pipeline_versions", "recurringruns": "recurringRuns"}.get(kind, kind)
            result = {name: found[::-1] if query.get("sort_by") == "created_at desc" else found}
        elif route.startswith("pipelines/upload"):
            pipeline_id = query.get("pipelineid") or f"id-of-{query['name']}"
            result = {"pipeline_id": pipeline_id, "display_name": query["name"], "description": query["description"]}
            if kind == "upload":
                stored["pipelines"].append(result | {"namespace": query.get("namespace")})
            versions = stored[f"pipelines/{pipeline_id}/versions"]
            versions.append(result | {"pipeline_version_id": f"v{len(versions) + 1}", "file": body})
        else:
            self.server.count += 1
            name = {"recurringruns": "recurring_run"}.get(route, route[:-1])
            stored[route].append(result := json.loads(body) | {f"{name}_id": f"{name}-{self.server.count}"})
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(result).encode())

    do_GET = do_POST = do_DELETE = answer  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def kubeflow(monkeypatch, tmp_path):
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.stored, server.tokens, server.count = defaultdict(list), set(), 0
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name, value in {
        "HOST": f"http://127.0.0.1:{server.server_port}",
        "NAMESPACE": "guards",
        "TOKEN": "t0ken",
    }.items():
        monkeypatch.setenv(f"KUBEFLOW_{name}", value)
    monkeypatch.setenv("HOME", str(tmp_path))
    yield server
    server.shutdown()


def test_upload_submit_and_schedule(kubeflow):
    stored = kubeflow.stored
    for options, changed in (([], True), ([], False), (["--gpus", 2, "--gpu-image", "a/b:2"], True)):
        assert [each["changed"] for each in run_json("kubeflow", "upload", "--image", "a/b:1", *options)] == [
            changed
        ] * 3
    assert [(each["display_name"], each["namespace"]) for each in stored["pipelines"]] == [
        (f"skypicket-{name}", "guards") for name in ("release", "retrain", "ablation")
    ]
    assert ["nvidia.com/gpu" in each["file"] for each in stored["pipelines/id-of-skypicket-retrain/versions"]] == [
        False,
        True,
    ]

    run_json(
        "kubeflow", "submit", "release", REPO, "--name", "mast", "--rev", "v3", "--set", "models=[yolo11n, au-yolo]"
    )
    [run], [experiment] = stored["runs"], stored["experiments"]
    assert (experiment["display_name"], experiment["namespace"], run["experiment_id"]) == (
        "mast",
        "guards",
        experiment["experiment_id"],
    )
    assert run["pipeline_version_reference"] == {"pipeline_id": "id-of-skypicket-release", "pipeline_version_id": "v2"}
    expected = {
        "data_repo": REPO,
        "model_name": "mast",
        "data_path": "data",
        "profile": "default",
        "tracking_uri": IN_CLUSTER_MLFLOW,
    }
    assert run["runtime_config"]["parameters"] == expected | {
        "data_rev": "v3",
        "settings": "'models=[yolo11n, au-yolo]'",
    }

    for cron, changed in (("0 4 * * *", True), ("0 3 * * 1", True), ("0 3 * * mon", False)):
        result = run_json("kubeflow", "schedule", cron, REPO, "--name", "mast")
        assert result["changed"] == changed
    [job] = stored["recurringruns"]
    assert (job["trigger"], job["no_catchup"], int(job["max_concurrency"]), job["mode"]) == (
        {"cron_schedule": {"cron": "0 0 3 * * 1"}},
        True,
        1,
        "ENABLE",
    )
    assert job["pipeline_version_reference"]["pipeline_id"] == "id-of-skypicket-retrain"
    assert job["runtime_config"]["parameters"] == expected | {"data_rev": "HEAD", "settings": ""}
    assert [f"{datetime.fromisoformat(each):%a %H:%M %Z}" for each in result["next"]] == ["Mon 03:00 UTC"] * 3
    run_json("kubeflow", "schedule", "off", REPO, "--name", "mast")
    assert (stored["recurringruns"], kubeflow.tokens) == ([], {"Bearer t0ken"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([REPO, "--set", "train.minuts=3"], "Did you mean train.minutes"),
        ([REPO, "--set", "models=yolo11"], "Did you mean yolo11n"),
        (["https://me:hunter2@git.example.org/sky.git"], "holds a login"),
        ([REPO, "--set", "ablation={predictions: [a=a.json], annotations: b.json}"], "not read from data_repo"),
        (["my-folder"], "git address"),
        ([REPO, "--tracking-uri", "sqlite:///a.db"], "MLflow server"),
    ],
)
def test_wrong_parameters_are_never_sent(arguments, message, kubeflow):
    said = call("skypicket", "kubeflow", "submit", "release", *arguments, "--name", "mast", code=2).stderr
    assert (message in said, "hunter2" in said, kubeflow.tokens) == (True, False, set())


def test_a_dead_server_is_one_message(kubeflow):
    assert (
        "does not answer"
        in call(
            "skypicket", "kubeflow", "upload", "--image", "a", "--host", f"http://127.0.0.1:{free_port()}", code=1
        ).stderr
    )


@pytest.mark.parametrize(
    ("five", "six"),
    [("30 2 * * 7", "0 30 2 * * 0"), ("*/20 1-2 1 JAN *", "0 0,20,40 1,2 1 1 *"), ("@daily", "0 0 0 * * *")],
)
def test_cron_gains_its_seconds(five, six):
    assert to_kubeflow(five)[0] == six


@pytest.mark.parametrize("cron", ["0 0 3 * * 1", "0 3 * *", "0 25 * * *", "0 3 L * *", "0 3 30 2 *", "nightly"])
def test_a_schedule_that_kubeflow_would_misread_is_refused(cron):
    with pytest.raises(UsageError, match="not a schedule"):
        to_kubeflow(cron)
