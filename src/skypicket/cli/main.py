"""The `skypicket` program."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from skypicket import __version__
from skypicket.cli import ablate, accept, evaluate, explain, kubeflow, models, on_device, registry, run, validate
from skypicket.runtime.errors import report_errors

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
    accept.accept,
    registry.status,
    registry.promote,
    registry.rollback,
):
    app.command()(command)
for handed_over in (on_device.detect, on_device.bench, on_device.pull):
    app.command(context_settings=on_device.UNPARSED)(handed_over)
app.add_typer(kubeflow.app, name="kubeflow")
app.command(hidden=True)(run.step)


@app.callback(invoke_without_command=True)
def options(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        print(__version__)
        raise typer.Exit


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # PyTorch's optimisers load it, and it prints all that is left as leaks
        gc.freeze()


def main() -> None:
    # Importing MLflow or torch makes millions of objects that never die. Scanning them is a third of a short step.
    gc.set_threshold(200_000)
    atexit.register(_skip_last_collection)
    with report_errors():
        app(prog_name="skypicket")
