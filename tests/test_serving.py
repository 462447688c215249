"""Using a registered version: its card, pyfunc, `mlflow models serve`, and a device's pull."""

import base64
import json
import os
import sys
import urllib.request

import pytest
from servers import answers, serving
from sites import BIRD, BLACK, DRONE, FINDS_BOTH, FINDS_ONE, on_the_server
from support import call, free_port, tool, wait_until

from skypicket import Detector


def test_a_version_has_its_card_and_answers_through_pyfunc(site):
    site.release(FINDS_BOTH)
    with site.registry() as registry:
        version = registry.client.get_model_version(site.name, "1")
        assert ("Commit: abc123" in version.description, version.tags["commit"]) == (True, "abc123")
        assert registry.stored(registry.require("1"), "lineage.json")["settings"]["registry"]["name"] == site.name
    program = (
        "import mlflow, numpy, sys; model = mlflow.pyfunc.load_model(sys.argv[1]); "
        "print([found['class'] for found in model.predict(numpy.zeros((64, 64, 3), 'uint8'))[0]])"
    )
    environment = os.environ | {"MLFLOW_TRACKING_URI": site.uri}
    said = call(sys.executable, "-c", program, f"models:/{site.name}@champion", env=environment).stdout
    assert said.strip() == "['drone', 'bird']"


@on_the_server
def test_mlflow_serves_the_champion(site):
    site.release(FINDS_BOTH)
    port, image = free_port(), base64.b64encode((site.root / "data/0.png").read_bytes()).decode()
    command = ["mlflow", "models", "serve", "-m", f"models:/{site.name}@champion", "--env-manager", "local", "-p", port]

    def ask(body):
        post = urllib.request.Request(
            f"http://127.0.0.1:{port}/invocations", json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        return [[found["xyxy"] for found in each] for each in json.load(urllib.request.urlopen(post))["predictions"]]

    with serving(*command, "-h", "127.0.0.1", env=os.environ | {"MLFLOW_TRACKING_URI": site.uri}):
        wait_until(lambda: answers(f"http://127.0.0.1:{port}/ping"))
        assert ask({"inputs": [image, image]}) == [[DRONE, BIRD]] * 2
        assert ask({"dataframe_records": [{"image": image}]}) == ask({"inputs": BLACK.tolist()}) == [[DRONE, BIRD]]
        with pytest.raises(OSError, match="400"):
            ask({"inputs": ["not an image"]})


@on_the_server
def test_a_device_pulls_the_champion_and_keeps_it_when_the_next_is_unsound(site, tmp_path):
    def pull(code=0, **changes):
        runtime = [tool("python3", "device"), site.root / "1/bundle/runtime.pyz"]
        environment = os.environ | {"MLFLOW_TRACKING_URI": site.uri, **changes}
        result = call(*runtime, "pull", f"models:/{site.name}@champion", tmp_path / "opt", env=environment, code=code)
        return result.stdout + result.stderr, len(Detector.load(tmp_path / "opt/bundle")(BLACK))

    site.release(FINDS_ONE)
    assert (pull()[1], "already" in pull()[0]) == (1, True)
    unknown = call(
        "skypicket",
        "pull",
        f"models:/{site.name}@nope",
        tmp_path / "opt",
        env=os.environ | {"MLFLOW_TRACKING_URI": site.uri},
        code=1,
    )
    assert "alias nope" in unknown.stderr
    assert "is a bundle" in call("skypicket", "pull", "models:/a@champion", tmp_path / "opt/bundle", code=2).stderr
    site.release(FINDS_BOTH)
    said, found = pull(1, MLFLOW_TRACKING_PASSWORD="wrong")
    assert ("401" in said, found) == (True, 1)
    with site.registry() as registry:
        run_id, model = registry.require("2").run_id, site.root / "2/bundle/model.onnx"
        registry.client.log_artifact(run_id, site.root / "1/bundle/model.onnx", "model/data/bundle")
        said, found = pull(1)
        assert ("not the ones that were registered" in said, found) == (True, 1)
        registry.client.log_artifact(run_id, model, "model/data/bundle")
    assert pull()[1] == 2
    assert len(list((tmp_path / "opt/versions").iterdir())) == 2
