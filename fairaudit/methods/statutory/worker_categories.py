"""Categories of workers: by one column or several, and by bands of a job evaluation's points."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from fairaudit.core.arrays import Ints, rank_distinct_rows
from fairaudit.core.compact_arrays import positions_by_code
from fairaudit.core.errors import InputError
from fairaudit.core.messages import quoted_list, say
from fairaudit.methods.raw.strata import MOST_STRATA
from fairaudit.study.coarsen import band_codes_and_labels, user_bin_edges
from fairaudit.study.labels import CategoryLabel
from fairaudit.tables.meaning.column import BLANK, Column
from fairaudit.tables.meaning.columns import Columns


def _natural_sort_key(label: str) -> list[tuple[float, str]]:
    """Return a key by which “Grade 10” follows “Grade 9”."""
    return [(float(digits or "inf"), text) for digits, text in re.findall(r"([0-9]+)|([^0-9]+)", label)]


def _ordered_codes(column: Column, edges: Sequence[str]) -> tuple[Ints, list[str]]:
    """Return each row's place among the column's values or bands, and their labels in order."""
    if edges:
        band, labels = band_codes_and_labels(column, column.numbers, user_bin_edges(column, edges), name_single=False)
        return np.r_[band, np.full(len(column.text_values) + 1, len(labels))][column.codes], [*labels, BLANK]
    order = [
        *sorted(range(column.distinct_count), key=lambda code: _natural_sort_key(column.label(code))),
        column.distinct_count,
    ]
    return np.argsort(order)[column.codes], [*map(column.label, order[:-1]), BLANK]


def rows_by_category(columns: Columns, names: Sequence[str], edges: Mapping[str, Sequence[str]]) -> dict[str, Ints]:
    """Return the rows of each combination of the named columns' values, by label.

    With no columns, the result is empty.
    """
    if not names:
        return {}
    edges = {columns.resolve_name(name): some for name, some in edges.items()}
    parts = {
        name: _ordered_codes(columns.usable_column_or_raise(name), edges.get(name, ()))
        for name in map(columns.resolve_name, names)
    }
    cells = rank_distinct_rows([codes for codes, _ in parts.values()], len(columns.table))
    if cells.max() >= MOST_STRATA:
        raise InputError(
            say("{names} gives over {most} categories, which is too many.", names=quoted_list(parts), most=MOST_STRATA)
        )
    found = sorted(
        positions_by_code(cells, np.arange(len(cells))).values(),
        key=lambda rows: [codes[rows[0]] for codes, _ in parts.values()],
    )
    return {
        CategoryLabel.from_conditions({name: labels[codes[rows[0]]] for name, (codes, labels) in parts.items()}): rows
        for rows in found
    }
