"""Which step reads what. The DVC files are written from this, and a test holds the Kubeflow pipelines to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from skypicket.config.settings import BUDGETS, TrainSettings

DATA = "data"  # the user's dataset, which no step makes


@dataclass(frozen=True)
class Step:
    name: str
    settings: str  # the one attribute of the settings that it is given
    inputs: Mapping[str, str]  # argument name → the step that makes it
    matrix: Mapping[str, str] = field(default_factory=dict)  # argument name → the list of settings that it ranges over
    params: tuple[str, ...] = ()  # the keys of params.yaml behind `settings`, where that is not one key itself
    reads_tags: bool = False
    remembers: bool = False  # reads its own last output, where the driver can keep it
    live: bool = False  # reads the registry, so no cache may answer for it


_DATASET = {"data": DATA, "dataset": "validate"}
_CELLS = {"model": "ablation.models", "seed": "ablation.seeds"}
_CELL_PARAMS = (
    *(f"train.{key}" for key in TrainSettings.model_fields if key not in (*BUDGETS, "seed", "weights", "keep")),
    "ablation.steps",
    "ablation.epochs",
)
_PRUNE_PARAMS = ("prune", "target", "export.precisions", "export.windows", "export.nms_iou")
_RENAMING = ("data.rename", "data.drop")
_EXPORT_PARAMS = ("export", "target", "field.clips", *_RENAMING)
_ACCEPT_PARAMS = ("accept", "field", *_RENAMING, "target.device", "target.camera")
_VALIDATE = Step("validate", "validation", {"data": DATA}, params=("data", "train.image_size"), remembers=True)
RELEASE = (
    _VALIDATE,
    Step("train", "train", _DATASET, matrix={"model": "models"}),
    Step("select", "models", {**_DATASET, "trained": "train"}),
    Step("prune", "compression", {**_DATASET, "selected": "select"}, params=_PRUNE_PARAMS),
    Step("distill", "distill", {**_DATASET, "pruned": "prune"}),
    Step("export", "compression", {**_DATASET, "distilled": "distill"}, params=_EXPORT_PARAMS),
    Step("evaluate", "evaluate", {**_DATASET, "bundle": "export"}, reads_tags=True),
    Step("accept", "acceptance", {**_DATASET, "bundle": "export", "evaluation": "evaluate"}, params=_ACCEPT_PARAMS),
    Step("register", "registry", {"bundle": "export", "acceptance": "accept"}),
    Step("promote", "acceptance", {**_DATASET, "registration": "register"}, params=("accept",), live=True),
)
ABLATION = (
    _VALIDATE,
    Step("ablate", "cell", _DATASET, _CELLS, params=_CELL_PARAMS),
    Step(
        "score",
        "ablation",
        {**_DATASET, "trained": "ablate"},
        _CELLS,
        params=("ablation.split", "ablation.weather_images"),
        reads_tags=True,
    ),
    Step("compare", "study", {**_DATASET, "cells": "score"}, params=("ablation", *_RENAMING), reads_tags=True),
)
STEPS = {step.name: step for step in (*RELEASE, *ABLATION)}
TRAINS = ("train", "distill", "ablate")

# What steps leave in their output folders for each other and for the closing summary.
SELECTION = "selection.json"
PRUNING = "pruning.json"  # absent when nothing was pruned
DISTILLATION = "distillation.json"
REGISTRATION = "registration.json"
PROMOTION = "promotion.json"
CELL_SCORES = "scores.json"
