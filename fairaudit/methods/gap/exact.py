"""Exact permutation tests within strata, for samples that are too small for any other test (Fisher, 1935)."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.special import comb, gammaln

from fairaudit.core.arrays import Bools, Floats, Ints
from fairaudit.core.compact_arrays import positions_by_code

_MAX_REPORTED_PERMUTATIONS = 1e12  # that are worth telling


@dataclass(frozen=True)
class ExactTest:
    """The result of an exact permutation test."""

    p_value: float  # two-sided
    one_sided: float  # the chance of a result as far out on the same side
    permutations: int | None  # None where they are too many to tell
    is_adverse: bool  # whether the chosen have lower values than chance would give them
    is_of_ages: bool = False  # else the chosen are a class, and the values are what they got


def _distribution_of_sum(values: Ints, people: Ints, chosen: int) -> Floats:
    """Return the probability of each sum 0, 1, 2, … of the values of `chosen` people drawn without replacement."""
    holders, everyone = np.bincount(values, people, 2).astype(np.int64), int(people.sum())
    if len(holders) == 2:
        return np.asarray(stats.hypergeom.pmf(np.arange(min(chosen, holders[1]) + 1), everyone, holders[1], chosen))
    if 2 * chosen > everyone:  # the fewer who are left out settle the sum as well
        left_out = _distribution_of_sum(values, people, everyone - chosen)[: int(values @ people) + 1]
        return np.r_[np.zeros(int(values @ people) + 1 - len(left_out)), left_out[::-1]]
    ways = np.zeros((chosen + 1, chosen * int(values.max()) + 1))  # by how many are drawn so far, and by their sum
    ways[0, 0] = 1
    for value in np.flatnonzero(holders):
        before = ways.copy()
        for drawn in range(1, min(holders[value], chosen) + 1):
            ways[drawn:, drawn * value :] += (
                comb(holders[value], drawn) * before[:-drawn, : ways.shape[1] - drawn * value]
            )
    return np.asarray(ways[chosen] / ways[chosen].sum())


def exact_test(values: Ints, chosen: Bools, people: Ints, strata: Ints) -> ExactTest:
    """Return the exact test of the sum of the `chosen` entries' integer `values`, permuting within each stratum.

    With values of 0 and 1 this is Fisher's test, whose two-sided p-value counts the results no likelier than the one
    observed. With other values, it counts the results at least as far from the mean.
    """
    chances, seen, log_permutations = np.ones(1), 0, 0.0
    for part in positions_by_code(strata, np.arange(len(strata))).values():
        everyone, drawn = int(people[part].sum()), int(people[part] @ chosen[part])
        if 0 < drawn < everyone:
            own = values[part] - values[part].min()
            chances = np.convolve(chances, _distribution_of_sum(own, people[part], drawn))
            seen += int((own * people[part]) @ chosen[part])
            log_permutations += float(_log_binomial(everyone, drawn))
    distances = np.arange(len(chances)) - np.arange(len(chances)) @ chances
    if np.ptp(values) <= 1:
        as_extreme = chances <= chances[seen] * (1 + 1e-7)
    else:
        as_extreme = np.abs(distances) >= abs(distances[seen]) - 1e-7
    is_adverse = bool(distances[seen] < 0)
    one_sided = chances[: seen + 1].sum() if is_adverse else chances[seen:].sum()
    ways = round(float(np.exp(log_permutations))) if log_permutations < np.log(_MAX_REPORTED_PERMUTATIONS) else None
    return ExactTest(min(float(chances[as_extreme].sum()), 1.0), min(float(one_sided), 1.0), ways, is_adverse)


def smallest_attainable_p_values(people: Floats, chosen: Floats, marked: Floats) -> Floats:
    """Return the smallest p-value that a 2 × 2 table with these margins could give (Tarone, 1990)."""
    extremes = (np.minimum(chosen, marked), np.maximum(chosen + marked - people, 0))
    logs = [
        _log_binomial(marked, both) + _log_binomial(people - marked, chosen - both) - _log_binomial(people, chosen)
        for both in extremes
    ]
    return np.asarray(np.exp(np.minimum(*logs)))


def _log_binomial(people: Floats | int, chosen: Floats | int) -> Floats:
    return np.asarray(gammaln(people + 1) - gammaln(chosen + 1) - gammaln(people - chosen + 1))
