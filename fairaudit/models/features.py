"""Context variables as the two learners want them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from fairaudit.arrays import Bools, Floats, Ints

_MOST_LEVELS = 5_000
_TREE_LEVELS = 250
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
    slopes: Floats  # standardised numbers
    levels: Ints  # per row, the indicator columns that are on
    strengths: Floats  # what "on" is worth in each column of `levels`: the less, the harder it is penalised
    width: int  # the number of indicator columns
    tree: Ints  # small codes
    categories: int  # how many of the first columns of `tree` are categories

    @staticmethod
    def build(numbers: Sequence[Floats], categories: Sequence[Ints], people: Ints) -> "Features":
        """A NaN among `numbers` is filled in, so the caller also passes a category that tells such rows apart."""
        length = int(people.sum())
        filled = [np.where(np.isnan(values), np.nanmedian(values), values) for values in numbers]
        ranked = [_by_frequency(codes, people) for codes in categories]
        steps = [_quantile_codes(values, people, int(np.clip(length ** (1 / 3) / 2, 3, 16))) for values in filled]
        starts = np.cumsum([0] + [int(codes.max()) + 1 for codes in ranked + steps])

        def side_by_side(columns: Sequence[Floats | Ints], dtype: type) -> np.ndarray:
            matrix: np.ndarray = np.empty((len(people), len(columns)), dtype)
            for position, column in enumerate(columns):
                matrix[:, position] = column
            return matrix

        fewest = np.clip(length // 20, 5, _FEWEST_FOR_TREES)
        common = [min(_TREE_LEVELS, int(np.sum(np.bincount(codes, people) >= fewest))) for codes in ranked]
        tree = list(map(np.minimum, ranked, common)) + [_quantile_codes(v, people, 100) for v in filled]
        return Features(
            slopes=side_by_side([_standardised(values) for values in filled], np.float32),
            levels=side_by_side(ranked + steps, np.int32) + starts[:-1].astype(np.int32),
            strengths=np.r_[np.ones(len(ranked)), np.full(len(steps), 0.5)],
            width=int(starts[-1]),
            tree=side_by_side(tree, np.uint8),
            categories=len(ranked),
        )

    def ordinal(self, train: Ints, test: Ints, target: Bools, weights: Floats) -> tuple[Ints, Ints]:
        """The trees' inputs for two sets of rows, with categories ranked by their share of `target` in the first."""
        inputs, truth = (self.tree[train], self.tree[test]), target[train]
        for column in range(self.categories):
            hits, rows = (np.bincount(inputs[0][:, column], w, _TREE_LEVELS + 1) for w in (truth * weights, weights))
            rank = np.argsort(np.argsort((hits + 10 * np.average(truth, weights=weights)) / (rows + 10), kind="stable"))
            for codes in inputs:
                codes[:, column] = rank[codes[:, column]]
        return inputs

    def linear(self, rows: Ints) -> sp.csr_matrix:
        """The design matrix of the logistic model, for some rows."""
        count, slopes = len(rows), self.slopes.shape[1]
        values = np.hstack([np.tile(self.strengths, (count, 1)), self.slopes[rows]])
        columns = np.hstack([self.levels[rows], np.tile(self.width + np.arange(slopes, dtype=np.int32), (count, 1))])
        starts = np.arange(count + 1) * values.shape[1]
        return sp.csr_matrix((values.ravel(), columns.ravel(), starts), shape=(count, self.width + slopes))
