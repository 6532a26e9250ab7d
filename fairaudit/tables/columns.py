"""What a column's cells mean: numbers, dates or categories, with different spellings of one value joined."""

import difflib
import unicodedata
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairaudit.arrays import Bools, Floats, Ints
from fairaudit.errors import InputError, counted, quoted
from fairaudit.tables.dates import date_text, read_dates
from fairaudit.tables.format import Format
from fairaudit.tables.numbers import currencies, number_text, read_numbers

KINDS = ("number", "date", "category", "exact text")
BLANK = "(blank)"
NO_VALUE = frozenset(
    {"?", "-", "--", ".", "na", "n/a", "n.a.", "nan", "null", "inf", "-inf", "infinity", "-infinity"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
_SPACE = "[\\s\x00\u00a0\u202f\u2007\u2009\u200b\ufeff\u3000]+"
_CODE = r"0[0-9]{2,}|[0-9]{16,}"  # 00501, or an account number too long for a float


def trimmed(texts: pd.Series) -> pd.Series:
    """Texts without stray or doubled spaces, and with accents in one form."""
    texts = texts.str.replace(_SPACE, " ", regex=True).str.strip()
    return texts if texts.str.isascii().all() else texts.str.normalize("NFC")


def folded(texts: pd.Series) -> pd.Series:
    """Trimmed texts in the form in which `Yes`, `YES` and `Ｙｅｓ` are equal."""
    return texts.str.lower() if texts.str.isascii().all() else texts.str.normalize("NFKC").str.casefold()


def _word_keys(keys: pd.Series) -> pd.Series:
    """Folded words without a closing full stop, so that `Yes.` is `Yes`."""
    return keys.str.replace(r"([^.])\.$", r"\1", regex=True)


def fold(text: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(text)).split()).casefold()


def unique_names(header: Iterable[object]) -> list[str]:
    """Name every column: a blank header becomes “Column 3”, a repeated one “age (2)”."""
    written = trimmed(pd.Series([str(cell) for cell in header], dtype="str")).tolist()
    names: dict[str, None] = {}
    for position, cell in enumerate(written, start=1):
        name = stem = cell or f"Column {position}"
        copy = 1
        while name in names or (name != cell and name in written):
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
    return list(names)


@dataclass(frozen=True, eq=False)
class Column:
    """A column's distinct values (its numbers in order, then its words) and each row's place among them."""

    name: str
    kind: str  # one of KINDS, or "empty"
    codes: Ints  # -1 for a blank cell
    numbers: Floats
    words: pd.Index
    notes: tuple[str, ...] = ()
    doubt: str | None = None  # why the column cannot be used until the user settles how to read it

    @property
    def levels(self) -> int:
        return len(self.numbers) + len(self.words)

    @property
    def ordered(self) -> bool:
        return self.kind in ("number", "date")

    def counts(self) -> Ints:
        return np.bincount(self.codes[self.codes >= 0], minlength=self.levels)

    def values(self) -> Floats:
        """Each row's number; NaN for a blank or a word."""
        return np.concatenate([self.numbers, np.full(len(self.words) + 1, np.nan)])[self.codes]

    def spell(self, number: float) -> str:
        return date_text(number) if self.kind == "date" else number_text(number)

    def label(self, code: int) -> str:
        if code < 0:
            return BLANK
        return self.spell(self.numbers[code]) if code < len(self.numbers) else self.words[code - len(self.numbers)]

    def commonest(self, most: int) -> list[str]:
        return [self.label(code) for code in np.argsort(-self.counts(), kind="stable")[:most]]

    def number(self, value: object) -> float:
        """A number or date as a user typed it; NaN if it is neither."""
        text = pd.Series([fold(value)], dtype="str")
        days = read_dates(text, True).days[0] if self.kind == "date" else np.nan
        return float(days if np.isfinite(days) else read_numbers(text).values(".")[0])

    def find(self, value: object) -> int | None:
        """The code of a value as a user typed it."""
        if str(value) in self.words:
            return len(self.numbers) + int(self.words.get_loc(str(value)))
        twin = {"true": "1", "false": "0", "1": "true", "0": "false"}
        for text in (fold(value), twin.get(fold(value), "")):
            number = self.number(text)
            texts = [text, number_text(number)] if np.isfinite(number) else [text]
            words = _word_keys(folded(self.words.to_series())).isin(_word_keys(pd.Series(texts, dtype="str")))
            hits = np.flatnonzero(np.r_[self.numbers == number, words])
            if len(hits):
                return int(hits[0])
        return None

    def require(self, value: object) -> int:
        code = self.find(value)
        if code is None:
            raise InputError(
                f"{quoted([value])} is not a value of column “{self.name}”. "
                f"Choose among {quoted(self.commonest(200)) or 'the values of another column: this one is empty'}."
            )
        return code

    def holds(self, values: Iterable[object]) -> Bools:
        """The rows that hold any of the values; one that the column lacks is an error."""
        return np.isin(self.codes, [self.require(value) for value in values])


def _mostly(values: Floats, keys: pd.Series, counts: Ints) -> bool:
    """Whether the readable cells make a column numeric, with a few words such as “Exempt” among them."""
    readable = np.isfinite(values)
    words = ~readable & ~keys.isin(NO_VALUE | {""}).to_numpy()
    few_words = keys[words].nunique() <= min(10, readable.sum() // 3)
    return bool(readable.any() and (few_words or counts[readable].sum() >= 9 * counts[words].sum()))


def _as_numbers(name: str, texts: pd.Series, source: Format) -> tuple[Floats, str | None]:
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
    return readings.values(decimal or "."), doubt


def _as_dates(name: str, keys: pd.Series, source: Format) -> tuple[Floats, str | None]:
    dates = read_dates(keys, source.day_first)
    return dates.days, dates.ambiguous and (
        f"In column “{name}”, “{dates.ambiguous}” could have the day or the month first. "
        "Choose the order of dates on the Data page, or with --day-first or --month-first."
    )


def _interpret(
    name: str, labels: pd.Series, keys: pd.Series, counts: Ints, kind: str | None, source: Format
) -> tuple[str, Floats, str | None]:
    """The column's kind, each distinct text's number, and any doubt about those numbers."""
    none = np.full(len(keys), np.nan)
    if kind in ("category", "exact text") or (kind is None and keys.str.fullmatch(_CODE).any()):
        return kind or "category", none, None
    if kind != "date":
        texts = labels if labels.str.isascii().all() else labels.str.normalize("NFKC")
        values, doubt = _as_numbers(name, texts, source)
        if kind == "number" or _mostly(values, keys, counts):
            return "number", values, doubt
    values, doubt = _as_dates(name, keys, source)
    if kind == "date" and np.isnan(values).all():  # a spreadsheet's serial numbers
        values = np.floor(read_numbers(keys).values("."))
        values[np.abs(values) > 2e6] = np.nan
    return ("date", values, doubt) if kind == "date" or _mostly(values, keys, counts) else ("category", none, None)


def read_column(name: str, cells: pd.Series, kind: str | None, source: Format) -> Column:
    """Interpret a column of any dtype. `kind` overrides the guess."""
    no_words = pd.Index([], dtype="str")
    if cells.dtype.kind in "iuf" and kind in (None, "number") and not (cells.abs() > 2**53).any():
        values = cells.to_numpy(float, na_value=np.nan)
        codes, numbers = pd.factorize(np.where(np.isfinite(values), values + 0.0, np.nan), sort=True)
        return Column(name, "number" if len(numbers) else "empty", codes.astype(np.int32), numbers, no_words)
    if cells.dtype.kind == "f":
        cells = cells.map(number_text, na_action="ignore")
    written_codes, written = pd.factorize(cells.astype("str"), use_na_sentinel=False)
    counts = np.bincount(written_codes, minlength=len(written))
    labels = trimmed(pd.Series(written, dtype="str").fillna(""))
    keys = labels if kind == "exact text" else folded(labels)
    kind, values, doubt = _interpret(name, labels, keys, counts, kind, source)

    notes = []
    blank = (keys == "").to_numpy()
    if kind in ("number", "date") and (markers := keys.isin(NO_VALUE).to_numpy()).any():
        blank = blank | markers
        cells_marked = counted(int(counts[markers].sum()), "cell")
        notes.append(f"In “{name}”, {quoted(labels[markers])} ({cells_marked}) is read as blank.")
    is_word = np.isnan(values) & ~blank
    spellings = pd.DataFrame({"key": keys, "label": labels, "count": counts})[is_word]
    if kind != "exact text":
        spellings["key"] = _word_keys(spellings["key"])
    word_codes, word_keys = pd.factorize(spellings["key"], sort=True)
    if len(word_keys) < len(spellings):
        spellings = spellings.groupby(["key", "label"], as_index=False).sum()
        joined = spellings[spellings["key"].duplicated(keep=False)]
        if len(joined):
            example = joined["label"][joined["key"] == joined["key"].iloc[0]]
            notes.append(f"In “{name}”, spellings such as {quoted(example)} are read as one value.")
    spellings = spellings.sort_values(["key", "count", "label"], ascending=[True, False, True])
    words = pd.Index(spellings.drop_duplicates("key")["label"], dtype="str")
    if kind in ("number", "date") and len(words):
        cells_worded = counted(int(counts[is_word].sum()), "cell")
        notes.append(
            f"“{name}” holds {kind}s and also {quoted(words, 4)} ({cells_worded}): each word is its own value."
        )
    if kind == "number" and len(signs := currencies(labels)) > 1:
        notes.append(f"“{name}” mixes the currencies {quoted(signs)}; the amounts are not converted.")

    codes, numbers = pd.factorize(values, sort=True)
    codes[is_word] = len(numbers) + word_codes
    kind = "empty" if blank.all() else kind
    return Column(name, kind, codes.astype(np.int32)[written_codes], numbers, words, tuple(notes), doubt)


class Columns:
    """A table's columns by name, each interpreted when it is first needed."""

    def __init__(self, table: pd.DataFrame, kinds: Mapping[str, str] | None = None) -> None:
        self.table = table
        self.source = Format.of(table)
        self.names = unique_names(table.columns)
        self._positions = {name: position for position, name in enumerate(self.names)}
        self.kinds = {self.resolve(name): kind for name, kind in (kinds or {}).items()}
        self._read: dict[str, Column] = {}

    def resolve(self, name: Hashable) -> str:
        """The table's own name for a column, whatever the case and spacing it was asked for in."""
        if str(name) in self._positions:
            return str(name)
        matches = [own for own in self.names if fold(own) == fold(name)]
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
            self._read[name] = read_column(name, self.cells(name), self.kinds.get(name), self.source)
        return self._read[name]

    def usable(self, name: str) -> Column:
        """The column, unless the user must first say how to read it."""
        column = self[name]
        if column.doubt:
            raise InputError(column.doubt)
        return column
