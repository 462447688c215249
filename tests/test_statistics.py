import numpy as np
import pytest
from scipy import stats

from skypicket.ablation.statistics import BETTER, UNCLEAR, WORSE, margin_of_mean, paired_differences

TRIALS = 4000
NOISES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "heavy-tailed": lambda rng, shape: rng.standard_t(3, shape),
    "one unstable variant": lambda rng, shape: rng.normal(size=shape) * np.r_[np.ones(shape[0] - 1), 3][:, None],
}


def verdicts(shape, noise, gain=0):
    """The last variant is truly better by `gain` standard deviations. Each seed also moves all variants alike."""
    rng = np.random.default_rng(0)
    for _ in range(TRIALS):
        table = noise(rng, shape) + rng.normal(0, 2, shape[1])
        table[-1] += gain
        yield [difference.verdict for difference in paired_differences(table)]


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("shape", [(2, 3), (4, 3), (9, 3), (9, 5)])
def test_a_table_of_equals_claims_a_difference_at_most_one_time_in_twenty(shape, noise):
    assert np.mean([set(row) != {UNCLEAR} for row in verdicts(shape, NOISES[noise])]) <= 0.05


@pytest.mark.parametrize("shape", [(4, 3), (9, 3)])
@pytest.mark.parametrize(("gain", "verdict"), [(5, BETTER), (-5, WORSE)])
def test_a_difference_of_five_deviations_is_found(shape, gain, verdict):
    assert np.mean([row[-1] == verdict for row in verdicts(shape, NOISES["normal"], gain)]) >= 0.8


def test_the_documented_limit_for_a_baseline_far_noisier_than_every_variant():
    def noise(rng, shape):
        return rng.normal(size=shape) * np.r_[3, np.ones(shape[0] - 1)][:, None]

    assert np.mean([set(row) != {UNCLEAR} for row in verdicts((9, 3), noise)]) == pytest.approx(0.10, abs=0.01)


def test_the_interval_of_a_mean_is_students():
    values = [0.61, 0.58, 0.66]
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert margin_of_mean(values) == pytest.approx((high - low) / 2)


def test_one_seed_gives_no_interval_and_no_claim():
    [difference] = paired_differences([[0.1], [0.9]])
    assert (difference.margin, difference.verdict, margin_of_mean([0.1])) == (None, "not judged", None)
