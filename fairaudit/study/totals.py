"""In a table of counts, the rows that add up other rows."""

import numpy as np

from fairaudit.arrays import Bools, Ints
from fairaudit.notes import Code, Note
from fairaudit.tables import hints
from fairaudit.tables.columns import Columns
from fairaudit.tables.text import fold


def rows_of_totals(columns: Columns, counts: Ints) -> tuple[Bools, list[Note]]:
    """The rows that are totals, and a note on those that are named like totals and do not add up.

    “North total” is a total if there is a “North”. “Total” or “All branches” is one if it holds, to within 2%, as many
    people as the rest of its column, or a multiple of that.
    """
    totals = np.zeros(len(counts), bool)
    doubtful: dict[tuple[str, str], Bools] = {}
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
        doubtful |= {(column.name, column.label(code)): column.codes == code for code in wholes}
    labels = dict.fromkeys(label for (_, label), rows in doubtful.items() if (rows & ~totals).any())
    return totals, [Code.MAY_BE_TOTALS(values=labels)] if labels else []
