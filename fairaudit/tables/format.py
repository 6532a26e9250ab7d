"""How a table was written, so that it can be explained to the user and written back the same way."""

import json
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from fairaudit.arrays import Ints

_KEY = "fairaudit"


@dataclass
class Format:
    """Travels in `DataFrame.attrs` as one JSON string, because pandas copies attrs deeply at every step."""

    name: str = ""
    sha256: str = ""
    kind: str = "DataFrame"
    encoding: str = "utf_8"
    separator: str = ","
    padded: bool = False  # a space follows each separator
    quote_all: bool = False
    line_end: str = "\n"
    separator_line: bool = False  # the file opens with Excel's "sep=;"
    decimal: str | None = "."  # None when nothing in the file settles it
    decimal_stated: bool = False
    day_first: bool | None = None
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    cell_types: dict[str, str] = field(default_factory=dict)  # what each column of a workbook mostly held
    header: dict[str, str] = field(default_factory=dict)  # column name -> its header cell as written
    header_row: int = 1  # counted from 1; 0 when the file has none
    rows: int = 0
    # The rows that hold no decision, as [position, cells], or [position, how many cells] if all are empty.
    set_aside: str = "[]"  # JSON, parsed only when it is needed
    notes: list[str] = field(default_factory=list)

    @staticmethod
    def of(table: pd.DataFrame) -> "Format":
        return Format(**json.loads(table.attrs.get(_KEY, "{}")))

    def attach(self, table: pd.DataFrame) -> pd.DataFrame:
        table.attrs[_KEY] = json.dumps(vars(self))
        return table

    def other_rows(self) -> list[tuple[int, list[str]]]:
        return [(row, [""] * cells if isinstance(cells, int) else cells) for row, cells in json.loads(self.set_aside)]

    def without_columns(self, positions: list[int]) -> "Format":
        rows = [
            [row, [c for place, c in enumerate(cells) if place not in positions]] for row, cells in self.other_rows()
        ]
        return replace(self, set_aside=json.dumps(rows))

    def describes(self, table: pd.DataFrame) -> bool:
        """Whether `table` still has the file's rows in the file's order."""
        return self.rows > 0 and table.index.equals(pd.RangeIndex(self.rows))


def row_numbers(table: pd.DataFrame) -> Ints:
    """The number that a spreadsheet shows beside each row of the table."""
    source = Format.of(table)
    if not source.describes(table):
        return np.arange(len(table)) + 2
    taken = [position for position, _ in json.loads(source.set_aside)] + (
        [source.header_row - 1] if source.header_row else []
    )
    return np.delete(np.arange(len(table) + len(taken)), taken) + 1
