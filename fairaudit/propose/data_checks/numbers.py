"""Doubts about amounts: codes such as 999 among them, and several units in one column."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Bools, Floats, Ints, weighted_median
from fairaudit.core.concern import AnswerOption, Concern
from fairaudit.core.notes import NoteTemplate
from fairaudit.propose.data_checks.checked_column import CheckedColumn
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.coarsen import range_without_outliers
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.ranges import parse_written_ranges, words_name_the_same_unit
from fairaudit.tables.numbers import number_text
from fairaudit.tables.text import normalise_texts

_MISSING_CODE_PATTERN = re.compile(r"-?(9+[5-9]?|([1-8])\2{2,}|77|88)(\.9+)?|-[1-9]")
_MOST_CODES, _MOST_NEGATIVE = 8, 3  # more small negative numbers are the low end of a real amount
_OLDEST = 110
_MAX_OUTLIER_RATIO = 0.6  # with so many people for each of the rest, some numbers are no more astray than the rest are
_MIN_CLUSTER_SHARE = 0.02  # the least share of the people in one, whatever the factor
# Weeks in a month; fortnights and weeks in a year; hours in a month; days in a year.
_PAY_FACTORS = (4, 26, 52, 173, 260)
_EXTREME_FACTOR = 8  # beyond a quartile, for an amount to be far out
_PLACEHOLDER_DAYS = ("-01-01", "-12-30", "-12-31")
_UNIT_FACTORS = (12, 100, 1_000, 2_080)  # months in a year, per cent, thousands, working hours in a year


def _signed_log(numbers: Floats) -> Floats:
    """Return the numbers on a signed log scale, in units of the smallest non-zero one, so that a long tail shows no
    gap.
    """
    sizes = np.abs(numbers[numbers != 0])
    return np.sign(numbers) * np.log1p(np.abs(numbers) / sizes.min()) if len(sizes) else numbers


def _is_outlier(value: float, people: int, rest: Floats, sizes: Ints, column: Column) -> bool:
    """Return whether a value beyond all the `rest` is too far from them to be a natural extreme."""
    above, extent = value > rest[-1], rest[-1] - rest[0]
    gap = value - rest[-1] if above else rest[0] - value
    if column.kind == ColumnKind.DATE:
        return bool(gap > extent / 2 and column.format_number(value).endswith(_PLACEHOLDER_DAYS) and gap > 3_650)
    with np.errstate(all="ignore"):
        low, high, place = _signed_log(np.array([rest[0], rest[-1], value, *rest[rest != 0][:1]]))[:3]
        leap = (place - high if above else low - place) / (high - low)
    few = people <= sizes.sum() / 3
    if value == 0:  # among ages or credit scores, but not among bonuses
        return bool(few and not above and gap >= 0.28 * extent and gap > 4 * np.diff(rest[:6]).max())
    if not _MISSING_CODE_PATTERN.fullmatch(number_text(value)):
        return bool(few and len(rest) >= 4 and gap > 3 * extent and leap >= 0.5)
    if value < 0 <= rest[0]:
        return len(rest) >= 4 or value < -1
    # Where most people have one value, as with capital gains, the nines are a cap on a long tail.
    spike = above and sizes.max() < 0.4 * sizes.sum() and people >= 3 * sizes[-5:].mean()
    wide = gap > 2.5 * np.diff(rest[-6:] if above else rest[:6]).max()
    return bool(wide and (leap >= 0.25 or spike) and (above or value < 0))


def _are_all_outliers(column: Column, sizes: Ints, outer: Ints, inner: Ints) -> bool:
    numbers = column.numbers
    if np.count_nonzero((numbers[outer] < 0) & (numbers[outer] > -9)) > _MOST_NEGATIVE:
        return False
    if len(outer) > _MOST_CODES and sizes[outer].sum() > sizes[inner].sum() / 3:
        return False
    are_codes = all(number == 0 or _MISSING_CODE_PATTERN.fullmatch(number_text(number)) for number in numbers[outer])
    if not are_codes and sizes[outer].sum() > _MAX_OUTLIER_RATIO * sizes[inner].sum():
        return False
    low = numbers[inner] <= 0
    are_few = low.sum() <= _MOST_NEGATIVE < (~low).sum() and 5 * sizes[inner[low]].sum() < sizes[inner].sum()
    if outer[0] > inner[-1] and are_few:
        inner = inner[~low]  # codes at the bottom must not hide those at the top
    tests = (_is_outlier(numbers[code], sizes[code], numbers[inner], sizes[inner], column) for code in outer)
    return all(tests) and not any(numbers[code] in column.range_texts for code in outer)


def _impossible_age_concerns(checked_column: CheckedColumn) -> Iterator[Concern]:
    """Yield a data-quality concern about dates of birth that give impossible ages.

    It names the dates as written, which do not change with the day on which ages are taken.
    """
    column = checked_column.column
    born, ages = checked_column.study.population.columns.as_written(column.name), column.values()
    dates = CheckedColumn(checked_column.study, born)
    if codes := dates.value_codes_not_confirmed_by_user(np.unique(born.codes[(ages < 0) | (ages > _OLDEST)]).tolist()):
        labels = dates.labels(codes)
        reason = NoteTemplate.IMPOSSIBLE_AGES(values=labels, row=dates.first_row_number(codes))
        likelier = NoteTemplate.TAKEN_AS_CODES(column=column.name, values=labels)
        yield dates.make_concern(
            reason, codes, dates.option_value_with_correction_added("missing", labels), likelier=likelier
        )


def _extreme_amounts(numbers: Floats, sizes: Ints) -> Bools:
    """Return a mask of the positive amounts that are many times more or less than most.

    One such can dominate a mean.
    """
    if np.count_nonzero(positive := numbers > 0) < 10 or sizes[numbers < 0].sum() > sizes.sum() / 20:
        return np.zeros(len(numbers), bool)
    logs = np.log(np.where(positive, numbers, 1))
    low, high = np.quantile(logs[positive], [0.25, 0.75], weights=sizes[positive], method="inverted_cdf")
    reach = max(4 * (high - low), np.log(_EXTREME_FACTOR))
    return positive & ((logs < low - reach) | (logs > high + reach))


def _split_off_outliers(checked_column: CheckedColumn) -> tuple[list[int], Ints]:
    """Return the value codes of a column's outlying numbers, at either end, and the codes of its other numbers."""
    column, sizes = checked_column.column, checked_column.head_counts_by_value
    held = np.flatnonzero(sizes[: len(column.numbers)])
    low, high = range_without_outliers(column.numbers[held], sizes[held]) if len(held) else (0, 0)
    rest = held[(column.numbers[held] >= low) & (column.numbers[held] <= high)]
    for end in (slice(None, None, -1), slice(None)):  # the top first, then the bottom
        beyond_widest_gap = int(np.abs(np.diff(column.numbers[rest[end]] / 2)).argmax()) + 1 if len(rest) > 1 else 0
        counts = {*range(1, _MOST_CODES + 1), beyond_widest_gap} & set(range(1, len(rest) - 2))
        for taken in sorted(counts, reverse=True):
            outer, inner = rest[end][:taken], rest[end][taken:][end]
            if _are_all_outliers(column, sizes, outer, inner):
                rest = inner
                break
    if checked_column.is_amount:
        rest = rest[~_extreme_amounts(column.numbers[rest], sizes[rest])]
    return np.setdiff1d(held, rest).tolist(), rest


