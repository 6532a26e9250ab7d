"""Detect a table that holds each case in several versions, as the test of a screening tool does."""

from collections.abc import Sequence

import numpy as np

from fairaudit.core.arrays import Ints, rank_distinct_rows
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.versions import MOST_ROWS, MOST_VERSIONS

_FEWEST_CASES = 5
_LONG_TEXT = 40  # characters
_MIN_SHARE_OF_CASES = 0.9  # of the cases, as a tool may fail to answer for a few versions


def suggest_test_case_id_column(columns: Columns, outcome: str, traits: Sequence[str]) -> str | None:
    """Return the column of case IDs, if the table is a test of a tool in which each case occurs once per combination of
    traits.
    """
    size = len(columns.table)
    if size > MOST_ROWS or not traits:
        return None
    others = [name for name in columns.searched if name not in (outcome, *traits)]
    for name in filter(hints.heading_suggests_test_case_id, others):
        cases, count = columns[name].codes + 1, columns[name].distinct_count
        if count < _FEWEST_CASES or not 1.5 * count <= size <= MOST_VERSIONS * count:
            continue
        varying = [
            one for one in traits if rank_distinct_rows([cases, columns[one].codes + 1], size).max() >= 1.5 * count
        ]
        mixes = rank_distinct_rows([columns[one].codes + 1 for one in varying], size)
        is_each_once = rank_distinct_rows([cases, mixes], size).max() + 1 == size
        has_them_all = np.mean(np.bincount(cases)[1:] == mixes.max() + 1) >= _MIN_SHARE_OF_CASES
        if not hints.heading_explicitly_means_test_case(name) and _exactly_one_row_selected_per_id(
            columns[outcome], cases
        ):
            continue
        facts = (
            one
            for one in others
            if not (hints.heading_suggests_serial_number(one) or hints.column_may_differ_between_test_variants(one))
        )
        if (
            varying
            and is_each_once
            and has_them_all
            and all(_is_constant_within_test_cases(columns, one, cases, mixes) for one in facts)
        ):
            return name
    return None


def _exactly_one_row_selected_per_id(outcome: Column, cases: Ints) -> bool:
    """Return whether just one row of nearly every ID has some outcome, as among the finalists for a post."""
    codes = range(outcome.distinct_count) if outcome.distinct_count == 2 else ()
    return any(np.mean(np.bincount(cases, outcome.codes == code)[1:] == 1) >= _MIN_SHARE_OF_CASES for code in codes)


def _is_constant_within_test_cases(columns: Columns, name: str, cases: Ints, mixes: Ints) -> bool:
    """Return whether a column is the same in each case's versions, or only shows the traits, as a name does.

    Long text may differ too, as it can hold that name.
    """
    column, size = columns[name], len(cases)
    is_fixed = rank_distinct_rows([cases, column.codes + 1], size).max() < len(np.unique(cases))
    shows_the_traits = (
        not column.is_ordered
        and rank_distinct_rows([column.codes + 1, mixes], size).max() < column.distinct_count <= size / 2
    )
    return bool(is_fixed or shows_the_traits or column.longest_text_length > _LONG_TEXT)
