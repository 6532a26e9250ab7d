"""Which figures can be handed in together, so that no sum or difference of them is about a few people.

A figure tells the sum of a quantity over a cell. So it is a linear equation whose unknowns are the people's own values,
and what a reader can work out is the span of the equations shown. A figure is refused if that span would then hold a
vector over fewer than `smallest` people. docs/methods.md says what this does not cover.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np
import pandas as pd

from fairaudit.core import work
from fairaudit.core.arrays import Ints
from fairaudit.core.cell import About, PublishedCell, RowCensus
from fairaudit.core.compact import (
    compact_array,
    is_broadcast_ones,
    iterate_releasing_memory,
    narrow_codes,
    read_only_ones,
)

_PRIME = 33_554_393  # arithmetic modulo this is exact, and 8,000 of its products add up within 64 bits
_MAX_ATOMS = 4_000
_MAX_EQUATIONS = 1_000  # of one quantity, among atoms of which some are small
_MAX_SEARCH_STEPS = 2_000  # of the search for one figure
# Past either of the last two limits, a figure is withheld.


def _row_coefficients(cell: PublishedCell) -> Ints:
    """Return the coefficient of each of a cell's rows in the linear equation that its published figure gives, modulo a
    prime.
    """
    if cell.row_weights is None:
        return np.ones(1, np.int64)
    distinct, places = np.unique(cell.row_weights, return_inverse=True)
    fractions = (Fraction(factor).limit_denominator(_PRIME - 1) for factor in distinct.tolist())
    return np.array([one.numerator * pow(one.denominator, -1, _PRIME) % _PRIME for one in fractions])[places]


class _PeoplePartition:
    """A partition of the people into atoms: sets that every cell contains either wholly or not at all."""

    def __init__(self, census: RowCensus, cells: Sequence[PublishedCell]) -> None:
        self._persons, rng = census.person_codes, np.random.default_rng(0)
        heads = census.people_per_row if self._persons is None else read_only_ones(self._persons.max() + 1, np.int64)
        signature = np.zeros(len(heads), np.uint64)
        for cell, salt in zip(cells, rng.integers(2**64, size=len(cells), dtype=np.uint64), strict=True):
            np.add.at(signature, self._people_in_cell(cell), salt * _row_coefficients(cell).astype(np.uint64))
        atom, signatures = pd.factorize(signature)
        self._atom, self._members_in = compact_array(narrow_codes(atom)), np.bincount(atom)
        sizes = self._members_in if is_broadcast_ones(heads) else np.bincount(atom, heads).astype(np.int64)
        self._in_use = np.flatnonzero((sizes > 0) & (signatures != 0))
        self._in_use = self._in_use[np.lexsort((signatures[self._in_use], sizes[self._in_use]))]
        # Too many atoms share columns, with random factors. A column then counts as its smallest atom, to be safe.
        count = len(self._in_use)
        self._starts = np.unique(np.arange(_MAX_ATOMS) * count // _MAX_ATOMS)[:count]
        self._factors = rng.integers(1, _PRIME, count)
        self.sizes = sizes[self._in_use[self._starts]]

    def _people_in_cell(self, cell: PublishedCell) -> Ints:
        return cell.rows() if self._persons is None else self._persons[cell.rows()]

    def equation_coefficients(self, cell: PublishedCell) -> Ints:
        """Return the coefficient of each set of the partition in the linear equation that a cell's published sum gives.

        A person's coefficient is the number of their rows in the cell, as pay hardly changes from row to row.
        """
        atoms = self._atom[self._people_in_cell(cell)]
        sums = np.bincount(atoms, np.broadcast_to(_row_coefficients(cell), atoms.shape), len(self._members_in))
        rows_each = sums.astype(np.int64) // self._members_in % _PRIME
        return np.add.reduceat(rows_each[self._in_use] * self._factors, self._starts) % _PRIME


def _eliminate_column(rows: Ints, by: Ints, column: int) -> Ints:
    """Do one step of Gaussian elimination modulo a prime: subtract multiples of the row `by` to make one
    column zero.
    """
    factors = rows[..., column, None] * pow(int(by[column]), -1, _PRIME) % _PRIME
    left = rows - factors * by
    return left - left // _PRIME * _PRIME  # several times quicker than %


def _combination_involves_few_people(
    vector: Ints, basis: Ints, sizes: Ints, max_count: int, steps: Iterator[int]
) -> bool:
    """Return whether `vector` plus some linear combination of the `basis` involves at most `max_count` people, by
    branch and bound.

    The basis is in reduced echelon form with the `vector` 0 at its pivots, and its last column has each pivot's size.
    To use a row costs its pivot's people, who are at most `max_count`. Each atom of the vector is either paid for, or
    cancelled by such a row.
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
        if _combination_involves_few_people(paid, rest, sizes, left, steps):
            return True
    for place in np.flatnonzero(basis[:, atom]):
        if (left := max_count - int(basis[place, -1])) >= 0:
            row, rest = basis[place, :-1], basis[(basis[:, -1] <= left) & (np.arange(len(basis)) != place)]
            touched = np.flatnonzero(rest[:, atom])
            rest[touched, :-1] = _eliminate_column(rest[touched, :-1], row, atom)
            if _combination_involves_few_people(_eliminate_column(vector, row, atom), rest, sizes, left, steps):
                return True
    return False


