"""Acceptance through a real sshd, on Python 3.10 without PyTorch."""

import json
import re
import shutil
import threading
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import fake_tensorrt
import layouts
import psutil
import pytest
from layouts import put
from support import call, fixed_bundle, run_json, sets, wait_until

from skypicket.acceptance.gates import judge
from skypicket.acceptance.trial import try_bundle
from skypicket.config.policy import read_policy
from skypicket.config.settings import AcceptanceSettings, DataSettings, FieldSettings, TargetSettings
from skypicket.data.for_scoring import read_for_scoring
from skypicket.devices import agent, connection
from skypicket.runtime import backends
from skypicket.runtime.bundle import ONNX, RUNTIME
from skypicket.runtime.commands import trial
from skypicket.runtime.commands.main import run_command
from skypicket.runtime.errors import UsageError
from skypicket.runtime.locks import held
from skypicket.runtime.trial.tegrastats import summarise

BOX = (24, 16, 72, 48)
ORIN = (
    "RAM 3012/15656MB (lfb 2x4MB) CPU [9%@1984,off] GR3D_FREQ 98%@[{}] cv0@-256C gpu@{}C tj@61.5C "
    "VDD_IN 12000mW/9000mW VDD_SOC 3000mW/2800mW"
)


class Bench:
    def __init__(self, root):
        self.root = root
        layouts.voc(root / "data", [[("drone", BOX)]] * 12)
        self.bundle = fixed_bundle(root / "bundle", [[*BOX, 0.9, 0]], input_hw=(64, 96))
        self.dataset = read_for_scoring(root / "data", DataSettings())[0]

    def policy(self, text):
        put(self.root / "policy.yaml", text)
        return read_policy(str(self.root / "policy.yaml"))

    def accept(self, address, policy="device: {camera_fps: 500}"):
        settings = AcceptanceSettings(
            policy="", targets=[TargetSettings(device=address)], field=FieldSettings(), data=DataSettings()
        )
        scores = {"bundle": self.bundle.digest, "split": "test", "map50": 1, "recall": 1}
        return try_bundle(self.bundle, self.dataset, scores, settings, self.policy(policy), self.root / "out")

    def change_runtime(self, module, old, new):
        with zipfile.ZipFile(self.bundle.folder / RUNTIME) as archive:
            files = {name: archive.read(name).decode() for name in archive.namelist()}
        name = f"skypicket/runtime/{module}"
        assert old in files[name]
        with zipfile.ZipFile(self.bundle.folder / RUNTIME, "w") as archive:
            for each, text in (files | {name: files[name].replace(old, new)}).items():
                archive.writestr(each, text)
        self.bundle = self.bundle.resealed()

    def stub(self, name, script):
        put(self.root / "bin" / name, f"#!/bin/sh\n{script}\n")
        (self.root / "bin" / name).chmod(0o755)

    def working(self):
        return [
            each
            for each in psutil.process_iter(["cmdline", "cwd"])
            if str(self.root / "tmp") in (each.info["cwd"] or "")
        ]


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def failures(verdict):
    assert verdict["passed"] == all(gate["passed"] for gate in verdict["gates"])
    return " ".join(gate["message"] for gate in verdict["gates"] if not gate["passed"])


def test_a_sound_bundle_passes_on_two_targets_with_every_figure(bench, device, tmp_path):
    bench.stub("nvpmodel", "printf 'NV Power Mode: MAXN\\n0\\n'")
    bench.stub("tegrastats", f"while echo '{ORIN.format(918, 70)}'; do sleep 0.1; done")
    put(tmp_path / "p.yaml", f"targets: [{{address: '{device}', power_mode: maxn, soak_seconds: 1, max_power_w: 15}}]")
    data = (tmp_path / "data").rename(tmp_path / "it's $(here)")
    options = [
        "--target",
        device,
        "--target",
        "local",
        "--policy",
        tmp_path / "p.yaml",
        *sets("evaluate.weather_images=0"),
    ]
    verdict = run_json("accept", bench.bundle.folder, data, "--out", tmp_path / "out", *options)
    there, here = verdict["targets"]
    assert (verdict["passed"], there["backend"], there["map50"], there["map50_lost"]) == (True, "onnxruntime", 1, 0)
    assert (there["soak"]["power_w"], there["soak"]["temperature_c"], here["soak"]) == (12, 70, None)
    assert (there["device"]["power_mode"], there["device"]["is_jetson"]) == ("MAXN", False)
    assert 0 < there["p50_ms"] <= there["p99_ms"] < there["cold_start_ms"]
    assert 0 < there["at_camera_rate"]["fps"] <= 25
    suite = ElementTree.parse(tmp_path / "out/junit.xml").find("testsuite")
    assert (len(suite), suite.get("failures")) == (len(verdict["gates"]), "0")
    assert "Acceptance: passed" in Path(verdict["report"]).read_text()
    assert (list((tmp_path / "tmp").glob("skypicket-*")), bench.working()) == ([], [])


