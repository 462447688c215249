"""A version's model card, in the Markdown that MLflow shows on its page."""

import re
from collections.abc import Iterable, Mapping, Sequence

from skypicket.records import Record
from skypicket.reports.alert_summary import describe_alerts
from skypicket.reports.page import figure
from skypicket.runtime.bundle import Bundle

LONGEST = 4900  # MLflow's column holds 5,000 characters
MOST_CLASSES = 12


def model_card(bundle: Bundle, verdict: Record, provenance: Mapping[str, object]) -> str:
    (height, width), test, lineage = bundle.input_hw, verdict["test"], bundle.lineage
    measures = ("boxes", "precision", "recall", "map50", "map50_95")
    scores = [*list(test["classes"].items())[:MOST_CLASSES], ("all", test)]
    parts = [
        "**Trained on synthetic images: not for real use.**" if lineage["synthetic_data"] else "",
        f"{bundle.model} in {bundle.precision.upper()} at {width}×{height}, threshold {bundle.threshold:g}. "
        "It is for fixed cameras like those of its data. Other sites, sensors and weather are untested.",
        f"### On {test['images']} test images",
        _table(
            ("Class", "Boxes", "Precision", "Recall", "mAP50", "mAP50-95"),
            ([name, *map(row.get, measures)] for name, row in scores),
        ),
        f"### Acceptance: {len(verdict['gates'])} gates passed",
        _table(
            ("Target", "Hardware", "Back end", "p50 ms", "p95 ms", "FPS", "mAP50"), map(_target_row, verdict["targets"])
        ),
        _field(verdict["field"]),
        "### Lineage",
        "\n".join(f"- {name}: {_text(value)}" for name, value in _lineage(bundle, provenance).items() if value),
        "The source run holds `lineage.json`, with every setting, and `acceptance/`, with the report and any engines.",
    ]
    return "\n\n".join(filter(None, parts))[:LONGEST]


def _target_row(target: Record) -> list[object]:
    device = target["device"]
    hardware = [device["board"] if device["is_jetson"] else f"{device['processor']} (not a Jetson)"]
    hardware += [
        f"{name} {device[key]}"
        for name, key in (("JetPack", "jetpack"), ("TensorRT", "tensorrt"), ("mode", "power_mode"))
        if device[key]
    ]
    return [
        target["address"],
        ", ".join(hardware),
        *(target[key] for key in ("backend", "p50_ms", "p95_ms", "fps", "map50")),
    ]


def _field(field: Record | None) -> str:
    return describe_alerts(field) if field and field["hours"] else "Alerts were not tested on video."


def _lineage(bundle: Bundle, provenance: Mapping[str, object]) -> dict[str, object]:
    lineage = bundle.lineage
    training, distillation = lineage.get("training") or {}, lineage.get("distillation")
    settings = training.get("settings", {})
    return {
        "Data hash": lineage["data_hash"],
        "DVC data hash": provenance.get("dvc_data_hash"),
        "Commit": provenance.get("commit"),
        "Code": provenance.get("code_version"),
        "Training": training and f"{training['steps']} steps, seed {settings['seed']}, on {training['hardware']}",
        "Started from": settings.get("weights") or "random weights",
        "Teacher": f"its own unpruned parent, for {distillation['steps']} steps" if distillation else "none",
        "Packages": ", ".join(f"{name} {version}" for name, version in lineage.get("packages", {}).items()),
    }


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    # MLflow gives cells no padding.
    first, *others = ("".join(f"| {_text(figure(cell))}&emsp;" for cell in row) + " |" for row in (headings, *rows))
    return "\n".join([first, "| :-- " * len(headings) + "|", *others])


def _text(value: object) -> str:
    """Names stay text, and become neither markup nor links."""
    return re.sub(r"[<>&|*_`\[\]\\\r\n~]|:(?=//)", lambda found: f"&#{ord(found[0])};", str(value))
