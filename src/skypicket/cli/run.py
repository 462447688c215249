"""`skypicket run`, and the command that its DVC stages call."""

import json
from pathlib import Path
from typing import Annotated

import typer

from skypicket.cli.options import Json, Overrides


def run(
    data: Annotated[Path | None, typer.Argument(help="A labelled dataset. Without it, a synthetic sample.")] = None,
    workspace: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the run lives. Default: workspaces/ and the data's name.")
    ] = None,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help="default, sample or paper.")] = None,
    overrides: Overrides = None,
    as_json: Json = False,
) -> None:
    """Validate, train, export, test, register and promote a model."""
    from skypicket.cli.summary import print_summary
    from skypicket.workspace.run import run_pipeline

    outcome = run_pipeline(data, workspace, profile, overrides or [])
    if as_json:
        print(json.dumps(outcome))
    else:
        print_summary(outcome)


def step(name: str, model: str | None = None) -> None:
    """Run one stage of dvc.yaml in the current folder."""
    from skypicket.workspace.stages import run_stage

    run_stage(name, model)
