"""Make a fitted probability exact within each value of a column that has too many values to learn."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from fairaudit.arrays import Bools, Floats, Ints
from fairaudit.models.stack import FLOOR

_MANY = 30  # values
_LEARNABLE = 200  # rows per value


def balanced(probabilities: Floats, target: Bools, weights: Floats, categories: Sequence[Ints]) -> Floats:
    """Shift the log odds in each value of the thinly filled `categories`, until its share of `target` is met.

    With a few rows per branch, any model shrinks every branch's effect, and what is left of it would pass for a gap.
    After this, people are in effect compared within their own branch.
    """
    thin, room = [], weights.sum() / 2  # each value costs a row's worth of information
    for codes in categories:
        values = np.count_nonzero(np.bincount(codes))
        if max(_MANY, weights.sum() / _LEARNABLE) <= values <= room:
            thin.append(codes)
            room -= values
    if not thin:
        return probabilities
    scores = logit(probabilities)
    for _ in range(25):
        for codes in thin:
            fitted = expit(scores)
            missed, spread = (np.bincount(codes, weights * w) for w in (target - fitted, fitted * (1 - fitted)))
            step = missed / (spread + 1e-12)
            scores += np.clip(step, -1, 1)[codes]
    return np.clip(expit(scores), FLOOR, 1 - FLOOR)
