"""Which cells can be shown together, so that no sum or difference of them is about fewer than so many people."""

from collections.abc import Iterable, Iterator

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints

_NOUGHT = 1e-9


def showable(sizes: Ints, cells: Iterable[Ints], smallest: int) -> Iterator[bool]:
    """For each cell in turn: whether it can be shown beside those that were before it.

    The people are cut into pieces of these `sizes`, and a cell lists its pieces. What a reader can work out is the span
    of the cells shown. It is kept in reduced row echelon form, where a piece that can be worked out is a row of its
    own. The pivots are the largest pieces, so what is left over among the small ones shows up as a row too.
    A mix of rows keeps their pivots, so it can be small only if two rows with small pivots overlap.
    """
    rows: dict[int, Floats] = {}  # by pivot
    known = sizes == 0
    for cell in cells:
        if 0 < sizes[cell].sum() < smallest:
            yield False
            continue
        new = np.zeros(len(sizes))
        new[cell] = ~known[cell]
        for pivot in rows.keys() & cell.tolist():
            new -= rows[pivot]
        changed = {}
        if len(support := np.flatnonzero(abs(new) > _NOUGHT)):
            pivot = int(support[sizes[support].argmax()])
            new /= new[pivot]
            changed = {at: row - row[pivot] * new for at, row in rows.items() if abs(row[pivot]) > _NOUGHT}
            changed[pivot] = new
        supports = {at: abs(row) > _NOUGHT for at, row in changed.items()}
        safe = all(sizes[pieces].sum() >= smallest for pieces in supports.values()) and not any(
            other != at and sizes[at] + sizes[other] < smallest and (abs(row[pieces]) > _NOUGHT).any()
            for at, pieces in supports.items()
            if sizes[at] < smallest
            for other, row in (rows | changed).items()
        )
        if safe:
            rows |= changed
            for at in (at for at, pieces in supports.items() if np.count_nonzero(pieces) == 1):
                known[at] = True
                del rows[at]
        yield safe


def withheld_lines(sizes: Ints, smallest: int) -> Bools:
    """Of a table of people whose columns' totals are shown. The smallest lines shield those that are too small."""
    withheld: Bools = np.count_nonzero((sizes > 0) & (sizes < smallest), axis=1) > 0
    order = np.argsort(-sizes.sum(axis=1), kind="stable")
    for column in sizes.T if withheld.any() else ():
        lines = order[~withheld[order]]
        _, *shown = showable(column, [np.arange(len(column)), *lines[:, None]], smallest)
        withheld[lines] = np.logical_not(shown)
    return withheld
