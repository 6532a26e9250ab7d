"""Find the table in a grid: its header, and the titles, units, totals and empty rows that hold no decision."""

import re

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Bools, Ints
from fairaudit.core.errors import InputError
from fairaudit.core.messages import quoted_list, say
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.tables import hints
from fairaudit.tables.cells import map_each_distinct_value, take_table_rows
from fairaudit.tables.io.total_rows import find_non_data_rows
from fairaudit.tables.numbers import read_numbers
from fairaudit.tables.source import FileKind, Source
from fairaudit.tables.text import normalise_texts, trim_texts, unique_names

_HEAD_ROWS, _MAX_TITLE_ROWS = 200, 15
_DIGITS = re.compile("[0-9]+")
_YEAR = re.compile(r"(19|20)[0-9]{2}")
_NUMERIC = re.compile(r"\W{0,3}\d[\d\s.,/:%'€$£)+e-]*")


def _is_non_blank(cells: pd.Series) -> Bools:
    return map_each_distinct_value(cells, lambda texts: texts.str.strip().ne(""))


def _filled_rows(grid: pd.DataFrame) -> Ints:
    filled = np.zeros(len(grid), bool)
    for position in grid:
        if (filled := filled | _is_non_blank(grid[position])).all():
            break
    return np.flatnonzero(filled)


def _share_of_cells_resembling_data_rows(row: list[str], below: list[list[str]]) -> float | None:
    """Return the share of a row's cells that look like the data under them, or None if no column can tell."""
    votes = []
    for cell, column in zip(row, zip(*(other for other in below if other != row), strict=True), strict=False):
        values = [value for value in column if value]
        if not cell or not values:
            continue
        if sum(bool(_NUMERIC.fullmatch(value)) for value in values) > len(values) / 2:
            names_a_year = _YEAR.fullmatch(cell) and not any(len(value) == len(cell) for value in values)
            votes.append(bool(_NUMERIC.fullmatch(cell)) and not names_a_year)
        elif cell in values or len(set(values)) <= len(values) / 2:
            votes.append(cell in values)
        elif _DIGITS.search(cell) and _DIGITS.sub("0", cell) in {_DIGITS.sub("0", value) for value in values}:
            votes.append(True)  # shaped like the IDs under it
    return sum(votes) / len(votes) if votes else None


def _skip_title_rows(first_rows: list[list[str]], numbers: Ints, first: int) -> int:
    """Return the index of the header, skipping any wide title rows above it.

    A row is taken for a title if a later row of words is as full, and it either contains a number or is followed by an
    empty row.
    """
    for place in range(first + 1, min(first + _MAX_TITLE_ROWS, len(first_rows) - 2)):
        if (_share_of_cells_resembling_data_rows(first_rows[place], first_rows[place + 1 :]) or 0) >= 0.75:
            break
        apart = numbers[place] - numbers[first] > place - first or not _is_second_header_row(
            first_rows[first], first_rows[place + 1 :]
        )
        as_full = sum(map(bool, first_rows[place])) >= sum(map(bool, first_rows[first]))
        if apart and as_full and _is_second_header_row(first_rows[place], first_rows[place + 1 :]):
            first = place
    return first


