"""Tables that do not have a decision in each row. Each is reshaped into one that the same audit can take."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.propose.shapes.means import (
    find_head_count_column,
    find_mean_column,
    is_table_of_means,
    reshape_table_of_means,
)
from fairaudit.propose.shapes.reshaping import MOST_GROUPS, NO, YES, derived_dataset, has_a_row_per_group
from fairaudit.propose.shapes.totals import TotalsColumns, suggest_totals, totals_as_counts
from fairaudit.propose.shapes.waiting_times import is_waiting_time, waiting_times_as_yes_no_outcome
from fairaudit.propose.shapes.wide import unpivot_head_counts, unpivot_to_a_row_per_group, unpivoted_column_name
from fairaudit.spec.shape import TableShape, TableShapeOptions, table_shape_implied_by
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns

RESHAPING_OPTIONS = (
    *TableShapeOptions.declared_options(),
    "outcome",
    "count",
    "favourable",
    "cutoff",
    "better",
    "ratings",
    "scale",
    "where",
)
"""The options that `as_auditable_table` reads."""


def _resolve_column(as_written: Columns, columns: Columns, name: str | None) -> str | None:
    """Return the table's name for a column that the user named, also if it was a wide table's column for one group."""
    return name and ((columns is not as_written and unpivoted_column_name(columns, name)) or columns.resolve_name(name))


def _reshape_totals(as_written: Columns, chosen_options: Mapping[str, Any], is_specified: bool) -> Dataset | None:
    columns = unpivot_to_a_row_per_group(as_written)
    outcome, out_of, rest = (
        _resolve_column(as_written, columns, chosen_options.get(name)) for name in ("outcome", "out_of", "rest")
    )
    totals = None if outcome and (out_of or rest) else suggest_totals(columns, outcome)
    outcome = outcome or (totals and totals.count_column)
    if outcome and (out_of or rest or (is_specified and totals is None)):
        totals = TotalsColumns(outcome, out_of, None if out_of else rest)
    if totals is None and is_specified:
        raise InputError(say("Choose the column that counts those who got the outcome, such as the hires."))
    return totals and totals_as_counts(columns, totals, chosen_options)


def _reshape_means(as_written: Columns, chosen_options: Mapping[str, Any], is_specified: bool) -> Dataset | None:
    columns = unpivot_to_a_row_per_group(as_written)
    outcome = _resolve_column(as_written, columns, chosen_options.get("outcome")) or find_mean_column(columns)
    count = _resolve_column(as_written, columns, chosen_options.get("count")) or find_head_count_column(
        columns, outcome
    )
    if (
        outcome
        and count
        and (is_specified or is_table_of_means(columns, outcome, count, bool(chosen_options.get("better"))))
    ):
        return reshape_table_of_means(columns, outcome, count, chosen_options)
    if is_specified:
        raise InputError(say("Choose the column of averages as the outcome, and the head count with {--count}."))
    return None


def _add_outcome_to_list_of_selected_people(columns: Columns, chosen_options: Mapping[str, Any]) -> Dataset:
    """Return a table of only the selected people, with an added outcome column that is “yes” for everybody."""
    outcome = chosen_options.get("outcome")
    if (
        outcome is not None
        and outcome in columns.names
        and columns[outcome].distinct_count > 1
        and outcome not in (chosen_options.get("where") or ())
    ):
        raise InputError(
            say(
                "A population is for a table of only those who were chosen, but “{column}” has several outcomes. Keep "
                "only the chosen, or audit it without a population.",
                column=str(outcome),
            ),
            remedies=[{"where": {outcome: [value]}} for value in columns[outcome].commonest_values(3)],
        )
    name, size = columns.unused_name("In the table"), len(columns.table)
    implied: dict[str, Any] = {
        "shape": TableShape.CHOSEN,
        "outcome": name,
        "favourable": (YES,),
        "context": (),
        "stages": (),
        "leave_out": (),
    }
    count = None if chosen_options.get("count") else find_head_count_column(columns, None)
    implied |= {"count": count} if count and has_a_row_per_group(columns, [count]) else {}
    return derived_dataset(
        columns, np.arange(size), columns.names, {name: [YES] * size}, NoteTemplate.ONLY_THE_CHOSEN(), implied
    )


def as_auditable_table(columns: Columns, chosen_options: Mapping[str, Any]) -> Dataset:
    """Return a table of totals, means or waiting times converted to rows of decisions.

    Any other table is returned unchanged.
    """
    shape, outcome = table_shape_implied_by(chosen_options), chosen_options.get("outcome")
    if shape == TableShape.CHOSEN:
        return _add_outcome_to_list_of_selected_people(unpivot_head_counts(columns), chosen_options)
    has_own_values = (
        not set(map(normalise_text, chosen_options.get("favourable") or ())) <= {YES, NO}
        or chosen_options.get("cutoff") is not None
    )
    is_open = shape is None and not has_own_values and not chosen_options.get("ratings")
    if outcome and (
        shape == TableShape.TIMES or (is_open and outcome in columns.names and is_waiting_time(columns, outcome))
    ):
        return waiting_times_as_yes_no_outcome(columns, columns.resolve_name(outcome), chosen_options)
    if shape in (TableShape.MEANS, TableShape.TOTALS):
        return (_reshape_means if shape == TableShape.MEANS else _reshape_totals)(
            columns, chosen_options, is_specified=True
        ) or columns.dataset
    if not is_open or len(columns.table) > MOST_GROUPS or not _has_outcome_column(columns, outcome):
        return columns.dataset
    found = _reshape_means(columns, chosen_options, is_specified=False)
    if found is None and not (chosen_options.get("scale") or chosen_options.get("count")):
        found = _reshape_totals(columns, chosen_options, is_specified=False)
    return found or columns.dataset


def _has_outcome_column(columns: Columns, outcome: str | None) -> bool:
    """Return whether the named outcome, if any, is a column of the table or is spread over a column for each group."""
    return outcome is None or any(normalise_text(outcome) in normalise_text(name) for name in columns.names)
