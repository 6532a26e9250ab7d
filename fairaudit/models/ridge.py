"""Ridge regressions on one sparse design matrix, as scikit-learn's `Ridge` fits them."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from scipy import linalg

from fairaudit.core.arrays import Floats
from fairaudit.models._kernels import add_to_gram_matrix

_MOST_FOR_CHOLESKY = 200  # terms; beyond that, conjugate gradients are quicker


def fit_ridges(matrix: sp.csr_matrix, values: Floats, weights: Floats, penalties: Sequence[float]) -> list[Floats]:
    """Return, for each penalty, the coefficients and then the intercept. Every row must store equally many values.

    All the penalties share one XᵀWX. On a small table, `Ridge` spends most of its time checking its input.
    """
    width = matrix.shape[1]
    if width > _MOST_FOR_CHOLESKY:
        from sklearn.linear_model import Ridge  # here, as it is slow to load and seldom needed

        models = (Ridge(penalty, solver="sparse_cg", tol=1e-5).fit(matrix, values, weights) for penalty in penalties)
        return [np.r_[model.coef_, model.intercept_] for model in models]
    columns, entries = (part.reshape(len(values), -1) for part in (matrix.indices.astype(np.uint32), matrix.data))
    weights = np.array(weights, float)
    transposed = matrix.T
    gram = np.zeros((width + 1, width + 1))
    add_to_gram_matrix(columns, entries, weights, gram)
    gram[-1] = np.append(transposed @ weights, weights.sum())
    moments, is_penalised = np.append(transposed @ (weights * values), weights @ values), np.append(np.ones(width), 0)
    factors = (
        linalg.cho_factor(gram + np.diag(one * is_penalised), lower=True, check_finite=False) for one in penalties
    )
    return [linalg.cho_solve(factor, moments, check_finite=False) for factor in factors]