def _mixed_scale_concern(checked_column: CheckedColumn, codes: Ints) -> Concern | None:
    """Return a data-quality concern if the amounts form two clusters that differ by a factor, such as monthly and
    yearly pay.
    """
    column = checked_column.column
    codes = codes[column.numbers[codes] > 0]
    numbers, sizes = column.numbers[codes], checked_column.head_counts_by_value[codes]
    if len(codes) < 10 or column.kind != ColumnKind.NUMBER or column.range_texts:
        return None
    logs = np.log(numbers)
    split = int(np.diff(logs).argmax()) + 1
    gap, sides = logs[split] - logs[split - 1], (slice(split), slice(split, None))
    others = np.sort(np.diff(logs))[-2]
    if split < (1 if checked_column.is_amount else 3) or len(codes) - split < 3 or gap < np.log(3) or gap < 3 * others:
        return None
    small, large = (weighted_median(numbers[side], sizes[side]) for side in sides)
    ratio = large / small
    usual = (*_UNIT_FACTORS, *_PAY_FACTORS) if checked_column.is_amount else _UNIT_FACTORS
    factor = min(usual, key=lambda factor: abs(np.log(ratio / factor)))
    is_usual = abs(np.log(ratio / factor)) <= np.log(1.6)
    among = checked_column.is_amount and ratio > 50 and numbers[split] / 2 <= small * factor <= numbers[-1]
    are_clumps = (
        checked_column.is_amount and min(sizes[side].sum() for side in sides) >= _MIN_CLUSTER_SHARE * sizes.sum()
    )
    if not (is_usual or among or are_clumps) or not checked_column.value_codes_not_confirmed_by_user(
        codes[:split].tolist()
    ):
        return None
    factor = factor if is_usual or among else round(ratio)
    limit = float(f"{np.sqrt(numbers[split] * numbers[split - 1]):.2g}")
    reason = NoteTemplate.MIXED_SCALES(
        small=column.format_number(numbers[split - 1]), large=column.format_number(numbers[split])
    )
    options = checked_column.option_value_with_correction_added("rescale", {number_text(limit): str(factor)})
    if checked_column.is_amount:  # a factor that is a little off would pass for a gap
        return checked_column.make_concern(
            reason, codes[:split].tolist(), {}, AnswerOption(NoteTemplate.AS_TIMES(factor=factor), options)
        )
    return checked_column.make_concern(reason, codes[:split].tolist(), options)