def test_drones_under_another_name_do_not_pass_unscored_and_no_pass_outlives_a_typo(tmp_path):
    layouts.voc(tmp_path / "data", [[("UAV", (4, 4, 20, 20)), ("bird", BOX)]] * 12)
    bundle = fixed_bundle(tmp_path / "bundle", [[4, 4, 20, 20, 0.9, 0], [*BOX, 0, 0.9]], input_hw=(64, 96))
    out = bundle.folder / "check"

    def accept(*options, data="data", code=0):
        options = ["--out", out, *sets("evaluate.weather_images=0"), *options]
        return call("skypicket", "accept", bundle.folder, tmp_path / data, *options, code=code).stderr

    assert re.search(r"lacks them: UAV.*No drone was scored", accept(code=1), re.DOTALL)
    accept(*sets("data.rename=UAV=drone"))
    accept("--policy", tmp_path / "typo.yaml", code=2)
    assert not {"acceptance.json", "junit.xml", "report.html"} & {file.name for file in out.iterdir()}
    (out / "junit.xml").touch()
    assert ("is not a folder" in accept(data="typo", code=2), (out / "junit.xml").exists()) == (True, False)


def test_only_what_the_device_lacks_is_sent(bench, device, tmp_path, monkeypatch):
    (bench.bundle.folder / "notes").mkdir()
    bench.accept(device)
    stored = {file.name: file for file in (tmp_path / ".cache/skypicket/received").iterdir()}
    model = next(file for file in stored.values() if file.read_bytes() == (bench.bundle.folder / ONNX).read_bytes())
    model.write_bytes(b"changed on the device")
    asked, loads = [], json.loads
    monkeypatch.setattr(connection.json, "loads", lambda text: asked.append(loads(text)) or asked[-1])
    assert bench.accept(device)["passed"]
    assert [name for each in asked if isinstance(each, list) for name in each if isinstance(name, str)] == [model.name]


def test_slow_preprocessing_blocks_the_release(bench, device):
    bench.change_runtime(
        "images.py",
        "    scaled, factors = scale_to",
        "    __import__('time').sleep(0.015)\n    scaled, factors = scale_to",
    )
    said = failures(bench.accept(device, "device: {max_p95_ms: 10, camera_fps: 500, max_dropped_share: 0.5}"))
    assert "p95 frame time" in said
    assert "slowest stage is preprocess" in said
    assert "share of frames dropped" in said


@pytest.mark.parametrize(
    ("module", "old", "new", "reason"),
    [
        ("backends/onnx_runtime.py", "return output", "return output * float('nan')", "NaN"),
        ("detector.py", ".T / look.factors", ".T / look.factors + 20", "mAP50 lost is 1"),
    ],
)
def test_wrong_answers_on_the_device_block_the_release(module, old, new, reason, bench, device):
    bench.change_runtime(module, old, new)
    assert reason in failures(bench.accept(device))


def test_a_tampered_bundle_blocks_the_release(bench, device, tmp_path):
    with (bench.bundle.folder / "seen_images.txt").open("a") as file:
        file.write("changed\n")
    assert "was changed" in failures(bench.accept(device))
    arguments = ["accept", bench.bundle.folder, tmp_path / "data", "--out", tmp_path / "out"]
    assert "was changed" in call("skypicket", *arguments, code=1).stderr


def test_a_dropped_connection_blocks_the_release_and_leaves_nothing_running(bench, device, tmp_path):
    def cut():
        wait_until(lambda: any("trial" in each.info["cmdline"] for each in bench.working()), 120)
        next(each for each in psutil.Process().children() if each.name() == "ssh").kill()

    threading.Thread(target=cut).start()
    assert "failed or was lost" in failures(bench.accept(device, "device: {soak_seconds: 600}"))
    wait_until(lambda: not bench.working() and not list((tmp_path / "tmp").glob("skypicket-*")), 30)


def test_a_test_that_hangs_is_stopped(bench, device, monkeypatch):
    bench.change_runtime("commands/trial.py", "    found = ", "    __import__('time').sleep(600)\n    found = ")
    monkeypatch.setattr(connection, "WORK_SECONDS", 3)
    assert "stopped after 3 seconds" in failures(bench.accept(device))
    wait_until(lambda: not bench.working(), 10)


def test_a_busy_device_is_waited_for_and_then_given_up(bench, device, monkeypatch):
    monkeypatch.setattr(connection, "WAIT_SECONDS", 1)
    agent.LOCK.mkdir(exist_ok=True)
    with held(agent.LOCK):
        assert "Another test has been using it" in failures(bench.accept(device))


def test_a_wrong_host_key_blocks_the_release(bench, device, tmp_path):
    known = tmp_path / "known_hosts"
    known.write_text(f"{known.read_text().split()[0]} {(tmp_path / 'user.pub').read_text()}")
    assert "Host key verification failed" in failures(bench.accept(device))


def test_a_wrong_power_mode_blocks_the_release_and_a_stand_in_is_no_jetson(bench, device):
    bench.stub("nvpmodel", "echo 'NV Power Mode: 15W'")
    said = failures(bench.accept(device, "device: {power_mode: MAXN, camera_fps: 500}\ntargets: [{jetson: Orin NX}]"))
    assert "power mode is 15W, and must be MAXN" in said
    assert "requires a real Jetson Orin NX" in said


