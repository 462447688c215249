"""`skypicket validate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from skypicket.cli.options import Json, Overrides
from skypicket.runtime.errors import UsageError


def validate(
    data: Annotated[Path, typer.Argument(help="A labelled dataset.", exists=True)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the findings are written.")],
    overrides: Overrides = None,
    as_json: Json = False,
) -> None:
    """Check a dataset, without training."""
    from skypicket.config.parsing import with_overrides
    from skypicket.config.settings import Settings
    from skypicket.data.report import stop_if_refused, write_validation
    from skypicket.data.validation import validate_dataset

    root = data if data.is_dir() else data.parent
    if out.resolve().is_relative_to(root.resolve()):
        raise UsageError(f"{out} lies inside the data, which is never written to. Give another --out.")
    validation = validate_dataset(data, with_overrides(Settings(), overrides or []).data)
    record = write_validation(validation, out)
    if as_json:
        print(json.dumps(record))
    stop_if_refused(validation, out)
