"""How much worse a group fares: one small logistic model per group, on the group and those it is compared with."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats
from scipy.optimize import brentq, minimize
from scipy.special import expit
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.stats.contingency_tables import Table2x2

from fairaudit.arrays import Bools, Floats

_Z = stats.norm.ppf(0.975)
_FAR = 30.0  # log odds beyond any finite finding


@dataclass(frozen=True)
class Effect:
    """The odds ratio is of a favourable outcome, so under 1 is worse."""

    comparable_rate: float
    odds_ratio: float
    low: float
    high: float


def _fit(y: Bools, design: Floats, offset: Floats, **options: str) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return GLM(y.astype(float), design, Binomial(), offset=offset).fit(maxiter=50, tol=1e-6, **options)


def _controls(e: Floats) -> Floats:
    """The intercept, and e(x) where it varies by more than the folds make it."""
    return np.column_stack([np.ones(len(e)), e - e.mean()]) if e.std() > 0.03 else np.ones((len(e), 1))


def effect(y: Bools, member: Bools, offset: Floats, e: Floats) -> Effect:
    if not offset.any() and (table := np.bincount(2 * member + y, minlength=4).reshape(2, 2)).all():
        counts = Table2x2(table)  # the same model in closed form
        return Effect(float(y[~member].mean()), float(counts.oddsratio), *map(float, counts.oddsratio_confint()))
    controls = _controls(e)
    if y[member].any() and not y[~member].all():
        fit = _fit(y, np.column_stack([member, controls]), offset, cov_type="HC0")
        estimate, margin = fit.params[0], _Z * fit.bse[0]
        comparable = expit(offset + controls @ fit.params[1:])[member].mean()
        return Effect(
            float(comparable), *map(float, np.exp(np.clip(estimate + np.array([0, -margin, margin]), -50, 50)))
        )

    # All members were refused, or all the others favoured. The estimate is 0, and the likelihood bounds it.
    def profile(log_odds: float) -> Any:
        def deviance(weights: Floats) -> tuple[float, Floats]:
            score = offset + log_odds * member + controls @ weights
            return 2 * float(np.sum(np.logaddexp(0, score) - y * score)), 2 * (expit(score) - y) @ controls

        return minimize(deviance, np.zeros(controls.shape[1]), jac=True)

    best = profile(-_FAR)
    bounded = profile(_FAR).fun - best.fun > _Z**2
    bound = brentq(lambda log_odds: profile(log_odds).fun - best.fun - _Z**2, -_FAR, _FAR) if bounded else np.nan
    return Effect(float(expit(offset + controls @ best.x)[member].mean()), 0.0, 0.0, float(np.exp(bound)))


def extra_disadvantage(y: Bools, member: Bools, part: Bools, offset: Floats, e: Floats) -> tuple[float, float]:
    """Two χ², each 0 unless adverse: for `part` faring worse than the other members, and for those others at all."""
    controls = _controls(e)
    full = _fit(y, np.column_stack([part, member, controls]), offset)
    without = [_fit(y, np.column_stack([kept, controls]), offset) for kept in (member, part)]
    extra, rest = (float(fit.deviance - full.deviance) * (full.params[place] < 0) for place, fit in enumerate(without))
    return extra, rest
