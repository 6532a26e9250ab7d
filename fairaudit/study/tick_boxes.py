"""Columns that make one trait together, such as a tick for each race."""

from collections.abc import Collection, Sequence

import numpy as np

from fairaudit.core.arrays import Bools
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns

_MAX_OVERLAP_RATIO = 0.1  # of what chance would give, for two ticks to exclude each other


def ticked_rows(column: Column) -> Bools | None:
    """Return a mask of the marked rows in a column of 0 and 1, yes and no, or ticks; or None for any other column."""
    labels = [normalise_text(column.label(code)) for code in range(min(column.distinct_count, 3))]
    marks = [code for code, label in enumerate(labels) if label in hints.YES]
    is_binary = len(marks) == 1 and (column.is_tick_box or (len(labels) == 2 and labels[1 - marks[0]] in hints.NO))
    return column.codes == marks[0] if is_binary else None


def _are_mutually_exclusive(one: Bools, other: Bools) -> bool:
    by_chance = one.mean() * other.sum()
    return bool(by_chance >= 3 and np.count_nonzero(one & other) <= _MAX_OVERLAP_RATIO * by_chance)


def sibling_tick_columns(columns: Columns, name: str, among: Sequence[str], named: Collection[str]) -> tuple[str, ...]:
    """Return the mutually exclusive tick-box columns that form one trait with this one, such as a column for each race.

    A column that was not `named` must be called like a race, or be one of three or more that cover nearly everyone.
    """
    if (own := ticked_rows(columns[name])) is None:
        return (name,)
    family = {name: own}
    for other in (other for other in among if other != name and columns[other].distinct_count <= 2):
        if (theirs := ticked_rows(columns[other])) is not None and _are_mutually_exclusive(
            np.any(list(family.values()), axis=0), theirs
        ):
            family[other] = theirs
    covers_everyone = len(family) >= 3 and np.any(list(family.values()), axis=0).mean() >= 0.95
    return tuple(one for one in family if covers_everyone or one in named or hints.RACES.search(normalise_text(one)))
