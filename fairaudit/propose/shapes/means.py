"""Averages with head counts. A mean has no spread, so nothing can be tested unless its standard deviation is given."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.core.notes import NoteTemplate
from fairaudit.propose.head_counts import could_be_head_count
from fairaudit.propose.shapes.double_counting import check_people_are_listed_once
from fairaudit.propose.shapes.reshaping import (
    derived_dataset,
    group_label_columns,
    has_a_row_per_group,
    nonnegative_numbers,
)
from fairaudit.spec.question import AmountScale
from fairaudit.spec.reading import ColumnKind
from fairaudit.spec.shape import TableShape
from fairaudit.tables import hints
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns


def find_head_count_column(columns: Columns, outcome: str | None) -> str | None:
    """Return a column whose name and values suggest the number of people in each group."""
    named = (
        name
        for name in columns.names
        if name != outcome and (hints.heading_suggests_count(name) or hints.heading_suggests_denominator(name))
    )
    return next(
        (name for name in named if could_be_head_count(columns[name]) and not hints.heading_suggests_pay(name)), None
    )


def find_mean_column(columns: Columns) -> str | None:
    """Return a numeric column that is named like an average, preferring an average of pay."""
    named = [
        name for name in columns.names if hints.heading_suggests_mean(name) and columns[name].kind == ColumnKind.NUMBER
    ]
    return min(
        named,
        key=lambda name: (not hints.heading_suggests_pay(name), hints.heading_suggests_median(name)),
        default=None,
    )


def is_table_of_means(columns: Columns, outcome: str, count: str, is_specified: bool) -> bool:
    """Return whether each row is a group with its mean amount. `is_specified` means the user called it an amount."""
    is_amount = hints.heading_suggests_mean(outcome) or is_specified
    return is_amount and columns[outcome].kind == ColumnKind.NUMBER and has_a_row_per_group(columns, (outcome, count))


def reshape_table_of_means(columns: Columns, outcome: str, count: str, chosen_options: Mapping[str, Any]) -> Dataset:
    """Return a table of group means in auditable form.

    Given standard deviations, each group becomes synthetic people with exactly that mean and standard deviation.
    """
    if hints.heading_suggests_median(outcome):
        raise InputError(
            say(
                "“{column}” holds medians, which cannot be added up. Bring means, or a row for each person.",
                column=outcome,
            )
        )
    spread = chosen_options.get("spread") or next(
        (name for name in columns.names if hints.heading_suggests_standard_deviation(name)), None
    )
    labels, sizes = group_label_columns(columns, (outcome, count, spread or "")), nonnegative_numbers(columns, count)
    check_people_are_listed_once(columns, labels, sizes[:, None], chosen_options)
    implied = {"shape": TableShape.MEANS, "outcome": outcome, "count": count, "spread": spread}
    if spread is None:
        kept, note = [*labels, count, outcome], NoteTemplate.MEANS_ALONE(column=outcome, other=count)
        return derived_dataset(columns, np.arange(len(sizes)), kept, {}, note, implied)
    means = columns.usable_column_or_raise(outcome).values()
    deviations = columns.usable_column_or_raise(spread).values()
    if np.any(lacking := (sizes > 1) & ~(deviations >= 0)):
        row = columns.dataset.row_numbers[lacking.argmax()]
        raise InputError(say("Row {row} has no standard deviation in “{column}”.", row=row, column=spread))
    halves = sizes // 2
    distances = np.nan_to_num(deviations) * np.sqrt(np.maximum(sizes - 1, 0) / np.maximum(2 * halves, 1))
    new = {
        outcome: (means[:, None] + distances[:, None] * [-1, 0, 1]).ravel(),
        count: np.column_stack([halves, sizes % 2, halves]).ravel().astype(np.int64),
    }
    note, rows = NoteTemplate.MEANS_WITH_SPREAD(column=outcome, other=spread), np.repeat(np.arange(len(sizes)), 3)
    return derived_dataset(columns, rows, labels, new, note, implied | {"scale": AmountScale.UNITS})
