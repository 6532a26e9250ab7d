"""Ranges and amounts in words, as ordered values: 30-39, 65+, >60%, under 25, 6 years."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from fairaudit.tables import hints
from fairaudit.tables.numbers import read_numbers

_MAX_DISTINCT_TEXTS = 200  # different texts
_NUMBER = re.compile(r"([0-9]+(?:[.,' ][0-9]{3})*(?:[.,][0-9]+)?)( ?k\b)?")
_SHAPES = {  # without its words and signs of a unit -> whether it has a lower end and an upper, and whether they are in
    "#": (True, True),
    "#-#": (True, True),
    "#-<#": (True, False),
    "#<#": (True, False),
    ">#-#": (False, True),
    "≥#<#": (True, False),
    "<#": (None, False),
    "≤#": (None, True),
    "#≤": (None, True),
    "#-≤#": (True, True),
    ">#": (False, None),
    "≥#": (True, None),
    "#+": (True, None),
    "#≥": (True, None),
    "#>": (True, None),  # “65 and over”
    "#<": (None, True),
}


@dataclass(frozen=True)
class WrittenRange:
    """A range or an amount that is written in words, such as “30-39” or “6 years”. Both ends are inclusive."""

    lower_end: float
    upper_end: float
    unit: str = ""

    @property
    def sort_value(self) -> float:
        """Return the number by which the range sorts: its middle, or its only end.

        It is shifted slightly, so that it never equals a plain number in the column.
        """
        if self.lower_end == self.upper_end:
            return self.lower_end
        if np.isfinite(self.upper_end - self.lower_end):
            return float(f"{(self.lower_end + self.upper_end) / 2:.12g}") * (1 + 1e-13)
        end, inward = (self.lower_end, 1) if np.isfinite(self.lower_end) else (self.upper_end, -1)
        return end + inward * 1e-13 * max(abs(end), 1)

    def straddles_cutoff(self, pay_cut: float, inclusive_above: bool = True) -> bool:
        """Return whether the range straddles a cut-off, which counts with the upper side if `inclusive_above`."""
        return (
            self.lower_end < pay_cut <= self.upper_end
            if inclusive_above
            else self.lower_end <= pay_cut < self.upper_end
        )


def _parse_written_range(key: str, decimal: str) -> WrittenRange | None:
    found = _NUMBER.findall(key)
    if not 1 <= len(found) <= 2 or any(re.match("0[0-9]{2}", digits) for digits, _ in found):
        return None
    shape = _NUMBER.sub(" # ", re.sub("[–—~〜]", "-", key)).replace(">=", "≥")
    shape = re.sub(r"^\s*#\s*<=\s*$", "≥ #", shape).replace("<=", "≤")  # “55<=” is 55 and over
    for sign, words in hints.RANGE_WORDS.items():
        shape = words.sub(sign, shape)
    units = set(re.findall(r"[^\W\d_]+", shape))
    ends = _SHAPES.get(re.sub(r"[^\W\d]|[\s%$€£¥.]", "", shape))
    bare_word = len(found) == 1 and ends == (True, True)
    if ends is None or len(units) > 1 or (bare_word and not re.fullmatch(r"\W*[0-9.,' ]+( [^\W\d]+\.?|k| k)", key)):
        return None
    values = read_numbers(pd.Series([digits for digits, _ in found], dtype="str")).values(decimal)
    first, last = (values * (1_000 if found[-1][1] else 1))[[0, -1]].tolist()
    step = 1 if None in ends and first % 1 == 0 else 1e-9 * max(last, 1)  # “>59” starts at 60
    low = -np.inf if ends[0] is None else first if ends[0] else first + step
    high = np.inf if ends[1] is None else last if ends[1] else last - step
    return WrittenRange(low, high, "".join(units)) if low < high or (bare_word and low == high) else None


def words_name_the_same_unit(one: str, other: str) -> bool:
    """Return whether two words name one unit, as “year” and “years” do. An empty word matches any unit."""
    return one[:2] == other[:2] or not one or not other or hints.MONTHS.get(one, -1) == hints.MONTHS.get(other)


def parse_written_ranges(keys: pd.Series, decimal: str) -> dict[str, WrittenRange]:
    """Return the ends of each text that is a range or an amount with a unit.

    If ranges overlap, they are codes and none is read.
    """
    keys = keys[keys.str.contains("[0-9]")].drop_duplicates()
    if len(keys) > _MAX_DISTINCT_TEXTS:
        return {}
    spans = {key: span for key in keys if (span := _parse_written_range(key, decimal))}
    ranges = sorted({(span.lower_end, span.upper_end) for span in spans.values() if span.lower_end < span.upper_end})
    if any(later[0] < earlier[1] for earlier, later in pairwise(ranges)):
        return {}
    starts = {low for low, _ in ranges}  # in “30-40” beside “40-50”, 40 belongs to the second
    return {
        key: WrittenRange(span.lower_end, span.upper_end * (1 - 1e-9), span.unit)
        if span.lower_end < span.upper_end in starts
        else span
        for key, span in spans.items()
    }
