"""Dates in the usual spellings, as days since the spreadsheet epoch (so a date and its serial number agree)."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from babel.dates import get_month_names

from fairaudit.core.arrays import Floats

EPOCH = pd.Timestamp("1899-12-30")
_TIME = r"[T ,]+[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)? ?(?:[ap]m)? ?(?:z|utc|[+-][0-9:]{2,5})?$"
_SHAPE = r"(?:[0-9]{1,4}|[a-z]{3,9})[-/. ]+(?:[0-9]{1,2}(?:st|nd|rd|th)?|[a-z]{3,9})[-/., ]+[0-9]{1,4}"
_DAY_AND_NAME = r"([0-9]{1,2})(?:er)?[-/. ]+(?:de )?([^-/., 0-9]{3,10})[-/., ]+(?:del? )?([0-9]{2,4})"
_LANGUAGES = ("en", "de", "de_AT", "fr", "es", "it", "nl", "pt")
_CERTAIN = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_DAY_FIRST = ("%d %m %Y", "%d %m %y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")


@dataclass(frozen=True)
class ParsedDates:
    """Some texts read as dates, with what they show about the order of day and month."""

    day_numbers: Floats  # NaN where the text is no date
    ambiguous_example: str | None = None  # an example that reads both ways, when nothing settles the order
    day_first: bool | None = None  # the order, if something settles it


@cache
def month_numbers() -> dict[str, int]:
    """Return the number of each month name and unambiguous prefix, in several languages, with and without accents."""
    months: dict[str, set[int]] = {}
    for language in _LANGUAGES:
        for names in (get_month_names("wide", locale=language), get_month_names("abbreviated", locale=language)):
            for month, written in names.items():
                name = written.casefold().rstrip(".")
                for spelling in (name, unicodedata.normalize("NFD", name).encode("ascii", "ignore").decode()):
                    for end in range(3, len(spelling) + 1):
                        months.setdefault(spelling[:end], set()).add(month)
    return {start: min(numbers) for start, numbers in months.items() if len(numbers) == 1}


def _with_english_month(text: str) -> str:
    """Return a date such as “6 mars 2016” with the month's English name."""
    found = re.fullmatch(_DAY_AND_NAME, text)
    if found is None or (month := month_numbers().get(found[2])) is None:
        return text
    return f"{found[1]} {get_month_names('abbreviated', locale='en')[month].lower()} {found[3]}"


def _parse_with_formats(parts: pd.Series, formats: tuple[str, ...]) -> Floats:
    days = np.full(len(parts), np.nan)
    for spelling in formats:
        parsed = pd.to_datetime(parts, format=spelling, errors="coerce")
        parsed = parsed.where(parsed.dt.year > 1000)
        if spelling.endswith("%y"):  # as in a spreadsheet, 29 is 2029 and 30 is 1930
            parsed = parsed.mask(parsed.dt.year >= 2030, parsed - pd.DateOffset(years=100))
        days = np.where(np.isnan(days), (parsed - EPOCH).dt.days.to_numpy(float, na_value=np.nan), days)
    return days


def read_dates(texts: pd.Series, day_first: bool | None) -> ParsedDates:
    """Return trimmed, lower-case texts read as dates. The time of day is ignored."""
    texts = texts.str.replace("(?i)" + _TIME, "", regex=True)
    if (named := texts.str.fullmatch(_DAY_AND_NAME)).any():
        texts = texts.mask(named, texts[named].map({text: _with_english_month(text) for text in texts[named].unique()}))
    shaped = texts.str.fullmatch(_SHAPE)
    if not shaped.any():
        return ParsedDates(np.full(len(texts), np.nan))
    codes, distinct = pd.factorize(texts.where(shaped, ""))
    written = pd.Series(distinct)
    parts = written.str.replace(r"([0-9])(?:st|nd|rd|th)", r"\1", regex=True).str.replace(r"[-/., ]+", " ", regex=True)
    certain, by_day, by_month = (
        _parse_with_formats(parts, formats) for formats in (_CERTAIN, _DAY_FIRST, _MONTH_FIRST)
    )
    doubtful = np.isfinite(by_day) & np.isfinite(by_month) & (by_day != by_month)
    example, settled = None, day_first
    if day_first is None:
        only_day = (np.isfinite(by_day) & np.isnan(by_month)).any()
        only_month = (np.isfinite(by_month) & np.isnan(by_day)).any()
        day_first = bool(only_day or not only_month)
        settled = day_first if only_day != only_month else None
        dotted = written[doubtful].str.contains(".", regex=False).all()  # 01.02.2024 is day first everywhere
        if doubtful.any() and only_day == only_month and not dotted:
            example = str(written[doubtful].iloc[0])
    first, second = (by_day, by_month) if day_first else (by_month, by_day)
    days = np.where(np.isfinite(certain), certain, np.where(np.isfinite(first), first, second))
    return ParsedDates(days[codes], example, settled)


def date_text(days: float) -> str:
    return str(np.datetime64("1899-12-30") + np.timedelta64(int(days), "D"))
