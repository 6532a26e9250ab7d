"""The validity of a score in each class: its distribution, its AUC and its calibration."""

from dataclasses import dataclass, field

import numpy as np
from scipy import stats

from fairaudit.core.arrays import Bools, Floats, round_up_to_1_2_5_step
from fairaudit.core.published_cells import TRUTH, ResultAboutPeople
from fairaudit.methods.process.score_column import ScoreColumn
from fairaudit.methods.raw.histogram import Histogram
from fairaudit.methods.raw.proportions import Share, proportions_by_group_code
from fairaudit.models.separation import area_under_curve

_Z = stats.norm.ppf(0.975)
_BANDS, _PEOPLE_PER_BAND = 10, 60


@dataclass(frozen=True)
class Estimate:
    """A point estimate with its 95% interval."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan

    @staticmethod
    def with_normal_interval(value: float, standard_error: float) -> "Estimate":
        """Return an estimate with the 95% normal interval that its standard error gives."""
        return Estimate(float(value), float(value - _Z * standard_error), float(value + _Z * standard_error))


@dataclass(frozen=True)
class ScoreSummaryOfClass(ResultAboutPeople):
    """The mean, standard deviation and AUC of a score in one class."""

    people: int
    mean: float
    deviation: float
    auc: Estimate  # how often, of two people with different true outcomes, it ranks the right one first


@dataclass(frozen=True)
class CalibrationBand(ResultAboutPeople):
    """One band of scores, with the share of each class in it whose true outcome was favourable."""

    low: float
    high: float
    protected: Share
    reference: Share


@dataclass(frozen=True, eq=False)
class ScoreValidity:
    """The distribution, AUC and calibration of a score in the two classes."""

    protected: ScoreSummaryOfClass
    reference: ScoreSummaryOfClass
    difference: Estimate  # in pooled standard deviations; negative where the protected class scores worse
    histogram: Histogram = field(repr=False)
    bands: tuple[CalibrationBand, ...]
    miscalibration: Estimate  # how much more often the protected did well, at the same score


def _auc(score_column: ScoreColumn, side: Bools) -> Estimate:
    """Return the score's area under the ROC curve in one class, with Hanley and McNeil's interval."""
    if score_column.true_outcomes is None:
        return Estimate()
    rows, design = side & (score_column.true_outcomes >= 0), score_column.sampling_design
    good, bad = (
        design.head_count(rows & (score_column.true_outcomes == value)) * design.inverse_design_effect
        for value in (1, 0)
    )
    if min(good, bad) < 5:
        return Estimate()
    area = area_under_curve(
        score_column.values_oriented_higher_is_better[rows], score_column.true_outcomes[rows] == 1, design.weights[rows]
    )
    of_good, of_bad = area / (2 - area) - area**2, 2 * area**2 / (1 + area) - area**2
    spread = area * (1 - area) + (good - 1) * of_good + (bad - 1) * of_bad
    found = Estimate.with_normal_interval(area, np.sqrt(max(spread, 0) / (good * bad)))
    return Estimate(found.value, max(found.low, 0), min(found.high, 1))


def _summarise_scores_of_class(score_column: ScoreColumn, side: Bools) -> ScoreSummaryOfClass:
    design, people = score_column.sampling_design, score_column.sampling_design.head_count(side)
    mean = design.weighted_mean(score_column.scores, side)
    variance = design.weighted_mean((score_column.scores - mean) ** 2, side) * people / max(people - 1, 1)
    about = (
        score_column.people_index.record_rows_behind_statistic(
            score_column.scored_rows[side], f"rank by {score_column.column.name}"
        ),
    )
    return ScoreSummaryOfClass(people, mean, float(np.sqrt(variance)), _auc(score_column, side), about=about)


def _cohens_d(score_column: ScoreColumn, one: ScoreSummaryOfClass, other: ScoreSummaryOfClass) -> Estimate:
    """Return Cohen's d between the two classes' scores, with its interval."""
    people = one.people + other.people
    pooled = sum((side.people - 1) * side.deviation**2 for side in (one, other)) / max(people - 2, 1)
    if not pooled:
        return Estimate()
    d = (one.mean - other.mean) / np.sqrt(pooled) * (1 if score_column.higher_scores_pass else -1)
    variance = 1 / one.people + 1 / other.people + d**2 / (2 * people)
    return Estimate.with_normal_interval(d, np.sqrt(variance / score_column.sampling_design.inverse_design_effect))


def _calibration(score_column: ScoreColumn) -> tuple[tuple[CalibrationBand, ...], Estimate]:
    """Return the true success rates by band of score, and the difference between the classes at equal scores.

    Each band has a slope, so that a class's lower scores within a band do not pass for a difference.
    """
    if (
        score_column.true_outcomes is None
        or len(np.unique(score_column.is_protected[known := score_column.true_outcomes >= 0])) < 2
    ):
        return (), Estimate()
    values = score_column.scores[known]
    good = score_column.true_outcomes[known] == 1
    protected = score_column.is_protected[known]
    design = score_column.sampling_design[known]
    count = int(np.clip(design.head_count() // _PEOPLE_PER_BAND, 2, _BANDS))
    starts = np.unique(values)
    if len(starts) > count:
        starts = np.unique(
            np.quantile(values, np.arange(count) / count, weights=design.people_per_entry, method="inverted_cdf")
        )
    band, weights = np.searchsorted(starts, values, side="right") - 1, design.weights

    def centred(figures: Floats | Bools) -> Floats:
        return figures - (np.bincount(band, weights * figures) / np.bincount(band, weights))[band]

    def unexplained(figures: Bools) -> Floats:
        slopes = np.bincount(band, weights * along * figures) / np.maximum(np.bincount(band, weights * along**2), 1e-12)
        return centred(figures) - slopes[band] * along

    along = centred(values / np.ptp(score_column.scores)).round(12)
    of_class, of_truth = unexplained(protected), unexplained(good)
    information = max(design.weighted_total(of_class**2), 1e-12)
    gap = design.weighted_total(of_class * of_truth) / information
    standard_error = np.sqrt(design.sandwich_variance(of_class * (of_truth - gap * of_class))) / information
    ours, theirs = (proportions_by_group_code(band, design, side, good) for side in (protected, ~protected))
    cells = score_column.people_index.record_rows_behind_each_category(
        score_column.scored_rows[known], 2 * band + ~protected, TRUTH
    )
    bands = []
    for at, low in enumerate(starts):
        high, about = float(values[band == at].max()), (cells[2 * at], cells[2 * at + 1])
        bands.append(CalibrationBand(float(low), high, ours[at], theirs[at], about=about))
    return tuple(bands), Estimate.with_normal_interval(gap, standard_error) if information >= 5 else Estimate()


def _histogram(score_column: ScoreColumn) -> Histogram:
    low, high = np.quantile(
        score_column.scores,
        [0.005, 0.995],
        weights=score_column.sampling_design.people_per_entry,
        method="inverted_cdf",
    )
    step = round_up_to_1_2_5_step(
        ((high - low) or 1) / np.clip(np.sqrt(score_column.sampling_design.head_count()), 6, 25)
    )
    step = step if np.any(score_column.scores % 1) else max(step, 1)
    edges = step * np.arange(np.floor(low / step), np.floor(high / step) + 2)
    return Histogram.from_values(
        score_column.people_index,
        score_column.scored_rows,
        score_column.scores,
        score_column.sampling_design.people_per_entry,
        score_column.is_protected,
        edges,
        score_column.column.name,
    )


def score_validity(score_column: ScoreColumn) -> ScoreValidity:
    """Return Cohen's d between the classes' scores, each class's AUC, and the score's calibration."""
    one = _summarise_scores_of_class(score_column, score_column.is_protected)
    other = _summarise_scores_of_class(score_column, ~score_column.is_protected)
    return ScoreValidity(
        one, other, _cohens_d(score_column, one, other), _histogram(score_column), *_calibration(score_column)
    )
