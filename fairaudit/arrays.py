"""Array types and the few array operations that several methods share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def joint_rank(columns: Iterable[Any], length: int) -> Ints:
    """Number the distinct rows of non-negative integer columns 0, 1, … in dictionary order."""
    key = np.zeros(length, np.int64)
    span = 1
    for column in columns:
        levels = int(column.max(initial=0)) + 1
        if span * levels >= 2**62:
            key = np.unique(key, return_inverse=True)[1]
            span = int(key.max()) + 1
        key = key * levels + column
        span *= levels
    return np.unique(key, return_inverse=True)[1]


def one_row_each(ranks: Ints) -> Ints:
    """For each rank, the position of one row that has it."""
    rows = np.empty(int(ranks.max(initial=-1)) + 1, np.int64)
    rows[ranks] = np.arange(len(ranks))
    return rows


def rarer(mask: Bools) -> int:
    """How many rows there are of the rarer kind."""
    true = int(np.count_nonzero(mask))
    return min(true, len(mask) - true)


def sample(rows: Ints, most: int, seed: int) -> Ints:
    """At most `most` of `rows`, drawn at random and kept in order."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))
