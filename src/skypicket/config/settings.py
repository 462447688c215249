"""Every setting, with its default and its limits. A step reads one section."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from skypicket.config.studies import STUDIES

BUDGETS = ("steps", "epochs", "minutes")


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    return value


def _as_list(value: object) -> object:
    if isinstance(value, str):
        return [name.strip() for name in value.split(",")]
    if isinstance(value, int):
        raise ValueError("give a list, as in [0, 1, 2]")
    return value


def _distinct(values: list[object]) -> list[object]:
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice")
    return values


def _renames(rules: list[str]) -> list[str]:
    if not all(re.fullmatch(r".*\S.*=\s*[^=\s][^=]*", rule) for rule in rules):
        raise ValueError("write OLD=NEW, as in UAV=drone")
    return rules


def _as_names(value: object) -> object:
    """A class may be named by a number."""
    names = _as_list(str(value) if isinstance(value, int) else value)
    return [str(name) if isinstance(name, int) else name for name in names] if isinstance(names, list) else names


def _device(value: str) -> str:
    if not re.fullmatch(r"local|ssh://(\w[\w.-]*@)?(\w[\w.-]*|\[[0-9A-Fa-f:]+\])(:\d{1,5})?", value):
        raise ValueError("write local or ssh://USER@HOST, with no password or path")
    return value


def _camera(value: str) -> str:
    size = re.fullmatch(r"(\d+) ?[xX×] ?(\d+)", value)
    if value != "auto" and not (size and all(32 <= int(side) <= 8192 for side in size.groups())):
        raise ValueError("write WIDTHxHEIGHT, as in 1920x1080, with sides from 32 to 8192")
    return "x".join(size.groups()) if size else value


Auto = Literal["auto"]
Number = BeforeValidator(_not_boolean)
Count = Annotated[int, Field(ge=1), Number]
Positive = Annotated[float, Field(gt=0), Number]
Share = Annotated[float, Field(ge=0, le=1), Number]
Pixels = Annotated[int, Field(ge=64, le=4096, multiple_of=32), Number]
# Names become folder names and arguments of DVC's commands.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=100, coerce_numbers_to_str=True)]
ModelName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._+-]*$", max_length=100)]
Seed = Annotated[int, Field(ge=0, lt=2**31), Number]
Models = Annotated[list[ModelName], Field(min_length=1), BeforeValidator(_as_list), AfterValidator(_distinct)]
Seeds = Annotated[list[Seed], Field(min_length=1), BeforeValidator(_as_list), AfterValidator(_distinct)]
Precisions = Annotated[
    list[Literal["fp32", "fp16", "int8"]], Field(min_length=1), BeforeValidator(_as_list), AfterValidator(_distinct)
]
Names = Annotated[list[str], BeforeValidator(_as_names)]
Device = Annotated[str, AfterValidator(_device)]
ImageCount = Annotated[int, Field(ge=0), Number]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class DataSettings(Section):
    max_left_out: Share = Field(default=0.05, description="largest share of images that may be unusable")
    labels: str | None = Field(default=None, description="of two labellings, the format, file or folder to use")
    rename: Annotated[Names, AfterValidator(_renames)] = Field(
        default=[], description="classes to rename or merge, as OLD=NEW or FOLDER:OLD=NEW"
    )
    drop: Names = Field(default=[], description="classes whose objects become background")
    unlabelled: Literal["auto", "background", "skip"] = Field(
        default="auto", description="what an image without labels is; auto follows its format's custom"
    )
    pixel_boxes: Literal["centre", "corner", "xyxy"] | None = Field(
        default=None, description="how to read YOLO rows that are in pixels"
    )
    video_fps: Positive = Field(default=3.0, description="frames taken from each second of video")


class TrainSettings(Section):
    steps: Count | None = Field(default=None, description="budget per model: set one of steps, epochs and minutes")
    epochs: Positive | None = Field(default=None, description="an epoch is one sample per training image")
    minutes: Positive | None = Field(default=None, description="with no budget set: 10 on a CPU, 20 on a GPU")
    weights: str | None = Field(
        default=None, description="start from a .pt file, a bundle, models:/NAME/VERSION or champion"
    )
    seed: Seed = Field(default=0, description="seeds the weights and the sampling")
    sampling: Literal["tiles", "frames"] = Field(
        default="tiles", description="tiles around objects, or frames in mosaics"
    )
    frames_share: Annotated[Share, Field(le=0.8)] = Field(
        default=0.4, description="closing share of the budget that mixes frames among tiles"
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
    keep: Literal["best", "last"] = Field(default="best", description="the weights that did best on val, or the last")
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


class TargetSettings(Section):
    device: Device = Field(
        default="local", description="where frame times are measured: local or ssh://USER@HOST[:PORT]"
    )
    camera: Annotated[str, BeforeValidator(str), AfterValidator(_camera)] = Field(
        default="auto", description="frame size as WIDTHxHEIGHT; auto is the dataset's"
    )
    latency_ms: Positive | None = Field(default=None, description="median frame time to meet; replaces prune.gflops")

    @property
    def camera_hw(self) -> tuple[int, int] | None:
        width, _, height = self.camera.partition("x")
        return (int(height), int(width)) if height else None


class PruneSettings(Section):
    gflops: Annotated[Share, Field(gt=0)] = Field(default=0.46, description="share of the GFLOPs to keep; 1 keeps all")
    align: Annotated[Count, Field(le=64)] | Auto = Field(
        default="auto", description="pruned widths are multiples of this; auto suits the target"
    )


class DistillSettings(Section):
    share: Positive = Field(default=0.5, description="budget, as a share of the steps that the model trained for")
    steps: Count | None = Field(default=None, description="budget in steps; replaces the share")
    weight: Annotated[float, Field(ge=0), Number] = Field(default=1.0, description="of CWD; 0 is plain fine-tuning")
    temperature: Positive = Field(default=1.0, description="of CWD's softmax over positions")


class ExportSettings(Section):
    precisions: Precisions = Field(default=["fp32", "fp16", "int8"], description="each is tried for each stage")
    tolerance: Share = Field(default=0.01, description="val mAP50 that a faster candidate may lose")
    threshold: Share | Auto = Field(
        default="auto", description="shipped confidence threshold; auto is the best F1 on val"
    )
    windows: bool = Field(default=True, description="search frames larger than the data's in windows too")
    nms_iou: Share = Field(default=0.5, description="overlap above which the weaker box of a class is dropped")


class EvaluateSettings(Section):
    weather_images: ImageCount = Field(default=100, description="images scored in each kind of simulated weather")
    second_dataset: str | None = Field(default=None, description="another dataset to score, matched by class name")


class FieldSettings(Section):
    clips: str | None = Field(default=None, description="labelled video: val tunes the alerts, and test judges them")
    drone_free: str | None = Field(default=None, description="unlabelled video, on which every alert is false")


class AcceptSettings(Section):
    policy: str = Field(default="default", description="a policy file, default or sample")
    targets: Annotated[list[Device], BeforeValidator(_as_list), AfterValidator(_distinct)] = Field(
        default=[], description="the devices to test on; none means target.device"
    )


class RegistrySettings(Section):
    name: Name = Field(default="skypicket", description="the registered model, as in models:/NAME@champion")


class AblationSettings(Section):
    name: Name = Field(default="lams", description="the study, and the folder of its results")
    models: Models = Field(default=STUDIES["lams"], description="the first is the baseline")
    seeds: Seeds = Field(default=[0, 1, 2], description="a verdict needs two or more")
    steps: Count | None = Field(default=1500, description="budget per cell: set steps or epochs")
    epochs: Positive | None = Field(default=None, description="never minutes, which would favour faster models")
    split: Literal["val", "test"] = Field(default="val", description="keep test for a study that decides nothing")
    weather_images: ImageCount = Field(default=0, description="images scored in each kind of simulated weather")
    predictions: Annotated[list[str], BeforeValidator(_as_list)] = Field(
        default=[], description="other detectors' COCO results, as NAME=FILE"
    )
    annotations: str | None = Field(default=None, description="the COCO file whose ids those results use")

    @property
    def prediction_files(self) -> list[tuple[str, Path]]:
        return [(name, Path(file)) for name, _, file in (entry.partition("=") for entry in self.predictions)]

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if (self.steps is None) == (self.epochs is None):
            raise ValueError("set one of steps and epochs, and make the other null")
        for entry in self.predictions:
            if not re.fullmatch(r"[A-Za-z0-9][\w.+-]*=.+", entry) or entry.partition("=")[0] in self.models:
                raise ValueError(f"predictions holds {entry!r}; write NAME=FILE, with a plain name that no model has")
        if self.predictions and not self.annotations:
            raise ValueError("predictions need ablation.annotations, the COCO file whose ids they use")
        return self


class ValidationSettings(Section):
    data: DataSettings
    image_size: int | None  # None for auto


class CompressionSettings(Section):
    """The sections that pruning and export share."""

    target: TargetSettings
    prune: PruneSettings
    export: ExportSettings
    field: FieldSettings
    data: DataSettings  # renames the classes of the field's clips


class StudySettings(Section):
    ablation: AblationSettings
    data: DataSettings  # renames the classes of other detectors


class AcceptanceSettings(Section):
    """What acceptance and promotion read."""

    policy: str
    targets: list[TargetSettings]
    field: FieldSettings
    data: DataSettings  # renames the classes of the field's clips


class Settings(Section):
    profile: Literal["default", "sample", "paper"] = Field(
        default="default", description="where these values started from"
    )
    models: Models = Field(
        default=["picket", "lams-yolo", "au-yolo"], description="in order of preference; the best on val is released"
    )
    data: DataSettings = DataSettings()
    train: TrainSettings = TrainSettings()
    target: TargetSettings = TargetSettings()
    prune: PruneSettings = PruneSettings()
    distill: DistillSettings = DistillSettings()
    export: ExportSettings = ExportSettings()
    evaluate: EvaluateSettings = EvaluateSettings()
    field: FieldSettings = FieldSettings()
    accept: AcceptSettings = AcceptSettings()
    registry: RegistrySettings = RegistrySettings()
    ablation: AblationSettings = AblationSettings()

    @property
    def validation(self) -> ValidationSettings:
        size = self.train.image_size
        return ValidationSettings(data=self.data, image_size=None if size == "auto" else size)

    @property
    def compression(self) -> CompressionSettings:
        return CompressionSettings(
            target=self.target, prune=self.prune, export=self.export, field=self.field, data=self.data
        )

    @property
    def acceptance(self) -> AcceptanceSettings:
        devices = self.accept.targets or [self.target.device]
        targets = [TargetSettings(device=device, camera=self.target.camera) for device in devices]
        return AcceptanceSettings(policy=self.accept.policy, targets=targets, field=self.field, data=self.data)

    @property
    def study(self) -> StudySettings:
        return StudySettings(ablation=self.ablation, data=self.data)

    @property
    def cell(self) -> TrainSettings:
        """Cells start from scratch and keep their last weights: the best on val would flatter noisy models."""
        budget = {"steps": self.ablation.steps, "epochs": self.ablation.epochs, "minutes": None}
        return self.train.model_copy(update={**budget, "weights": None, "keep": "last"})
