"""Put tables of one layout under one another."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fairaudit.core.errors import InputError
from fairaudit.core.limits import check_size
from fairaudit.core.messages import join_with_and, quoted_list, say
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.tables.cells import as_categorical_if_smaller, as_plain_series
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.meaning.dates import date_text
from fairaudit.tables.meaning.interpret import read_column
from fairaudit.tables.numbers import number_text
from fairaudit.tables.source import Source


def share_of_common_columns(one: Columns, other: Columns) -> float:
    """Return the share of their columns that two tables have in common."""
    ours, theirs = (set(map(normalise_text, columns.names)) for columns in (one, other))
    return len(ours & theirs) / max(len(ours), len(theirs))


def check_columns_match(parts: Mapping[str, Columns]) -> None:
    """Refuse tables whose columns differ too much to be stacked.

    A table may have a few columns more, or a few fewer.
    """
    (first, model), *others = parts.items()
    for label, part in others:
        lacks = [name for name in model.names if normalise_text(name) not in map(normalise_text, part.names)]
        adds = [name for name in part.names if normalise_text(name) not in map(normalise_text, model.names)]
        if (lacks and adds) or (len(lacks) + len(adds)) * 2 >= len(model.names):  # one of each may be a renamed column
            differences = [say("lacks {columns}", columns=quoted_list(lacks))] if lacks else []
            differences += [say("has {columns}", columns=quoted_list(adds))] if adds else []
            raise InputError(
                say(
                    "“{label}” is not laid out as “{first}” is: it {differences}. Give the columns the same "
                    "headings in each, and stack them again.",
                    label=label,
                    first=first,
                    differences=join_with_and(differences),
                )
            )


def can_be_stacked(one: Columns, other: Columns) -> bool:
    """Return whether two tables' columns are alike enough for them to be stacked."""
    try:
        check_columns_match({"one": one, "other": other})
    except InputError:
        return False
    return True


def _with_all_columns(parts: Mapping[str, Columns]) -> tuple[dict[str, Columns], list[Note]]:
    """Return the tables with blank columns added for any that they lack, and a note on each such table."""
    every = {normalise_text(name): name for part in parts.values() for name in part.names}
    filled, notes = dict(parts), []
    for label, part in parts.items():
        if lacks := [name for key, name in every.items() if key not in map(normalise_text, part.names)]:
            blank = pd.Series(None, part.table.index, "str")
            filled[label] = Columns(part.dataset.with_table(part.table.assign(**dict.fromkeys(lacks, blank))))
            notes.append(NoteTemplate.PART_LACKS(name=label, columns=lacks))
    return filled, notes


def _in_standard_format(column: Column, cells: pd.Series) -> pd.Series:
    """Return the cells with numbers written with a decimal point and dates as 2024-12-31. Other cells are unchanged."""
    spell = date_text if column.kind == "date" else number_text
    spelt = [None if number in column.range_texts else spell(number) for number in column.numbers]
    texts = pd.Series(np.array([*spelt, *[None] * (len(column.text_values) + 1)], object)[column.codes], dtype="str")
    return texts.fillna(cells.astype("str").reset_index(drop=True))


def _stack_one_column(name: str, parts: Sequence[Columns], source: Source) -> tuple[pd.Series, bool]:
    """Return one column's stacked cells, and whether they had to be respelt to keep their meaning in each table."""
    cells = [as_plain_series(part.raw_cells(name)) for part in parts]
    if len({str(part.dtype) for part in cells}) > 1 and not all(part.dtype.kind in "iuf" for part in cells):
        cells = [part.astype("str") for part in cells]
    whole, own = pd.concat(cells, ignore_index=True), [part[name] for part in parts]
    if not any(column.is_ordered for column in own):
        return whole, False
    together, alone = read_column(name, whole, None, source), np.concatenate([column.values() for column in own])
    settled = np.repeat([not column.parsing_ambiguity_message for column in own], list(map(len, cells))) & np.isfinite(
        alone
    )
    same_making = len({(part.dataset.source.kind, part.dataset.source.separator) for part in parts}) == 1
    unchanged = not settled.any() or (
        not together.parsing_ambiguity_message and np.array_equal(together.values()[settled], alone[settled])
    )
    if not together.is_ordered:  # codes in one part and words in another, which the check asks about
        return whole, False
    if unchanged and (same_making or not any(column.parsing_ambiguity_message for column in own)):
        return whole, False
    respelt = [_in_standard_format(part.usable_column_or_raise(name), part.raw_cells(name)) for part in parts]
    return pd.concat(respelt, ignore_index=True), True


def stack(datasets: Mapping[str, Dataset], name: str) -> Dataset:
    """Return the tables stacked in the first one's order of columns, with a last column `name` for their labels."""
    if not datasets:
        raise InputError(say("There are no tables to stack."))
    parts = {label: Columns(dataset) for label, dataset in datasets.items()}
    check_columns_match(parts)
    parts, lacking = _with_all_columns(parts)
    model, sizes = next(iter(parts.values())), [len(part.table) for part in parts.values()]
    check_size(rows=sum(sizes))
    if normalise_text(name) in map(normalise_text, model.names):
        raise InputError(
            say(
                "The tables already have a column “{name}”. Give the new one another name with {--part-column}.",
                name=name,
            )
        )
    first = model.dataset.source
    typed = {c: sorted({t for d in datasets.values() for t in d.source.typed.get(c, ())}) for c in first.typed}
    source = replace(
        first, combined=True, rows=0, set_aside={}, header_row=1, typed=typed, part_columns=[*first.part_columns, name]
    )
    columns, respelt = {}, []
    for column in model.names:
        cells, was_respelt = _stack_one_column(column, list(parts.values()), source)
        columns[column] = as_categorical_if_smaller(cells)
        if was_respelt:
            respelt.append(column)
    table = pd.DataFrame(columns)
    table[name] = pd.array(np.repeat(list(parts), sizes), dtype="str")
    sized = [f"{label} ({size:,})" for label, size in zip(parts, sizes, strict=True)]
    notes = [NoteTemplate.STACKED(parts=sized, column=name), *lacking]
    if respelt:
        notes.append(NoteTemplate.RESPELT(columns=respelt))
    notes += [
        NoteTemplate.OF_PART(name=label, note=note) for label, part in datasets.items() for note in part.source.notes
    ]
    borrowed = dict(model.dataset.joined_column_sources) | dict.fromkeys(respelt, Source(decimal_stated=True))
    source = replace(source, notes=notes, parts=[part for one in datasets.values() for part in one.source_files])
    return Dataset(table, source, borrowed)
