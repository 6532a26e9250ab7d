"""A table together with its sources, and how the two pass through the public interface as one DataFrame."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Ints
from fairaudit.core.compact_arrays import compact_array
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.tables.io.total_rows import find_non_data_rows
from fairaudit.tables.source import CellType, FileKind, Source

_KEY = "fairaudit"


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table, together with a record of the files that it came from."""

    table: pd.DataFrame
    source: Source = field(default_factory=Source)  # of its rows, and of every column that is not borrowed
    # For each joined column, the file that it came from.
    joined_column_sources: Mapping[str, Source] = field(default_factory=dict)
    reshaped_from: "Dataset | None" = None  # the table as the file has it, if this one was worked out from that
    # The audit options that follow from the reshaping.
    implied_options: Mapping[str, Any] = field(default_factory=dict)

    @staticmethod
    def from_frame(table: pd.DataFrame) -> "Dataset":
        """Return the dataset of a user's DataFrame. Later edits to the DataFrame do not affect it."""
        stored, table = json.loads(table.attrs.get(_KEY, "{}")), table.copy(deep=False)
        table.attrs.pop(_KEY, None)
        borrowed = {name: _decoded_source(source) for name, source in stored.pop("borrowed", {}).items()}
        return Dataset(table, _decoded_source(stored), borrowed)

    def to_frame(self) -> pd.DataFrame:
        """Return the table as a DataFrame for the user, with its sources stored in `attrs`.

        They are stored as one string, because pandas copies `attrs` deeply at every step.
        """
        table = self.table.copy(deep=False)
        if self.source != Source() or self.joined_column_sources:
            borrowed = {name: _encoded_source(source) for name, source in self.joined_column_sources.items()}
            table.attrs[_KEY] = json.dumps(_encoded_source(self.source) | {"borrowed": borrowed})
        return table

    def source_of(self, column: str) -> Source:
        return self.joined_column_sources.get(column, self.source)

    def with_table(self, table: pd.DataFrame, **changes: Any) -> "Dataset":
        """Return a dataset of another table from the same files, with some `changes` to its source."""
        return replace(self, table=table, source=replace(self.source, **changes))

    @property
    def has_all_rows_of_its_file(self) -> bool:
        """Return whether the table still has all the file's rows in the file's order."""
        return self.source.rows > 0 and self.table.index.equals(pd.RangeIndex(self.source.rows))

    @property
    def file_and_sheet_key(self) -> str:
        """Return a key that is equal for tables read from the same sheet of the same file."""
        return f"{self.source.sha256 or self.source.name} {self.source.sheet or ''} "

    @property
    def source_files(self) -> list[tuple[str, int, list[int]]]:
        """Return the table's source files in order, each as its key, its row count and its non-data lines."""
        if self.source.parts and sum(rows for _, rows, _ in self.source.parts) == len(self.table):
            return self.source.parts
        return [(self.file_and_sheet_key, len(self.table), self._non_data_lines)]

    @property
    def digest(self) -> str:
        """Return a hash that is equal only for tables whose rows are from the same files."""
        return hashlib.sha256("".join(key for key, _, _ in self.source_files).encode()).hexdigest()

    @property
    def _non_data_lines(self) -> list[int]:
        header = [self.source.header_row - 1] if self.source.header_row else []
        return [*self.source.set_aside, *header] if self.has_all_rows_of_its_file else [0]

    def file_and_row_of(self, position: int) -> tuple[str, int]:
        """Return the key of a row's file and its row number there, which stacking and joining do not change."""
        for key, rows, others in self.source_files:
            if position < rows:
                return key, int(_spreadsheet_row_numbers(rows, others)[position])
            position -= rows
        raise IndexError(position)

    def notes_keyed_by_row_position(self, by_origin: Mapping[str, Mapping[int, str]]) -> dict[int, str]:
        """Return the user's notes on rows, keyed by position in this table instead of by source file and row number."""
        found, start = dict[int, str](), 0
        for key, rows, others in self.source_files:
            texts, numbers = by_origin.get(key, {}), _spreadsheet_row_numbers(rows, others)
            found |= {start + int(at): texts[numbers[at]] for at in np.flatnonzero(np.isin(numbers, list(texts)))}
            start += rows
        return found

    @cached_property
    def total_row_positions(self) -> Ints:
        """Return the positions of rows that add up others.

        In a text file or a workbook, the reader has already removed them.
        """
        was_read = self.source.kind in (FileKind.CSV, FileKind.EXCEL)
        return np.array([] if was_read else find_non_data_rows(self.table).total_rows, np.int64)

    @cached_property
    def row_numbers(self) -> Ints:
        """Return the number that a spreadsheet shows beside each row."""
        return _spreadsheet_row_numbers(len(self.table), self._non_data_lines)


def _spreadsheet_row_numbers(rows: int, other_lines: Sequence[int]) -> Ints:
    return cast(Ints, compact_array(np.delete(np.arange(rows + len(other_lines)), other_lines) + 1))


def _encoded_source(source: Source) -> dict[str, Any]:
    """Return a source as JSON-ready data, in which a row of empty cells is stored as just their number."""
    rows = [[row, cells if any(cells) else len(cells)] for row, cells in source.set_aside.items()]
    return vars(source) | {"set_aside": json.dumps(rows), "notes": list(map(_encoded_note, source.notes))}


def _encoded_note(note: Any) -> Any:
    """Return a note as JSON-ready data, including any note that is nested in it."""
    if not isinstance(note, Note):
        return note
    return [note.code.name.lower(), {name: _encoded_note(value) for name, value in note.values}]


def _decoded_note(stored: Any) -> Note:
    if isinstance(stored, str):  # as in a frame that was stored beside settings of version 1
        return NoteTemplate.AS_WRITTEN(text=stored)
    values = {name: _decoded_note(part) if name == "note" else part for name, part in stored[1].items()}
    return NoteTemplate[stored[0].upper()](**values)


def _decoded_source(stored: dict[str, Any]) -> Source:
    rows = json.loads(stored.get("set_aside", "[]"))
    typed: dict[str, Any] = {
        "kind": FileKind(stored.get("kind", FileKind.NONE)),
        "cell_types": {name: CellType(kind) for name, kind in stored.get("cell_types", {}).items()},
        "notes": list(map(_decoded_note, stored.get("notes", ()))),
        "set_aside": {row: [""] * cells if isinstance(cells, int) else cells for row, cells in rows},
    }
    return Source(**stored | typed)
