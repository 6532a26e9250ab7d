"""In a table of counts, the rows that add up other rows."""

from collections.abc import Iterator

import numpy as np

from fairaudit.core.arrays import Bools, Ints, rank_distinct_rows
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.tables import hints
from fairaudit.tables.meaning.columns import Columns

_MOST_KEYS = 12  # columns


def values_that_may_label_totals(columns: Columns, count: str, counts: Ints) -> Iterator[tuple[str, list[int]]]:
    """Yield each column with those of its values that may mean “total”, because their counts equal the sum of the
    others'.

    Round numbers can do that by chance, so the user is only asked about these.
    """
    rows = np.flatnonzero(counts)
    keys = [name for name in columns.names if name != count and columns[name].distinct_count <= max(len(counts) / 2, 3)]
    codes, counts = {name: columns[name].codes[rows] + 1 for name in keys[:_MOST_KEYS]}, counts[rows]
    for name, own in codes.items():
        cell = rank_distinct_rows([other for key, other in codes.items() if key != name], len(rows))
        adds_up = (2 * counts == np.bincount(cell, counts)[cell]) & (np.bincount(cell)[cell] > 2)
        adding = np.bincount(own, adds_up)
        yield name, (np.flatnonzero((adding >= 2) & (adding == np.bincount(own))) - 1).tolist()


def rows_of_totals(columns: Columns, counts: Ints) -> Bools:
    """Return a mask of the rows that are labelled as totals and do add up other rows.

    “North total” is a total if there is a “North”. “Total” or “All branches” is one if it holds, to within 2%, as many
    people as the rest of its column, or a multiple of that.
    """
    totals = np.zeros(len(counts), bool)
    for column in map(columns.__getitem__, columns.names):
        wholes: list[int] = []
        parts: list[int] = []
        for code, word in enumerate(map(normalise_text, column.text_values), start=len(column.numbers)):
            if hints.SUMMING.search(word):
                rest = hints.SUMMING.sub("", word).strip()
                of_a_part = hints.SUBTOTAL.search(word) and rest and column.find_value_code(rest) is not None
                (parts if of_a_part else wholes).append(code)
        whole, part = np.isin(column.codes, wholes), np.isin(column.codes, parts)
        times = counts[whole].sum() / max(counts[(column.codes >= 0) & ~whole & ~part].sum(), 1)
        totals |= part | (whole & (1 <= round(times) <= 8 and abs(times - round(times)) <= 0.02))
    return totals
