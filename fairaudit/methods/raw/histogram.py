"""The distribution of a numeric value in each class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints
from fairaudit.core.compact_arrays import compact_array
from fairaudit.core.published_cells import About, RowToPeopleIndex


@dataclass(frozen=True, eq=False)
class Histogram:
    """A histogram for each of the two classes. The first and last bars include all values beyond them."""

    edges: Floats
    counts: Ints  # bars by protected and reference
    about: list[About]  # for each bar, the people of each class up to its end

    @staticmethod
    def from_values(
        people_index: RowToPeopleIndex,
        rows: Ints,
        values: Floats,
        counts: Ints,
        is_protected: Bools,
        edges: Floats,
        name: str,
    ) -> "Histogram":
        """Return the histogram of the `values` of some `rows`, each of which stands for `counts` people."""
        bars = np.clip(np.searchsorted(edges, values, side="right") - 1, 0, len(edges) - 2).astype(np.int16)
        table = np.bincount(2 * bars + ~is_protected, counts, 2 * len(edges) - 2).astype(np.int64).reshape(-1, 2)
        sides = [(compact_array(rows[side]), compact_array(bars[side])) for side in (is_protected, ~is_protected)]
        about = [
            tuple(people_index.record_rows_with_value_below_limit(*side, end, f"rank by {name}") for side in sides)
            for end in range(1, len(edges))
        ]
        return Histogram(edges, table, about)


def heights_with_bars_merged(counts: Ints, merged_bar_ends: Sequence[int]) -> Floats:
    """Return a histogram's heights with adjacent bars averaged, to hide small counts.

    A run of bars ends at each index in `merged_bar_ends`.
    """
    run = np.searchsorted(merged_bar_ends, np.arange(len(counts)))
    return (np.bincount(run, counts) / np.bincount(run))[run]
