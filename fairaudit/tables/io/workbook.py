"""Excel workbooks: from bytes to a grid of text."""

import datetime
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice, repeat
from typing import Any

import numpy as np
import pandas as pd
from openpyxl.utils import get_column_letter

from fairaudit.core.arrays import Ints
from fairaudit.core.errors import InputError
from fairaudit.core.limits import MAX_COLUMNS
from fairaudit.core.messages import quoted_list, say
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.tables.io.grid import rows_to_frame
from fairaudit.tables.io.sheets import Percentage, Sheet, SheetLayout, open_sheets
from fairaudit.tables.numbers import number_text
from fairaudit.tables.source import CellType, FileKind, Source

_MOST_EMPTY = 5_000_000  # cells in one stretch of empty rows
_MARKED_NUMBER = re.compile(r"[0-9][.,][0-9]")


@dataclass
class CellTypeTally:
    """A tally of the types that one column's cells had before they were turned into text."""

    count_by_type: Counter[CellType] = field(default_factory=Counter)
    percentage_count: int = 0
    numbers_typed_as_text: set[str] = field(default_factory=set)

    def tally_and_convert_to_text(self, value: Any) -> str:
        if isinstance(value, str):
            if len(value) < 30 and _MARKED_NUMBER.search(value):
                self.numbers_typed_as_text.add(value.strip())
            return value
        if isinstance(value, bool):
            self.count_by_type[CellType.BOOLEAN] += 1
            return str(value).upper()
        if isinstance(value, int | float):
            self.count_by_type[CellType.NUMBER] += 1
            self.percentage_count += isinstance(value, Percentage)
            return number_text(value)
        if isinstance(value, datetime.timedelta):
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        if isinstance(value, datetime.date):
            self.count_by_type[CellType.DATE] += 1
        return str(value).removesuffix(" 00:00:00")


def _fill_down_merged_cells(grid: pd.DataFrame, sheet_layout: SheetLayout, source: Source) -> None:
    """Copy the value of each vertically merged cell into all its rows. Across columns, it stays in the first."""
    origins: dict[int, Ints] = defaultdict(lambda: np.arange(len(grid)))
    for left, top, _, bottom in sheet_layout.merged_ranges:
        if left <= grid.shape[1] and top < min(bottom, len(grid)):
            origins[left - 1][top:bottom] = top - 1
    for position, rows in origins.items():
        grid[position] = grid[position].array.take(rows)
    if origins:
        source.notes.append(NoteTemplate.MERGED_CELLS())


def _add_sheet_layout_notes(grid: pd.DataFrame, sheet_layout: SheetLayout, source: Source) -> None:
    if rows := [row for row in sheet_layout.hidden_rows if row <= len(grid)]:
        source.notes.append(NoteTemplate.HIDDEN_ROWS(rows=len(rows), first=min(rows)))
    if columns := [column for column in sheet_layout.hidden_columns if column <= grid.shape[1]]:
        source.notes.append(NoteTemplate.HIDDEN_COLUMNS(letters=map(get_column_letter, columns)))
    if sheet_layout.unsaved_formula_cells:
        source.notes.append(
            NoteTemplate.FORMULAS_UNSAVED(
                cells=len(sheet_layout.unsaved_formula_cells), first=sheet_layout.unsaved_formula_cells[0]
            )
        )


def _as_text(rows: Iterable[Iterable[Any]], held: dict[int, CellTypeTally]) -> Iterator[list[str]]:
    """Yield a sheet's rows as text, dropping empty rows at the end and refusing a stray cell far from the table."""
    empty = width = 0
    for number, row in enumerate(rows, start=1):
        cells = [
            "" if value is None else held[position].tally_and_convert_to_text(value)
            for position, value in enumerate(row)
        ]
        while cells and not cells[-1]:
            cells.pop()
        if not cells:
            empty += 1
            continue
        width = max(width, len(cells))
        if empty * width > _MOST_EMPTY or (len(cells) > MAX_COLUMNS and not any(cells[-100:-1])):
            raise InputError(
                say(
                    "The cell {letter}{number}, {values}, lies far from the table. Delete it, or copy "
                    "the table to a new sheet.",
                    letter=get_column_letter(len(cells)),
                    number=str(number),
                    values=quoted_list(cells[-1:]),
                )
            )
        yield from repeat([], empty)
        yield cells
        empty = 0


def _choose_sheet(sheets: dict[str, Sheet], wanted: str | None) -> str:
    """Return the name of the sheet asked for, or else of the first visible one that is about as full as any."""
    if wanted is not None:
        for name in sheets:
            if normalise_text(name) == normalise_text(wanted):
                return name
        raise InputError(
            say(
                "The workbook has no sheet “{wanted}”. Its sheets are {sheets}.",
                wanted=wanted,
                sheets=quoted_list(sheets),
            ),
            remedies=[{"sheet": name} for name in sheets],
        )
    cells = {
        name: sum(value not in (None, "") for row in islice(sheets[name].read_rows(), 500) for value in row)
        for name in [name for name, sheet in sheets.items() if not sheet.is_hidden] or sheets
    }
    return next(name for name in cells if 2 * cells[name] >= max(cells.values()))


def read_workbook(content: bytes, source: Source, sheet: str | None) -> tuple[pd.DataFrame, list[CellTypeTally]]:
    """Return one sheet as a grid of text, and the types of cell that each of its columns held."""
    source.kind = FileKind.EXCEL
    held: dict[int, CellTypeTally] = defaultdict(CellTypeTally)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of styles, which an audit does not read
        sheets = open_sheets(content)
        source.sheets, source.sheet = list(sheets), _choose_sheet(sheets, sheet)
        grid = rows_to_frame(_as_text(sheets[source.sheet].read_rows(), held))
    form = sheets[source.sheet].read_layout()
    others = [name for name in sheets if name != source.sheet and sheet is None]
    if visible := [name for name in others if not sheets[name].is_hidden]:
        source.notes.append(NoteTemplate.SHEET_CHOSEN(sheet=source.sheet, others=visible))
    if hidden := [name for name in others if sheets[name].is_hidden]:
        source.notes.append(NoteTemplate.HIDDEN_SHEETS(sheets=hidden))
    _fill_down_merged_cells(grid, form, source)
    _add_sheet_layout_notes(grid, form, source)
    return grid, [held[position] for position in grid]


def record_cell_types(columns: Mapping[str, CellTypeTally], source: Source) -> None:
    """Record in `source` each column's commonest cell type, its numbers typed as text, and any percent format."""
    for name, held in columns.items():
        source.cell_types[name] = held.count_by_type.most_common(1)[0][0] if held.count_by_type else CellType.TEXT
        if numbers := held.count_by_type[CellType.NUMBER]:
            source.typed[name] = sorted(held.numbers_typed_as_text)
            if 2 * held.percentage_count > numbers:
                source.percentages.append(name)