def _find_header(first_rows: list[list[str]], numbers: Ints) -> tuple[int | None, int]:
    """Return the indices in `first_rows` of the header, if any, and of the first data row.

    `numbers` are those rows' positions.
    """
    filled = [sum(map(bool, row)) for row in first_rows]
    usual = np.median(filled[len(filled) // 2 :])
    first = next(place for place, cells in enumerate(filled) if cells > usual / 2)
    first = _skip_title_rows(first_rows, numbers, first)
    agreement = _share_of_cells_resembling_data_rows(first_rows[first], first_rows[first + 1 :])
    numbered = first_rows[first] in ([str(i + start) for i in range(len(first_rows[first]))] for start in (0, 1))
    if agreement is not None and agreement >= 0.75 and not numbered:
        above = first_rows[first - 1] if first else []
        sparse_header = (
            sum(map(bool, above)) >= 2 and _share_of_cells_resembling_data_rows(above, first_rows[first:]) == 0
        )
        return (first - 1 if sparse_header else None), first
    start = first + 1
    while start < min(first + 4, len(first_rows) - 2) and _is_second_header_row(
        first_rows[start], first_rows[start + 1 :]
    ):
        start += 1
    if start > first + 1 and _top_headings_span_several_columns(first_rows[start - 2], first_rows[start - 1]):
        return start - 1, start
    return max(range(first, start), key=lambda place: len(set(first_rows[place]) - {""})), start


def _top_headings_span_several_columns(upper: list[str], lower: list[str]) -> bool:
    """Return whether each heading of the upper row spans several headings of the lower row, as in a two-row header."""
    return any(cell and not above for above, cell in zip(upper, lower, strict=True))


def _merge_two_header_rows(upper: list[str], lower: list[str]) -> list[str]:
    """Return the lower row's headings, completed from the upper row where they are blank or repeated."""
    over = pd.Series([cell.strip() or None for cell in upper], dtype="str").ffill().fillna("")
    return [
        own if not cell.strip() else f"{above} {cell}" if lower.count(cell) > 1 else cell
        for own, above, cell in zip(upper, over, lower, strict=True)
    ]


def _is_second_header_row(row: list[str], below: list[list[str]]) -> bool:
    """Return whether a row is a second header or a row of units, as it looks nothing like the data below it.

    The first data rows of a sorted table may look unusual too, but a header is never repeated on the next line and
    never holds just one word for a sex.
    """
    if row == below[0] or sum(cell in hints.FEMALE or cell in hints.MALE for cell in row if len(cell) > 1) == 1:
        return False
    return _share_of_cells_resembling_data_rows(row, below) == 0 and not any(_NUMERIC.fullmatch(cell) for cell in row)


def _count_footer_rows(grid: pd.DataFrame, data_rows: Ints) -> int:
    """Return how many of the last rows are totals or footnotes."""
    count = 0
    for position in data_rows[:-11:-1][: len(data_rows) - 1]:
        cells = [(place, cell) for place, cell in enumerate(grid.iloc[position]) if cell.strip()]
        place, first = cells[0]
        labelled = [(place, cell) for place, cell in cells[:2] if hints.FOOTER_LABEL.fullmatch(normalise_text(cell))]
        if len(cells) == grid.shape[1]:  # in a full row, “Average” may well be a rating
            labelled = [(place, cell) for place, cell in labelled if normalise_text(cell) not in ("average", "mean")]
        total = any((grid[place] == cell).sum() == 1 for place, cell in labelled)
        if total and len(cells) == grid.shape[1]:  # and “Suma” a name, if the row's other words are everyone's
            total = sum(not _NUMERIC.fullmatch(cell) and (grid[place] == cell).sum() > 2 for place, cell in cells) < 2
        footnote = len(cells) == 1 and grid.shape[1] > 2 and (grid[place] == first).sum() <= 2
        if not (total or (footnote and not _NUMERIC.fullmatch(first))):
            break
        count += 1
    return count


def _repeated_header_rows(grid: pd.DataFrame, header: int, data_rows: Ints) -> Bools:
    same = np.ones(len(data_rows), bool)
    for position in grid:
        same &= (grid[position] == grid[position].iloc[header]).to_numpy()[data_rows]
        if not same.any():
            break
    return same


def _check_width(grid: pd.DataFrame, widths: Ints, header: int | None, data_rows: Ints, source: Source) -> int:
    """Return the table's width, refusing a line that has more cells than the header and the other lines."""
    named = 0 if header is None else max(place for place in grid if grid[place].iloc[header].strip()) + 1
    usual = int(np.bincount(widths[data_rows]).argmax())
    width = max(named, usual)
    if len(short := data_rows[widths[data_rows] < named]):
        source.notes.append(NoteTemplate.SHORT_ROWS(rows=len(short), first=short[0] + 1))
    for position in range(width, grid.shape[1]):
        spill = data_rows[_is_non_blank(grid[position])[data_rows]]
        if len(spill):
            raise InputError(
                say(
                    "Row {row} has more cells than the other rows ({width}): {value} is left over. A value there "
                    "may hold the separator without quotation marks. Mend that row, or give the separator with "
                    "{--separator}.",
                    row=spill[0] + 1,
                    width=width,
                    value=quoted_list([grid[position].iloc[spill[0]]]),
                )
            )
    return width


def _infer_decimal_mark(table: pd.DataFrame, source: Source) -> None:
    """Record the file's decimal mark in `source`, going by the columns that show it unambiguously."""
    head = table.head(max(20, 40_000 // table.shape[1])).to_numpy().ravel()
    evidence = read_numbers(
        normalise_texts(trim_texts(pd.Series(pd.unique(head), dtype="str")))
    ).unambiguous_decimal_separators
    if len(evidence) == 1:
        source.decimal = evidence.pop()
    elif source.kind == FileKind.CSV and source.separator != ",":
        source.decimal = None


def _add_note_on_excluded_rows(grid: pd.DataFrame, rows: Ints, code: NoteTemplate, source: Source) -> None:
    if len(rows):
        text = " ".join(cell.strip() for cell in grid.iloc[rows[0]] if cell.strip())
        source.notes.append(code(rows=len(rows), first=rows[0] + 1, text=[text]))


def _warn_of_skipped_data_rows(
    grid: pd.DataFrame, rows: Ints, data_rows: Ints, code: NoteTemplate, source: Source
) -> None:
    """Add a warning if any row that the user's options skip looks like a real row of data."""
    sample = [[normalise_text(cell) for cell in row] for row in grid.iloc[data_rows[:_HEAD_ROWS]].to_numpy()]
    usual, found = np.median([sum(map(bool, row)) for row in sample]), []
    for position in rows[:_HEAD_ROWS].tolist():
        row = [normalise_text(cell) for cell in grid.iloc[position]]
        is_full = sum(map(bool, row)) >= 0.75 * usual and not any(map(hints.FOOTER_LABEL.fullmatch, row[:2]))
        if is_full and (_share_of_cells_resembling_data_rows(row, sample) or 0) >= 0.75:
            found.append(position)
    if found:
        source.notes.append(code(first=found[0] + 1))


def _without_totals(grid: pd.DataFrame, data_rows: Ints, footer_rows: int | None, source: Source) -> tuple[Ints, Ints]:
    """Return the positions of the data rows and of the footer.

    A `footer_rows` given by the user overrides detection.
    """
    footer = _count_footer_rows(grid, data_rows) if footer_rows is None else footer_rows
    if len(data_rows) <= footer:
        raise InputError(say("The file has a header but no rows of decisions under it."))
    data_rows, below = data_rows[: len(data_rows) - footer], data_rows[len(data_rows) - footer :]
    found = find_non_data_rows(_select_grid_rows(grid, data_rows))
    aside = np.isin(np.arange(len(data_rows)), found.total_rows)
    for row in found.closing_remarks:  # only if an empty row or a total has ended the table
        aside[row] = aside[row - 1] or data_rows[row] > data_rows[row - 1] + 1
    aside[found.closing_remarks] &= np.logical_and.accumulate(aside[::-1])[::-1][found.closing_remarks]
    end = int(np.flatnonzero(~aside)[-1]) + 1
    _add_note_on_excluded_rows(grid, data_rows[:end][aside[:end]], NoteTemplate.SUBTOTALS, source)
    if footer_rows is not None:
        return np.r_[data_rows[:end][~aside[:end]], data_rows[end:]], below
    return data_rows[~aside], np.r_[data_rows[end:], below]


def _select_grid_rows(grid: pd.DataFrame, data_rows: Ints) -> pd.DataFrame:
    unbroken = data_rows[-1] - data_rows[0] + 1 == len(data_rows)
    return grid.iloc[data_rows[0] : data_rows[-1] + 1] if unbroken else take_table_rows(grid, data_rows)


def extract_data_table(
    grid: pd.DataFrame, widths: Ints, source: Source, header_row: int | None, footer_rows: int | None
) -> pd.DataFrame:
    """Return a grid's data rows under their column names. Everything set aside is kept and explained in `source`."""
    filled: Ints = _filled_rows(grid)
    body: Ints
    if not len(filled):
        raise InputError(say("The file is empty. Choose a file with a header row and one row per decision."))
    header: int | None
    if header_row is None:
        head = [[normalise_text(cell) for cell in row] for row in grid.iloc[filled[:_HEAD_ROWS]].to_numpy()]
        place, start = _find_header(head, filled)
        header, body = None if place is None else int(filled[place]), filled[start:]
    elif header_row == 0 or header_row - 1 in filled:
        header, body = header_row - 1 if header_row else None, filled[filled >= header_row]
    else:
        raise InputError(
            say(
                "Row {header_row} is empty, so it cannot be the header. Give its number, or 0 for none.",
                header_row=header_row,
            )
        )
    if header is not None:
        repeats = _repeated_header_rows(grid, header, body)
        _add_note_on_excluded_rows(grid, body[repeats], NoteTemplate.REPEATED_HEADER, source)
        body = body[~repeats]
    above = filled[(filled < body[:1].sum()) & (filled != header)]
    body, below = _without_totals(grid, body, footer_rows, source)
    _add_note_on_excluded_rows(grid, above, NoteTemplate.ROWS_ABOVE, source)
    _add_note_on_excluded_rows(grid, below, NoteTemplate.ROWS_BELOW, source)
    if header_row and header is not None:
        _warn_of_skipped_data_rows(grid, np.append(above, header), body, NoteTemplate.DATA_ABOVE, source)
    if footer_rows:
        _warn_of_skipped_data_rows(grid, below, body, NoteTemplate.DATA_BELOW, source)
    if gaps := int(body[-1] - body[0] + 1 - np.count_nonzero((filled >= body[0]) & (filled <= body[-1]))):
        source.notes.append(NoteTemplate.EMPTY_ROWS(rows=gaps))

    width = _check_width(grid, widths, header, body, source)
    written = [""] * width if header is None else grid.iloc[header, :width].tolist()
    headings = written
    if header_row is None and header and header - 1 in above:
        upper = grid.iloc[header - 1, :width].tolist()
        is_title = sum(map(bool, upper)) < 2 and all(written) and len(set(written)) == width
        headings = (
            _merge_two_header_rows(upper, written)
            if _top_headings_span_several_columns(upper, written) and not is_title
            else written
        )
    names = unique_names(headings)
    if header is None:
        source.notes.append(NoteTemplate.NO_HEADER())
    elif renamed := [
        name for name, cell in zip(names, headings, strict=True) if normalise_text(name) != normalise_text(cell)
    ]:
        source.notes.append(NoteTemplate.RENAMED_COLUMNS(names=renamed))
    other = np.delete(np.arange(len(grid)), body if header is None else np.append(body, header))
    with_text = other[np.isin(other, filled, kind="table")]
    empty = {cells: [""] * cells for cells in np.unique(widths[other]).tolist()}
    source.set_aside = {row: empty[cells] for row, cells in zip(other.tolist(), widths[other].tolist(), strict=True)}
    for row, line in zip(with_text.tolist(), grid.iloc[with_text].to_numpy().tolist(), strict=True):
        source.set_aside[row] = line[: widths[row]]
    source.header = dict(zip(names, written, strict=True))
    source.header_row = 0 if header is None else header + 1
    table = _select_grid_rows(grid, body).iloc[:, :width].set_axis(names, axis=1).reset_index(drop=True)
    _infer_decimal_mark(table, source)
    return table
