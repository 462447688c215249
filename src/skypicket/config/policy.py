"""The release policy. Its default values are in `mlflow/policy.yaml`, which the wheel carries."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, ValidationError, model_validator

from skypicket.config.parsing import parse_yaml
from skypicket.config.settings import Count, Device, Number, Positive, Section, Share
from skypicket.runtime.errors import UsageError, require_access

IN_WHEEL, IN_CLONE = Path(__file__).with_name("policies"), Path(__file__).parents[3] / "mlflow"
BUILT_IN = {"default": "policy.yaml", "sample": "sample-policy.yaml"}
SLICE = r"^(class|size|swarm|tag|simulated weather|second dataset)"
Amount = Annotated[float, Field(ge=0), Number]


class Floors(Section):
    map50: Share | None
    recall: Share | None


class SliceLimits(Section):
    slice: Annotated[str, Field(pattern=f"{SLICE}.*: .")]
    map50: Share | None = None
    recall: Share | None = None
    required: bool = False


class DeviceLimits(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    max_map50_lost: Share | None
    max_recall_lost: Share | None
    max_p95_ms: Positive | None
    min_fps: Positive | None
    camera_fps: Annotated[Positive, Field(ge=1, le=1000)]
    max_dropped_share: Share | None
    max_cold_start_ms: Positive | None
    max_memory_mb: Positive | None
    backend: str | None
    power_mode: str | None
    soak_seconds: Annotated[Amount, Field(le=86_400)]
    max_slowdown: Amount | None
    max_clock_drop: Share | None
    max_temperature_c: Positive | None
    max_power_w: Positive | None

    @model_validator(mode="after")
    def _soaked(self) -> Self:
        limits = (self.max_slowdown, self.max_clock_drop, self.max_temperature_c, self.max_power_w)
        if not self.soak_seconds and any(limit is not None for limit in limits):
            raise ValueError("limits on slowdown, clock, temperature and power need soak_seconds")
        return self


class RequiredTarget(DeviceLimits):
    jetson: str | None = None  # words of the board's name
    address: Device | None = None

    @model_validator(mode="after")
    def _named(self) -> Self:
        if not self.jetson and not self.address:
            raise ValueError("name it by `jetson`, as in Orin NX, or by `address`")
        return self


class FieldLimits(Section):
    min_alerted_share: Share | None
    max_seconds_to_alert: Positive | None
    max_false_alerts_per_hour: Positive | None


class PromotionRules(Section):
    margin: Share
    faster_by: Share
    fewest_groups: Annotated[Count, Field(ge=3)]
    guarded_slices: list[Annotated[str, Field(pattern=r"^(drones|(class|size|swarm|tag)(: .+)?)$")]]
    slice_margin: Share
    unproven_slice_margin: Share
    allow_lost_classes: bool
    manual_approval: bool


class Policy(Section):
    floors: Floors
    slices: list[SliceLimits]
    device: DeviceLimits
    targets: list[RequiredTarget]
    field: FieldLimits
    promotion: PromotionRules


def read_policy(name: str) -> Policy:
    """`name` is default, sample or a file."""
    folder = IN_WHEEL if IN_WHEEL.is_dir() else IN_CLONE
    path = folder / BUILT_IN[name] if name in BUILT_IN else Path(name).expanduser()
    require_access(path)
    if not path.is_file():
        raise UsageError(f"The policy {path} does not exist. Give a file, or one of: {', '.join(BUILT_IN)}.")
    values, own = parse_yaml(folder / BUILT_IN["default"], "The default policy"), parse_yaml(path, str(path))
    if not isinstance(own, dict):
        raise UsageError(f"{path} should hold sections such as `floors:` and `device:`.")
    values |= {key: _over(values.get(key), section) for key, section in own.items() if section is not None}
    if isinstance(values["targets"], list):
        values["targets"] = [_over(values["device"], target) for target in values["targets"]]
    try:
        return Policy.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        reasons = {
            "extra_forbidden": "there is no such key",
            "string_pattern_mismatch": "name a slice, as in `size: under 16 px`",
        }
        reason = reasons.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise UsageError(f"{path}: {'.'.join(map(str, first['loc']))}: {reason}.") from error


def _over(defaults: Any, given: Any) -> Any:
    return defaults | given if isinstance(defaults, dict) and isinstance(given, dict) else given
