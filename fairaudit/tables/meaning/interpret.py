"""What a column's cells mean: numbers, dates or categories, with different spellings of one value joined."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Floats, Ints
from fairaudit.core.compact_arrays import DictionaryEncodedArray
from fairaudit.core.messages import ColumnHeading, TranslatableText, say
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.reading import ColumnKind
from fairaudit.tables import hints
from fairaudit.tables.cells import distinct_values_and_indexer, is_categorical
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.dates import read_dates
from fairaudit.tables.meaning.ranges import WrittenRange, parse_written_ranges, words_name_the_same_unit
from fairaudit.tables.numbers import (
    ValuesUnderEachDecimalMark,
    as_double_precision,
    as_texts,
    currency_signs_in,
    number_text,
    read_numbers,
)
from fairaudit.tables.source import Source
from fairaudit.tables.text import normalise_answer_keys, normalise_texts, trim_texts

_CODE = r"0[0-9]{2,}|[0-9]{16,}"  # 00501, or an account number too long for a float


@dataclass(frozen=True)
class _ParsedValues:
    """The number that each distinct text of a column stands for, with the decimal mark and date order that were
    inferred.
    """

    kind: ColumnKind
    values: Floats
    ambiguity_message: TranslatableText | None = None
    decimal: str | None = None
    day_first: bool | None = None
    written_ranges: dict[str, WrittenRange] = field(default_factory=dict)  # by folded text


def _most_cells_can_be_parsed(values: Floats, keys: pd.Series, counts: Ints) -> bool:
    """Return whether enough cells are readable to make a column numeric, allowing a few words such as “Exempt”."""
    readable = np.isfinite(values)
    words = ~readable & ~keys.isin(hints.NO_VALUE | {""}).to_numpy()
    few_words = keys[words].nunique() <= min(10, readable.sum() // 3)
    return bool(readable.any() and (few_words or counts[readable].sum() >= 9 * counts[words].sum()))


def _parse_as_numbers(name: str, texts: pd.Series, source: Source) -> _ParsedValues:
    readings = read_numbers(texts)
    if name in source.typed:  # a cell that is a number in its workbook is never parsed again
        typed = texts.isin(source.typed[name]).to_numpy()
        readings = ValuesUnderEachDecimalMark(
            readings.with_decimal_point, np.where(typed, readings.with_decimal_comma, readings.with_decimal_point)
        )
        source = source if source.decimal_stated else replace(source, decimal=None)
    evidence = readings.unambiguous_decimal_separators
    decimal = source.decimal
    if evidence and not source.decimal_stated:
        decimal = evidence.pop() if len(evidence) == 1 else None
    doubt = None
    if decimal is None and readings.is_ambiguous.any():
        first = int(readings.is_ambiguous.argmax())
        doubt = say(
            "In column “{column}”, “{value}” could be {one} or {other}. Say which with {--decimal}.",
            column=ColumnHeading(name),
            value=texts.iloc[first],
            one=number_text(readings.with_decimal_point[first]),
            other=number_text(readings.with_decimal_comma[first]),
        )
    return _ParsedValues(ColumnKind.NUMBER, readings.values(decimal or "."), doubt, decimal=decimal)


def _parse_as_dates(name: str, keys: pd.Series, source: Source) -> _ParsedValues:
    dates = read_dates(keys, source.day_first)
    doubt = None
    if dates.ambiguous_example:
        doubt = say(
            "In column “{column}”, “{value}” could have the day or the month first. "
            "Say which with {--day-first or --month-first}.",
            column=ColumnHeading(name),
            value=dates.ambiguous_example,
        )
    return _ParsedValues(ColumnKind.DATE, dates.day_numbers, doubt, day_first=dates.day_first)


def _also_parse_ranges_and_units(numbers: _ParsedValues, name: str, keys: pd.Series, source: Source) -> _ParsedValues:
    """Return the parsed values extended to ranges (“30-39”), amounts with units (“6 years”) and labelled points of a
    scale.
    """
    spans = parse_written_ranges(keys[np.isnan(numbers.values)], numbers.decimal or ".")
    units = [span.unit for span in spans.values()]
    if not all(words_name_the_same_unit(max(units), unit) for unit in units):
        return numbers
    spans |= {
        normalise_text(label): WrittenRange(number, number) for label, number in source.scales.get(name, {}).items()
    }
    if not spans:
        return numbers
    placed = keys.map({key: span.sort_value for key, span in spans.items()}).to_numpy(float, na_value=np.nan)
    return replace(numbers, values=np.where(np.isnan(placed), numbers.values, placed), written_ranges=spans)


def _are_zero_padded_codes(keys: pd.Series, counts: Ints) -> bool:
    """Return whether a column's digits are codes with leading zeros, such as 00501, and not numbers."""
    coded, filled = keys.str.fullmatch(_CODE).to_numpy(bool), (keys != "").to_numpy()
    are_many = counts[coded].sum() > max(1, counts.sum() / 100)
    return bool(coded.any() and (are_many or keys[filled].str.len().nunique() == 1))


def _parse_by_best_kind(
    name: str, labels: pd.Series, keys: pd.Series, counts: Ints, kind: ColumnKind | None, source: Source
) -> _ParsedValues:
    none = np.full(len(keys), np.nan)
    if kind in (ColumnKind.CATEGORY, ColumnKind.EXACT_TEXT) or (kind is None and _are_zero_padded_codes(keys, counts)):
        return _ParsedValues(kind or ColumnKind.CATEGORY, none)
    if kind != ColumnKind.DATE:
        texts = labels if labels.str.isascii().all() else labels.str.normalize("NFKC")
        numbers = _also_parse_ranges_and_units(_parse_as_numbers(name, texts, source), name, keys, source)
        if kind == ColumnKind.NUMBER or _most_cells_can_be_parsed(numbers.values, keys, counts):
            return numbers
    dates = _parse_as_dates(name, keys, source)
    if kind == ColumnKind.DATE and np.isnan(dates.values).all():  # a spreadsheet's serial numbers
        days = np.floor(read_numbers(keys).values("."))
        return _ParsedValues(ColumnKind.DATE, np.where(np.abs(days) > 2e6, np.nan, days))
    return (
        dates
        if kind == ColumnKind.DATE or _most_cells_can_be_parsed(dates.values, keys, counts)
        else _ParsedValues(ColumnKind.CATEGORY, none)
    )


