"""Decide which statistics can be published together, so that no sum or difference of them exposes a few people.

A published rate or mean gives the sum of an outcome over some people, which is a linear equation in their individual
outcomes. A reader can derive any linear combination of the published equations. A statistic is therefore refused if,
with it, some combination would involve fewer than `min_cell_size` people. docs/methods.md says what this does not
cover.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np
import pandas as pd

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Ints
from fairaudit.core.compact_arrays import (
    compact_array,
    downcast_integer_codes,
    is_broadcast_ones,
    read_only_ones,
    release_mapped_memory_between_items,
)
from fairaudit.core.published_cells import About, RowsBehindStatistic, RowToPeopleIndex

_PRIME = 33_554_393  # arithmetic modulo this is exact, and 8,000 of its products add up within 64 bits
_MAX_ATOMS = 4_000
_MAX_EQUATIONS = 1_000  # of one quantity, among atoms of which some are small
_MAX_SEARCH_STEPS = 2_000  # of the search for one figure
# Past either of the last two limits, a figure is withheld.


def _equation_coefficients_by_row(cell: RowsBehindStatistic) -> Ints:
    """Write a published statistic as a linear equation in people's outcomes, and return each row's coefficient modulo a
    prime.
    """
    if cell.row_weights is None:
        return np.ones(1, np.int64)
    distinct, places = np.unique(cell.row_weights, return_inverse=True)
    fractions = (Fraction(factor).limit_denominator(_PRIME - 1) for factor in distinct.tolist())
    return np.array([one.numerator * pow(one.denominator, -1, _PRIME) % _PRIME for one in fractions])[places]


class _IndistinguishableRowSets:
    """A division of the people into sets that no statistic tells apart: each statistic covers a set wholly or not at
    all.
    """

    def __init__(self, people_index: RowToPeopleIndex, cells: Sequence[RowsBehindStatistic]) -> None:
        self._persons, rng = people_index.person_codes, np.random.default_rng(0)
        heads = (
            people_index.people_per_row if self._persons is None else read_only_ones(self._persons.max() + 1, np.int64)
        )
        signature = np.zeros(len(heads), np.uint64)
        for cell, salt in zip(cells, rng.integers(2**64, size=len(cells), dtype=np.uint64), strict=True):
            np.add.at(
                signature,
                self._people_behind_statistic(cell),
                salt * _equation_coefficients_by_row(cell).astype(np.uint64),
            )
        atom, signatures = pd.factorize(signature)
        self._atom, self._members_in = compact_array(downcast_integer_codes(atom)), np.bincount(atom)
        sizes = self._members_in if is_broadcast_ones(heads) else np.bincount(atom, heads).astype(np.int64)
        self._in_use = np.flatnonzero((sizes > 0) & (signatures != 0))
        self._in_use = self._in_use[np.lexsort((signatures[self._in_use], sizes[self._in_use]))]
        # Too many atoms share columns, with random factors. A column then counts as its smallest atom, to be safe.
        count = len(self._in_use)
        self._starts = np.unique(np.arange(_MAX_ATOMS) * count // _MAX_ATOMS)[:count]
        self._factors = rng.integers(1, _PRIME, count)
        self.sizes = sizes[self._in_use[self._starts]]

    def _people_behind_statistic(self, cell: RowsBehindStatistic) -> Ints:
        return cell.rows() if self._persons is None else self._persons[cell.rows()]

    def equation_coefficients(self, cell: RowsBehindStatistic) -> Ints:
        """Write a published sum as a linear equation over these sets of people, and return each set's coefficient.

        A person's coefficient is the number of their rows that the sum covers, since one person's pay hardly changes
        from row to row.
        """
        atoms = self._atom[self._people_behind_statistic(cell)]
        sums = np.bincount(
            atoms, np.broadcast_to(_equation_coefficients_by_row(cell), atoms.shape), len(self._members_in)
        )
        rows_each = sums.astype(np.int64) // self._members_in % _PRIME
        return np.add.reduceat(rows_each[self._in_use] * self._factors, self._starts) % _PRIME


def _eliminate_column(rows: Ints, by: Ints, column: int) -> Ints:
    """Do one step of Gaussian elimination modulo a prime: subtract multiples of the row `by` to make one
    column zero.
    """
    factors = rows[..., column, None] * pow(int(by[column]), -1, _PRIME) % _PRIME
    left = rows - factors * by
    return left - left // _PRIME * _PRIME  # several times quicker than %


def _some_linear_combination_isolates_few_people(
    vector: Ints, basis: Ints, sizes: Ints, max_count: int, steps: Iterator[int]
) -> bool:
    """Return whether a reader could combine the equation `vector` with those in `basis` into one about at most
    `max_count` people. The search is by branch and bound.

    The basis is in reduced echelon form, `vector` is 0 at its pivots, and its last column has the number of people in
    each pivot's set. Adding a basis row brings in its pivot's people. For each set of people in `vector`, the search
    either counts them or cancels them with a basis row.
    """
    if next(steps, None) is None:
        return True
    atoms = np.flatnonzero(vector)
    cancellers = np.count_nonzero(basis, axis=0)[atoms]
    max_count -= int(sizes[atoms[cancellers == 0]].sum())
    atoms, cancellers = atoms[cancellers > 0], cancellers[cancellers > 0]
    if max_count < 0 or sizes[atoms].sum() <= max_count:
        return max_count >= 0
    # The atoms that no row touches are paid for now.
    vector, atom = np.where(np.isin(np.arange(len(vector)), atoms), vector, 0), int(atoms[cancellers.argmin()])
    if (left := max_count - int(sizes[atom])) >= 0:
        paid, rest = vector.copy(), basis[basis[:, -1] <= left]
        paid[atom] = rest[:, atom] = 0
        if _some_linear_combination_isolates_few_people(paid, rest, sizes, left, steps):
            return True
    for place in np.flatnonzero(basis[:, atom]):
        if (left := max_count - int(basis[place, -1])) >= 0:
            row, rest = basis[place, :-1], basis[(basis[:, -1] <= left) & (np.arange(len(basis)) != place)]
            touched = np.flatnonzero(rest[:, atom])
            rest[touched, :-1] = _eliminate_column(rest[touched, :-1], row, atom)
            if _some_linear_combination_isolates_few_people(
                _eliminate_column(vector, row, atom), rest, sizes, left, steps
            ):
                return True
    return False


@dataclass(frozen=True)
class _PublishedEquations:
    """The linear equations in people's outcomes that a reader can derive from the published statistics, in reduced row
    echelon form.

    Each row's pivot is its largest set of people, so only rows with small pivots can be part of a combination that
    involves few people.
    """

    partition: _IndistinguishableRowSets
    smallest_cell_size: int
    rows_by_pivot: Mapping[int, Ints] = field(default_factory=dict)  # by pivot, at which each is 1

    def with_statistic_added_if_safe(self, cell: RowsBehindStatistic) -> "_PublishedEquations | None":
        """Return these equations with one more published figure added, or None if that would reveal a few people's
        values.
        """
        sizes = self.partition.sizes
        if not len(sizes) or sizes[0] >= self.smallest_cell_size:
            return self
        if len(self.rows_by_pivot) >= _MAX_EQUATIONS:
            return None
        new = self.partition.equation_coefficients(cell)
        new = (new - sum(new[pivot] * row for pivot, row in self.rows_by_pivot.items() if new[pivot])) % _PRIME
        if not new.any():
            return self
        pivot = int(np.flatnonzero(new)[-1])  # the atoms are in the order of their sizes
        if sizes[pivot] < self.smallest_cell_size and self._discloses_small_group(new):
            return None
        new = new * pow(int(new[pivot]), -1, _PRIME) % _PRIME
        rows = {at: _eliminate_column(row, new, pivot) if row[pivot] else row for at, row in self.rows_by_pivot.items()}
        return replace(self, rows_by_pivot=rows | {pivot: new})

    def _discloses_small_group(self, new: Ints) -> bool:
        sizes = self.partition.sizes
        pivots = [at for at in self.rows_by_pivot if sizes[at] < self.smallest_cell_size]
        basis = np.array([self.rows_by_pivot[at] for at in pivots], np.int64).reshape(-1, len(sizes))
        basis[:, pivots] = 0
        used = np.flatnonzero(basis.any(axis=0) | (new != 0))
        basis = np.column_stack([basis[:, used], sizes[pivots]])
        return _some_linear_combination_isolates_few_people(
            new[used], basis, sizes[used], self.smallest_cell_size - 1, iter(range(_MAX_SEARCH_STEPS))
        )


def statistics_safe_to_publish(
    people_index: RowToPeopleIndex, figures: Sequence[About], min_cell_size: int
) -> set[RowsBehindStatistic]:
    """Return the statistics that can be published together without revealing the outcomes of fewer than `min_cell_size`
    people.

    Each figure is accepted or refused as a whole, and earlier figures have priority.
    """

    def is_safe_alone(cell: RowsBehindStatistic) -> bool:
        return not 0 < cell.head_count < min_cell_size and (
            cell.quantity_name is None or cell.people_index is people_index
        )

    figures = [about for about in figures if all(map(is_safe_alone, about))]
    by_quantity = defaultdict(list)
    for cell in dict.fromkeys(cell for about in figures for cell in about if cell.quantity_name):
        by_quantity[cell.quantity_name].append(cell)
    shown = set[RowsBehindStatistic]()
    ledgers = {
        name: _PublishedEquations(_IndistinguishableRowSets(people_index, cells), min_cell_size)
        for name, cells in release_mapped_memory_between_items(by_quantity.items())
    }
    for done, about in enumerate(figures):
        long_tasks.report_progress("Checking that nobody can be recognised", done / len(figures))
        trial = dict(ledgers)
        for cell in (cell for cell in about if cell.quantity_name and cell not in shown):
            if (ledger := trial[cell.quantity_name].with_statistic_added_if_safe(cell)) is None:
                break
            trial[cell.quantity_name] = ledger
        else:
            ledgers = trial
            shown.update(about)
    return shown
