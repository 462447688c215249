"""`skypicket ablate`."""

import json
from typing import Annotated

import typer

from skypicket.cli.options import Json, OptionalData, Overrides, Profile, Workspace
from skypicket.config.studies import STUDIES


def ablate(
    study: Annotated[str, typer.Argument(help=f"{', '.join(STUDIES)}, or models joined by commas, baseline first.")],
    data: OptionalData = None,
    workspace: Workspace = None,
    profile: Profile = None,
    overrides: Overrides = None,
    as_json: Json = False,
) -> None:
    """Train models over several seeds, and say which differences are real."""
    from skypicket.cli.summary import print_study
    from skypicket.workspace.run import run_study

    outcome = run_study(study, data, workspace, profile, overrides or [])
    if as_json:
        print(json.dumps(outcome))
    else:
        print_study(outcome)
