"""Telling the user what validation found."""

from pathlib import Path

from skypicket.config.settings import DataSettings
from skypicket.data.dataset import DATASET_FILE, Dataset
from skypicket.data.findings import Finding
from skypicket.data.validation import Validation, validate_dataset
from skypicket.progress import say
from skypicket.records import Record, write_json
from skypicket.runtime.errors import SkypicketError

VALIDATION = "validation.json"
SHOWN_PER_CODE = 3


def write_validation(validation: Validation, out: Path) -> Record:
    record = validation.record()
    write_json(out / VALIDATION, record)
    (out / DATASET_FILE).unlink(missing_ok=True)
    if validation.ok:
        validation.dataset.save(out)
        splits = ", ".join(f"{count} {split}" for split, count in record["splits"].items())
        classes = ", ".join(f"{count} {name}" for name, count in record["classes"].items())
        say(f"Validated {record['images']} images ({splits}) with {record['boxes']} boxes ({classes}).")
    _say_warnings(validation)
    return record


def stop_if_refused(validation: Validation, out: Path | None) -> None:
    if not validation.ok:
        errors = _digest([finding for finding in validation.findings if finding.severity == "error"])
        where = [f"Every finding: {out.resolve() / VALIDATION}"] if out else []
        raise SkypicketError(
            "\n".join(
                ["The data cannot be used." if out else f"{validation.dataset.root} cannot be scored.", *errors, *where]
            )
        )


def read_for_scoring(data: Path, settings: DataSettings, split: str | None = None) -> tuple[Dataset, str]:
    """A dataset that need not be fit for training, and the split to score: by default the last that it has."""
    validation = validate_dataset(data, settings, for_training=False)
    _say_warnings(validation)
    stop_if_refused(validation, None)
    return validation.dataset, split or validation.dataset.frames[-1].split


def _say_warnings(validation: Validation) -> None:
    for line in _digest([finding for finding in validation.findings if finding.severity != "error"]):
        say(line, "yellow")


def _digest(findings: list[Finding]) -> list[str]:
    lines = []
    for code in dict.fromkeys(finding.code for finding in findings):
        alike = [finding for finding in findings if finding.code == code]
        lines += [f"  {code}: {finding}" for finding in alike[:SHOWN_PER_CODE]]
        if len(alike) > SHOWN_PER_CODE:
            lines.append(f"  {code}: and {len(alike) - SHOWN_PER_CODE} more")
    return lines
