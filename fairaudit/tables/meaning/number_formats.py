"""Write a number as its column writes its own: with the same signs, separators and decimals."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Floats, Ints
from fairaudit.tables.meaning.column import Column

_CELL = re.compile(r"(?P<before>[^0-9]*?)(?P<digits>[.,]?[0-9](?:[0-9.,'’\s]*[0-9])?)(?P<after>[^0-9]*)")
_SIGNS = str.maketrans("", "", "-−–+()")
_LAKHS = re.compile(r"[0-9],[0-9]{2},[0-9]{3}")


def usual_decimal_places(column: Column) -> int:
    """Return the fewest decimal places that nine in ten of a column's numbers need, up to four."""
    whole = (np.abs((scaled := column.numbers * 10**count) - scaled.round()) < 1e-4 for count in range(4))
    return next((count for count, fits in enumerate(whole) if fits.mean() >= 0.9), 4)


def _with_thousands_separators(digits: str, separator: str, lakhs: bool) -> str:
    return re.sub(r"(?<=\d)(?=(\d\d)*\d{3}$)" if lakhs else r"(?<=\d)(?=(\d{3})+$)", separator, digits)


def format_like_source_cells(texts: pd.Series, column: Column, rows: Ints, values: Floats, decimals: int) -> list[str]:
    """Return each value formatted like its row's cell, or like another cell where that one holds no number."""
    mark, numbers = column.decimal_mark or ".", column.values()
    texts = texts.str.replace(r"(?<=[0-9][.,])[-–—]{1,2}", "00", regex=True)  # a dash for no cents
    models = [found for text in texts[np.isfinite(numbers)].iloc[:2_000] if (found := _CELL.fullmatch(text))]
    wholes = [found["digits"].partition(mark)[0] for found in models]
    usual = Counter(re.sub("[0-9]", "", whole)[:1] for whole in wholes if len(whole) > 3).most_common(1)
    lakhs, written = any(map(_LAKHS.search, wholes)), []
    for text, old, value in zip(texts.iloc[rows], numbers[rows], values, strict=True):
        own = _CELL.fullmatch(text) if np.isfinite(old) else None
        before, digits, after = form.groups() if (form := own or next(iter(models), None)) else ("", "", "")
        whole, _, fraction = digits.partition(mark)
        hundredfold = column.is_percentage and "%" in before + after
        needed = f"{abs(value) * (100 if hundredfold else 1):.{max(decimals, len(fraction)) + 2}f}".rstrip("0")
        new_whole, _, new_fraction = needed.partition(".")
        separator = re.sub("[0-9]", "", whole)[:1] if len(whole) > 3 else usual[0][0] if usual else ""
        new_fraction = new_fraction.ljust(len(fraction), "0")
        number = _with_thousands_separators(new_whole, separator, lakhs) + (mark + new_fraction if new_fraction else "")
        written.append(f"{'-' if value < 0 else ''}{before.translate(_SIGNS)}{number}{after.translate(_SIGNS)}")
    return written
