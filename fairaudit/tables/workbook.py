"""Excel workbooks: from bytes to a grid of text."""

import datetime
import io
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import openpyxl
import pandas as pd
import xlrd

from fairaudit.errors import InputError, quoted
from fairaudit.tables.columns import fold
from fairaudit.tables.format import Format
from fairaudit.tables.grid import gather
from fairaudit.tables.numbers import number_text

Sheets = dict[str, Callable[[], Iterable[Iterable[Any]]]]
CellTypes = dict[int, list[int]]  # per column, how many cells held a number and how many a date


def _xlsx_sheets(raw: bytes) -> Sheets:
    def value(cell: Any) -> Any:
        padded = type(cell.value) is int and re.fullmatch("00+", cell.number_format)  # 7 shown as 007
        return str(cell.value).zfill(len(cell.number_format)) if padded else cell.value

    def reader(sheet: Any) -> Callable[[], Iterable[Iterable[Any]]]:
        sheet.reset_dimensions()  # the size that a workbook declares is often wrong
        return lambda: (map(value, row) for row in sheet.iter_rows())

    book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
    return {sheet.title: reader(sheet) for sheet in book.worksheets}


def _xls_sheets(raw: bytes) -> Sheets:
    book = xlrd.open_workbook(file_contents=raw, logfile=io.StringIO())

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    def reader(sheet: Any) -> Callable[[], Iterable[Iterable[Any]]]:
        return lambda: (map(value, row) for row in sheet.get_rows())

    return {sheet.name: reader(sheet) for sheet in book.sheets()}


def _as_text(rows: Iterable[Iterable[Any]], types: CellTypes) -> Iterator[list[str]]:
    for row in rows:
        cells = []
        for position, value in enumerate(row):
            if isinstance(value, bool):
                value = str(value).upper()
            elif isinstance(value, int | float):
                types[position][0] += 1
                value = number_text(value)
            elif isinstance(value, datetime.date):
                types[position][1] += 1
                value = str(value).removesuffix(" 00:00:00")
            cells.append("" if value is None else str(value))
        while cells and not cells[-1]:
            cells.pop()
        yield cells


def _choose(sheets: Sheets, wanted: str | None) -> str:
    """The sheet asked for, or else the first that is about as full as any."""
    if wanted is not None:
        for name in sheets:
            if fold(name) == fold(wanted):
                return name
        raise InputError(f"The workbook has no sheet “{wanted}”. Its sheets are {quoted(sheets)}.")
    cells = {
        name: sum(value not in (None, "") for row in islice(rows(), 500) for value in row)
        for name, rows in sheets.items()
    }
    return next(name for name in sheets if 2 * cells[name] >= max(cells.values()))


def read_workbook(raw: bytes, source: Format, sheet: str | None) -> tuple[pd.DataFrame, list[str]]:
    """One sheet as a grid, and whether each of its columns held a "number", a "date" or only "text"."""
    source.kind = "Excel"
    types: CellTypes = defaultdict(lambda: [0, 0])
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which an audit does not read
        sheets = _xlsx_sheets(raw) if raw.startswith(b"PK") else _xls_sheets(raw)
        source.sheets, source.sheet = list(sheets), _choose(sheets, sheet)
        grid = gather(_as_text(sheets[source.sheet](), types))
    if sheet is None and len(sheets) > 1:
        others = quoted(name for name in sheets if name != source.sheet)
        source.notes.append(f"Read the sheet “{source.sheet}”. To read {others} instead, choose the sheet (--sheet).")
    counts = (types[position] for position in grid)
    return grid, ["date" if dates > numbers else "number" if numbers else "text" for numbers, dates in counts]
