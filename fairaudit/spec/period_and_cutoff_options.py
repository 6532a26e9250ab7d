"""The options of the follow-up analyses, of periods and cut-offs. None changes a figure of the audit itself."""

from dataclasses import dataclass
from enum import StrEnum

from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.spec.declaration import (
    ColumnNameOption,
    ColumnNamesOption,
    FreeTextOption,
    Options,
    PerColumnOption,
    SingleChoiceOption,
    TextListOption,
    option,
)
from fairaudit.spec.question import BetterDirection


class TimeUnit(StrEnum):
    """A unit of time by which dates are grouped into periods, from the shortest up."""

    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"


@dataclass(frozen=True)
class PeriodAndCutoffOptions(Options):
    """The options for comparing periods and trying cut-offs. Each is worked out from the table unless it is given."""

    period: str | None = option(ColumnNameOption(), "--period COLUMN", "dates or periods, to compare over time")
    period_unit: TimeUnit | None = option(SingleChoiceOption(TimeUnit), "--period-unit", "of a column of dates")
    period_order: tuple[str, ...] = option(TextListOption(), "--period-order VALUE", "the periods, earliest first")
    score_columns: tuple[str, ...] = option(
        ColumnNamesOption(), "--score-column COLUMN", "a score to try cut-offs on; a second is compared with it"
    )
    score_better: dict[str, BetterDirection] = option(
        PerColumnOption(SingleChoiceOption(BetterDirection), "The better side"),
        "--score-better COLUMN=SIDE",
        "higher or lower",
    )
    pass_mark: str | None = option(FreeTextOption(), "--pass-mark NUMBER", "today's cut-off of the first score")

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.score_columns) > 2:
            raise InputError(say("Name one score, or two to compare."))
