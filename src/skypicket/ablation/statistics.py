"""Intervals and verdicts from a few seeds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

ALPHA = 0.05
BETTER, WORSE, UNCLEAR, NOT_JUDGED = "better", "worse", "not distinguishable", "not judged"


@dataclass(frozen=True)
class Difference:
    mean: float
    margin: float | None  # half-width of the interval, widened for the number of comparisons

    @property
    def verdict(self) -> str:
        if self.margin is None:
            return NOT_JUDGED
        if abs(self.mean) <= self.margin:
            return UNCLEAR
        return BETTER if self.mean > 0 else WORSE


def margin_of_mean(values: ArrayLike) -> float | None:
    """Half-width of Student's 95% interval. One value gives none."""
    values = np.asarray(values, float)
    if len(values) < 2:
        return None
    return float(stats.t.ppf(1 - ALPHA / 2, len(values) - 1) * stats.sem(values))


def paired_differences(scores: ArrayLike) -> list[Difference]:
    """Each later row of a (variants, seeds) table against the first, with Bonferroni's allowance for their number.

    Three seeds say little about one pair's noise, so it is pooled over the table, as in a randomised-block analysis.
    A pair that is noisier than the pool keeps its own figure, so that an unstable variant cannot win by luck.
    """
    table = np.asarray(scores, float)
    differences = table[1:] - table[0]
    comparisons, seeds = differences.shape
    if seeds < 2 or not comparisons:
        return [Difference(float(row.mean()), None) for row in differences]
    residuals = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()
    freedom = comparisons * (seeds - 1)
    variances = np.maximum(2 * (residuals**2).sum() / freedom, differences.var(axis=1, ddof=1))
    # A little under 5%, which leaves room for noise that is unequal between variants or not quite normal.
    critical = stats.t.ppf(1 - 0.8 * ALPHA / (2 * comparisons), freedom)
    margins = critical * np.sqrt(variances / seeds)
    return [Difference(float(row.mean()), float(margin)) for row, margin in zip(differences, margins, strict=True)]
