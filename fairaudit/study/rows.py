"""Who is audited and what was decided: the row filter, the count column, the outcome and the true outcome."""

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Bools, Ints, weighted_median
from fairaudit.core.compact_arrays import read_only_ones
from fairaudit.core.errors import InputError
from fairaudit.core.limits import MAX_PEOPLE
from fairaudit.core.messages import quoted_list, say
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.question import MEDIAN, CutoffDirection, Question, default_cutoff_direction
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.amounts import read_amount
from fairaudit.study.coarsen import check_cutoff_splits_no_range
from fairaudit.study.outcome import BinaryOutcome, Outcome
from fairaudit.study.repeated_ids import representative_rows
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import BLANK, Column
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.meaning.dates import date_text

_COMPARISON_OF_DIRECTION = {
    CutoffDirection.AT_LEAST: np.greater_equal,
    CutoffDirection.ABOVE: np.greater,
    CutoffDirection.AT_MOST: np.less_equal,
    CutoffDirection.BELOW: np.less,
}


def years_of_dates(column: Column) -> Ints:
    """Return the year of each distinct date in a column."""
    return np.array([int(date_text(days)[:4]) for days in column.numbers])


def _rows_matching(column: Column, value: str) -> Bools:
    if value == BLANK:
        return column.codes < 0
    if column.kind == ColumnKind.DATE and value.isdecimal() and int(value) in years_of_dates(column):
        return np.isin(column.codes, np.flatnonzero(years_of_dates(column) == int(value)))
    return column.rows_with_values_or_raise([value])


def filtered_rows(columns: Columns, question: Question) -> Ints:
    """Return the positions of the rows that pass the question's filter."""
    keep = np.ones(len(columns.table), bool)
    for name, values in question.where.items():
        if not values:
            raise InputError(
                say(
                    "The filter on “{name}” names no value. Choose the values to keep, or remove the filter.", name=name
                )
            )
        keep &= np.any([_rows_matching(columns.usable_column_or_raise(name), value) for value in values], axis=0)
    if not keep.any():
        raise InputError(
            say(
                "No row passes the filters on {where} together. Widen or remove one.", where=quoted_list(question.where)
            )
        )
    return np.flatnonzero(keep)


def rows_to_leave_out(columns: Columns, question: Question) -> dict[Note, Bools]:
    """Return masks of the rows that the user says are not decisions, by reason.

    A value that the table lacks is ignored.
    """
    found = {}
    for name, values in question.leave_out_rows.items():
        codes = [-1 if value == BLANK else columns[name].find_value_code(value) for value in values]
        rows = np.isin(columns[name].codes, [code for code in codes if code is not None])
        found[NoteTemplate.OUTCOME_LEFT_OUT(column=name, values=values)] = rows
    return found


def head_count_of_rows(columns: Columns, question: Question, rows: Bools) -> int:
    """Return the head count of some rows that are not audited, taking an unreadable count as one person."""
    if question.count is None:
        return int(rows.sum())
    counts = columns[question.count].values()[rows]
    return int(np.where(counts >= 0, counts, 1).sum())


def people_per_row(columns: Columns, question: Question, row_numbers: Ints) -> Ints:
    """Return how many people each row stands for: the count column's value, or else 1."""
    if question.count is None:
        return read_only_ones(len(columns.table), np.int64)
    column = columns.usable_column_or_raise(question.count)
    counts = column.values()
    wrong = np.flatnonzero(~(counts >= 0) | (counts % 1 != 0))
    if len(wrong):
        labels = [column.label(code) for code in pd.unique(column.codes[wrong])]
        raise InputError(
            say(
                "The count column “{column}” must hold whole numbers of people, but row {row} has {values}. "
                "Mend the file, or leave such rows out with {--leave-out-rows}.",
                column=column.name,
                row=row_numbers[wrong[0]],
                values=quoted_list(labels[:1]),
            ),
            remedies=[question.option_with_values_added("leave_out_rows", {column.name: labels})]
            if len(labels) <= 5
            else [],
        )
    if not 0 < counts.sum() <= MAX_PEOPLE:
        raise InputError(
            say(
                "“{column}” adds up to {count} people; it must be from 1 to {most}.",
                column=column.name,
                count=int(counts.sum()),
                most=MAX_PEOPLE,
            )
        )
    return counts.astype(np.int64)