@dataclass(frozen=True)
class _PublishedEquations:
    """The linear equations that the published figures give about one quantity, in reduced row echelon form.

    A row's pivot is its largest atom, so only rows with small pivots can be part of a mix over a few people.
    """

    partition: _PeoplePartition
    smallest_cell_size: int
    rows_by_pivot: Mapping[int, Ints] = field(default_factory=dict)  # by pivot, at which each is 1

    def with_published_cell_if_safe(self, cell: PublishedCell) -> "_PublishedEquations | None":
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
        if sizes[pivot] < self.smallest_cell_size and self._reveals_few_people(new):
            return None
        new = new * pow(int(new[pivot]), -1, _PRIME) % _PRIME
        rows = {at: _eliminate_column(row, new, pivot) if row[pivot] else row for at, row in self.rows_by_pivot.items()}
        return replace(self, rows_by_pivot=rows | {pivot: new})

    def _reveals_few_people(self, new: Ints) -> bool:
        sizes = self.partition.sizes
        pivots = [at for at in self.rows_by_pivot if sizes[at] < self.smallest_cell_size]
        basis = np.array([self.rows_by_pivot[at] for at in pivots], np.int64).reshape(-1, len(sizes))
        basis[:, pivots] = 0
        used = np.flatnonzero(basis.any(axis=0) | (new != 0))
        basis = np.column_stack([basis[:, used], sizes[pivots]])
        return _combination_involves_few_people(
            new[used], basis, sizes[used], self.smallest_cell_size - 1, iter(range(_MAX_SEARCH_STEPS))
        )


def publishable_cells(census: RowCensus, figures: Sequence[About], min_cell_size: int) -> set[PublishedCell]:
    """Return the cells that can be published together without revealing anything about fewer than `min_cell_size`
    people.

    Each figure is accepted or refused as a whole, and earlier figures have priority.
    """

    def is_safe_alone(cell: PublishedCell) -> bool:
        return not 0 < cell.head_count < min_cell_size and (cell.quantity_name is None or cell.row_census is census)

    figures = [about for about in figures if all(map(is_safe_alone, about))]
    by_quantity = defaultdict(list)
    for cell in dict.fromkeys(cell for about in figures for cell in about if cell.quantity_name):
        by_quantity[cell.quantity_name].append(cell)
    shown = set[PublishedCell]()
    ledgers = {
        name: _PublishedEquations(_PeoplePartition(census, cells), min_cell_size)
        for name, cells in iterate_releasing_memory(by_quantity.items())
    }
    for done, about in enumerate(figures):
        work.report_progress("Checking that nobody can be recognised", done / len(figures))
        trial = dict(ledgers)
        for cell in (cell for cell in about if cell.quantity_name and cell not in shown):
            if (ledger := trial[cell.quantity_name].with_published_cell_if_safe(cell)) is None:
                break
            trial[cell.quantity_name] = ledger
        else:
            ledgers = trial
            shown.update(about)
    return shown
