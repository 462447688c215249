"""`skypicket evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from skypicket.cli.options import Json, Model, Overrides, RegistryWorkspace, refuse_output_inside


def evaluate(
    model: Model,
    data: Annotated[Path, typer.Argument(help="A labelled dataset.", exists=True)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the scores and the report are written.")],
    split: Annotated[
        Literal["train", "val", "valid", "test"] | None, typer.Option(help="Default: test, else val, else train.")
    ] = None,
    overrides: Overrides = None,
    workspace: RegistryWorkspace = None,
    as_json: Json = False,
) -> None:
    """Score a model on any dataset, and write its report."""
    from skypicket.api import open_model
    from skypicket.cli import summary
    from skypicket.config.parsing import with_overrides
    from skypicket.config.settings import Settings
    from skypicket.data.for_scoring import read_for_scoring
    from skypicket.reports.bundle_report import report_on_bundle
    from skypicket.reports.files import REPORT

    refuse_output_inside(data, out)
    settings = with_overrides(Settings(), overrides or [], ("evaluate", "data"))
    bundle = open_model(model, workspace)
    split = "val" if split == "valid" else split  # Roboflow's name
    dataset, scored_split = read_for_scoring(data, settings.data, split)
    scores = report_on_bundle(
        bundle, dataset, scored_split, settings.evaluate, out, with_seen=split in ("train", "val")
    )
    if as_json:
        print(json.dumps(scores | {"report": str(out.resolve() / REPORT)}))
    else:
        summary.print_scores(scores)
        summary.out.print(f"Report  {out / REPORT}")
