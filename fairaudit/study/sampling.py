"""Read a table's sampling weights, and find the column that groups its rows into clusters or persons."""

from collections.abc import Sequence

import numpy as np

from fairaudit.core.arrays import Floats, Ints
from fairaudit.core.compact_arrays import read_only_ones
from fairaudit.core.errors import InputError
from fairaudit.core.limits import MOST_SEARCHED_COLUMNS
from fairaudit.core.messages import quoted_list, say
from fairaudit.spec.question import Question
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.context_screening import SampleForScreeningColumns
from fairaudit.tables import hints
from fairaudit.tables.cells import distinct_values_and_indexer
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns

_FEWEST_PERSONS = 30
_MOST_ROWS_EACH = 30
_MOST_ROWS_OF_A_PERSON = 60  # on average: five years of monthly pay
_MAX_CLASS_CHANGE_SHARE = 0.02  # of the changes of class that chance would give within a value


def sampling_weights(columns: Columns, question: Question, row_numbers: Ints, needed: Ints) -> Floats:
    """Return the sampling weight of each person in each row. The rows `needed` must have a valid weight."""
    if question.weight is None:
        return read_only_ones(len(columns.table), float)
    column = columns.usable_column_or_raise(question.weight)
    weights = column.values()
    if len(wrong := needed[~(weights[needed] >= 0)]):
        raise InputError(
            say(
                "The weight column “{column}” must hold numbers from 0 up, but row {row} has {other_value}. "
                "Mend it, or filter such rows out.",
                column=column.name,
                row=row_numbers[wrong[0]],
                other_value=quoted_list([column.label(column.codes[wrong[0]])]),
            )
        )
    weights = np.where(weights >= 0, weights, 0)
    if not weights[needed].any():
        raise InputError(say("Every weight in “{column}” is 0. Choose another weight column.", column=column.name))
    return weights / weights.max()


def cluster_codes(column: Column) -> Ints:
    """Return each row's cluster code. A row with a blank is a cluster of its own."""
    return np.where(column.codes < 0, column.distinct_count + np.cumsum(column.codes < 0) - 1, column.codes)


def has_repeated_values(column: Column, rows: Ints) -> bool:
    return bool((np.bincount(column.codes[rows] + 1)[1:] > 1).any())


def _looks_like_person_id(column: Column, sample: SampleForScreeningColumns) -> bool:
    """Return whether a column looks like a person's ID: many values repeat, and the class rarely varies within one."""
    if len(sample.rows) > 50 * _MOST_ROWS_EACH * column.distinct_count:  # even if nearly all cells are blank
        return False
    filled = (codes := column.stored_codes[sample.rows]) >= 0
    codes, people = codes[filled], sample.people_per_row[filled]
    sizes, protected = np.bincount(codes, people), np.bincount(codes, people * sample.is_protected[filled])
    repeated = np.count_nonzero(np.bincount(codes) > 1)
    if repeated < _FEWEST_PERSONS or sizes.sum() > _MOST_ROWS_EACH * np.count_nonzero(sizes):
        return False
    share = protected.sum() / sizes.sum()
    by_chance = share * (1 - share) * (sizes.sum() - np.count_nonzero(sizes))
    return bool(
        by_chance >= 10
        and np.sum(protected * (1 - protected / np.maximum(sizes, 1))) <= _MAX_CLASS_CHANGE_SHARE * by_chance
    )


def could_be_person_id(column: Column, sample: SampleForScreeningColumns) -> bool:
    """Return whether a column's values repeat a few times, nearly always within one class.

    Even a small table can pass.
    """
    codes = cluster_codes(column)[sample.rows]
    sizes, protected = np.bincount(codes), np.bincount(codes, sample.is_protected)
    repeated, mixed = np.count_nonzero(sizes > 1), np.count_nonzero((protected > 0) & (protected < sizes))
    return bool(repeated > 10 * mixed and len(codes) <= _MOST_ROWS_OF_A_PERSON * np.count_nonzero(sizes))


def _is_an_amount(column: Column) -> bool:
    """Return whether a column holds amounts or dates rather than IDs, which are words or evenly spread integers."""
    if not column.is_ordered or len(column.numbers) < 4:
        return False
    evenly = np.linspace(column.numbers[0], column.numbers[-1], len(column.numbers))
    uneven = np.abs(column.numbers - evenly).max() > 0.12 * np.ptp(evenly)
    return bool(column.kind == ColumnKind.DATE or np.any(column.numbers % 1) or uneven)


def only_identifies_clusters(column: Column, sample: SampleForScreeningColumns) -> bool:
    """Return whether a cluster column only identifies its clusters, and so must not be a context variable too.

    It is context too if it is an amount, or if both classes meet in its clusters, as in panels.
    """
    codes = cluster_codes(column)[sample.rows]
    sizes = np.bincount(codes, sample.people_per_row)
    protected = np.bincount(codes, sample.people_per_row * sample.is_protected)
    mixed = sizes[(protected > 0) & (protected < sizes)].sum() > sizes.sum() / 2
    return not mixed and (not _is_an_amount(column) or hints.heading_suggests_serial_number(column.name))


def person_column(columns: Columns, names: Sequence[str], sample: SampleForScreeningColumns) -> str | None:
    """Return the column that tells which rows are one person's, judged by its values and not its name, or None."""
    searched = names[:MOST_SEARCHED_COLUMNS]
    varied = [
        name
        for name in searched
        if distinct_values_and_indexer(columns.raw_cells(name))[0].nunique() >= _FEWEST_PERSONS
    ]
    found = [columns[name] for name in varied if _looks_like_person_id(columns[name], sample)]
    best = min(found, key=lambda column: (_is_an_amount(column), column.distinct_count, column.name), default=None)
    return None if best is None else best.name
