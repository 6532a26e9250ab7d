"""The like-for-like gaps of single categories, corrected for their number, and whether the categories differ at all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from scipy import stats

from fairaudit.core.arrays import Floats
from fairaudit.methods.gap.balance import FixedEffects
from fairaudit.methods.gap.baseline import MIN_ROWS_PER_PROFILE, NuisanceModels
from fairaudit.methods.gap.estimate import like_for_like_gap
from fairaudit.methods.gap.linear import LeastSquares
from fairaudit.methods.gap.results import Gap, holm_corrected
from fairaudit.study.classes import Category

_MOST_CELLS = 60


@dataclass(frozen=True)
class JointTest:
    """The joint test that no categories differ, given the context variables.

    Its figures are NaN if that cannot be tested.
    """

    statistic: float  # χ²
    df: int
    p_value: float

    @property
    def is_significant(self) -> bool:
        """Return whether the categories differ at the 5% level."""
        return self.p_value < 0.05


def category_gaps(models: NuisanceModels, categories: Sequence[Category]) -> dict[Category, Gap]:
    """Return each category's gap against the reference class, with Holm's (1979) correction."""
    gaps = {category: like_for_like_gap(models, models.contrast(category)) for category in categories}
    single = [one for one in categories if models.contrast(one) is not models.whole_class_contrast]
    return gaps | dict(zip(single, holm_corrected([gaps[one] for one in single]), strict=True))


def _category_residuals(models: NuisanceModels, least_squares: LeastSquares, categories: Sequence[Category]) -> Floats:
    """Return the residuals, given the context variables, of an indicator for each large combination of the sensitive
    columns.

    The largest combination and the smallest ones form the base level.
    """
    study, entries = least_squares.study, least_squares.entries
    weights, sizes = (
        study.sampling_design.weights,
        np.bincount(study.trait_combination_codes, study.sampling_design.people_per_entry),
    )
    largest = np.argsort(-sizes, kind="stable")[1 : min(_MOST_CELLS, int(np.count_nonzero(sizes)))]
    residuals = least_squares.residuals((study.trait_combination_codes[:, None] == largest).astype(float))
    contrasts = [models.whole_class_contrast, *map(models.contrast, categories)]
    absorbed = dict.fromkeys(part for contrast in contrasts for part in contrast.fixed_effect_sets)
    cells = [FixedEffects.from_variables(part, entries).cell_codes for part in absorbed]
    if models.context_profile_codes.max() < study.sampling_design.independent_unit_count() / MIN_ROWS_PER_PROFILE:
        cells = [models.context_profile_codes[entries]]
    for cell in cells:
        inside = sp.csr_array((weights, (cell, np.arange(len(cell)))))
        residuals -= (inside @ residuals / np.maximum(inside.sum(axis=1), 1e-300)[:, None])[cell]
    return residuals


def joint_test(models: NuisanceModels, least_squares: LeastSquares, categories: Sequence[Category]) -> JointTest:
    """Return a score test across all combinations of the sensitive columns. With only two, it is the gap's own test."""
    pooled, outcome = models.whole_class_contrast, least_squares.study.outcome
    if (gap := like_for_like_gap(models, pooled)).obstacle:
        return JointTest(np.nan, 0, np.nan)
    if np.count_nonzero(np.bincount(least_squares.study.trait_combination_codes)) == 2:
        return JointTest(float(stats.chi2.isf(max(gap.p_value, 1e-300), 1)), 1, gap.p_value)
    residuals, expected = (
        _category_residuals(models, least_squares, categories),
        pooled.expected_outcomes[least_squares.entries],
    )
    design, residual = (
        replace(least_squares.study.sampling_design, lost_variance_share=pooled.sampling_design.lost_variance_share),
        outcome.values - expected,
    )
    variances, is_rate = outcome.variance(expected), outcome.measure.is_rate
    fisher = (residuals * (design.weights * variances)[:, None]).T @ residuals
    # Directions with under one event's worth of information would make too much of a single decision.
    information, directions = np.linalg.eigh(fisher)
    if not (informative := information >= (1 if is_rate else 4 * design.weighted_mean(variances))).any():
        return JointTest(np.nan, 0, np.nan)
    scores = residuals @ directions[:, informative] * residual[:, None]
    known = design.is_unweighted_and_independent and is_rate
    covariance = (
        np.diag(information[informative]) / (1 - design.lost_variance_share)
        if known
        else design.sandwich_covariance(scores)
    )
    totals, df = design.weights @ scores, int(informative.sum())
    statistic = float(totals @ np.linalg.pinv(covariance, hermitian=True) @ totals)
    return JointTest(statistic, df, float(stats.chi2.sf(statistic, df)))
