"""Detect a table of counts, in which one row stands for several people."""

import numpy as np

from fairaudit.core.arrays import rank_distinct_rows
from fairaudit.spec.reading import ColumnKind
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns

_MOST_OUTCOMES = 12


def could_be_head_count(column: Column) -> bool:
    """Return whether a column could be a head count: it holds varying whole numbers from 0 up, some above 1."""
    is_integer = column.kind == ColumnKind.NUMBER and not np.any(column.numbers % 1) and not len(column.text_values)
    return bool(is_integer and column.numbers[0] >= 0 and column.numbers[-1] > 1 and column.distinct_count > 1)


def is_cross_table(columns: Columns, outcome: str, count: str) -> bool:
    """Return whether the table looks like a cross-tabulation: each combination of values once per outcome, with a
    count.
    """
    size, own = len(columns.table), (count, outcome)
    if columns[outcome].distinct_count > _MOST_OUTCOMES:  # any two rows differ in an amount
        return False
    figures = [
        name
        for name in columns.names
        if columns[name].kind == ColumnKind.NUMBER and columns[name].distinct_count > size / 2
    ]
    keys = [columns[name].codes + 1 for name in columns.names if name not in (*own, *figures)]
    situation = rank_distinct_rows(keys, size)
    if rank_distinct_rows([situation, columns[outcome].codes + 1], size).max() + 1 < size:
        return False
    return bool(np.mean(np.bincount(situation)[situation] > 1) >= 0.5)


def suggest_head_count_column(columns: Columns, outcome: str) -> str | None:
    """Return the column of head counts if its name and the table's shape both suggest it.

    If only one of the two suggests it, the user is asked instead.
    """
    named = (name for name in columns.names if name != outcome and hints.heading_suggests_count(name))
    return next(
        (name for name in named if could_be_head_count(columns[name]) and is_cross_table(columns, outcome, name)), None
    )
