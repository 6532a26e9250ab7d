"""Write a table the way its source was written. Text never becomes a formula."""

import codecs
import contextlib
import datetime
import io
import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Bools
from fairaudit.core.atomic_writes import write_file_atomically
from fairaudit.core.errors import InputError
from fairaudit.core.memory_mapping import release_mapped_pages
from fairaudit.core.messages import say
from fairaudit.tables.cells import (
    as_plain_series,
    categorical_series,
    distinct_values_and_indexer,
    is_categorical,
    map_each_distinct_value,
)
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.numbers import read_numbers
from fairaudit.tables.source import CellType, FileKind, Source
from fairaudit.tables.text import trim_texts, unique_names

EXCEL_ROWS = 1_048_576
_BLOCK, _TEXT = 2_000_000, pa.large_string()  # cells
_EXCEL_CELL = 32_767
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})((?P<mark>[.,])[0-9]+)?(e-[0-9]{2})?")  # not 007, and not a long ID
_FORMULA = r"\s*[=+\-@＝＋－＠]+\s*[^\s=+\-@]"


def _cells_as_text(cells: pd.Series) -> pd.Series:
    return as_plain_series(cells).astype("str").fillna("").reset_index(drop=True)


def _looks_like_formula(texts: pd.Series) -> Bools:
    """Return a mask of the cells that a spreadsheet would run as a formula. Numbers such as -5 are not among them."""
    values = pd.Series(texts.unique(), dtype="str")
    risky = values[values.str.match(_FORMULA).to_numpy(bool)]
    if not len(risky):
        return np.zeros(len(texts), bool)
    return texts.isin(risky[np.isnan(read_numbers(trim_texts(risky)).values("."))]).to_numpy(bool)


def _non_data_rows(dataset: Dataset) -> dict[int, list[str]]:
    """Return the header and the rows set aside on reading, keyed by their position in the file to be written."""
    source = dataset.source
    header = [source.header.get(str(name), str(name)) for name in dataset.table.columns]
    if not dataset.has_all_rows_of_its_file:
        return {0: header}
    return dict(sorted((source.set_aside | ({source.header_row - 1: header} if source.header_row else {})).items()))


def formula_cells(dataset: Dataset) -> pd.DataFrame:
    """Return the row, column and text of each cell that could run as a spreadsheet formula, and is escaped
    on export.
    """
    table, numbers, names = dataset.table, dataset.row_numbers, unique_names(dataset.table.columns)
    found = []
    for position, row in _non_data_rows(dataset).items():
        if any(row):
            for place in np.flatnonzero(_looks_like_formula(pd.Series(row, dtype="str"))).tolist():
                found.append((position + 1, names[place] if place < len(names) else "", row[place]))
    for place, name in enumerate(names):
        if (cells := table.iloc[:, place]).dtype.kind not in "iufb":
            risky = map_each_distinct_value(cells, lambda values: _looks_like_formula(_cells_as_text(values)))
            texts = _cells_as_text(cells[risky])
            found += [(int(number), name, text) for number, text in zip(numbers[risky], texts, strict=True)]
    return pd.DataFrame(found, columns=["row", "column", "text"]).sort_values("row", kind="stable", ignore_index=True)


def _csv_fields(texts: pd.Series, source: Source, escape_formulas: bool, quoted: Bools | bool) -> pd.Series:
    if escape_formulas and (risky := _looks_like_formula(texts)).any():
        texts = texts.mask(risky, "'" + texts)
    special = texts.str.contains(f'["\r\n{re.escape(source.separator)}]') | source.quote_all | quoted
    return texts.mask(special, '"' + texts.str.replace('"', '""') + '"') if special.any() else texts


def _csv_field_formatter(cells: pd.Series, source: Source, escape_formulas: bool) -> Callable[[slice], pa.Array]:
    """Return a function that formats a slice of a column as CSV fields. Each category is formatted only once."""

    def fields(some: pd.Series) -> pa.Array:
        texts = _cells_as_text(some)
        spelt = _csv_fields(texts, source, escape_formulas, bare is not None and ~texts.isin(bare).to_numpy())
        return pa.chunked_array(pa.array(spelt)).combine_chunks().cast(_TEXT)

    bare = dict(zip(source.header, source.quoted, strict=False)).get(str(cells.name))
    if cells.dtype == "str" and cells.head(2_000).nunique() <= 200:
        cells = categorical_series(*pd.factorize(cells))
    if not is_categorical(cells):
        return lambda rows: fields(cells.iloc[rows])
    values, places = distinct_values_and_indexer(cells)
    spelt = fields(values)
    return lambda rows: spelt.take(places[rows] % len(values) if values.isna().iloc[-1] else places[rows])


