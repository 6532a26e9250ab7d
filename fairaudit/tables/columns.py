"""What a column's cells mean: numbers, dates or categories, with different spellings of one value joined."""

import difflib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairaudit.arrays import Floats, Ints
from fairaudit.errors import InputError, quoted
from fairaudit.notes import Code
from fairaudit.tables import hints
from fairaudit.tables.column import Column, Kind
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.dates import read_dates
from fairaudit.tables.numbers import currencies, number_text, read_numbers, widened
from fairaudit.tables.source import Source
from fairaudit.tables.text import fold, folded, trimmed, unique_names, word_keys

_CODE = r"0[0-9]{2,}|[0-9]{16,}"  # 00501, or an account number too long for a float


@dataclass(frozen=True)
class _Reading:
    """Each distinct text's number, under the conventions that the column showed."""

    kind: Kind
    values: Floats
    doubt: str | None = None
    decimal: str | None = None
    day_first: bool | None = None


def _mostly(values: Floats, keys: pd.Series, counts: Ints) -> bool:
    """Whether the readable cells make a column numeric, with a few words such as “Exempt” among them."""
    readable = np.isfinite(values)
    words = ~readable & ~keys.isin(hints.NO_VALUE | {""}).to_numpy()
    few_words = keys[words].nunique() <= min(10, readable.sum() // 3)
    return bool(readable.any() and (few_words or counts[readable].sum() >= 9 * counts[words].sum()))


def _as_numbers(name: str, texts: pd.Series, source: Source) -> _Reading:
    readings = read_numbers(texts)
    evidence = readings.evidence
    decimal = source.decimal
    if evidence and not source.decimal_stated:
        decimal = evidence.pop() if len(evidence) == 1 else None
    doubt = None
    if decimal is None and readings.ambiguous.any():
        first = int(readings.ambiguous.argmax())
        doubt = (
            f"In column “{name}”, “{texts.iloc[first]}” could be {number_text(readings.point[first])} or "
            f"{number_text(readings.comma[first])}. Choose the decimal mark on the Data page, or with --decimal."
        )
    return _Reading(Kind.NUMBER, readings.values(decimal or "."), doubt, decimal=decimal)


def _as_dates(name: str, keys: pd.Series, source: Source) -> _Reading:
    dates = read_dates(keys, source.day_first)
    doubt = dates.ambiguous and (
        f"In column “{name}”, “{dates.ambiguous}” could have the day or the month first. "
        "Choose the order of dates on the Data page, or with --day-first or --month-first."
    )
    return _Reading(Kind.DATE, dates.days, doubt, day_first=dates.day_first)


def _interpret(
    name: str, labels: pd.Series, keys: pd.Series, counts: Ints, kind: Kind | None, source: Source
) -> _Reading:
    none = np.full(len(keys), np.nan)
    if kind in (Kind.CATEGORY, Kind.EXACT_TEXT) or (kind is None and keys.str.fullmatch(_CODE).any()):
        return _Reading(kind or Kind.CATEGORY, none)
    if kind != Kind.DATE:
        texts = labels if labels.str.isascii().all() else labels.str.normalize("NFKC")
        numbers = _as_numbers(name, texts, source)
        if kind == Kind.NUMBER or _mostly(numbers.values, keys, counts):
            return numbers
    dates = _as_dates(name, keys, source)
    if kind == Kind.DATE and np.isnan(dates.values).all():  # a spreadsheet's serial numbers
        days = np.floor(read_numbers(keys).values("."))
        return _Reading(Kind.DATE, np.where(np.abs(days) > 2e6, np.nan, days))
    return dates if kind == Kind.DATE or _mostly(dates.values, keys, counts) else _Reading(Kind.CATEGORY, none)


def read_column(name: str, cells: pd.Series, kind: Kind | None, source: Source) -> Column:
    """Interpret a column of any dtype. `kind` overrides the guess, which is from the cells alone."""
    no_words = pd.Index([], dtype="str")
    cells = widened(cells)
    if cells.dtype.kind in "iuf" and kind in (None, Kind.NUMBER) and not (cells.abs() > 2**53).any():
        values = cells.to_numpy(float, na_value=np.nan)
        codes, numbers = pd.factorize(np.where(np.isfinite(values), values + 0.0, np.nan), sort=True)
        return Column(name, Kind.NUMBER if len(numbers) else Kind.EMPTY, codes.astype(np.int32), numbers, no_words)
    if cells.dtype.kind == "f":
        cells = cells.map(number_text, na_action="ignore")
    written_codes, written = pd.factorize(cells.astype("str"), use_na_sentinel=False)
    counts = np.bincount(written_codes, minlength=len(written))
    labels = trimmed(pd.Series(written, dtype="str").fillna(""))
    keys = labels if kind == Kind.EXACT_TEXT else folded(labels)
    reading = _interpret(name, labels, keys, counts, kind, source)
    kind, values = reading.kind, reading.values

    notes = []
    blank = (keys == "").to_numpy()
    if kind in (Kind.NUMBER, Kind.DATE) and (markers := keys.isin(hints.NO_VALUE).to_numpy()).any():
        blank = blank | markers
        notes.append(Code.READ_AS_BLANK(column=name, values=labels[markers], cells=counts[markers].sum()))
    is_word = np.isnan(values) & ~blank
    spellings = pd.DataFrame({"key": keys, "label": labels, "count": counts})[is_word]
    if kind != Kind.EXACT_TEXT:
        spellings["key"] = word_keys(spellings["key"])
    word_codes, distinct = pd.factorize(spellings["key"], sort=True)
    if len(distinct) < len(spellings):
        spellings = spellings.groupby(["key", "label"], as_index=False).sum()
        joined = spellings[spellings["key"].duplicated(keep=False)]
        if len(joined):
            example = joined["label"][joined["key"] == joined["key"].iloc[0]]
            notes.append(Code.SPELLINGS_JOINED(column=name, values=example))
    spellings = spellings.sort_values(["key", "count", "label"], ascending=[True, False, True])
    words = pd.Index(spellings.drop_duplicates("key")["label"], dtype="str")
    if kind in (Kind.NUMBER, Kind.DATE) and len(words):
        notes.append(Code.WORDS_AMONG_NUMBERS(column=name, kind=kind, values=words, cells=counts[is_word].sum()))
    if kind == Kind.NUMBER and len(signs := currencies(labels)) > 1:
        notes.append(Code.MIXED_CURRENCIES(column=name, signs=signs))

    codes, numbers = pd.factorize(values, sort=True)
    codes[is_word] = len(numbers) + word_codes
    kind = Kind.EMPTY if blank.all() else kind
    codes = codes.astype(np.int32)[written_codes]
    return Column(name, kind, codes, numbers, words, tuple(notes), reading.doubt, reading.decimal, reading.day_first)


class Columns:
    """A table's columns by name, each interpreted when it is first needed."""

    def __init__(
        self, dataset: Dataset, kinds: Mapping[str, str] | None = None, whole: "Columns | None" = None
    ) -> None:
        """If `dataset` is some rows of `whole`, the other rows may settle how its numbers and dates are written."""
        self.dataset, self.table, self._whole = dataset, dataset.table, whole
        self.names = unique_names(self.table.columns)
        self._positions = {name: position for position, name in enumerate(self.names)}
        self.kinds = {self.resolve(name): Kind(kind) for name, kind in (kinds or {}).items()}
        self._read: dict[str, Column] = {}

    def resolve(self, name: Hashable) -> str:
        """The table's own name for a column, whatever the case and spacing it was asked for in."""
        if str(name) in self._positions:
            return str(name)
        matches = [known for known in self.names if fold(known) == fold(name)]
        if len(matches) == 1:
            return matches[0]
        near = matches or difflib.get_close_matches(str(name), self.names, n=3)
        hint = f"Did you mean {quoted(near)}?" if near else f"Its columns are {quoted(self.names, 15)}."
        raise InputError(f"The table has no column {quoted([name])}. {hint}")

    def position(self, name: str) -> int:
        return self._positions[self.resolve(name)]

    def cells(self, name: str) -> pd.Series:
        return self.table.iloc[:, self.position(name)]

    def __getitem__(self, name: str) -> Column:
        name = self.resolve(name)
        if name not in self._read:
            source = self.dataset.source_of(name)
            column = read_column(name, self.cells(name), self.kinds.get(name), source)
            if column.doubt and self._whole is not None:
                settled = replace(source, decimal=self._whole[name].decimal, day_first=self._whole[name].day_first)
                column = read_column(name, self.cells(name), self.kinds.get(name), settled)
            self._read[name] = column
        return self._read[name]

    def of_rows(self, positions: Ints) -> "Columns":
        """Some rows, read afresh, as a file of only those rows would be."""
        return Columns(self.dataset.with_table(self.table.iloc[positions]), self.kinds, self)

    def read_as(self, name: str, kind: Kind) -> Column:
        column = self.usable(name)
        return column if column.kind == kind else Columns(self.dataset, {name: kind}, self._whole).usable(name)

    def usable(self, name: str) -> Column:
        """The column, unless the user must first say how to read it."""
        column = self[name]
        if column.doubt:
            raise InputError(column.doubt)
        return column
