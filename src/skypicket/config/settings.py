"""Every setting, with its default and its limits. A step reads one section."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

BUDGETS = ("steps", "epochs", "minutes")


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    return value


def _as_list(value: object) -> object:
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


def _distinct(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        raise ValueError("a name is listed twice")
    return names


Auto = Literal["auto"]
Number = BeforeValidator(_not_boolean)
Count = Annotated[int, Field(ge=1), Number]
Positive = Annotated[float, Field(gt=0), Number]
Share = Annotated[float, Field(ge=0, le=1), Number]
Pixels = Annotated[int, Field(ge=64, le=4096, multiple_of=32), Number]
# Names become folder names and arguments of DVC's commands.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=100, coerce_numbers_to_str=True)]
Names = Annotated[list[Name], Field(min_length=1), BeforeValidator(_as_list), AfterValidator(_distinct)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class DataSettings(Section):
    max_left_out: Share = Field(default=0.05, description="largest share of images that may be unusable")


class TrainSettings(Section):
    steps: Count | None = Field(default=None, description="budget per model: set one of steps, epochs and minutes")
    epochs: Positive | None = Field(default=None, description="an epoch is one sample per training image")
    minutes: Positive | None = Field(default=None, description="with no budget set: 10 on a CPU, 20 on a GPU")
    weights: str | None = Field(
        default=None, description="start from a .pt file, a bundle, models:/NAME/VERSION or champion"
    )
    seed: Annotated[int, Field(ge=0, lt=2**31), Number] = Field(
        default=0, description="seeds the weights and the sampling"
    )
    sampling: Literal["tiles", "frames"] = Field(
        default="tiles", description="tiles around objects, or frames in mosaics"
    )
    image_size: Pixels | Auto = Field(default="auto", description="long side of the deployed input")
    tile_size: Pixels | Auto = Field(default="auto", description="side of a training tile")
    batch: Count | Auto = Field(default="auto", description="tiles or frames per pass, over all processes")
    accumulate: Count = Field(default=1, description="passes per step")
    optimizer: Literal["muon", "adamw", "sgd"] = Field(default="muon", description="muon, adamw or sgd")
    learning_rate: Positive = Field(default=0.006, description="the peak; it decays to a hundredth")
    momentum: Annotated[float, Field(gt=0, lt=1)] = Field(
        default=0.9, description="SGD's momentum or the others' first beta"
    )
    weight_decay: Share = Field(default=0.05, description="on convolution weights only")
    schedule: Literal["linear", "cosine"] = Field(default="linear", description="linear or cosine decay")
    warmup: Share = Field(default=0.03, description="share of the budget over which the rate rises")
    precision: Literal["auto", "float32"] = Field(
        default="auto", description="auto mixes in 16 bits where the hardware gains"
    )
    device: Literal["auto", "cpu", "cuda"] = Field(default="auto", description="auto, cpu or cuda")
    processes: Count | Auto = Field(default="auto", description="data-parallel processes; auto is one per GPU")
    cache_gb: Positive | Auto = Field(
        default="auto", description="memory for decoded frames; auto is a third of what there is"
    )

    @model_validator(mode="after")
    def _one_budget(self) -> Self:
        given = [name for name in BUDGETS if getattr(self, name) is not None]
        if len(given) > 1:
            raise ValueError(f"{' and '.join(given)} are set together; keep one and make the rest null")
        return self


class ExportSettings(Section):
    threshold: Share | Auto = Field(
        default="auto", description="shipped confidence threshold; auto is the best F1 on val"
    )
    nms_iou: Share = Field(default=0.5, description="overlap above which the weaker box of a class is dropped")


class AcceptSettings(Section):
    min_map50: Share = Field(default=0.3, description="lowest test mAP50")
    min_recall: Share = Field(default=0.25, description="lowest test recall at the shipped threshold")
    max_p95_ms: Positive = Field(default=500.0, description="slowest 95th-percentile frame time on this machine")


class RegistrySettings(Section):
    name: Name = Field(default="skypicket", description="the registered model, as in models:/NAME@champion")


class Settings(Section):
    profile: Literal["default", "sample", "paper"] = Field(
        default="default", description="where these values started from"
    )
    models: Names = Field(default=["yolo11n"], description="each is trained; the best on val is released")
    data: DataSettings = DataSettings()
    train: TrainSettings = TrainSettings()
    export: ExportSettings = ExportSettings()
    accept: AcceptSettings = AcceptSettings()
    registry: RegistrySettings = RegistrySettings()
