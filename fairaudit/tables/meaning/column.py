"""An interpreted column, and how to look up in it what a user typed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Bools, Floats, Ints
from fairaudit.core.compact_arrays import DictionaryEncodedArray
from fairaudit.core.errors import InputError
from fairaudit.core.messages import TranslatableLabel, TranslatableText, quoted_list, say
from fairaudit.core.notes import Note
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.reading import ColumnKind
from fairaudit.tables import hints
from fairaudit.tables.meaning.dates import date_text, read_dates
from fairaudit.tables.meaning.ranges import WrittenRange
from fairaudit.tables.numbers import number_text, read_numbers
from fairaudit.tables.text import normalise_answer_keys, normalise_texts

BLANK: str = TranslatableLabel.from_text(say("(blank)"))


@dataclass(frozen=True, eq=False)
class Column:
    """A parsed column: its distinct values (sorted numbers first, then texts), and each row's index among them."""

    name: str
    kind: ColumnKind
    stored_codes: Ints | DictionaryEncodedArray
    numbers: Floats
    text_values: pd.Index
    notes: tuple[Note, ...] = ()
    parsing_ambiguity_message: TranslatableText | None = (
        None  # why the column cannot be used until the user settles how to read it
    )
    decimal_mark: str | None = None  # the column's own conventions, where it or the user has settled them
    day_first: bool | None = None
    # The numbers that the file writes as ranges, such as “30-39”.
    range_texts: Mapping[float, tuple[str, WrittenRange]] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)  # folded text -> the label that it is read as
    is_percentage: bool = False  # whether 0.7 is shown as 70%

    @property
    def codes(self) -> Ints:
        """Return each row's index among the column's distinct values, with -1 for a blank cell."""
        return self.stored_codes[:]

    @property
    def distinct_count(self) -> int:
        """Return the number of distinct values, not counting the blank."""
        return len(self.numbers) + len(self.text_values)

    @property
    def is_ordered(self) -> bool:
        """Return whether the column holds numbers or dates."""
        return self.kind in (ColumnKind.NUMBER, ColumnKind.DATE)

    @property
    def is_tick_box(self) -> bool:
        """Return whether the column holds only blanks and one mark such as “x” or “yes”."""
        return self.distinct_count == 1 and normalise_text(self.label(0)) in hints.YES and bool((self.codes < 0).any())

    @cached_property
    def longest_text_length(self) -> int:
        """Return the length of the column's longest text value."""
        return int(self.text_values.str.len().max()) if len(self.text_values) else 0

    @cached_property
    def value_counts(self) -> Ints:
        """Return the number of rows that have each distinct value."""
        return np.bincount(self.codes + 1, minlength=self.distinct_count + 1)[1:]

    def values(self) -> Floats:
        """Return each row's number, with NaN for a blank or a word."""
        return np.concatenate([self.numbers, np.full(len(self.text_values) + 1, np.nan)])[self.codes]

    def format_number(self, number: float) -> str:
        """Return a number as text in the column's own form: a date, a percentage, a range or a plain number."""
        if number in self.range_texts and self.range_texts[number][1].lower_end != number:
            return self.range_texts[number][0]
        if self.is_percentage:
            return f"{number_text(float(f'{100 * number:.12g}'))}%"
        return date_text(number) if self.kind == ColumnKind.DATE else number_text(number)

    def label(self, code: int) -> str:
        """Return the text of the value that has this code."""
        if code < 0:
            return BLANK
        if code >= len(self.numbers):
            return str(self.text_values[code - len(self.numbers)])
        return (
            self.range_texts[number][0]
            if (number := self.numbers[code]) in self.range_texts
            else self.format_number(number)
        )

    def written_range_containing_cutoff(
        self, pay_cut: float, inclusive_above: bool = True
    ) -> tuple[str, WrittenRange] | None:
        """Return the label and the ends of a range in this column, such as “30-39”, that a cut-off would split, or
        None.
        """
        return next(
            (named for named in self.range_texts.values() if named[1].straddles_cutoff(pay_cut, inclusive_above)), None
        )

    def commonest_values(self, max_count: int) -> list[str]:
        return [self.label(code) for code in np.argsort(-self.value_counts, kind="stable")[:max_count]]

    def parse_number(self, value: object) -> float:
        """Return a number or date that a user typed, read by the column's conventions, or NaN if it is neither."""
        number = self._plain_number(value)
        if self.is_percentage and ("%" in str(value) or abs(number) > max(1, 2 * np.abs(self.numbers).max(initial=0))):
            return float(f"{number / 100:.15g}")
        return number

    def _plain_number(self, value: object) -> float:
        text = pd.Series([normalise_text(value)], dtype="str")
        if self.kind == ColumnKind.DATE and np.isfinite((dates := read_dates(text, self.day_first)).day_numbers[0]):
            if dates.ambiguous_example:
                raise InputError(
                    say("“{value}” could have the day or the month first. Write it like 2024-12-31.", value=str(value))
                )
            return float(dates.day_numbers[0])
        readings = read_numbers(text)
        if self.decimal_mark != "," or not readings.is_ambiguous[0]:
            return float(readings.values(".")[0])
        # A program writes 1.125 with a point whatever the file does, so the column's range has to tell.
        point, comma = float(readings.with_decimal_point[0]), float(readings.with_decimal_comma[0])
        if "," in str(value) or not len(self.numbers) or not self.numbers[0] <= point <= self.numbers[-1]:
            return comma
        if comma > self.numbers[-1] or comma < self.numbers[0]:
            return point
        raise InputError(
            say(
                "For “{name}”, “{value}” could be {point} or {comma}. Write it with a decimal comma, or without "
                "the point.",
                name=self.name,
                value=str(value),
                point=number_text(point),
                comma=number_text(comma),
            )
        )

    @cached_property
    def _normalised_text_values(self) -> pd.Series:
        return normalise_answer_keys(normalise_texts(self.text_values.to_series()))

    @cached_property
    def _code_lookup_cache(self) -> dict[str, int | None]:
        return {}

    def find_value_code(self, value: object) -> int | None:
        """Return the code of a value as a user typed it, or None.

        It is cached, as a page asks for it hundreds of times.
        """
        if (key := repr(value)) not in self._code_lookup_cache:
            self._code_lookup_cache[key] = self._search_for_value_code(value)
        return self._code_lookup_cache[key]

    def _search_for_value_code(self, value: object) -> int | None:
        if str(value) in self.text_values:
            return len(self.numbers) + int(self.text_values.get_loc(str(value)))
        value = self.aliases.get(normalise_text(value), value)
        for number, (label, _) in self.range_texts.items():
            if normalise_text(label) == normalise_text(value):
                return int(np.searchsorted(self.numbers, number))
        twin = {"true": "1", "false": "0", "1": "true", "0": "false"}
        for text in (normalise_text(value), twin.get(normalise_text(value), "")):
            spelt = float(read_numbers(pd.Series([text], dtype="str")).with_decimal_point[0])  # as `label` writes it
            number = (
                spelt
                if self.decimal_mark == "," and "," not in text and spelt in self.numbers
                else self.parse_number(text)
            )
            texts = [text, number_text(number)] if np.isfinite(number) else [text]
            words = self._normalised_text_values.isin(normalise_answer_keys(pd.Series(texts, dtype="str")))
            hits = np.flatnonzero(np.r_[self.numbers == number, words])
            if len(hits):
                return int(hits[0])
        return None

    def value_code_or_raise(self, value: object) -> int:
        """Return the code of a value as a user typed it, or raise `InputError` if the column lacks it."""
        code = self.find_value_code(value)
        if code is None:
            raise InputError(
                say(
                    "{value} is not a value of column “{name}”. Choose among {values}.",
                    value=quoted_list([value]),
                    name=self.name,
                    values=quoted_list(self.commonest_values(200))
                    or say("the values of another column: this one is empty"),
                )
            )
        return code

    def rows_with_values_or_raise(self, values: Iterable[object]) -> Bools:
        """Return a mask of the rows that hold any of the values, raising `InputError` for an absent value."""
        return np.isin(self.codes, [self.value_code_or_raise(value) for value in values])

    def codes_of(self, values: Iterable[object]) -> list[int]:
        """Return the codes of the given values, skipping any that the column lacks."""
        return [code for code in map(self.find_value_code, values) if code is not None]

    def rows_with_values(self, values: Iterable[object]) -> Bools:
        """Return a mask of the rows that hold any of the values. A value that the column lacks is ignored."""
        return np.isin(self.codes, self.codes_of(values))
