"""Make an accepted bundle a version in the MLflow registry, once."""

from pathlib import Path

from skypicket.config.settings import RegistrySettings
from skypicket.progress import say
from skypicket.records import Record, read_json, write_json
from skypicket.release.tracking import score_metrics
from skypicket.reports.files import METRICS, REPORT
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.errors import SkypicketError
from skypicket.steps.context import Context
from skypicket.steps.graph import ACCEPTANCE, REGISTRATION


def run(
    context: Context, settings: RegistrySettings, bundle: Path, evaluation: Path, acceptance: Path, out: Path
) -> None:
    opened, scores, verdict = Bundle.open(bundle), read_json(evaluation / METRICS), read_json(acceptance / ACCEPTANCE)
    if verdict["passed"] is not True or not verdict["bundle"] == scores["bundle"] == opened.digest:
        raise SkypicketError("This bundle has not passed acceptance, so it is not registered. Run the whole pipeline.")
    version = context.registry.holding(opened)
    if version is None:
        context.note_data(opened.lineage["data_hash"])
        context.pipeline_run.log_metrics({**score_metrics("test", scores), "p95_ms": verdict["p95_ms"]})
        context.run.log_file(evaluation / METRICS)
        context.run.log_file(evaluation / REPORT)
        context.run.log_file(acceptance / ACCEPTANCE)
        tags = {
            "model": opened.model,
            "data_hash": opened.lineage["data_hash"],
            "synthetic_data": str(opened.lineage["synthetic_data"]).lower(),
            "test_map50": f"{scores['map50']:.4f}",
        }
        version = context.registry.add(opened, context.run.id, tags, _describe(opened, scores))
        say(f"Registered {settings.name} version {version.number}.")
    write_json(out / REGISTRATION, {"name": settings.name, "version": version.number, "bundle": opened.digest})


def _describe(bundle: Bundle, scores: Record) -> str:
    height, width = bundle.input_hw
    warning = "Trained on synthetic images: not for real use. " if bundle.lineage["synthetic_data"] else ""
    return (
        f"{warning}{bundle.model} at {width}×{height}, threshold {bundle.threshold:g}. "
        f"On {scores['images']} test images: "
        f"mAP50 {scores['map50']:.3f}, precision {scores['precision']:.3f}, recall {scores['recall']:.3f}."
    )
