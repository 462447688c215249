"""`detect` on recordings, on a real RTSP server, and into a webhook."""

import base64
import json
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from itertools import islice

import cv2
import numpy as np
import pytest
from servers import PASSWORD
from support import (
    REPOSITORY,
    call,
    fixed_bundle,
    found,
    free_port,
    is_listening,
    running,
    tool,
    wait_until,
    write_video,
)

from skypicket.runtime.secrets import without_secrets
from skypicket.runtime.watch import webhook
from skypicket.runtime.watch.live import LiveSource, is_live
from skypicket.runtime.watch.recorder import Recorder
from skypicket.runtime.watch.shot import Shot


@pytest.fixture
def bundle(tmp_path):
    return fixed_bundle(tmp_path / "bundle", [[8, 8, 24, 16, 0.9, 0.0]]).folder


def detect(*arguments, **options):
    result = call("skypicket", "detect", *arguments, "--json", **options)
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


def frame_count(path):
    return cv2.VideoCapture(str(path)).get(cv2.CAP_PROP_FRAME_COUNT)


def test_a_video_gives_tracks_an_alert_a_drawn_copy_and_a_post(bundle, receiver, tmp_path):
    video = write_video(tmp_path / "in/12:00 côté.avi", size=(128, 128))
    receiver.statuses = [503]
    options = ["--save", tmp_path / "out", "--camera", "north", "--webhook", receiver.url]
    lines, _ = detect(bundle, video.name, *options, cwd=video.parent)
    assert [line["frame"] for line in lines] == list(range(30))
    assert lines[15]["seconds"] == 0.5
    assert lines[15]["detections"] == [{"class": "drone", "score": 0.9, "xyxy": [16, 16, 48, 32], "track": 1}]
    [alert] = [alert for line in lines for alert in line["alerts"]]
    assert (alert["frame"], alert["camera"]) == (4, "north")
    assert receiver.posts == [("Basic " + base64.b64encode(f"me:{PASSWORD}".encode()).decode(), alert)] * 2
    drawn = tmp_path / "out" / f"{video.name}.mp4"
    assert frame_count(drawn) == 30
    assert cv2.VideoCapture(str(drawn)).read()[1][32, 20:44, 0].mean() < 90  # the box's lower edge
    assert len(list(tmp_path.glob(f"out/alerts/*{alert['id']}.jpg"))) == 1


def test_a_cameras_zones_silence_it(bundle, tmp_path):
    (tmp_path / "zones.json").write_text('{"north": [[[0, 0], [0.5, 0], [0.5, 0.5], [0, 0.5]]], "south": []}')
    video, zones = write_video(tmp_path / "a.mp4"), ["--zones", tmp_path / "zones.json"]
    said = [call("skypicket", "detect", bundle, video, *zones, "--camera", name).stdout for name in ("north", "south")]
    assert ["ALERT" in each for each in said] == [False, True]


@pytest.mark.parametrize(("ending", "codec"), [("mp4", "mp4v"), ("avi", "MJPG"), ("mkv", "mp4v")])
def test_a_folder_goes_on_past_a_truncated_video(ending, codec, bundle, tmp_path):
    whole = write_video(tmp_path / f"in/b.{ending}", frames=90, codec=codec).read_bytes()
    (tmp_path / f"in/a.{ending}").write_bytes(whole[: len(whole) // 2])
    lines, said = detect(bundle, tmp_path / "in", code=1)
    assert f"a.{ending} is" in said
    assert "cut short" in said
    assert "1 of 2 files" in said
    intact = [line for line in lines if line["source"].endswith(f"b.{ending}")]
    assert (len(intact), sum(len(line["alerts"]) for line in intact)) == (90, 1)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("long-sound.mkv", ["-f", "lavfi", "-i", "sine=d=5"]),
        ("uneven.webm", ["-vf", "select='lt(n,10)+gt(n,49)'", "-fps_mode", "vfr"]),
        ("stream.ts", []),
        ("trimmed.mp4", ["-g", "100", "-output_ts_offset", "-1"]),
    ],
)
def test_an_intact_video_is_not_called_truncated(name, options, bundle, tmp_path):
    call(tool("ffmpeg"), "-f", "lavfi", "-i", "testsrc=d=2:s=64x64:r=30", *options, tmp_path / name)
    lines, said = detect(bundle, tmp_path / name)
    assert "cut short" not in said
    assert lines[-1]["seconds"] == pytest.approx(0.97 if "trimmed" in name else 1.97, abs=0.1)


