"""The one estimate of a like-for-like gap, for a whole table or for each of many parts of it at once.

In the formulas, S is 1 for the protected class, e is the propensity score, y is the outcome and p is the expected
outcome.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any, cast

import numpy as np
from scipy import stats

from fairaudit.core.arrays import (
    Bools,
    Floats,
    Ints,
    Rows,
    dense_ranks,
    rank_distinct_rows,
    representative_row_of_each_rank,
)
from fairaudit.core.published_cells import About, placeholder_rows_for_head_counts
from fairaudit.methods.gap.binomial import gaps_against_population_shares
from fairaudit.methods.gap.exact import ExactTest, exact_test, smallest_attainable_p_values
from fairaudit.methods.gap.nuisance_models import MIN_CATEGORY_SIZE, NuisanceModels, TwoClassData
from fairaudit.methods.gap.paired import paired_gaps_within_test_cases
from fairaudit.methods.gap.results import Gap, GapTest, GapVerdict, UntestableReason
from fairaudit.spec.shape import TableShape
from fairaudit.study.context_screening import WhatColumnLeaks
from fairaudit.study.outcome import Outcome
from fairaudit.study.prepare import Study
from fairaudit.study.sampling_design import SamplingDesign

MIN_OVERLAP_SHARE = 0.1
MIN_EVENTS = 4  # of the rarer outcome on a side, for the bell curve to hold
_MIN_REFERENCE_PROPENSITY = (
    0.05  # the share of the reference in a situation, under which the class's people there count less
)
_MIN_Z_FOR_EXACT_TEST = 1.5  # the z from which one part among many gets an exact test
_MIN_MATCHED_SHARE = (
    0.75  # the share of the fewer side that must meet the other in a cell, for cells to be the situations
)
_ROWS_PER_BAND, _MOST_BANDS, _MAX_RANKS = 8, 20, 100  # of an exact test


class _StratifiedTwoClassData:
    """The people of one comparison, split into parts such as departments, so that every part's gap is estimated at
    once.
    """

    def __init__(self, study: Study, contrast: TwoClassData, places: Rows, codes: Ints) -> None:
        self.entries, self.design = contrast.entry_indices[places], contrast.sampling_design[places]
        self.inside, self.outcome = contrast.is_in_category[places], study.outcome[self.entries]
        self.propensity, self.expected = contrast.propensity_scores[places], contrast.expected_outcomes[places]
        self.codes, self.count = codes.astype(np.int32, copy=False), int(codes.max()) + 1
        self.halves = 2 * self.codes + ~self.inside

    def weighted_totals(self, values: Any) -> Floats:
        """Return the weighted sum of the values in each stratum."""
        return np.asarray(np.bincount(self.codes, self.design.weights * values, self.count), float)

    def sums_by_stratum_and_class(self, values: Any) -> Floats:
        """Return the unweighted sums of the values, with a row for each stratum and a column for each of the two
        classes.
        """
        return np.asarray(np.bincount(self.halves, values, 2 * self.count), float).reshape(-1, 2)

    def means_by_stratum_and_class(self, values: Any) -> Floats:
        """Return the weighted means of the values, with a row for each stratum and a column for each of the two
        classes.
        """
        return self.sums_by_stratum_and_class(self.design.weights * values) / self.sums_by_stratum_and_class(
            self.design.weights
        )

    @cached_property
    def head_counts_by_stratum_and_class(self) -> Floats:
        """Return the number of people in each stratum and class."""
        return self.sums_by_stratum_and_class(self.design.people_per_entry)

    @cached_property
    def cluster_counts_by_class(self) -> Floats:
        """Return the number of independent people or clusters in each stratum and class."""
        if (clusters := self.design.clusters) is None:
            return self.head_counts_by_stratum_and_class
        first = representative_row_of_each_rank(rank_distinct_rows([self.halves, clusters], len(clusters)))
        return np.bincount(self.halves[first], minlength=2 * self.count).reshape(-1, 2).astype(float)

    @cached_property
    def rarer_outcome_counts(self) -> Floats:
        """Return, for each stratum, how often the rarer outcome occurs or is expected, in whichever class has it less
        often.

        This count limits the precision: with only 35 hires, even 30,000 refusals add little.
        """
        if not self.outcome.measure.is_rate:
            return np.asarray(self.head_counts_by_stratum_and_class.min(axis=1))
        favoured = np.array(
            [
                self.sums_by_stratum_and_class(self.design.people_per_entry * one)
                for one in (self.outcome.values, self.expected)
            ]
        )
        return np.asarray(
            np.minimum(favoured.max(axis=0), (self.head_counts_by_stratum_and_class - favoured).max(axis=0)).min(axis=1)
        )

    def overlap_weighted_gap(
        self, variances: Floats, is_whole_table: bool
    ) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """Return each stratum's overlap-weighted gap θ = Σ(S−e)(y−p) / Σ(S−e)².

        S is 1 for the protected class, e is the propensity score, y the outcome and p the expected outcome. This is the
        partially linear estimator (Robinson, 1988; Chernozhukov and others, 2018), with both residuals centred. Also
        returned are its standard error, its degrees of freedom, Σ(S−e)² and the robustness value.
        """
        design, residuals = self.design, (self.inside - self.propensity, self.outcome.values - self.expected)
        of_class, of_outcome = (
            one - (self.weighted_totals(one) / self.weighted_totals(1))[self.codes] for one in residuals
        )
        del residuals
        information, products = self.weighted_totals(of_class**2), self.weighted_totals(of_class * of_outcome)
        theta, explained = products / information, products**2 / information / self.weighted_totals(of_outcome**2)
        of_outcome -= theta[self.codes] * of_class
        sandwich = design.sandwich_variances_by_code(np.nan_to_num(of_class * of_outcome, copy=False), self.codes)
        model_based = self.weighted_totals(design.weights / design.people_per_entry * of_class**2 * variances) / (
            1 - design.lost_variance_share
        )
        effective = information**2 / design.sandwich_variances_by_code(of_class**2, self.codes)
        # With few events each variance alone fails in one tail, and a search among many parts lives in the tails.
        trust = is_whole_table * (evidence := np.minimum(effective, 4 * self.rarer_outcome_counts)) / (evidence + 50)
        variance = trust * sandwich + (1 - trust) * np.maximum(sandwich, model_based)
        people = self.head_counts_by_stratum_and_class.sum(axis=1)
        df = np.minimum(
            self.cluster_counts_by_class.min(axis=1),
            4 * self.rarer_outcome_counts if design.is_unweighted_and_independent or not is_whole_table else evidence,
        )
        standard_error = np.sqrt(variance * people / np.maximum(people - 2, 1)) / information
        f2 = explained / np.maximum(1 - explained, 1e-9)  # Cinelli and Hazlett (2020)
        return (
            theta,
            np.maximum(standard_error, 1e-12),
            np.fmax(df - 1, 1),
            information,
            (np.sqrt(f2**2 + 4 * f2) - f2) / 2,
        )

    def average_gap_among_protected(self, theta: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the average gap among the protected class's own people (the ATT), its standard error and its degrees
        of freedom.

        It is the mean of y − (p − eθ) in the protected class, less that in the reference weighted to be like the
        protected class.
        """
        design, rest = self.design, 1 - self.propensity
        weights = np.where(self.inside, rest, self.propensity) / np.maximum(rest, _MIN_REFERENCE_PROPENSITY)
        residuals = self.outcome.values - self.expected + self.propensity * np.nan_to_num(theta)[self.codes]
        masses = self.sums_by_stratum_and_class(design.weights * weights)
        means = self.sums_by_stratum_and_class(design.weights * weights * residuals) / masses
        effective = np.minimum(
            masses**2 / self.sums_by_stratum_and_class((design.weights * weights) ** 2 / design.people_per_entry),
            self.cluster_counts_by_class,
        )
        scale = np.array([1, -1]) * np.sqrt(effective / np.maximum(effective - 1, 0.5)) / masses
        residuals -= means.ravel()[self.halves]
        residuals *= weights * scale.ravel()[self.halves]
        variance = design.sandwich_variances_by_code(np.nan_to_num(residuals, copy=False), self.codes)
        if self.outcome.measure.is_rate:  # one event more on each side, or a side that all fared alike would seem sure
            variance += (1 / effective**2).sum(axis=1)
        df = np.minimum(effective.min(axis=1), 4 * self.rarer_outcome_counts) - 1
        return means[:, 0] - means[:, 1], np.maximum(np.sqrt(variance), 1e-12), np.fmax(df, 1)

    def smallest_attainable_p_values(self) -> Floats:
        """Return the smallest p-value that an exact test could give in each stratum."""
        people, ours = self.cluster_counts_by_class.sum(axis=1), self.cluster_counts_by_class[:, 0]
        if self.outcome.measure.is_rate and self.design.clusters is None:
            return smallest_attainable_p_values(
                people,
                ours,
                self.sums_by_stratum_and_class(self.design.people_per_entry * self.outcome.values).sum(axis=1),
            )
        return smallest_attainable_p_values(people, ours, ours)


