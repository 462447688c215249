"""The `skypicket` program."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from skypicket import __version__
from skypicket.cli import ablate, detect, evaluate, explain, models, run, validate
from skypicket.runtime.errors import SkypicketError

app = typer.Typer(
    help="Train, test and release small drone detectors.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    run.run,
    validate.validate,
    models.models,
    ablate.ablate,
    evaluate.evaluate,
    explain.explain,
    detect.detect,
):
    app.command()(command)
app.command(hidden=True)(run.step)


@app.callback(invoke_without_command=True)
def options(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        print(__version__)
        raise typer.Exit


def main() -> None:
    # Importing MLflow or torch makes millions of objects that never die. Scanning them is a third of a short step.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="skypicket")
    except SkypicketError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        if error.errno is None:
            raise
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}.", 1)


def _fail(message: str, exit_code: int) -> None:
    if message:
        print(f"Error: {message}", file=sys.stderr)
    sys.exit(exit_code)
