"""The shares of a population, for comparison with a table that holds only the people who were chosen."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Floats, Ints
from fairaudit.core.errors import InputError
from fairaudit.core.messages import TranslatableLabel, quoted_list, say
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.question import Question
from fairaudit.study.attributes import SensitiveAttribute
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.numbers import read_numbers

OTHERS = TranslatableLabel.from_text(say("(any other)"))  # all the categories that have no share of their own
_MIN_SHARE = 1e-12
_ROUNDING = 0.011  # by which published shares may miss 100%


def split_population_share_key(key: str) -> tuple[str | None, str]:
    """Return the department, if any, and the category in a key of the population shares, such as “Drivers=Black”."""
    unit, equals, category = key.rpartition("=")
    return (unit.strip(), category.strip()) if equals and unit.strip("<> ") else (None, key.strip())


def _parse_share(text: str) -> float:
    number = float(read_numbers(pd.Series([text.strip().removesuffix("%").strip()], dtype="str")).values(".")[0])
    if not 0 <= number < np.inf:
        raise InputError(say("A share must be a plain number, such as 0.154 or 15.4%, and not “{text}”.", text=text))
    return number


def _as_fractions(typed: Mapping[str, str]) -> dict[str, float]:
    """Return shares as fractions from 0 to 1.

    They may be typed as fractions, percentages or all categories' head counts.
    """
    numbers = {category: _parse_share(text) for category, text in typed.items()}
    total, are_percent = sum(numbers.values()), any("%" in text for text in typed.values())
    are_whole = all(number % 1 == 0 for number in numbers.values())
    if not are_percent and total <= 1 + _ROUNDING:
        denominator = 1.0
    elif total <= 100 * (1 + _ROUNDING) and (are_percent or max(numbers.values()) > 1):
        denominator = 100.0
        if not are_percent and are_whole and len(numbers) > 1 and total < 100 * (1 - _ROUNDING):
            raise InputError(
                say(
                    "The shares of {values} could be head counts. Write them with a % sign, or as fractions.",
                    values=quoted_list(numbers),
                )
            )
    elif are_whole and len(numbers) > 1 and not are_percent and total > 150:
        denominator = total
    else:
        raise InputError(say("The shares of {values} add up to more than 100%.", values=quoted_list(numbers)))
    denominator = total if abs(total / denominator - 1) <= _ROUNDING and len(numbers) > 1 else denominator
    if not all(0 < number < denominator for number in numbers.values()):
        raise InputError(say("Each share must be above 0% and under 100%."))
    return {category: number / denominator for category, number in numbers.items()}


def _check_categories(trait: SensitiveAttribute, held: Ints, shares: Mapping[str, float]) -> None:
    """Raise an `InputError` if the population shares and the table seem to spell one category in two ways."""
    without_share = [trait.labels[code] for code in held if trait.labels[code] not in shares]
    absent = [category for category in shares if category not in trait.labels]
    if without_share and (absent or sum(shares.values()) > 1 - _ROUNDING):
        raise InputError(
            say(
                "“{column}” has {values}, but the population has {others}. Spell them alike, and give a share for "
                "every category. People of no category can be marked as not known, with {--missing}.",
                column=trait.column.name,
                values=quoted_list(without_share),
                others=quoted_list(absent or shares),
            )
        )


def _population_shares_by_org_unit(
    columns: Columns, question: Question, trait: SensitiveAttribute
) -> dict[int | None, dict[str, float]]:
    """Return the population shares by unit code, with the shares for all other units under None."""
    typed = defaultdict[str | None, dict[str, str]](dict)
    spellings: dict[str, str] = {}
    for key, share in question.population.items():
        unit, category = split_population_share_key(key)
        code = trait.find_value_code(category)
        typed[unit][
            spellings.setdefault(normalise_text(category), category) if code is None else trait.labels[code]
        ] = share
    if typed.keys() == {None}:
        return {None: _as_fractions(typed[None])}
    if question.by is None:
        raise InputError(
            say(
                "The shares are for {values}. Name the column that holds those, with {--by}.",
                values=quoted_list(filter(None, typed)),
            )
        )
    codes = {unit: None if unit is None else columns[question.by].find_value_code(unit) for unit in typed}
    return {code: _as_fractions(typed[unit]) for unit, code in codes.items() if unit is None or code is not None}


def population_shares_by_row(
    columns: Columns, question: Question, trait: SensitiveAttribute, rows: Ints
) -> dict[str, Floats]:
    """Return for each category its share of the population that each row's people were chosen from."""
    by_unit = _population_shares_by_org_unit(columns, question, trait)
    units = np.zeros(len(columns.table), np.int64) if question.by is None else columns[question.by].codes
    found: dict[str, Floats] = {category: np.zeros(len(units)) for shares in by_unit.values() for category in shares}
    for unit in np.unique(units[rows]).tolist():
        shares = by_unit.get(unit, by_unit.get(None, {}))
        if not shares or shares.keys() != found.keys():
            lacking, place = quoted_list(sorted(found.keys() - shares.keys())), columns[question.by or ""].label(unit)
            raise InputError(
                say(
                    "“{unit}” lacks the shares of {values}. Give them too, or leave its rows out.",
                    unit=place,
                    values=lacking or say("its population"),
                )
            )
        _check_categories(trait, np.unique(trait.codes[rows[units[rows] == unit]]), shares)
        for category, share in shares.items():
            found[category][units == unit] = share
    rest = 1 - np.sum(list(found.values()), axis=0)
    return found | {OTHERS: np.maximum(rest, _MIN_SHARE)} if rest[rows].max() > _ROUNDING else found
