"""A bundle's alerts on video that it has never met."""

from pathlib import Path

from skypicket.config.settings import DataSettings, FieldSettings
from skypicket.data.footage import HASH_LENGTH, Clip, drone_free_clips, labelled_clips, mined_name
from skypicket.data.pictures import frame_count, frame_digest
from skypicket.evaluation.field import ClipOutcome, detect_through, summarise, watch
from skypicket.models.trained import read_seen_images
from skypicket.progress import say, track
from skypicket.records import Record
from skypicket.runtime.bundle import Bundle, file_digest
from skypicket.runtime.detections import drone_classes
from skypicket.runtime.detector import Detector
from skypicket.runtime.images import write_image
from skypicket.runtime.watch.alerts import AlertRule

BACKGROUNDS = "backgrounds"
MOST_LISTED = 24
MOST_BACKGROUNDS_PER_CLIP = 200


def field_clips(settings: FieldSettings, data: DataSettings) -> list[Clip]:
    labelled = labelled_clips(Path(settings.clips), data) if settings.clips else []
    drone_free = drone_free_clips(Path(settings.drone_free)) if settings.drone_free else []
    return [clip for clip in (*labelled, *drone_free) if clip.split == "test"]


def try_in_field(bundle: Bundle, settings: FieldSettings, data: DataSettings, out: Path) -> Record | None:
    """The frames of drone-free video that raised an alert are saved in `out`, to be trained on."""
    clips = field_clips(settings, data)
    if settings.clips and all(clip.drones is None for clip in clips):
        say(f"{settings.clips} has no test clip, so alerts on drones are not measured.", "yellow")
    if not clips:
        return None
    detector, rule = Detector.from_bundle(bundle), AlertRule(drone_classes(bundle.classes), **bundle.alert)
    seen, outcomes = read_seen_images(bundle.folder), []
    met = {*bundle.lineage.get("mined_videos", ()), *bundle.lineage.get("alert_tuning", {}).get("videos", ())}
    for clip in track(clips, "Watching the field video", len(clips)):
        digest, numbers = file_digest(clip.path), clip.drones or range(frame_count(clip.path))
        if met & {digest, digest[:HASH_LENGTH]} or any(frame_digest(digest, n) in seen for n in numbers):
            say(f"{clip.name} is not counted: the model learned from it, or it repeats another.", "yellow")
            continue
        met.add(digest)
        outcomes.append(ClipOutcome(clip.name))
        for count, shot in enumerate(watch(clip, detect_through(clip, detector), rule, outcomes[-1])):
            if clip.drones is None and count < MOST_BACKGROUNDS_PER_CLIP:
                write_image(out / BACKGROUNDS / mined_name(digest, shot.number), shot.image)
    false_alerts = [{"clip": each.name, **alert} for each in outcomes for alert in each.false_alerts]
    return {
        "bundle": bundle.digest,
        "alert": bundle.alert,
        **summarise(outcomes),
        "missed": [each.name for each in outcomes if None in each.flights],
        "worst_false_alerts": sorted(false_alerts, key=lambda alert: -alert["score"])[:MOST_LISTED],
    }
