"""Read the formats that store their columns' types: Parquet, SPSS and Stata."""

import io
from collections.abc import Mapping, Sequence
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat

from fairaudit.core import long_tasks
from fairaudit.core.compact_arrays import downcast_integer_codes
from fairaudit.core.limits import check_size, is_large_table
from fairaudit.core.notes import NoteTemplate
from fairaudit.tables.cells import as_plain_series, categorical_series, is_worth_storing_as_categorical
from fairaudit.tables.numbers import as_double_precision, number_text
from fairaudit.tables.source import FileKind, Source


def _bytes_and_arrays_as_text(value: object) -> object:
    """Return bytes and arrays as text, and any other value unchanged."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value.tolist()) if isinstance(value, np.ndarray) else value


def _arrow_to_frame(table: pa.Table) -> pd.DataFrame:
    frame = table.to_pandas(types_mapper=lambda kind: pd.ArrowDtype(kind) if pa.types.is_integer(kind) else None)
    frame.attrs.clear()
    for position, (_, cells) in enumerate(frame.items()):
        frame.isetitem(
            position,
            cells.map(_bytes_and_arrays_as_text, na_action="ignore")
            if cells.dtype == object
            else as_double_precision(cells),
        )
    return frame.reset_index(drop=not any(frame.index.names))


def _as_categorical(name: str, cells: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_nested(cells.type) or pa.types.is_null(cells.type) or isinstance(cells.type, pa.BaseExtensionType):
        return _arrow_to_frame(pa.table({name: cells}))[name]
    codes = (cells if pa.types.is_dictionary(cells.type) else cells.dictionary_encode()).combine_chunks()
    renumbered, values = pd.factorize(_arrow_to_frame(pa.table({name: codes.dictionary}))[name])  # NaN is a blank too
    column = categorical_series(
        downcast_integer_codes(np.r_[renumbered, -1])[codes.indices.fill_null(-1).to_numpy()], values
    ).rename(name)
    return column if is_worth_storing_as_categorical(len(values), len(column)) else as_plain_series(column)


def _read_parquet_by_column(stream: IO[bytes], schema: pa.Schema) -> pd.DataFrame:
    """Return a large Parquet file's table, read one column at a time. A named index comes first, as in
    `_arrow_to_frame`.
    """
    file = pq.ParquetFile(stream, read_dictionary=[field.name for field in schema if not field.type.num_fields])
    index, columns = (schema.pandas_metadata or {}).get("index_columns", []), {}
    for done, name in enumerate(dict.fromkeys(schema.names)):
        long_tasks.report_progress("Reading the file", done / len(schema))
        read = file.read([name])
        for place, own in zip(schema.get_all_field_indices(name), read.schema.get_all_field_indices(name), strict=True):
            columns[place] = _as_categorical(name, read.column(own))
    first = [
        columns.pop(schema.get_field_index(level))
        if isinstance(level, str)
        else pd.Series(np.arange(level["start"], level["stop"], level["step"]), name=level["name"])
        for level in index
    ]
    named = [cells.name is not None and not str(cells.name).startswith("__index_level_") for cells in first]
    first = [cells if named[n] else cells.rename(f"level_{n}") for n, cells in enumerate(first) if any(named)]
    whole = [cells for cells in first if len(cells) == file.metadata.num_rows]
    return pd.concat([*whole, *(columns[place] for place in sorted(columns))], axis=1)


def read_parquet(stream: IO[bytes], source: Source, on_disk: bool) -> pd.DataFrame:
    source.kind = FileKind.PARQUET
    file = pq.ParquetFile(stream)
    stored = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
    check_size(rows=file.metadata.num_rows, columns=len(file.schema_arrow), size=stored, on_disk=on_disk)
    if is_large_table(file.metadata.num_rows):
        return _read_parquet_by_column(stream, file.schema_arrow)
    batches, size = [], 0
    for batch in file.iter_batches(batch_size=2_000):  # repeated values are stored once, so measure them unpacked
        size += batch.nbytes
        check_size(size=size)
        batches.append(batch)
    return _arrow_to_frame(pa.Table.from_batches(batches, file.schema_arrow))


def _replace_missing_codes_with_blanks(table: pd.DataFrame, about: Any, source: Source) -> None:
    """Replace the codes that the file declares missing with blanks, and note how many there were of each."""
    for name in table:
        cells, labels = table[name], about.variable_value_labels.get(name, {})
        missing = cells.isin(about.missing_user_values.get(name, ()))
        for span in about.missing_ranges.get(name, ()):
            missing |= cells.between(span["lo"], span["hi"])
        if missing.any():
            found = cells[missing].value_counts()
            kinds = [f"{labels.get(code) or _value_code_as_text(code)} ({cells:,})" for code, cells in found.items()]
            source.notes.append(NoteTemplate.USER_MISSING(column=name, kinds=kinds))
            table[name] = cells.mask(missing).infer_objects()


def _value_code_as_text(code: Any) -> str:
    return code if isinstance(code, str) else number_text(code)


def _numbers_of_partly_labelled_scale(codes: Sequence[Any], labels: Mapping[Any, str]) -> dict[str, float]:
    """Return the number behind each value label, if the labels mark only some points of a scale, such as its ends."""
    bare = [code for code in codes if code not in labels and not isinstance(code, str)]
    if len(bare) < 2:
        return {}
    low, high = min(bare) - 1, max(bare) + 1
    marks = {label: float(code) for code, label in labels.items() if not isinstance(code, str) and low <= code <= high}
    return marks if len(marks) <= len(bare) + 1 else {}


def read_spss_or_stata(content: bytes, source: Source, kind: FileKind, encoding: str | None) -> pd.DataFrame:
    """Return an SPSS or Stata file's table, with its value labels in place of the codes."""
    source.kind = kind
    read = pyreadstat.read_sav if kind == FileKind.SPSS else pyreadstat.read_dta
    about = read(io.BytesIO(content), metadataonly=True, encoding=encoding)[1]
    rows = max(about.number_rows or 0, 0)
    check_size(rows=rows, columns=len(about.column_names), size=rows * sum(about.variable_storage_width.values()))
    contents, about = read(io.BytesIO(content), encoding=encoding, user_missing=True)
    _replace_missing_codes_with_blanks(table := pd.DataFrame(contents), about, source)
    for name in table.select_dtypes(float):  # every number arrives as a double
        single = about.readstat_variable_types[name] == "float"
        numbers = as_double_precision(table[name].astype(np.float32)) if single else table[name]
        whole = (numbers.isna() | ((numbers % 1 == 0) & (numbers.abs() < 2**53))).all()
        table[name] = numbers.astype("Int64") if whole else numbers
    for name, labels in about.variable_value_labels.items():
        codes = table[name].dropna().unique()
        if scale := _numbers_of_partly_labelled_scale(codes, labels):
            source.scales[name] = scale
        table[name] = table[name].map({code: _value_code_as_text(code) for code in codes} | labels).astype("str")
    if about.variable_value_labels:
        source.notes.append(NoteTemplate.VALUE_LABELS())
    return table
