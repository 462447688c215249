import base64
import gc
import json
import tracemalloc
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from support import found

from skypicket.runtime.detections import drone_classes
from skypicket.runtime.errors import UsageError
from skypicket.runtime.images import decode_image
from skypicket.runtime.watch.alerts import AlertRule, Watcher
from skypicket.runtime.watch.shot import Shot
from skypicket.runtime.watch.tracker import Tracker
from skypicket.runtime.watch.zones import read_zones

SKY = np.zeros((512, 640, 3), np.uint8)
DRONE, BIRD = 0, 1
LEFT_HALF = np.array([[0, 0], [0.5, 0], [0.5, 1], [0, 1]], np.float32)


def at(x, y=100, kind=DRONE, score=0.8):
    return [x, y, x + 10, y + 10], score, kind


def watch(frames, fps=30, image=SKY, **rule):
    """The tracks of each frame, and all the alerts."""
    tracker, watcher, tracks, alerts = Tracker(), Watcher(AlertRule([DRONE], **rule)), [], []
    for number, objects in enumerate(frames):
        detections = found(*zip(*objects, strict=True)) if objects else found([], [], [])
        shot = Shot("clip.mp4", number, image, number / fps)
        tracking = tracker.update(detections, shot)
        tracks.append(tracking.ids)
        alerts += watcher.update(shot, detections, tracking)
    return tracks, alerts


def test_a_small_fast_drone_keeps_its_track_though_its_boxes_never_overlap():
    tracks, _ = watch([[] if 8 <= step < 14 else [at(25 * step)] for step in range(20)])
    assert {track for ids in tracks for track in ids} == {1}


def test_crossing_objects_keep_their_tracks():
    tracks, _ = watch([[at(100 + 12 * step, 100), at(330 - 12 * step, 104)] for step in range(20)])
    assert tracks == [[1, 2]] * 20


def test_one_object_under_two_classes_is_one_track():
    assert watch([[at(100), at(101, kind=BIRD, score=0.5), at(300, kind=BIRD, score=0.4)]])[0] == [[1, 1, 2]]


@pytest.mark.parametrize(
    ("frames", "alerted_at"),
    [
        ([[at(100)]] * 4, []),
        ([[at(100)]] * 60, [4]),
        ([[at(100)], []] * 10, [8]),
        ([[at(100)], [], [], [], []] * 20, []),  # too rare a flicker
        ([[at(100 * (step % 6), 80 * step)] for step in range(6)], []),  # noise in a new place each time
        ([[at(100, kind=BIRD)]] * 60, []),
        ([[at(100, kind=BIRD)], [at(100, kind=BIRD)], [at(100)]] * 20, []),
        ([[at(100, kind=BIRD), at(100, score=0.6)]] * 20, []),
        ([[at(100, kind=BIRD)]] * 60 + [[at(100)]] * 20 + [[at(100, kind=BIRD)]] * 20, []),  # a moment's likeness
        ([[at(100, kind=BIRD, score=0.5)]] * 300 + [[at(100)]] * 60, [334]),  # a far bird turns out to be a drone
        ([[at(100), at(400)]] * 10, [4, 4]),
        ([[at(100)]] * 10 + [[]] * 10 + [[at(100)]] * 10, [4]),
        ([[at(100)]] * 10 + [[]] * 40 + [[at(100)]] * 10, [4, 54]),
        ([[at(100)]] * 10 + [[]] * 10 + [[at(180)]] * 10, [4, 24]),  # perhaps a second drone
    ],
)
def test_an_alert_needs_several_frames_of_evidence_and_comes_once(frames, alerted_at):
    assert [alert["frame"] for alert in watch(frames)[1]] == alerted_at


def test_a_slow_camera_still_alerts():
    assert len(watch([[at(100 + 20 * step)] for step in range(5)], fps=0.5)[1]) == 1


def test_evidence_counts_only_outside_the_zones():
    assert watch([[at(100)]] * 30, zones=[LEFT_HALF])[1] == []
    [alert] = watch([[at(220 + 10 * step)] for step in range(30)], zones=[LEFT_HALF])[1]
    assert alert["frame"] == 14


