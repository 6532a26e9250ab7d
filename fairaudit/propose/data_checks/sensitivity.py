"""Estimate how far each answer to a data-quality question would move the gaps, to decide whether the user must be
asked.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from fairaudit.core.arrays import sample_indices
from fairaudit.core.concern import AnswerOption, Concern
from fairaudit.core.errors import InputError
from fairaudit.core.notes import NoteTemplate
from fairaudit.methods.findings.quick_estimates import ApproximateGap, ApproximateGapKey, least_squares_category_gaps
from fairaudit.methods.gap.results import critical_value
from fairaudit.methods.raw.amounts import raw_means_test
from fairaudit.spec.shape import TableShape
from fairaudit.study.outcome import AmountOutcome
from fairaudit.study.outcome_scale import OutcomeScale
from fairaudit.study.population import build_audited_rows
from fairaudit.study.prepare import Study, prepare_study
from fairaudit.study.traits import conventional_reference_category

_CRITICAL_Z, _CRITICAL_Z_AMONG_MANY = 1.96, 2.5  # standard errors
# A gap that crosses the threshold of significance by a move of fewer standard errors counts as unchanged.
_NEGLIGIBLE_MOVE = 0.25
_NEGLIGIBLE_MOVE_IN_UNIT = 1.0
_UNITS_ALPHA = 0.0125
_MOST_ROWS = 200_000  # past this, the answers are weighed on a sample of half as many
_MIN_ROW_SHARE_TO_ASK = 0.02  # the share of the rows from which a doubt that has no other way is asked about


@dataclass(frozen=True, eq=False)
class SensitivityAnalysis:
    """A sensitivity analysis of how far the gaps move under each way of treating a possible data error."""

    study: Study
    has_named_classes: bool
    trait: str | None = None  # the only one to compare by, so that those of whom another is not known count too

    def study_with_options_applied(self, options: Mapping[str, Any]) -> Study:
        """Return the study as it would be if the user chose the given options, such as one data correction."""
        question, columns = replace(self.study.question, **options), self.study.columns
        if len(columns.table) > _MOST_ROWS and not (
            self.study.population.person_column or self.study.population.stage_progress
        ):
            columns = columns.reparsed_for_rows(sample_indices(len(columns.table), _MOST_ROWS // 2, 0))
        elif not (options or self.trait):
            return self.study
        question = replace(question, sensitive=(self.trait,)) if self.trait else question
        question = question if self.has_named_classes else replace(question, reference=())
        return prepare_study(
            build_audited_rows(columns.with_data_corrections(question.only_data_corrections), question)
        )

    @cached_property
    def _reference_category_by_trait(self) -> dict[str, str] | None:
        traits = self.study.population.classes.sensitive_attributes
        largest = {one.column.name: (one.labels[np.bincount(one.codes[self.study.rows]).argmax()],) for one in traits}
        usual = {
            name: (conventional_reference_category(self.study, (name,)) or label)[0] for name, label in largest.items()
        }
        return None if self.has_named_classes else usual

    @cached_property
    def _gaps_before_correction(self) -> tuple[Study, dict[ApproximateGapKey, ApproximateGap]]:
        study = self.study_with_options_applied({})
        return study, least_squares_category_gaps(study, self._reference_category_by_trait)

    def _shift_in_standard_errors(
        self, gap_key: ApproximateGapKey, other: ApproximateGap | None, measure: OutcomeScale
    ) -> float:
        """Return how far an answer moves one gap, in standard errors, or infinity if a finding appears or vanishes.

        A gap within a unit counts only if it is a finding.
        """
        (study, standing), is_unit = self._gaps_before_correction, gap_key.unit is not None
        one, finer = standing.get(gap_key), np.sqrt(min(study.size / self.study.size, 1))
        bar = finer * (
            self._critical_z_within_org_units
            if is_unit
            else _CRITICAL_Z
            if self.has_named_classes
            else _CRITICAL_Z_AMONG_MANY
        )
        first, second = (abs(some.z) if some else 0.0 for some in (one, other))
        flicker = finer * (_NEGLIGIBLE_MOVE_IN_UNIT if is_unit else _NEGLIGIBLE_MOVE)
        if (first > bar) != (second > bar) and abs(first - second) > flicker:
            return np.inf
        own = study.outcome.measure
        if one is None or other is None or measure.scale != own.scale or (is_unit and first <= bar):
            return 0.0
        # Each answer's amounts are standardised by their own spread, so they must be brought to one scale.
        stretch = measure.standard_deviation / own.standard_deviation
        shifted = abs(one.standardised_gap - stretch * other.standardised_gap)
        recounted = (first > bar) * abs(np.log(other.head_count / one.head_count) * one.standardised_gap)
        return float(max(shifted, recounted) / min(one.standard_error, stretch * other.standard_error) / finer)

    @cached_property
    def _critical_z_within_org_units(self) -> float:
        """The critical z for a gap within a unit.

        It is infinite on a sample of the rows, which cannot show such a gap.
        """
        study, cells = self._gaps_before_correction
        tests = sum(where.unit is not None for where in cells)
        return critical_value(_UNITS_ALPHA / tests) if tests and study.size >= self.study.size else np.inf

    def _raw_shift_in_standard_errors(self, other: Study) -> float:
        """Return how far an answer moves the ratio of mean amounts, in standard errors.

        One outlier can dominate a mean.
        """
        standing = self._gaps_before_correction[0]
        if not (isinstance(standing.outcome, AmountOutcome) and isinstance(other.outcome, AmountOutcome)):
            return 0.0
        tests = [raw_means_test(one, cast(AmountOutcome, one.outcome)) for one in (standing, other)]
        standard_errors = [abs((test.ratio - 1) / test.deviations) for test in tests if test.deviations]
        return float(np.nan_to_num(abs(tests[0].ratio - tests[1].ratio) / max(min(standard_errors, default=1), 1e-12)))

    def _comparison_to_report_for_tiny_table(self) -> ApproximateGapKey:
        """Return the comparison to report when the table is too small for any gap to be screened."""
        trait = self._gaps_before_correction[0].population.classes.sensitive_attributes[0]
        reference = (self._reference_category_by_trait or {}).get(trait.column.name)
        others = (label for label in trait.labels if label != reference)
        return ApproximateGapKey(trait.column.name, next(others, ""), reference) if reference else ApproximateGapKey()

    def study_for_each_answer(self, concern: Concern) -> list[Study]:
        """Return the study under each way of treating a possible data error, or an empty list if only one way is
        possible.
        """
        try:
            others = [self.study_with_options_applied(way.options) for way in concern.answers[1:]]
        except InputError:
            return []
        return [self._gaps_before_correction[0], *others] if others else []

    def measure_effect_of_concern(self, concern: Concern) -> tuple[Concern, float]:
        """Return a possible data error with its ways of treatment, and the most that any of them moves a gap, in
        standard errors.
        """
        if self.study.question.shape == TableShape.CHOSEN:  # no gap within the table could move
            return concern, 0.0
        mended = (AnswerOption(NoteTemplate.MENDED(), concern.options),) * (
            concern.options not in ({}, concern.dismissal)
        )
        (study, standing) = self._gaps_before_correction
        as_it_stands = AnswerOption(NoteTemplate.AS_IT_STANDS(), concern.dismissal)
        found = [(as_it_stands, study.outcome.measure, standing)]
        moves = {next(iter(standing), self._comparison_to_report_for_tiny_table()): 0.0}
        for way in concern.answers or mended:
            with suppress(InputError):  # the table allows no such answer
                other = self.study_with_options_applied(way.options)
                found.append(
                    (
                        way,
                        other.outcome.measure,
                        cells := least_squares_category_gaps(other, self._reference_category_by_trait),
                    )
                )
                raw = self._raw_shift_in_standard_errors(other)
                for place, where in enumerate(standing | cells):
                    move = self._shift_in_standard_errors(where, cells.get(where), other.outcome.measure)
                    moves[where] = max(moves.get(where, 0.0), move, 0.0 if place else raw)
        if len(found) == 1:
            many = bool(concern.options) or concern.rows >= _MIN_ROW_SHARE_TO_ASK * self.study.size
            return replace(concern, answers=(as_it_stands, *mended)), np.inf if many else 0.0

        def clearest(where: ApproximateGapKey) -> float:
            seen = [cells[where].z for *_, cells in found if where in cells]  # as it stands first
            return next((z for z in seen if abs(z) > _CRITICAL_Z), max(seen, key=abs, default=0.0))

        where = max(moves, key=lambda where: (moves[where], abs(clearest(where))))
        worse = where.reversed() if where.trait and clearest(where) > 0 else where  # told of those who fared worse
        return replace(concern, answers=tuple(way for way, *_ in found), comparison=worse), moves[where]


def sensitivity_by_column(study: Study, has_named_classes: bool) -> dict[str | None, SensitivityAnalysis]:
    """Return a sensitivity analysis for each trait's column, to judge possible data errors in it.

    The one under the key None serves all other columns.
    """
    traits = () if has_named_classes or len(study.question.sensitive) == 1 else study.question.sensitive
    return {name: SensitivityAnalysis(study, has_named_classes, name) for name in (None, *traits)}
