"""Excel workbooks: from bytes to a grid of text."""

import datetime
import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xlrd
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries

from fairaudit import work
from fairaudit.arrays import Ints
from fairaudit.errors import InputError, quoted
from fairaudit.notes import Code
from fairaudit.tables.grid import gather
from fairaudit.tables.numbers import number_text
from fairaudit.tables.source import CellType, FileKind, Source
from fairaudit.tables.text import fold

Merged = list[tuple[int, int, int, int]]  # first column, first row, last column, last row, counted from 1


class Sheet(NamedTuple):
    rows: Callable[[], Iterable[Iterable[Any]]]
    merged: Callable[[], Merged]


def _padded(number: int, shown_as: str) -> int | str:
    """7 as 007, if the sheet shows it so."""
    return str(number).zfill(len(shown_as)) if re.fullmatch("00+", shown_as) else number


def _xlsx_sheet(sheet: Any, archive: zipfile.ZipFile, path: str) -> Sheet:
    def value(cell: Any) -> Any:
        return _padded(cell.value, cell.number_format) if type(cell.value) is int else cell.value

    def merged() -> Merged:
        # openpyxl lists merged cells only if it holds the whole sheet as objects.
        ranges = re.findall(rb'mergeCell ref="([A-Z0-9:]+)"', archive.read(path))
        return [range_boundaries(cells.decode()) for cells in ranges]

    sheet.reset_dimensions()  # the size that a workbook declares is often wrong
    return Sheet(lambda: (map(value, row) for row in sheet.iter_rows()), merged)


def _xls_sheet(book: Any, sheet: Any) -> Sheet:
    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment.time() if cell.value < 1 else moment
        if cell.ctype == xlrd.XL_CELL_NUMBER and cell.value.is_integer():
            style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
            return _padded(int(cell.value), style.format_str if style else "")
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    merged = [(left + 1, top + 1, right, bottom) for top, bottom, left, right in sheet.merged_cells]
    return Sheet(lambda: (map(value, row) for row in sheet.get_rows()), lambda: merged)


def _sheets(raw: bytes) -> dict[str, Sheet]:
    if raw.startswith(b"PK"):
        reader = ExcelReader(io.BytesIO(raw), read_only=True, data_only=True)
        reader.read()
        paths = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        return {sheet.title: _xlsx_sheet(sheet, reader.archive, paths[sheet.title]) for sheet in reader.wb.worksheets}
    book = xlrd.open_workbook(file_contents=raw, logfile=io.StringIO(), formatting_info=True)
    return {sheet.name: _xls_sheet(book, sheet) for sheet in book.sheets()}


def _fill_merged(grid: pd.DataFrame, merged: Merged, source: Source) -> None:
    """A cell that is merged downwards holds for each of its rows. Across, it stays in its first column."""
    origins: dict[int, Ints] = defaultdict(lambda: np.arange(len(grid)))
    for left, top, _, bottom in merged:
        if left <= grid.shape[1] and top < min(bottom, len(grid)):
            origins[left - 1][top:bottom] = top - 1
    for position, rows in origins.items():
        grid[position] = grid[position].array.take(rows)
    if origins:
        source.notes.append(Code.MERGED_CELLS())


def _as_text(rows: Iterable[Iterable[Any]], types: dict[int, Counter[CellType]]) -> Iterator[list[str]]:
    for row in rows:
        cells = []
        for position, value in enumerate(row):
            if isinstance(value, bool):
                types[position][CellType.BOOLEAN] += 1
                value = str(value).upper()
            elif isinstance(value, int | float):
                types[position][CellType.NUMBER] += 1
                value = number_text(value)
            elif isinstance(value, datetime.date):
                types[position][CellType.DATE] += 1
                value = str(value).removesuffix(" 00:00:00")
            cells.append("" if value is None else str(value))
        while cells and not cells[-1]:
            cells.pop()
        yield cells


def _choose(sheets: dict[str, Sheet], wanted: str | None) -> str:
    """The sheet asked for, or else the first that is about as full as any."""
    if wanted is not None:
        for name in sheets:
            if fold(name) == fold(wanted):
                return name
        raise InputError(f"The workbook has no sheet “{wanted}”. Its sheets are {quoted(sheets)}.")
    cells = {
        name: sum(value not in (None, "") for row in islice(sheet.rows(), 500) for value in row)
        for name, sheet in sheets.items()
    }
    return next(name for name in sheets if 2 * cells[name] >= max(cells.values()))


def read_workbook(raw: bytes, source: Source, sheet: str | None) -> tuple[pd.DataFrame, list[CellType]]:
    """One sheet as a grid, and what each of its columns mostly held."""
    source.kind = FileKind.EXCEL
    types: dict[int, Counter[CellType]] = defaultdict(Counter)
    with work.quiet():  # about styles and extensions, which an audit does not read
        sheets = _sheets(raw)
        source.sheets, source.sheet = list(sheets), _choose(sheets, sheet)
        grid = gather(_as_text(sheets[source.sheet].rows(), types))
    _fill_merged(grid, sheets[source.sheet].merged(), source)
    if sheet is None and len(sheets) > 1:
        source.notes.append(
            Code.SHEET_CHOSEN(sheet=source.sheet, others=[name for name in sheets if name != source.sheet])
        )
    return grid, [types[position].most_common(1)[0][0] if types[position] else CellType.TEXT for position in grid]
