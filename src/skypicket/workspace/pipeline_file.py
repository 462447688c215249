"""`dvc.yaml`, written from the step graph."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from skypicket.data.dataset import DATASET_FILE
from skypicket.models.trained import CURVES
from skypicket.steps.graph import DATA, METRICS, PR_CURVES, STEPS, Step
from skypicket.workspace.layout import FINGERPRINTS, FORMAT_VERSION, output_of

HEADER = "# Written by Skypicket, which replaces it on every run. Change params.yaml instead.\n"
VERSION_LINE = f"# Workspace format {FORMAT_VERSION}\n"


def render_pipeline(with_sample: bool) -> str:
    """With the sample, a stage makes `data`. Otherwise `data.dvc` holds it."""
    stages: dict[str, Any] = {
        "fingerprint": {
            "desc": "Hash the code and outside state that each step depends on",
            "cmd": "skypicket step fingerprint",
            "always_changed": True,
            "outs": [{FINGERPRINTS.as_posix(): {"cache": False}}],
        }
    }
    if with_sample:
        stages["sample"] = {"cmd": "skypicket step sample", "deps": [_fingerprint("sample")], "outs": [DATA]}
    stages |= {name: _stage(step) for name, step in STEPS.items()}
    evaluation, selected = output_of("evaluate"), output_of("select")
    plots = [
        {"Training loss": {"x": "step", "y": {(selected / CURVES).as_posix(): "loss"}}},
        {
            "Precision and recall on test": {
                "template": "scatter",
                "x": "recall",
                "y": {(evaluation / PR_CURVES).as_posix(): "precision"},
            }
        },
    ]
    yaml, text = YAML(), io.StringIO()
    yaml.indent(sequence=4, offset=2)
    yaml.dump({"stages": stages, "metrics": [(evaluation / METRICS).as_posix()], "plots": plots}, text)
    return HEADER + VERSION_LINE + text.getvalue()


def _stage(step: Step) -> dict[str, Any]:
    model = "${item}" if step.per_model else None
    stage: dict[str, Any] = {
        "cmd": f"skypicket step {step.name}" + (f" --model {model}" if model else ""),
        "deps": [*(_dependency(source).as_posix() for source in step.inputs.values()), _fingerprint(step.name)],
        **({"params": [step.settings]} if step.settings else {}),
        **({"always_changed": True} if step.live else {}),
        "outs": [output_of(step.name, model).as_posix()],
    }
    return {"foreach": "${models}", "do": stage} if step.per_model else stage


def _dependency(source: str) -> Path:
    # Only the list of kept images matters downstream, so a change of findings alone retrains nothing.
    return output_of(source) / DATASET_FILE if source == "validate" else output_of(source)


def _fingerprint(step: str) -> str:
    return (FINGERPRINTS / f"{step}.json").as_posix()
