"""What a repair returns."""

import os
from dataclasses import dataclass, field

import pandas as pd

from fairaudit.core.arrays import Ints
from fairaudit.core.notes import Note
from fairaudit.core.published_cells import NOBODY, About, ResultAboutPeople
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.spec.question import Question
from fairaudit.spec.repair_plan import RepairPlan
from fairaudit.study.prepare import Study
from fairaudit.tables.cells import as_plain_series
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.io.write import write_table
from fairaudit.tables.meaning.columns import Columns


@dataclass(frozen=True)
class ChangesForFinding(ResultAboutPeople):
    """The number of decisions that a repair changed for one finding."""

    finding: Comparison
    changed: int  # with those that were `counted`, what the finding tells
    counted: int  # changed already, for a narrower finding about the same people
    added: int  # on top, for its people who have no counterparts


@dataclass(frozen=True)
class RaiseCost(ResultAboutPeople):
    """One point on the curve of cost against gap: what some raises cost, how many get one, and the gap that is left."""

    cost: float
    people: int
    gap: float  # what is left, like for like, with the models held fixed


@dataclass(frozen=True)
class RaiseCostInOrgUnit(ResultAboutPeople):
    """The cost of the raises in one organisational unit."""

    unit: str
    cost: float


@dataclass(frozen=True)
class BackPay(ResultAboutPeople):
    """The sum owed for the gaps of some past months, with its interval."""

    cost: float
    low: float
    high: float
    by_row: pd.DataFrame = field(repr=False, compare=False)  # what each row's people are owed; it adds up to the cost
    monthly: bool  # whether the amounts are taken to be a month's


@dataclass(frozen=True, eq=False)
class CostDetails:
    """The details of the cost of some raises: its interval, its split by unit, and the back pay."""

    low: float  # at the ends of the gaps' intervals
    high: float
    by_unit: tuple[RaiseCostInOrgUnit, ...]
    back_pay: BackPay
    period: str | None  # the latest, which the raises are for
    to_check: pd.DataFrame  # people so far behind that their amount is more likely wrong. They get no raise


@dataclass(frozen=True, eq=False)
class Repaired:
    """A repaired table, with the list of its changes."""

    dataset: Dataset = field(repr=False)
    changes: pd.DataFrame = field(repr=False)  # one row per change, on the table's index
    plan: RepairPlan
    notes: tuple[Note, ...]
    question: Question = field(repr=False)  # the same question, put to the repaired table
    changed: int = 0  # people
    # How many people were relabelled in each audited row.
    relabelled_per_row: Ints | None = field(default=None, repr=False)
    answers: tuple[ChangesForFinding, ...] = ()
    finding_labels: tuple[str, ...] = field(default=(), repr=False)  # the labels of the findings that its changes name
    # Of raises:
    cost: float = 0.0
    cost_details: CostDetails | None = field(default=None, repr=False)
    people_given_raises: About = field(default=NOBODY, repr=False)  # those who get one
    raise_cost_curve: tuple[RaiseCost, ...] = field(default=(), repr=False)  # from nothing to all that closes the gap

    @property
    def table(self) -> pd.DataFrame:
        return self.dataset.table

    def write(self, path: str | os.PathLike[str], *, neutralise: bool = True) -> pd.DataFrame:
        """Write the repaired table, and return the cells that were changed so that no spreadsheet runs them.

        Parameters
        ----------
        path
            A file whose name ends in .csv, .tsv or .xlsx.
        neutralise
            Whether, in a text file, a cell that would run as a formula gets a leading apostrophe.

        Examples
        --------
        >>> audit = Audit(read_table("sample_data/employer.csv"), "Hired", "Yes")
        >>> len(audit.repair().write("repaired.csv"))
        0
        """
        return write_table(self.dataset, path, escape_formulas=neutralise)


def change_list(study: Study, positions: Ints, **details: object) -> pd.DataFrame:
    """Return a table of the changes at some positions of the whole table, with each row's line number and ID."""
    columns = study.columns
    listed: dict[str, object] = {"row": columns.dataset.row_numbers[positions]}
    if study.question.id_column is not None:
        listed["id"] = columns.raw_cells(study.question.id_column).iloc[positions].array
    return pd.DataFrame(listed | details, index=columns.table.index[positions])


def write_to_count_column(columns: Columns, table: pd.DataFrame, name: str, rows: Ints, counts: Ints) -> None:
    """Write whole numbers into some rows of the count column, in that column's type."""
    position = columns.position(name)
    cells = as_plain_series(table.iloc[:, position])
    numeric = cells.dtype.kind in "iuf"
    cells = cells.astype("int64" if cells.dtype.kind in "iu" else cells.dtype if numeric else "str")
    cells.iloc[rows] = counts if numeric else counts.astype(str)
    table.isetitem(position, cells)
