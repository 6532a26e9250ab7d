"""Interactions between two variables, such as a degree that suits one job and not another.

Greedy trees miss that in a small table when neither variable matters on its own.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats
from scipy.special import expit

from fairaudit.core.arrays import Bools, Floats, Ints

_MOST_PAIRS = 4
_FALSE_POSITIVE_RATE = 0.02  # of taking up a pair where there is none
_RIDGE = 0.3


@dataclass(frozen=True, eq=False)
class Interaction:
    """An interaction term: the log odds to add for each combination of the levels of two columns."""

    first_column: int
    second_column: int
    log_odds_shifts: Floats

    def log_odds_shift_by_row(self, levels: Ints) -> Floats:
        return self.log_odds_shifts[levels[:, self.first_column], levels[:, self.second_column]]


def find_interactions(levels: Ints, sizes: Ints, scores: Floats, target: Bools, weights: Floats) -> list[Interaction]:
    """Return the interactions between columns of `levels` that the log odds `scores` clearly miss.

    `sizes` has each column's number of levels.
    """
    codes, found = levels.T.astype(np.int64), []
    pairs = [(a, b) for a, b in combinations(np.flatnonzero(sizes > 1), 2) if sizes[a] * sizes[b] <= weights.sum() / 3]

    def per_row(log_odds: Floats) -> tuple[Floats, Floats]:
        """Return each row's weighted residual and its variance."""
        fitted = expit(log_odds)
        return weights * (target - fitted), weights * fitted * (1 - fitted)

    for _ in range(min(_MOST_PAIRS, len(pairs))):
        parts, chi_squares = per_row(scores), []
        for a, b in pairs:
            cell = codes[a] * sizes[b] + codes[b]
            residuals, spread = (np.bincount(cell, part) for part in parts)
            chi_squares.append((np.sum(residuals**2 / (spread + _RIDGE)), np.sum(spread / (spread + _RIDGE))))
        chances = stats.chi2.sf(*np.transpose(chi_squares))
        if not chances.min() * len(pairs) < _FALSE_POSITIVE_RATE:
            break
        a, b = pairs[chances.argmin()]
        cell, shifts = codes[a] * sizes[b] + codes[b], np.zeros(sizes[a] * sizes[b])
        for _ in range(6):
            residuals, spread = (np.bincount(cell, part, len(shifts)) for part in per_row(scores + shifts[cell]))
            shifts += np.clip((residuals - _RIDGE * shifts) / (spread + _RIDGE), -2, 2)
        scores = scores + shifts[cell]
        found.append(Interaction(a, b, shifts.reshape(sizes[a], sizes[b])))
    return found
