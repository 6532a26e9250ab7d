"""Proportions with their intervals, and tests between two of them, allowing for weights and clusters."""

from dataclasses import dataclass, field

import numpy as np
import scipy.sparse as sp
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from fairaudit.core.arrays import Bools, Ints
from fairaudit.study.sampling_design import SamplingDesign


@dataclass(frozen=True, eq=False)
class SurveyEstimate:
    """A proportion's weighted value and effective sample size, under a design with weights or clusters."""

    value: float
    effective_size: float  # the independent people who would give it the same certainty (Korn and Graubard)
    cluster_sums: sp.sparray  # its column of `SamplingDesign.sums_by_cluster`


@dataclass(frozen=True)
class Share:
    """A proportion, `count` people out of `total`, with its 95% Wilson interval. It is NaN if `total` is 0."""

    count: int
    total: int
    surveyed: SurveyEstimate | None = field(default=None, compare=False, repr=False)

    @property
    def value(self) -> float:
        return self.surveyed.value if self.surveyed else self.count / self.total if self.total else np.nan

    @property
    def effective_size(self) -> float:
        return self.surveyed.effective_size if self.surveyed else self.total

    @property
    def interval(self) -> tuple[float, float]:
        if not self.total:
            return np.nan, np.nan
        low, high = proportion_confint(self.value * self.effective_size, self.effective_size, method="wilson")
        return float(np.clip(low, 0, 1)), float(np.clip(high, 0, 1))


@dataclass(frozen=True)
class RateComparison:
    """The comparison of two rates: their impact ratio, and the test of their difference."""

    ratio: float  # NaN when the other rate is 0
    below_four_fifths: bool
    deviations: float  # the gap in pooled standard deviations
    p_value: float  # Fisher's exact test, two-sided, on what the two are worth
    adverse_ratio: float  # of the unfavourable rates; NaN when the other's is 0

    @property
    def is_significant(self) -> bool:
        """Return whether the two rates differ at the 5% level."""
        return self.p_value < 0.05

    @property
    def fails_only_in_refusals(self) -> bool:
        """Return whether the rates meet the four-fifths rule, but would fail it if applied to unfavourable outcomes."""
        return self.is_significant and self.adverse_ratio >= 1.25 and not self.below_four_fifths


def _effective_sample_sizes(one: Share, other: Share) -> tuple[float, float]:
    """Return the two effective sample sizes for testing a difference, which grow as the two share more clusters."""
    if one.surveyed is None or other.surveyed is None:
        return one.total, other.total
    first, second = one.surveyed.cluster_sums, other.surveyed.cluster_sums
    apart, together = (first**2).sum() + (second**2).sum(), ((first - second) ** 2).sum()
    gain = apart / together if together else 1.0
    return min(one.effective_size * gain, one.total), min(other.effective_size * gain, other.total)


def impact_ratio(one: Share, other: Share) -> tuple[float, bool]:
    """Return the ratio of the two rates, and whether it is below four fifths."""
    counted = 5 * one.count * other.total < 4 * other.count * one.total  # in whole numbers, so that 0.8 passes
    below = bool(one.value < 0.8 * other.value - 1e-12) if one.surveyed else counted
    return one.value / other.value if other.count else np.nan, below


def compare_rates(one: Share, other: Share) -> RateComparison:
    """Return the impact ratio of two rates, their difference in pooled standard errors, and Fisher's exact test."""
    sizes, values = np.array(_effective_sample_sizes(one, other), float), np.array([one.value, other.value])
    pooled = np.average(values, weights=sizes)
    spread = np.sqrt(pooled * (1 - pooled) * np.sum(1 / sizes))
    table = np.round(sizes * [values, 1 - values]).astype(np.int64).T
    return RateComparison(
        *impact_ratio(one, other),
        deviations=float((one.value - other.value) / spread) if spread else 0.0,
        p_value=float(stats.fisher_exact(table).pvalue),
        adverse_ratio=(1 - one.value) / (1 - other.value) if other.count < other.total else np.nan,
    )


def _survey_estimates(
    positions: Ints, design: SamplingDesign, row_mask: Bools, is_hit: Bools, totals: Ints
) -> dict[int, SurveyEstimate]:
    rows, size = np.flatnonzero(row_mask), len(totals)
    weights = np.bincount(positions[rows], design.weights[rows], size)
    values = np.bincount(positions[rows], (design.weights * is_hit)[rows], size) / np.maximum(weights, 1e-300)
    sums, masses = (
        design.sums_by_cluster(
            sp.csr_array((part / weights[positions[rows]], (rows, positions[rows])), shape=(len(design), size))
        ).tocsc()
        for part in (is_hit[rows] - values[positions[rows]], 1.0)
    )
    variances, found = (sums**2).sum(axis=0), {}
    for place in np.flatnonzero(totals).tolist():
        value, mass = float(np.clip(values[place], 0, 1)), masses[:, [place]]
        units = totals[place] if design.clusters is None else mass.nnz
        # Where all are alike, nothing shows how far clusters hang together, so each counts once.
        effective_size = value * (1 - value) / variances[place] if variances[place] > 1e-20 else 1 / (mass**2).sum()
        effective_size *= (stats.norm.ppf(0.975) / stats.t.ppf(0.975, max(units - 1, 1))) ** 2
        found[place] = SurveyEstimate(value, float(np.clip(effective_size, 1, totals[place])), sums[:, [place]])
    return found


def proportions_by_group_code(codes: Ints, design: SamplingDesign, row_mask: Bools, is_hit: Bools) -> dict[int, Share]:
    """Return the proportion of `is_hit` for each code from −1 up, counting only the people selected by `row_mask`."""
    totals, counts = (
        np.bincount(codes[rows] + 1, design.people_per_entry[rows], codes.max() + 2).astype(np.int64)
        for rows in (row_mask, row_mask & is_hit)
    )
    surveyed = (
        {} if design.is_unweighted_and_independent else _survey_estimates(codes + 1, design, row_mask, is_hit, totals)
    )
    shares = (Share(int(counts[place]), int(totals[place]), surveyed.get(place)) for place in range(len(totals)))
    return dict(enumerate(shares, start=-1))
