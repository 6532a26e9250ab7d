"""What a repair is asked to do, and what it returns."""

import os
from dataclasses import dataclass, field
from enum import StrEnum

import pandas as pd

from fairaudit.arrays import Floats, Ints
from fairaudit.errors import InputError
from fairaudit.notes import Remark
from fairaudit.options import (
    ColumnNames,
    Number,
    OneOf,
    Options,
    Switch,
    Text,
    option,
)
from fairaudit.people.scores import ScoreName
from fairaudit.study.prepare import Study
from fairaudit.study.question import Question
from fairaudit.tables.columns import Columns
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.write import write_table


class Method(StrEnum):
    RELABEL = "relabel"
    REWEIGH = "reweigh"
    RESAMPLE = "resample"
    REMOVE = "remove"


@dataclass(frozen=True)
class Plan(Options):
    method: Method = option(OneOf(Method), "--repair", "the method", Method.RELABEL, called="The repair's method")
    score: ScoreName = option(
        OneOf(ScoreName), "--score", "whom to relabel first", ScoreName.D, called="The repair's score"
    )
    threshold: float | None = option(
        Number(-1, 1),
        "--threshold T",
        "relabel scores at least this far to the worse side",
        called="The repair's threshold",
        rivals=("share",),
    )
    share: float | None = option(
        Number(0, 1),
        "--share SHARE",
        "relabel this share of the protected class",
        called="The repair's share",
        rivals=("threshold",),
    )
    groups_only: bool = option(Switch(), "--groups-only", "relabel only inside flagged groups", False)
    value: str | None = option(Text(), "--value VALUE", "the favourable value to write", about="outcome")
    budget: float | None = option(
        Number(0, 1e15),
        "--budget SUM",
        "for an amount: the most that all raises may cost",
        called="The budget",
        since=2,
    )
    drop: tuple[str, ...] = option(
        ColumnNames(), "--drop COLUMN", "a stand-in to remove with the sensitive columns", ()
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.threshold is not None and self.share is not None:
            raise InputError("Relabel by a threshold or by a share, not both.")
        if self.method != Method.RELABEL and (self.threshold is not None or self.share is not None or self.groups_only):
            raise InputError(f"A threshold, a share and flagged groups apply to relabelling, not to “{self.method}”.")
        if self.method != Method.RELABEL and self.budget is not None:
            raise InputError(f"A budget applies to raises, not to “{self.method}”.")
        if self.method != Method.REMOVE and self.drop:
            raise InputError(f"Columns are dropped by the method “remove”, not by “{self.method}”.")

    def check_for(self, question: Question) -> None:
        """For an amount, to relabel is to raise."""
        if question.better is None and self.budget is not None:
            raise InputError("A budget applies to an amount, such as pay, and not to a decision.")
        others = any(part is not None for part in (self.threshold, self.share, self.value))
        if question.better is not None and (others or self.method in (Method.REWEIGH, Method.RESAMPLE)):
            raise InputError("An amount is repaired by raises: in full, within a budget, or in flagged groups only.")


@dataclass(frozen=True)
class Price:
    """Of some raises, for the hours that people work."""

    cost: float
    people: int
    gap: float  # what is left, like for like, with the models held fixed


@dataclass(frozen=True, eq=False)
class Repaired:
    dataset: Dataset = field(repr=False)
    changes: pd.DataFrame = field(repr=False)  # one row per change, on the table's index
    plan: Plan
    notes: tuple[Remark, ...]
    question: Question = field(repr=False)  # the same question, put to the repaired table
    changed: int = 0  # people
    # What a model trained on the table would learn from, for each entry of the study:
    outcomes: Floats | None = field(default=None, repr=False)
    weights: Floats | None = field(default=None, repr=False)
    # Of raises:
    cost: float = 0.0
    prices: tuple[Price, ...] = field(default=(), repr=False)  # from nothing to all that closes the gap

    @property
    def table(self) -> pd.DataFrame:
        return self.dataset.table

    def write(self, path: str | os.PathLike[str], *, neutralise: bool = True) -> pd.DataFrame:
        """Write the table as .csv, .tsv or .xlsx.

        In a text file, a cell that a spreadsheet would run as a formula gets a leading apostrophe unless `neutralise`
        is false. Those cells are returned.
        """
        return write_table(self.dataset, path, neutralise=neutralise)


def change_list(columns: Columns, study: Study, positions: Ints, **details: object) -> pd.DataFrame:
    """The changes at some positions of the whole table, with each row's number in the file and its ID."""
    listed: dict[str, object] = {"row": columns.dataset.row_numbers[positions]}
    if study.question.id_column is not None:
        listed["id"] = columns.cells(study.question.id_column).iloc[positions].array
    return pd.DataFrame(listed | details, index=columns.table.index[positions])


def with_counts(columns: Columns, table: pd.DataFrame, name: str, rows: Ints, counts: Ints) -> None:
    """Write whole numbers into some rows of the count column, in that column's type."""
    position = columns.position(name)
    cells = table.iloc[:, position]
    numeric = cells.dtype.kind in "iuf"
    cells = cells.astype("int64" if cells.dtype.kind in "iu" else cells.dtype if numeric else "str")
    cells.iloc[rows] = counts if numeric else counts.astype(str)
    table.isetitem(position, cells)
