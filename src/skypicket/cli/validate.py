"""`skypicket validate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from skypicket.cli.options import Json, Overrides, refuse_output_inside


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

    refuse_output_inside(data, out)
    validation = validate_dataset(data, with_overrides(Settings(), overrides or [], ("data",)).data)
    record = write_validation(validation, out)
    if as_json:
        print(json.dumps(record))
    stop_if_refused(validation, out)
