"""Find rows that are unlike the data around them, and those that add up other rows, without relying on any label."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Bools, Floats, Ints, sample_indices
from fairaudit.core.compact_arrays import DictionaryEncodedArray
from fairaudit.core.memory_mapping import release_mapped_pages
from fairaudit.tables import hints
from fairaudit.tables.cells import distinct_values_and_indexer, is_categorical, map_each_distinct_value
from fairaudit.tables.numbers import read_numbers
from fairaudit.tables.text import normalise_texts, trim_texts

_PROFILED_ROWS = 2_000  # rows, from which each column's habits are learnt
_FOOTER_ROWS = 10  # rows at the end, which are looked at even if they are full
_MOST_ODD = 20_000


@dataclass(frozen=True)
class NonDataRows:
    """The positions of a table's rows of totals and of its closing remarks, in order."""

    total_rows: Ints
    closing_remarks: Ints  # the last rows, if nothing in them is like a decision


def _cells_as_numbers(cells: pd.Series) -> Floats:
    if cells.dtype.kind in "iuf":
        return cells.to_numpy(float, na_value=np.nan)
    codes, texts = pd.factorize(cells.astype("str").fillna(""))
    return read_numbers(trim_texts(pd.Series(texts, dtype="str"))).values(".")[codes]


def _categorical_cells_as_numbers(cells: pd.Series) -> Floats | DictionaryEncodedArray:
    values, places = distinct_values_and_indexer(cells)
    return (
        DictionaryEncodedArray(places, _cells_as_numbers(values)) if is_categorical(cells) else _cells_as_numbers(cells)
    )


def _is_blank(cells: pd.Series) -> Bools:
    return (cells.isna() | cells.eq("") if cells.dtype.kind == "O" else cells.isna()).to_numpy(bool)


def _classify_cells_as_typical_or_unusual(cells: pd.Series, rows: Ints, profiled: Ints) -> tuple[Bools, Bools, Floats]:
    """Return, for some cells of one column, a mask of the unusual ones, a mask of the typical ones, and their numeric
    values.
    """
    release_mapped_pages()  # rows from all over a column fetch the whole of it
    codes, written = pd.factorize(cells.iloc[np.r_[profiled, rows]].astype("str").fillna(""))
    kinds, texts = pd.factorize(normalise_texts(trim_texts(pd.Series(written, dtype="str"))))
    habit, judged = np.split(kinds[codes], [len(profiled)])
    numbers, blank = read_numbers(pd.Series(texts, dtype="str")).values("."), np.asarray(texts == "")
    times, number = np.bincount(habit, minlength=len(texts)) * ~blank, np.isfinite(numbers)
    missed = blank & (times.sum() >= 0.6 * len(habit))
    if times[number].sum() > times.sum() / 2:
        odd, usual = missed | ~(blank | number | texts.isin(hints.NO_VALUE)), number
    else:
        usual = ~number & (times > 1)
        odd = missed | number | (~blank & ~usual & (np.count_nonzero(times) <= times.sum() / 2))
    return odd[judged], usual[judged], numbers[judged]


class _TotalsRowChecker:
    """A check of whether an unusual row is a total, because its numbers are the count or the sums of other rows."""

    def __init__(self, table: pd.DataFrame, odd_rows: Ints, numbers: Floats, odd: Bools) -> None:
        self.numbers, self.odd, self.plain = numbers, odd, np.ones(len(table), bool)
        self.plain[odd_rows] = False
        numeric = np.flatnonzero(np.isfinite(numbers).any(axis=0)).tolist()
        self.columns = {place: _categorical_cells_as_numbers(table.iloc[:, place]) for place in numeric}
        self.ceilings = {  # a serial number may pass the highest of the plain rows by the number of the odd ones
            place: np.nan_to_num(column[self.plain]).max() + len(odd_rows) for place, column in self.columns.items()
        }

    def count_cells_equal_to_column_sums(self, which: int, block: slice, people: Bools) -> int:
        """Return how many cells of a suspected totals row equal the count or the sum of a block of other rows.

        An ordinary value, such as an age that equals the number of rows, is no evidence.
        """
        inside, found = people[block], 0
        if (size := int(inside.sum())) < 2:
            return 0
        for place, column in self.columns.items():
            if np.isfinite(value := self.numbers[which, place]):
                parts = np.nan_to_num(column[block][inside])
                beyond = self.odd[which, place] or value > self.ceilings[place]
                is_sum = value > parts.max() and np.isclose(value, parts.sum(), rtol=1e-6, atol=0)
                found += bool((is_sum and (beyond or size >= 5)) or (beyond and value == size))
        return found


def find_non_data_rows(table: pd.DataFrame) -> NonDataRows:
    """Return the rows of a table that are totals or closing remarks rather than data."""
    size, width = table.shape
    gaps = np.zeros(size, np.int16)
    for _, cells in table.items():
        blank = map_each_distinct_value(cells, _is_blank)
        gaps += blank & (np.count_nonzero(blank) <= 0.4 * size)
    gaps[-_FOOTER_ROWS:] += width
    rows = np.sort(np.argsort(-gaps, kind="stable")[: min(np.count_nonzero(gaps), _MOST_ODD)])
    profiled = sample_indices(size, _PROFILED_ROWS, 0)
    judged = (_classify_cells_as_typical_or_unusual(cells, rows, profiled) for _, cells in table.items())
    odd, usual, numbers = map(np.column_stack, zip(*judged, strict=True))
    strange = odd.sum(axis=1) >= max(2, width / 3)
    rows, odd, usual, numbers = rows[strange], odd[strange], usual[strange], numbers[strange]
    if not len(rows) or len(rows) > size / 2:
        return NonDataRows(rows[:0], rows[:0])

    adder = _TotalsRowChecker(table, rows, numbers, odd)
    people = np.ones(size, bool)
    start = 0
    for which, row in enumerate(rows.tolist()):
        following = rows[which + 1] if which + 1 < len(rows) else size
        blocks = [(slice(start, row), people), (slice(row + 1, following), people)]
        if size - row <= _FOOTER_ROWS or row < _FOOTER_ROWS:
            blocks += [(slice(0, row), people), (slice(0, size), adder.plain)]
        if max(adder.count_cells_equal_to_column_sums(which, *block) for block in blocks) >= (
            1 if 2 * odd[which].sum() >= width else 2
        ):
            people[row], start = False, row + 1
    outer = np.flatnonzero(people[rows]).tolist()  # such a row may head several groups that have totals of their own
    for which, following in zip(outer, [*rows[outer[1:]].tolist(), size], strict=False) if not people.all() else ():
        if 2 * odd[which].sum() >= width and adder.count_cells_equal_to_column_sums(
            which, slice(rows[which] + 1, following), adder.plain
        ):
            people[rows[which]] = False
    remarks, alien = [], set(rows[~usual.any(axis=1)].tolist())
    for row in range(size - 1, max(size - _FOOTER_ROWS, 1) - 1, -1):
        if people[row] and row not in alien:
            break
        remarks += [row] if people[row] else []
    return NonDataRows(np.flatnonzero(~people), np.array(remarks[::-1], int))
