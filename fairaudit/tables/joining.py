"""Add another table's columns to each row, by an ID that both have."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Ints
from fairaudit.core.errors import InputError
from fairaudit.core.limits import check_size
from fairaudit.core.messages import join_sentences, join_with_and, quoted_list, say, say_singular_or_plural
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.reading import ColumnKind, RepeatedIds
from fairaudit.tables import hints
from fairaudit.tables.cells import as_plain_series
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.numbers import as_texts
from fairaudit.tables.text import normalise_texts, trim_texts, unique_names

_FEWEST_IDS = 10  # in a table whose rows repeat
_MOST_DISAGREEING, _MIN_MATCHED_SHARE = 0.2, 0.05  # shares of the rows


def _ids_as_text(cells: pd.Series) -> pd.Series:
    """Return a column's IDs as text, with 7.0 as 7. Blanks and placeholders such as “N/A” become missing."""
    texts = trim_texts(as_texts(as_plain_series(cells)).fillna("")).str.replace(r"^([0-9]+)\.0+$", r"\1", regex=True)
    return texts.mask(normalise_texts(texts).isin(hints.NO_VALUE | {"", "unknown", "none"})).reset_index(drop=True)


def _normalised_ids(ids: pd.Series) -> pd.Series:
    """Return IDs without case, leading zeros, spaces or punctuation, so that A-007 becomes a7."""
    keys = normalise_texts(ids.fillna("")).str.replace(r"(^|[^0-9])0+([0-9])", r"\1\2", regex=True)
    keys = keys.str.replace(r"([0-9])[-_./ ]+([0-9])", r"\1|\2", regex=True).str.replace(r"[-_./ #']", "", regex=True)
    return keys.mask(keys == "")


def _first_matching_row_positions(left: pd.Series, right: pd.Series) -> Ints:
    """Return, for each left ID, the position of the first right row that has it, or -1."""
    first = right.dropna().drop_duplicates()
    return np.r_[first.index, -1][pd.Index(first).get_indexer(left)]


def _is_row_counter(columns: Columns, name: str) -> bool:
    return bool(columns[name].kind == ColumnKind.NUMBER and np.all(np.diff(columns[name].values()) == 1))


def _shared_columns_whose_values_differ(
    left: Columns, right: Columns, key: str, other: str, positions: Ints
) -> list[str]:
    """Return the columns that both tables have, and whose values often differ between the matched rows."""
    theirs = {normalise_text(name): name for name in right.names if name != other}
    matched = np.flatnonzero(positions >= 0)
    shared = (
        name
        for name in left.searched
        if name != key and normalise_text(name) in theirs and not _is_row_counter(left, name)
    )

    def differs(name: str) -> bool:
        sides = (
            left.raw_cells(name).iloc[matched],
            right.raw_cells(theirs[normalise_text(name)]).iloc[positions[matched]],
        )
        ours, others = (_normalised_ids(_ids_as_text(cells)) for cells in sides)
        return bool(((ours != others) & ours.notna() & others.notna()).mean() > _MOST_DISAGREEING)

    return list(filter(differs, shared))


def candidate_join_keys(left: Columns, right: Columns) -> list[tuple[str, str]]:
    """Return the pairs of columns that could join the tables, best first, each matching the rows differently.

    A key tells the right table's rows apart, and is no date. Columns that both tables have must agree after the join.
    Two row counters match whatever the rows are, so they are a key only if they are named as one and nothing else fits.
    """

    @cache
    def ours(name: str) -> pd.Series:
        return _normalised_ids(_ids_as_text(left.raw_cells(name).head(2_000)))

    @cache
    def distinct_rows() -> int:
        """Return the number of distinct rows in the right table, since an export may have every row twice."""
        return int((~right.table.astype("str").duplicated()).sum())

    found = []
    for other in (name for name in right.names[:50] if right[name].kind != ColumnKind.DATE):
        theirs = _normalised_ids(_ids_as_text(right.raw_cells(other)))
        ids, rows = theirs.nunique(), len(right.table)
        is_key = ids >= max(0.8 * rows, 1) or (ids >= max(rows / 5, _FEWEST_IDS) and ids >= 0.8 * distinct_rows())
        for name in left.searched if is_key else ():
            places = _first_matching_row_positions(ours(name), theirs)
            shared = len(np.unique(places[places >= 0]))
            # Two columns of numbers, such as ages, can share many values by chance.
            by_chance = left[name].kind == ColumnKind.NUMBER and name != other and not hints.heading_suggests_id(name)
            is_enough = shared > (0.5 if by_chance else _MIN_MATCHED_SHARE) * min(len(places), len(theirs))
            if is_enough and not _shared_columns_whose_values_differ(left, right, name, other, places):
                counters = _is_row_counter(left, name) and _is_row_counter(right, other)
                if not counters or hints.heading_suggests_id(other):
                    found.append((not counters, shared, name == other, name, other, places))
    found.sort(key=lambda one: one[:5], reverse=True)
    rivals = (one for one in found if one[0] == found[0][0] and one[1] >= 0.8 * found[0][1])
    return [
        (name, other)
        for place, (*_, name, other, places) in enumerate(rivals)
        if not place or np.mean(places != found[0][-1]) > 0.2
    ]


