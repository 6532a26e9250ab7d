"""A table's columns by name, parsed and with the user's data corrections applied."""

import difflib
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Floats, Ints
from fairaudit.core.errors import InputError
from fairaudit.core.limits import MAX_LETTERS, MOST_SEARCHED_COLUMNS
from fairaudit.core.messages import quoted_list, say
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.corrections import ALL, DataCorrections
from fairaudit.spec.reading import ColumnKind
from fairaudit.tables.cells import take_table_rows
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning import apply_corrections
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.interpret import read_column
from fairaudit.tables.meaning.synonyms import merge_synonymous_categories
from fairaudit.tables.text import split_heading_into_words, unique_names


class Columns:
    """A table's columns by name. Each is parsed, with the user's data corrections applied, when it is first needed."""

    def __init__(
        self, dataset: Dataset, corrections: DataCorrections | None = None, full_table: "Columns | None" = None
    ) -> None:
        """Index a dataset's columns. If it is part of a `full_table`, that may settle number and date formats."""
        self.dataset, self.table, self._full_table = dataset, dataset.table, full_table
        self.names = unique_names(self.table.columns)
        self.searched = self.names[:MOST_SEARCHED_COLUMNS]
        self._positions = {name: position for position, name in enumerate(self.names)}
        self.corrections = (corrections or DataCorrections()).only_data_corrections.with_columns_renamed(
            self.resolve_name
        )
        self._read: dict[str, Column] = {}

    def with_data_corrections(self, corrections: DataCorrections) -> "Columns":
        """Return the same table's columns under other data corrections, reusing the parsed columns that those do not
        affect.
        """
        other = Columns(self.dataset, corrections, self._full_table)
        alike = (
            name
            for name in self._read
            if self.corrections.cache_key_for_column(name) == other.corrections.cache_key_for_column(name)
        )
        other._read = {name: self._read[name] for name in alike if name not in other.corrections.derived_columns}
        return other

    def resolve_name(self, name: Hashable) -> str:
        """Return the table's own name for a column, whatever the case and spacing it was asked for in."""
        if str(name) in self._positions:
            return str(name)
        matches = [known for known in self.names if normalise_text(known) == normalise_text(name)]
        if len(matches) == 1:
            return matches[0]
        near = matches or difflib.get_close_matches(str(name), self.names, n=3)
        hint = (
            say("Did you mean {columns}?", columns=quoted_list(near))
            if near
            else say("Its columns are {columns}.", columns=quoted_list(self.names, 15))
        )
        raise InputError(say("The table has no column {value}. {hint}", value=quoted_list([name]), hint=hint))

    def find_by_heading_words(self, words: Sequence[str]) -> list[str]:
        """Return the columns whose heading has one of these words, in the order of the words."""
        parts = {name: f" {' '.join(split_heading_into_words(name))} " for name in self.names}
        return [name for word in words for name in self.names if f" {word} " in parts[name]]

    def unused_name(self, name: str) -> str:
        """Return `name`, or a numbered form of it if the table already has such a column."""
        taken = set(map(normalise_text, self.names))
        names = (f"{name} ({copy})" if copy > 1 else name for copy in range(1, len(taken) + 2))
        return next(one for one in names if normalise_text(one) not in taken)

    def position(self, name: str) -> int:
        return self._positions[self.resolve_name(name)]

    def raw_cells(self, name: str) -> pd.Series:
        return self.table.iloc[:, self.position(name)]

    def __getitem__(self, name: str) -> Column:
        """Return the named column, parsed and with the user's data corrections applied.

        If a correction fails, the column comes back uncorrected, and its `reading_ambiguity` holds the error.
        """
        name = self.resolve_name(name)
        if name not in self._read:
            column = self.as_written(name)
            try:
                self._read[name] = self._with_derived_values(self._with_values_recoded(column))
            except InputError as error:
                self._read[name] = replace(column, parsing_ambiguity_message=error.words)
        return self._read[name]

    def as_written(self, name: str) -> Column:
        """Return a column parsed as it is written in the file, without the user's data corrections."""
        return self._parse_column(name, self.raw_cells(name))

    def _parse_column(self, name: str, cells: pd.Series) -> Column:
        source, kind = self.dataset.source_of(name), self.corrections.kinds.get(name)
        column = read_column(name, cells, kind, source)
        if column.parsing_ambiguity_message and self._full_table is not None:
            settled = replace(
                source, decimal=self._full_table[name].decimal_mark, day_first=self._full_table[name].day_first
            )
            column = read_column(name, cells, kind, settled)
        return column

    def _with_values_recoded(self, as_written: Column) -> Column:
        name = as_written.name
        if not (
            changes := self.corrections.recode.get(name, {}) | dict.fromkeys(self.corrections.missing.get(name, ()), "")
        ):
            return as_written
        cells = apply_corrections.recode_cells(self.raw_cells(name), as_written, changes)
        return apply_corrections.with_aliases(self._parse_column(name, cells), as_written, changes)

    def _with_derived_values(self, column: Column) -> Column:
        name, corrections = column.name, self.corrections
        if ALL not in (standing := corrections.as_written.get(name, ())):
            column = merge_synonymous_categories(column, standing)
        if name in corrections.rescale:
            column = apply_corrections.rescale_column(column, corrections.rescale[name])
        if name in corrections.age_at:
            column = apply_corrections.ages_from_birth_dates(
                column, self.raw_cells(name), self._dates_at_which_to_compute_ages(corrections.age_at[name], column)
            )
        if name in corrections.hispanic_first:
            ethnicity = self.usable_column_or_raise(corrections.hispanic_first[name])
            column = self._parse_column(name, apply_corrections.race_with_hispanic_taking_precedence(column, ethnicity))
            values = map(ethnicity.label, apply_corrections.hispanic_values(ethnicity))
            note = NoteTemplate.TAKEN_AS_HISPANIC(column=ethnicity.name, values=values)
            column = replace(column, notes=(*column.notes, note))
        return column

    def _dates_at_which_to_compute_ages(self, when: str, birth_dates: Column) -> Floats:
        """Return each row's date for working out ages, from the column named `when` or from `when` as a single date."""
        if any(normalise_text(name) == normalise_text(when) for name in self.names):
            column = self._with_values_recoded(self.as_written(self.resolve_name(when)))
            if column.kind != ColumnKind.DATE or column.parsing_ambiguity_message or column.name == birth_dates.name:
                raise InputError(
                    column.parsing_ambiguity_message
                    or say("Ages cannot be taken at “{when}”: choose another column of dates.", when=when)
                )
            return column.values()
        day = replace(birth_dates, kind=ColumnKind.DATE).parse_number(when) if not when.isdecimal() else np.nan
        if np.isnan(day):
            raise InputError(
                say(
                    "The ages in “{name}” need a column of dates, or a date like 2024-12-31, not “{when}”.",
                    name=birth_dates.name,
                    when=when,
                )
            )
        return np.full(len(self.table), day)

    def other_date_columns(self, name: str) -> list[str]:
        """Return the date columns other than the named one. Only the first columns of a wide table are searched."""
        return [other for other in self.searched if other != name and self[other].kind == ColumnKind.DATE]

    def reparsed_for_rows(self, positions: Ints) -> "Columns":
        """Return the columns of only some rows, parsed afresh as if the file had held no other rows."""
        return Columns(self.dataset.with_table(take_table_rows(self.table, positions)), self.corrections, self)

    def column_parsed_as_kind(self, name: str, kind: ColumnKind) -> Column:
        """Return a column interpreted as the given kind instead of the detected one."""
        column = self.usable_column_or_raise(name)
        if column.kind == kind or name in (*self.corrections.derived_columns, *self.corrections.rescale):
            return column
        return self.with_data_corrections(
            replace(self.corrections, kinds=self.corrections.kinds | {name: kind})
        ).usable_column_or_raise(name)

    def usable_column_or_raise(self, name: str) -> Column:
        """Return the named column, or raise an `InputError` if its format is ambiguous or one of its cells is
        too long.
        """
        column = self[name]
        if column.parsing_ambiguity_message:
            raise InputError(column.parsing_ambiguity_message)
        if column.longest_text_length > MAX_LETTERS:
            raise InputError(
                say(
                    "A cell of “{column}” has {longest} characters, and the limit for a column in use is {most}. "
                    "Shorten it, or leave the column out.",
                    column=column.name,
                    longest=column.longest_text_length,
                    most=MAX_LETTERS,
                )
            )
        return column
