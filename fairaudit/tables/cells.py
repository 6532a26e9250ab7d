"""A column's cells, which a large table holds as codes: a pandas Categorical."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core import limits
from fairaudit.core.arrays import Ints, Rows, dense_ranks, representative_row_of_each_rank
from fairaudit.core.limits import is_large_table
from fairaudit.core.memory_mapping import memory_mapped, release_mapped_pages


def is_categorical(cells: pd.Series) -> bool:
    return isinstance(cells.dtype, pd.CategoricalDtype)


def is_worth_storing_as_categorical(values: int, rows: int) -> bool:
    """Return whether a column has few enough distinct values to store as a Categorical, as IDs and free text do not."""
    return values <= max(1_000, rows // 8)


def categorical_series(positions: Ints, values: Any, index: pd.Index | None = None) -> pd.Series:
    cells = pd.Categorical.from_codes(positions, pd.Index(values), validate=False)  # which chooses the codes' type
    return pd.Series(cells.from_codes(memory_mapped(cells.codes), dtype=cells.dtype, validate=False), index, copy=False)


def distinct_values_and_indexer(cells: pd.Series) -> tuple[pd.Series, Any]:
    """Return a column's values and an indexer that expands them to its rows.

    For a Categorical they are its categories, with any blank last. Any other column is returned whole.
    """
    if not is_categorical(cells):
        return cells, slice(None)
    release_mapped_pages()  # else a pass over all columns would fetch the whole table
    values, places = pd.Series(cells.cat.categories), cells.array.codes
    if len(places) and places.min() < 0:
        values = values.convert_dtypes() if values.dtype.kind in "iub" else values  # so that no 7 becomes 7.0
        values = values.reindex(range(len(values) + 1))
    return values, places


def map_each_distinct_value(cells: pd.Series, work_out: Callable[[pd.Series], Any]) -> np.ndarray:
    """Return the result of `work_out` for each cell, computed only once for each category of a Categorical."""
    values, places = distinct_values_and_indexer(cells)
    return np.asarray(np.asarray(work_out(values))[places])


def as_plain_series(cells: pd.Series) -> pd.Series:
    """Return the cells as an ordinary Series instead of a Categorical."""
    values, places = distinct_values_and_indexer(cells)
    return pd.Series(values.array.take(places), cells.index, name=cells.name) if is_categorical(cells) else cells


def as_categorical_if_smaller(cells: pd.Series) -> pd.Series:
    """Return the cells as a Categorical if the table is large and that saves memory."""
    if not is_large_table(len(cells)):
        return cells
    places, values = pd.factorize(cells)
    return (
        categorical_series(places, values, cells.index)
        if is_worth_storing_as_categorical(len(values), len(cells))
        else cells
    )


def table_without_categoricals(table: pd.DataFrame) -> pd.DataFrame:
    if not any(is_categorical(cells) for _, cells in table.items()):
        return table
    return pd.concat([as_plain_series(cells) for _, cells in table.items()], axis=1).set_axis(table.columns, axis=1)


def take_table_rows(table: pd.DataFrame, positions: Ints) -> pd.DataFrame:
    """Return some rows of a table, as `iloc` does, but without loading all of a memory-mapped table at once."""
    if len(table) <= limits.HUGE:
        return table.iloc[positions]
    index, columns = table.index[positions], {}
    for place, (_, cells) in enumerate(table.items()):
        taken = cells.array.take(positions)
        if is_categorical(cells):
            release_mapped_pages(cells.array.codes)
            taken = taken.from_codes(memory_mapped(taken.codes), dtype=cells.dtype, validate=False)
        columns[place] = pd.Series(taken, index, cells.dtype, copy=False)
    return pd.DataFrame(columns, index, copy=False).set_axis(table.columns, axis=1)


def apply_once_per_category(cells: pd.Series, new_cells: Callable[[Rows], pd.Series]) -> pd.Series:
    """Return a column transformed by `new_cells`, which for a Categorical is called on only one row of
    each category.
    """
    if not is_categorical(cells):
        return new_cells(slice(None))
    places = dense_ranks(cells.array.codes)[0]
    codes, values = pd.factorize(new_cells(representative_row_of_each_rank(places)))
    return categorical_series(codes[places], values, cells.index)


def copy_with_value_set_in_rows(cells: pd.Series, rows: Ints, value: Any) -> pd.Series:
    """Return a copy of the cells with one value written into some rows."""
    cells = (
        cells.cat.add_categories([value])
        if is_categorical(cells) and value not in cells.cat.categories
        else cells.copy()
    )
    cells.iloc[rows] = value
    return cells


def character_count_of_categorical_columns(table: pd.DataFrame) -> int:
    """Return how many characters a table's Categorical columns would take as text."""
    columns = (cells for _, cells in table.items() if is_categorical(cells))
    return sum(
        int(map_each_distinct_value(cells, lambda values: values.astype("str").fillna("").str.len()).sum())
        for cells in columns
    )
