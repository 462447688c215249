"""Score the bundle on test, through the runtime that ships, and write its report."""

from pathlib import Path

from skypicket.config.settings import EvaluateSettings
from skypicket.progress import say
from skypicket.release.tracking import metric_name, score_metrics
from skypicket.reports.bundle_report import report_on_bundle
from skypicket.runtime.bundle import Bundle
from skypicket.steps.context import Context


def run(context: Context, settings: EvaluateSettings, data: Path, dataset: Path, bundle: Path, out: Path) -> None:
    loaded, opened = context.load_dataset(dataset, data), Bundle.open(bundle)
    context.run.log_params(settings.model_dump())
    context.run.set_tags({"bundle_hash": opened.digest})
    scores = report_on_bundle(opened, loaded, "test", settings, out)
    measured = [row for row in scores["slices"] if row["map50"] is not None]
    context.run.log_metrics(score_metrics("test", scores))
    context.run.log_metrics({metric_name("slice_map50", row["group"], row["name"]): row["map50"] for row in measured})
    if second := scores.get("second_dataset"):
        context.run.log_metrics(score_metrics("second_dataset", second))
    for file in sorted(out.iterdir()):
        context.run.log_file(file)
    say(f"On test: mAP50 {scores['map50']:.3f}, precision {scores['precision']:.3f}, recall {scores['recall']:.3f}.")
