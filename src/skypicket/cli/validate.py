"""`skypicket validate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from skypicket.cli.options import Json, Overrides, RegistryWorkspace, refuse_output_inside


def validate(
    data: Annotated[Path, typer.Argument(help="A labelled dataset: a folder or a zip.", exists=True)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the findings are written.")],
    against: Annotated[str | None, typer.Option(metavar="MODEL", help="Report drift from this model's data.")] = None,
    overrides: Overrides = None,
    workspace: RegistryWorkspace = None,
    as_json: Json = False,
) -> None:
    """Check a dataset, without training."""
    from skypicket.api import open_model
    from skypicket.config.parsing import with_overrides
    from skypicket.config.settings import Settings
    from skypicket.data.archives import temporary_media
    from skypicket.data.report import stop_if_refused
    from skypicket.progress import say
    from skypicket.reports.data_report import report_on_data
    from skypicket.reports.files import REPORT

    refuse_output_inside(data, out)
    settings = with_overrides(Settings(), overrides or [], ("data", "train.image_size")).validation
    champion = open_model(against, workspace) if against else None
    validation, record = report_on_data(data.resolve().name, data, settings, champion, temporary_media(), out)
    if as_json:
        print(json.dumps(record | {"report": str(out.resolve() / REPORT)}))
    stop_if_refused(validation, out / REPORT)
    say(f"The report: {out / REPORT}")
