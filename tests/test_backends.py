import json
import time
from contextlib import suppress

import fake_tensorrt
import numpy as np
import pytest
from support import call, fixed_bundle, run_json

from skypicket import Detector
from skypicket.runtime import backends
from skypicket.runtime.backends import BACKENDS, installed_backends, open_backend
from skypicket.runtime.backends.onnx_runtime import OnnxRuntimeBackend
from skypicket.runtime.backends.probe import Probe
from skypicket.runtime.bundle import ONNX
from skypicket.runtime.errors import SkypicketError, UsageError
from skypicket.runtime.images import write_image

ROWS = [[8, 8, 24, 16, 0.9, 0.0], [30, 30, 40, 40, 0.0, 0.6]]
FRAME = np.zeros((64, 64, 3), np.uint8)


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("SKYPICKET_BACKEND", raising=False)
    return fixed_bundle(tmp_path / "bundle", ROWS)


@pytest.fixture
def fakes(monkeypatch):
    """`fakes(name=(seconds, change))` replaces the back ends. Returns the names that have been opened."""

    def install(**behaviours):
        opened = []

        def opener(name, seconds, change):
            def open_fake(onnx):
                opened.append(name)
                output = change(np.array(ROWS, np.float32).T)
                return lambda frame: time.sleep(seconds) or output

            return "numpy", open_fake

        monkeypatch.setattr(backends, "BACKENDS", {name: opener(name, *each) for name, each in behaviours.items()})
        return opened

    return install


def right(output):
    return output


def unloadable(output):
    raise RuntimeError("no driver")


@pytest.mark.parametrize("name", ["openvino", "onnxruntime", "onnxruntime-cuda"])
def test_each_back_end_gives_the_same_boxes(name, bundle):
    if name not in installed_backends():
        pytest.skip(f"{name} is not installed")
    detector = Detector.load(bundle.folder, backend=name)
    assert (detector.backend_name, [each["xyxy"] for each in detector(FRAME)]) == (name, [row[:4] for row in ROWS])


def test_tensorrt_is_found_and_checked_like_the_rest(bundle, monkeypatch):
    fake_tensorrt.install(monkeypatch)
    monkeypatch.setattr(backends, "find_spec", lambda package: package == "tensorrt")
    detector = Detector.load(bundle.folder)
    assert (detector.backend_name, len(detector(FRAME))) == ("tensorrt", 2)


@pytest.mark.parametrize(
    "wrong",
    [
        lambda output: output * np.array([[1]] * 4 + [[0.7]] * 2, np.float32),
        lambda output: output + np.array([[3]] * 4 + [[0]] * 2, np.float32),
        lambda output: output * np.nan,
    ],
)
def test_the_default_is_the_fastest_that_agrees_with_pytorch_and_is_remembered(wrong, bundle, fakes):
    opened = fakes(slow=(0.1, right), wrong=(0, wrong), fast=(0.005, right))
    assert [Detector.load(bundle.folder).backend_name for _ in range(2)] == ["fast", "fast"]
    assert opened == ["slow", "wrong", "fast", "fast"]
    with pytest.raises(SkypicketError, match="wrong is refused"):
        Detector.load(bundle.folder, backend="wrong")
    fakes(slow=(0.01, right), wrong=(0, wrong), fast=(0, wrong))  # an upgrade broke it
    assert Detector.load(bundle.folder).backend_name == "slow"


def test_a_gpu_that_failed_once_is_reported_and_tried_again(bundle, fakes, caplog):
    fakes(gpu=(0, unloadable), cpu=(0.05, right))
    assert Detector.load(bundle.folder).backend_name == "cpu"
    assert "no driver" in caplog.text
    fakes(gpu=(0, right), cpu=(0.05, right))
    assert Detector.load(bundle.folder).backend_name == "gpu"


def test_a_back_end_that_export_refused_is_never_used(bundle, monkeypatch):
    bundle.resealed(refused_backends={"openvino": "it loses small objects"})
    assert Detector.load(bundle.folder).backend_name == "onnxruntime"
    monkeypatch.setenv("SKYPICKET_BACKEND", "openvino")
    with pytest.raises(SkypicketError, match="loses small objects"):
        Detector.load(bundle.folder)


def test_a_missing_back_end_is_explained(bundle, monkeypatch):
    with pytest.raises(UsageError, match="Choose from"):
        Detector.load(bundle.folder, backend="onnx")
    monkeypatch.setattr(backends, "find_spec", lambda package: package == "openvino")
    with pytest.raises(SkypicketError, match=r"not installed\. These are: openvino"):
        Detector.load(bundle.folder, backend="tensorrt")


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_cuda_never_quietly_becomes_the_cpu(bundle, monkeypatch):
    if "onnxruntime-cuda" in installed_backends():
        pytest.skip("CUDA is here")
    monkeypatch.setattr(backends, "installed_backends", lambda: list(BACKENDS))
    with pytest.raises(SkypicketError, match="CUDA"):
        open_backend("onnxruntime-cuda", bundle.folder / ONNX)


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_pips_cuda_is_loaded_for_the_gpu_alone_and_prints_nothing_among_results(bundle, monkeypatch, capsys):
    monkeypatch.setattr("onnxruntime.preload_dlls", lambda: print("Loading cuDNN"))
    OnnxRuntimeBackend(bundle.folder / ONNX)
    with suppress(SkypicketError):
        OnnxRuntimeBackend(bundle.folder / ONNX, cuda=True)
    printed = capsys.readouterr()
    assert ("cuDNN" in printed.out, printed.err.count("Loading cuDNN")) == (False, 1)


def test_openvino_leaves_no_telemetry_behind(bundle, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    monkeypatch.delenv("CI", raising=False)
    home.mkdir()
    write_image(tmp_path / "a.png", FRAME)
    call("skypicket", "detect", bundle.folder, tmp_path / "a.png", "--backend", "openvino")
    assert list(home.iterdir()) == []


def test_bench_times_each_stage(bundle, tmp_path):
    write_image(tmp_path / "a.png", np.zeros((720, 1280, 3), np.uint8))
    figures = run_json("bench", bundle.folder, tmp_path / "a.png", "--frames", 50, "--backend", "onnxruntime")
    assert (figures["frame_hw"], figures["frames"], figures["backend"]) == ([720, 1280], 50, "onnxruntime")
    assert list(figures["stages"]) == ["preprocess", "inference", "postprocess"]
    slowest_stage = max(stage["p50_ms"] for stage in figures["stages"].values())
    assert 0 < slowest_stage < figures["p50_ms"] <= figures["p95_ms"] <= figures["p99_ms"]
    assert figures["cold_start_ms"] > figures["p50_ms"]
    assert 20 < figures["peak_memory_mb"] < 500, json.dumps(figures)
    assert "whole frame" in call("skypicket", "bench", bundle.folder, "--frames", 5).stdout


@pytest.mark.parametrize(("top", "factor", "precision"), [(0.5, 0.75, "int8"), (0.02, 0, "fp32")])
def test_the_probe_sees_squeezed_scores_however_low(top, factor, precision):
    output = np.array([[8, 8, 24, 16, top]], np.float32).T
    squeezed = output * np.array([[1]] * 4 + [[factor]])
    assert "sum of its scores" in Probe(FRAME, output).fault_of(lambda frame: squeezed, precision)
