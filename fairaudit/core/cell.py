"""The people behind a figure. What is handed in is judged by them: see `engine/disclosure.py`."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints, sorted_set
from fairaudit.core.compact import split_by

OUTCOME, TRUTH = "outcome", "true outcome"  # the quantities that most figures are sums of


@dataclass(frozen=True, eq=False)
class Census:
    """How the audited rows stand for people."""

    counts: Ints  # the people in each row
    persons: Ints | None = None  # each row's person, where a person may have several rows

    def people(self, rows: Ints) -> int:
        """How many different people some distinct rows are about."""
        return int(self.counts[rows].sum()) if self.persons is None else len(sorted_set(self.persons[rows]))

    def cell(self, rows: Ints | Bools, quantity: str | None = OUTCOME) -> "Cell":
        """Of a mask over all rows, or of rows that may repeat."""
        if rows.dtype != bool and 32 * len(rows) < len(self.counts):
            return Cell(self, partial(np.asarray, sorted_set(np.asarray(rows))), quantity)
        mask = np.zeros(len(self.counts), bool)
        mask[rows] = True
        return Cell(self, partial(_unpacked, np.packbits(mask)), quantity)

    def cells(self, rows: Ints, codes: Ints, quantity: str | None = OUTCOME) -> dict[int, "Cell"]:
        """For any code, the cell of those of the `rows` that have it."""
        cells = {code: Cell(self, partial(np.asarray, part), quantity) for code, part in split_by(codes, rows).items()}
        return defaultdict(partial(self.cell, rows[:0], quantity), cells)

    def below(self, rows: Ints, values: Floats | Ints, limit: float, quantity: str) -> "Cell":
        """Of those `rows` whose value is under a limit. A chart has many such cells, so each is found when needed."""
        return Cell(self, partial(_below, rows, values, limit), quantity)


@dataclass(frozen=True, eq=False, kw_only=True)
class OtherRows(Census):
    """Of other rows about the same people, such as those of one stage. Its cells are those of the `main` one."""

    main: Census
    main_rows: Ints  # for each row, that of the same person

    def cell(self, rows: Ints | Bools, quantity: str | None = OUTCOME) -> "Cell":
        return self.main.cell(self.main_rows[rows], quantity)

    def cells(self, rows: Ints, codes: Ints, quantity: str | None = OUTCOME) -> dict[int, "Cell"]:
        return self.main.cells(self.main_rows[rows], codes, quantity)

    def below(self, rows: Ints, values: Floats | Ints, limit: float, quantity: str) -> "Cell":
        return self.main.below(self.main_rows[rows], values, limit, quantity)


@dataclass(frozen=True, eq=False)
class Cell:
    """Some rows, over which a figure gives the sum or the mean of a `quantity`.

    Figures of one quantity can be added and subtracted. With None for a quantity, only the cell's size is told.
    """

    census: Census
    rows: Callable[[], Ints]  # gives each row once
    quantity: str | None
    factors: Floats | None = None  # where the sum is a weighted one: a simple fraction for each of its rows

    @cached_property
    def people(self) -> int:
        """Its head count."""
        return self.census.people(self.rows())


About = tuple[Cell, ...]  # all the cells that a figure, a sentence or a line of a table tells of
NOBODY: About = ()


def head_count(*numbers: float) -> About:
    """For figures that only say how many people there are of some kind."""
    return tuple(Census(np.array([round(number)])).cell(np.ones(1, bool), None) for number in numbers)


@dataclass(frozen=True, eq=False)
class OfPeople:
    """A result that knows the people behind it. They are no part of its value."""

    about: About = field(kw_only=True, compare=False, repr=False)


def _unpacked(bits: np.ndarray) -> Ints:
    return np.flatnonzero(np.unpackbits(bits))


def _below(rows: Ints, values: Floats | Ints, limit: float) -> Ints:
    mask = np.zeros(rows.max(initial=0) + 1, bool)
    mask[rows[values < limit]] = True
    return np.flatnonzero(mask)
