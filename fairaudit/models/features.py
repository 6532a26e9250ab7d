"""Encode context variables as features for the linear and the tree learner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
import scipy.sparse as sp

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Floats, Ints, Rows, weighted_median
from fairaudit.core.compact_arrays import DictionaryEncodedArray, is_broadcast_ones

_MOST_LEVELS = 5_000
_BLOCK_ROWS = 50_000
TREE_LEVELS = 250
_FEWEST_FOR_TREES = 20  # rows of a category, for the trees to tell it from the other rare ones


def _renumber_by_frequency(people: Floats | Ints) -> Ints:
    """Renumber categories from the commonest down. Those seen only once or twice share the last number."""
    rank = np.argsort(np.argsort(-people, kind="stable"))
    return np.minimum(rank, min(_MOST_LEVELS, int(np.count_nonzero(people > 2))))


def _quantile_codes(values: Floats, people: Floats, bins: int) -> Ints:
    """Return codes for bins of about equal size, in which each heavily repeated value has a bin of its own."""
    distinct, codes = np.unique(values, return_inverse=True)
    if len(distinct) <= bins:
        return codes
    counts = np.bincount(codes, people)
    heavy = counts > counts.sum() / bins
    light = np.cumsum(np.where(heavy, 0, counts))
    step = np.floor((light - 0.5) * bins / max(light[-1], 1)) + np.cumsum(heavy | np.r_[False, heavy[:-1]])
    return np.unique(step, return_inverse=True)[1][codes]


def _median_imputed(values: Floats, people: Floats) -> Floats:
    """Return the values with the median in place of any NaN, and of any value that nobody has."""
    known = np.isfinite(values) & (people > 0)
    return np.where(known, values, weighted_median(values[known], people[known].astype(np.int64)))


def _standardised(values: Floats, people: Floats) -> Floats:
    values = values / max(np.abs(values).max(), 1e-300)
    values = np.clip(values, *np.quantile(values, [0.002, 0.998], weights=people, method="inverted_cdf"))
    values = values - np.average(values, weights=people)
    return values / (np.sqrt(np.average(values**2, weights=people)) or 1.0)


def _encode_with_value_counts(
    column: DictionaryEncodedArray | Floats | Ints, people: Ints
) -> tuple[DictionaryEncodedArray, Floats]:
    """Return a column in dictionary-encoded form, and the number of people who have each of its values."""
    if not isinstance(column, DictionaryEncodedArray):
        column = DictionaryEncodedArray(*np.unique(column, return_inverse=True)[::-1])
    return column, np.bincount(column.codes, None if is_broadcast_ones(people) else people, len(column.values)).astype(
        float
    )


@dataclass(frozen=True, eq=False)
class _FeatureLookupTables:
    """The features of every row, stored as look-ups in the variables' own codes."""

    numeric_features: list[DictionaryEncodedArray]  # standardised numbers
    level_codes: list[DictionaryEncodedArray]  # each category, then the step of each number
    tree_inputs: list[DictionaryEncodedArray]  # small codes


