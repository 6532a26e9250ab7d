"""Read a file as a table: unpack it, recognise its format and check the limits."""

import gzip
import hashlib
import io
import os
import re
import zipfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

import numpy as np
import pandas as pd

from fairaudit.core import long_tasks
from fairaudit.core.errors import InputError
from fairaudit.core.keywords import rejects_unknown_keywords
from fairaudit.core.limits import MAX_BYTES, check_size, is_large_table
from fairaudit.core.messages import join_sentences, quoted_list, say
from fairaudit.core.notes import NoteTemplate
from fairaudit.spec.reading import ReadingOptions
from fairaudit.tables import hints
from fairaudit.tables.cells import character_count_of_categorical_columns, table_without_categoricals
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.io.delimited import Opener, read_delimited
from fairaudit.tables.io.layout import extract_data_table
from fairaudit.tables.io.typed_formats import read_parquet, read_spss_or_stata
from fairaudit.tables.source import FileKind, Source
from fairaudit.tables.text import unique_names

EXTENSIONS = (
    "csv",
    "tsv",
    "txt",
    "tab",
    "data",
    "gz",
    "zip",
    "xlsx",
    "xlsm",
    "xls",
    "html",
    "parquet",
    "sav",
    "zsav",
    "dta",
)
_READABLE = say("FairAudit reads CSV and TSV (also .gz and .zip), Excel, Parquet, SPSS and Stata files.")
_MOST_ROWS_AS_TEXT = 5_000_000
_ZIP = b"PK\x03\x04"
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|table|meta|head|body|style|div)", re.IGNORECASE)
_SIGNATURES = {
    _ZIP: FileKind.EXCEL,
    b"\xd0\xcf\x11\xe0": FileKind.EXCEL,
    b"PAR1": FileKind.PARQUET,
    b"$FL2": FileKind.SPSS,
    b"$FL3": FileKind.SPSS,
    b"<stata_dta>": FileKind.STATA,
}


def file_size(path: Path) -> int:
    """Return a file's size in bytes, or raise `InputError` if it cannot be opened or is over the limit."""
    try:
        check_size(size=(size := path.stat().st_size), on_disk=True)
        if path.is_file() or path.is_dir():
            path.open("rb").close()
    except OSError as error:
        raise InputError(
            say("The file “{path}” cannot be opened: {why}.", path=str(path), why=str(error.strerror))
        ) from error
    return size


def _file_opener(file: str | os.PathLike[str] | IO[bytes]) -> tuple[Opener, str, bool]:
    """Return a function that opens the file afresh, the file's name, and whether it stays on disk."""
    if isinstance(file, str | os.PathLike):
        file_size(path := Path(file))
        if path.is_file():
            return lambda: path.open("rb"), path.name, True
        with path.open("rb") as pipe:
            return _file_opener(pipe)
    check_size(size=len(raw := file.read(MAX_BYTES + 1)))
    return partial(io.BytesIO, raw), Path(str(getattr(file, "name", "table"))).name, False


def _first_bytes(opener: Opener) -> bytes:
    with opener() as stream:
        return stream.read(64)


def _read_all(opener: Opener) -> bytes:
    size = 0
    with opener() as stream:  # measure first, so that a refusal costs no memory
        while block := stream.read(2**22):
            check_size(size=(size := size + len(block)))
    with opener() as stream:
        return stream.read()


def _unpack_archive(opener: Opener, source: Source, member: str | None, stack: ExitStack) -> tuple[Opener, str]:
    """Return an opener and the name of the table inside a .gz or .zip file, or of any other file as it is."""
    if _first_bytes(opener).startswith(b"\x1f\x8b"):
        return lambda: cast(IO[bytes], gzip.open(stack.enter_context(opener()))), Path(source.name).stem
    if not _first_bytes(opener).startswith(_ZIP):
        return opener, source.name
    archive = zipfile.ZipFile(stack.enter_context(opener()))
    if "[Content_Types].xml" in archive.namelist():
        return opener, source.name
    paths = [PurePosixPath(name) for name in archive.namelist()]
    tables = [path for path in paths if path.suffix[1:].lower() in EXTENSIONS and not path.name.startswith(".")]
    source.sheets = [str(path) for path in tables]
    tables = [path for path in tables if path.suffix.lower() != ".txt"] or tables
    chosen = [member] if member in source.sheets else [str(path) for path in tables]
    if len(chosen) != 1:
        several = say(
            "The archive holds several tables, {tables}. Choose one with {--sheet}.", tables=quoted_list(chosen)
        )
        why = several if chosen else say("The archive holds no table.")
        raise InputError(join_sentences(why, _READABLE), remedies=[{"sheet": name} for name in chosen])
    source.notes.append(NoteTemplate.FROM_ARCHIVE(name=chosen[0]))
    return partial(archive.open, chosen[0]), chosen[0]


def _largest_html_table_as_csv(content: bytes) -> bytes:
    """Return a web page's largest table as CSV. Many systems export such pages under Excel's extension."""
    from bs4 import BeautifulSoup  # slow to import, and rarely needed

    inner = [table for table in BeautifulSoup(content, "lxml").find_all("table") if table.table is None]
    if not inner:
        raise InputError(say("The file is a web page without a table. {readable}", readable=_READABLE))
    markup = str(max(inner, key=lambda table: len(table.find_all("td"))))
    read = partial(pd.read_html, flavor="lxml", thousands=None, keep_default_na=False)
    texts = dict.fromkeys(range(read(io.StringIO(markup))[0].shape[1]), str)  # so that 007 stays 007
    table = read(io.StringIO(markup), converters=texts)[0]
    return str(table.to_csv(index=False, header=not isinstance(table.columns[0], int | np.integer))).encode()


