"""Numbers as people write them: 1,234.5 and 1.234,5, €12, 40%, (7), 7-, 65:06."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Bools, Floats

_UNIT = r"(?:US|R|A|C)?[$€£¥₹₩₽₺₪%]|USD|EUR|GBP|CHF|Fr\.|CAD|AUD|zł|Kč|kr\.?"
_EXPONENT = r"(?:[eE][+-]?[0-9]{1,3})?"


def _number_pattern(point: str, group: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{group} '’][0-9]{{3}})+|[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}"
    return rf"[+-]?(?:(?:{grouped}|[0-9]+)(?:{point}[0-9]*)?|{point}[0-9]+){_EXPONENT}"


_PLAIN = rf"[+-]?[0-9]+(?:\.[0-9]+)?{_EXPONENT}"
_DURATION = "[0-9]{1,5}(?::[0-5][0-9]){1,2}"
_WITH_POINT = _number_pattern(r"\.", ",")
_WITH_COMMA = _number_pattern(",", r"\.")


@dataclass(frozen=True)
class ValuesUnderEachDecimalMark:
    """Each text's value under a decimal point and under a decimal comma; NaN where it has none."""

    with_decimal_point: Floats
    with_decimal_comma: Floats

    @property
    def is_ambiguous(self) -> Bools:
        return (
            np.isfinite(self.with_decimal_point)
            & np.isfinite(self.with_decimal_comma)
            & (self.with_decimal_point != self.with_decimal_comma)
        )

    @property
    def unambiguous_decimal_separators(self) -> set[str]:
        """Return the decimal marks for which there is some text that can be read only with that mark."""
        point, comma = np.isfinite(self.with_decimal_point), np.isfinite(self.with_decimal_comma)
        return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}

    def values(self, decimal: str) -> Floats:
        first, second = (
            (self.with_decimal_comma, self.with_decimal_point)
            if decimal == ","
            else (self.with_decimal_point, self.with_decimal_comma)
        )
        return np.where(np.isfinite(first), first, second)


def _without_units(texts: pd.Series) -> pd.Series:
    """Take units off, and move every kind of minus sign to the front."""
    texts = texts.str.replace("[−–—]", "-", regex=True).str.removeprefix("'")  # a spreadsheet's mark of a text
    texts = texts.str.replace(rf"^([-+(]?) ?(?:{_UNIT}) ?| ?(?:{_UNIT})(\)?)$", r"\1\2", regex=True)
    if (whole := texts.str.contains("[0-9][.,]--?$")).any():  # a dash for no cents
        texts = texts.mask(whole, texts.str.rstrip("-") + "00")
    return texts.str.replace(r"^\((.*)\)$|^(.*[0-9])-$", r"-\1\2", regex=True)


def _parse_matching_numbers(texts: pd.Series, pattern: str, drop: str) -> Floats:
    values = np.full(len(texts), np.nan)
    fits = texts.str.fullmatch(pattern).to_numpy(bool)
    digits = texts[fits].str.replace(f"[{drop} '’+]", "", regex=True).str.replace(",", ".", regex=False)
    values[fits] = digits.astype("float64[pyarrow]").to_numpy(float)
    return np.where(np.isfinite(values), values + 0.0, np.nan)


def _parse_durations(texts: pd.Series) -> Floats:
    """Return texts such as 65:06 and 7:30:00 as hours, with NaN for any other text."""
    hours, timed = np.full(len(texts), np.nan), texts.str.fullmatch(_DURATION).to_numpy(bool)
    if timed.any():
        parts = texts[timed].str.split(":", expand=True).astype(float).fillna(0).to_numpy()
        hours[timed] = (parts @ 60.0 ** -np.arange(parts.shape[1])).round(6)
    return hours


def read_numbers(texts: pd.Series) -> ValuesUnderEachDecimalMark:
    """Return the values of trimmed texts, read both with a decimal point and with a decimal comma."""
    if texts.str.fullmatch("-?[0-9]{1,15}").all():  # the commonest case, and much the quickest
        whole = texts.astype("float64[pyarrow]").to_numpy(float) + 0.0
        return ValuesUnderEachDecimalMark(whole, whole.copy())
    if not texts.str.contains("[0-9]").any():
        return ValuesUnderEachDecimalMark(*np.full((2, len(texts)), np.nan))
    if not texts.str.fullmatch(_PLAIN).all():
        texts = _without_units(texts)
    hours = _parse_durations(texts)
    return ValuesUnderEachDecimalMark(
        *(np.fmax(_parse_matching_numbers(texts, *form), hours) for form in ((_WITH_POINT, ","), (_WITH_COMMA, ".")))
    )


def as_double_precision(cells: pd.Series) -> pd.Series:
    """Return single-precision numbers as the doubles that they print as: 0.7, not 0.699999988.

    Other columns are unchanged.
    """
    if cells.dtype.kind != "f" or getattr(cells.dtype, "itemsize", 8) >= 8:
        return cells
    codes, distinct = pd.factorize(cells.to_numpy(np.float32, na_value=np.nan), use_na_sentinel=False)
    return pd.Series(distinct.astype(str).astype(float)[codes], cells.index)


def currency_signs_in(texts: pd.Series) -> list[str]:
    return [sign for sign in "$€£¥₹" if texts.str.contains(sign, regex=False).any()]


def number_text(value: float) -> str:
    """Return the shortest plain spelling of a number: 40, not 40.0."""
    return str(int(value)) if float(value).is_integer() and abs(value) < 1e16 else repr(float(value))


def as_texts(cells: pd.Series) -> pd.Series:
    """Return cells of any dtype as text, with 7.0 as 7. A blank stays missing."""
    return (cells.map(number_text, na_action="ignore") if cells.dtype.kind == "f" else cells).astype("str")
