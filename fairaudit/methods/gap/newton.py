"""Fit regressions by Newton's method.

For thousands of small fits, this is faster than setting each up in statsmodels.
"""

from dataclasses import dataclass

import numpy as np

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Floats, Outcomes
from fairaudit.study.outcome import Outcome


@dataclass(frozen=True, eq=False)
class NewtonFit:
    """The coefficients, fitted values and likelihood of one regression."""

    coefficients: Floats
    fitted_values: Floats
    twice_log_likelihood: float


def weighted_gram_matrix(matrix: Floats, weights: Floats) -> Floats:
    """Return XᵀWX, computed in blocks so that no weighted copy of X is needed."""
    roots = np.sqrt(weights)[:, None]
    blocks = (matrix[rows] * roots[rows] for rows in long_tasks.consecutive_slices(len(matrix), 8_192))
    return sum((block.T @ block for block in blocks), np.zeros((matrix.shape[1],) * 2))


def fit_by_newton(
    kind: Outcome, means: Outcomes, weights: Floats, regressors: Floats, offset: Floats, tolerance: float = 1e-5
) -> NewtonFit:
    """Fit a regression by Newton's method, until a step gains less than `tolerance` in log likelihood.

    A regressor that separates the outcomes ends with a very large coefficient.
    """
    totals, coefficients = weights * means, np.zeros(regressors.shape[1])
    score = offset.astype(float)
    likelihood = kind.log_likelihood(totals, weights, score)
    for _ in range(40):
        fitted = kind.inverse_link(score)
        curvature = weighted_gram_matrix(regressors, weights * kind.inverse_link_derivative(fitted))
        step = np.linalg.lstsq(curvature, (totals - weights * fitted) @ regressors)[0]
        change = regressors @ step
        while (gain := kind.log_likelihood(totals, weights, score + change) - likelihood) < -1e-6:
            step, change = step / 2, change / 2
        coefficients, score, likelihood = coefficients + step, score + change, likelihood + gain
        if gain < tolerance:
            break
    return NewtonFit(coefficients, kind.inverse_link(score), 2 * likelihood)
