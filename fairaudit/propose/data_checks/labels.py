"""Doubts about category labels: several spellings of one category, and several answers in one cell."""

from collections.abc import Iterator

import numpy as np

from fairaudit.core.concern import Concern
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.propose.data_checks.checked_column import CheckedColumn
from fairaudit.propose.data_checks.spellings import may_be_different_word_rather_than_typo, suspected_misspellings
from fairaudit.tables import hints
from fairaudit.tables.meaning.apply_corrections import (
    hispanic_values,
    us_race_reporting_category,
    values_with_several_answers,
)

_MOST_VALUES = 60  # among more, near twins are as likely to be different things


def _multiple_answer_concerns(checked_column: CheckedColumn) -> Iterator[Concern]:
    column, columns = checked_column.column, checked_column.study.population.columns
    if codes := checked_column.value_codes_not_confirmed_by_user(
        [column.value_code_or_raise(label) for label in values_with_several_answers(column)]
    ):
        others = [name for name in columns.searched if name != column.name and hints.heading_suggests_ethnicity(name)]
        unused = (name for name in others if name not in checked_column.question.sensitive)
        ethnicity = next((name for name in unused if hispanic_values(columns[name])), None)
        of_races = hints.RACES.search(normalise_text(" ".join(column.text_values)))
        merged = {
            label: us_race_reporting_category(label) if of_races else "Several"
            for label in checked_column.labels(codes)
        }
        options = (
            checked_column.option_value_with_correction_added("recode", merged)
            if ethnicity is None
            else checked_column.option_value_with_correction_added("hispanic_first", ethnicity)
        )
        yield checked_column.make_concern(
            NoteTemplate.SEVERAL_ANSWERS(values=checked_column.labels(codes)), codes, options
        )


def concerns_about_labels(checked_column: CheckedColumn) -> Iterator[Concern]:
    """Yield the data-quality concerns about one column's labels: cells with several answers, and variant spellings of a
    value.
    """
    column = checked_column.column
    question = checked_column.question
    codes = np.flatnonzero(checked_column.head_counts_by_value).tolist()
    as_amounts = column.name in question.bins or (checked_column.is_outcome and not question.favourable)
    if len(codes) > _MOST_VALUES or as_amounts or (len(column.numbers) > 6 and not checked_column.is_sensitive):
        return
    yield from _multiple_answer_concerns(checked_column) if checked_column.is_sensitive else ()
    if meant := suspected_misspellings(checked_column, codes):
        renamed = dict(
            zip(checked_column.labels(list(meant)), checked_column.labels(list(meant.values())), strict=True)
        )
        reason = NoteTemplate.MAY_BE_SPELLINGS(pairs=renamed.items())
        are_slips = not any(may_be_different_word_rather_than_typo(old, new) for old, new in renamed.items())
        likelier = NoteTemplate.TAKEN_AS_SLIPS(column=column.name, pairs=renamed.items()) if are_slips else None
        yield checked_column.make_concern(
            reason, list(meant), checked_column.option_value_with_correction_added("recode", renamed), likelier=likelier
        )
