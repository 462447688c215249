"""Helpers that several test modules use."""

import hashlib
import json
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from skypicket.config.settings import DataSettings
from skypicket.data.archives import temporary_media
from skypicket.data.dataset import Frame
from skypicket.data.validation import Purpose, validate_dataset
from skypicket.devices.archive import write_runtime
from skypicket.models.trained import write_seen_images
from skypicket.runtime.backends.probe import Probe
from skypicket.runtime.bundle import ONNX, PROBE, RUNTIME, Bundle
from skypicket.runtime.detections import Detections
from skypicket.runtime.watch.alerts import UNTUNED

REPOSITORY = Path(__file__).parents[1]
# For runs that test the plumbing: next to no training, and so no accuracy gates.
BRIEF = [
    "train.steps=3",
    "models=[yolo11n]",
    "evaluate.weather_images=0",
    "train.batch=8",
    "train.image_size=128",
    "prune.gflops=1",
    "export.precisions=[fp32]",
    f"accept.policy={REPOSITORY}/tests/no_floors.yaml",
]


def sets(*overrides):
    return [word for override in overrides for word in ("--set", override)]


def call(*command, cwd=None, code=0, env=None):
    result = subprocess.run(
        [str(word) for word in command], cwd=cwd, env=env, capture_output=True, text=True, timeout=900
    )
    assert result.returncode == code, result.stdout + result.stderr
    assert "nanobind: leaked" not in result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return result


def run_json(*arguments, **options):
    return json.loads(call("skypicket", *arguments, "--json", **options).stdout)


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def validate(folder, purpose=None, **settings):
    return validate_dataset(folder, DataSettings(**settings), temporary_media(), purpose or Purpose())


def codes(result):
    return [finding.code for finding in result.findings]


def contents(folder):
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*") if path.is_file()}


def real_data(name):
    folder = REPOSITORY.parent / "shared/data" / name
    if not folder.is_dir():
        pytest.skip(f"the {name} dataset is not here")
    return folder


def make_frame(xyxy, class_ids=None, size=(640, 512), split="train", path="frame.jpg"):
    class_ids = np.zeros(len(xyxy), np.int64) if class_ids is None else np.array(class_ids, np.int64)
    return Frame(path, split, *size, path, class_ids, np.array(xyxy, np.float32).reshape(-1, 4), path)


def found(xyxy, scores, class_ids, classes=("drone", "bird", "kite")):
    boxes = np.array(xyxy, np.float32).reshape(-1, 4)
    return Detections(boxes, np.array(scores, np.float32), np.array(class_ids, np.int64), classes)


def fixed_bundle(folder, rows, classes=("drone", "bird"), input_hw=(64, 64), seen=(), note=""):
    """A real bundle whose ONNX answers `rows` (xyxy, then a score per class) to every frame."""
    answer = np.array(rows, np.float32).T[None]
    graph = helper.make_graph(
        [helper.make_node("Identity", ["answer"], ["boxes"])],
        "fixed",
        [helper.make_tensor_value_info("frames", TensorProto.UINT8, (1, *input_hw, 3))],
        [helper.make_tensor_value_info("boxes", TensorProto.FLOAT, answer.shape)],
        [numpy_helper.from_array(answer, "answer")],
    )
    folder.mkdir(parents=True)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), folder / ONNX)
    Probe(np.zeros((*input_hw, 3), np.uint8), answer[0]).save(folder / PROBE)
    write_seen_images(folder, seen)
    write_runtime(folder / RUNTIME)
    lineage = {"data_hash": "none", "synthetic_data": True, "note": note}
    return Bundle.seal(
        folder,
        model="fixed",
        classes=classes,
        input_hw=input_hw,
        trained_scale=0.0,
        threshold=0.5,
        nms_iou=0.5,
        precision="fp32",
        alert=UNTUNED,
        refused_backends={},
        lineage=lineage,
    )


def tool(name, environment="servers"):
    path = REPOSITORY / ".tools" / environment / "bin" / name
    if not path.exists():
        pytest.skip(f"{name} is not here: run `make tools`")
    return path


@contextmanager
def running(*command, **options):
    process = subprocess.Popen([str(word) for word in command], **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def write_video(path, frames=30, size=(64, 64), codec="mp4v", fps=30):
    path.parent.mkdir(parents=True, exist_ok=True)
    writer, rng = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), fps, size), np.random.default_rng(0)
    for _ in range(frames):
        writer.write(rng.integers(90, 160, (*size[::-1], 3), np.uint8))
    writer.release()
    return path
