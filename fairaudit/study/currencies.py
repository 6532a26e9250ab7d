"""Amounts in several currencies or pay bases, with a column that says which."""

from collections.abc import Collection
from functools import cache

import numpy as np
import pandas as pd
from babel.numbers import list_currencies

from fairaudit.core.arrays import Floats
from fairaudit.core.errors import InputError
from fairaudit.core.messages import quoted_list, say
from fairaudit.spec.question import AmountScale, Question
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns

_MOST_UNITS, _MIN_PAID_ROWS = 40, 20
_MIN_UNIT_RATIO = 4  # how many times the usual amount in one pay basis must be that in the next
_TOP_SHARE, _TOP_TIMES = 0.1, 30  # so few people who get under so many times the others' pay are only well paid
_MAX_COUNTRY_RATIO = 50  # times, for the usual pay in two countries
_currency_codes = cache(list_currencies)


def _column_splits_amounts_by_order_of_magnitude(column: Column, amounts: Floats) -> bool:
    """Return whether a column's values split the amounts into clusters too far apart to be pay grades."""
    logs = pd.Series(np.log(amounts[paid := amounts > 0])).groupby(column.codes[paid])
    clumps = logs.quantile([0.05, 0.5, 0.95]).unstack().sort_values(0.5).to_numpy()
    steps, gaps = np.diff(clumps[:, 1]), clumps[1:, 0] - clumps[:-1, 2]
    sizes = logs.size()[logs.median().sort_values().index].to_numpy()
    spread, above = np.average(clumps[:, 2] - clumps[:, 0], weights=sizes), 1 - np.cumsum(sizes)[:-1] / sizes.sum()
    are_executives = (above < _TOP_SHARE) & (steps < np.log(_TOP_TIMES))
    is_apart = (steps >= np.log(_MIN_UNIT_RATIO)) & (gaps > 0) & ~are_executives
    return bool(column.distinct_count <= 8 and is_apart.any() and steps.max() > 1.5 * spread)


def holds_currencies(column: Column) -> bool:
    """Return whether all of a column's values are ISO 4217 currency codes."""
    return not len(column.numbers) and _currency_codes().issuperset(column.text_values.str.upper())


def suggest_currency_or_basis_column(columns: Columns, outcome: str, taken: Collection[str]) -> str | None:
    """Return the column that seems to give each amount's currency or pay basis, such as hourly or yearly, or None."""
    amounts = columns[outcome].values()
    few = [name for name in columns.searched if name not in taken and 1 < columns[name].distinct_count <= _MOST_UNITS]
    for name in few:
        if holds_currencies(columns[name]):
            return name
    if np.count_nonzero(amounts > 0) < _MIN_PAID_ROWS:
        return None
    return next((name for name in few if _column_splits_amounts_by_order_of_magnitude(columns[name], amounts)), None)


def _user_conversion_factors(column: Column, question: Question) -> dict[int, float]:
    """Return the conversion factors that the user gave for a column's values, by code."""
    codes = ((column.find_value_code(value), float(factor)) for value, factor in question.factors.items())
    return {code: factor for code, factor in codes if code is not None}


def currencies_and_bases_without_factors(columns: Columns, question: Question) -> dict[str, list[str]]:
    """Return, by column, the currencies or pay bases for which the user has given no conversion factor.

    A single unit without a factor is taken as the common unit, unless another has the factor 1.
    """
    found = {}
    for column in map(columns.usable_column_or_raise, question.currency_and_pay_basis_columns):
        given = _user_conversion_factors(column, question)
        lacking = [column.label(code) for code in np.unique(column.codes) if code not in given]
        if len(lacking) > 1 or (lacking and 1 in given.values()):
            found[column.name] = lacking
    return found


def target_currency_and_pay_basis(columns: Columns, question: Question) -> list[tuple[str, str]]:
    """Return, for each column of currencies or pay bases, the one into which all amounts were converted, such as EUR or
    yearly.
    """
    units = (
        []
        if currencies_and_bases_without_factors(columns, question)
        else map(columns.usable_column_or_raise, question.currency_and_pay_basis_columns)
    )
    ones = (
        (one, code)
        for one in units
        for code in range(one.distinct_count)
        if _user_conversion_factors(one, question).get(code, 1) == 1
    )
    return [(column.name, column.label(code)) for column, code in ones]


def _check_factors_not_inverted(column: Column, amounts: Floats, factors: Floats) -> None:
    """Raise an `InputError` if a conversion factor seems inverted, as it moves two currencies' amounts
    further apart.
    """
    before, after = (
        pd.Series(np.where(one > 0, one, np.nan)).groupby(column.codes).median() for one in (amounts, amounts * factors)
    )
    if after.max() / after.min() > max(before.max() / before.min(), _MAX_COUNTRY_RATIO):
        raise InputError(
            say(
                "With these factors, people with “{high}” would get {times} times as much as those with “{low}”. A "
                "factor is what an amount is multiplied by: 2080 for “hourly”, if “annual” is 1.",
                high=column.label(after.idxmax()),
                times=round(after.max() / after.min()),
                low=column.label(after.idxmin()),
            )
        )


def conversion_factors(columns: Columns, question: Question) -> Floats:
    """Return each row's conversion factor to the common unit: that of its currency times that of its pay basis.

    If the user gave no factors, each currency is scaled so that their medians are equal. That is used only to compare
    people within one currency, where a gap in percent is the same whatever the true factor.
    """
    units = list(map(columns.usable_column_or_raise, question.currency_and_pay_basis_columns))
    values = np.ones(len(columns.table))
    if not (lacking := currencies_and_bases_without_factors(columns, question)):
        for column in units:
            factors = _user_conversion_factors(column, question)
            values *= np.array([factors.get(code, 1.0) for code in (*range(column.distinct_count), -1)])[column.codes]
        for column in units:
            are_alike = np.all([one.codes == one.value_counts.argmax() for one in units if one is not column], axis=0)
            _check_factors_not_inverted(column, np.where(are_alike, columns[question.outcome].values(), np.nan), values)
        return values
    if question.scale == AmountScale.UNITS:
        unknown = quoted_list(value for some in lacking.values() for value in some)
        raise InputError(
            say("To compare in units, say with {--factor} what {lacking} are each worth.", lacking=unknown)
        )
    amounts = columns[question.outcome].values()
    paid = pd.Series(np.where(amounts > 0, amounts, np.nan))
    medians = paid.groupby([column.codes for column in units]).transform("median")
    return np.asarray((medians.max() / medians).fillna(1))
