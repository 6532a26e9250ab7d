"""Doubts about category labels: several spellings of one category, and several answers in one cell."""

from collections.abc import Iterator

import numpy as np

from fairaudit.core.concern import Concern
from fairaudit.core.folding import normalise_text
from fairaudit.core.notes import Code
from fairaudit.propose.doubts.spellings import may_be_distinct_word_not_typo, suspected_misspellings
from fairaudit.propose.doubts.subject import CheckedColumn
from fairaudit.tables import hints
from fairaudit.tables.meaning.mending import hispanic_values, us_reporting_category, values_with_several_answers

_MOST_VALUES = 60  # among more, near twins are as likely to be different things


def _multiple_answer_concerns(checked_column: CheckedColumn) -> Iterator[Concern]:
    column, columns = checked_column.column, checked_column.study.population.columns
    if codes := checked_column.unconfirmed_codes(
        [column.require_code(label) for label in values_with_several_answers(column)]
    ):
        others = [name for name in columns.searched if name != column.name and hints.names_an_ethnicity(name)]
        unused = (name for name in others if name not in checked_column.question.sensitive)
        ethnicity = next((name for name in unused if hispanic_values(columns[name])), None)
        of_races = hints.RACES.search(normalise_text(" ".join(column.text_values)))
        merged = {
            label: us_reporting_category(label) if of_races else "Several" for label in checked_column.labels(codes)
        }
        options = (
            checked_column.option_with_correction("recode", merged)
            if ethnicity is None
            else checked_column.option_with_correction("hispanic_first", ethnicity)
        )
        yield checked_column.make_concern(Code.SEVERAL_ANSWERS(values=checked_column.labels(codes)), codes, options)


def concerns_about_labels(checked_column: CheckedColumn) -> Iterator[Concern]:
    """Yield the data-quality concerns about one column's labels: cells with several answers, and variant spellings of a
    value.
    """
    column, question, codes = (
        checked_column.column,
        checked_column.question,
        np.flatnonzero(checked_column.head_counts_by_value).tolist(),
    )
    as_amounts = column.name in question.bins or (checked_column.is_outcome and not question.favourable)
    if len(codes) > _MOST_VALUES or as_amounts or (len(column.numbers) > 6 and not checked_column.is_sensitive):
        return
    yield from _multiple_answer_concerns(checked_column) if checked_column.is_sensitive else ()
    if meant := suspected_misspellings(checked_column, codes):
        renamed = dict(
            zip(checked_column.labels(list(meant)), checked_column.labels(list(meant.values())), strict=True)
        )
        reason = Code.MAY_BE_SPELLINGS(pairs=renamed.items())
        are_slips = not any(may_be_distinct_word_not_typo(old, new) for old, new in renamed.items())
        likelier = Code.TAKEN_AS_SLIPS(column=column.name, pairs=renamed.items()) if are_slips else None
        yield checked_column.make_concern(
            reason, list(meant), checked_column.option_with_correction("recode", renamed), likelier=likelier
        )
