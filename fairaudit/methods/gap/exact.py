"""An exact test for a table too small for any other: every way to deal out the refusals within each situation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import comb, prod

import numpy as np

from fairaudit.core.arrays import Bools, Ints

MOST_PEOPLE = 100


@dataclass(frozen=True)
class Exact:
    """Of all the `ways`, `as_extreme` give the refused at least as uneven a mean of some value (Fisher, 1935)."""

    ways: int
    as_extreme: int
    refused: float  # their mean
    others: float
    p_value: float


def _sums(values: Sequence[int], chosen: int) -> Counter[int]:
    """How many choices of so many of the values have each sum."""
    by_size = [Counter({0: 1}), *(Counter[int]() for _ in range(chosen))]
    for value in values:
        for size in range(chosen, 0, -1):
            by_size[size].update({total + value: ways for total, ways in by_size[size - 1].items()})
    return by_size[chosen]


def exact_test(values: Ints, refused: Bools, strata: Ints, one_sided: bool) -> Exact:
    """One-sided, it asks whether the refused have higher values. Otherwise the smaller tail is doubled."""
    sums, parts = Counter({0: 1}), [strata == stratum for stratum in np.unique(strata)]
    for part in parts:
        before, sums = sums, Counter()
        for added, more in _sums(values[part].tolist(), int(refused[part].sum())).items():
            sums.update({total + added: ways * more for total, ways in before.items()})
    seen, ways = int(values[refused].sum()), prod(comb(int(part.sum()), int(refused[part].sum())) for part in parts)
    upper = sum(count for total, count in sums.items() if total >= seen)
    lower = ways - upper + sums[seen]
    extreme = upper if one_sided else min(2 * min(upper, lower), ways)
    return Exact(ways, extreme, float(values[refused].mean()), float(values[~refused].mean()), extreme / ways)