def test_what_a_track_was_called_inside_a_zone_counts_neither_way():
    inside = [[at(310, kind=BIRD)]] * 90
    [alert] = watch(inside + [[at(325)]] * 10, zones=[LEFT_HALF])[1]
    assert alert["frame"] == 90 + 4
    mostly_bird = [[at(325, kind=BIRD if step % 5 < 3 else DRONE)] for step in range(60)]
    assert watch([[at(310)]] * 90 + mostly_bird, zones=[LEFT_HALF])[1] == []


def test_an_alert_has_the_utc_time_the_camera_and_a_crop():
    image = SKY.copy()
    image[100:110, 0:10] = 255
    [alert] = watch([[at(0)]] * 5, image=image, camera="north")[1]
    assert abs(datetime.fromisoformat(alert["time"]) - datetime.now(UTC)) < timedelta(minutes=1)
    assert (alert["camera"], alert["class"], alert["xyxy"]) == ("north", "drone", [0, 100, 10, 110])
    assert decode_image(base64.b64decode(alert["crop"]), "crop")[64, 5].min() > 200


def test_nothing_is_kept_of_tracks_that_ended():
    tracker, watcher, sizes = Tracker(), Watcher(AlertRule([DRONE], frames=1)), []
    tracemalloc.start()
    for number in range(1500):
        detections = found(*zip(at(number * 211 % 600, number * 97 % 500), strict=True))
        shot = Shot("camera", number, SKY, number)
        watcher.update(shot, detections, tracker.update(detections, shot))
        if number in (499, 1499):
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 20_000


@pytest.mark.parametrize(
    ("classes", "drones"),
    [(["bird", "Drone"], [1]), (["0"], [0]), (["UAV", "not_drone", "non-drone", "No Drone"], [0]), (["a", "b"], [])],
)
def test_drone_classes_are_known_by_name(classes, drones):
    assert drone_classes(classes) == drones


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_camera_has_its_own_zones(encoding, tmp_path):
    (tmp_path / "zones").write_text(json.dumps({"nörd": [LEFT_HALF.tolist()], "south": []}), encoding=encoding)
    assert [len(read_zones(tmp_path / "zones", camera)) for camera in ("nörd", "south")] == [1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"south": []}', "has zones for: south"),
        ('{"north": [[[0, 0], [640, 0], [640, 100]]]}', "not pixels"),
        ('{"north": [[0, 0], [1, 0], [1, 1]]}', "three or more"),
        ('{"north": [[[0, 0], [1, 1]]]}', "three or more"),
        ('{"north": [], "north": []}', "listed twice"),
        ("[]", "cannot be read"),
        ("north: []", "cannot be read"),
    ],
)
def test_wrong_zones_are_explained(text, message, tmp_path):
    (tmp_path / "zones").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_zones(tmp_path / "zones", "north")


def test_frames_that_arrive_in_bursts_keep_one_track():
    tracker = Tracker()
    arrivals = [step // 3 * 0.1 + step % 3 * 0.001 for step in range(30)]
    tracks = [
        tracker.update(found(*zip(at(6 * step), strict=True)), Shot("camera", step, SKY, seconds, 30)).ids
        for step, seconds in enumerate(arrivals)
    ]
    assert tracks == [[1]] * 30


@pytest.mark.parametrize(("outage", "place", "alerts"), [(10, 100, 2), (10, 170, 2), (0.5, 170, 2), (0.5, 100, 1)])
def test_a_drone_after_an_outage_may_be_another(outage, place, alerts):
    tracker, watcher, raised = Tracker(), Watcher(AlertRule([DRONE])), []
    for number in range(20):
        later = number // 10
        detections = found(*zip(at(place if later else 100), strict=True))
        shot = Shot("camera", number, SKY, number / 30 + later * outage, 30, outages=later)
        raised += watcher.update(shot, detections, tracker.update(detections, shot))
    assert len(raised) == alerts
