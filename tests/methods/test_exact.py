"""The exact tests, against counting every way by brute force and against SciPy."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from fairaudit.methods.gap.exact import exact_test


def sums_of_every_way(values, chosen, strata):
    within = (
        [sum(some) for some in combinations(values[strata == one], chosen[strata == one].sum())] for one in set(strata)
    )
    return np.array([sum(parts) for parts in product(*within)])


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("levels", [2, 30])
def test_every_way_is_counted_once(seed, levels):
    rng = np.random.default_rng(seed)
    values, strata = rng.integers(levels, size=13), np.arange(13) % 2
    chosen = rng.permutation(13) < rng.integers(3, 11)
    sums, seen = sums_of_every_way(values, chosen, strata), values[chosen].sum()
    exact = exact_test(values, chosen, np.ones(13, int), strata)
    if levels == 2:
        as_extreme = np.bincount(sums)[sums] <= (sums == seen).sum()
    else:
        as_extreme = np.abs(sums - sums.mean()) >= abs(seen - sums.mean()) - 1e-9
    assert exact.permutations == len(sums) and exact.p_value == pytest.approx(as_extreme.mean())
    assert exact.one_sided == pytest.approx((sums <= seen).mean() if exact.is_adverse else (sums >= seen).mean())


@pytest.mark.parametrize("people", [(0, 9, 991, 0), (2, 7, 150, 41), (5, 1, 12, 30)])
def test_in_one_situation_it_is_fishers_test(people):
    exact = exact_test(np.array([1, 0, 1, 0]), np.array([True, True, False, False]), np.array(people), np.zeros(4, int))
    assert exact.p_value == pytest.approx(stats.fisher_exact(np.reshape(people, (2, 2))).pvalue)