def _csv_chunks(dataset: Dataset, escape_formulas: bool) -> Iterator[str]:
    table, source, other = dataset.table, dataset.source, _non_data_rows(dataset)
    joint, end = f"{source.separator} " if source.padded else source.separator, source.line_end
    makers = [_csv_field_formatter(cells, source, escape_formulas) for _, cells in table.items()]
    breaks = np.array(list(other), int) - np.arange(len(other))  # how many of the table's rows stand before each
    waiting = deque(zip(breaks.tolist(), other.values(), strict=True))

    def others_before(row: int) -> Iterator[str]:
        while waiting and waiting[0][0] <= row:
            cells = waiting.popleft()[1]
            texts = pd.Series(cells, dtype="str")
            yield (
                joint.join(_csv_fields(texts, source, escape_formulas, source.quote_header) if any(cells) else cells)
                + end
            )

    def lines(rows: slice) -> pa.Array:
        return pc.binary_join_element_wise(*(make(rows) for make in makers), pa.scalar(joint, _TEXT))

    def text(some: pa.Array) -> str:
        whole = pa.LargeListArray.from_arrays([0, len(some)], some)
        return str(pc.binary_join(whole, pa.scalar(end, _TEXT))[0].as_py()) + end

    if source.separator_line:
        yield f"sep={source.separator}{end}"
    blocks = long_tasks.consecutive_slices(len(table), max(1_000, _BLOCK // max(len(makers), 1)))
    for rows, block in zip(blocks, long_tasks.in_parallel(lines, blocks, "Writing the table"), strict=True):
        release_mapped_pages()
        inside = breaks[(breaks > rows.start) & (breaks < rows.stop)]
        for start, stop in pairwise([rows.start, *np.unique(inside).tolist(), rows.stop]):
            yield from others_before(start)
            yield text(block[start - rows.start : stop - rows.start])
    yield from others_before(len(table))


def iter_csv_blocks(dataset: Dataset, *, escape_formulas: bool = True, separator: str | None = None) -> Iterator[bytes]:
    """Yield the table as blocks of delimited text, in its source's separator, encoding and layout."""
    table, source = dataset.table, replace(dataset.source, separator=separator or dataset.source.separator)
    texts = [table.columns.to_series(), *(cells for _, cells in table.items() if cells.dtype.kind not in "iufb")]
    if source.kind != FileKind.CSV and not all(map(_all_ascii, texts)):
        source.encoding = "utf_8_sig"  # without the mark, Excel misreads accents
    try:
        yield from codecs.iterencode(_csv_chunks(Dataset(table, source), escape_formulas), source.encoding)
    except UnicodeEncodeError as error:
        raise InputError(
            say(
                "“{value}” cannot be written in the file's encoding, {encoding}. Export to Excel instead.",
                value=error.object[error.start : error.end],
                encoding=source.encoding,
            )
        ) from error


def csv_bytes(dataset: Dataset, *, escape_formulas: bool = True, separator: str | None = None) -> bytes:
    return b"".join(iter_csv_blocks(dataset, escape_formulas=escape_formulas, separator=separator))


def generated_table_as_csv(frame: pd.DataFrame, source: Source, *, escape_formulas: bool = True) -> bytes:
    """Return a table that FairAudit made as CSV, with the separator and decimal mark of the user's `source` file."""
    if source.kind != FileKind.CSV:
        return csv_bytes(Dataset(frame), escape_formulas=escape_formulas)
    if source.decimal == "," or (source.decimal is None and source.separator == ";"):
        frame = frame.apply(
            lambda cells: _cells_as_text(cells).str.replace(".", ",").array if cells.dtype.kind == "f" else cells
        )
    alike = Source(separator=source.separator, line_end=source.line_end, separator_line=source.separator_line)
    return csv_bytes(Dataset(frame, alike), escape_formulas=escape_formulas)


def _all_ascii(cells: pd.Series) -> bool:
    return bool(_cells_as_text(distinct_values_and_indexer(cells)[0]).str.isascii().all())


def _excel_value(value: Any, cell_type: CellType, decimal: str | None) -> Any:
    """Return a cell's value in the type it had in its workbook, or as a number if it is plainly one in a text file."""
    if not isinstance(value, str):
        value = value.item() if isinstance(value, np.number | np.bool_) else value
        if isinstance(value, bool | int | float) and np.isfinite(float(value)) and abs(value) < 1e15:
            return value
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return None
        return value if isinstance(value, datetime.date) and not getattr(value, "tzinfo", None) else str(value)
    number = _PLAIN_NUMBER.fullmatch(value) if cell_type == CellType.NUMBER else None
    if number and number["mark"] in (None, decimal):
        return float(value.replace(",", "."))
    if cell_type == CellType.BOOLEAN and value in ("TRUE", "FALSE"):
        return value == "TRUE"
    if cell_type == CellType.DATE:
        with contextlib.suppress(ValueError):
            return datetime.datetime.fromisoformat(value).replace(tzinfo=None)
    return value or None


def _excel_values(cells: pd.Series, cell_type: CellType, decimal: str | None) -> list[Any]:
    if cells.dtype.kind in "iuf" and not cells.hasnans and (cells.abs() < 1e15).all():
        return list(cells.tolist())
    return [_excel_value(value, cell_type, decimal) for value in as_plain_series(cells)]


def _fill_sheet(book: Any, title: str, dataset: Dataset) -> None:
    table, source = dataset.table, dataset.source
    other, numbers = _non_data_rows(dataset), dataset.row_numbers
    if max(len(table) + len(other), 1) > EXCEL_ROWS:
        raise InputError(
            say(
                "An Excel sheet holds {excel_rows} rows and this table has more. Export it as CSV.",
                excel_rows=EXCEL_ROWS,
            )
        )
    sheet = book.add_worksheet(title)
    bold, with_time = book.add_format({"bold": True}), book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
    percent = book.add_format({"num_format": "0.0##%"})
    for place, name in enumerate(table.columns):
        longest = _cells_as_text(table.iloc[:200, place]).str.len().max() if len(table) else 0
        look = percent if str(name) in source.percentages else None
        sheet.set_column(place, place, min(60, max(len(str(name)), longest, 8) + 2), look)
    default = CellType.TEXT if source.kind == FileKind.NONE else CellType.NUMBER
    types = [source.cell_types.get(str(name), default) for name in table.columns]
    mark = source.decimal if source.kind == FileKind.CSV else "."
    columns = [_excel_values(cells, kind, mark) for (_, cells), kind in zip(table.items(), types, strict=True)]
    rows = zip(*columns, strict=True)
    for position in range(len(numbers) + len(other)):
        for place, value in enumerate(other[position] if position in other else next(rows)):
            if type(value) in (int, float):
                sheet.write_number(position, place, value)
            elif not isinstance(value, str):
                timed = isinstance(value, datetime.datetime) and value.time() != datetime.time()
                sheet.write(position, place, value, with_time if timed else None)
            elif len(value) > _EXCEL_CELL:
                raise InputError(
                    say("A cell in row {row} is too long for Excel. Export the table as CSV.", row=position + 1)
                )
            elif value:
                sheet.write_string(position, place, value, bold if position in other else None)


def excel_bytes(datasets: Mapping[str, Dataset], prose: str | None = None) -> bytes:
    """Return an Excel workbook with a sheet for each table.

    The sheet named by `prose` wraps its text, and none runs as a formula.
    """
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        for title, dataset in datasets.items():
            _fill_sheet(book, title, dataset)
            if title == prose:
                book.get_worksheet_by_name(title).set_column(0, 0, 110, book.add_format({"text_wrap": True}))
    return buffer.getvalue()


def write_table(dataset: Dataset, path: str | os.PathLike[str], *, escape_formulas: bool = True) -> pd.DataFrame:
    """Write a .csv, .tsv, .txt or .xlsx file, and return the cells that were neutralised."""
    suffix = Path(path).suffix.lower()
    if suffix == ".xlsx":
        write_file_atomically(path, excel_bytes({dataset.source.sheet or "Data": dataset}))
    elif suffix in (".csv", ".tsv", ".txt"):
        write_file_atomically(
            path,
            iter_csv_blocks(dataset, escape_formulas=escape_formulas, separator="\t" if suffix == ".tsv" else None),
        )
    else:
        raise InputError(say("A table is written as .csv, .tsv, .txt or .xlsx, not as “{name}”.", name=Path(path).name))
    was_neutralised = escape_formulas and suffix != ".xlsx"
    return formula_cells(dataset) if was_neutralised else pd.DataFrame(columns=["row", "column", "text"])
