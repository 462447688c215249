"""Charts of scores."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from skypicket.evaluation.metrics import RECALL_POINTS, Ranking
from skypicket.records import Record
from skypicket.reports.drawing import NEUTRAL, drawing, label
from skypicket.runtime.images import Ints

VERDICT_COLOURS = {"better": "#007a5a", "worse": "#c2410c"}


def pr_chart(rankings: dict[str, Ranking], threshold: float) -> str:
    with drawing(5.4, 4.4) as chart:
        lines = []
        for ranking in rankings.values():
            lines += chart.axes.plot(RECALL_POINTS, ranking.precision_curve())
            shipped = ranking.at(threshold)
            chart.axes.plot(shipped["recall"], shipped["precision"], "o", color=lines[-1].get_color())
        chart.axes.legend(lines, [f" {label(name)}" for name in rankings], loc="lower left", frameon=False)
        chart.axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
    return chart.uri


def confusion_chart(counts: Ints, classes: Sequence[str]) -> str:
    names = [*map(label, classes), "background"]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    side = max(4.4, 0.45 * len(names))
    with drawing(side + 1, side) as chart:
        chart.axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), count in np.ndenumerate(counts):
            if count:
                colour = "white" if shares[row, column] > 0.55 else "black"
                chart.axes.text(column + 0.5, row + 0.5, str(count), ha="center", va="center", color=colour)
        chart.axes.set_xticks(np.arange(len(names)) + 0.5, names, rotation=30, ha="right")
        chart.axes.set_yticks(np.arange(len(names)) + 0.5, names)
        chart.axes.set(xlabel="Detected as", ylabel="Labelled as", ylim=(len(names), 0))
    return chart.uri


def difference_chart(rows: Sequence[Record]) -> str:
    """Each model's difference from the baseline, the first row, with its interval and its seeds."""
    with drawing(5.6, max(3.6, 0.9 + 0.4 * len(rows))) as chart:
        for place, row in enumerate(rows[1:]):
            colour, margin = VERDICT_COLOURS.get(row["verdict"], NEUTRAL), row["difference_margin"]
            chart.axes.errorbar(
                100 * row["difference"], place, xerr=margin and 100 * margin, fmt="o", color=colour, capsize=3
            )
            if margin is not None:
                seeds = 100 * np.subtract(row["map50_runs"], rows[0]["map50_runs"])
                chart.axes.plot(seeds, np.full(len(seeds), place), "|", color=colour, alpha=0.6, markersize=12)
        chart.axes.axvline(0, color="black", linewidth=0.8)
        chart.axes.set_yticks(range(len(rows) - 1), [label(row["model"]) for row in rows[1:]])
        chart.axes.set(xlabel=f"mAP50 points against {label(rows[0]['model'])}", ylim=(max(len(rows) - 1.5, 0.5), -0.5))
    return chart.uri


def latency_chart(rows: Sequence[Record]) -> str:
    timed = [row for row in rows if "frame_ms" in row]
    with drawing(5.6, max(3.6, 0.9 + 0.4 * len(rows))) as chart:
        for row, marker in zip(timed, cycle("osD^v<>PX*p"), strict=False):
            margin = row["map50_margin"] and 100 * row["map50_margin"]
            chart.axes.errorbar(
                row["frame_ms"], 100 * row["map50"], margin, fmt=marker, elinewidth=0.8, label=label(row["model"])
            )
        chart.axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        chart.axes.set_xlim(0, 1.05 * chart.axes.get_xlim()[1])
        chart.axes.set(xlabel="Milliseconds a frame", ylabel="mAP50 (%)", ylim=np.clip(chart.axes.get_ylim(), 0, 100))
    return chart.uri
