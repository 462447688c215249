"""Champion against challenger, both scored afresh on the test images that neither learned from."""

from collections.abc import Sequence

from skypicket.config.policy import Policy
from skypicket.config.settings import TargetSettings
from skypicket.data.dataset import Dataset, Frame
from skypicket.devices.target import Target
from skypicket.evaluation.bootstrap import paired_difference
from skypicket.evaluation.evaluate import NO_DRONES, lacks_drones
from skypicket.evaluation.matching import Matches
from skypicket.evaluation.metrics import rank
from skypicket.evaluation.predict import SCORING_THRESHOLD, predict_and_match
from skypicket.evaluation.slices import FEWEST_BOXES, cut_slices, of_classes
from skypicket.models.trained import read_seen_images
from skypicket.release.verdict import Verdict, decide
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.detections import drone_classes
from skypicket.runtime.detector import Detector
from skypicket.runtime.errors import SkypicketError, UsageError


def compare(
    champion: Bundle, challenger: Bundle, dataset: Dataset, targets: Sequence[TargetSettings], policy: Policy
) -> Verdict:
    rules = policy.promotion
    if not any(len(frame.xyxy) for frame in dataset.split("test")):
        raise UsageError(f"{dataset.root} has no labelled test images, on which to compare the two.")
    lost, new = _lacking(challenger, champion), _lacking(champion, challenger)
    if lost and not rules.allow_lost_classes:
        cure = "Give a different detector its own registry.name, or set allow_lost_classes in the policy."
        return Verdict("loses", f"It lacks the champion's classes {', '.join(lost)}. {cure}")
    shared = dataset.with_classes([name for name in champion.classes if name not in lost])
    seen = read_seen_images(champion.folder) | read_seen_images(challenger.folder)
    frames = shared.unseen("test", seen)
    if not any(len(frame.xyxy) for frame in frames):
        return Verdict("needs approval", "No test image has a class of both models and is new to both. Add some.")
    if lacks_drones(champion.classes, shared, frames):
        return Verdict("needs approval", NO_DRONES)
    before, after = (
        predict_and_match(Detector.from_bundle(bundle, SCORING_THRESHOLD), shared, frames, f"Scoring the {role}")
        for role, bundle in (("champion", champion), ("challenger", challenger))
    )
    if new:  # a class counts as gained only if it is found
        own_classes = dataset.with_classes(new)
        fresh = own_classes.unseen("test", seen)
        found = predict_and_match(
            Detector.from_bundle(challenger, SCORING_THRESHOLD), own_classes, fresh, "Scoring new classes"
        )
        new = [name for name, each in rank(found).items() if each.precision_curve().mean() > (policy.floors.map50 or 0)]
    groups = [frame.group for frame in frames]
    old, own = (_guarded(matches, shared, frames, rules.guarded_slices) for matches in (before, after))
    slices = {name: paired_difference(old[name], own[name], groups) for name in old}

    def time_saved() -> float:
        return min(_time_saved(champion, challenger, Target(each, dataset)) for each in targets)

    return decide(paired_difference(before, after, groups), slices, new, time_saved, rules)


def _lacking(bundle: Bundle, other: Bundle) -> list[str]:
    return [name for name in other.classes if name.casefold() not in map(str.casefold, bundle.classes)]


def _guarded(matches: Matches, dataset: Dataset, frames: Sequence[Frame], guards: Sequence[str]) -> dict[str, Matches]:
    slices = {f"{group}: {name}": part for group, name, part in cut_slices(matches, dataset, frames)}
    slices |= {f"class: {name}": of_classes(matches, [index]) for index, name in enumerate(dataset.classes)}
    slices["drones"] = of_classes(matches, drone_classes(dataset.classes))
    guarded: dict[str, Matches] = {}
    for guard in guards:
        own = {
            name: part for name, part in slices.items() if f"{name}: ".casefold().startswith(f"{guard}: ".casefold())
        }
        if not own:
            raise UsageError(f"The policy guards {guard!r}, which is no slice. These are: {'; '.join(slices)}.")
        guarded |= own
    return {name: part for name, part in guarded.items() if len(part.labels.frames) >= FEWEST_BOXES}


def _time_saved(champion: Bundle, challenger: Bundle, target: Target) -> float:
    """They take turns on the target, so that neither is timed in a quieter moment."""
    times = target.time({"champion": champion.folder, "challenger": challenger.folder})
    for role, result in times.items():
        if "fault" in result:
            raise SkypicketError(f"The {role} cannot be timed on {target}. {result['fault']}")
    return float(1 - times["challenger"]["frame_ms"] / times["champion"]["frame_ms"])
