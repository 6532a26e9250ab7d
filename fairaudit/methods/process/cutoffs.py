"""What every cut-off of a score would have done. It is always one cut-off for everyone."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Bools, Floats
from fairaudit.core.concern import Concern
from fairaudit.core.published_cells import ResultAboutPeople
from fairaudit.methods.process.impact_ratios import CategoriesLargeEnoughToCompare
from fairaudit.methods.process.score_column import CurrentCutoff, ScoreColumn, score_and_current_cutoff
from fairaudit.methods.process.validity import Estimate, ScoreValidity, score_validity
from fairaudit.spec.period_and_cutoff_options import PeriodAndCutoffOptions
from fairaudit.spec.question import CutoffDirection
from fairaudit.study.population import AuditedRows
from fairaudit.study.prepare import Study
from fairaudit.tables.meaning.column import Column

_FEWEST_PASSING = 5  # of each class, for a cut-off to be proposed


class CutoffVerdict(StrEnum):
    """The verdict of the four-fifths rule on the cut-off that is currently in use."""

    DIFFERENT_BARS = "each class had its own"
    NOT_KNOWN = "not known"
    PASSES = "passes"
    ANOTHER_PASSES = "fails, and another passes"
    NONE_PASSES = "fails, and no other passes"


@dataclass(frozen=True)
class CompetingScoreResults(ResultAboutPeople):
    """The pass rates and accuracy of one of two competing scores, when it passes as many people as the current rule."""

    name: str
    direction: CutoffDirection
    cutoff: float
    protected_rate: float
    reference_rate: float
    accuracy: float
    difference: Estimate

    @property
    def impact_ratio(self) -> float:
        return self.protected_rate / self.reference_rate if self.reference_rate else np.nan


@dataclass(frozen=True, eq=False)
class Cutoffs:
    """The pass rates and impact ratios of every cut-off of a score."""

    scored: ScoreColumn = field(repr=False)
    table: pd.DataFrame = field(repr=False)  # a row per cut-off, from the lowest up; docs/reference.md has its columns
    today: CurrentCutoff
    validity: ScoreValidity
    unscored: int  # people
    judged: tuple[float, float] | None  # the share with a true outcome, of those who pass today and of the others
    rivals: tuple[CompetingScoreResults, ...]
    both_scored: int  # people, if there are two scores
    pass_rate: float  # at which the two are compared
    doubts: tuple[Concern, ...] = ()  # about the score's numbers

    @property
    def is_judged_selectively(self) -> bool:
        """Return whether the true outcome is known mostly for the people who passed."""
        return self.judged is not None and self.judged[1] < 0.8 * self.judged[0]

    @property
    def column(self) -> Column:
        """Return the column that holds the score."""
        return self.scored.column

    @property
    def direction(self) -> CutoffDirection:
        """Return the side of a cut-off that passes."""
        return self.scored.direction

    @property
    def verdict(self) -> CutoffVerdict:
        """Return the four-fifths rule's verdict on today's cut-off."""
        if self.today.bars:
            return CutoffVerdict.DIFFERENT_BARS
        if (today := self.current_or_compliant_cutoff_row("today")) is None:
            return CutoffVerdict.NOT_KNOWN
        if today["four_fifths"]:
            return CutoffVerdict.PASSES
        return (
            CutoffVerdict.NONE_PASSES
            if self.current_or_compliant_cutoff_row("nearest") is None
            else CutoffVerdict.ANOTHER_PASSES
        )

    def current_or_compliant_cutoff_row(self, mark: str) -> pd.Series | None:
        """Return the row of the cut-off table that is marked as the current ("today") or nearest compliant ("nearest")
        one, or None.
        """
        lines = self.table[self.table[mark]]
        return lines.iloc[0] if len(lines) else None


def _pass_rates(score_column: ScoreColumn, cutoffs: Floats, row_mask: Bools) -> Floats:
    weights = score_column.sampling_design.weights * row_mask
    return (
        score_column.sums_over_rows_passing_cutoffs(cutoffs, weights) / weights.sum()
        if weights.any()
        else np.full(len(cutoffs), np.nan)
    )


def _cutoff_table(score_column: ScoreColumn, cutoffs: Floats) -> pd.DataFrame:
    design, everyone = score_column.sampling_design, np.ones(len(score_column.scored_rows), bool)
    sides = {"": everyone, "protected_": score_column.is_protected, "reference_": ~score_column.is_protected}
    table = pd.DataFrame({"cutoff": cutoffs})
    for prefix, side in sides.items():
        table[f"{prefix}passed"] = score_column.sums_over_rows_passing_cutoffs(
            cutoffs, design.people_per_entry * side
        ).astype(np.int64)
        table[f"{prefix}rate"] = _pass_rates(score_column, cutoffs, side)
    ours, theirs = table["protected_rate"], table["reference_rate"]
    table["impact_ratio"] = ours / theirs.where(theirs > 0)
    table["four_fifths"] = (np.minimum(ours, theirs) >= 0.8 * np.maximum(ours, theirs) - 1e-12) & (table["passed"] > 0)
    table["shortfall"] = (table["rate"] - ours) * design.weighted_total(score_column.is_protected)
    if score_column.true_outcomes is not None and (score_column.true_outcomes >= 0).any():
        good, bad = score_column.true_outcomes == 1, score_column.true_outcomes == 0
        right = score_column.sums_over_rows_passing_cutoffs(
            cutoffs, design.weights * (1.0 * good - bad)
        ) + design.weighted_total(bad)
        table["accuracy"] = right / design.weighted_total(good | bad)
        for prefix, side in sides.items():
            table[f"{prefix}wrongly_refused"] = 1 - _pass_rates(score_column, cutoffs, side & good)
            table[f"{prefix}wrongly_passed"] = _pass_rates(score_column, cutoffs, side & bad)
    return table


def _nearest_compliant_cutoff(table: pd.DataFrame) -> Bools:
    """Return a mask of the cut-off that meets the four-fifths rule and changes the fewest decisions.

    A cut-off that passes everyone, or only a handful, is not considered.
    """
    enough = table[["protected_passed", "reference_passed"]].min(axis=1) >= _FEWEST_PASSING
    enough &= table["rate"] >= table["rate"][table["today"]].sum() / 3
    usable, today = table[table["four_fifths"] & enough & (table["rate"] < 1 - 1e-12)], table[table["today"]]
    if today.empty or today["four_fifths"].iloc[0]:
        return table["today"].to_numpy(bool)
    distances = (usable["rate"] - today["rate"].iloc[0]).abs() + 1e-12 * (
        usable["cutoff"] - today["cutoff"].iloc[0]
    ).abs()
    return np.asarray(table.index == (distances.idxmin() if len(usable) else -1))


def _with_lowest_impact_ratio_column(
    table: pd.DataFrame, population: AuditedRows, score_column: ScoreColumn
) -> pd.DataFrame:
    """Add to the table of cut-offs the lowest impact ratio that any category has at each cut-off.

    Four fifths is met only if every category meets it.
    """
    reliable = CategoriesLargeEnoughToCompare.among_rows(population, score_column.scored_rows)
    cutoffs = table["cutoff"].to_numpy()
    if not reliable.column_and_label_pairs:
        return table.assign(lowest_ratio=table["impact_ratio"], lowest_trait=None, lowest_category=None)
    ratios = reliable.impact_ratios(
        np.array([_pass_rates(score_column, cutoffs, members) for members in reliable.membership_matrix])
    )
    traits, labels = np.array(reliable.column_and_label_pairs, object)[ratios.argmin(axis=0)].T
    table = table.assign(lowest_ratio=ratios.min(axis=0), lowest_trait=traits, lowest_category=labels)
    return table.assign(four_fifths=table["four_fifths"] & (table["lowest_ratio"] >= 0.8 - 1e-12))


def _score_results_at_pass_rate(score_column: ScoreColumn, rate: float) -> CompetingScoreResults:
    """Return a score's results when it passes the given share of people.

    Those tied at the cut-off share the places left.
    """
    design, merit = score_column.sampling_design, score_column.values_oriented_higher_is_better
    mark = -float(np.quantile(-merit, max(rate - 1e-12, 0), weights=design.weights, method="inverted_cdf"))
    chance = (merit > mark) + (merit == mark) * (rate - design.weighted_mean(merit > mark)) / design.weighted_mean(
        merit == mark
    )
    truth, accuracy = score_column.true_outcomes, np.nan
    if truth is not None and (truth >= 0).any():
        accuracy = design.weighted_mean(np.where(truth == 1, chance, 1 - chance), truth >= 0)
    ours, theirs = (
        design.weighted_mean(chance, side) for side in (score_column.is_protected, ~score_column.is_protected)
    )
    direction, cutoff = (
        (CutoffDirection.AT_LEAST, mark) if score_column.higher_scores_pass else (CutoffDirection.AT_MOST, -mark)
    )
    return CompetingScoreResults(
        score_column.column.name,
        direction,
        cutoff,
        ours,
        theirs,
        accuracy,
        score_validity(score_column).difference,
        about=replace(score_column, direction=direction).people_behind_cutoff_statistics(cutoff),
    )


def _compare_two_scores(
    study: Study, first: ScoreColumn, name: str, period_and_cutoff_options: PeriodAndCutoffOptions, rate: float
) -> tuple[tuple[CompetingScoreResults, ...], int]:
    second = ScoreColumn.from_column_name(study.population, name, first.scored_rows)
    first = replace(
        ScoreColumn.from_column_name(study.population, first.column.name, second.scored_rows), direction=first.direction
    )
    judged = second.true_outcomes is not None and (second.true_outcomes >= 0).all()
    second = second.with_direction_of_passing(
        period_and_cutoff_options.score_better.get(name),
        np.asarray(second.true_outcomes == 1) if judged else first.values_oriented_higher_is_better,
    )
    return (
        _score_results_at_pass_rate(first, rate),
        _score_results_at_pass_rate(second, rate),
    ), second.sampling_design.head_count()


def evaluate_cutoffs(study: Study, period_and_cutoff_options: PeriodAndCutoffOptions, everyone: AuditedRows) -> Cutoffs:
    """Return every cut-off of the first score, the nearest that meets four fifths, and any second score's results.

    `everyone` has all the categories that the rule is to hold for, of which the study may compare only two.
    """
    period_and_cutoff_options = period_and_cutoff_options.with_columns_renamed(study.columns.resolve_name)
    name, *other = period_and_cutoff_options.score_columns
    scored, today = score_and_current_cutoff(study.population, name, period_and_cutoff_options)
    marks = np.array([] if today.cutoff is None else [today.cutoff])
    table = _cutoff_table(scored, np.union1d(scored.scores, marks))
    widest = (
        scored
        if everyone is study.population
        else score_and_current_cutoff(everyone, name, period_and_cutoff_options)[0]
    )
    table = _with_lowest_impact_ratio_column(table, everyone, replace(widest, direction=scored.direction))
    table["today"] = table["cutoff"].isin(marks)
    table["nearest"] = _nearest_compliant_cutoff(table)
    rate, judged = float(table["rate"][table["today"]].iloc[0]) if len(marks) else 0.5, None
    if scored.true_outcomes is not None and 0 < rate < 1 and len(marks):
        known = scored.sampling_design.weights * (scored.true_outcomes >= 0) / scored.sampling_design.weights.sum()
        passed = float(scored.sums_over_rows_passing_cutoffs(marks, known)[0])
        judged = passed / rate, float(known.sum() - passed) / (1 - rate)
    rivals, both = _compare_two_scores(study, scored, other[0], period_and_cutoff_options, rate) if other else ((), 0)
    return Cutoffs(
        scored=scored,
        table=table,
        today=today,
        validity=score_validity(scored),
        unscored=scored.unscored_count,
        judged=judged,
        rivals=rivals,
        both_scored=both,
        pass_rate=rate,
    )
