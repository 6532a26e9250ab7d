"""The small regressions of the search for groups. There are hundreds, too many to set up in statsmodels."""

from dataclasses import dataclass

import numpy as np

from fairaudit.arrays import Floats, Outcomes
from fairaudit.study.outcome import Outcome

_CLOSE = 1e-5  # in log likelihood


@dataclass(frozen=True, eq=False)
class Regressed:
    coefficients: Floats
    fitted: Floats
    twice_log_likelihood: float


def regress(kind: Outcome, means: Outcomes, weights: Floats, regressors: Floats, offset: Floats) -> Regressed:
    """By Newton's method. Where a regressor separates the outcomes, it stops at a large coefficient."""
    totals, coefficients = weights * means, np.zeros(regressors.shape[1])
    score = offset.astype(float)
    likelihood = kind.log_likelihood(totals, weights, score)
    for _ in range(40):
        fitted = kind.from_score(score)
        curvature = regressors.T @ (regressors * (weights * kind.slope(fitted))[:, None])
        step = np.linalg.lstsq(curvature, (totals - weights * fitted) @ regressors)[0]
        change = regressors @ step
        while (gain := kind.log_likelihood(totals, weights, score + change) - likelihood) < -_CLOSE / 10:
            step, change = step / 2, change / 2
        coefficients, score, likelihood = coefficients + step, score + change, likelihood + gain
        if gain < _CLOSE:
            break
    return Regressed(coefficients, kind.from_score(score), 2 * likelihood)
