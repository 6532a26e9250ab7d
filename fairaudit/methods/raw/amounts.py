"""The raw figures of an amount: means and medians, the two distributions, and what makes up the gap."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import stats

from fairaudit.core.arrays import Floats, Ints, round_up_to_1_2_5_step, weighted_median
from fairaudit.core.published_cells import ResultAboutPeople
from fairaudit.methods.gap.least_squares import LeastSquares
from fairaudit.methods.gap.nuisance_models import TwoClassData
from fairaudit.methods.gap.results import Gap
from fairaudit.methods.raw.histogram import Histogram
from fairaudit.methods.raw.proportions import RateComparison
from fairaudit.methods.raw.rates import UNKNOWN, iter_traits_and_their_intersection
from fairaudit.methods.raw.strata import stratum_codes_and_labels
from fairaudit.study.classes import ClassMembership
from fairaudit.study.outcome import AmountOutcome
from fairaudit.study.prepare import Study
from fairaudit.study.sampling_design import SamplingDesign


@dataclass(frozen=True)
class AmountSummary:
    """The head count, mean and median of an amount among some people."""

    people: int = 0
    mean: float = np.nan
    median: float = np.nan


@dataclass(frozen=True)
class CategoryAmounts(ResultAboutPeople):
    column: str
    label: str
    side: ClassMembership
    level: AmountSummary


@dataclass(frozen=True)
class StratumAmounts(ResultAboutPeople):
    label: str
    protected: AmountSummary
    reference: AmountSummary


@dataclass(frozen=True)
class GapDecomposition:
    """The parts of the raw gap that the context variables explain, in the gap's units.

    The rest is the like-for-like gap.
    """

    variables: dict[str, float]
    extremes: float  # a mean follows the highest amounts, and a comparison in percent does not
    together: float  # what straight lines and single variables leave to the models


@dataclass(frozen=True, eq=False)
class UnadjustedAmounts:
    """The raw figures of an amount, by class, by category and by stratum."""

    protected: AmountSummary
    reference: AmountSummary
    categories: tuple[CategoryAmounts, ...]
    strata: tuple[StratumAmounts, ...]
    histogram: Histogram = field(repr=False)
    explained: GapDecomposition | None


def summarise_amounts(amounts: Floats, design: SamplingDesign) -> AmountSummary:
    """Return the head count, mean and median of some amounts."""
    if not len(amounts):
        return AmountSummary()
    if np.array_equal(design.people_per_entry, design.weights):
        middle = weighted_median(amounts, design.people_per_entry)
    else:
        middle = float(np.quantile(amounts, 0.5, weights=design.weights, method="inverted_cdf"))
    return AmountSummary(design.head_count(), design.weighted_mean(amounts), middle)


def _summaries_by_code(codes: Ints, amounts: Floats, design: SamplingDesign) -> dict[int, AmountSummary]:
    return {
        code: summarise_amounts(amounts[rows], design[rows])
        for code, rows in pd.Series(codes).groupby(codes).indices.items()
    }


def raw_means_test(study: Study, outcome: AmountOutcome) -> RateComparison:
    """Return the t-test of the two classes' raw means, without assuming equal variances."""
    design, sides = study.sampling_design, (study.protected, ~study.protected)
    means = [design.weighted_mean(outcome.amounts, side) for side in sides]
    first, second = (
        side * (outcome.amounts - m) / design.weighted_total(side) for side, m in zip(sides, means, strict=True)
    )
    units = min(map(design.count_independent_people_or_clusters, sides))
    standard_error = np.sqrt(design.sandwich_variance(first - second) * units / max(units - 1, 1e-9))
    deviations = float((means[0] - means[1]) / max(standard_error, 1e-9 * abs(means[1]), 1e-300))
    p_value = float(2 * stats.t.sf(abs(deviations), max(units - 1, 1)))
    return RateComparison(means[0] / means[1] if means[1] else np.nan, False, deviations, p_value, np.nan)


