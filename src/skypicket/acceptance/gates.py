"""Judging evidence by a policy. A figure that is missing, not a number or about another bundle fails its gate."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from skypicket.acceptance.requirements import fits, limits_for
from skypicket.config.policy import DeviceLimits, Floors, Policy
from skypicket.evaluation.evaluate import NO_DRONES
from skypicket.evaluation.slices import FEWEST_BOXES
from skypicket.records import Record

MORE_TRAINING = "Train for longer (train.minutes) or add labelled images."
MORE_PRECISION = "Leave int8 out of export.precisions."
MORE_COOLING = "Check the fan and the power supply."


@dataclass(frozen=True)
class Gate:
    scope: str
    name: str
    value: Any
    bound: Literal["at least", "at most", "is"]
    limit: Any
    cure: str
    optional: bool = False  # it passes when not measured

    @property
    def measured(self) -> bool:
        if self.bound == "is":
            return self.value is not None
        return isinstance(self.value, int | float) and math.isfinite(self.value)

    @property
    def passed(self) -> bool:
        if not self.measured:
            return self.optional
        if self.bound == "is":
            return str(self.value).casefold() == str(self.limit).casefold()
        return bool(self.value >= self.limit if self.bound == "at least" else self.value <= self.limit)

    def record(self) -> Record:
        shown = {"value": self.value if self.measured else None, "passed": self.passed, "message": str(self)}
        return {key: getattr(self, key) for key in ("scope", "name", "bound", "limit")} | shown

    def __str__(self) -> str:
        if self.limit is True:
            return f"{self.scope}: {self.name}." if self.passed else f"{self.scope}: {self.cure}"
        value = f"{self.value:.4g}" if isinstance(self.value, float) else self.value
        limit = self.limit if self.bound == "is" else f"{self.bound} {self.limit:g}"
        measured = f"is {value}" if self.measured else "was not measured"
        return f"{self.scope}: {self.name} {measured}, and must be {limit}. {'' if self.passed else self.cure}".strip()


def judge(bundle_digest: str, evidence: Record, policy: Policy) -> list[Gate]:
    def own(record: Record | None) -> Record:
        return record if record and record.get("bundle") == bundle_digest else {}

    test, field, limits = own(evidence["test"]), own(evidence["field"]), policy.field
    gates = [*_floors("test", test, policy.floors), *_slices(test, policy)]
    if test.get("lacks_drones"):
        gates.append(Gate("test", "drones were scored", False, "is", True, NO_DRONES))
    tested = [(each["address"], own(each)) for each in evidence["targets"]]
    gates.append(Gate("targets", "a target was tried", bool(tested), "is", True, "No target was tried."))
    for (address, figures), given in zip(tested, evidence["targets"], strict=True):
        fault = given.get("fault", "The figures are about another bundle.")
        gates.append(Gate(address, "the test ran", bool(figures), "is", True, fault))
        for each in limits_for(policy, address, figures["device"]) if figures else ():
            gates += [*_floors(address, figures, policy.floors), *_device(address, figures, each)]
    for required in policy.targets:
        met = any(figures and fits(required, address, figures["device"]) for address, figures in tested)
        name = f"a real Jetson {required.jetson}, over SSH" if required.jetson else required.address
        cure = f"The policy requires {name}, and none was tested. Add it to accept.targets."
        gates.append(Gate("targets", f"{name} was tested", met, "is", True, cure))
    more_video = "Give field.clips labelled test video." if field.get("alerted_share") is None else MORE_TRAINING
    gates += [
        Gate(
            "field",
            "share of flights alerted",
            field.get("alerted_share"),
            "at least",
            limits.min_alerted_share,
            more_video,
        ),
        Gate(
            "field",
            "seconds to alert",
            field.get("seconds_to_alert"),
            "at most",
            limits.max_seconds_to_alert,
            more_video,
        ),
        Gate(
            "field",
            "upper bound of false alerts an hour",
            field.get("false_alerts_per_hour_bound"),
            "at most",
            limits.max_false_alerts_per_hour,
            "Add hours to field.drone_free, or train on the backgrounds that acceptance saved.",
        ),
    ]
    return [gate for gate in gates if gate.limit is not None]


def _floors(scope: str, scores: Record, floors: Floors) -> Iterator[Gate]:
    yield Gate(scope, "mAP50", scores.get("map50"), "at least", floors.map50, MORE_TRAINING)
    yield Gate(scope, "recall", scores.get("recall"), "at least", floors.recall, MORE_TRAINING)


def _slices(test: Record, policy: Policy) -> Iterator[Gate]:
    rows = {f"{row['group']}: {row['name']}".casefold(): row for row in test.get("slices", ())}
    classes: Record = {
        name: row if row["boxes"] >= FEWEST_BOXES else {} for name, row in test.get("classes", {}).items()
    }
    rows |= {f"class: {name}".casefold(): row for name, row in classes.items()}
    for limits in policy.slices:
        row = rows.get(limits.slice.casefold())
        cure = f"Add test images of it: a slice needs {FEWEST_BOXES} boxes."
        if row is None:  # a misspelt name must not pass as a small slice
            yield Gate(
                limits.slice,
                "the slice exists",
                False,
                "is",
                True,
                f"There is no such slice. These are: {'; '.join(rows)}.",
            )
            continue
        yield Gate(limits.slice, "it was measured", row.get("map50") is not None, "is", limits.required or None, cure)
        for name, key in (("mAP50", "map50"), ("recall", "recall")):
            yield Gate(limits.slice, name, row.get(key), "at least", getattr(limits, key), MORE_TRAINING, optional=True)


def _device(scope: str, figures: Record, limits: DeviceLimits) -> Iterator[Gate]:
    paced, soak = figures["at_camera_rate"], figures["soak"] or {}
    slowest = max(figures["stages"], key=lambda stage: figures["stages"][stage]["p95_ms"])
    faster = f"The slowest stage is {slowest}, at {figures['stages'][slowest]['p95_ms']:.1f} ms."
    faster += " Set target.latency_ms." if slowest == "inference" else " Check the device's OpenCV and its load."
    dropped = paced["dropped_share"] if paced["camera_fps"] >= limits.camera_fps else None
    ceilings = [
        ("mAP50 lost", figures["map50_lost"], limits.max_map50_lost, MORE_PRECISION),
        ("recall lost", figures["recall_lost"], limits.max_recall_lost, MORE_PRECISION),
        ("p95 frame time (ms)", figures["p95_ms"], limits.max_p95_ms, faster),
        ("share of frames dropped", dropped, limits.max_dropped_share, faster),
        ("cold start (ms)", figures["cold_start_ms"], limits.max_cold_start_ms, "Check the device's storage and load."),
        ("peak memory (MB)", figures["peak_memory_mb"], limits.max_memory_mb, "Lower train.image_size."),
        ("slowdown in the soak", soak.get("slowdown"), limits.max_slowdown, MORE_COOLING),
        (
            "GPU clock drop",
            soak.get("clock_drop"),
            limits.max_clock_drop,
            f"{MORE_COOLING} tegrastats must show the clock.",
        ),
        (
            "temperature (°C)",
            soak.get("temperature_c"),
            limits.max_temperature_c,
            f"{MORE_COOLING} It needs tegrastats.",
        ),
        ("mean power (W)", soak.get("power_w"), limits.max_power_w, "Choose a lower power mode. It needs tegrastats."),
    ]
    yield from (Gate(scope, name, value, "at most", limit, cure) for name, value, limit, cure in ceilings)
    yield Gate(scope, "frames a second", figures["fps"], "at least", limits.min_fps, faster)
    yield Gate(scope, "soak (s)", soak.get("seconds"), "at least", limits.soak_seconds or None, "Test it again.")
    yield Gate(
        scope, "share of blank frames with finite output", figures["finite_share"], "at least", 1, "Train again."
    )
    yield Gate(scope, "back end", figures["backend"], "is", limits.backend, "Install it there.")
    yield Gate(
        scope, "power mode", figures["device"]["power_mode"], "is", limits.power_mode, "Set it with nvpmodel -m."
    )