def _check_unique_ids(right: Dataset, keys: pd.Series, ids: pd.Series, used: Ints, column: int) -> int:
    """Return how many right rows are exact repeats, refusing any matched ID that has several different rows."""
    rows = np.flatnonzero(keys.duplicated(keep=False) & keys.isin(keys.iloc[used]))
    cells = right.table.iloc[rows].astype("str").set_axis(range(right.table.shape[1]), axis=1)
    cells[column] = keys.iloc[rows].array
    distinct = cells.set_axis(rows).drop_duplicates()
    if len(clash := distinct.index[distinct[column].duplicated(keep=False)]):
        first = clash[keys.iloc[clash] == keys.iloc[clash[0]]][:2]
        raise InputError(
            say_singular_or_plural(
                "In “{table}”, {count} ID came with different rows, such as {ids} in rows {rows}. Joining would count "
                "those people twice. Join the tables the other way round, or say which row counts with "
                "{--repeated-ids}.",
                "In “{table}”, {count} IDs came with different rows, such as {ids} in rows {rows}. Joining would count "
                "those people twice. Join the tables the other way round, or say which row counts with "
                "{--repeated-ids}.",
                keys.iloc[clash].nunique(),
                table=right.source.name or say("the second table"),
                ids=quoted_list(map(str, ids.iloc[first].unique())),
                rows=join_with_and(right.row_numbers[first]),
            ),
            remedies=[{"repeated_ids": which} for which in RepeatedIds],
        )
    return len(rows) - len(distinct)


def _deduplicated_ids(right: Dataset, ids: pd.Series, which: RepeatedIds) -> pd.Series:
    """Return the right table's IDs, blanked in the repeated rows that are not to be used."""
    distinct = ids.mask(right.table.astype("str").duplicated().to_numpy())
    return distinct.mask(distinct.duplicated(keep=False if which == RepeatedIds.UNKNOWN else which.value))


def join(
    left: Dataset,
    right: Dataset,
    on: Hashable,
    right_on: Hashable | None,
    loose_ids: bool | None,
    repeated_ids: RepeatedIds | None = None,
) -> Dataset:
    """Return every left row once, with the columns of its match.

    If it matters, `loose_ids` must say whether 007 is 7.
    """
    ours = Columns(left)
    theirs = Columns(right)
    name = right.source.name or "the second table"
    key, other_key = ours.resolve_name(on), theirs.resolve_name(on if right_on is None else right_on)
    ids, written_ids = _ids_as_text(ours.raw_cells(key)), _ids_as_text(theirs.raw_cells(other_key))
    other_ids = written_ids if repeated_ids is None else _deduplicated_ids(right, written_ids, repeated_ids)
    places = _first_matching_row_positions(ids, other_ids)
    loose = _first_matching_row_positions(_normalised_ids(ids), _normalised_ids(other_ids))
    near = np.flatnonzero((places < 0) & (loose >= 0))
    example = [ids.iloc[near[0]], other_ids.iloc[loose[near[0]]]] if len(near) else []
    if example and loose_ids is None:
        raise InputError(
            join_sentences(
                say_singular_or_plural(
                    "In {count} row, the two tables write an ID differently, as in {ids}.",
                    "In {count} rows, the two tables write an ID differently, as in {ids}.",
                    len(near),
                    ids=quoted_list(map(str, example)),
                ),
                say("Say with {--loose-ids or --exact-ids} whether those are the same people."),
            ),
            remedies=[{"loose_ids": True}, {"loose_ids": False}],
        )
    notes: list[Note] = []
    position = theirs.position(other_key)
    repeated = _check_unique_ids(right, other_ids, other_ids, places[places >= 0], position)
    if example and loose_ids:
        _check_unique_ids(right, _normalised_ids(other_ids), other_ids, loose[near], position)
        places = np.where(places < 0, loose, places)
        notes.append(NoteTemplate.IDS_LOOSELY(ids=example, rows=len(near)))
    if not (matched := places >= 0).any():
        raise InputError(
            say(
                "No ID in “{key}” ({values}) is in “{other_key}” of “{name}” ({other_values}). Choose the "
                "columns that hold the same IDs with {--on}.",
                key=key,
                values=quoted_list(ids.dropna().head(3)),
                other_key=other_key,
                name=name,
                other_values=quoted_list(other_ids.dropna().head(3)),
            )
        )
    notes.insert(0, NoteTemplate.JOINED(name=name, column=key, matched=matched.sum(), rows=len(places)))
    if differing := _shared_columns_whose_values_differ(ours, theirs, key, other_key, places):
        notes.append(NoteTemplate.JOIN_DISAGREES(columns=differing))
    if not matched.all():
        notes.append(NoteTemplate.UNMATCHED_LEFT(rows=(~matched).sum(), ids=ids[~matched].fillna("").unique()[:3]))
    if len(unused := written_ids[~written_ids.isin(pd.concat([other_ids.iloc[places[matched]], ids.dropna()]))]):
        notes.append(NoteTemplate.UNMATCHED_RIGHT(name=name, rows=len(unused), ids=unused.fillna("").unique()[:3]))
    if repeated:
        notes.append(NoteTemplate.JOINED_REPEATS(name=name, rows=repeated))
    notes += [NoteTemplate.OF_PART(name=name, note=note) for note in right.source.notes]

    added = [column for column in theirs.names if column != other_key]
    check_size(columns=len(ours.names) + len(added))
    table, borrowed = left.table.copy(deep=False), dict(left.joined_column_sources)
    for old, new in zip(added, unique_names([*ours.names, *added])[len(ours.names) :], strict=True):
        cells = theirs.raw_cells(old)
        cells = cells.convert_dtypes() if cells.dtype.kind in "iub" else cells  # so that a blank makes no 7 a 7.0
        table[new], borrowed[new] = (
            cells.array.take(places, allow_fill=True),
            right.source_of(old).restricted_to_one_renamed_column(old, new),
        )
    return Dataset(table, replace(left.source, combined=True, notes=[*left.source.notes, *notes]), borrowed)
