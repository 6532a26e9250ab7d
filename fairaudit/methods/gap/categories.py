"""The like-for-like gaps of single categories, corrected for their number, and whether the categories differ at all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from scipy import stats

from fairaudit.core.arrays import Floats
from fairaudit.methods.gap.balance import FixedEffects
from fairaudit.methods.gap.estimate import like_for_like_gap
from fairaudit.methods.gap.least_squares import LeastSquares
from fairaudit.methods.gap.nuisance_models import MIN_ROWS_PER_PROFILE, NuisanceModels
from fairaudit.methods.gap.results import Gap, holm_corrected
from fairaudit.study.classes import Category

_MOST_CELLS = 60


@dataclass(frozen=True)
class JointTestOfCategories:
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
    single = [one for one in categories if models.contrast(one) is not models.data_for_whole_protected_class]
    return gaps | dict(zip(single, holm_corrected([gaps[one] for one in single]), strict=True))


def _category_residuals(models: NuisanceModels, least_squares: LeastSquares, categories: Sequence[Category]) -> Floats:
    """Return the residuals, given the context variables, of an indicator for each large combination of the sensitive
    columns.

    The largest combination and the smallest ones form the base level.
    """
    study, entries = least_squares.study, least_squares.entries
    weights = study.sampling_design.weights
    sizes = np.bincount(study.trait_combination_codes, study.sampling_design.people_per_entry)
    largest = np.argsort(-sizes, kind="stable")[1 : min(_MOST_CELLS, int(np.count_nonzero(sizes)))]
    residuals = least_squares.residuals((study.trait_combination_codes[:, None] == largest).astype(float))
    contrasts = [models.data_for_whole_protected_class, *map(models.contrast, categories)]
    absorbed = dict.fromkeys(part for contrast in contrasts for part in contrast.fixed_effect_sets)
    cells = [FixedEffects.from_variables(part, entries).value_combination_codes for part in absorbed]
    if (
        models.covariate_pattern_codes.max()
        < study.sampling_design.count_independent_people_or_clusters() / MIN_ROWS_PER_PROFILE
    ):
        cells = [models.covariate_pattern_codes[entries]]
    for cell in cells:
        inside = sp.csr_array((weights, (cell, np.arange(len(cell)))))
        residuals -= (inside @ residuals / np.maximum(inside.sum(axis=1), 1e-300)[:, None])[cell]
    return residuals


def joint_test_of_categories(
    models: NuisanceModels, least_squares: LeastSquares, categories: Sequence[Category]
) -> JointTestOfCategories:
    """Return a score test across all combinations of the sensitive columns. With only two, it is the gap's own test."""
    pooled, outcome = models.data_for_whole_protected_class, least_squares.study.outcome
    if (gap := like_for_like_gap(models, pooled)).obstacle:
        return JointTestOfCategories(np.nan, 0, np.nan)
    if np.count_nonzero(np.bincount(least_squares.study.trait_combination_codes)) == 2:
        return JointTestOfCategories(float(stats.chi2.isf(max(gap.p_value, 1e-300), 1)), 1, gap.p_value)
    residuals = _category_residuals(models, least_squares, categories)
    expected = pooled.expected_outcomes[least_squares.entries]
    design = replace(
        least_squares.study.sampling_design, lost_variance_share=pooled.sampling_design.lost_variance_share
    )
    residual = outcome.values - expected
    variances, is_rate = outcome.variance(expected), outcome.measure.is_rate
    fisher = (residuals * (design.weights * variances)[:, None]).T @ residuals
    # Directions with under one event's worth of information would make too much of a single decision.
    information, directions = np.linalg.eigh(fisher)
    if not (informative := information >= (1 if is_rate else 4 * design.weighted_mean(variances))).any():
        return JointTestOfCategories(np.nan, 0, np.nan)
    scores = residuals @ directions[:, informative] * residual[:, None]
    known = design.is_unweighted_and_independent and is_rate
    covariance = (
        np.diag(information[informative]) / (1 - design.lost_variance_share)
        if known
        else design.sandwich_covariance(scores)
    )
    totals, df = design.weights @ scores, int(informative.sum())
    statistic = float(totals @ np.linalg.pinv(covariance, hermitian=True) @ totals)
    return JointTestOfCategories(statistic, df, float(stats.chi2.sf(statistic, df)))