def _parse_table(opener: Opener, name: str, on_disk: bool, source: Source, reading: ReadingOptions) -> pd.DataFrame:
    start, rows = _first_bytes(opener), (reading.header_row, reading.footer_rows)
    kind = next((kind for signature, kind in _SIGNATURES.items() if start.startswith(signature)), FileKind.CSV)
    kind = FileKind.STATA if name.lower().endswith(".dta") else kind  # older Stata files have no signature
    if start.startswith((b"%PDF", b"\x89PNG", b"\xff\xd8\xff")):
        raise InputError(
            say("“{name}” is a document or a picture, not a table. {readable}", name=name, readable=_READABLE)
        )
    if kind == FileKind.CSV and _WEB_PAGE.match(start):
        source.notes.append(NoteTemplate.WEB_PAGE())
        opener = partial(io.BytesIO, _largest_html_table_as_csv(_read_all(opener)))
        reading = ReadingOptions(separator=",", encoding="utf-8")
    if kind == FileKind.CSV:
        return extract_data_table(
            *read_delimited(opener, source, reading.encoding, reading.separator, on_disk), source, *rows
        )
    if kind == FileKind.EXCEL:
        from fairaudit.tables.io.workbook import read_workbook, record_cell_types  # its libraries are slow to load

        if (raw := _read_all(opener)).startswith(_ZIP):
            check_size(size=sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(raw)).infolist()))
        grid, held = read_workbook(raw, source, None if reading.sheet == name else reading.sheet)
        table = extract_data_table(grid, np.full(len(grid), grid.shape[1]), source, *rows)
        record_cell_types(dict(zip(table.columns, held, strict=True)), source)
        return table
    if kind == FileKind.PARQUET:
        with opener() if on_disk and name == source.name else io.BytesIO(_read_all(opener)) as stream:
            table = read_parquet(stream, source, on_disk)
    else:
        table = read_spss_or_stata(_read_all(opener), source, kind, reading.encoding)
    return table.set_axis(unique_names(table.columns), axis=1)


def read_dataset(file: str | os.PathLike[str] | IO[bytes], reading: ReadingOptions | None = None) -> Dataset:
    """Return a file's table with a record of its source. A large table's columns are Categoricals."""
    reading, (opener, name, on_disk) = reading or ReadingOptions(), _file_opener(file)
    with opener() as stream:
        digest = hashlib.file_digest(cast(Any, stream), "sha256").hexdigest()
    source = Source(name=name, sha256=digest, day_first=reading.day_first)
    try:
        with ExitStack() as stack:
            table = _parse_table(*_unpack_archive(opener, source, reading.sheet, stack), on_disk, source, reading)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has exceptions of its own for a broken file
        raise InputError(
            say(
                "“{name}” cannot be read: it may be damaged, protected by a password, or in another format. "
                "{readable} ({type}: {value})",
                name=source.name,
                readable=_READABLE,
                type=type(error).__name__,
                value=str(error)[:120],
            )
        ) from error
    check_size(rows=len(table), columns=table.shape[1])
    if table.empty:
        raise InputError(say("The file has no rows of decisions."))
    heading = str(table.columns[0])
    lists_the_chosen = hints.heading_suggests_trait(heading) and heading.replace(" ", "").replace("_", "").isalpha()
    if table.shape[1] < 2 and not (lists_the_chosen and len(heading.split()) <= 2):
        raise InputError(
            say(
                "Only one column was found, {columns}. An audit needs an outcome and a sensitive column. If the "
                "file has more, give its separator with {--separator}.",
                columns=quoted_list(table.columns),
            )
        )
    source.rows = len(table)
    if reading.decimal:
        source.decimal, source.decimal_stated = reading.decimal, True
    long_tasks.release_memory()
    return Dataset(
        table if is_large_table(len(table)) or source.kind == FileKind.PARQUET else table_without_categoricals(table),
        source,
    )


@rejects_unknown_keywords
def read_table(
    file: str | os.PathLike[str] | IO[bytes],
    *,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    footer_rows: int | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
) -> pd.DataFrame:
    """Read a table of decisions, with its cells as they were written and its format in `.attrs`.

    Each option is worked out from the file unless it is given. Past 5,000,000 rows or 1 GB of text, the columns are
    Categoricals.

    Parameters
    ----------
    file
        The path of a CSV, Excel, Parquet, SPSS or Stata file, or such a file opened for reading bytes.
    sheet
        The sheet of a workbook, or the file in an archive.
    separator
        "comma", "semicolon", "tab", "bar", or one character.
    encoding
        Any name that Python knows, such as "cp1251".
    header_row
        The row of the headings, counted from 1, or 0 if there is none.
    footer_rows
        How many last rows are totals or notes.
    decimal
        The decimal mark: "." or ",".
    day_first
        Whether 01/02/2024 is in February.

    Examples
    --------
    >>> len(read_table("sample_data/berkeley.csv"))
    4526
    """
    dataset = read_dataset(
        file, ReadingOptions(sheet, separator, encoding, header_row, footer_rows, decimal, day_first)
    )
    rows = len(dataset.table)
    is_held_as_text = (
        is_large_table(rows)
        and rows <= _MOST_ROWS_AS_TEXT
        and character_count_of_categorical_columns(dataset.table) <= MAX_BYTES
    )
    return (dataset.with_table(table_without_categoricals(dataset.table)) if is_held_as_text else dataset).to_frame()