def _mixed_unit_concerns(checked_column: CheckedColumn) -> Iterator[Concern]:
    """Yield a data-quality concern about a column that mixes units, such as “2 years” and “18 months”, and was read as
    categories.
    """
    column = checked_column.column
    keys = normalise_texts(pd.Series(column.text_values, dtype="str"))
    spans = parse_written_ranges(keys, column.decimal_mark or ".")
    found = {len(column.numbers) + place: spans[key] for place, key in enumerate(keys) if key in spans}
    units = pd.Series([span.unit for span in found.values()], dtype="str")
    if (
        2 * len(found) <= len(keys)
        or len(found) < 6
        or units.nunique() > 6
        or not checked_column.value_codes_not_confirmed_by_user(list(found))
    ):
        return
    usual = max(
        units,
        key=lambda unit: sum(
            checked_column.head_counts_by_value[c]
            for c, s in found.items()
            if s.unit and words_name_the_same_unit(unit, s.unit)
        ),
    )
    if odd := [code for code, span in found.items() if not words_name_the_same_unit(usual, span.unit)]:
        options = {}
        if all(unit in hints.MONTHS for unit in (usual, *(found[code].unit for code in odd))):
            amounts = {c: found[c].sort_value * hints.MONTHS[found[c].unit] / hints.MONTHS[usual] for c in odd}
            options = checked_column.option_value_with_correction_added(
                "recode", {column.label(c): f"{n:.2f} {usual}" for c, n in amounts.items()}
            )
        example = checked_column.labels([next(code for code in found if code not in odd), odd[0]])
        if checked_column.value_codes_not_confirmed_by_user(odd):
            yield checked_column.make_concern(NoteTemplate.MIXED_UNITS(values=example), odd, options)


def concerns_about_numbers(checked_column: CheckedColumn) -> Iterator[Concern]:
    """Yield the data-quality concerns about one column's numbers: missing-value codes, outliers, impossible ages and
    mixed units.
    """
    column, question = checked_column.column, checked_column.question
    has_favourable = checked_column.is_outcome and question.favourable
    as_categories = column.name not in question.bins if checked_column.is_sensitive else has_favourable
    if as_categories or (checked_column.is_amount and question.currency_and_pay_basis_columns):
        return
    if not column.is_ordered:
        yield from _mixed_unit_concerns(checked_column)
        return
    if column.name in question.age_at:
        yield from _impossible_age_concerns(checked_column)
        return
    apart, rest = _split_off_outliers(checked_column)
    coded = [code for code in apart if _MISSING_CODE_PATTERN.fullmatch(number_text(column.numbers[code]))]
    if scales := _mixed_scale_concern(checked_column, np.setdiff1d(np.union1d(rest, apart), coded).astype(int)):
        apart = coded
        yield scales
    elif scales := _mixed_scale_concern(checked_column, rest):
        yield scales
    if column.name in question.plus:  # a part of an amount may well be negative, or rare and large
        apart = coded
    if codes := checked_column.value_codes_not_confirmed_by_user(apart):
        labels, (low, high) = checked_column.labels(codes), checked_column.labels(rest[[0, -1]].tolist())
        reason = NoteTemplate.MAY_BE_MISSING(
            values=labels, low=low, high=high, row=checked_column.first_row_number(codes)
        )
        options = checked_column.option_value_with_correction_added("missing", labels)
        if set(codes) <= set(coded) and checked_column.is_sensitive:
            yield checked_column.make_concern(
                reason, codes, options, likelier=NoteTemplate.TAKEN_AS_CODES(column=column.name, values=labels)
            )
        elif set(codes) <= set(coded) or len(codes) <= _MOST_CODES:
            yield checked_column.make_concern(reason, codes, options)
        else:  # so many different numbers are no codes
            yield checked_column.make_concern(reason, codes, {}, AnswerOption(NoteTemplate.AS_UNKNOWN(), options))
    for note in column.notes:
        if note.code == NoteTemplate.MIXED_CURRENCIES and not question.user_confirmed_value_is_correct(column.name):
            yield checked_column.make_concern(NoteTemplate.MIXED_UNITS(values=dict(note.values)["signs"]), [], {})
