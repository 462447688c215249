"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. May be given many times.")
]
Model = Annotated[str, typer.Argument(help="A bundle folder, models:/NAME@ALIAS or models:/NAME/VERSION.")]
RegistryWorkspace = Annotated[
    Path | None,
    typer.Option(
        "--workspace", metavar="DIR", help="The workspace whose registry holds MODEL. Default: workspaces/NAME."
    ),
]
