import numpy as np
import pytest
from scipy import stats

from webclust.evaluation import disjoint_halves, interval
from webclust.evaluation.intervals import Estimate, average, estimate


def test_an_average_of_two_has_welchs_interval():
    first, second = [0.1, 0.5, 0.3, 0.9], [0.2, 0.25, 0.22]
    welch = stats.ttest_ind(first, np.negative(second), equal_var=False)
    mean = average([estimate(first), estimate(second)])
    assert mean.dof == pytest.approx(welch.df)
    assert mean.bounds() == pytest.approx(np.divide(welch.confidence_interval(), 2))


def test_an_average_of_exact_values_is_exact():
    assert average([Estimate(1, 0, 3), Estimate(2, 0, 3)]).bounds() == (1.5, 1.5)


def test_halves_are_disjoint_and_respect_strata_and_groups():
    groups = np.arange(60) // 3
    strata = groups < 4
    pairs = disjoint_halves(60, 5, seed=1, strata=strata, groups=groups)
    for first, second in pairs:
        assert sorted([*first, *second]) == list(range(60))
        assert not set(groups[first]) & set(groups[second])
        assert strata[first].sum() == strata[second].sum() == 6
    assert len({tuple(first) for first, _ in pairs}) == 5


def simulate(seed_noise):
    """The coverage and mean width of both designs, at 16 halves each, where the true effect is 0."""
    random = np.random.default_rng(0)
    found = {"pairs": [], "overlapping": []}
    for _ in range(1500):
        shuffled = random.permuted(np.tile(random.normal(0, 0.3, 100), (16, 1)), axis=1)
        halves = shuffled.reshape(16, 2, 50).mean(axis=2) + random.normal(0, seed_noise, (16, 2))
        found["pairs"].append(interval(halves[:8]))
        found["overlapping"].append(interval(halves[:, 0], share=0.5))
    ends = {name: np.array(rows)[:, 1:] for name, rows in found.items()}
    return {name: (np.mean(own[:, 0] * own[:, 1] < 0), np.diff(own).mean()) for name, own in ends.items()}


@pytest.mark.parametrize("seed_noise", [0, 0.1])
def test_both_designs_cover_and_pairs_are_narrower_where_runs_are_noisy(seed_noise):
    found = simulate(seed_noise)
    assert min(coverage for coverage, _ in found.values()) > 0.935
    assert found["pairs"][1] < (0.85 if seed_noise else 1.1) * found["overlapping"][1]