def test_an_undelivered_alert_is_reported_without_the_webhooks_secret(receiver, monkeypatch, caplog):
    monkeypatch.setattr(webhook, "RETRY_SECONDS", (0,))
    receiver.statuses = [302] * 2
    with closing(webhook.Webhook(receiver.url)) as hook:
        hook.send({"time": "noon"})
    assert (hook.undelivered, len(receiver.posts)) == (1, 2)
    assert "302" in caplog.text
    assert PASSWORD not in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--webhook", "file:///tmp/x"], "https://HOST/PATH"),
        (["--alert-class", "kite"], "classes are: drone, bird"),
        (["--alert-frames", "0"], "whole number"),
        (["--save", "."], "over the originals"),
        (["--colour"], "unrecognized"),
    ],
)
def test_wrong_options_are_explained(options, message, bundle, tmp_path):
    assert message in detect(bundle, write_video(tmp_path / "a.mp4"), *options, cwd=tmp_path, code=2)[1]


@pytest.mark.parametrize(
    "address",
    [
        f"rtsp://admin:{PASSWORD}@cam/main",
        f"rtsp://admin:a@/?{PASSWORD}@cam/main",
        f"http://cam/video?user=a&pass={PASSWORD}",
        f"rtsp://cam/user=admin&password={PASSWORD}&channel=1.sdp",
        f"rtspsrc location=rtsp://cam user-pw={PASSWORD} ! appsink",
        f'rtspsrc location=rtsp://cam user-pw="my {PASSWORD}" ! appsink',
        f"rtsp://admin:my {PASSWORD}@cam/main",
        f"http://cam/video?user=me@site&key={PASSWORD}",
    ],
)
def test_passwords_are_taken_out_of_addresses(address):
    assert is_live(address)
    assert "cam" in without_secrets(address)
    assert PASSWORD not in without_secrets(address)


def test_a_misplaced_address_is_not_echoed(bundle):
    address = f"rtsp://me:{PASSWORD}@cam/main"
    write_video(bundle / "a.mp4")
    mistakes = [
        ([address, bundle / "a.mp4"], 1),
        ([bundle, bundle, address], 2),
        ([bundle, address.replace("rtsp", "rstp")], 2),
    ]
    assert [PASSWORD in detect(*arguments, code=code)[1] for arguments, code in mistakes] == [False] * 3


