"""Turn successes out of a total into a table of counts, with a row for each group's successes and one for the rest."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from fairaudit.core.arrays import Floats
from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.propose.head_counts import could_be_head_count
from fairaudit.propose.shapes.double_counting import check_people_are_listed_once
from fairaudit.propose.shapes.reshaping import (
    NO,
    YES,
    derived_dataset,
    group_label_columns,
    has_a_row_per_group,
    nonnegative_numbers,
)
from fairaudit.spec.reading import ColumnKind
from fairaudit.spec.shape import TableShape
from fairaudit.study.amounts import currency_or_percent_sign_of
from fairaudit.tables import hints
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns

_MOST_UNNAMED = 200  # rows of a table that is asked about on its shape alone


class TotalsColumns(NamedTuple):
    """The columns of a table of totals: how many had the outcome, and either how many there were or how many
    did not.
    """

    count_column: str
    total_column: str | None = None
    remainder_column: str | None = None

    @property
    def options(self) -> dict[str, Any]:
        """The `Audit` options that describe this table of totals."""
        return {
            "shape": TableShape.TOTALS.value,
            "outcome": self.count_column,
            "out_of": self.total_column,
            "rest": self.remainder_column,
        }


def _is_a_percentage(columns: Columns, name: str, base: Floats) -> bool:
    """Return whether a column is written or named like a percentage, or cannot be a count of people."""
    values = columns[name].values()
    if currency_or_percent_sign_of(columns, name) == "%" or np.any(columns[name].numbers % 1):
        return True
    return bool(np.nanmax(values) <= 100 and (hints.heading_suggests_rate(name) or np.any(values > base)))


def _could_be_numerator_and_denominator(counted: Column, base: Column) -> bool:
    is_a_rate = hints.heading_suggests_rate(counted.name) and counted.numbers[-1] <= 100
    return bool(is_a_rate or not (np.any(counted.numbers % 1) or np.any(counted.values() > base.values())))


def _holds_nonnegative_numbers(column: Column) -> bool:
    """Return whether a column holds numbers from 0 up, perhaps with a few cells such as “<5” that will be queried."""
    return column.kind == ColumnKind.NUMBER and not column.parsing_ambiguity_message and column.numbers[0] >= 0


def _candidate_totals(columns: Columns, outcome: str | None) -> Iterator[TotalsColumns]:
    """Yield the pairs of count and total columns that both headings and values suggest, the likeliest first."""
    numeric = [
        name
        for name in columns.names
        if _holds_nonnegative_numbers(columns[name]) and not hints.heading_suggests_pay(name)
    ]
    bases = [
        name for name in numeric if hints.heading_suggests_denominator(name) and not hints.heading_suggests_rate(name)
    ]
    bases.sort(key=lambda name: -np.nansum(columns[name].values()))
    telling = [name for name in numeric if hints.heading_suggests_result(name) or hints.heading_suggests_rate(name)]
    telling.sort(
        key=lambda name: (
            hints.heading_suggests_rate(name),
            hints.heading_may_mean_harm(name),
            np.nansum(columns[name].values()),
        )
    )
    for name in [outcome] if outcome in numeric else () if outcome else telling:
        if hints.heading_suggests_mean(name):
            continue
        yield from (
            TotalsColumns(name, base)
            for base in bases
            if base != name and _could_be_numerator_and_denominator(columns[name], columns[base])
        )
        yield from (
            TotalsColumns(name, remainder_column=other)
            for other in numeric
            if hints.headings_mean_opposite_outcomes(name, other)
        )


def suggest_totals(columns: Columns, outcome: str | None) -> TotalsColumns | None:
    """Return the columns of a table of totals, or None.

    If only the values suggest one, an `InputError` asks the user.
    """
    if found := next((one for one in _candidate_totals(columns, outcome) if _rows_are_groups(columns, one)), None):
        return found
    if outcome is None or len(columns.table) > _MOST_UNNAMED or not could_be_head_count(columns[outcome]):
        return None
    others = (name for name in columns.names if name != outcome and could_be_head_count(columns[name]))
    larger = [name for name in others if np.all(columns[name].values() >= columns[outcome].values())]
    possible = [TotalsColumns(outcome, name) for name in larger if has_a_row_per_group(columns, (outcome, name))]
    if not possible or hints.heading_suggests_pay(outcome):
        return None
    raise InputError(
        say("Each row seems to be a group, with “{column}” as a number of its people. Is that so?", column=outcome),
        remedies=[*(one.options for one in possible[:3]), {"shape": TableShape.PEOPLE.value}],
    )


def _rows_are_groups(columns: Columns, totals: TotalsColumns) -> bool:
    return has_a_row_per_group(columns, [name for name in totals if name])


def _counts_from_percentages(columns: Columns, name: str, everybody: Floats) -> Floats:
    """Return a column of percentages of `everybody` as the nearest whole numbers of people."""
    values = nonnegative_numbers(columns, name, are_whole=False)
    are_shares = columns[name].is_percentage or (
        values.max() <= 1 and currency_or_percent_sign_of(columns, name) != "%"
    )
    return np.round(everybody * values / (1 if are_shares else 100))


def totals_as_counts(columns: Columns, totals: TotalsColumns, chosen_options: Mapping[str, Any]) -> Dataset:
    """Return a table of totals converted to a row for each group and yes-or-no outcome, with a column of
    head counts.
    """
    name, other = totals.count_column, totals.total_column or totals.remainder_column
    if other is None or other == name:
        raise InputError(
            say("Say which column holds the number that “{column}” is out of, with {--out-of}.", column=name)
        )
    everybody, in_percent = nonnegative_numbers(columns, other), chosen_options.get("in_percent")
    if in_percent is None:
        in_percent = totals.remainder_column is None and _is_a_percentage(columns, name, everybody)
        in_percent = in_percent and _is_percentage_or_ask_user(columns, name, everybody, totals)
    got = _counts_from_percentages(columns, name, everybody) if in_percent else nonnegative_numbers(columns, name)
    everybody = everybody + got if totals.remainder_column else everybody
    if np.any(too_many := got > everybody):
        raise InputError(
            say(
                "In row {row}, “{column}” is more than all of “{other}”. Mend the figure, or choose other columns.",
                row=columns.dataset.row_numbers[too_many.argmax()],
                column=name,
                other=other,
            )
        )
    labels = group_label_columns(columns, (name, other))
    count = other if totals.total_column else columns.unused_name("People")
    check_people_are_listed_once(columns, labels, np.column_stack([got, everybody]), chosen_options)
    new = {name: [YES, NO] * len(got), count: np.column_stack([got, everybody - got]).ravel().astype(np.int64)}
    implied = totals.options | {"in_percent": in_percent, "count": count, "stages": ()}
    implied["favourable"] = _favourable_value(name, other)
    return derived_dataset(
        columns, np.repeat(np.arange(len(got)), 2), labels, new, _reshaping_note(totals, in_percent), implied
    )


def _favourable_value(counted: str, other: str) -> tuple[str, ...]:
    """Return whether being counted in a table of totals is favourable (“yes”) or not (“no”), or nothing if that is
    ambiguous.
    """
    if hints.adverse_action_stated_in_heading(counted):
        return (NO,)
    meanings = {hints.FAVOURS[word] for word in hints.known_phrases_in_text(counted, hints.FAVOURS)}
    is_open = meanings == {"selected"} and hints.heading_suggests_total_staff(other)
    is_good = hints.heading_suggests_favourable_outcome(counted) or (meanings and hints.heading_suggests_rate(counted))
    return (YES,) if is_good and not (is_open or hints.heading_may_mean_harm(counted)) else ()


def _is_percentage_or_ask_user(columns: Columns, name: str, everybody: Floats, totals: TotalsColumns) -> bool:
    """Return True if a column clearly holds percentages.

    Otherwise raise an `InputError` that asks, since a count above its total may be a typo.
    """
    column = columns[name]
    is_marked = (
        currency_or_percent_sign_of(columns, name) == "%"
        or hints.heading_suggests_rate(name)
        or np.any(column.numbers % 1)
    )
    grows_with_the_base = (
        np.corrcoef(np.nan_to_num(column.values()), everybody)[0, 1] > 0.5 if np.ptp(everybody) else False
    )
    if is_marked or (len(everybody) >= 6 and not grows_with_the_base):
        return True
    raise InputError(
        say(
            "In row {row}, “{column}” is more than all of “{other}”. If it is a percentage, say so. "
            "Else mend the figure.",
            row=columns.dataset.row_numbers[np.argmax(column.values() > everybody)],
            column=name,
            other=str(totals.total_column),
        ),
        remedies=[totals.options | {"in_percent": True}],
    )


def _reshaping_note(totals: TotalsColumns, in_percent: bool) -> Note:
    if totals.remainder_column:
        return NoteTemplate.TOTALS_AND_REST(column=totals.count_column, other=totals.remainder_column)
    return (NoteTemplate.TOTALS_IN_PERCENT if in_percent else NoteTemplate.TOTALS_OUT_OF)(
        column=totals.count_column, other=totals.total_column
    )
