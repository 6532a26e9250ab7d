"""Context variables as the two learners want them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from fairaudit.arrays import Floats, Ints, Rows

_MOST_LEVELS = 5_000
TREE_LEVELS = 250
_FEWEST_FOR_TREES = 20  # rows of a category, for the trees to tell it from the other rare ones


def _by_frequency(codes: Ints, people: Ints) -> Ints:
    """Renumber categories from the commonest down. Those seen only once or twice share the last number."""
    counts = np.bincount(codes, people)
    rank = np.argsort(np.argsort(-counts, kind="stable"))
    return np.minimum(rank, min(_MOST_LEVELS, int(np.count_nonzero(counts > 2))))[codes]


def _quantile_codes(values: Floats, people: Ints, bins: int) -> Ints:
    """Bins of about equal size, after each heavily repeated value has been given one of its own."""
    distinct, codes = np.unique(values, return_inverse=True)
    if len(distinct) <= bins:
        return codes
    counts = np.bincount(codes, people)
    heavy = counts > counts.sum() / bins
    light = np.cumsum(np.where(heavy, 0, counts))
    step = np.floor((light - 0.5) * bins / max(light[-1], 1)) + np.cumsum(heavy | np.r_[False, heavy[:-1]])
    return np.unique(step, return_inverse=True)[1][codes]


def _standardised(values: Floats) -> Floats:
    values = values / max(np.abs(values).max(), 1e-300)
    low, high = np.quantile(values, [0.002, 0.998])
    values = np.clip(values, low, high)
    return (values - values.mean()) / (values.std() or 1.0)


@dataclass(frozen=True, eq=False)
class Features:
    """Rows by variables, encoded once for every model and fold. Indexing it gives some of its rows."""

    slopes: Floats  # standardised numbers
    levels: Ints  # each category, then the step of each number
    sizes: Ints  # how many levels each of those columns has
    tree: Ints  # small codes
    categories: int  # how many of the first columns of `levels` and `tree` are categories
    built_on: int  # rows

    def __len__(self) -> int:
        return len(self.tree)

    def __getitem__(self, rows: Rows) -> "Features":
        if not isinstance(rows, np.ndarray) or rows.dtype == bool:  # `take` is the quicker, for positions
            return replace(self, slopes=self.slopes[rows], levels=self.levels[rows], tree=self.tree[rows])
        return replace(
            self, slopes=self.slopes.take(rows, 0), levels=self.levels.take(rows, 0), tree=self.tree.take(rows, 0)
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return self.tree.shape

    @staticmethod
    def build(numbers: Sequence[Floats], categories: Sequence[Ints], people: Ints) -> "Features":
        """A NaN among `numbers` is filled in, so the caller also passes a category that tells such rows apart."""
        length = int(people.sum())
        filled = [np.where(np.isnan(values), np.nanmedian(values), values) for values in numbers]
        ranked = [_by_frequency(codes, people) for codes in categories]
        steps = [_quantile_codes(values, people, int(np.clip(length ** (1 / 3) / 2, 3, 16))) for values in filled]

        def side_by_side(columns: Sequence[Floats | Ints], dtype: type) -> np.ndarray:
            matrix: np.ndarray = np.empty((len(people), len(columns)), dtype)
            for position, column in enumerate(columns):
                matrix[:, position] = column
            return matrix

        fewest = np.clip(length // 20, 5, _FEWEST_FOR_TREES)
        common = [min(TREE_LEVELS, int(np.sum(np.bincount(codes, people) >= fewest))) for codes in ranked]
        tree = list(map(np.minimum, ranked, common)) + [_quantile_codes(v, people, 100) for v in filled]
        return Features(
            slopes=side_by_side([_standardised(values) for values in filled], np.float32),
            levels=side_by_side(ranked + steps, np.int16),
            sizes=np.array([codes.max() + 1 for codes in ranked + steps], np.int32),
            tree=side_by_side(tree, np.uint8),
            categories=len(ranked),
            built_on=len(people),
        )

    def linear(self, steps: bool = True) -> sp.csr_matrix:
        """Indicators of the levels, then the slopes. A step is worth half, so that it is penalised harder.

        `OneHotEncoder` gives the same indicators, but looks every code up again: it would add seconds to each audit.
        """
        columns = self.levels.shape[1] if steps else self.categories
        starts = np.cumsum(np.r_[0, self.sizes[:columns]], dtype=np.int32)
        worth = np.where(np.arange(columns) < self.categories, 1.0, 0.5)
        slopes = starts[-1] + np.arange(self.slopes.shape[1], dtype=np.int32)
        values = np.hstack([np.tile(worth, (len(self), 1)), self.slopes])
        places = np.hstack([self.levels[:, :columns] + starts[:-1], np.tile(slopes, (len(self), 1))])
        row_starts = np.arange(len(self) + 1) * values.shape[1]
        return sp.csr_matrix((values.ravel(), places.ravel(), row_starts), shape=(len(self), starts[-1] + len(slopes)))
