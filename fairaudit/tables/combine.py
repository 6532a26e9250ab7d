"""Combine several files into one table by stacking and joining, for Python, the command and the pages."""

import io
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, NamedTuple

import pandas as pd

from fairaudit.core.errors import InputError
from fairaudit.core.messages import quoted_list, say
from fairaudit.spec.reading import PART, CombiningOptions, ReadingOptions
from fairaudit.tables import joining, stacking
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.io.read import file_size, read_dataset
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.text import unique_names

_MAX_BYTES_IN_MEMORY = 2**25  # bytes


class Upload(NamedTuple):
    """An input file, held as bytes, or by its path if it is large."""

    name: str
    content: bytes
    path: Path | None = None  # in place of `content`, of a large file that the command named
    size_on_disk: int = 0

    @staticmethod
    def from_path(path: Path) -> "Upload":
        size = file_size(path)
        return (
            Upload(path.name, b"", path, size) if size > _MAX_BYTES_IN_MEMORY else Upload(path.name, path.read_bytes())
        )

    @property
    def size(self) -> int:
        return self.size_on_disk or len(self.content)

    def open(self) -> IO[bytes]:
        if self.path:
            return self.path.open("rb")
        file = io.BytesIO(self.content)
        file.name = self.name
        return file

    def read(self, reading: ReadingOptions | None = None) -> Dataset:
        return read_dataset(self.path or self.open(), reading)


@dataclass(frozen=True)
class InputFiles:
    """The input files of an audit: a main one, any that are stacked under it, and any that is joined to it."""

    main_file: Upload
    stacked_files: tuple[Upload, ...] = ()
    joined_file: Upload | None = None

    @property
    def uploads(self) -> list[Upload]:
        return [self.main_file, *self.stacked_files, *([self.joined_file] if self.joined_file else [])]

    def without_file(self, file: Upload) -> "InputFiles":
        """Return the files without one that was stacked or joined."""
        stacked = tuple(one for one in self.stacked_files if one is not file)
        return replace(self, stacked_files=stacked, joined_file=None if self.joined_file is file else self.joined_file)

    def _tables_to_stack(self, reading: ReadingOptions, sheets: Sequence[str]) -> dict[str, Dataset]:
        parts = [(name, self.main_file.read(replace(reading, sheet=name))) for name in sheets]
        parts = parts or [(Path(self.main_file.name).stem, self.main_file.read(reading))]
        conventions = ReadingOptions(decimal=reading.decimal, day_first=reading.day_first, encoding=reading.encoding)
        parts += [(Path(file.name).stem, _read_additional_file(file, conventions)) for file in self.stacked_files]
        return dict(zip(unique_names(name for name, _ in parts), (part for _, part in parts), strict=True))

    def main_table(self, reading: ReadingOptions, combining: CombiningOptions) -> Dataset:
        """Return the main file's table, with any other files or sheets stacked under it."""
        parts = self._tables_to_stack(reading, combining.sheets)
        return stacking.stack(parts, combining.part_column) if len(parts) > 1 else next(iter(parts.values()))

    def table_to_join(self, combining: CombiningOptions) -> Dataset | None:
        """Return the table that is to be joined, or None if there is none."""
        file = self.joined_file or (self.main_file if combining.right_sheet else None)
        return None if file is None else _read_additional_file(file, ReadingOptions(sheet=combining.right_sheet))

    def read(self, reading: ReadingOptions, combining: CombiningOptions) -> Dataset:
        return join_on_detected_key(self.main_table(reading, combining), self.table_to_join(combining), combining)


def _read_additional_file(file: Upload, reading: ReadingOptions) -> Dataset:
    try:
        return file.read(reading)
    except InputError as error:
        raise InputError(say("“{name}”: {why}", name=file.name, why=error.words)) from error


def join_on_detected_key(left: Dataset, right: Dataset | None, combining: CombiningOptions) -> Dataset:
    """Return the left table joined to the right one, by the named ID or else by the one that is detected."""
    if right is None:
        return left
    keys: Sequence[tuple[str, str | None]]
    keys = (
        [(combining.on, combining.right_on)]
        if combining.on
        else joining.candidate_join_keys(Columns(left), Columns(right))
    )
    if len(keys) > 1:
        raise InputError(
            say(
                "The tables could be joined by {values}, which match different rows. Say which with {--on}.",
                values=quoted_list((on for on, _ in keys)),
            ),
            remedies=[{"on": on, "right_on": right_on} for on, right_on in keys],
        )
    if not keys:
        raise InputError(
            say("No column of “{name}” seems to hold this table's IDs. Name it with {--on}.", name=right.source.name)
        )
    return joining.join(left, right, *keys[0], combining.loose_ids, combining.repeated_ids)


def _as_dataset(table: Any) -> Dataset:
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            say("A table must be a DataFrame, not a {type}. Open a file with read_table.", type=type(table).__name__)
        )
    return Dataset.from_frame(table)


def join(
    left: pd.DataFrame,
    right: pd.DataFrame,
    on: Hashable,
    *,
    right_on: Hashable = None,
    loose_ids: bool | None = None,
    repeated_ids: str | None = None,
) -> pd.DataFrame:
    """Return every row of `left`, once, with the columns of its match in `right`. An audit says who found none.

    Parameters
    ----------
    left
        The table of decisions.
    right
        A table with more columns about the same people, such as their answers on sex and race.
    on
        The column of IDs.
    right_on
        Its name in `right`, if that differs.
    loose_ids
        Whether 007 matches 7, and A-1 matches a1. It need be given only where that matters.
    repeated_ids
        Which row counts where `right` has an ID twice: "first", "last", or "unknown" for neither.

    Examples
    --------
    >>> decisions = pd.DataFrame({"ID": [1, 2], "Hired": ["Yes", "No"]})
    >>> list(join(decisions, pd.DataFrame({"ID": [2, 1], "Sex": ["F", "M"]}), on="ID")["Sex"])
    ['M', 'F']
    """
    which = CombiningOptions.from_values({"repeated_ids": repeated_ids}).repeated_ids
    return joining.join(_as_dataset(left), _as_dataset(right), on, right_on, loose_ids, which).to_frame()


def stack(tables: Mapping[Any, pd.DataFrame], name: str = PART) -> pd.DataFrame:
    """Return tables of one layout under one another, with a new column that says which table each row is from.

    Parameters
    ----------
    tables
        The tables, each under the label that its rows are to get.
    name
        The name of the new column.

    Examples
    --------
    >>> year = pd.DataFrame({"Sex": ["F", "M"], "Hired": ["Yes", "No"]})
    >>> list(stack({"2025": year, "2026": year}, name="Year")["Year"])
    ['2025', '2025', '2026', '2026']
    """
    if not isinstance(tables, Mapping):
        raise InputError(say('Give the tables by name, as in stack({{"2025": first, "2026": second}}).'))
    return stacking.stack({str(label): _as_dataset(table) for label, table in tables.items()}, str(name)).to_frame()
