"""Telling the user what validation found."""

from pathlib import Path

from skypicket.data.dataset import DATASET_FILE
from skypicket.data.findings import Finding
from skypicket.data.validation import Validation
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
    for line in _digest([finding for finding in validation.findings if finding.severity != "error"]):
        say(line, "yellow")
    return record


def stop_if_refused(validation: Validation, out: Path) -> None:
    if not validation.ok:
        errors = _digest([finding for finding in validation.findings if finding.severity == "error"])
        raise SkypicketError(
            "\n".join(["The data cannot be used.", *errors, f"Every finding: {out.resolve() / VALIDATION}"])
        )


def _digest(findings: list[Finding]) -> list[str]:
    lines = []
    for code in dict.fromkeys(finding.code for finding in findings):
        alike = [finding for finding in findings if finding.code == code]
        lines += [f"  {code}: {finding}" for finding in alike[:SHOWN_PER_CODE]]
        if len(alike) > SHOWN_PER_CODE:
            lines.append(f"  {code}: and {len(alike) - SHOWN_PER_CODE} more")
    return lines
