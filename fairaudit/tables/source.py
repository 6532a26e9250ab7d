"""Where a table came from and how it was written, so that it can be explained and written back the same way."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from fairaudit.core.notes import Note


class FileKind(StrEnum):
    NONE = "DataFrame"
    CSV = "CSV"
    EXCEL = "Excel"
    PARQUET = "Parquet"
    SPSS = "SPSS"
    STATA = "Stata"


class CellType(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    DATE = "date"
    BOOLEAN = "boolean"


@dataclass
class Source:
    """The origin and format of a table. The readers fill it in, and afterwards it is only copied, with `replace`."""

    name: str = ""
    sha256: str = ""
    kind: FileKind = FileKind.NONE
    encoding: str = "utf_8"
    separator: str = ","
    padded: bool = False  # a space follows each separator
    quote_all: bool = False
    quote_header: bool = False
    # Where not all is quoted: None for a plain column, and for a quoted one the values that stand bare, such as R's NA.
    quoted: list[list[str] | None] = field(default_factory=list)
    line_end: str = "\n"
    separator_line: bool = False  # the file opens with Excel's "sep=;"
    decimal: str | None = "."  # None when nothing in the file settles it
    decimal_stated: bool = False
    day_first: bool | None = None
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    cell_types: dict[str, CellType] = field(default_factory=dict)  # what each column of a workbook mostly held
    # For each column of a workbook that has true numbers: the texts among them that were typed with a point or a comma.
    typed: dict[str, list[str]] = field(default_factory=dict)
    percentages: list[str] = field(default_factory=list)  # the columns in which the sheet shows 0.7 as 70%
    scales: dict[str, dict[str, float]] = field(default_factory=dict)  # column -> the number behind each value label
    combined: bool = False  # whether other files or sheets were joined to it or stacked on it
    part_columns: list[str] = field(default_factory=list)  # added by stacking
    parts: list[tuple[str, int, list[int]]] = field(default_factory=list)  # of a stack: see `Dataset.source_files`
    header: dict[str, str] = field(default_factory=dict)  # column name -> its header cell as written
    header_row: int = 1  # counted from 1; 0 when the file has none
    rows: int = 0
    set_aside: dict[int, list[str]] = field(default_factory=dict)  # position -> cells, of rows that hold no decision
    notes: list[Note] = field(default_factory=list)

    def restricted_to_one_renamed_column(self, old: str, new: str) -> "Source":
        """Return a source with only what is needed to read one column, which is renamed from `old` to `new`."""
        return replace(
            self,
            typed={new: self.typed[old]} if old in self.typed else {},
            scales={new: self.scales[old]} if old in self.scales else {},
            percentages=[new] if old in self.percentages else [],
            cell_types={},
            header={},
            set_aside={},
            notes=[],
        )