@dataclass(frozen=True, eq=False)
class Features:
    """A feature matrix of rows by variables, encoded once for every model and fold. Indexing it selects rows.

    Each dense matrix is built when it is first asked for, so a large table that is only sampled takes no room.
    """

    encoding: _FeatureLookupTables
    level_counts: Ints  # how many levels each column of `level_codes` has
    categorical_column_count: int  # how many of the first columns of `level_codes` and `tree_inputs` are categories
    fitted_row_count: int  # rows
    selected_rows: Ints | None = None  # all

    def __len__(self) -> int:
        return self.fitted_row_count if self.selected_rows is None else len(self.selected_rows)

    def __getitem__(self, rows: Rows) -> "Features":
        if self.selected_rows is None and isinstance(rows, np.ndarray) and rows.dtype != bool:
            return replace(self, selected_rows=cast(Ints, rows))
        return replace(
            self,
            selected_rows=(
                np.arange(self.fitted_row_count, dtype=np.int32) if self.selected_rows is None else self.selected_rows
            )[rows],
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.encoding.tree_inputs)

    def _lookup_matrix(self, columns: Sequence[DictionaryEncodedArray], dtype: type) -> np.ndarray:
        matrix: np.ndarray = np.empty((len(columns), len(self)), dtype)
        rows = None if self.selected_rows is None else self.selected_rows.astype(np.intp)
        for line, column in zip(matrix, columns, strict=True):
            line[:] = column.values.take(column.codes if rows is None else column.codes.take(rows))
        return matrix.T

    @cached_property
    def numeric_features(self) -> Floats:
        return self._lookup_matrix(self.encoding.numeric_features, np.float32)

    @cached_property
    def level_codes(self) -> Ints:
        return self._lookup_matrix(self.encoding.level_codes, np.int16)

    @cached_property
    def tree_inputs(self) -> Ints:
        return self._lookup_matrix(self.encoding.tree_inputs, np.uint8)

    def apply_in_row_blocks(self, score: Callable[["Features"], Floats]) -> Floats:
        """Return the result of `score` for all rows, computed on one block of rows at a time."""
        if len(self) <= _BLOCK_ROWS:
            return score(self)
        return np.concatenate([score(self[block]) for block in long_tasks.consecutive_slices(len(self), _BLOCK_ROWS)])

    @staticmethod
    def from_columns(
        numbers: Sequence[DictionaryEncodedArray | Floats],
        categories: Sequence[DictionaryEncodedArray | Ints],
        people: Ints,
    ) -> "Features":
        """Return the features of numeric and categorical columns.

        A NaN among `numbers` is imputed, so the caller also passes a category that marks such rows.
        """
        length, encoding = int(people.sum()), _FeatureLookupTables([], [], [])
        fewest, steps = np.clip(length // 20, 5, _FEWEST_FOR_TREES), int(np.clip(length ** (1 / 3) / 2, 3, 16))
        for column, counts in (_encode_with_value_counts(column, people) for column in categories):
            ranks = _renumber_by_frequency(np.bincount(column.values, counts))[column.values]
            common = min(TREE_LEVELS, int(np.sum(np.bincount(ranks, counts) >= fewest)))
            encoding.level_codes.append(DictionaryEncodedArray(column.codes, ranks))
            encoding.tree_inputs.append(DictionaryEncodedArray(column.codes, np.minimum(ranks, common)))
        for column, counts in (_encode_with_value_counts(column, people) for column in numbers):
            values = _median_imputed(column.values, counts)
            encoding.numeric_features.append(DictionaryEncodedArray(column.codes, _standardised(values, counts)))
            encoding.level_codes.append(DictionaryEncodedArray(column.codes, _quantile_codes(values, counts, steps)))
            encoding.tree_inputs.append(DictionaryEncodedArray(column.codes, _quantile_codes(values, counts, 100)))
        sizes = np.array([column.values.max() + 1 for column in encoding.level_codes], np.int32)
        return Features(encoding, sizes, len(categories), len(people))

    def linear_scores(self, coefficients: Floats) -> Floats:
        """Return the linear design matrix times the `coefficients`, without building that matrix."""
        starts, scores = np.cumsum(np.r_[0, self.level_counts]), np.zeros(len(self))
        for place, levels in enumerate(self.level_codes.T):
            effects = coefficients[starts[place] : starts[place + 1]] / (
                1 if place < self.categorical_column_count else 2
            )
            scores += effects.take(levels)
        return scores + self.numeric_features @ coefficients[starts[-1] :]

    def linear_design_matrix(self, steps: bool = True) -> sp.csr_matrix:
        """Return the sparse design matrix for a linear model: an indicator for each level, and then the numeric
        features.

        The indicator of a number's bin is worth 0.5, so that it is penalised harder. `OneHotEncoder` gives the same
        indicators, but looks every code up again, which would add seconds to each audit.
        """
        columns = self.level_codes.shape[1] if steps else self.categorical_column_count
        starts = np.cumsum(np.r_[0, self.level_counts[:columns]], dtype=np.int32)
        scale = np.where(np.arange(columns) < self.categorical_column_count, 1.0, 0.5)
        slopes = starts[-1] + np.arange(self.numeric_features.shape[1], dtype=np.int32)
        values, places = (np.empty((len(self), columns + len(slopes)), kind) for kind in (float, np.int32))
        values[:, :columns], values[:, columns:] = scale, self.numeric_features
        places[:, :columns], places[:, columns:] = self.level_codes[:, :columns] + starts[:-1], slopes
        row_starts = np.arange(len(self) + 1) * values.shape[1]
        return sp.csr_matrix((values.ravel(), places.ravel(), row_starts), shape=(len(self), starts[-1] + len(slopes)))
