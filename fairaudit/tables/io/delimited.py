"""CSV and TSV: from bytes to a grid of text.

Python's `csv` module defines how a file is parsed. The faster Arrow parser is used for blocks so regular that both must
give the same result.
"""

import codecs
import csv
import io
import re
from array import array
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice, zip_longest
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from bs4 import UnicodeDammit

from fairaudit.core import limits, long_tasks
from fairaudit.core.arrays import Ints
from fairaudit.core.errors import InputError
from fairaudit.core.limits import MAX_BYTES, check_size
from fairaudit.core.messages import say
from fairaudit.tables.io.grid import Grid
from fairaudit.tables.source import FileKind, Source

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
_CHOOSE_ENCODING = say("Give the file's encoding with {--encoding}.")
_CODEC_WITH_BOM = {"utf-16-le": "utf_16", "utf-16-be": "utf_16", "utf-32-le": "utf_32", "utf-32-be": "utf_32"}
_FIRST_BLOCK, _BLOCK = 2**14, 2**23  # characters; the first is short, as titles make it irregular
_EMPTY_LINES = ("\n\n", "\n\r", "\r\r")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
Opener = Callable[[], IO[bytes]]

csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))


def _detect_encoding(content: bytes) -> str:
    """Return the detected encoding, under a codec name that reads any byte-order mark and writes it back."""
    found = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).original_encoding
    name = codecs.lookup(found or "utf-8").name
    return _CODEC_WITH_BOM.get(name, name.replace("-", "_"))


def _detect_separator(lines: list[str]) -> str:
    """Return the separator that cuts the most lines into the same number of cells."""

    def regularity(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True))
        return max(((times, width) for width, times in widths.items() if width > 1), default=(0, 0))

    return max(SEPARATORS, key=regularity)


def _detect_quoting_style(rows: list[str], source: Source) -> None:
    """Record in `source` how the file quotes: only where needed, everywhere, or in the header and the text columns."""
    mark = re.escape(source.separator)
    cells = [re.findall(f"(?:^|{mark}) *({_QUOTED.pattern}|[^{mark}]*)", row) for row in rows]
    whole = [all(map(_QUOTED.fullmatch, row)) for row in cells]
    source.quote_all, source.quote_header = bool(rows) and all(whole), any(whole[:1])
    needless, missing = re.compile(f'"[^"{mark}]+"'), {"", "NA"}
    for column in () if source.quote_all else zip_longest(*cells[1:], fillvalue=""):
        quoted = set(filter(_QUOTED.fullmatch, column))
        bare = (set(column) - quoted) | (missing - {cell[1:-1] for cell in quoted})
        is_quoted = any(map(needless.fullmatch, quoted)) and len(bare - missing) <= 1
        source.quoted.append(sorted(bare) if is_quoted else None)


def _record_file_style(lines: list[str], separator: str | None, source: Source) -> None:
    declared = re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE)
    source.separator_line = bool(declared)
    separator = next((mark for mark, word in SEPARATORS.items() if word == separator), separator)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(
            say(
                "The separator must be one character, or comma, semicolon, tab or bar; not “{separator}”.",
                separator=separator,
            )
        )
    mark = source.separator = separator or (declared[1] if declared else _detect_separator(lines))
    rows = [line.rstrip("\r\n") for line in lines[source.separator_line :] if mark in line]
    outside_quotes = [_QUOTED.sub("\0", row) for row in rows]
    source.padded = bool(rows) and all(mark not in row.rstrip(mark).replace(mark + " ", "") for row in outside_quotes)
    _detect_quoting_style(rows, source)
    ending = re.search(r"\r\n|\r|\n", lines[0])
    source.line_end = ending[0] if ending else "\n"


def _csv_reader(lines: Iterable[str], source: Source, strict: bool = True) -> Any:
    return csv.reader(lines, delimiter=source.separator, skipinitialspace=source.padded, strict=strict)


def _parse_well_formed_block_with_arrow(block: str, source: Source) -> pa.Table | None:
    """Return a block parsed by Arrow, or None unless lines are equally wide and cells quoted whole or not at all."""
    mark = source.separator
    if source.padded or not mark.isascii() or block[0] in "\r\n\ufeff" or any(map(block.__contains__, _EMPTY_LINES)):
        return None
    raw, cell = block.encode(errors="surrogatepass"), f'(?:[^"\\x{ord(mark):02x}\\r\\n]*|"(?:[^"]|"")*")'
    lines = f"^{cell}(?:[\\x{ord(mark):02x}\\r\\n]{cell})*$"
    if '"' in block and not pc.match_substring_regex(pa.scalar(raw), lines).as_py():
        return None
    width = len(next(_csv_reader(io.StringIO(block[:_FIRST_BLOCK], newline=""), source, strict=False)))
    names = list(map(str, range(width)))
    # Text with quotes is read as one block, because Arrow drops half of a quoted CR LF that spans two blocks.
    size = len(raw) + 1 if '"' in block else _BLOCK // 2
    try:
        return arrow_csv.read_csv(
            pa.BufferReader(raw),
            arrow_csv.ReadOptions(column_names=names, block_size=size),
            arrow_csv.ParseOptions(delimiter=mark, newlines_in_values='"' in block),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))),
        )
    except pa.ArrowInvalid:
        return None


