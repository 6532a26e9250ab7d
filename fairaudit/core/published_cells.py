"""Record which people each published number describes, so that numbers about very few people can be withheld."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints, sorted_unique
from fairaudit.core.compact_arrays import positions_by_code

OUTCOME, TRUTH = "outcome", "true outcome"  # the quantities that most figures are sums of


@dataclass(frozen=True, eq=False)
class RowToPeopleIndex:
    """An index from the audited rows to people: how many people each row stands for, and which rows are the same
    person.
    """

    people_per_row: Ints  # the people in each row
    person_codes: Ints | None = None  # each row's person, where a person may have several rows

    def head_count(self, rows: Ints) -> int:
        """Return how many different people the given rows describe, since one person may have several rows."""
        return (
            int(self.people_per_row[rows].sum())
            if self.person_codes is None
            else len(sorted_unique(self.person_codes[rows]))
        )

    def record_rows_behind_statistic(self, rows: Ints | Bools, quantity: str | None = OUTCOME) -> "RowsBehindStatistic":
        """Return a record that a statistic is computed from the given rows, for the privacy check before it is
        published.

        The rows may be given as a mask, or as positions that may repeat.
        """
        if rows.dtype != bool and 32 * len(rows) < len(self.people_per_row):
            return RowsBehindStatistic(self, sorted_unique(np.asarray(rows)).view, quantity)
        mask = np.zeros(len(self.people_per_row), bool)
        mask[rows] = True
        return RowsBehindStatistic(self, partial(_rows_from_bits, np.packbits(mask)), quantity)

    def record_rows_behind_each_category(
        self, rows: Ints, codes: Ints, quantity: str | None = OUTCOME
    ) -> dict[int, "RowsBehindStatistic"]:
        """Split the `rows` by their category code, and return for each category the record of the rows behind its
        statistic.

        A code that no row has gives an empty record.
        """
        cells = {
            code: RowsBehindStatistic(self, part.view, quantity)
            for code, part in positions_by_code(codes, rows).items()
        }
        return defaultdict(partial(self.record_rows_behind_statistic, rows[:0], quantity), cells)

    def record_rows_with_value_below_limit(
        self, rows: Ints, values: Floats | Ints, limit: float, quantity: str
    ) -> "RowsBehindStatistic":
        """Return the record of those `rows` whose value is under a limit, whom a histogram's bars up to that limit
        count.

        A chart has many such records, so each one's rows are found only when they are needed.
        """
        return RowsBehindStatistic(self, partial(_rows_with_value_below_limit, rows, values, limit), quantity)


@dataclass(frozen=True, eq=False, kw_only=True)
class RowToPeopleIndexOfSecondTable(RowToPeopleIndex):
    """An index for a second table about the same people, such as one stage's, which maps its rows to those of
    `main_index`.
    """

    main_index: RowToPeopleIndex
    row_in_main_census: Ints  # for each row, that of the same person

    def record_rows_behind_statistic(self, rows: Ints | Bools, quantity: str | None = OUTCOME) -> "RowsBehindStatistic":
        return self.main_index.record_rows_behind_statistic(self.row_in_main_census[rows], quantity)

    def record_rows_behind_each_category(
        self, rows: Ints, codes: Ints, quantity: str | None = OUTCOME
    ) -> dict[int, "RowsBehindStatistic"]:
        return self.main_index.record_rows_behind_each_category(self.row_in_main_census[rows], codes, quantity)

    def record_rows_with_value_below_limit(
        self, rows: Ints, values: Floats | Ints, limit: float, quantity: str
    ) -> "RowsBehindStatistic":
        return self.main_index.record_rows_with_value_below_limit(
            self.row_in_main_census[rows], values, limit, quantity
        )


@dataclass(frozen=True, eq=False)
class RowsBehindStatistic:
    """The set of table rows that one published statistic sums or averages. The privacy check judges statistics by these
    sets.

    A reader can add and subtract statistics of the same quantity, such as pay. If the quantity is None, the statistic
    is only a head count.
    """

    people_index: RowToPeopleIndex
    rows: Callable[[], Ints]  # gives each row once
    quantity_name: str | None
    row_weights: Floats | None = None  # where the sum is a weighted one: a simple fraction for each of its rows

    @cached_property
    def head_count(self) -> int:
        """Return the number of different people in these rows."""
        return self.people_index.head_count(self.rows())


About = tuple[RowsBehindStatistic, ...]  # all the cells that a figure, a sentence or a line of a table tells of
NOBODY: About = ()


def placeholder_rows_for_head_counts(*numbers: float) -> About:
    """Return a placeholder set of rows of each given size, for a published number that counts people but reveals no
    outcome.
    """
    return tuple(
        RowToPeopleIndex(np.array([round(number)])).record_rows_behind_statistic(np.ones(1, bool), None)
        for number in numbers
    )


@dataclass(frozen=True, eq=False)
class ResultAboutPeople:
    """A base class for results that record which people they describe, so that they can be withheld for privacy."""

    about: About = field(kw_only=True, compare=False, repr=False)


def _rows_from_bits(bits: np.ndarray) -> Ints:
    return np.flatnonzero(np.unpackbits(bits))


def _rows_with_value_below_limit(rows: Ints, values: Floats | Ints, limit: float) -> Ints:
    mask = np.zeros(rows.max(initial=0) + 1, bool)
    mask[rows[values < limit]] = True
    return np.flatnonzero(mask)
