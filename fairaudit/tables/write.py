"""Write a table the way its source was written. Text never becomes a formula."""

import contextlib
import datetime
import io
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from fairaudit import work
from fairaudit.arrays import Bools
from fairaudit.disk import write_bytes
from fairaudit.errors import InputError
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.numbers import read_numbers
from fairaudit.tables.source import CellType, FileKind, Source
from fairaudit.tables.text import trimmed, unique_names

EXCEL_ROWS = 1_048_576
_EXCEL_CELL = 32_767
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})((?P<mark>[.,])[0-9]+)?(e-[0-9]{2})?")  # not 007, and not a long ID
_FORMULA = r"\s*[=+\-@＝＋－＠]+\s*[^\s=+\-@]"


def _texts(cells: pd.Series) -> pd.Series:
    return cells.astype("str").fillna("").reset_index(drop=True)


def _would_run(texts: pd.Series) -> Bools:
    """The cells that a spreadsheet would run as a formula. Numbers such as -5 are not among them."""
    distinct = pd.Series(texts.unique(), dtype="str")
    risky = distinct[distinct.str.match(_FORMULA).to_numpy(bool)]
    if not len(risky):
        return np.zeros(len(texts), bool)
    return texts.isin(risky[np.isnan(read_numbers(trimmed(risky)).values("."))]).to_numpy(bool)


def _other_rows(dataset: Dataset) -> dict[int, list[str]]:
    """The header and the rows set aside on reading, by their position in the file to be written."""
    source = dataset.source
    header = [source.header.get(str(name), str(name)) for name in dataset.table.columns]
    if not dataset.is_whole_file:
        return {0: header}
    return dict(sorted((source.set_aside | ({source.header_row - 1: header} if source.header_row else {})).items()))


def formula_cells(dataset: Dataset) -> pd.DataFrame:
    """The cells that `csv_bytes` neutralises: their row in the file, column and text."""
    table, numbers, names = dataset.table, dataset.row_numbers, unique_names(dataset.table.columns)
    found = []
    for position, cells in _other_rows(dataset).items():
        if any(cells):
            for place in np.flatnonzero(_would_run(pd.Series(cells, dtype="str"))).tolist():
                found.append((position + 1, names[place] if place < len(names) else "", cells[place]))
    for place, name in enumerate(names):
        if table.dtypes.iloc[place].kind not in "iufb":
            texts = _texts(table.iloc[:, place])
            risky = _would_run(texts)
            found += [(int(number), name, text) for number, text in zip(numbers[risky], texts[risky], strict=True)]
    return pd.DataFrame(found, columns=["row", "column", "text"]).sort_values("row", kind="stable", ignore_index=True)


def _fields(texts: pd.Series, source: Source, neutralise: bool) -> pd.Series:
    if neutralise and (risky := _would_run(texts)).any():
        texts = texts.mask(risky, "'" + texts)
    special = texts.str.contains(f'["\r\n{re.escape(source.separator)}]') | source.quote_all
    return texts.mask(special, '"' + texts.str.replace('"', '""') + '"') if special.any() else texts


def _lines(dataset: Dataset, neutralise: bool) -> Iterator[str]:
    table, source = dataset.table, dataset.source
    joint = f"{source.separator} " if source.padded else source.separator
    other = _other_rows(dataset)

    def others_from(position: int) -> Iterator[str]:
        while position in other:
            cells = other[position]
            yield joint.join(_fields(pd.Series(cells, dtype="str"), source, neutralise) if any(cells) else cells)
            position += 1

    if source.separator_line:
        yield f"sep={source.separator}"
    yield from others_from(0)
    numbers = dataset.row_numbers.tolist()
    for block in work.slices(len(table), 100_000):
        columns = (_fields(_texts(table.iloc[block, place]), source, neutralise) for place in range(table.shape[1]))
        arrays = [pa.array(column).cast(pa.large_string()) for column in columns]
        lines = pc.binary_join_element_wise(*arrays, pa.scalar(joint, pa.large_string())).to_pylist()
        for number, line in zip(numbers[block], lines, strict=True):
            yield line
            if number in other:
                yield from others_from(number)


def csv_bytes(dataset: Dataset, *, neutralise: bool = True, separator: str | None = None) -> bytes:
    """The table as delimited text, in its source's separator, encoding and layout."""
    table, source = dataset.table, replace(dataset.source, separator=separator or dataset.source.separator)
    if source.kind != FileKind.CSV and not all(
        _all_ascii(cells) for cells in [table.columns.to_series(), *_text_columns(table)]
    ):
        source.encoding = "utf_8_sig"  # without the mark, Excel misreads accents
    lines = _lines(Dataset(table, source), neutralise)
    stream = io.TextIOWrapper(buffer := io.BytesIO(), source.encoding, newline="")
    try:
        stream.writelines(line + source.line_end for line in lines)
    except UnicodeEncodeError as error:
        raise InputError(
            f"“{error.object[error.start : error.end]}” cannot be written in the file's encoding, {source.encoding}. "
            "Export to Excel instead."
        ) from error
    stream.flush()
    return buffer.getvalue()


