"""Test whether a gap changed between periods. One period being significant and the next not is no evidence of that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from scipy import linalg, stats

from fairaudit.core.arrays import Floats, Ints
from fairaudit.methods.gap.nuisance_models import TwoClassData
from fairaudit.models.features import Features
from fairaudit.study.outcome import BinaryOutcome, Outcome
from fairaudit.study.sampling_design import SamplingDesign

_PEOPLE_PER_TERM, _MOST_TERMS = 20, 300
_RIDGE = 2.0  # so that a variable whose values each lie in one period does not take the change for itself


def regressors_for_commonest_values(features: Features, rows: Ints, people: int) -> sp.csr_array:
    """Return the regressors for the commonest values of the context variables, as many as the number of `people` can
    support.
    """
    terms = sp.csr_array(features[rows].linear_design_matrix())
    used = np.bincount(terms.indices, minlength=terms.shape[1])
    return terms[:, np.sort(np.argsort(-used, kind="stable")[: min(people // _PEOPLE_PER_TERM, _MOST_TERMS)])]


def data_recalibrated_to_period(
    contrast: TwoClassData, positions: Ints, outcome: Outcome, features: Features
) -> TwoClassData:
    """Return the data for comparing two classes in one period.

    The models were fitted on all periods, and are recalibrated to this one by a linear correction.
    """
    rows = contrast.entry_indices[positions]
    design = contrast.sampling_design[positions]
    inside = contrast.is_in_category[positions]
    propensity = contrast.propensity_scores[positions]
    expected = contrast.expected_outcomes[positions]
    own = outcome[contrast.entry_indices[positions]]
    width = 3 if design.head_count() >= 3 * _PEOPLE_PER_TERM else 1
    known = np.column_stack([np.ones(len(rows)), propensity, expected])[:, :width]
    terms = sp.hstack([known, regressors_for_commonest_values(features, rows, design.head_count())], format="csr")
    weighted = sp.diags_array(design.weights) @ terms
    inverse, rank = linalg.pinvh((terms.T @ weighted).toarray(), rtol=1e-9, return_rank=True)
    residuals = np.column_stack([inside - propensity, own.values - expected])
    of_class, of_outcome = (terms @ (inverse @ (weighted.T @ residuals))).T
    design = replace(
        design, lost_variance_share=1 - (1 - design.lost_variance_share) * max(1 - rank / design.head_count(), 0.4)
    )
    propensity = BinaryOutcome(inside).clip_to_domain_of_link(propensity + of_class)
    expected = own.clip_to_domain_of_link(expected + of_outcome)
    own_people = (rows, design, inside, propensity, expected, contrast.has_counterparts[positions])
    return TwoClassData(contrast.category, *own_people, contrast.fixed_effect_sets, contrast.is_modelled)


@dataclass(frozen=True)
class GapChangeBetweenPeriods:
    """The difference in the gap between the periods `first` to `last` and all others, on the standardised scale."""

    first_period_index: int
    last_period_index: int
    gap_difference: float
    standard_error: float


@dataclass(frozen=True, eq=False)
class PeriodEstimates:
    """An estimate for each period, with the covariance of those estimates."""

    values: Floats
    covariance: Floats

    def equality_p_value(self) -> float:
        """Return the p-value of Wald's test that the estimates of all periods are equal."""
        steps = np.diff(np.eye(len(self.values)), axis=0)
        differences = steps @ self.values
        statistic = differences @ np.linalg.pinv(steps @ self.covariance @ steps.T, hermitian=True) @ differences
        return float(stats.chi2.sf(statistic, len(steps)))

    def _difference_from_other_periods(self, first: int, last: int) -> GapChangeBetweenPeriods:
        places, precision = np.arange(len(self.values)), 1 / np.maximum(np.diag(self.covariance), 1e-12)
        inside = precision * ((first <= places) & (places <= last))
        outside = precision * ((places < first) | (last < places))
        weights = inside / inside.sum() - outside / outside.sum()
        standard_error = float(np.sqrt(max(weights @ self.covariance @ weights, 1e-24)))
        return GapChangeBetweenPeriods(first, last, float(weights @ self.values), standard_error)

    def most_significant_change(self) -> tuple[GapChangeBetweenPeriods, float]:
        """Return the clearest step or outlying period, and the p-value of any change, adjusted for the search."""
        end = len(self.values) - 1
        shifts = [
            *(self._difference_from_other_periods(at, end) for at in range(1, end + 1)),
            *(self._difference_from_other_periods(at, at) for at in range(1, end)),
        ]
        best = max(shifts, key=lambda shift: abs(shift.gap_difference) / shift.standard_error)
        p_value = float(2 * stats.norm.sf(abs(best.gap_difference) / best.standard_error))
        return best, p_value if end == 1 else min(1.0, 2 * self.equality_p_value(), 2 * len(shifts) * p_value)


def compare_periods(
    parts: Sequence[TwoClassData],
    standard_errors: Floats,
    outcome: Outcome,
    features: Features,
    study_design: SamplingDesign,
) -> tuple[PeriodEstimates, PeriodEstimates, PeriodEstimates]:
    """Return three estimates for each period: the raw gap, the gap if the mix of people had stayed the same, and the
    difference between the two.

    The gap may depend on the context variables, in the same way in every period. More people applying where the gap was
    always wide is therefore not a change. Each period's uncertainty is at least its own gap's standard error, from
    `standard_errors`.
    """
    rows, count = np.concatenate([part.entry_indices for part in parts]), len(parts)
    period = np.repeat(np.arange(count), [len(part.entry_indices) for part in parts])
    inside, propensity, expected = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("is_in_category", "propensity_scores", "expected_outcomes")
    )
    design = replace(
        study_design[rows],
        lost_variance_share=float(np.mean([part.sampling_design.lost_variance_share for part in parts])),
    )
    values, weights = outcome.values[rows], design.weights
    in_period = sp.csr_array((np.ones(len(rows)), (np.arange(len(rows)), period)))

    context = regressors_for_commonest_values(features, rows, design.head_count())
    terms = sp.diags_array(inside - propensity) @ sp.hstack([in_period, context])
    weighted = sp.diags_array(weights) @ terms
    ridge = np.diag(np.where(np.arange(terms.shape[1]) < count, 1e-9, _RIDGE))
    inverse = np.linalg.inv((terms.T @ weighted).toarray() + ridge)
    coefficients = inverse @ (weighted.T @ (values - expected))

    cell = 2 * period + inside
    masses = np.bincount(cell, weights)
    means = np.bincount(cell, weights * values) / masses
    raw_scores = (2 * inside - 1) * (values - means[cell]) / masses[cell]
    residuals = values - expected - terms @ coefficients
    scores = sp.hstack([sp.diags_array(raw_scores) @ in_period, sp.diags_array(residuals) @ terms])
    sums, of_gaps = design.sums_by_cluster(scores.tocsr()), linalg.block_diag(np.eye(count), inverse[:count])
    covariance = of_gaps @ (sums.T @ sums).toarray() @ of_gaps.T
    raw, alike, apart = means[1::2] - means[::2], coefficients[:count], np.hstack([np.eye(count), -np.eye(count)])
    own = covariance[count:, count:]
    return (
        PeriodEstimates(raw, covariance[:count, :count]),
        PeriodEstimates(alike, own + np.diag(np.maximum(standard_errors**2 - np.diag(own), 0))),
        PeriodEstimates(raw - alike, apart @ covariance @ apart.T + np.diag(standard_errors**2 / 100)),
    )
