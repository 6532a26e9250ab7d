"""In a table of counts, the rows that add up other rows."""

from collections.abc import Sequence

import numpy as np

from fairaudit.arrays import Bools, Ints, joint_rank
from fairaudit.tables import hints
from fairaudit.tables.columns import Columns
from fairaudit.tables.text import fold

_MOST_KEYS = 12  # columns


def _margins(columns: Columns, keys: Sequence[str], name: str, counts: Ints) -> Bools:
    """The rows of a value whose count, beside every combination of the other columns, is the sum of all the rest."""
    column, others = columns[name], [columns[other].codes + 1 for other in keys if other != name]
    cell = joint_rank(others, len(counts))
    sums, sizes = np.bincount(cell, counts)[cell], np.bincount(cell)[cell]
    adds_up = (2 * counts == sums) & (counts > 0) & (sizes > 2)
    rows, adding = (np.bincount(column.codes + 1, part, column.levels + 1) for part in (counts > 0, adds_up))
    return ((adding >= 2) & (adding == rows))[column.codes + 1]


def rows_of_totals(columns: Columns, count: str, counts: Ints) -> Bools:
    """Those that add up the others exactly, whatever they are called, and those that do so roughly and say so.

    “North total” is a total if there is a “North”. “Total” or “All branches” is one if it holds, to within 2%, as many
    people as the rest of its column, or a multiple of that.
    """
    totals = np.zeros(len(counts), bool)
    keys = [name for name in columns.names if name != count and columns[name].levels <= max(len(counts) / 2, 3)]
    for name in keys[:_MOST_KEYS]:
        totals |= _margins(columns, keys[:_MOST_KEYS], name, counts)
    for column in map(columns.__getitem__, columns.names):
        wholes: list[int] = []
        parts: list[int] = []
        for code, word in enumerate(map(fold, column.words), start=len(column.numbers)):
            if hints.SUMMING.search(word):
                rest = hints.SUMMING.sub("", word).strip()
                of_a_part = hints.SUBTOTAL.search(word) and rest and column.find(rest) is not None
                (parts if of_a_part else wholes).append(code)
        whole, part = np.isin(column.codes, wholes), np.isin(column.codes, parts)
        times = counts[whole].sum() / max(counts[(column.codes >= 0) & ~whole & ~part].sum(), 1)
        totals |= part | (whole & (1 <= round(times) <= 8 and abs(times - round(times)) <= 0.02))
    return totals
