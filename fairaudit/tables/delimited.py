"""CSV and TSV: from bytes to a grid of text."""

import codecs
import csv
import io
import re
from array import array
from collections import Counter, deque
from collections.abc import Iterable, Iterator, MutableSequence
from itertools import islice

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit

from fairaudit.arrays import Ints
from fairaudit.errors import InputError
from fairaudit.limits import MAX_BYTES, MAX_ROWS, check_size
from fairaudit.tables.grid import gather
from fairaudit.tables.source import FileKind, Source

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
_CHOOSE_ENCODING = "Give the file's encoding with --encoding."
_WITH_MARK = {"utf-16-le": "utf_16", "utf-16-be": "utf_16", "utf-32-le": "utf_32", "utf-32-be": "utf_32"}
csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))


def _encoding(raw: bytes) -> str:
    """Under a name that reads its byte-order mark, and writes one back."""
    found = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"]).original_encoding
    name = codecs.lookup(found or "utf-8").name
    return _WITH_MARK.get(name, name.replace("-", "_"))


def _separator(lines: list[str]) -> str:
    """The separator that cuts the most lines into the same number of cells."""

    def regularity(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True))
        return max(((times, width) for width, times in widths.items() if width > 1), default=(0, 0))

    return max(SEPARATORS, key=regularity)


def _learn_style(lines: list[str], separator: str | None, source: Source) -> None:
    declared = re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE)
    source.separator_line = bool(declared)
    separator = next((mark for mark, word in SEPARATORS.items() if word == separator), separator)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(f"The separator must be one character, or comma, semicolon, tab or bar; not “{separator}”.")
    mark = source.separator = separator or (declared[1] if declared else _separator(lines))
    rows = [line.rstrip("\r\n") for line in lines[source.separator_line :] if mark in line]
    outside_quotes = [re.sub(r'"(?:[^"]|"")*"', "\0", row) for row in rows]
    source.padded = bool(rows) and all(mark not in row.rstrip(mark).replace(mark + " ", "") for row in outside_quotes)
    source.quote_all = bool(rows) and all(set(row) <= {"\0", mark, " "} for row in outside_quotes)
    ending = re.search(r"\r\n|\r|\n", lines[0])
    source.line_end = ending[0] if ending else "\n"


def _records(lines: Iterable[str], source: Source, widths: MutableSequence[int]) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=source.separator, skipinitialspace=source.padded, strict=True)
    start = 0
    try:
        for row in islice(reader, int(source.separator_line), None):
            start = reader.line_num
            widths.append(len(row))
            yield row
    except csv.Error as error:
        raise InputError(
            f"The row that starts at line {start + 1:,} has a quotation mark that is not closed, or text after a "
            "closing one. Mend that line, or save the file again from a spreadsheet."
        ) from error


def read_delimited(
    raw: bytes, source: Source, encoding: str | None, separator: str | None
) -> tuple[pd.DataFrame, Ints]:
    """The file's rows as a grid, and how many cells each had. What is learnt about its style goes into `source`."""
    source.kind = FileKind.CSV

    def lines() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(raw), source.encoding, newline="")

    if b'"' not in raw:
        check_size(rows=raw.count(b"\n") // 2)  # even if every other line is empty
    try:
        source.encoding = encoding or _encoding(raw)
        if codecs.lookup(source.encoding).name == "utf-8" and raw.startswith(codecs.BOM_UTF8):
            source.encoding = "utf_8_sig"
        head = list(islice(lines(), 200))
        if not head:
            return pd.DataFrame(), np.zeros(0, int)
        _learn_style(head, separator, source)
        if max(raw.count(b"\n"), raw.count(b"\r")) > MAX_ROWS:  # count first, so that a refusal costs no memory
            filled = filter(any, _records(lines(), source, deque(maxlen=0)))
            check_size(rows=sum(1 for _ in islice(filled, 1, MAX_ROWS + 2)))
        widths = array("i")
        grid = gather(_records(lines(), source, widths))
    except LookupError as error:
        raise InputError(f"“{encoding}” is not the name of an encoding. Try utf-8, cp1252 or utf-16.") from error
    except UnicodeError as error:
        raise InputError(f"The file is not text in the encoding {source.encoding}. {_CHOOSE_ENCODING}") from error
    return grid, np.array(widths)