class _RowScanner:
    """A single pass over a file's text that gathers its rows into a grid."""

    def __init__(self, text: IO[str], source: Source) -> None:
        self.text, self.source, self.grid = text, source, Grid()
        self.widths, self.line = array("i"), int(source.separator_line)
        if source.separator_line:
            text.readline()

    def _rows(self, block: str) -> Iterator[list[str]]:
        """Yield the rows of a block, reading on in the file if the last row continues past the block's end."""
        lines = io.StringIO(block, newline="").readlines()
        reader, before = _csv_reader(chain(lines, iter(self.text.readline, "")), self.source), self.line
        try:
            while reader.line_num < len(lines):
                row = next(reader)
                self.line = before + reader.line_num
                self.widths.append(len(row))
                yield row
        except csv.Error as error:
            raise InputError(
                say(
                    "The row that starts at line {row} has a quotation mark that is not closed, or text after a "
                    "closing one. Mend that line, or save the file again from a spreadsheet.",
                    row=self.line + 1,
                )
            ) from error

    def run(self, lines: int) -> None:
        size = _FIRST_BLOCK
        while block := self.text.read(size) + self.text.readline():
            if (table := _parse_well_formed_block_with_arrow(block, self.source)) is None:
                deque(self.grid.add_rows(self._rows(block)), maxlen=0)
            else:
                self.grid.add_columns([column.combine_chunks() for column in table.columns], len(table))
                self.widths.extend(array("i", [table.num_columns]) * len(table))
                breaks = block.count("\n") + block.count("\r") - block.count("\r\n") if '"' in block else len(table)
                self.line += breaks
            size = min(8 * size, _BLOCK)
            long_tasks.report_progress(f"Reading the file: {self.grid.rows:,} rows", min(self.line / max(lines, 1), 1))


def _prescan_file(opener: Opener, on_disk: bool) -> tuple[bytes, int, bool]:
    """Return what a first pass over a file shows: its first non-ASCII block, a rough line count, and whether it has
    quotes.
    """
    telling, size, lines, quotes = b"", 0, 0, False
    with opener() as stream:
        while block := stream.read(2 * _BLOCK) + stream.readline(_BLOCK):
            size, quotes = size + len(block), quotes or b'"' in block
            lines += block.count(b"\n") or block.count(b"\r")
            check_size(size=size, rows=0 if quotes else lines // 2, on_disk=on_disk)  # even if every other is empty
            telling = block if not telling or (telling.isascii() and not block.isascii()) else telling
    return telling + b"\0" * (-len(telling) % 4 if len(telling) < size else 0), lines, quotes


def read_delimited(
    opener: Opener, source: Source, encoding: str | None, separator: str | None, on_disk: bool
) -> tuple[pd.DataFrame, Ints]:
    """Return a delimited file's rows as a grid, and each row's number of cells. Its style is recorded in `source`."""
    source.kind = FileKind.CSV
    telling, lines, quotes = _prescan_file(opener, on_disk)

    @contextmanager
    def opened() -> Iterator[IO[str]]:
        with opener() as stream:
            yield io.TextIOWrapper(stream, source.encoding, newline="")

    try:
        source.encoding = encoding or _detect_encoding(telling)
        if codecs.lookup(source.encoding).name == "utf-8" and telling.startswith(codecs.BOM_UTF8):
            source.encoding = "utf_8_sig"
        with opened() as text:
            if not (head := list(islice(text, 200))):
                return pd.DataFrame(), np.zeros(0, int)
        _record_file_style(head, separator, source)
        with opened() as text:
            if lines > limits.MAX_ROWS + 1:  # count first, so that a refusal costs no memory
                stripped = (line.strip(f"{source.separator} \r\n") for line in text)
                filled = filter(any, _csv_reader(text, source, strict=False) if quotes else stripped)
                check_size(rows=sum(1 for _ in islice(filled, 1, limits.MAX_ROWS + 2)))
        with opened() as text:
            (scan := _RowScanner(text, source)).run(lines)
    except LookupError as error:
        raise InputError(
            say("“{encoding}” is not the name of an encoding. Try utf-8, cp1252 or utf-16.", encoding=str(encoding))
        ) from error
    except UnicodeError as error:
        raise InputError(
            say(
                "The file is not text in the encoding {encoding}. {choose_encoding}",
                encoding=source.encoding,
                choose_encoding=_CHOOSE_ENCODING,
            )
        ) from error
    return scan.grid.to_frame(), np.array(scan.widths)
