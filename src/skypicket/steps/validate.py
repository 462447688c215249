"""Check the data, and list the images and boxes that every later step will use."""

from collections import Counter
from pathlib import Path

from skypicket.config.settings import DataSettings
from skypicket.data.report import VALIDATION, stop_if_refused, write_validation
from skypicket.data.validation import validate_dataset
from skypicket.release.tracking import metric_name
from skypicket.steps.context import Context


def run(context: Context, settings: DataSettings, data: Path, out: Path) -> None:
    validation = validate_dataset(data, settings)
    record = write_validation(validation, out)
    context.note_data(record["data_hash"])
    context.run.log_params(settings.model_dump())
    context.run.log_file(out / VALIDATION)
    findings = Counter(finding.code for finding in validation.findings)
    counts = {"images": record["splits"], "boxes": record["classes"], "findings": findings}
    context.run.log_metrics({metric_name(kind, name): n for kind, row in counts.items() for name, n in row.items()})
    stop_if_refused(validation, out)
