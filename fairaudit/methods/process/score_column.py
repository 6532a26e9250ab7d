"""A score among the compared people: which way it is better, and where today's cut-off lies."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints
from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.published_cells import TRUTH, About, RowToPeopleIndex
from fairaudit.models.separation import NEAR_PERFECT_ACCURACY, best_cutoff_accuracy
from fairaudit.spec.period_and_cutoff_options import PeriodAndCutoffOptions
from fairaudit.spec.question import BetterDirection, CutoffDirection
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.classes import ClassMembership
from fairaudit.study.population import AuditedRows
from fairaudit.study.prepare import Study
from fairaudit.study.ratings import USUAL_SCALE
from fairaudit.study.sampling_design import SamplingDesign
from fairaudit.study.score_driven_decisions import outcome_is_a_score
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column

_FEWEST_VALUES = 4
_MIN_AGREEMENT = 0.97  # the share of the decisions that a cut-off must give, to be called today's
_MIN_STAGE_ACCURACY = 0.85  # the balanced accuracy from which a score is taken to serve one passage
_MAX_SEARCHED_COLUMNS = 100  # columns


@dataclass(frozen=True, eq=False)
class ScoreColumn:
    """A score column among the compared people. Every array has one value for each row that has the score."""

    column: Column
    people_index: RowToPeopleIndex
    scored_rows: Ints
    scores: Floats
    sampling_design: SamplingDesign
    is_protected: Bools
    true_outcomes: Ints | None
    unscored_count: int  # the people who lack it
    direction: CutoffDirection = CutoffDirection.AT_LEAST

    @staticmethod
    def from_column_name(population: AuditedRows, name: str, rows: Ints) -> "ScoreColumn":
        """Return the named score for those of the `rows` that have it, refusing a column that is not numeric."""
        column = population.columns.usable_column_or_raise(name)
        if column.kind != ColumnKind.NUMBER or len(column.numbers) < 2:
            raise InputError(
                say(
                    "“{column}” does not hold numbers, so it is no score. Choose another with {--score-column}.",
                    column=column.name,
                )
            )
        known = np.isfinite(column.values()[rows])
        rows, unscored = rows[known], population.sampling_design.head_count(rows[~known])
        protected = population.classes.class_of_each_row(rows) == ClassMembership.PROTECTED
        if not 0 < protected.sum() < len(rows):
            raise InputError(say("One of the two classes has nobody with a score in “{column}”.", column=column.name))
        truth = None if population.true_outcomes is None else population.true_outcomes[rows]
        values, design = column.values()[rows], population.sampling_design[rows]
        return ScoreColumn(column, population.people_index, rows, values, design, protected, truth, unscored)

    @property
    def higher_scores_pass(self) -> bool:
        """Return whether higher scores pass."""
        return self.direction in (CutoffDirection.AT_LEAST, CutoffDirection.ABOVE)

    @property
    def values_oriented_higher_is_better(self) -> Floats:
        """Return the score, negated if necessary so that higher is better."""
        return self.scores if self.higher_scores_pass else -self.scores

    def sums_over_rows_passing_cutoffs(self, cutoffs: Floats, amounts: Floats | Ints) -> Floats:
        """Return, for each cut-off, the sum of the `amounts` of the rows that pass it."""
        distinct, places = np.unique(self.values_oriented_higher_is_better, return_inverse=True)
        from_there = np.r_[np.cumsum(np.bincount(places, amounts)[::-1])[::-1], 0]
        inclusive = self.direction in (CutoffDirection.AT_LEAST, CutoffDirection.AT_MOST)
        marks = cutoffs if self.higher_scores_pass else -cutoffs
        return from_there[np.searchsorted(distinct, marks, "left" if inclusive else "right")]

    def people_behind_cutoff_statistics(self, cutoff: float, with_true_outcomes: bool = False) -> About:
        """Return the sets of people behind one cut-off's statistics, for the privacy check: each class, and those of it
        who pass.

        If `with_true_outcomes`, they are instead the people with a true outcome, and those of them who pass.
        """
        mark = -cutoff if self.higher_scores_pass else cutoff
        limit = (
            np.nextafter(mark, np.inf)
            if self.direction in (CutoffDirection.AT_LEAST, CutoffDirection.AT_MOST)
            else mark
        )
        sides, quantity = (
            (self._with_true_outcomes, TRUTH)
            if with_true_outcomes
            else (self._class_masks, f"rank by {self.column.name}")
        )
        return tuple(
            self.people_index.record_rows_with_value_below_limit(*side, end, quantity)
            for side in sides
            for end in (limit, np.inf)
        )

    @cached_property
    def _class_masks(self) -> list[tuple[Ints, Floats]]:
        return [
            (self.scored_rows[side], -self.values_oriented_higher_is_better[side])
            for side in (self.is_protected, ~self.is_protected)
        ]

    @cached_property
    def _with_true_outcomes(self) -> list[tuple[Ints, Floats]]:
        return (
            []
            if self.true_outcomes is None
            else [
                (
                    self.scored_rows[self.true_outcomes >= 0],
                    -self.values_oriented_higher_is_better[self.true_outcomes >= 0],
                )
            ]
        )

    def with_direction_of_passing(self, better: BetterDirection | None, decisions: Floats | Bools) -> "ScoreColumn":
        """Return the score with its direction set: as `better` says, or else higher passes unless the `decisions`
        show otherwise.
        """
        ranks = np.unique(self.scores, return_inverse=True)[1].astype(float)
        leans = (
            self.sampling_design.weights
            * (decisions - self.sampling_design.weighted_mean(decisions))
            * (ranks - self.sampling_design.weighted_mean(ranks))
        )
        lower = (
            better == BetterDirection.LOWER
            if better
            else leans.sum() < -2.5 * np.sqrt(leans**2 @ (1 / self.sampling_design.people_per_entry))
        )
        return replace(self, direction=CutoffDirection.AT_MOST if lower else CutoffDirection.AT_LEAST)

    def cutoff_best_matching_decisions(self, is_favourable: Bools, row_mask: Bools) -> tuple[float, float]:
        """Return the cut-off that reproduces the most of these decisions, and the share of them that it reproduces."""
        cutoffs, weights = np.unique(self.scores[row_mask]), self.sampling_design.weights * row_mask
        right = (
            self.sums_over_rows_passing_cutoffs(cutoffs, weights * (2.0 * is_favourable - 1)) + weights @ ~is_favourable
        ) / weights.sum()
        return float(cutoffs[right.argmax()]), float(right.max())


@dataclass(frozen=True)
class CurrentCutoff:
    """The cut-off that is in use today, as the user gave it or as the decisions show it."""

    cutoff: float | None = None
    agreement: float = np.nan  # the share of the decisions that the best cut-off gives, if it was sought in them
    stage: str | None = None  # that those decisions lead to
    bars: tuple[float, float] | None = None  # the protected class's and the reference's, if each had its own
    given: bool = False  # by the user

    @property
    def explains_decisions(self) -> bool:
        """Return whether a single cut-off for everyone reproduces nearly every decision."""
        return self.agreement >= _MIN_AGREEMENT and not self.bars and self.cutoff is not None


def _decision_best_predicted_by_score(population: AuditedRows, name: str) -> tuple[ScoreColumn, Bools, str | None]:
    """Find the decision that a score predicts best, among the stages and the final outcome.

    Return the score, that decision, and its stage or None.
    """
    rows, progress = population.compared_rows, population.stage_progress
    options: list[tuple[Ints, Bools, str | None]] = [(rows, population.outcome.is_favourable, None)]
    if progress and population.question.stage is None:
        sides = population.classes.class_of_each_row(rows := np.flatnonzero(population.sampling_design.weights > 0))
        rows, options = rows[(sides == ClassMembership.PROTECTED) | (sides == ClassMembership.REFERENCE)], []
        for end in progress.stage_names[1:]:
            outcome, left_out = progress.who_reached_stage(end)
            options.append((rows[~np.any(list(left_out.values()), axis=0)[rows]], outcome.is_favourable, end))
    values = population.columns.usable_column_or_raise(name).values()

    def accuracy(among: Ints, favoured: Bools) -> float:
        known = among[np.isfinite(values[among])]
        return best_cutoff_accuracy(values[known], favoured[known])

    among, favoured, stage = max(options, key=lambda one: accuracy(one[0], one[1]))
    if accuracy(among, favoured) < _MIN_STAGE_ACCURACY:
        among, favoured, stage = population.compared_rows, population.outcome.is_favourable, None
    scored = ScoreColumn.from_column_name(population, name, among)
    return scored, favoured[scored.scored_rows], stage


def _infer_current_cutoff(score_column: ScoreColumn, is_favourable: Bools, stage: str | None) -> CurrentCutoff:
    """Return the cut-off that the recorded decisions followed, or one for each class, or none if they followed no
    cut-off.
    """
    cutoff, agreement = score_column.cutoff_best_matching_decisions(is_favourable, np.ones(len(is_favourable), bool))
    sides, design = (score_column.is_protected, ~score_column.is_protected), score_column.sampling_design
    bars, shares = zip(
        *(score_column.cutoff_best_matching_decisions(is_favourable, side) for side in sides), strict=True
    )
    gained = sum(share * design.head_count(side) for share, side in zip(shares, sides, strict=True))
    varied = all(0 < design.weighted_mean(is_favourable, side) < 1 for side in sides)
    if (
        varied
        and min(shares) >= _MIN_AGREEMENT
        and gained - agreement * design.head_count() >= max(5, design.head_count() / 200)
    ):
        return CurrentCutoff(None, agreement, stage, (bars[0], bars[1]))
    follows = agreement >= _MIN_AGREEMENT and best_cutoff_accuracy(score_column.scores, is_favourable) >= 0.9
    return CurrentCutoff(cutoff if follows else None, agreement, stage)


def score_and_current_cutoff(
    population: AuditedRows, name: str, period_and_cutoff_options: PeriodAndCutoffOptions
) -> tuple[ScoreColumn, CurrentCutoff]:
    """Return the named score column with its direction set, and the cut-off that is currently in use."""
    question, better = population.question, period_and_cutoff_options.score_better.get(name)
    if name == question.outcome and not question.favourable:
        side = (
            CutoffDirection.AT_MOST
            if (better or question.better) == BetterDirection.LOWER
            else CutoffDirection.AT_LEAST
        )
        falls = question.direction in (CutoffDirection.AT_MOST, CutoffDirection.BELOW)
        turned = better is not None and (better == BetterDirection.LOWER) != falls
        direction = side if turned else question.direction or side
        scored = replace(ScoreColumn.from_column_name(population, name, population.compared_rows), direction=direction)
        today = CurrentCutoff(population.cutoff)
    else:
        scored, favoured, stage = _decision_best_predicted_by_score(population, name)
        scored = scored.with_direction_of_passing(better, favoured)
        today = CurrentCutoff() if question.better else _infer_current_cutoff(scored, favoured, stage)
    if period_and_cutoff_options.pass_mark is not None:
        if np.isnan(mark := scored.column.parse_number(period_and_cutoff_options.pass_mark)):
            raise InputError(
                say(
                    "Today's cut-off must be a number, not “{pass_mark}”.",
                    pass_mark=period_and_cutoff_options.pass_mark,
                )
            )
        today = replace(today, cutoff=mark, given=True)
    return scored, today


def possible_score_columns(study: Study) -> list[str]:
    """Return the numeric columns that are named like scores."""
    columns, roles = study.population.columns, study.question.column_roles()
    named = (
        name
        for name in columns.names[:_MAX_SEARCHED_COLUMNS]
        if name not in roles and hints.heading_suggests_score(name)
    )
    numeric = (name for name in named if columns[name].kind == ColumnKind.NUMBER)
    return [name for name in numeric if len(columns[name].numbers) >= _FEWEST_VALUES]


def suggest_score_column(study: Study) -> str | None:
    """Return the outcome if it is a score, or else a column on which one cut-off reproduces the decision or a stage."""
    population, question = study.population, study.question
    if outcome_is_a_score(population.columns, question):
        numbers = population.columns[question.outcome].numbers
        is_cut_somewhere = hints.heading_suggests_score(question.outcome) or (numbers[0] >= 0 and numbers[-1] <= 1)
        is_fine = len(numbers) > USUAL_SCALE  # nobody passes or fails by a rating or a count
        return question.outcome if question.cutoff is not None or (is_cut_somewhere and is_fine) else None
    fixing = [
        name for name, why in study.preparation_recipe.exclusion_reasons.items() if why == NoteTemplate.FIXES_OUTCOME()
    ]
    for name in (
        dict.fromkeys([*possible_score_columns(study), *fixing, *study.leak_by_variable])
        if question.better is None
        else ()
    ):
        column = population.columns[name]
        if (
            column.kind == ColumnKind.NUMBER
            and len(column.numbers) >= _FEWEST_VALUES
            and not column.parsing_ambiguity_message
        ):
            with suppress(InputError):
                scored, favoured, _ = _decision_best_predicted_by_score(population, name)
                varied = all(len(np.unique(scored.scores[side])) > 1 for side in (favoured, ~favoured))
                if varied and best_cutoff_accuracy(scored.scores, favoured) >= NEAR_PERFECT_ACCURACY:
                    return name
    return None