def read_column(name: str, cells: pd.Series, kind: ColumnKind | None, source: Source) -> Column:
    """Interpret a column of any dtype. `kind` overrides the guess, which is from the cells alone."""
    if not is_categorical(cells):
        return _interpret_cells(name, cells, None, kind, source)
    values, places = distinct_values_and_indexer(cells)
    times = np.roll(np.bincount(places + np.int32(1), minlength=len(cells.cat.categories) + 1), -1)[: len(values)]
    column = _interpret_cells(name, values[times > 0], times[times > 0], kind, source)
    codes = np.full(len(values), -1, np.int32)
    codes[times > 0] = column.codes
    return replace(column, stored_codes=DictionaryEncodedArray(places, codes))


def _interpret_cells(
    name: str, cells: pd.Series, times: Ints | None, kind: ColumnKind | None, source: Source
) -> Column:
    """Return the column parsed as numbers, dates or categories.

    `times` says how often each cell occurs, if not once.
    """
    no_words = pd.Index([], dtype="str")
    cells = as_double_precision(cells)
    if cells.dtype.kind in "iuf" and kind in (None, ColumnKind.NUMBER) and not (cells.abs() > 2**53).any():
        values = cells.to_numpy(float, na_value=np.nan)
        codes, numbers = pd.factorize(np.where(np.isfinite(values), values + 0.0, np.nan), sort=True)
        return Column(
            name, ColumnKind.NUMBER if len(numbers) else ColumnKind.EMPTY, codes.astype(np.int32), numbers, no_words
        )
    written_codes, written = pd.factorize(as_texts(cells), use_na_sentinel=False)
    counts = np.bincount(written_codes, times, len(written)).astype(np.int64)
    labels = trim_texts(pd.Series(written, dtype="str").fillna(""))
    keys = labels if kind == ColumnKind.EXACT_TEXT else normalise_texts(labels)
    reading = _parse_by_best_kind(name, labels, keys, counts, kind, source)
    kind, values = reading.kind, reading.values

    notes = []
    blank = (keys == "").to_numpy()
    if kind in (ColumnKind.NUMBER, ColumnKind.DATE) and (markers := keys.isin(hints.NO_VALUE).to_numpy()).any():
        blank = blank | markers
        notes.append(NoteTemplate.READ_AS_BLANK(column=name, values=labels[markers], cells=counts[markers].sum()))
    is_word = np.isnan(values) & ~blank
    spellings = pd.DataFrame({"key": keys, "label": labels, "count": counts})[is_word]
    if kind != ColumnKind.EXACT_TEXT:
        spellings["key"] = normalise_answer_keys(spellings["key"])
    word_codes, different = pd.factorize(spellings["key"], sort=True)
    if len(different) < len(spellings):
        spellings = spellings.groupby(["key", "label"], as_index=False).sum()
        joined = spellings[spellings["key"].duplicated(keep=False)]
        if len(joined):
            example = joined["label"][joined["key"] == joined["key"].iloc[0]]
            notes.append(NoteTemplate.SPELLINGS_JOINED(column=name, values=example))
    spellings = spellings.sort_values(["key", "count", "label"], ascending=[True, False, True])
    words = pd.Index(spellings.drop_duplicates("key")["label"], dtype="str")
    if kind in (ColumnKind.NUMBER, ColumnKind.DATE) and len(words):
        notes.append(
            NoteTemplate.WORDS_AMONG_NUMBERS(column=name, kind=kind, values=words, cells=counts[is_word].sum())
        )
    if kind == ColumnKind.NUMBER and len(signs := currency_signs_in(labels)) > 1:
        notes.append(NoteTemplate.MIXED_CURRENCIES(column=name, signs=signs))

    codes, numbers = pd.factorize(values, sort=True)
    codes[is_word] = len(numbers) + word_codes
    kind = ColumnKind.EMPTY if blank.all() else kind
    codes = codes.astype(np.int32)[written_codes]
    column = Column(
        name, kind, codes, numbers, words, tuple(notes), reading.ambiguity_message, reading.decimal, reading.day_first
    )
    column = replace(column, is_percentage=kind == ColumnKind.NUMBER and name in source.percentages)
    return _with_range_labels(column, reading, labels, keys, counts)


def _with_range_labels(
    column: Column, reading: _ParsedValues, labels: pd.Series, keys: pd.Series, counts: Ints
) -> Column:
    """Return the column with each range or worded amount, such as “30-39”, labelled by its commonest spelling."""
    spans: dict[float, tuple[str, WrittenRange]] = {}
    aliases = {}
    for place in np.lexsort((labels, -counts)) if reading.written_ranges else ():
        if (span := reading.written_ranges.get(keys[place])) is not None:
            aliases[keys[place]] = spans.setdefault(span.sort_value, (labels[place], span))[0]
    ranges = [label for label, span in spans.values() if span.lower_end < span.upper_end]
    notes = [NoteTemplate.RANGES_ORDERED(column=column.name, values=ranges)] if ranges else []
    return replace(column, range_texts=spans, aliases=aliases, notes=(*column.notes, *notes))
