"""What every reshaping shares: a new table from the same file, with the options that follow from it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Floats, Ints, rank_distinct_rows
from fairaudit.core.errors import InputError
from fairaudit.core.messages import quoted_list, say
from fairaudit.core.notes import Note
from fairaudit.spec.reading import ColumnKind
from fairaudit.tables.cells import as_plain_series
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns

YES, NO = "yes", "no"
MOST_GROUPS = 20_000  # rows of a table of totals or of means


def derived_dataset(
    columns: Columns, rows: Ints, kept: Collection[str], new: Mapping[str, Any], note: Note, implied: Mapping[str, Any]
) -> Dataset:
    """Return a new table made of some `rows`, which may repeat: the `kept` columns unchanged, followed by the `new`
    columns.
    """
    dataset, source = columns.dataset, columns.dataset.source
    cells = {
        name: as_plain_series(columns.raw_cells(name).iloc[rows]).reset_index(drop=True)
        for name in kept
        if name not in new
    }
    table = pd.DataFrame(cells | dict(new))
    of_kept = {
        part: {name: value for name, value in getattr(source, part).items() if name in cells}
        for part in ("cell_types", "typed", "scales", "header")
    }
    percentages = [name for name in source.percentages if name in cells]
    changed = dataset.with_table(
        table, combined=True, rows=0, percentages=percentages, notes=[*source.notes, note], **of_kept
    )
    return replace(changed, reshaped_from=dataset.reshaped_from or dataset, implied_options=implied)


def nonnegative_numbers(columns: Columns, name: str, are_whole: bool = True) -> Floats:
    """Return a column's numbers, and refuse a blank or negative one, so that a suppressed count never passes for 0."""
    column = columns.usable_column_or_raise(name)
    values = column.values()
    is_wrong = ~(values >= 0) | np.isin(values, list(column.range_texts)) | (are_whole & (values % 1 != 0))
    if is_wrong.any():
        row = int(is_wrong.argmax())
        raise InputError(
            say(
                "“{column}” must hold {what} in every row, but row {row} has {values}. Ask for the exact figure, or "
                "take that row out of the file.",
                column=column.name,
                what=say("a whole number of people") if are_whole else say("a number from 0 up"),
                row=columns.dataset.row_numbers[row],
                values=quoted_list([column.label(column.codes[row])]),
            )
        )
    return values


def count_value_combinations(columns: Columns, names: Collection[str]) -> int:
    """Return the number of distinct combinations of values in the named columns."""
    return int(rank_distinct_rows([columns[name].codes + 1 for name in names], len(columns.table)).max()) + 1


def group_label_columns(columns: Columns, figures: Collection[str]) -> list[str]:
    """Return the columns that identify each row's group. A numeric one, such as a year, counts only if it is needed."""
    others = [name for name in columns.names if name not in figures]
    numeric = [name for name in others if columns[name].kind == ColumnKind.NUMBER and not columns[name].range_texts]
    labels = [name for name in others if name not in numeric or not np.any(columns[name].numbers % 1)]
    for name in sorted(set(numeric).intersection(labels), key=lambda name: (-columns[name].distinct_count, name)):
        without = [other for other in labels if other != name]
        if columns[name].distinct_count > len(columns.table) / 2 or count_value_combinations(
            columns, without
        ) == count_value_combinations(columns, labels):
            labels = without
    return labels


def has_a_row_per_group(columns: Columns, figures: Collection[str]) -> bool:
    """Return whether a few categorical columns tell all the rows apart, as in no table of individual people."""
    size = len(columns.table)
    if size > MOST_GROUPS or len(columns.names) > 30 or not (labels := group_label_columns(columns, figures)):
        return False
    is_a_list_of_names = size > 12 and any(columns[name].distinct_count > 0.75 * size for name in labels)
    return not is_a_list_of_names and count_value_combinations(columns, labels) == size
