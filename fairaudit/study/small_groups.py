"""Find the people in groups so small that any total which includes them would disclose their outcome.

If Archive has only one woman, subtracting the other departments from the women's total reveals her outcome. Withholding
a large department's figures too would protect her, but would hide the results of many people. Leaving her out affects
only one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairaudit.core.arrays import Bools, Ints, rank_distinct_rows, representative_row_of_each_rank
from fairaudit.study.population import AuditedRows
from fairaudit.tables.dataset import Dataset

_MOST_OF_A_CATEGORY = 7  # for its people in small places, a category gives up no more than one in so many


@dataclass(frozen=True, eq=False)
class SuppressedPeople:
    """The people who are left out of the files for outside readers, because their groups are too small."""

    dataset: Dataset  # the whole table
    positions: Ints  # of their rows in it
    head_count: int
    row_count: int  # as the audit counts them, which is more if people have several
    includes_sole_person_at_stage: (
        bool  # whether one of them is there for being the only one of a category to get so far
    )


class SmallGroupSuppressor:
    """A tool that removes the people of very small groups from an audit, step by step, so that nobody can be
    recognised.

    The arrays of codes that its methods take have a value for each audited row, which is −1 if unknown.
    """

    def __init__(self, population: AuditedRows, min_cell_size: int, must_stay: Bools | bool = False) -> None:
        rows, people_index = population.decided_rows, population.people_index
        self._counts = people_index.people_per_row[rows]
        self._persons = None if people_index.person_codes is None else people_index.person_codes[rows]
        self._smallest, self._may_go = min_cell_size, ~np.broadcast_to(must_stay, len(rows))
        self.left_out = np.zeros(len(rows), bool)

    def _group_sizes(self, codes: Sequence[Ints], row_mask: Bools | bool = True) -> Ints:
        """Return, for each row, how many people share its codes, counting only rows `row_mask` not yet left out."""
        cell = rank_distinct_rows([one.astype(np.int32) + 1 for one in codes], len(self.left_out))
        rows = np.flatnonzero(row_mask & ~self.left_out)
        if self._persons is not None:
            rows = (
                rows[representative_row_of_each_rank(rank_distinct_rows([cell[rows], self._persons[rows]], len(rows)))]
                if len(rows)
                else rows
            )
        return np.bincount(cell[rows], self._counts[rows], cell.max() + 1).astype(np.int64)[cell]

    def _leave_out_rows(self, rows: Bools) -> bool:
        new = rows & self._may_go & ~self.left_out
        self.left_out |= new
        return bool(new.any())

    def leave_out_small_categories(self, *traits: Ints) -> bool:
        """Leave out every small category of one trait, or of several crossed. Return whether anybody was left out."""
        return self._leave_out_rows(self._group_sizes(traits) < self._smallest)

    def leave_out_small_groups_in_departments(self, trait: Ints, place: Ints, max_count: int) -> bool:
        """Leave out a category's people in departments that have very few of them, if they number under `max_count` in
        total.

        If there are more such people, no one of them can be singled out. Return whether anybody was left out.
        """
        is_small = (self._group_sizes([trait, place]) < self._smallest) & (place >= 0)
        if not is_small.any():
            return False
        together = self._group_sizes([trait], is_small)
        can_be_spared = (together * _MOST_OF_A_CATEGORY <= self._group_sizes([trait])) | (together == 1)
        return self._leave_out_rows(is_small & (together < max_count) & can_be_spared)

    def leave_out_only_person_to_reach_stage(self, trait: Ints, reached: Bools) -> bool:
        """Leave out the only person of a category to have `reached` a stage, and return whether there was one.

        A few others of the category are left out too, at random. Otherwise a reader could tell from the head counts who
        had reached that stage.
        """
        alone = reached & ~self.left_out & (self._group_sizes([trait], reached) == 1)
        others = np.zeros(len(trait), bool)
        for code in np.unique(trait[alone]):
            rows = np.random.default_rng(0).permutation(np.flatnonzero((trait == code) & ~reached & ~self.left_out))
            people = np.cumsum(self._counts[rows])
            others[rows[(people - self._counts[rows] < self._smallest - 1) & (people < 2 * self._smallest)]] = True
        return self._leave_out_rows(alone | others)
