"""What commands print when they finish."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console

from skypicket.evaluation.metrics import MEASURES
from skypicket.records import Record
from skypicket.release.location import CANDIDATE, CHAMPION, PREVIOUS, WORKSPACES, database_file
from skypicket.reports.alert_summary import describe_alerts
from skypicket.reports.study_table import HEADINGS, describe_study, table_cells
from skypicket.runtime.telemetry import SWITCHES

# By default it starts a dozen more processes, for jobs and users that a workspace does not have.
UI_VARIABLES = SWITCHES["mlflow"] | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
MLFLOW_UI = " ".join([*map("=".join, UI_VARIABLES.items()), "mlflow ui --workers 1 --backend-store-uri"])
out = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)


def print_summary(outcome: Record) -> None:
    name, scores = outcome["name"], outcome["test"]
    out.print()
    print_scores(scores)
    times = [
        f"{each['p50_ms']:.1f} ms a frame on {'this machine' if address == 'local' else address}"
        for address, each in outcome["targets"].items()
    ]
    out.print(", ".join([outcome["model"], f"threshold {scores['threshold']:g}", *times]))
    print_field(outcome["field"])
    out.print(outcome["compression"])
    if outcome["synthetic"]:
        out.print("The data is synthetic, so these figures say nothing about real drones.", style="yellow")
    out.print()
    print_promotion(outcome)
    uri, workspace = outcome["tracking_uri"], shown_path(outcome["workspace"])
    named = os.environ.get("MLFLOW_TRACKING_URI") or workspace in (".", str(WORKSPACES / name))
    detect = f"skypicket detect models:/{name}@champion IMAGES --save DIR"
    out.print(f"  Bundle  {shown_path(outcome['bundle'])}")
    out.print(f"  Report  {shown_path(outcome['report'])}")
    out.print(f"  MLflow  {f'{MLFLOW_UI} {shlex.quote(uri)}' if database_file(uri) else uri}")
    out.print(f"  Try it  {detect if named else f'{detect} --workspace {shlex.quote(workspace)}'}")


def print_field(field: Record | None) -> None:
    if field and field["hours"]:
        out.print(describe_alerts(field))


def print_promotion(outcome: Record) -> None:
    subject = "{name} version {version}".format(**outcome)
    if outcome["promoted"]:
        out.print(f"{subject} is the champion. {outcome['reason']}", style="bold green")
    elif outcome["needs_approval"]:
        out.print(f"{subject} waits for approval. {outcome['reason']}", style="bold yellow")
        out.print("  skypicket promote {name} --version {version} --approve --reason TEXT".format(**outcome))
    else:
        kept = f": version {outcome['champion']} stays the champion" if outcome["champion"] else ""
        out.print(f"{subject} was not promoted{kept}. {outcome['reason']}", style="bold yellow")


def print_status(status: Record) -> None:
    out.print(
        f"{status['name']}: "
        + ", ".join(f"{alias} {status[alias] or 'none'}" for alias in (CHAMPION, PREVIOUS, CANDIDATE))
    )
    versions = [[str(value or "") for value in each.values()] for each in status["versions"]]
    out.print(
        f"\n{plain_table(('Version', 'Status', 'Model', 'Precision', 'mAP50', 'Accepted on', 'Verdict'), versions)}\n"
    )
    for entry in status["audit"]:
        state = "" if entry["state"] == "done" else f" ({entry['state']})"
        out.print("{time}  {action}{0} {1} → {to}  {by}  {reason}".format(state, entry["from"] or "none", **entry))


def print_study(study: Record) -> None:
    out.print(f"\n{plain_table(HEADINGS, table_cells(study['rows']))}\n\n{describe_study(study)}\n")
    out.print(f"  Report  {shown_path(study['report'])}")


def print_scores(scores: Record) -> None:
    rows = [*scores["classes"].items(), ("all", scores)]
    cells = [[name, str(row["boxes"]), *(f"{row[measure]:.3f}" for measure in MEASURES)] for name, row in rows]
    out.print(plain_table((scores["split"].title(), "Boxes", "P", "R", "F1", "mAP50", "mAP50-95"), cells))
    if second := scores.get("second_dataset"):
        out.print(f"On {second['name']}: mAP50 {second['map50']:.3f}, over {', '.join(second['classes'])}")


def plain_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Numbers align right and words left. Unlike rich's tables, it cuts nothing on a narrow terminal."""
    columns = []
    for column in zip(headings, *rows, strict=True):
        gaps = [" " * (max(map(cell_len, column)) - cell_len(cell)) for cell in column]
        words = any(cell[:1].isalpha() for cell in column[1:])
        columns.append([cell + gap if words else gap + cell for cell, gap in zip(column, gaps, strict=True)])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def shown_path(path: str | Path) -> str:
    path = Path(path)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
