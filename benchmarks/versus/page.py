"""The results as a page of the manual, with its plot."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from statistics import mean

import matplotlib
from jinja2 import StrictUndefined, Template
from matplotlib.figure import Figure
from scipy import stats

from skypicket.records import Record
from skypicket.runtime.detections import drone_classes

PAGE, PLOT = "benchmark.md", "benchmark.svg"


def write_page(results: Record, docs: Path) -> None:
    by_model = defaultdict(list)
    for run in results["runs"]:
        by_model[run["model"]].append(run)
    rows = [_row(runs, results["frames"]["ours"]) for runs in by_model.values()]
    fastest_ms = min(results["frames"]["theirs"].values())
    drone = _drone_class(results["baseline"]["test"])
    template = Template(Path(__file__).with_name("page.md.j2").read_text(), undefined=StrictUndefined, trim_blocks=True)
    docs.mkdir(parents=True, exist_ok=True)
    (docs / PAGE).write_text(template.render(rows=rows, fastest_ms=fastest_ms, drone=drone, **results) + "\n")
    yolo11n_ms = min(ms for name, ms in results["frames"]["theirs"].items() if name.startswith("YOLO11n"))
    _plot(rows, (yolo11n_ms, results["baseline"]["test"]["map50"]), docs / PLOT)


def _row(runs: Sequence[Record], frame_ms: dict[str, float]) -> Record:
    drone = _drone_class(runs[0]["test"])
    return {
        "model": runs[0]["model"],
        "seeds": len(runs),
        "minutes": runs[0]["settings"]["minutes"],
        "hardware": runs[0]["hardware"].split(", ")[1],
        "steps": round(mean(run["steps"] for run in runs)),
        "precisions": ", ".join(dict.fromkeys(run["precision"].upper() for run in runs)),
        "val": _estimate([run["val"]["map50"] for run in runs]),
        "test": _estimate([run["test"]["map50"] for run in runs]),
        "strict": _estimate([run["test"]["map50_95"] for run in runs]),
        "drone": _estimate([run["test"]["classes"][drone]["map50"] for run in runs]),
        "each": [run["test"]["map50"] for run in runs],
        "ms": mean(frame_ms[run["bundle"]] for run in runs),
    }


def _drone_class(scores: Record) -> str:
    names: list[str] = list(scores["classes"])
    return names[drone_classes(names)[0]]


def _estimate(values: Sequence[float]) -> str:
    if len(values) == 1:
        return f"{values[0]:.3f}"
    return f"{mean(values):.3f} ± {stats.sem(values) * stats.t.ppf(0.975, len(values) - 1):.3f}"


def _plot(rows: Sequence[Record], baseline: tuple[float, float], path: Path) -> None:
    figure = Figure((7.6, 3.8), layout="constrained")
    axes = figure.subplots()
    points = [(row["model"], row["ms"], row["each"], "#0b63ce") for row in rows]
    points.append(("YOLO11n, by ultralytics", baseline[0], [baseline[1]], "#c2410c"))
    for (name, ms, seeds, colour), marker in zip(points, cycle("osD^v<>P"), strict=False):
        axes.plot([ms] * len(seeds), seeds, "_-", color=colour, alpha=0.5)
        axes.plot(ms, mean(seeds), marker, color=colour, label=name)
    figure.legend(loc="outside right upper", frameon=False)
    axes.set(xlabel="Milliseconds a frame", ylabel="Test mAP50", xlim=(0, 1.05 * axes.get_xlim()[1]))
    axes.margins(y=0.15)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": PLOT}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
