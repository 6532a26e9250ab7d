"""One interface to the sheets of .xlsx and .xls files."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import xlrd
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

_HIDDEN = rb'(?=[^>]* hidden="(?:1|true)")'
_UNSAVED = rb'<c (?![^>]*t="str")[^>]*?r="([A-Z]+[0-9]+)"[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'


class Percentage(float):
    """A number that the sheet shows as a percentage."""


@dataclass(frozen=True)
class SheetLayout:
    """A sheet's merged cells, hidden rows and columns, and formulas without results. Positions are counted from 1."""

    merged_ranges: list[tuple[int, int, int, int]]  # first column, first row, last column, last row
    hidden_rows: list[int]
    hidden_columns: list[int]
    unsaved_formula_cells: list[str] = field(default_factory=list)  # the cells whose formula has no stored result


class Sheet(NamedTuple):
    read_rows: Callable[[], Iterable[Iterable[Any]]]
    read_layout: Callable[[], SheetLayout]
    is_hidden: bool


def _number_as_displayed(number: float, number_format: str) -> float | str:
    """Return a number as the sheet's format shows it, where that matters: 7 as 007, or a `Percentage`."""
    if number_format == "General":
        return number
    if "%" in re.sub(r'"[^"]*"|\\.', "", number_format):
        return Percentage(number)
    pattern = re.sub(r'["\\]', "", number_format)
    if number < 0 or number % 1 or not re.fullmatch(r"0+(?:[-/]?0)+", pattern):
        return number
    digits = str(int(number)).zfill(pattern.count("0"))
    spare = len(digits) - pattern.count("0")
    return digits[:spare] + pattern.replace("0", "{}").format(*digits[spare:])


def _xlsx_sheet(sheet: Any, archive: zipfile.ZipFile, path: str) -> Sheet:
    def value(cell: Any) -> Any:
        if type(cell.value) in (int, float):
            return _number_as_displayed(cell.value, cell.number_format)
        return unescape(cell.value) if isinstance(cell.value, str) and "_x" in cell.value else cell.value

    def form() -> SheetLayout:
        xml = archive.read(path)  # openpyxl tells these only if it holds the whole sheet as objects
        xml = re.sub(rb"<(/?)\w+:", rb"<\1", xml) if b":sheetData" in xml else xml  # some programs prefix each tag
        spans = re.findall(rb"<col" + _HIDDEN + rb'(?=[^>]* min="([0-9]+)")(?=[^>]* max="([0-9]+)")', xml)
        return SheetLayout(
            [range_boundaries(cells.decode()) for cells in re.findall(rb'mergeCell ref="([A-Z0-9:]+)"', xml)],
            [int(row) for row in re.findall(rb"<row" + _HIDDEN + rb'[^>]* r="([0-9]+)"', xml)],
            [column for first, last in spans for column in range(int(first), min(int(last), 2**14) + 1)],
            [cell.decode() for cell in re.findall(_UNSAVED, xml)] if b"<f" in xml else [],
        )

    sheet.reset_dimensions()  # the size that a workbook declares is often wrong
    return Sheet(lambda: (map(value, row) for row in sheet.iter_rows()), form, sheet.sheet_state != "visible")


def _xls_sheet(book: Any, sheet: Any) -> Sheet:
    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment.time() if cell.value < 1 else moment
        if cell.ctype == xlrd.XL_CELL_NUMBER:
            style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
            return _number_as_displayed(cell.value, style.format_str if style else "")
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    rows, columns = (
        [i + 1 for i, line in lines.items() if line.hidden] for lines in (sheet.rowinfo_map, sheet.colinfo_map)
    )
    form = SheetLayout(
        [(left + 1, top + 1, right, bottom) for top, bottom, left, right in sheet.merged_cells], rows, columns
    )
    return Sheet(lambda: (map(value, row) for row in sheet.get_rows()), lambda: form, bool(sheet.visibility))


def open_sheets(content: bytes) -> dict[str, Sheet]:
    """Return a workbook's sheets by name, whether it is an .xlsx or an .xls file."""
    if content.startswith(b"PK"):
        reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True)
        reader.read()
        paths = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        return {sheet.title: _xlsx_sheet(sheet, reader.archive, paths[sheet.title]) for sheet in reader.wb.worksheets}
    book = xlrd.open_workbook(file_contents=content, logfile=io.StringIO(), formatting_info=True)
    return {sheet.name: _xls_sheet(book, sheet) for sheet in book.sheets()}
