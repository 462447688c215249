"""`detect`."""

import json
import signal
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack, closing, suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from ..bundle import Bundle
from ..detections import drone_classes
from ..detector import Detector
from ..errors import SkypicketError, UsageError
from ..watch.alerts import AlertRule, Watcher
from ..watch.files import Files
from ..watch.live import LiveSource, is_live
from ..watch.recorder import Recorder
from ..watch.shot import Shot
from ..watch.tracker import Tracker
from ..watch.video import VIDEO_SUFFIXES
from ..watch.webhook import Webhook
from ..watch.zones import read_zones
from .options import add_model, count, open_bundle, share


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add = parser.add_argument
    add(
        "source", metavar="SOURCE", help="An image, a video, a folder of them, an rtsp:// address or a camera's number."
    )
    add("--conf", metavar="X", type=float, help="Replace the shipped confidence threshold.")
    add("--save", metavar="DIR", type=Path, help="Write images and video here with their boxes drawn.")
    add = parser.add_argument_group("alerts, on video").add_argument
    add("--camera", metavar="NAME", help="The camera's name in alerts and in the zones file.")
    add("--zones", metavar="FILE", type=Path, help="JSON with the areas that each camera ignores.")
    add("--webhook", metavar="URL", help="POST each alert here as JSON.")
    add("--alert-frames", metavar="N", type=count, help="Frames of evidence. Default: the model's.")
    add("--alert-score", metavar="X", type=share, help="The score that makes a frame evidence. Default: the model's.")
    add("--alert-class", metavar="NAME", action="append", help="A class that alerts. Default: those named like drones.")


def run(arguments: Namespace) -> None:
    """Find drones in images, video and live cameras."""
    source = (
        LiveSource(arguments.source) if is_live(arguments.source) else Files(Path(arguments.source), arguments.save)
    )
    files = source if isinstance(source, Files) else None
    has_video = not files or any(path.suffix.lower() in VIDEO_SUFFIXES for path in files.paths)
    if not has_video and (arguments.webhook or arguments.zones):
        raise UsageError("--webhook and --zones are for alerts, which need video: one image is too little evidence.")
    bundle = open_bundle(arguments)
    rule = _alert_rule(arguments, bundle, has_video)
    with ExitStack() as stack:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that video is closed and alerts are sent
        if not files:
            stack.enter_context(suppress(KeyboardInterrupt))  # the usual end of a live source
        webhook = stack.enter_context(closing(Webhook(arguments.webhook))) if arguments.webhook else None
        detector = Detector.from_bundle(bundle, arguments.conf, arguments.backend, arguments.windows)
        recorder = None
        if arguments.save:
            recorder = Recorder(arguments.save, files.saved_as if files else None, rule.zones, rule.camera)
            stack.callback(recorder.close)
        for _, shots in groupby(stack.enter_context(closing(source.shots())), lambda shot: shot.source):
            _detect(shots, detector, rule, recorder, webhook, as_json=arguments.json)
    if files:
        files.stop_if_any_failed()
    if webhook and webhook.undelivered:
        raise SkypicketError(f"{webhook.undelivered} alerts were not delivered to {webhook.host}.")


def _alert_rule(arguments: Namespace, bundle: Bundle, has_video: bool) -> AlertRule:
    known = [name.casefold() for name in bundle.classes]
    choices = f"The model's classes are: {', '.join(bundle.classes)}."
    if unknown := [name for name in arguments.alert_class or [] if name.casefold() not in known]:
        raise UsageError(f"There is no class {unknown[0]!r}. {choices}")
    class_ids = [known.index(name.casefold()) for name in arguments.alert_class or []] or drone_classes(bundle.classes)
    if has_video and not class_ids:
        raise UsageError(f"No class is named like a drone, so nothing would alert. Give --alert-class. {choices}")
    zones = read_zones(arguments.zones, arguments.camera) if arguments.zones else []
    score = bundle.alert["score"] if arguments.alert_score is None else arguments.alert_score
    return AlertRule(class_ids, arguments.alert_frames or bundle.alert["frames"], score, zones, arguments.camera)


def _detect(
    shots: Iterable[Shot],
    detector: Detector,
    rule: AlertRule,
    recorder: Recorder | None,
    webhook: Webhook | None,
    *,
    as_json: bool,
) -> None:
    """All the frames of one image, video or camera."""
    totals: Counter[str] = Counter()
    tracker, watcher = Tracker(), Watcher(rule)
    for shot in shots:
        detections = detector(shot.image)
        line: dict[str, Any] = {"source": shot.source, "frame": shot.number, "detections": list(detections)}
        if shot.seconds is None:
            tracks, alerts = [], []
            totals.update(found["class"] for found in line["detections"])
        else:
            tracking = tracker.update(detections, shot)
            tracks, alerts = tracking.ids, watcher.update(shot, detections, tracking)
            totals.update(frames=1, alerts=len(alerts))
            tracked = [{**found, "track": track} for found, track in zip(line["detections"], tracks, strict=True)]
            line.update(detections=tracked, seconds=round(shot.seconds, 3), alerts=alerts)
        if webhook:
            for alert in alerts:
                webhook.send(alert)
        for text in [json.dumps(line)] if as_json else map(_describe, alerts):
            print(text, flush=True)
        if recorder:
            recorder.add(shot, detections, tracks, alerts)
    if not as_json:
        print(f"{shot.source}: {', '.join(f'{n} {name}' for name, n in totals.items()) or 'nothing'}", flush=True)


def _describe(alert: dict[str, Any]) -> str:
    return "ALERT {time} {camera}: {class} {score:.2f}, track {track}, at {seconds:.1f} s".format(**alert)
