"""Array types and the few array operations that several methods share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Outcomes = Bools | Floats  # the mean outcome of each entry's people
Rows = Ints | Bools | slice  # some rows of an array
Split = tuple[Ints, Ints]  # the rows to train on, and those to test on


def dense_ranks(values: Floats | Ints | Bools) -> tuple[Ints, int]:
    """Return each value's dense rank 0, 1, …, and the number of distinct values.

    Codes in a narrow range need no sorting.
    """
    are_codes = values.dtype.kind != "f" and len(values)
    if are_codes and (high := int(values.max())) - (low := int(values.min())) < 4 * len(values):
        shifted, present = np.subtract(values, low, dtype=np.int64), np.zeros(high - low + 1, bool)
        present[shifted] = True
        return (np.cumsum(present) - 1)[shifted], int(np.count_nonzero(present))
    distinct, ranks = np.unique(values, return_inverse=True)
    return ranks, len(distinct)


def sorted_unique(values: Ints) -> Ints:
    """Return the sorted distinct values. `np.unique` hashes, which is many times slower where most values differ."""
    ordered = np.sort(values)
    return ordered[np.r_[True, ordered[1:] != ordered[:-1]][: len(ordered)]]


def rank_distinct_rows(columns: Iterable[Any], length: int) -> Ints:
    """Number the distinct rows of non-negative integer columns 0, 1, … in dictionary order."""
    key: Ints = np.zeros(length, np.int64)
    span = 1
    for column in columns:
        levels = int(column.max(initial=0)) + 1
        if span * levels >= 2**62:
            key, span = dense_ranks(key)
        key *= levels
        key += column
        span *= levels
    return dense_ranks(key)[0]


def representative_row_of_each_rank(ranks: Ints) -> Ints:
    """Return, for each rank, the position of one row that has it."""
    rows = np.empty(int(ranks.max(initial=-1)) + 1, np.int64)
    rows[ranks] = np.arange(len(ranks))
    return rows


def smallest_exact_float_dtype(weights: Floats | Ints, outcomes: Outcomes) -> type:
    """Return the smallest float type that can hold weighted sums of these outcomes without rounding."""
    return np.float32 if outcomes.dtype == bool and weights.sum() < 2**24 and not np.any(weights % 1) else np.float64


def minority_class_count(mask: Bools, weights: Floats | Ints | None = None) -> int:
    """Return the count, or the total weight, of whichever of True and False is rarer in the mask."""
    return round(np.bincount(mask, weights, minlength=2).min())


def sample_indices(length: int, max_count: int, seed: int) -> Ints:
    """Return a sorted random sample of at most `max_count` of the numbers below `length`."""
    if length <= max_count:
        return np.arange(length)
    return np.sort(np.random.default_rng(seed).choice(length, max_count, replace=False))


def weighted_sample(weights: Floats, max_count: int, seed: int) -> tuple[Ints, Floats]:
    """Return at most `max_count` rows, sampled by weight, and the weights with which they represent all rows."""
    if len(weights) <= max_count or np.ptp(weights) == 0:
        return (rows := sample_indices(len(weights), max_count, seed)), weights[rows]
    drawn = np.random.default_rng(seed).multinomial(max_count, weights / weights.sum())
    return np.flatnonzero(drawn), drawn[drawn > 0].astype(float)


def weighted_median(values: Floats, counts: Ints) -> float:
    """Return the median of `values`, each repeated as often as its count."""
    order = np.argsort(values)
    ends = np.cumsum(counts[order])
    return float(values[order[np.searchsorted(ends, [(ends[-1] - 1) // 2, ends[-1] // 2], side="right")]].mean())


def round_up_to_1_2_5_step(approximate: float) -> float:
    """Return the smallest of 1, 2 and 5 times a power of ten that is at least `approximate`."""
    unit = 10.0 ** np.floor(np.log10(approximate))
    return float(next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= approximate * (1 - 1e-9)))