def test_evidence_must_be_whole_finite_and_from_the_right_place(bench):
    verdict = bench.accept("local")

    def failed(policy, test=None, **changes):
        evidence = verdict | {"test": verdict["test"] | (test or {}), "targets": [verdict["targets"][0] | changes]}
        return [gate.name for gate in judge(bench.bundle.digest, evidence, bench.policy(policy)) if not gate.passed]

    jetson = verdict["targets"][0]["device"] | {"board": "NVIDIA Orin NX Developer Kit", "is_jetson": True}
    real = {"address": "ssh://a@b", "device": jetson, "backend": "tensorrt", "fps": 45}
    policy, missing = (
        "targets: [{jetson: Jetson Orin NX, min_fps: 41}]",
        ["a real Jetson Jetson Orin NX, over SSH was tested"],
    )
    assert failed(policy, **real) == []
    assert failed(policy, **real | {"fps": 40, "backend": "onnxruntime"}) == ["frames a second", "back end"]
    assert failed(policy, **real | {"address": "local"}) == missing
    assert failed(policy, **real | {"device": jetson | {"board": "NVIDIA Jetson Orin Nano"}}) == missing
    assert failed("{}", p95_ms=float("nan")) == ["p95 frame time (ms)"]
    assert failed("{}", finite_share=0.5) == ["share of blank frames with finite output"]
    assert failed("{}", {"map50": 0.29, "recall": None}) == ["mAP50", "recall"]
    assert failed("{}", bundle="another") == ["the test ran"]
    assert failed("{}", {"bundle": "another"}) == ["mAP50", "recall"]
    assert failed("field: {max_false_alerts_per_hour: 9}") == ["upper bound of false alerts an hour"]
    slices = {
        "slices": [
            {"group": "size", "name": "a", "map50": None, "recall": None},
            {"group": "size", "name": "b", "map50": 0.2},
        ]
    }
    assert failed("slices: [{slice: 'size: a', recall: 0.5}, {slice: 'size: b', map50: 0.5}]", slices) == ["mAP50"]
    assert failed("slices: [{slice: 'size: a', required: true}, {slice: 'size: c'}]", slices) == [
        "it was measured",
        "the slice exists",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("device: {max_p95: 3}", "device.max_p95: there is no such key"),
        ("floors: {map50: 30}", "floors.map50"),
        ("device: {max_power_w: 15}", "need soak_seconds"),
        ("targets: [{min_fps: 41}]", "name it by"),
        ("promotion: {guarded_slices: [tiny]}", "name a slice"),
        ("", "should hold sections"),
    ],
)
def test_a_wrong_policy_is_explained(text, message, bench):
    with pytest.raises(UsageError, match=message):
        bench.policy(text)


def test_tegrastats_is_read_without_adding_rails_to_their_total():
    figures = summarise([ORIN.format(mhz, 60 + index) for index, mhz in enumerate([900] * 4 + [450] * 4)])
    assert figures == {
        "samples": 8,
        "temperature_c": 67,
        "power_w": 12,
        "peak_power_w": 12,
        "board_memory_mb": 3012,
        "clock_drop": 0.5,
    }
    agx = summarise(
        ["CPU@50.5C VDD_GPU_SOC 2000mW/1mW VDD_CPU_CV 500mW/1mW VIN_SYS_5V0 4000mW/1mW VDDQ_VDD2_1V8AO 9mW/1mW"]
    )
    assert (agx["power_w"], agx["temperature_c"], agx["clock_drop"]) == (6.5, 50.5, None)


def test_check_lists_what_a_device_lacks(bench, device, tmp_path):
    said = call("skypicket", "accept", "--check", "--target", device).stdout
    assert ("has OpenCV" in said, "LACKS TensorRT" in said) == (True, True)
    bench.policy("device: {power_mode: MAXN}\ntargets: [{jetson: Orin NX}]")
    said = call(
        "skypicket", "accept", "--check", "--target", device, "--policy", tmp_path / "policy.yaml", code=1
    ).stderr
    assert ("None is a real Jetson" in said, "not MAXN" in said) == (True, True)
    bench.stub("python3", "exit 127")
    assert "LACKS Python 3.10" in call("skypicket", "accept", "--check", "--target", device, code=1).stdout


def test_an_engine_and_its_log_come_back(bench, tmp_path, monkeypatch, capsys):
    fake_tensorrt.install(monkeypatch)
    monkeypatch.setattr(backends, "find_spec", lambda package: package == "tensorrt")
    monkeypatch.setattr(trial, "measure", lambda *_: {})  # its new process would not have the fake
    images = shutil.copytree(tmp_path / "data/JPEGImages", tmp_path / "images")
    options = ["--threshold=0.1", "--camera-fps=1000", "--soak-seconds=0"]
    run_command("trial", [*map(str, (bench.bundle.folder, images, images, tmp_path)), *options], "", None)
    assert json.loads(capsys.readouterr().out)["device"]["tensorrt"]
    assert ((tmp_path / "model.engine").stat().st_size > 0, (tmp_path / "build.log").exists()) == (True, True)