def exact_test_strata(study: Study, entry_indices: Ints, is_inside: Bools, expected_values: Floats) -> Ints:
    """Return the strata for an exact test: cells of equal context variables, or bands of expected outcome if those are
    too thin.
    """
    cells = rank_distinct_rows((variable.bins[entry_indices] for variable in study.context), len(entry_indices))
    fewer = is_inside if 2 * is_inside.sum() <= len(is_inside) else ~is_inside
    if np.isin(cells[fewer], cells[~fewer]).sum() >= _MIN_MATCHED_SHARE * fewer.sum():
        return cells
    shares = np.linspace(0, 1, int(np.clip(len(entry_indices) // _ROWS_PER_BAND, 1, _MOST_BANDS)) + 1)[1:-1]
    return np.searchsorted(np.quantile(expected_values, shares), expected_values)


def _exact_test_of_subset(study: Study, parts: _StratifiedTwoClassData, code: int) -> ExactTest | None:
    """Return an exact test for one part: Fisher's for decisions, or else a permutation test on the residuals' ranks.

    Clusters are permuted whole. The result is None with unequal weights, or where a cluster has both classes.
    """
    own = np.flatnonzero(parts.codes == code)
    design, inside, values = parts.design[own], parts.inside[own], parts.outcome.values[own]
    strata, people = exact_test_strata(study, parts.entries[own], inside, parts.expected[own]), design.people_per_entry
    if np.ptp(design.weights / people) > 1e-9:
        return None
    if design.clusters is None and parts.outcome.measure.is_rate:
        return exact_test(values.astype(np.int64), inside, people, strata)
    residuals = values - parts.expected[own]
    if design.clusters is not None:
        first = representative_row_of_each_rank(clusters := dense_ranks(design.clusters)[0])
        if (inside[first][clusters] != inside).any() or min(
            inside[first].sum(), (~inside[first]).sum()
        ) >= MIN_CATEGORY_SIZE:
            return None
        residuals = np.bincount(clusters, people * residuals) / np.bincount(clusters, people)
        inside, strata, people = inside[first], strata[first], np.ones(len(first), np.int64)
    ranks, count = dense_ranks(residuals.round(9))
    return exact_test(ranks * min(count, _MAX_RANKS) // count, inside, people, strata)


def _gap_in_each_subset(
    models: NuisanceModels, contrast: TwoClassData, places: Rows, codes: Ints, is_whole_table: bool
) -> dict[int, Gap]:
    """Estimate and test the like-for-like gap in each subset of the table, such as each department.

    Paired test cases and comparisons with a population need no model for that.
    """
    match models.study.question.shape:
        case TableShape.CHOSEN:
            return gaps_against_population_shares(models.study, contrast, places, codes)
        case TableShape.VERSIONS:
            return paired_gaps_within_test_cases(models, contrast, places, codes)
    return _model_based_gaps(models, contrast, places, codes, is_whole_table)


def _model_based_gaps(
    models: NuisanceModels, contrast: TwoClassData, places: Rows, codes: Ints, is_whole_table: bool
) -> dict[int, Gap]:
    study = models.study
    are_means = study.question.shape == TableShape.MEANS
    lacks_spread = are_means and study.question.spread is None
    parts = _StratifiedTwoClassData(study, contrast, places, codes)
    outcome, measure = parts.outcome, parts.outcome.measure
    variances = outcome.variance(parts.expected) if is_whole_table else models.outcome_variances(contrast)[places]
    with np.errstate(all="ignore"):
        theta, theta_error, theta_df, information, robustness = parts.overlap_weighted_gap(variances, is_whole_table)
        own, standard_error, df = parts.average_gap_among_protected(theta)
        if not measure.is_rate:  # a few amounts can lie close together by chance, and θ's error allows for that
            standard_error = np.maximum(standard_error, theta_error)
        rates = parts.means_by_stratum_and_class(outcome.in_table_units)
        covered = parts.means_by_stratum_and_class(contrast.has_counterparts[places])
    few_events = (parts.cluster_counts_by_class.min(axis=1) < MIN_CATEGORY_SIZE) | (
        parts.rarer_outcome_counts < MIN_EVENTS
    )
    apart = ~(covered[:, 0] >= MIN_OVERLAP_SHARE) | ~(information > 1e-9) | ~np.isfinite(theta_error + standard_error)
    apart |= WhatColumnLeaks.CLASS in study.leak_by_variable.values()
    margins, theta_margins = stats.t.ppf(0.975, df) * standard_error, stats.t.ppf(0.975, theta_df) * theta_error
    p_values = np.where(few_events, np.nan, 2 * stats.t.sf(np.abs(theta) / theta_error, theta_df))
    least = np.where(few_events, parts.smallest_attainable_p_values(), 0)
    cells = study.population.people_index.record_rows_behind_each_category(
        study.rows[parts.entries], parts.halves, study.outcome_key_for_disclosure_control
    )
    gaps = {}
    for at in np.flatnonzero(parts.head_counts_by_stratum_and_class.all(axis=1)).tolist():
        about, (rate, other) = (cells[2 * at], cells[2 * at + 1]), rates[at].tolist()
        obstacle = (
            UntestableReason.NO_SPREAD
            if lacks_spread
            else UntestableReason.NO_COUNTERPARTS
            if apart[at]
            else UntestableReason.OUTCOME_FIXED
        )
        gap = replace(
            _raw_gap_marked_untestable(
                outcome,
                rate,
                other,
                int(parts.head_counts_by_stratum_and_class[at, 0]),
                int(parts.head_counts_by_stratum_and_class[at, 1]),
                obstacle,
                about,
            ),
            covered=float(covered[at, 0]),
            reference_covered=float(covered[at, 1]),
            few_events=bool(few_events[at]),
        )
        if lacks_spread or apart[at] or models.context_determines_outcome:
            gaps[at] = gap
            continue
        is_promising = parts.count == 1 or abs(theta[at]) > _MIN_Z_FOR_EXACT_TEST * theta_error[at]
        exact = _exact_test_of_subset(study, parts, at) if few_events[at] and is_promising and not are_means else None
        p_value = exact.p_value if exact else float(p_values[at])
        difference = np.clip(own[at], rate - 1, rate) if measure.is_rate else own[at]
        gaps[at] = replace(
            gap,
            obstacle=None,
            estimate=float(measure.gap_in_user_units(difference)),
            standard_error=measure.standard_error(difference, standard_error[at]),
            margin_of_error=float(margins[at]),
            information=float(information[at]),
            robustness=float(robustness[at]),
            test=GapTest(
                float(theta[at]), float(theta_error[at]), float(theta_margins[at]), p_value, float(least[at]), exact
            ),
            tolerated_gap=outcome.equivalence_bounds(other),
        ).with_verdict(p_value)
    return gaps


def like_for_like_gap(models: NuisanceModels, contrast: TwoClassData) -> Gap:
    """Return the gap between a category and comparable others, with its 95% interval and its verdict at 5%."""
    if contrast not in models.gaps:
        codes = np.zeros(len(contrast.entry_indices), np.int32)
        models.gaps[contrast] = _gap_in_each_subset(models, contrast, slice(None), codes, is_whole_table=True)[0]
    return cast(Gap, models.gaps[contrast])


def gaps_within_subsets(models: NuisanceModels, contrast: TwoClassData, codes: Ints) -> dict[int, Gap]:
    """Return the gap in each part of the table that has people of both classes.

    `codes` gives each person's part, or −1.
    """
    places = (codes := codes[contrast.entry_indices]) >= 0
    return _gap_in_each_subset(models, contrast, places, codes[places], is_whole_table=False) if places.any() else {}


def gap_among_row_positions(models: NuisanceModels, contrast: TwoClassData, positions: Ints) -> Gap | None:
    """Return the gap among the people at some distinct positions of a comparison, or None if they are all of
    one class.
    """
    if len(positions) == len(contrast.entry_indices):
        return like_for_like_gap(models, contrast)
    codes = np.zeros(len(positions), np.int32)
    return (
        _gap_in_each_subset(models, contrast, positions, codes, is_whole_table=False).get(0) if len(positions) else None
    )


def gap_among_masked_rows(models: NuisanceModels, contrast: TwoClassData, entries: Bools) -> Gap | None:
    """Return the gap among the people that a mask selects, or None if they are all of one class."""
    return gap_among_row_positions(models, contrast, np.flatnonzero(entries[contrast.entry_indices]))


def _raw_gap_marked_untestable(
    outcome: Outcome, rate: float, other: float, size: int, others: int, obstacle: UntestableReason, about: About
) -> Gap:
    unknown: dict[str, Any] = dict.fromkeys(
        ("estimate", "low", "high", "standard_error", "covered", "reference_covered"), np.nan
    )
    return Gap(
        raw=float(outcome.measure.gap_between(rate, other)),
        verdict=GapVerdict.CANNOT_BE_TESTED,
        size=size,
        rate=rate,
        reference_size=others,
        reference_rate=other,
        obstacle=obstacle,
        measure=outcome.measure,
        about=about,
        **unknown,
    )


def gap_with_raw_figures_only(
    outcome: Outcome, design: SamplingDesign, is_inside: Bools, obstacle: UntestableReason, about: About
) -> Gap:
    """Return a gap with raw figures only, for people among whom one class is absent or everyone fared alike."""
    rate, other = (
        outcome.rate_or_mean(design, side) if design.weighted_total(side) else np.nan
        for side in (is_inside, ~is_inside)
    )
    return _raw_gap_marked_untestable(
        outcome, rate, other, design.head_count(is_inside), design.head_count(~is_inside), obstacle, about
    )


def people_in_and_outside_category(study: Study, entry_indices: Ints, is_inside: Bools) -> About:
    """Return the two sets of people that a gap describes, for disclosure control: those `is_inside` a category, and the
    rest.
    """
    return study.people_behind_statistic(entry_indices[is_inside]), study.people_behind_statistic(
        entry_indices[~is_inside]
    )


def people_whose_outcomes_gap_reveals(models: NuisanceModels, contrast: TwoClassData) -> About:
    """Return the weighted sum of outcomes that publishing a gap would reveal, for disclosure control.

    With few strata, the gap is the sum over those protected people who have comparators, minus a weighted sum over the
    reference class. A reader who also has both raw means could then isolate a person who has no comparators.
    """
    study = models.study
    profile = models.covariate_pattern_codes[contrast.entry_indices]
    counts = contrast.sampling_design.people_per_entry
    sides = people_in_and_outside_category(study, contrast.entry_indices, contrast.is_in_category)
    if not models.has_few_covariate_patterns:
        return sides
    shares = np.bincount(profile, counts * contrast.is_in_category) / np.maximum(np.bincount(profile, counts), 1)
    if np.all((shares[profile] > 0) & (shares[profile] < 1)):
        return sides
    rows, first = np.unique(study.rows[contrast.entry_indices], return_index=True)
    odds = np.divide(shares, 1 - shares, out=np.zeros(len(shares)), where=shares < 1)
    factors = np.where(contrast.is_in_category, shares[profile] < 1, -odds[profile])
    weighted = replace(study.population.people_index.record_rows_behind_statistic(rows), row_weights=factors[first])
    return weighted, *placeholder_rows_for_head_counts(*(side.head_count for side in sides))
