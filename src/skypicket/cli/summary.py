"""The closing summary of a run."""

import os
import shlex
from pathlib import Path

from rich.console import Console
from rich.table import Table

from skypicket.evaluation.metrics import MEASURES
from skypicket.records import Record
from skypicket.release.location import WORKSPACES, database_file

out = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)


def print_summary(outcome: Record) -> None:
    name, version, scores = outcome["name"], outcome["version"], outcome["test"]
    out.print()
    out.print(score_table(scores))
    out.print(
        f"{outcome['model']}, threshold {scores['threshold']:g}, {outcome['frame_ms']:.1f} ms a frame on this machine"
    )
    if outcome["synthetic"]:
        out.print("The data is synthetic, so these figures say nothing about real drones.", style="yellow")
    out.print()
    if outcome["promoted"]:
        out.print(f"{name} version {version} is the champion. {outcome['reason']}", style="bold green")
    else:
        kept = f"version {outcome['champion']} stays the champion"
        out.print(f"{name} version {version} was not promoted: {kept}. {outcome['reason']}", style="bold yellow")
    uri, workspace = outcome["tracking_uri"], shown_path(outcome["workspace"])
    named = os.environ.get("MLFLOW_TRACKING_URI") or workspace in (".", str(WORKSPACES / name))
    detect = f"skypicket detect models:/{name}@champion IMAGES --save DIR"
    out.print(f"  Bundle  {shown_path(outcome['bundle'])}")
    out.print(f"  Report  {shown_path(outcome['report'])}")
    out.print(f"  MLflow  {f'mlflow ui --backend-store-uri {shlex.quote(uri)}' if database_file(uri) else uri}")
    out.print(f"  Try it  {detect if named else f'{detect} --workspace {shlex.quote(workspace)}'}")


def score_table(scores: Record) -> Table:
    table = Table("Test", box=None, pad_edge=False)
    for heading in ("Boxes", "P", "R", "F1", "mAP50", "mAP50-95"):
        table.add_column(heading, justify="right")
    for name, row in [*scores["classes"].items(), ("all", scores)]:
        table.add_row(name, str(row["boxes"]), *(f"{row[measure]:.3f}" for measure in MEASURES))
    return table


def shown_path(path: str | Path) -> str:
    path = Path(path)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
