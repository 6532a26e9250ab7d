"""What two variables do together, such as a degree that suits one job and not another.

Greedy trees miss that in a small table when neither variable matters on its own.
"""

from itertools import combinations

import numpy as np
from scipy import stats
from scipy.special import expit

from fairaudit.arrays import Bools, Floats, Ints

_MOST_PAIRS = 4
_CHANCE = 0.02  # of taking up a pair where there is none
_RIDGE = 0.3


def pair_effects(levels: Ints, unseen: Ints, scores: Floats, target: Bools, weights: Floats) -> Floats:
    """Log odds to add for the `unseen` rows, from the pairs of columns of `levels` in which `scores` clearly miss."""
    codes = (both := np.vstack([levels, unseen]).T.astype(np.int64)) - both.min(axis=1, keepdims=True)
    sizes, known = codes.max(axis=1) + 1, len(target)
    pairs = [(a, b) for a, b in combinations(np.flatnonzero(sizes > 1), 2) if sizes[a] * sizes[b] <= weights.sum() / 3]
    effects = np.zeros(codes.shape[1])
    for _ in range(min(_MOST_PAIRS, len(pairs))):
        fitted = expit(scores + effects[:known])
        surprise, variance, misses = weights * (target - fitted), weights * fitted * (1 - fitted), []
        for a, b in pairs:
            cell = codes[a, :known] * sizes[b] + codes[b, :known]
            missed, spread = np.bincount(cell, surprise), np.bincount(cell, variance)
            misses.append((np.sum(missed**2 / (spread + _RIDGE)), np.sum(spread / (spread + _RIDGE))))
        chances = stats.chi2.sf(*np.transpose(misses))
        if not chances.min() * len(pairs) < _CHANCE:
            break
        a, b = pairs[chances.argmin()]
        cell, shifts = codes[a] * sizes[b] + codes[b], np.zeros(sizes[a] * sizes[b])
        for _ in range(6):
            fitted = expit(scores + (effects + shifts[cell])[:known])
            missed, spread = (
                np.bincount(cell[:known], weights * w, len(shifts)) for w in (target - fitted, fitted * (1 - fitted))
            )
            shifts += np.clip((missed - _RIDGE * shifts) / (spread + _RIDGE), -2, 2)
        effects += shifts[cell]
    return effects[known:]
