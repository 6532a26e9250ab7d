"""A logistic model with a ridge penalty of 1, as scikit-learn's `LogisticRegression` fits it."""

import numpy as np
import scipy.sparse as sp
from scipy import linalg
from scipy.special import logit

from fairaudit.core.arrays import Bools, Floats
from fairaudit.models._kernels import add_to_gram_matrix

_MOST_FOR_NEWTON = 600  # terms
_TOLERANCE = 1e-4  # in log likelihood


def fit_logistic(matrix: sp.csr_matrix, target: Bools, weights: Floats) -> Floats:
    """Return the coefficients and then the intercept. Every row of the matrix must store equally many values."""
    if matrix.shape[1] > _MOST_FOR_NEWTON:
        from sklearn.linear_model import LogisticRegression  # here, as it is slow to load and seldom needed

        model = LogisticRegression(max_iter=2_000).fit(matrix, target, weights)
        return np.r_[model.coef_[0], model.intercept_]
    places, values = (part.reshape(len(target), -1) for part in (matrix.indices.astype(np.uint32), matrix.data))
    width, observed, transposed = matrix.shape[1], target.astype(float), matrix.T
    penalty, coefficients = np.r_[np.ones(width), 0], np.r_[np.zeros(width), logit(np.average(target, weights=weights))]

    def at(trial: Floats) -> tuple[float, Floats]:
        scores = np.clip(matrix @ trial[:-1] + trial[-1], -50, 50)
        odds = np.exp(scores)
        return float(weights @ (np.log(1 + odds) - observed * scores) + penalty @ trial**2 / 2), odds / (1 + odds)

    (loss, fitted), gain, last_gain = at(coefficients), np.inf, np.inf
    for _ in range(60):
        if not (gain < 5 and gain < last_gain / 3):  # near the end, the last curvature is as good
            hessian, curvatures = np.diag(penalty + 1e-10), weights * fitted * (1 - fitted)
            add_to_gram_matrix(places, values, curvatures, hessian)
            hessian[-1] += np.r_[transposed @ curvatures, curvatures.sum()]
            factor = linalg.cho_factor(hessian, lower=True, check_finite=False)
        residuals = weights * (observed - fitted)
        slope = np.r_[transposed @ residuals, residuals.sum()] - penalty * coefficients
        step = linalg.cho_solve(factor, slope, check_finite=False)
        gain, last_gain = float(slope @ step), gain
        if gain < _TOLERANCE:
            return coefficients + step
        while (tried := at(coefficients + step))[0] > loss and np.abs(step).max() > 1e-9:
            step /= 2
        coefficients, (loss, fitted) = coefficients + step, tried
    return coefficients
