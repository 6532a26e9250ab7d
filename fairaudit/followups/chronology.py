"""The order in time of periods that have names."""

import re
from collections.abc import Sequence
from itertools import pairwise

from fairaudit.tables import hints
from fairaudit.tables.folding import fold

_PART = re.compile(r"(?<![a-z])(?P<unit>[qth])(?P<part>[1-4])(?!\d(?!\d\b))|(?<!\d)(?P<first>[1-4])(?P<last>[qth])")
_YEAR = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:[/–-](?:20)?(\d\d)(?!\d))?")


def _year_and_rest(text: str) -> tuple[int | None, str]:
    """“2024/25” is one year, and “2024-05” a year and a month."""
    if (found := _YEAR.search(text)) is None:
        return None, text
    is_span = found[2] is not None and int(found[2]) == (int(found[1]) + 1) % 100 and int(found[2]) > 12
    return int(found[1]), text[: found.start()] + " " + text[found.end() if is_span else found.end(1) :]


def _in_time(label: str) -> tuple[int | None, int | None]:
    """The year and the month, as far as a label such as “Q3 25”, “2025-07” or “Fall 2025” tells them."""
    year, rest = _year_and_rest(fold(label).replace("_", " "))
    words = re.findall(r"[^\W\d]+", rest)
    if part := _PART.search(rest):
        month: int | None = int(part["part"] or part["first"]) * (6 if "h" in (part["unit"], part["last"]) else 3)
        rest = rest.replace(part[0], " ", 1)
    else:
        named = (month for month, name in enumerate(hints.MONTH_NAMES, start=1) if name.search(rest))
        month = next((hints.SEASONS[word] for word in words if word in hints.SEASONS), next(named, None))
    number = re.search(r"\d+", rest)
    if number and year is None and len(number[0]) == 2 and (month is not None or "fy" in words):
        return 2000 + int(number[0]) - 100 * (int(number[0]) > 69), month
    return year, int(number[0]) if number and month is None and year is not None else month


def _round_the_year(months: Sequence[int]) -> list[int] | None:
    """October to January runs over New Year. None for a whole year, which may start anywhere."""
    ordered = sorted(months)
    gaps = [(month - before) % 12 for before, month in zip(ordered[-1:] + ordered, ordered, strict=False)]
    start = ordered[gaps.index(max(gaps))]
    return [(month - start) % 12 for month in months] if gaps.count(max(gaps)) == 1 else None


def in_order(labels: Sequence[str], as_opened: bool) -> tuple[list[str], bool]:
    """And whether their names settle that. If not, they stay as they come; files, `as_opened`, always do."""
    years, months = zip(*map(_in_time, labels), strict=True)
    dated = [(year or 0, month or 0) for year, month in zip(years, months, strict=True)]
    sides = [next((n for n, said in enumerate(hints.BEFORE_AND_AFTER) if fold(one) in said), -1) for one in labels]
    numbers = [int(found[0]) if (found := re.search(r"\d+", label)) else -1 for label in labels]
    places: Sequence[object] | None = None
    sure = True
    if None not in years:
        places = dated
    elif sorted(sides) == [0, 1]:
        places = sides
    elif not as_opened and not any(years) and None not in months:
        sure = (places := _round_the_year(months)) is not None
        steps = [(later - month) % 12 for month, later in pairwise(months)]
        places = places or (None if sum(steps) < 12 else months)
    elif not as_opened and -1 not in numbers and len({re.sub(r"\d+", "", label) for label in labels}) == 1:
        places = numbers
    if places is None or len(set(places)) < len(labels):
        return list(labels), False
    return [label for _, label in sorted(zip(places, labels, strict=True))], sure
