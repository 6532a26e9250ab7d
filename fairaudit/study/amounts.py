"""Read an amount as a payroll holds it: spread over several columns, and for differing hours."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints, weighted_median
from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.spec.question import AmountScale, BetterDirection, Question
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.currencies import conversion_factors, currencies_and_bases_without_factors
from fairaudit.study.outcome import AmountOutcome
from fairaudit.study.outcome_scale import OutcomeScale
from fairaudit.study.pay_periods import check_columns_cover_same_pay_period
from fairaudit.study.repeated_ids import summed_by_person
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.numbers import currency_signs_in


def numeric_column(columns: Columns, name: str) -> Column:
    """Return the named column, or raise `InputError` unless it holds plain numbers."""
    column = columns.usable_column_or_raise(name)
    if column.kind not in (ColumnKind.NUMBER, ColumnKind.EMPTY) or any(
        s.lower_end != s.upper_end for _, s in column.range_texts.values()
    ):
        raise InputError(
            say(
                "“{name}” does not hold plain numbers, so it cannot be an amount. If it should, mend the cells "
                "that are not, or make it a number with {--kind}.",
                name=name,
            )
        )
    return column


def row_totals(columns: Columns, names: Sequence[str]) -> Floats:
    """Return each row's sum of the named columns. A blank counts as 0, and a word makes the sum NaN."""
    parts = (numeric_column(columns, name) for name in names)
    return sum((np.where(part.codes < 0, 0, part.values()) for part in parts), np.zeros(len(columns.table)))


def value_meaning_full_time(hours: Column) -> float:
    """Return the value that means full time in a column of hours or FTE: 1 for shares, or else the usual full-time
    hours.
    """
    sizes = hours.value_counts[: len(hours.numbers)] * (hours.numbers > 0)
    if not sizes.any() or hours.numbers[-1] <= 1.5:
        return 1.0
    middle = weighted_median(hours.numbers, sizes)
    upper = sizes * (hours.numbers >= middle)
    return float(hours.numbers[upper.argmax()]) if upper.max() >= sizes.sum() / 10 else middle


def full_time_shares(columns: Columns, question: Question) -> Floats:
    """Return each row's share of full time, which is NaN where the hours are unknown or zero."""
    shares = np.full(len(columns.table), np.nan if question.hours_columns else 1.0)
    for hours in (numeric_column(columns, name) for name in question.hours_columns):
        shares = np.where(
            np.isnan(shares) & (hours.values() > 0), hours.values() / value_meaning_full_time(hours), shares
        )
    return summed_by_person(columns, question, shares) if question.hours_columns else shares


def currency_or_percent_sign_of(columns: Columns, name: str) -> str:
    """Return the currency sign or the % that a column is written with, or "" if it has no single one."""
    texts = columns.raw_cells(name).iloc[:1_000].astype("str").fillna("")
    if columns[name].is_percentage or texts.str.endswith("%").mean() > 0.5:
        return "%"
    return signs[0] if len(signs := currency_signs_in(texts)) == 1 else ""


def default_comparison_scale(columns: Columns, name: str, plus: Sequence[str], has_versions: bool) -> AmountScale:
    """Return the scale for comparing an amount: percent, unless it is itself a percentage or many got nothing.

    A screening tool's score has no natural zero, so it is compared in its own units.
    """
    if has_versions and not hints.heading_suggests_pay(name):
        return AmountScale.UNITS
    amounts = columns[name].values() + sum(np.nan_to_num(columns[part].values()) for part in plus)
    return (
        AmountScale.UNITS
        if currency_or_percent_sign_of(columns, name) == "%" or np.mean(amounts <= 0) > 0.1
        else AmountScale.PERCENT
    )


def with_default_scale(columns: Columns, question: Question) -> Question:
    """Return the question with the default scale filled in, if it is about an amount and gives no scale."""
    if question.better is None or question.scale is not None:
        return question
    return replace(
        question, scale=default_comparison_scale(columns, question.outcome, question.plus, bool(question.versions_of))
    )


def _standardised(amounts: Floats, counts: Ints, question: Question, symbol: str, shown: int) -> AmountOutcome:
    """Return the amounts as an outcome with mean 0 and variance 1, where higher is better.

    `counts` is 0 in the rows that are left out. Sums are over distinct values, so row order plays no part.
    """
    plain, sign, used = np.zeros(len(amounts)), 1 if question.better == BetterDirection.HIGHER else -1, counts > 0
    plain[used] = np.log(amounts[used]) if question.scale == AmountScale.PERCENT else amounts[used]
    distinct, places = np.unique(plain[used], return_inverse=True)
    if len(distinct) < 2:
        return AmountOutcome(
            np.zeros(len(amounts)), OutcomeScale(question.scale, sign), amounts=amounts, median_value=0.0
        )
    people = np.bincount(places, counts[used]).astype(np.int64)
    centre = float(np.average(distinct, weights=people))
    spread = float(np.sqrt(np.average((distinct - centre) ** 2, weights=people)))
    levels = sign * (distinct - centre) / spread
    middle = max(weighted_median(levels, people), float(np.sort(levels)[1]))
    values = np.where(used, sign * (plain - centre) / spread, 0)
    return AmountOutcome(
        values, OutcomeScale(question.scale, sign, centre, spread, symbol, shown), amounts=amounts, median_value=middle
    )


def read_amount(
    columns: Columns, question: Question, counts: Ints, left_out: dict[Note, Bools]
) -> tuple[AmountOutcome, dict[Note, Bools]]:
    """Return each table row's amount, and masks of the rows to leave out by reason, added to those in `left_out`."""
    name, shares = question.outcome, full_time_shares(columns, question)
    for part in question.plus:
        check_columns_cover_same_pay_period(columns[name], part)
    parts = {part: row_totals(columns, [part]) for part in (name, *question.plus)}
    paid = summed_by_person(
        columns, question, np.sum(list(parts.values()), axis=0) * conversion_factors(columns, question)
    )
    amounts = np.where(np.any(list(left_out.values()), axis=0), np.nan, paid / shares)
    reasons = {NoteTemplate.NOT_A_NUMBER(column=part): np.isnan(values) for part, values in parts.items()}
    if question.hours_columns:
        reasons[NoteTemplate.NO_HOURS(column=question.hours_columns[0])] = np.isnan(shares)
    if question.scale == AmountScale.PERCENT:
        reasons[NoteTemplate.NOT_POSITIVE(column=name)] = amounts <= 0
    gone, left_out = np.any(list(left_out.values()), axis=0), dict(left_out)
    for reason, rows in reasons.items():
        left_out[reason], gone = rows & ~gone, gone | rows
    if np.any(np.abs(amounts[~gone]) > 1e15):
        raise InputError(
            say("“{name}” holds numbers too large to be amounts. Read them as not known, with {--missing}.", name=name)
        )
    shown = 100 if columns[name].is_percentage else 1
    outcome = _standardised(amounts, counts * ~gone, question, currency_or_percent_sign_of(columns, name), shown)
    return replace(
        outcome,
        measure=replace(outcome.measure, has_common_unit=not currencies_and_bases_without_factors(columns, question)),
    ), left_out


def amount_notes(columns: Columns, question: Question) -> list[Note]:
    notes = [NoteTemplate.BLANK_PART(column=name) for name in question.plus if (columns[name].codes < 0).any()]
    notes += [NoteTemplate.NO_FACTORS(column=name) for name in currencies_and_bases_without_factors(columns, question)]
    return notes + [note for name in question.amount_columns[1:] for note in columns[name].notes]
