"""Which of a table's values outsiders may read: those that enough people hold."""

from contextlib import suppress
from functools import cache

import numpy as np

from fairaudit.core.arrays import Ints, rank_distinct_rows, representative_row_of_each_rank
from fairaudit.core.errors import InputError
from fairaudit.core.messages import QuotedCellValue, TranslatableLabel, TranslatableText, say
from fairaudit.methods.findings.comparison_scope import OrgUnitAndPeriodLookup
from fairaudit.report.text.notes import MessageWithRedactedVersion
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.prepare import Study
from fairaudit.study.rows import years_of_dates
from fairaudit.study.sampling import cluster_codes
from fairaudit.tables.meaning.column import BLANK, Column

RARE_VALUE = say("(a rare value)")


class ValuesSafeToQuote:
    """The values of one audit's table that outside readers may see quoted, because enough people have them."""

    def __init__(self, study: Study, lookup: OrgUnitAndPeriodLookup, min_cell_size: int) -> None:
        self._study, self._smallest, question = study, min_cell_size, study.question
        stages = study.population.stage_progress.stage_columns if study.population.stage_progress else ()
        self._used = [question.outcome, *question.sensitive, *(question.context or ()), *stages]
        self._used += filter(None, [lookup.unit, question.truth, *question.where])
        self._known = set(study.columns.names)
        self._known |= set(study.population.population_shares or ())  # the user's own words, which perhaps nobody holds
        if lookup.periods is not None:
            periods = lookup.periods_of(study)
            cells = study.population.people_index.record_rows_behind_each_category(study.rows, periods.codes, None)
            self._known |= {
                label for code, label in enumerate(periods.labels) if cells[code].head_count >= min_cell_size
            }
        self._holders = cache(self._count_people_per_value)

    def _count_people_per_value(self, name: str, mended: bool) -> tuple[Column, Ints]:
        """Return a column, and how many people in the whole table have each of its values."""
        columns, question, person = self._study.columns, self._study.question, self._study.population.person_column
        column = columns[name] if mended else columns.as_written(name)
        codes, people = column.codes + 1, np.nan_to_num(columns[question.count].values()) if question.count else None
        if person is not None:
            codes = codes[
                representative_row_of_each_rank(rank_distinct_rows([codes, cluster_codes(columns[person])], len(codes)))
            ]
        return column, np.bincount(codes, people, column.distinct_count + 1)[1:]

    def _is_common(self, text: str, name: str) -> bool:
        """Return whether enough people have a value in a column.

        A value that was renamed counts as it was first written.
        """
        for mended in (False, True) if any(self._study.columns.corrections.cache_key_for_column(name)) else (True,):
            column, holders = self._holders(name, mended)
            if (
                column.kind == ColumnKind.DATE
                and text.isdecimal()
                and (of_year := years_of_dates(column) == int(text)).any()
            ):
                return bool(holders[: len(column.numbers)] @ of_year >= self._smallest)
            with suppress(InputError):
                if (code := column.find_value_code(text)) is not None:
                    return bool(holders[code] >= self._smallest)
        return False

    def _may_quote(self, value: QuotedCellValue) -> bool:
        if isinstance(value.text, TranslatableLabel) or value.text in self._known or value.text == BLANK:
            return True
        columns = [value.column] if value.column in self._study.columns.names else self._used
        return any(self._is_common(value.text, name) for name in columns if name)

    def with_rare_values_hidden(self, words: TranslatableText) -> TranslatableText:
        """Return a part of a message with any rare table value or private text hidden, for outside readers.

        Pass this method to `TranslatableText.rewritten` to apply it to a whole message.
        """
        if isinstance(words, MessageWithRedactedVersion):
            return words.redacted_for_outsiders
        return RARE_VALUE if isinstance(words, QuotedCellValue) and not self._may_quote(words) else words
