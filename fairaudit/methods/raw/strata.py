"""The two classes' rates within each job or product, and the Mantel-Haenszel test across them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable

from fairaudit.core.arrays import Bools, Ints, dense_ranks, representative_row_of_each_rank
from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.core.published_cells import ResultAboutPeople
from fairaudit.methods.gap.estimate import gaps_within_subsets
from fairaudit.methods.gap.nuisance_models import NuisanceModels
from fairaudit.methods.raw.proportions import (
    RateComparison,
    Share,
    compare_rates,
    impact_ratio,
    proportions_by_group_code,
)
from fairaudit.study.coarsen import coarsen
from fairaudit.study.prepare import Study
from fairaudit.study.sampling_design import SamplingDesign

MOST_STRATA = 10_000  # the US mortgage register has up to about 6,000 lenders a year


@dataclass(frozen=True)
class MissingFavourableOutcomes:
    """The favourable decisions that the protected class lacks, like for like, with a 95% interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Stratum(ResultAboutPeople):
    """The two classes' rates and the shortfall in one stratum, such as a job."""

    label: str
    protected: Share
    reference: Share
    comparison: RateComparison | None  # None where a class is absent; its ratio is the lower rate over the higher
    shortfall: MissingFavourableOutcomes | None = None


@dataclass(frozen=True)
class RatesByStratum:
    """The rates by stratum and their pooled odds ratio: NaN unless a stratum has both classes and outcomes."""

    column: str
    strata: tuple[Stratum, ...]
    odds_ratio: float  # of a favourable outcome, protected against reference
    low: float
    high: float
    p_value: float  # without continuity correction
    homogeneity_p_value: float  # Breslow-Day: small when the strata disagree

    @property
    def is_significant(self) -> bool:
        """Return whether the Mantel-Haenszel test is significant at 5%."""
        return self.p_value < 0.05

    @property
    def strata_disagree(self) -> bool:
        """Return whether the strata's odds ratios differ at the 5% level, by the Breslow-Day test."""
        return self.homogeneity_p_value < 0.05


def _mantel_haenszel(strata: list[Stratum]) -> list[float]:
    tables = [[[s.count, s.total - s.count] for s in (stratum.protected, stratum.reference)] for stratum in strata]
    tables = [table for table in tables if np.sum(table, axis=0).all() and np.sum(table, axis=1).all()]
    if not tables:
        return [np.nan] * 5
    with np.errstate(all="ignore"):
        counts = np.array(tables, float).transpose(1, 2, 0)
        pooled, nudged = StratifiedTable(counts), StratifiedTable(counts * [[[1 + 1e-5], [1]], [[1], [1]]])
        tested = nudged if abs(pooled.oddsratio_pooled - 1) < 1e-7 else pooled  # its formula divides by that
        homogeneity = tested.test_equal_odds().pvalue if len(tables) > 1 else np.nan
        p_value = pooled.test_null_odds().pvalue
        figures = [pooled.oddsratio_pooled, *pooled.oddsratio_pooled_confint(), p_value, homogeneity]
    return [float(figure) if np.isfinite(figure) else np.nan for figure in figures]


def _survey_mantel_haenszel(codes: Ints, is_protected: Bools, y: Bools, design: SamplingDesign) -> list[float]:
    """Return the Mantel-Haenszel odds ratio, its interval and its p-value under weights or clusters.

    A last NaN stands for the Breslow-Day test, which has no such form.
    """
    kind = 2 * ~is_protected + ~y
    a, b, c, d = np.bincount(4 * codes + kind, design.weights, 4 * (codes.max() + 1)).reshape(-1, 4).T
    size = np.maximum(a + b + c + d, 1e-300)
    with_it, against = a * d / size, b * c / size
    scores = (is_protected - ((a + b) / size)[codes]) * (y - ((a + c) / size)[codes])
    if not scores.any():
        return [np.nan] * 5
    curve = stats.t(max(design.count_independent_people_or_clusters() - 1, 1))
    p_value = float(2 * curve.sf(abs(design.weighted_total(scores)) / np.sqrt(design.sandwich_variance(scores))))
    if not (with_it.sum() and against.sum()):
        return [np.nan] * 3 + [p_value, np.nan]
    ratio = with_it.sum() / against.sum()
    influence = (np.array([d, -ratio * c, -ratio * b, a]) - (with_it - ratio * against)) / size
    margin = curve.ppf(0.975) * np.sqrt(design.sandwich_variance(influence[kind, codes])) / with_it.sum()
    return [*map(float, ratio * np.exp([0, -margin, margin])), p_value, np.nan]


def _compare_lower_to_higher_rate(protected: Share, reference: Share) -> RateComparison:
    """Return the comparison of two rates, with the lower over the higher as its ratio.

    Other figures keep the protected first.
    """
    ratio, below = impact_ratio(*sorted((protected, reference), key=lambda share: share.value))
    return replace(compare_rates(protected, reference), ratio=ratio, below_four_fifths=below)


def stratum_codes_and_labels(study: Study, name: str) -> tuple[Ints, list[str]]:
    """Return each compared row's stratum in the named column, and the strata's labels."""
    column, rows = study.population.columns.usable_column_or_raise(name), study.population.compared_rows
    if study.preparation_recipe.breakdown_binning is not None:
        variable = coarsen(column, rows, study.preparation_recipe.breakdown_binning)
        return variable.bins.astype(int), list(variable.labels)
    held = column.stored_codes[rows]
    codes = dense_ranks(held)[0]
    present = held[representative_row_of_each_rank(codes)]
    if len(present) > MOST_STRATA:
        raise InputError(
            say(
                "“{column}” has {count} values, too many to break the rates down by (the limit is {most}). "
                "Choose a column such as the job or the product.",
                column=column.name,
                count=len(present),
                most=MOST_STRATA,
            )
        )
    return codes, [column.label(code) for code in present.tolist()]


def rates_by_stratum(models: NuisanceModels) -> RatesByStratum | None:
    """Return the rates within each value of `by`, pooled after Mantel and Haenszel (1959), or None without `by`."""
    population = models.study.population
    question, rows = population.question, population.compared_rows
    if question.by is None:
        return None
    codes, labels = stratum_codes_and_labels(models.study, question.by)
    y = population.outcome.is_favourable[rows]
    protected = population.protected[rows]
    design = population.sampling_design[rows]
    sides = [proportions_by_group_code(codes, design, side, y) for side in (protected, ~protected)]
    gaps = gaps_within_subsets(
        models, models.data_for_whole_protected_class, models.study.expand_row_values_to_people(codes)
    )
    strata, cells = [], population.people_index.record_rows_behind_each_category(rows, 2 * codes + ~protected)
    for code, label in enumerate(labels):
        one, other = (side[code] for side in sides)
        comparison = _compare_lower_to_higher_rate(one, other) if one.total and other.total else None
        gap = gaps.get(code)
        shortfall = MissingFavourableOutcomes(gap.missing, *gap.missing_interval) if gap and not gap.obstacle else None
        strata.append(Stratum(label, one, other, comparison, shortfall, about=(cells[2 * code], cells[2 * code + 1])))
    pooled = (
        _mantel_haenszel(strata)
        if design.is_unweighted_and_independent
        else _survey_mantel_haenszel(codes, protected, y, design)
    )
    return RatesByStratum(question.by, tuple(strata), *pooled)
