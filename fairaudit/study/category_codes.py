"""Decide from the data alone whether a column's numbers are codes, such as office numbers, rather than amounts.

A model takes neighbouring amounts to be alike. That is wrong where each value has a class mix or an outcome of its own.
"""

import numpy as np
from scipy import stats

from fairaudit.core.arrays import Bools, Floats, Ints, dense_ranks
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.context_screening import SampleForScreeningColumns
from fairaudit.tables.meaning.column import Column

_FEWEST_VALUES = 13  # the models can give each of fewer values a level of its own
_DOMINANT_SHARE = 0.4  # one value with this share is the zero or the norm of an amount
_ALPHA = 0.001
_OUTCOME_CHI2_FACTOR = 2  # the outcome varies with an amount too, through the other context, so it must vary more
_AUTOCORRELATION_Z = 2.5  # standard errors


def could_be_category_codes(column: Column, people: int) -> bool:
    """Return whether a column holds whole numbers that repeat, as codes would."""
    return column.kind == ColumnKind.NUMBER and 6 < len(column.numbers) <= people / 2 and not np.any(column.numbers % 1)


def _z_scores(positions: Ints, people: Ints, target: Bools) -> Floats:
    """Return, for each value in order, the z score of its rate of the target against the overall rate."""
    sizes, hits = np.bincount(positions, people), np.bincount(positions, people * target)
    share = hits.sum() / sizes.sum()
    return (hits - share * sizes) / np.sqrt(np.maximum(share * (1 - share) * sizes, 1e-12))


def _detrended_chi_square(z_scores: Floats) -> float:
    """Return the χ² of some ordered z scores, less the part that a linear trend explains."""
    return float(z_scores @ z_scores - (stats.zscore(np.arange(len(z_scores))) @ z_scores) ** 2 / len(z_scores))


def holds_category_codes(column: Column, sample: SampleForScreeningColumns) -> bool:
    """Return whether a numeric column holds category codes: the class or outcome varies by value, with no trend between
    them.
    """
    sample = sample.one_row_per_cluster_if_column_is_constant(column)
    codes = column.codes[sample.rows]
    numbered = (codes >= 0) & (codes < len(column.numbers))
    people = sample.people_per_row[numbered]
    if not could_be_category_codes(column, int(people.sum())):
        return False
    places, values = dense_ranks(codes[numbered])
    if values < _FEWEST_VALUES or np.bincount(places, people).max() >= _DOMINANT_SHARE * people.sum():
        return False
    z_scores = [_z_scores(places, people, target[numbered]) for target in (sample.is_protected, sample.is_favourable)]
    by_class, by_outcome = map(_detrended_chi_square, z_scores)
    bar = stats.chi2.isf(_ALPHA, values - 1)
    differs = by_class > bar or by_outcome > _OUTCOME_CHI2_FACTOR * bar
    return differs and not any(
        one[1:] @ one[:-1] > _AUTOCORRELATION_Z * (one @ one) / np.sqrt(values) for one in z_scores
    )
