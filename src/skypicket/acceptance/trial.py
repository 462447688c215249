"""Gathering the evidence on a bundle, and giving the verdict."""

import re
import shutil
from pathlib import Path

from skypicket.acceptance.device_trial import try_on_device
from skypicket.acceptance.field_trial import try_in_field
from skypicket.acceptance.gates import judge
from skypicket.config.policy import Policy
from skypicket.config.settings import AcceptanceSettings
from skypicket.data.dataset import Dataset
from skypicket.devices.target import Target
from skypicket.evaluation.evaluate import scorable
from skypicket.evaluation.predict import SCORING_THRESHOLD, fair_sample, predict_and_match
from skypicket.models.trained import read_seen_images
from skypicket.progress import say
from skypicket.records import Record
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.detector import Detector
from skypicket.runtime.errors import SkypicketError

FORMAT_VERSION = 1
MOST_DEVICE_IMAGES = 1000


def try_bundle(
    bundle: Bundle, dataset: Dataset, scores: Record, settings: AcceptanceSettings, policy: Policy, out: Path
) -> Record:
    """`scores` are the bundle's evaluation. Each target's engine and build log go into a folder of `out`."""
    shared, frames = scorable(dataset, scores["split"], bundle.classes, read_seen_images(bundle.folder))
    frames = fair_sample(frames, MOST_DEVICE_IMAGES)
    reference = predict_and_match(
        Detector.from_bundle(bundle, SCORING_THRESHOLD), shared, frames, "Scoring the reference"
    )
    targets = []
    for each in settings.targets:
        target, folder = (
            Target(each, dataset),
            out / "targets" / re.sub(r"[^\w.@-]+", "_", each.device.removeprefix("ssh://")),
        )
        say(f"Testing on {target}, once no other test is using it.")
        shutil.rmtree(folder, ignore_errors=True)
        try:
            figures = try_on_device(target, bundle, policy, shared, frames, reference, folder)
        except SkypicketError as error:
            figures = {"fault": str(error)}
        targets.append({"address": each.device, **figures})
    evidence = {"test": scores, "targets": targets, "field": try_in_field(bundle, settings.field, settings.data, out)}
    gates = judge(bundle.digest, evidence, policy)
    return {
        "format_version": FORMAT_VERSION,
        "bundle": bundle.digest,
        "passed": all(gate.passed for gate in gates),
        "gates": [gate.record() for gate in gates],
        "policy": policy.model_dump(),
        **evidence,
    }


def stop_unless_passed(verdict: Record, report: Path) -> None:
    if not verdict["passed"]:
        failed = [f"  {gate['message']}" for gate in verdict["gates"] if not gate["passed"]]
        raise SkypicketError("\n".join(["The model failed acceptance.", *failed, f"The report: {report.resolve()}"]))
    for each in verdict["targets"]:
        say("Accepted on {address}: {p50_ms:.1f} ms a frame (p95 {p95_ms:.1f} ms), on {backend}.".format(**each))
