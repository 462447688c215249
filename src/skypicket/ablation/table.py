"""A study's results, one row per model."""

from collections.abc import Mapping, Sequence

import numpy as np

from skypicket.ablation.statistics import NOT_JUDGED, margin_of_mean, paired_differences
from skypicket.evaluation.metrics import MEASURES
from skypicket.records import Record

BASELINE = "baseline"
Runs = Mapping[str, Sequence[Record]]  # model → its runs' scores and slices, in seed order


def build_rows(trained: Runs, external: Runs, costs: Mapping[str, Record]) -> list[Record]:
    """The first trained model is the baseline. External runs share no seeds with it, so they get no verdict."""
    rows = [_row(name, runs) | costs.get(name, {}) for name, runs in {**trained, **external}.items()]
    differences = paired_differences([[run["map50"] for run in runs] for runs in trained.values()])
    rows[0]["verdict"] = BASELINE
    for row, difference in zip(rows[1:], differences, strict=False):
        row |= {"difference": difference.mean, "difference_margin": difference.margin, "verdict": difference.verdict}
    for row in rows[len(trained) :]:
        row |= {"difference": row["map50"] - rows[0]["map50"], "verdict": NOT_JUDGED}
    return rows


def _row(name: str, runs: Sequence[Record]) -> Record:
    row: Record = {"model": name, "runs": len(runs), "map50_runs": [run["map50"] for run in runs]}
    for measure in MEASURES:
        values = [run[measure] for run in runs]
        row |= {measure: float(np.mean(values)), f"{measure}_margin": margin_of_mean(values)}
    slices = zip(*(run["slices"] for run in runs), strict=True)
    measured = [alike for alike in slices if alike[0]["map50"] is not None]
    means = {
        f"{alike[0]['group']}: {alike[0]['name']}": float(np.mean([one["map50"] for one in alike]))
        for alike in measured
    }
    return row | {"difference": None, "difference_margin": None, "slices": means}
