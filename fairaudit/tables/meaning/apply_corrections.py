"""Apply the user's data corrections to one column.

Each returns new cells or a new column, and leaves the table as it is.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Floats, Rows
from fairaudit.core.errors import InputError
from fairaudit.core.messages import quoted_list, say
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.corrections import HISPANIC, SEVERAL_RACES
from fairaudit.spec.reading import ColumnKind
from fairaudit.tables import hints
from fairaudit.tables.cells import apply_once_per_category, as_plain_series
from fairaudit.tables.meaning.column import BLANK, Column
from fairaudit.tables.meaning.dates import EPOCH
from fairaudit.tables.numbers import as_double_precision, as_texts
from fairaudit.tables.text import split_multiple_answer


def recode_cells(cells: pd.Series, as_written: Column, changes: Mapping[str, str]) -> pd.Series:
    """Return the cells with each old value replaced.

    An absent old value is ignored, as it may be in next quarter's file.
    """
    new = np.full(as_written.distinct_count + 1, None, object)
    for old, text in changes.items():
        if (code := -1 if old == BLANK else as_written.find_value_code(old)) is not None:
            new[code] = text

    def changed(rows: Rows) -> pd.Series:
        texts = pd.Series(new[as_written.stored_codes[rows]], dtype="str")
        return as_texts(as_double_precision(as_plain_series(cells.iloc[rows]))).mask(
            texts.notna().to_numpy(), texts.to_numpy()
        )

    return apply_once_per_category(cells, changed)


def with_numbers_replaced(column: Column, values: Floats) -> Column:
    """Return the column with each row's number replaced by its entry in `values`. Words stay as they are."""
    codes, numbers = pd.factorize(values, sort=True)
    codes = np.where(column.codes >= len(column.numbers), column.codes - len(column.numbers) + len(numbers), codes)
    return replace(column, kind=ColumnKind.NUMBER, stored_codes=codes.astype(np.int32), numbers=numbers)


def rescale_column(column: Column, factors: Mapping[str, str]) -> Column:
    if column.kind != ColumnKind.NUMBER or column.range_texts:
        raise InputError(say("“{column}” does not hold plain numbers, so it cannot be rescaled.", column=column.name))
    numbers = column.numbers.copy()
    for limit, factor in sorted(factors.items(), key=lambda pair: -float(pair[0])):
        small = (column.numbers > 0) & (column.numbers < float(limit))  # a code such as -1 stays what it is
        numbers[small] = [float(f"{number:.15g}") for number in column.numbers[small] * float(factor)]
    return with_numbers_replaced(column, replace(column, numbers=numbers).values())


def ages_from_birth_dates(birth_dates: Column, cells: pd.Series, when: Floats) -> Column:
    """Return a column of ages in completed years on the days `when`.

    A year of birth gives the age reached in that year.
    """
    if birth_dates.kind != ColumnKind.DATE and not (
        birth_dates.kind == ColumnKind.NUMBER and 1850 < np.nanmedian(birth_dates.values()) < 2100
    ):
        raise InputError(
            say(
                "“{name}” does not hold dates of birth. If it does, make its kind “date” with {--kind}.",
                name=birth_dates.name,
            )
        )

    def digits(days: Floats) -> Floats:
        dates = pd.DatetimeIndex(np.datetime64(EPOCH, "D") + days.astype("timedelta64[D]"))
        return (10_000.0 * dates.year + 100 * dates.month + dates.day).to_numpy(float)

    with np.errstate(invalid="ignore"):
        birth = digits(birth_dates.values()) if birth_dates.kind == ColumnKind.DATE else 10_000 * birth_dates.values()
        years = np.floor((digits(when) - birth) / 10_000) + 0.0
    two_digits = ~cells.astype("str").str.contains("[0-9]{4}").to_numpy(bool)  # then 27 may well be 1927
    return with_numbers_replaced(birth_dates, np.where(two_digits & (years < 0), years + 100, years))


def values_with_several_answers(column: Column) -> list[str]:
    """Return the values that list several other values, as “White; Asian” does.

    “Black/African American” is one answer.
    """
    alone = {normalise_text(word) for word in column.text_values}
    found = []
    for word in column.text_values:
        parts = split_multiple_answer(normalise_text(word), ";|")
        loose = split_multiple_answer(normalise_text(word).replace(" and ", ","), ",/+&")
        is_loose_list = len(alone.intersection(loose)) > 1 and not hints.ONE_RACE.fullmatch(normalise_text(word))
        if (len(parts) > 1 and alone.intersection(parts)) or is_loose_list:
            found.append(word)
    return found


def _says_hispanic(text: str) -> bool:
    return bool(hints.HISPANIC.search(text) and not hints.NEGATED.search(text))


def hispanic_values(ethnicity: Column) -> list[int]:
    labels = [normalise_text(ethnicity.label(code)) for code in range(min(ethnicity.distinct_count, 50))]
    said = [code for code, text in enumerate(labels) if _says_hispanic(text)]
    # The column must hold only answers of yes or no, and not codes such as 1 to 4.
    answered = all(text in hints.YES | hints.NO or hints.label_means_not_stated(text) for text in labels)
    return said or [code for code, text in enumerate(labels) if answered and text in hints.YES]


def us_race_reporting_category(several: str) -> str:
    """Return the US reporting category of an answer that lists several races."""
    return HISPANIC if _says_hispanic(normalise_text(several)) else SEVERAL_RACES


def race_with_hispanic_taking_precedence(race: Column, ethnicity: Column) -> pd.Series:
    """Return each row's race by the US rule: Hispanic of any race first, and then two or more races."""
    if not (hispanic := hispanic_values(ethnicity)):
        raise InputError(
            say(
                "None of the values of “{name}”, {values}, plainly means Hispanic. Rename that value to “Yes” "
                "with {--recode}.",
                name=ethnicity.name,
                values=quoted_list(ethnicity.commonest_values(8)),
            )
        )
    several = set(values_with_several_answers(race))
    labels: Sequence[str] = [*map(race.label, range(race.distinct_count)), ""]
    cells = np.array([us_race_reporting_category(label) if label in several else label for label in labels], object)[
        race.codes
    ]
    return pd.Series(np.where(np.isin(ethnicity.codes, hispanic), HISPANIC, cells), dtype="str")


def with_aliases(column: Column, as_written: Column, changes: Mapping[str, str]) -> Column:
    """Return the column with aliases, so that a renamed value is still found under its old name."""
    labels = {old: as_written.label(code) for old in changes if (code := as_written.find_value_code(old)) is not None}
    aliases = {
        normalise_text(name): changes[old] for old, label in labels.items() for name in (old, label) if changes[old]
    }
    aliases = {old: new for old, new in aliases.items() if old not in map(normalise_text, changes.values())}
    return replace(column, aliases=dict(column.aliases) | aliases)