def expected_reference_outcomes(outcome: AmountOutcome, contrast: TwoClassData) -> Floats:
    """Return, for each person, the outcome expected of someone in the reference class with the same context variables.

    The outcome model is fitted on both classes, so its predictions include part of the gap, and that part is
    subtracted.
    """
    design, class_residual = contrast.sampling_design, contrast.is_in_category - contrast.propensity_scores
    residual = outcome.values[contrast.entry_indices] - contrast.expected_outcomes
    theta = design.weighted_total(class_residual * residual) / design.weighted_total(class_residual**2)
    return contrast.expected_outcomes - theta * contrast.propensity_scores


def _decompose_gap(least_squares: LeastSquares, gap: Gap) -> GapDecomposition | None:
    if gap.obstacle or not least_squares.names:
        return None
    measure = gap.measure
    bare = least_squares.adjusted_gap(())[0]
    adjusted = least_squares.adjusted_gap(least_squares.names)[0]
    start, end = float(measure.gap_in_user_units(bare)), float(measure.gap_in_user_units(adjusted))
    slope = (
        (start - end) / (bare - adjusted)
        if abs(bare - adjusted) > 1e-9
        else measure.higher_is_better_sign * measure.standard_error(bare, 1)
    )
    return GapDecomposition(
        {name: slope * part for name, part in least_squares.gelbach_decomposition().items()},
        gap.raw - start,
        end - gap.estimate,
    )


def _histogram(study: Study, outcome: AmountOutcome) -> Histogram:
    """Return the histogram of the amounts.

    Its ends are round numbers inside the range, so they disclose nobody's amount.
    """
    low, high = np.quantile(
        outcome.amounts, [0.01, 0.99], weights=study.sampling_design.people_per_entry, method="inverted_cdf"
    )
    step = round_up_to_1_2_5_step(((high - low) or np.ptp(outcome.amounts)) / np.clip(np.sqrt(study.size), 6, 30))
    edges = step * np.arange(np.floor(low / step), np.floor(high / step) + 3)
    return Histogram.from_values(
        study.population.people_index,
        study.rows,
        outcome.amounts,
        study.sampling_design.people_per_entry,
        study.protected,
        edges,
        "amount",
    )


def raw_amounts(study: Study, least_squares: LeastSquares, gap: Gap) -> UnadjustedAmounts:
    """Return the means and medians of an amount by class, category and unit."""
    population, outcome = study.population, study.outcome
    assert isinstance(outcome, AmountOutcome) and isinstance(population.outcome, AmountOutcome)
    amounts, design, decided = population.outcome.amounts, population.sampling_design, population.decided_rows
    categories, strata = [], []
    for column, codes, present in iter_traits_and_their_intersection(population):
        found = _summaries_by_code(codes, amounts[decided], design[decided])
        cells = population.people_index.record_rows_behind_each_category(decided, codes)
        named = {code: (one.label_without_column_names, one.side) for code, one in present.items()} | {
            -1: (UNKNOWN, ClassMembership.UNKNOWN)
        }
        categories += [
            CategoryAmounts(column, label, side, found[code], about=(cells[code],))
            for code, (label, side) in named.items()
            if code in found
        ]
    if study.question.by is not None:
        (codes, labels), rows = stratum_codes_and_labels(study, study.question.by), population.compared_rows
        halves = 2 * codes + ~population.protected[rows]
        found = _summaries_by_code(halves, amounts[rows], design[rows])
        cells = population.people_index.record_rows_behind_each_category(rows, halves)
        for code, label in enumerate(labels):
            ours, theirs = (found.get(2 * code + side, AmountSummary()) for side in (0, 1))
            strata.append(StratumAmounts(label, ours, theirs, about=(cells[2 * code], cells[2 * code + 1])))
    protected, reference = (
        summarise_amounts(outcome.amounts[s], study.sampling_design[s]) for s in (study.protected, ~study.protected)
    )
    histogram = _histogram(study, outcome)
    return UnadjustedAmounts(
        protected, reference, tuple(categories), tuple(strata), histogram, _decompose_gap(least_squares, gap)
    )