def list_bytes(frame: pd.DataFrame, source: Source, *, neutralise: bool = True) -> bytes:
    """A list of our own making, so that it opens in the spreadsheet that wrote the `source`."""
    if source.kind != FileKind.CSV:
        return csv_bytes(Dataset(frame), neutralise=neutralise)
    if source.decimal == "," or (source.decimal is None and source.separator == ";"):
        frame = frame.apply(
            lambda cells: _texts(cells).str.replace(".", ",").array if cells.dtype.kind == "f" else cells
        )
    alike = Source(separator=source.separator, line_end=source.line_end, separator_line=source.separator_line)
    return csv_bytes(Dataset(frame, alike), neutralise=neutralise)


def _text_columns(table: pd.DataFrame) -> list[pd.Series]:
    return [cells for _, cells in table.items() if cells.dtype.kind not in "iufb"]


def _all_ascii(cells: pd.Series) -> bool:
    return bool(_texts(cells).str.isascii().all())


def _excel_value(value: Any, cell_type: CellType, decimal: str | None) -> Any:
    """A cell as the type it had in its workbook; in a text file, as a number if it is plainly one."""
    if not isinstance(value, str):
        value = value.item() if isinstance(value, np.number | np.bool_) else value
        if isinstance(value, bool | int | float) and np.isfinite(float(value)) and abs(value) < 1e15:
            return value
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return None
        return value if isinstance(value, datetime.date) and not getattr(value, "tzinfo", None) else str(value)
    if (
        cell_type == CellType.NUMBER
        and (number := _PLAIN_NUMBER.fullmatch(value))
        and number["mark"] in (None, decimal)
    ):
        return float(value.replace(",", "."))
    if cell_type == CellType.BOOLEAN and value in ("TRUE", "FALSE"):
        return value == "TRUE"
    if cell_type == CellType.DATE:
        with contextlib.suppress(ValueError):
            return datetime.datetime.fromisoformat(value).replace(tzinfo=None)
    return value or None


def _fill_sheet(book: Any, title: str, dataset: Dataset) -> None:
    table, source = dataset.table, dataset.source
    other, numbers = _other_rows(dataset), dataset.row_numbers
    if max(len(table) + len(other), 1) > EXCEL_ROWS:
        raise InputError(f"An Excel sheet holds {EXCEL_ROWS:,} rows and this table has more. Export it as CSV.")
    sheet = book.add_worksheet(title)
    bold, with_time = book.add_format({"bold": True}), book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
    percent = book.add_format({"num_format": "0.0##%"})
    for place, name in enumerate(table.columns):
        longest = _texts(table.iloc[:200, place]).str.len().max() if len(table) else 0
        look = percent if str(name) in source.percentages else None
        sheet.set_column(place, place, min(60, max(len(str(name)), longest, 8) + 2), look)
    default = CellType.TEXT if source.kind == FileKind.NONE else CellType.NUMBER
    types = [source.cell_types.get(str(name), default) for name in table.columns]
    marks = repeat(source.decimal if source.kind == FileKind.CSV else ".")
    rows = table.itertuples(index=False, name=None)
    for position in range(len(numbers) + len(other)):
        cells = other[position] if position in other else map(_excel_value, next(rows), types, marks)
        for place, value in enumerate(cells):
            if not isinstance(value, str):
                timed = isinstance(value, datetime.datetime) and value.time() != datetime.time()
                sheet.write(position, place, value, with_time if timed else None)
            elif len(value) > _EXCEL_CELL:
                raise InputError(f"A cell in row {position + 1:,} is too long for Excel. Export the table as CSV.")
            elif value:
                sheet.write_string(position, place, value, bold if position in other else None)


def excel_bytes(datasets: Mapping[str, Dataset], prose: str | None = None) -> bytes:
    """A workbook with a sheet for each table, of which one may be a column of `prose`. Text is stored as text."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        for title, dataset in datasets.items():
            _fill_sheet(book, title, dataset)
            if title == prose:
                book.get_worksheet_by_name(title).set_column(0, 0, 110, book.add_format({"text_wrap": True}))
    return buffer.getvalue()


def write_table(dataset: Dataset, path: str | os.PathLike[str], *, neutralise: bool = True) -> pd.DataFrame:
    """Write a .csv, .tsv, .txt or .xlsx file, and return the cells that were neutralised."""
    suffix = Path(path).suffix.lower()
    if suffix == ".xlsx":
        write_bytes(path, excel_bytes({dataset.source.sheet or "Data": dataset}))
    elif suffix in (".csv", ".tsv", ".txt"):
        write_bytes(path, csv_bytes(dataset, neutralise=neutralise, separator="\t" if suffix == ".tsv" else None))
    else:
        raise InputError(f"A table is written as .csv, .tsv, .txt or .xlsx, not as “{Path(path).name}”.")
    return (
        formula_cells(dataset) if neutralise and suffix != ".xlsx" else pd.DataFrame(columns=["row", "column", "text"])
    )
