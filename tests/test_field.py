import json

import layouts
import pytest
from support import call, fixed_bundle, found, validate, write_video

from skypicket.acceptance.field_trial import try_in_field
from skypicket.config.settings import DataSettings, FieldSettings
from skypicket.data.footage import labelled_clips, mined_videos
from skypicket.data.pictures import frame_digest
from skypicket.evaluation.field import ClipOutcome, summarise
from skypicket.export.alert_tuning import tune_alerts
from skypicket.models.trained import write_seen_images
from skypicket.reports.alert_summary import describe_alerts
from skypicket.runtime.bundle import file_digest

BOX, ELSEWHERE = (24, 16, 40, 28), (70, 40, 80, 50)


@pytest.fixture
def bundle(tmp_path):
    """It sees a drone in one place, always."""
    return fixed_bundle(tmp_path / "bundle", [[*BOX, 0.9, 0]], input_hw=(64, 96))


@pytest.fixture
def settings(tmp_path):
    scenes = {"found": [[("drone", BOX)]] * 30, "missed": [[("drone", ELSEWHERE)]] * 31, "bird": [[("bird", BOX)]] * 29}
    for name, own in scenes.items():
        layouts.clip(tmp_path / "clips/test", own, name)
    layouts.clip(tmp_path / "clips/val", scenes["found"][:20])
    write_video(tmp_path / "quiet/night.mp4", 90, (96, 64))
    return FieldSettings(clips=str(tmp_path / "clips"), drone_free=str(tmp_path / "quiet"))


def test_only_an_alert_on_the_drone_counts_and_every_other_is_false(bundle, settings, tmp_path):
    figures = try_in_field(bundle, settings, DataSettings(), tmp_path / "out")
    assert (figures["flights"], figures["alerted"], figures["missed"]) == (2, 1, ["test/missed.mp4"])
    assert (figures["seconds_to_alert"], figures["hours"]) == pytest.approx((4 / 30, 6 / 3600))
    assert (figures["false_alerts"], figures["false_alerts_per_hour"]) == (3, pytest.approx(1800))


def test_a_clip_labelled_on_every_fifth_frame_gives_the_same_answer(bundle, tmp_path):
    layouts.clip(tmp_path / "clips", [[("drone", BOX)]] * 31)
    labels = tmp_path / "clips/sky.txt"
    labels.write_text("\n".join(labels.read_text().splitlines()[::5]))
    figures = try_in_field(bundle, FieldSettings(clips=str(tmp_path / "clips")), DataSettings(), tmp_path)
    assert (figures["alerted_share"], figures["hours"]) == pytest.approx((1, 31 / 30 / 3600))


def test_clips_are_renamed_as_the_dataset_is(bundle, tmp_path):
    for length, name in enumerate(("drone", "Quad", "toy-drone"), start=10):
        layouts.clip(tmp_path / "clips", [[(name, BOX)]] * length, name)
    renaming = DataSettings(rename=["quad=drone", "only in the images=bird"], drop=["toy-drone"])
    figures = try_in_field(bundle, FieldSettings(clips=str(tmp_path / "clips")), renaming, tmp_path)
    assert (figures["flights"], figures["alerted"]) == (2, 2)
    assert [alert["clip"] for alert in figures["worst_false_alerts"]] == ["toy-drone.mp4"]


def test_the_bound_is_poissons():
    quiet = [ClipOutcome("a", 3600, false_alerts=[{}] * count) for count in (0, 3)]
    assert [summarise([each])["false_alerts_per_hour_bound"] for each in quiet] == pytest.approx(
        [2.996, 7.754], abs=1e-3
    )


def test_false_alerts_become_backgrounds_and_their_video_then_stops_counting(bundle, settings, own_data, tmp_path):
    try_in_field(bundle, settings, DataSettings(), own_data)
    dataset = validate(own_data).dataset
    [background] = [frame for frame in dataset.frames if frame.path.startswith("backgrounds/")]
    assert (background.split, len(background.xyxy)) == ("train", 0)
    write_seen_images(bundle.folder, [frame_digest(file_digest(tmp_path / "clips/test/bird.mp4"), 7)])
    retrained = bundle.resealed(lineage={"mined_videos": mined_videos(dataset)})
    assert try_in_field(retrained, settings, DataSettings(), tmp_path / "out")["clips"] == 2


def test_drone_free_video_that_was_trained_on_as_labelled_video_does_not_count(bundle, settings, tmp_path):
    write_seen_images(bundle.folder, [frame_digest(file_digest(tmp_path / "quiet/night.mp4"), 80)])
    assert try_in_field(bundle.resealed(), settings, DataSettings(), tmp_path / "out")["clips"] == 3


def test_tuning_finds_the_rule_that_parts_drones_from_birds(tmp_path):
    class Scripted:
        """A weak bird in the first clip, and a strong drone in the second."""

        classes, threshold, scores = ("drone", "bird"), 0.3, iter([0.45] * 40 + [0.8] * 40)

        def __call__(self, image):
            return found([BOX], [next(self.scores)], [0], self.classes)

    for name in ("bird", "drone"):
        layouts.clip(tmp_path, [[(name, BOX)]] * 40, name)
    rule, figures = tune_alerts(Scripted(), labelled_clips(tmp_path, DataSettings()))
    assert (rule, figures["alerted"], figures["false_alerts"]) == ({"frames": 5, "score": 0.5}, 1, 0)


@pytest.mark.parametrize(("options", "frames"), [([], []), (["--alert-score", "0.8"], [7])])
def test_detect_follows_the_bundles_rule(options, frames, bundle, tmp_path):
    bundle.resealed(alert={"frames": 8, "score": 0.95})
    lines = call("skypicket", "detect", bundle.folder, write_video(tmp_path / "a.mp4"), "--json", *options).stdout
    assert [alert["frame"] for line in lines.splitlines() for alert in json.loads(line)["alerts"]] == frames


def test_the_summary_speaks_of_flights_only_if_there_were_any():
    quiet = "False alerts: 0 in 60.0 minutes of video, which with 95% confidence is under 3.0 an hour."
    assert describe_alerts(summarise([ClipOutcome("a", 3600)])) == quiet
    assert describe_alerts(summarise([ClipOutcome("a", 3600, [0.5, 1.5, None])])) == (
        f"Flights that raised an alert: 2 of 3, and 1 within a second (median 1.00 s). {quiet}"
    )


def test_clips_without_a_test_split_say_that_nothing_is_measured(bundle, tmp_path, capsys):
    layouts.clip(tmp_path / "clips/val", [[("drone", BOX)]] * 3)
    assert try_in_field(bundle, FieldSettings(clips=str(tmp_path / "clips")), DataSettings(), tmp_path) is None
    assert "has no test clip" in " ".join(capsys.readouterr().err.split())
