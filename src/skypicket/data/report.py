"""Telling the user what validation found."""

from pathlib import Path

from skypicket.data.dataset import HELD_OUT
from skypicket.data.findings import Finding
from skypicket.data.leaks.arrangement import HeldOut
from skypicket.data.validation import Validation
from skypicket.progress import say
from skypicket.records import Record, read_json, write_csv, write_json
from skypicket.runtime.errors import SkypicketError

VALIDATION = "validation.json"
FINDINGS = "findings.csv"
SHOWN_PER_CODE = 3


def write_validation(validation: Validation, out: Path) -> Record:
    record = validation.record()
    write_json(out / VALIDATION, record)
    write_csv(out / FINDINGS, [each | {"images": "\n".join(each["images"])} for each in record["findings"]])
    if validation.ok:
        write_json(out / HELD_OUT, validation.held_out, compact=True)
        splits = ", ".join(f"{count} {split}" for split, count in record["splits"].items())
        classes = ", ".join(f"{count} {name}" for name, count in record["classes"].items())
        say(f"Validated {record['images']} images ({splits}) with {record['boxes']} boxes ({classes}).")
    say_warnings(validation)
    return record


def read_held_out(*folders: Path) -> HeldOut:
    """What earlier validations, or the bundles that followed them, kept out of train. Test outranks val."""
    entries = [
        entry for folder in folders if (folder / HELD_OUT).is_file() for entry in read_json(folder / HELD_OUT).items()
    ]
    return dict(sorted(entries, key=lambda entry: entry[1] == "test"))


def stop_if_refused(validation: Validation, report: Path | None) -> None:
    if not validation.ok:
        errors = _digest([finding for finding in validation.findings if finding.severity == "error"])
        opening = "The data cannot be used." if report else f"{validation.dataset.root} cannot be scored."
        raise SkypicketError("\n".join([opening, *errors, *([f"The report: {report.resolve()}"] if report else [])]))


def say_warnings(validation: Validation) -> None:
    for line in _digest([finding for finding in validation.findings if finding.severity != "error"]):
        say(line, "yellow")


def _digest(findings: list[Finding]) -> list[str]:
    lines = []
    for code in dict.fromkeys(finding.code for finding in findings):
        alike = [finding for finding in findings if finding.code == code]
        shown = 1 if alike[0].severity == "info" and alike[0].file else SHOWN_PER_CODE
        lines += [f"  {code}: {finding}" for finding in alike[:shown]]
        if len(alike) > shown:
            lines.append(f"  {code}: and {len(alike) - shown} more")
    return lines
