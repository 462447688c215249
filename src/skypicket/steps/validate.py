"""Check the data, and list the images and boxes that every later step will use."""

import shutil
from pathlib import Path

from skypicket.config.settings import ValidationSettings
from skypicket.data.dataset import DATASET_FILE, MEDIA
from skypicket.data.report import VALIDATION, stop_if_refused
from skypicket.release.location import CHAMPION
from skypicket.release.tracking import metric_name
from skypicket.reports.data_report import report_on_data
from skypicket.reports.files import REPORT
from skypicket.steps.context import Context


def run(context: Context, settings: ValidationSettings, data: Path, out: Path) -> None:
    shutil.rmtree(out / MEDIA, ignore_errors=True)
    (out / DATASET_FILE).unlink(missing_ok=True)
    champion = context.registry.get(CHAMPION)
    bundle = context.registry.bundle(champion) if champion else None
    validation, record = report_on_data(context.registry.name, data, settings, bundle, out / MEDIA, out)
    context.note_data(record["data_hash"])
    context.run.log_params(settings.data.model_dump())
    for name in (VALIDATION, REPORT):
        context.run.log_file(out / name)
    drift = {row["measure"].partition(",")[0]: row["distance"] for row in record["drift"]}
    counts = {"images": record["splits"], "boxes": record["classes"], "findings": record["counts"], "drift": drift}
    context.run.log_metrics({metric_name(kind, name): n for kind, row in counts.items() for name, n in row.items()})
    stop_if_refused(validation, out / REPORT)
    validation.dataset.save(out)
