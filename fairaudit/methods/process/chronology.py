"""Put named periods, such as “Q3 25” or “Fall 2025”, in chronological order."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from fairaudit.core.text_normalisation import normalise_text
from fairaudit.tables import hints
from fairaudit.tables.meaning.dates import month_numbers

_PART = re.compile(r"(?<![a-z])(?P<unit>[qth])(?P<part>[1-4])(?!\d(?!\d\b))|(?<!\d)(?P<first>[1-4])(?P<last>[qth])")
_YEAR = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:[/–-](?:20)?(\d\d)(?!\d))?")


class _YearMonth(NamedTuple):
    year: int | None
    month: int | None  # past 12 in the second part of a year such as 2024/25
    is_certain: bool = True


def _split_year_from_text(text: str) -> tuple[int | None, bool, str]:
    """Return the year in a text, whether it spans two years as “2024/25” does, and the rest of the text."""
    if (found := _YEAR.search(text)) is None:
        return None, False, text
    is_span = found[2] is not None and int(found[2]) == (int(found[1]) + 1) % 100 and int(found[2]) > 12
    return int(found[1]), is_span, text[: found.start()] + " " + text[found.end() if is_span else found.end(1) :]


def _year_and_month(label: str) -> _YearMonth:
    """Return the year and month, as far as a label such as “Q3 25”, “2025-07” or “Fall 2025” gives them."""
    year, is_span, rest = _split_year_from_text(normalise_text(label).replace("_", " "))
    words, sure = re.findall(r"[^\W\d]+", rest), True
    if part := _PART.search(rest):
        month: int | None = int(part["part"] or part["first"]) * (6 if "h" in (part["unit"], part["last"]) else 3)
        rest = rest.replace(part[0], " ", 1)
    elif season := next((hints.SEASONS[word] for word in words if word in hints.SEASONS), None):
        month = season + 12 * (is_span and season < 9)
    else:
        month = next(filter(None, map(month_numbers().get, words)), None)
        sure = month is None or not (is_span or "fy" in words)  # a financial year may start in any month
    number = re.search(r"\d+", rest)
    if number and year is None and len(number[0]) == 2 and (month is not None or "fy" in words):
        return _YearMonth(2000 + int(number[0]) - 100 * (int(number[0]) > 69), month, sure)
    return _YearMonth(year, int(number[0]) if number and month is None and year is not None else month, sure)


def _order_months(months: Sequence[int]) -> tuple[list[int], bool]:
    """Return sort keys for months without a year, and whether that order is certain.

    An unbroken run, such as October to January, is certain. A whole year may start anywhere.
    """
    ordered = sorted(months)
    gaps = [(month - before) % 12 for before, month in zip(ordered[-1:] + ordered, ordered, strict=False)]
    if sum(gap not in (1, 3) or gap > min(gaps) for gap in gaps) != 1:
        return list(months), False
    start = ordered[gaps.index(max(gaps))]
    return [(month - start) % 12 for month in months], True


def _sort_keys(labels: Sequence[str], as_opened: bool) -> tuple[Sequence[int], bool]:
    years, months, sure = zip(*map(_year_and_month, labels), strict=True)
    if None not in years and (max(years) - min(years) < 2 * len(years) or all(map(_YEAR.search, labels))):
        alike = len({month is None for month in months}) == 1
        return [100 * year + (month or 0) for year, month in zip(years, months, strict=True)], alike and all(sure)
    sides = [
        next((n for n, said in enumerate(hints.BEFORE_AND_AFTER) if normalise_text(one) in said), -1) for one in labels
    ]
    if sorted(sides) == [0, 1]:
        return sides, True
    if not as_opened and not any(years) and None not in months:
        return _order_months(months)
    numbers = [int(found[0]) for label in labels if (found := re.search(r"\d+", label))]
    if not as_opened and len(numbers) == len(labels) and len({re.sub(r"\d+", "", label) for label in labels}) == 1:
        return numbers, max(numbers) - min(numbers) < len(numbers)
    return range(len(labels)), False


def in_chronological_order(labels: Sequence[str], as_opened: bool) -> tuple[list[str], bool]:
    """Return period labels in chronological order, and whether their names settle it.

    With `as_opened`, file names that give no year keep the order in which they were opened.
    """
    places, sure = _sort_keys(labels, as_opened)
    steps_back = sum(later < place for place, later in pairwise([*places, places[0]]))
    if len(set(places)) < len(labels) or (not sure and steps_back == 1):  # as they come, they run round once
        return list(labels), False
    return [label for _, label in sorted(zip(places, labels, strict=True))], sure


def months_apart(labels: Sequence[str]) -> int | None:
    """Return the shortest step in months between ordered periods, at most 12, or None if their names do not tell."""
    months = [12 * (when.year or 0) + (when.month or 0) for when in map(_year_and_month, labels)]
    return min((min(later - month, 12) for month, later in pairwise(months) if later > month), default=None)
