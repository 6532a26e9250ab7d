"""How much worse a group fares: one small regression per group, on the group and those it is compared with."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats
from scipy.optimize import brentq, minimize
from scipy.special import expit
from statsmodels.stats.contingency_tables import Table2x2

from fairaudit.core.arrays import Bools, Floats
from fairaudit.methods.gap.newton import NewtonFit, fit_by_newton
from fairaudit.study.outcome import Outcome
from fairaudit.study.sampling_design import SamplingDesign

_Z = stats.norm.ppf(0.975)
_MAX_LOG_ODDS = 30.0  # log odds beyond any finite finding


@dataclass(frozen=True, eq=False)
class SubgroupSample:
    """The regression data of a subgroup and its comparison group: each entry's outcome, offset and propensity score."""

    sampling_design: SamplingDesign
    outcome: Outcome
    offset: Floats
    propensity_scores: Floats

    @property
    def control_columns(self) -> Floats:
        """Return the regression's control columns: an intercept, and the propensity score unless it is
        nearly constant.
        """
        centred = self.propensity_scores - self.sampling_design.weighted_mean(self.propensity_scores)
        ones = np.ones(len(self.propensity_scores))
        return np.column_stack([ones, centred] if self.sampling_design.weighted_mean(centred**2) > 0.03**2 else [ones])

    def fit(self, regressors: Floats) -> NewtonFit:
        return fit_by_newton(self.outcome, self.outcome.values, self.sampling_design.weights, regressors, self.offset)


def subgroup_gap_in_amount(sample: SubgroupSample, member: Bools, critical_z: float) -> tuple[float, float, float]:
    """Return the members' least-squares gap from everybody else, and an interval of `critical_z` standard errors."""
    design = sample.sampling_design
    outcome = sample.outcome
    regressors = np.column_stack([member, sample.control_columns])
    weighted = regressors * design.weights[:, None]
    inverse = np.linalg.pinv(regressors.T @ weighted, hermitian=True)
    coefficients = inverse @ (weighted.T @ outcome.values)
    influence = regressors @ inverse[0] * (outcome.values - regressors @ coefficients)
    df = max(
        min(design.count_independent_people_or_clusters(member), design.count_independent_people_or_clusters(~member))
        - 1,
        1,
    )
    margin = critical_z * stats.t.ppf(0.975, df) / _Z * np.sqrt(design.sandwich_variance(influence) * (df + 1) / df)
    difference = coefficients[0]
    return float(outcome.measure.gap_in_user_units(difference)), *outcome.measure.interval_in_user_units(
        difference - margin, difference + margin
    )


def odds_ratio(sample: SubgroupSample, member: Bools, critical_z: float) -> tuple[float, float, float]:
    """Return the members' odds ratio for a favourable outcome, and an interval of `critical_z` sandwich errors."""

    def with_ends(log_odds: float, standard_error: float) -> tuple[float, float, float]:
        odds, low, high = np.exp(
            np.clip(log_odds + critical_z * standard_error * np.array([0, -1, 1]), -50, 50)
        ).tolist()
        return odds, low, high

    design = sample.sampling_design
    y = sample.outcome.is_favourable
    offset = sample.offset
    controls = sample.control_columns
    table = np.bincount(2 * member + y, design.weights, 4).reshape(2, 2)
    if design.is_unweighted_and_independent and table.all() and not offset.any():
        counts = Table2x2(table)  # the same model in closed form
        return with_ends(counts.log_oddsratio, counts.log_oddsratio_se)
    if y[member].any() and not y[~member].all():
        fit = sample.fit(regressors := np.column_stack([member, controls]))
        curvature = regressors.T @ (
            regressors * (design.weights * fit.fitted_values * (1 - fit.fitted_values))[:, None]
        )
        influence = regressors @ np.linalg.pinv(curvature, hermitian=True)[0] * (y - fit.fitted_values)
        return with_ends(fit.coefficients[0], np.sqrt(design.sandwich_variance(influence)))

    # All members were refused, or all the others favoured. The estimate is 0, and the likelihood bounds it.
    def profile(log_odds: float) -> Any:
        def deviance(weights: Floats) -> tuple[float, Floats]:
            score = offset + log_odds * member + controls @ weights
            slopes = 2 * design.weights * (expit(score) - y) @ controls
            return 2 * design.weighted_total(np.logaddexp(0, score) - y * score), slopes

        return minimize(deviance, np.zeros(controls.shape[1]), jac=True)

    best = profile(-_MAX_LOG_ODDS)
    bounded = profile(_MAX_LOG_ODDS).fun - best.fun > critical_z**2
    bound = (
        brentq(lambda log_odds: profile(log_odds).fun - best.fun - critical_z**2, -_MAX_LOG_ODDS, _MAX_LOG_ODDS)
        if bounded
        else np.nan
    )
    return 0.0, 0.0, float(np.exp(bound))


def chi_squares_for_subgroup_and_remainder(sample: SubgroupSample, member: Bools, part: Bools) -> tuple[float, float]:
    """Return two likelihood-ratio χ² statistics. The first tests whether `part` of a subgroup fared worse than its
    other members, and the second whether those others were harmed too.

    Each is 0 unless its effect is adverse.
    """
    controls = sample.control_columns
    full = sample.fit(np.column_stack([part, member, controls]))
    without = [sample.fit(np.column_stack([kept, controls])) for kept in (member, part)]
    extra, rest = (
        (full.twice_log_likelihood - fit.twice_log_likelihood) * sample.sampling_design.inverse_design_effect
        if full.coefficients[place] < 0
        else 0.0
        for place, fit in enumerate(without)
    )
    return extra, rest
