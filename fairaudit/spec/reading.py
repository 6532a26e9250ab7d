"""How files are read and put together, where the user says so."""

from dataclasses import dataclass
from enum import StrEnum

from fairaudit.core.errors import InputError
from fairaudit.core.limits import MAX_ROWS
from fairaudit.core.messages import say
from fairaudit.spec.declaration import (
    BooleanOption,
    FreeTextOption,
    NumberOption,
    Options,
    SingleChoiceOption,
    TextListOption,
    option,
)

PART = "Part"


class ColumnKind(StrEnum):
    """How a column's cells are interpreted: as numbers, dates, categories or exact text."""

    NUMBER = "number"
    DATE = "date"
    CATEGORY = "category"
    EXACT_TEXT = "exact text"
    EMPTY = "empty"


KINDS = tuple(kind for kind in ColumnKind if kind != ColumnKind.EMPTY)  # those that a user can choose


@dataclass(frozen=True)
class ReadingOptions(Options):
    """The options for reading a file. Each is worked out from the file unless it is given."""

    sheet: str | None = option(FreeTextOption(), "--sheet NAME", "a workbook's sheet, or a file in an archive")
    separator: str | None = option(FreeTextOption(), "--separator MARK", "comma, semicolon, tab, bar or one character")
    encoding: str | None = option(FreeTextOption(), "--encoding NAME", "such as cp1251 or shift_jis")
    header_row: int | None = option(
        NumberOption(0, MAX_ROWS, is_integer=True), "--header-row N", "counted from 1; 0 if there is no header"
    )
    footer_rows: int | None = option(
        NumberOption(0, MAX_ROWS, is_integer=True), "--footer-rows N", "how many last rows are totals or notes"
    )
    decimal: str | None = option(FreeTextOption(), "--decimal MARK", "“.” or “,”")
    day_first: bool | None = option(
        BooleanOption(),
        "--day-first",
        "01/02/2024 is in February",
        negative_flag=("--month-first", "01/02/2024 is in January"),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.decimal not in (None, ".", ","):
            raise InputError(say("The decimal mark must be “.” or “,”, not “{decimal}”.", decimal=self.decimal))


class RepeatedIds(StrEnum):
    """Which row counts, where the joined file has several for one ID."""

    FIRST = "first"
    LAST = "last"
    UNKNOWN = "unknown"  # none


@dataclass(frozen=True)
class CombiningOptions(Options):
    """The options for stacking and joining files."""

    sheets: tuple[str, ...] = option(TextListOption(), "--stack-sheet NAME", "stack these sheets of the file")
    part_column: str = option(FreeTextOption(), "--part-column NAME", "the new column of a stack (Part)", PART)
    on: str | None = option(FreeTextOption(), "--on COLUMN", "the ID to join by")
    right_on: str | None = option(FreeTextOption(), "--right-on COLUMN", "its name in the joined file, if that differs")
    right_sheet: str | None = option(FreeTextOption(), "--right-sheet NAME", "the sheet to join, of either file")
    repeated_ids: RepeatedIds | None = option(
        SingleChoiceOption(RepeatedIds), "--repeated-ids", "where the joined file has an ID twice"
    )
    loose_ids: bool | None = option(
        BooleanOption(), "--loose-ids", "007 is 7, and A-1 is a1", negative_flag=("--exact-ids", "IDs match as written")
    )
