"""Rows that are in the table several times."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Ints, rank_distinct_rows
from fairaudit.tables.cells import take_table_rows
from fairaudit.tables.dataset import Dataset

_FEWEST_DISTINCT = 30  # with fewer, round numbers of identical rows are how a summary is written out
_FEWEST_IDS = 10


@dataclass(frozen=True, eq=False)
class RepeatedRows:
    """The identical rows of a table, and whether there are too many of them to be different people who happen
    to match.
    """

    original_of_row: Ints  # per row, the row that it is a copy of, or itself
    is_suspect: bool

    @property
    def repeat_positions(self) -> Ints:
        return np.flatnonzero(self.original_of_row != np.arange(len(self.original_of_row)))


def _first_identical_row(table: pd.DataFrame) -> Ints:
    """Return, for each row, the first row that is identical to it. Rows drop out of the search once they are unique."""
    rows, first = np.arange(len(table)), np.arange(len(table))
    kinds: Ints = np.zeros(len(table), np.int64)
    for _, cells in table.items():
        some = cells.iloc[rows]
        codes = pd.factorize(some.astype("str") if some.dtype == object else some)[0]
        kinds = rank_distinct_rows([kinds, codes + 1], len(rows))
        shared = np.bincount(kinds)[kinds] > 1
        rows, kinds = rows[shared], kinds[shared]
        if not len(rows):
            return first
    first[rows] = pd.Series(rows).groupby(kinds).transform("min")
    return first


def _has_ids(table: pd.DataFrame, distinct: Ints) -> bool:
    """Return whether one column tells the distinct rows apart, other than a fine measurement that ties by chance."""
    some, many = take_table_rows(table, distinct[:20_000]), len(distinct) <= 0.95 * len(table)
    for _, cells in some.items() if len(some) >= _FEWEST_IDS else ():
        texts = cells.astype("str")
        is_unique = texts.nunique() >= 0.95 * len(some)
        if is_unique and (many or not texts.str.fullmatch(r"\W*[0-9]+[.,][0-9]*[1-9].*").any()):
            return True
    return False


def find_repeats(dataset: Dataset) -> RepeatedRows:
    """Return which rows are copies of which.

    Without IDs, if every distinct row occurs a multiple of n times, the table is taken to have been exported n times.
    """
    table = dataset.table.drop(columns=dataset.source.part_columns, errors="ignore")  # stacked parts may overlap
    first = _first_identical_row(table)
    distinct, kind, times = np.unique(first, return_inverse=True, return_counts=True)
    if len(distinct) == len(table):
        return RepeatedRows(first, False)
    exports, has_ids = int(np.gcd.reduce(times)), _has_ids(table, distinct)
    if exports == 1 or has_ids:
        return RepeatedRows(first, has_ids)
    turn = pd.Series(kind).groupby(kind).cumcount().to_numpy() % (times[kind] // exports)
    person = rank_distinct_rows([kind, turn], len(table))
    originals = pd.Series(np.arange(len(table))).groupby(person).transform("min").to_numpy()
    return RepeatedRows(originals, len(distinct) >= _FEWEST_DISTINCT)