def test_a_damaged_spot_is_reported_and_the_rest_is_read(bundle, tmp_path):
    video = tmp_path / "a.mp4"
    call(tool("ffmpeg"), "-f", "lavfi", "-i", "testsrc=d=6:s=128x128:r=30", "-pix_fmt", "yuv420p", "-g", "10", video)
    content = bytearray(video.read_bytes())
    content[len(content) // 3 : len(content) // 3 + 3000] = bytes(3000)
    video.write_bytes(content)
    lines, said = detect(bundle, video, code=1)
    assert "damaged" in said
    assert lines[-1]["seconds"] > 5.9


def test_a_disk_that_fails_does_not_stop_a_live_camera(tmp_path, caplog):
    with closing(Recorder(tmp_path / "out", None, [], None)) as recorder:
        (tmp_path / "out").rmdir()
        (tmp_path / "out").touch()
        for number in range(3):
            recorder.add(Shot("camera", number, np.zeros((64, 64, 3), np.uint8), number), found([], [], []), [], [])
    assert caplog.text.count("Nothing is saved") == 1


@pytest.fixture
def camera(tmp_path):
    """`with camera.on():` serves 30 frames a second at `camera.url`."""
    port, quiet = free_port(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    config = {"rtspAddress": f"127.0.0.1:{port}", "rtspTransports": ["tcp"], "paths": {"sky": {}}}
    config |= dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False)
    config["authInternalUsers"] = [
        {"user": "me", "pass": PASSWORD, "permissions": [{"action": "publish"}, {"action": "read"}]}
    ]
    (tmp_path / "server.yml").write_text(json.dumps(config))
    picture = ["-re", "-f", "lavfi", "-i", "testsrc=s=128x128:r=30", "-c:v", "mpeg4", "-g", "10"]

    class Camera:
        url = f"rtsp://me:{PASSWORD}@127.0.0.1:{port}/sky"

        @contextmanager
        def on(self):
            with ExitStack() as stack, (log := tmp_path / "server.log").open("w") as file:
                stack.enter_context(running(tool("mediamtx"), tmp_path / "server.yml", stdout=file, cwd=tmp_path))
                wait_until(lambda: is_listening(port), 30)
                publish = [*picture, "-f", "rtsp", "-rtsp_transport", "tcp", self.url]
                stack.enter_context(running(tool("ffmpeg"), "-nostdin", *publish, **quiet))
                wait_until(lambda: "is publishing" in log.read_text(), 30)
                yield

    return Camera()


def test_a_slow_reader_gets_the_newest_frame(camera):
    with camera.on(), closing(LiveSource(camera.url).shots()) as shots:
        first = next(shots)
        time.sleep(2)
        assert next(shots).number - first.number > 10


def test_frames_say_that_the_stream_was_lost(camera):
    with ExitStack() as stack:
        with camera.on():
            shots = stack.enter_context(closing(LiveSource(camera.url).shots()))
            assert next(shots).outages == 0
        with camera.on():
            assert any(shot.outages for shot in islice(shots, 100))


def test_a_stream_is_reopened_and_a_stop_closes_the_recording(bundle, camera, tmp_path):
    out, said = tmp_path / "lines", tmp_path / "said"
    (tmp_path / "north.args").write_text(f"# the gate\n'{bundle}' {camera.url}\n\n--json --save '{tmp_path}/saved'\n")
    with ExitStack() as stack:
        with camera.on():
            streams = {"stdout": stack.enter_context(out.open("w")), "stderr": stack.enter_context(said.open("w"))}
            process = stack.enter_context(running("skypicket", "detect", f"@{tmp_path}/north.args", **streams))
            wait_until(lambda: '"crop"' in out.read_text(), 60)
        wait_until(lambda: "Reconnecting" in said.read_text(), 60)
        before = out.read_text().count("\n")
        with camera.on():
            wait_until(lambda: out.read_text().count("\n") > before + 10, 60)
            process.send_signal(signal.SIGTERM)
            assert process.wait(30) == 0
    assert "is back" in said.read_text()
    assert PASSWORD not in out.read_text() + said.read_text()
    [recording] = tmp_path.glob("saved/*.mp4")
    assert frame_count(recording) >= before + 10


def test_a_wrong_password_fails_at_once(bundle, camera):
    with camera.on():
        _, said = detect(bundle, camera.url.replace(PASSWORD, "wrong-word"), code=1)
    assert "cannot be opened" in said
    assert "wrong-word" not in said


def test_the_systemd_unit_is_valid(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd is not here")
    unit = (REPOSITORY / "systemd/skypicket@.service").read_text().replace("/usr/bin/python3", sys.executable)
    (tmp_path / "skypicket@north.service").write_text(unit)
    assert "skypicket" not in call("systemd-analyze", "verify", tmp_path / "skypicket@north.service").stderr


def test_the_last_good_file_is_summed_up_before_a_broken_one_fails_the_run(bundle, tmp_path):
    write_video(tmp_path / "in/a.mp4")
    (tmp_path / "in/b.jpg").touch()
    assert "a.mp4: 30 frames, 1 alerts" in call("skypicket", "detect", bundle, tmp_path / "in", code=1).stdout
