"""The `dvc.yaml` files, written from the step graph."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from skypicket.data.dataset import DATASET_FILE, TAGS_FILE
from skypicket.models.trained import CURVES
from skypicket.reports.files import MEAN_PR_CURVE, METRICS
from skypicket.steps.graph import ABLATION, DATA, RELEASE, Step
from skypicket.workspace.layout import FINGERPRINTED, FINGERPRINTS, fingerprint_of, input_from, output_of

HEADER = "# Written by Skypicket, which replaces it on every run. Change params.yaml instead.\n"
# Without `exec` a shell stands between DVC and the step, which then cannot tell that DVC was killed.
STEP_COMMAND = "exec skypicket step"


def render_pipeline(with_sample: bool) -> str:
    """With the sample, a stage makes the data. Otherwise `data.dvc` holds it."""
    stages: dict[str, Any] = {
        stage: {
            "desc": f"Hash the code and outside state behind {', '.join(steps)}",
            "cmd": f"{STEP_COMMAND} {stage}",
            "always_changed": True,
            "outs": [{(FINGERPRINTS / stage).as_posix(): {"cache": False}}],
        }
        for stage, steps in FINGERPRINTED.items()
    }
    if with_sample:
        stages["sample"] = {
            "cmd": f"{STEP_COMMAND} sample",
            "deps": [fingerprint_of("sample").as_posix()],
            "outs": [output_of("sample").as_posix()],
        }
    stages |= {step.name: _stage(step, with_sample) for step in RELEASE}
    evaluation, selected = output_of("evaluate"), output_of("select")
    plots = [
        {"Training loss": {"x": "step", "y": {(selected / CURVES).as_posix(): "loss"}}},
        {
            "Mean precision over classes on test": {
                "x": "recall",
                "y": {(evaluation / MEAN_PR_CURVE).as_posix(): "precision"},
            }
        },
    ]
    return _as_text({"stages": stages, "metrics": [(evaluation / METRICS).as_posix()], "plots": plots})


def render_study_pipeline(with_sample: bool) -> str:
    """Each study has a folder of its own for its results. Cells are shared between studies."""
    stages = {step.name: {"wdir": "..", **_stage(step, with_sample)} for step in ABLATION if step not in RELEASE}
    stages["compare"]["outs"] = [output_of("compare", "${ablation.name}").as_posix()]
    return _as_text({"vars": ["../params.yaml"], "stages": stages})


def _as_text(document: dict[str, Any]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 200
    yaml.indent(sequence=4, offset=2)
    yaml.dump(document, text)
    return HEADER + text.getvalue()


def _stage(step: Step, with_sample: bool) -> dict[str, Any]:
    cell = [f"${{item.{name}}}" for name in step.matrix]
    data = output_of("sample") if with_sample else Path(DATA)
    # Validation lists the hash of every image that it kept, so later steps need no more than that list, and a new
    # README among the data retrains nothing.
    listed = [DATASET_FILE, TAGS_FILE] if step.reads_tags else [DATASET_FILE]
    inputs = [data] if step.name == "validate" else []
    for source in step.inputs.values():
        if source != DATA:
            inputs += (
                [output_of(source, name) for name in listed] if source == "validate" else [input_from(source, cell)]
            )
    out = output_of(step.name, *cell).as_posix()
    return {
        **({"matrix": {name: f"${{{key}}}" for name, key in step.matrix.items()}} if cell else {}),
        "cmd": " ".join([STEP_COMMAND, step.name, *cell, *(["--data", data.as_posix()] if with_sample else [])]),
        "deps": [path.as_posix() for path in (*inputs, fingerprint_of(step.name))],
        "params": list(step.params or [step.settings]),
        **({"always_changed": True} if step.live else {}),
        "outs": [{out: {"persist": True}} if step.remembers else out],
    }
