"""One column of a study, with the helpers that the checks for doubtful data share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fairaudit.core.arrays import Ints
from fairaudit.core.concern import AnswerOption, Concern
from fairaudit.core.notes import Note
from fairaudit.spec.question import ALL, Question
from fairaudit.study.prepare import Study
from fairaudit.tables.meaning.column import Column


@dataclass(frozen=True, eq=False)
class CheckedColumn:
    """One column that is being checked for possible data errors, together with the study that uses it."""

    study: Study
    column: Column

    @property
    def question(self) -> Question:
        return self.study.question

    @property
    def is_outcome(self) -> bool:
        return self.column.name == self.question.outcome

    @property
    def is_amount(self) -> bool:
        return self.is_outcome and self.question.better is not None

    @property
    def is_sensitive(self) -> bool:
        return self.column.name in self.question.sensitive

    @cached_property
    def head_counts_by_value(self) -> Ints:
        """The number of audited people who have each value of the column, leaving out those of unknown class."""
        population = self.study.population
        rows, codes = population.decided_rows, self.column.codes
        if self.is_sensitive:
            rows = rows[
                population.classes.sensitive_attributes[self.question.sensitive.index(self.column.name)].codes[rows]
                >= 0
            ]
        return np.bincount(codes[rows] + 1, population.people_per_row[rows], self.column.distinct_count + 1)[1:].astype(
            np.int64
        )

    def value_codes_not_confirmed_by_user(self, codes: Sequence[int]) -> list[int]:
        """Return those of the value codes that the user has not confirmed to be right as written."""
        return [
            code
            for code in codes
            if not self.question.user_confirmed_value_is_correct(self.column.name, self.column.label(code))
        ]

    def labels(self, codes: Sequence[int]) -> list[str]:
        return [self.column.label(code) for code in codes]

    def first_row_number(self, codes: Sequence[int]) -> int:
        """Return the file's row number of the first row that has one of the value codes."""
        position = self.study.population.positions[np.argmax(np.isin(self.column.codes, codes))]
        return int(self.study.columns.dataset.row_numbers[position])

    def option_value_with_correction_added(self, option: str, part: Any) -> dict[str, Any]:
        """Return the value of a per-column option after adding the correction `part` for this column."""
        return self.question.option_with_values_added(option, {self.column.name: part})

    def make_concern(
        self,
        reason: Note,
        codes: Sequence[int],
        options: dict[str, Any],
        *ways: AnswerOption,
        likelier: Note | None = None,
    ) -> Concern:
        """Return a data-quality concern about some of this column's values. `options` gives a single correction, and
        `ways` several to choose from.

        If the correction is probably right, `likelier` is the note to show once it has been applied automatically.
        """
        dismissal = self.option_value_with_correction_added(
            "as_written", self.labels(codes) if 0 < len(codes) <= 20 else [ALL]
        )
        rows = int((np.isin(self.column.codes, codes) if codes else self.column.codes >= 0).sum())
        concern = Concern(self.column.name, (reason,), options=options, dismissal=dismissal, rows=rows, answers=ways)
        return replace(concern, likelier=AnswerOption(likelier, options)) if likelier else concern


def columns_to_check(study: Study) -> list[CheckedColumn]:
    """Return the columns in use, to be checked. With stages the outcome is left out, as its values are all assigned."""
    question = study.question
    outcome = [] if question.stages else [question.outcome]
    used = [*outcome, *question.plus, *question.sensitive, *(question.context or ()), *filter(None, [question.by])]
    return [CheckedColumn(study, study.population.columns[name]) for name in dict.fromkeys(used)]
