"""Which step reads what. `dvc.yaml` is written from this, and a test holds the Kubeflow pipeline to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

DATA = "data"  # the user's dataset, which no step makes


@dataclass(frozen=True)
class Step:
    name: str
    settings: str | None  # the one key of params.yaml that it is given
    inputs: Mapping[str, str] = field(default_factory=dict)  # argument name → the step that makes it
    per_model: bool = False
    live: bool = False  # reads the registry, so no cache may answer for it


_DATASET = {"data": DATA, "dataset": "validate"}
STEPS = {
    step.name: step
    for step in (
        Step("validate", "data", {"data": DATA}),
        Step("train", "train", _DATASET, per_model=True),
        Step("select", "models", {**_DATASET, "trained": "train"}),
        Step("export", "export", {**_DATASET, "selected": "select"}),
        Step("evaluate", None, {**_DATASET, "bundle": "export"}),
        Step("accept", "accept", {**_DATASET, "bundle": "export", "evaluation": "evaluate"}),
        Step("register", "registry", {"bundle": "export", "evaluation": "evaluate", "acceptance": "accept"}),
        Step("promote", "registry", {**_DATASET, "registration": "register"}, live=True),
    )
}

# What steps leave in their output folders for each other and for the closing summary.
SELECTION = "selection.json"
METRICS = "metrics.json"
PR_CURVES = "pr_curves.csv"
ACCEPTANCE = "acceptance.json"
REGISTRATION = "registration.json"
PROMOTION = "promotion.json"
