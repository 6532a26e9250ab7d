"""The door for files: unpack, recognise the format, check the limits."""

import gzip
import hashlib
import io
import os
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import IO, Any

import numpy as np
import pandas as pd

from fairaudit.errors import InputError, quoted
from fairaudit.limits import MAX_BYTES, check_size
from fairaudit.notes import Code
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.delimited import read_delimited
from fairaudit.tables.layout import cut_table
from fairaudit.tables.options import Reading
from fairaudit.tables.source import FileKind, Source
from fairaudit.tables.text import unique_names
from fairaudit.tables.typed import read_labelled, read_parquet
from fairaudit.tables.workbook import note_types, read_workbook

EXTENSIONS = ("csv", "tsv", "txt", "tab", "data", "gz", "zip", "xlsx", "xlsm", "xls", "parquet", "sav", "zsav", "dta")
_READABLE = "FairAudit reads CSV and TSV (also .gz and .zip), Excel, Parquet, SPSS and Stata files."
_ZIP = b"PK\x03\x04"
_SIGNATURES = {
    _ZIP: FileKind.EXCEL,
    b"\xd0\xcf\x11\xe0": FileKind.EXCEL,
    b"PAR1": FileKind.PARQUET,
    b"$FL2": FileKind.SPSS,
    b"$FL3": FileKind.SPSS,
    b"<stata_dta>": FileKind.STATA,
}


def load(file: str | os.PathLike[str] | IO[bytes]) -> tuple[bytes, str]:
    if not isinstance(file, str | os.PathLike):
        return file.read(MAX_BYTES + 1), Path(str(getattr(file, "name", "table"))).name
    path = Path(file)
    try:
        check_size(size=path.stat().st_size)
        return path.read_bytes(), path.name
    except OSError as error:
        raise InputError(f"The file “{path}” cannot be opened: {error.strerror}.") from error


def _inflate(opener: Callable[[], Any]) -> bytes:
    size = 0
    with opener() as stream:  # measure first, so that a refusal costs no memory
        while block := stream.read(2**22):
            size += len(block)
            check_size(size=size)
    with opener() as stream:
        return bytes(stream.read())


def _unpack(raw: bytes, source: Source, member: str | None) -> tuple[bytes, str]:
    """The contents and name of the file inside a .gz or .zip; any other file as it is."""
    if raw.startswith(b"\x1f\x8b"):
        return _inflate(lambda: gzip.open(io.BytesIO(raw))), Path(source.name).stem
    if not raw.startswith(_ZIP):
        return raw, source.name
    archive = zipfile.ZipFile(io.BytesIO(raw))
    if "[Content_Types].xml" in archive.namelist():
        return raw, source.name
    paths = [PurePosixPath(name) for name in archive.namelist()]
    tables = [path for path in paths if path.suffix[1:].lower() in EXTENSIONS and not path.name.startswith(".")]
    source.sheets = [str(path) for path in tables]
    tables = [path for path in tables if path.suffix.lower() != ".txt"] or tables
    chosen = [member] if member in source.sheets else [str(path) for path in tables]
    if len(chosen) != 1:
        found = f"several tables, {quoted(chosen)}. Choose one with --sheet" if chosen else "no table"
        raise InputError(f"The archive holds {found}. {_READABLE}", remedies=[{"sheet": name} for name in chosen])
    check_size(size=archive.getinfo(chosen[0]).file_size)
    source.notes.append(Code.FROM_ARCHIVE(name=chosen[0]))
    return archive.read(chosen[0]), chosen[0]


def read_dataset(file: str | os.PathLike[str] | IO[bytes], reading: Reading | None = None) -> Dataset:
    reading = reading or Reading()
    sheet, encoding, rows = reading.sheet, reading.encoding, (reading.header_row, reading.footer_rows)
    raw, name = load(file)
    check_size(size=len(raw))
    source = Source(name=name, sha256=hashlib.sha256(raw).hexdigest(), day_first=reading.day_first)
    try:
        raw, name = _unpack(raw, source, sheet)
        kind = next((kind for start, kind in _SIGNATURES.items() if raw.startswith(start)), FileKind.CSV)
        kind = FileKind.STATA if name.lower().endswith(".dta") else kind  # older Stata files have no signature
        if raw.startswith((b"%PDF", b"\x89PNG", b"\xff\xd8\xff")):
            raise InputError(f"“{name}” is a document or a picture, not a table. {_READABLE}")
        if kind == FileKind.CSV:
            table = cut_table(*read_delimited(raw, source, encoding, reading.separator), source, *rows)
        elif kind == FileKind.EXCEL:
            if raw.startswith(_ZIP):
                check_size(size=sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(raw)).infolist()))
            grid, held = read_workbook(raw, source, None if sheet == name else sheet)
            table = cut_table(grid, np.full(len(grid), grid.shape[1]), source, *rows)
            note_types(dict(zip(table.columns, held, strict=True)), source)
        else:
            table = (
                read_parquet(raw, source) if kind == FileKind.PARQUET else read_labelled(raw, source, kind, encoding)
            )
            table.columns = pd.Index(unique_names(table.columns))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has exceptions of its own for a broken file
        raise InputError(
            f"“{source.name}” cannot be read: it may be damaged, protected by a password, or in another format. "
            f"{_READABLE} ({type(error).__name__}: {str(error)[:120]})"
        ) from error
    check_size(rows=len(table), columns=table.shape[1])
    if table.empty:
        raise InputError("The file has no rows of decisions.")
    if table.shape[1] < 2:
        raise InputError(
            f"Only one column was found, {quoted(table.columns)}. An audit needs an outcome and a sensitive column. "
            "If the file has more, give its separator with --separator."
        )
    source.rows = len(table)
    if reading.decimal:
        source.decimal, source.decimal_stated = reading.decimal, True
    return Dataset(table, source)


def read_table(file: str | os.PathLike[str] | IO[bytes], **options: Any) -> pd.DataFrame:
    """Read a table of decisions, with its cells as they were written and its format in `.attrs`.

    The options are `sheet`, `separator`, `encoding`, `header_row`, `footer_rows`, `decimal` and `day_first`. Each is
    worked out from the file unless it is given; docs/reference.md describes them.
    """
    return read_dataset(file, Reading(**options)).to_frame()
