"""The people behind each figure, by which `engine/disclosure.py` decides what outsiders may see."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints, sorted_unique
from fairaudit.core.compact import positions_by_code

OUTCOME, TRUTH = "outcome", "true outcome"  # the quantities that most figures are sums of


@dataclass(frozen=True, eq=False)
class RowCensus:
    """The number of people in each audited row, and which rows belong to the same person."""

    people_per_row: Ints  # the people in each row
    person_codes: Ints | None = None  # each row's person, where a person may have several rows

    def head_count(self, rows: Ints) -> int:
        """Return how many different people the given rows describe, since one person may have several rows."""
        return (
            int(self.people_per_row[rows].sum())
            if self.person_codes is None
            else len(sorted_unique(self.person_codes[rows]))
        )

    def published_cell_of_rows(self, rows: Ints | Bools, quantity: str | None = OUTCOME) -> "PublishedCell":
        """Return the given rows as a `PublishedCell`, the unit of disclosure control.

        They may be a mask, or positions that repeat.
        """
        if rows.dtype != bool and 32 * len(rows) < len(self.people_per_row):
            return PublishedCell(self, partial(np.asarray, sorted_unique(np.asarray(rows))), quantity)
        mask = np.zeros(len(self.people_per_row), bool)
        mask[rows] = True
        return PublishedCell(self, partial(_rows_from_bits, np.packbits(mask)), quantity)

    def published_cells_by_code(
        self, rows: Ints, codes: Ints, quantity: str | None = OUTCOME
    ) -> dict[int, "PublishedCell"]:
        """Return one `PublishedCell` for each code, holding those of the `rows` that have it.

        An unused code gives an empty cell.
        """
        cells = {
            code: PublishedCell(self, partial(np.asarray, part), quantity)
            for code, part in positions_by_code(codes, rows).items()
        }
        return defaultdict(partial(self.published_cell_of_rows, rows[:0], quantity), cells)

    def published_cell_of_rows_below(
        self, rows: Ints, values: Floats | Ints, limit: float, quantity: str
    ) -> "PublishedCell":
        """Return a `PublishedCell` of those `rows` whose value is under a limit, as left of a histogram bar.

        A chart has many such cells, so each is found lazily.
        """
        return PublishedCell(self, partial(_rows_with_value_below_limit, rows, values, limit), quantity)


@dataclass(frozen=True, eq=False, kw_only=True)
class MappedCensus(RowCensus):
    """A census of a second table about the same people, such as one stage's, which maps its rows to the
    `main_census` census.
    """

    main_census: RowCensus
    row_in_main_census: Ints  # for each row, that of the same person

    def published_cell_of_rows(self, rows: Ints | Bools, quantity: str | None = OUTCOME) -> "PublishedCell":
        return self.main_census.published_cell_of_rows(self.row_in_main_census[rows], quantity)

    def published_cells_by_code(
        self, rows: Ints, codes: Ints, quantity: str | None = OUTCOME
    ) -> dict[int, "PublishedCell"]:
        return self.main_census.published_cells_by_code(self.row_in_main_census[rows], codes, quantity)

    def published_cell_of_rows_below(
        self, rows: Ints, values: Floats | Ints, limit: float, quantity: str
    ) -> "PublishedCell":
        return self.main_census.published_cell_of_rows_below(self.row_in_main_census[rows], values, limit, quantity)


@dataclass(frozen=True, eq=False)
class PublishedCell:
    """The set of rows that a published figure sums or averages. Disclosure control checks figures by their cells.

    Figures of one quantity can be added and subtracted. If the quantity is None, the figure gives only the cell's size.
    """

    row_census: RowCensus
    rows: Callable[[], Ints]  # gives each row once
    quantity_name: str | None
    row_weights: Floats | None = None  # where the sum is a weighted one: a simple fraction for each of its rows

    @cached_property
    def head_count(self) -> int:
        """Return the number of different people in the cell."""
        return self.row_census.head_count(self.rows())


About = tuple[PublishedCell, ...]  # all the cells that a figure, a sentence or a line of a table tells of
NOBODY: About = ()


def published_cells_for_head_counts(*numbers: float) -> About:
    """Return a `PublishedCell` of each given size, for a figure that is only a head count and says nothing
    of outcomes.
    """
    return tuple(
        RowCensus(np.array([round(number)])).published_cell_of_rows(np.ones(1, bool), None) for number in numbers
    )


@dataclass(frozen=True, eq=False)
class DescribesPeople:
    """A base class for results that record which people they describe, so that they can be withheld for privacy."""

    about: About = field(kw_only=True, compare=False, repr=False)


def _rows_from_bits(bits: np.ndarray) -> Ints:
    return np.flatnonzero(np.unpackbits(bits))


def _rows_with_value_below_limit(rows: Ints, values: Floats | Ints, limit: float) -> Ints:
    mask = np.zeros(rows.max(initial=0) + 1, bool)
    mask[rows[values < limit]] = True
    return np.flatnonzero(mask)