def _parse_cutoff(column: Column, typed_text: str, counts: Ints) -> float:
    if typed_text == MEDIAN:
        values = column.values()
        scored = np.isfinite(values) & (counts > 0)
        return weighted_median(values[scored], counts[scored]) if scored.any() else 0.0
    if np.isnan(number := column.parse_number(typed_text)):
        raise InputError(
            say(
                "The cut-off for “{column}” must be a number or “median”, not “{typed}”.",
                column=column.name,
                typed=typed_text,
            )
        )
    return number


def read_outcome(
    columns: Columns, question: Question, counts: Ints, cutoff: float | None
) -> tuple[Outcome, dict[Note, Bools], float | None]:
    """Return each table row's outcome, masks of the rows to leave out by reason, and the cut-off as a number."""
    column = columns.usable_column_or_raise(question.outcome)
    skipped, is_skipped = column.codes_of(question.leave_out), column.rows_with_values(question.leave_out)
    left_out = {NoteTemplate.NO_OUTCOME(column=column.name): (column.codes < 0) & (not question.blank_unfavourable)}
    if skipped:
        left_out[NoteTemplate.OUTCOME_LEFT_OUT(column=column.name, values=map(column.label, skipped))] = is_skipped
    if question.per_person:
        further = representative_rows(columns, question) != np.arange(len(counts))
        left_out = {why: rows & ~further for why, rows in left_out.items()} | {NoteTemplate.SAME_PERSON(): further}
    if question.better is not None:
        return *read_amount(columns, question, counts, left_out), None
    if question.cutoff is None:
        # One of several may be absent, as from next quarter's file. A note says so.
        present = [
            value for value in question.favourable if column.find_value_code(value) is not None
        ] or question.favourable
        if both := set(map(column.value_code_or_raise, present)).intersection(skipped):
            raise InputError(
                say("{values} cannot be both favourable and left out.", values=quoted_list(map(column.label, both)))
            )
        return BinaryOutcome(column.rows_with_values_or_raise(present)), left_out, None
    if not column.is_ordered:
        raise InputError(
            say(
                "“{column}” does not hold numbers, so it has no cut-off. Name its favourable values.",
                column=column.name,
            )
        )
    left_out[NoteTemplate.NOT_A_NUMBER(column=column.name)] = (column.codes >= len(column.numbers)) & ~is_skipped
    if cutoff is None:
        cutoff = _parse_cutoff(column, question.cutoff, np.where(is_skipped, 0, counts))
    direction = question.direction or default_cutoff_direction(question.cutoff)
    if question.cutoff != MEDIAN:
        inclusive = direction in (CutoffDirection.AT_LEAST, CutoffDirection.BELOW)
        check_cutoff_splits_no_range(column, cutoff, lambda edge: {"cutoff": edge}, inclusive)
    return BinaryOutcome(_COMPARISON_OF_DIRECTION[direction](column.values(), cutoff)), left_out, cutoff


def outcome_notes(column: Column, question: Question, unfavourable: Ints) -> list[Note]:
    """Return notes that tell the user which outcome values were counted as unfavourable without their saying so."""
    notes = []
    if absent := [value for value in question.leave_out if column.find_value_code(value) is None]:
        notes.append(NoteTemplate.ABSENT_LEFT_OUT(column=column.name, values=absent))
    if absent := [value for value in question.favourable if column.find_value_code(value) is None]:
        notes.append(NoteTemplate.ABSENT_FAVOURABLE(column=column.name, values=absent))
    if question.favourable:
        labels = [column.label(code) for code in np.unique(column.codes[unfavourable])[:200]]
        if len(labels) > 1 or any(normalise_text(label) in hints.NO_VALUE for label in labels):
            notes.append(NoteTemplate.ALL_UNFAVOURABLE(column=column.name, values=labels))
    return notes


def read_true_outcomes(columns: Columns, question: Question) -> Ints | None:
    """Return each table row's true outcome: 1 if it was favourable, 0 if not, and -1 if it is not known."""
    if question.truth is None:
        return None
    column = columns.usable_column_or_raise(question.truth)
    values = question.truth_favourable
    if not values:
        raise InputError(
            say(
                "Say which values of the true outcome “{column}” are favourable: {values}.",
                column=column.name,
                values=quoted_list(column.commonest_values(8)),
            )
        )
    return np.where(column.codes < 0, -1, column.rows_with_values_or_raise(values)).astype(np.int8)
