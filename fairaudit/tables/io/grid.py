"""Rows of text, gathered into columns of codes without ever holding them all as text."""

from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fairaudit.core import limits, long_tasks
from fairaudit.core.arrays import Ints
from fairaudit.core.compact_arrays import downcast_integer_codes
from fairaudit.core.limits import check_size
from fairaudit.tables.cells import categorical_series, is_worth_storing_as_categorical

_OTHER_ROWS = 1_000  # room above the limit for a header and empty rows
_EMPTY = pa.array([""], pa.large_string())


class Grid:
    """A growing table of text cells with numbered columns. Short rows are padded with empty cells."""

    def __init__(self) -> None:
        self.rows = self.size = 0  # and the bytes of its cells
        self._columns: list[list[tuple[Ints, pa.Array]]] = []

    def add_columns(self, block: Sequence[pa.DictionaryArray], rows: int) -> None:
        width = max(len(block), len(self._columns))
        check_size(rows=self.rows + rows - _OTHER_ROWS, columns=width)
        self._columns += [[(np.zeros(self.rows, np.int8), _EMPTY)] for _ in range(width - len(self._columns))]
        for parts, cells in zip_longest(self._columns, block):
            if cells is None:
                parts.append((np.zeros(rows, np.int8), _EMPTY))
            else:
                parts.append(
                    (downcast_integer_codes(cells.indices.to_numpy()), cells.dictionary.cast(pa.large_string()))
                )
        self.rows += rows

    def add_rows(self, rows: Iterable[list[str]]) -> Iterable[None]:
        """Add rows of text to the grid, yielding after each block so that the caller can check limits."""
        rows, step = iter(rows), 100
        while block := list(islice(rows, step)):
            check_size(columns=(width := max(1, *map(len, block))))
            columns = list(zip_longest(*block, fillvalue="")) or [("",) * len(block)]
            texts = [pa.array(column, pa.large_string()) for column in columns]
            self.add_columns([column.dictionary_encode() for column in texts], len(block))
            self.size += sum(column.nbytes - 8 * len(block) for column in texts)
            step = max(100, 200_000 // width)
            yield None

    def _concatenated_column(self, place: int) -> pd.Series:
        parts, self._columns[place] = self._columns[place], []
        merged = pc.dictionary_encode(pa.concat_arrays([values for _, values in parts]))
        renumbered = downcast_integer_codes(merged.indices.to_numpy())
        starts = np.cumsum([0, *(len(values) for _, values in parts)])
        pieces = (renumbered[start:].take(codes) for start, (codes, _) in zip(starts, parts, strict=False))
        places = np.concatenate(list(pieces))
        if is_worth_storing_as_categorical(len(merged.dictionary), self.rows):
            return categorical_series(places, pd.array(merged.dictionary, dtype="str"))
        return pd.Series(merged.dictionary.take(places), dtype="str")

    def to_frame(self) -> pd.DataFrame:
        """Return the grid as a DataFrame. This consumes the grid, so it can be called only once."""
        columns = {}
        joined = long_tasks.in_parallel(
            self._concatenated_column, range(len(self._columns)), "Putting the table together"
        )
        for place, cells in enumerate(joined):
            columns[place] = cells
            if self.rows > limits.HUGE and place % 10 == 0:
                long_tasks.release_memory()  # that of the parts
        return pd.DataFrame(columns, copy=False)


def rows_to_frame(rows: Iterable[list[str]]) -> pd.DataFrame:
    """Return rows of text as a DataFrame, checking the size limit on the way as their size is not known beforehand."""
    grid = Grid()
    for _ in grid.add_rows(rows):
        check_size(size=grid.size + grid.rows)
        long_tasks.report_progress(f"Reading the file: {grid.rows:,} rows", 0.0)
    return grid.to_frame()
