"""What a table's rows are, where they are not simply one decision each."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from fairaudit.spec.declaration import (
    BooleanOption,
    ColumnNameOption,
    FreeTextOption,
    NumberOption,
    Options,
    SingleChoiceOption,
    TextMappingOption,
    option,
)


class TableShape(StrEnum):
    """What a table's rows are: individual people, group totals, group means, only the selected, test cases and
    so on.
    """

    PEOPLE = "people"  # a decision or an amount for each
    TOTALS = "totals"  # how many of each group got something
    MEANS = "means"  # each group's average and head count
    CHOSEN = "chosen"  # only those who were chosen, to be set against a population
    VERSIONS = "versions"  # each case several times, under other traits
    TIMES = "times"  # how long each person waited for something that some have not had yet


OPTIONS_OF_SHAPE = {
    TableShape.TOTALS: ("out_of", "rest", "in_percent"),
    TableShape.MEANS: ("spread",),
    TableShape.CHOSEN: ("population", "population_source"),
    TableShape.VERSIONS: ("versions_of",),
    TableShape.TIMES: ("within", "since"),
}


class PopulationSharesType(TextMappingOption):
    """An option type for each category's population share.

    A unit's shares are a mapping, or keys like “Drivers=Black”.
    """

    def parse_and_validate(self, value: Any, option_name: str) -> dict[str, str]:
        if not isinstance(value, Mapping):
            return super().parse_and_validate(value, option_name)
        shares: dict[Any, Any] = {}
        for key, part in value.items():
            is_a_unit = isinstance(part, Mapping)
            shares |= {f"{key}={category}": share for category, share in part.items()} if is_a_unit else {key: part}
        return super().parse_and_validate(shares, option_name)


def table_shape_implied_by(options: Mapping[str, Any]) -> TableShape | None:
    """Return what the table's rows are according to some options, or None if the options do not say."""
    implied = (shape for shape, names in OPTIONS_OF_SHAPE.items() if any(map(options.get, names)))
    return options.get("shape") or next(implied, None)


@dataclass(frozen=True, kw_only=True)
class TableShapeOptions(Options):
    """The options that say what a table's rows are, such as totals or means, and which of the file's columns
    hold them.
    """

    shape: TableShape | None = option(
        SingleChoiceOption(TableShape), "--shape", "what the rows are (default: from the table)"
    )
    out_of: str | None = option(FreeTextOption(), "--out-of COLUMN", "the outcome counts people, out of this many")
    rest: str | None = option(
        FreeTextOption(), "--rest COLUMN", "the outcome counts people, and this counts the others"
    )
    in_percent: bool | None = option(
        BooleanOption(),
        "--in-percent",
        "the outcome is a percentage of --out-of (default: worked out)",
        negative_flag=("--in-numbers", "it is a number of people"),
    )
    spread: str | None = option(FreeTextOption(), "--spread COLUMN", "the standard deviation beside each mean")
    population: dict[str, str] = option(
        PopulationSharesType(),
        "--population [UNIT=]VALUE=SHARE",
        "only the chosen are in the table: a share to compare them with",
    )
    population_source: str | None = option(FreeTextOption(), "--population-source TEXT", "where those shares are from")
    versions_of: str | None = option(
        ColumnNameOption(), "--versions-of COLUMN", "rows with one value are versions of one case"
    )
    within: float | None = option(
        NumberOption(1e-3, 1e6), "--within TIME", "the outcome is a wait: ask if it was at most this"
    )
    since: str | None = option(
        FreeTextOption(), "--since COLUMN", "when each wait began, or how long each has been there"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "shape", table_shape_implied_by(self.values()))
        for shape, names in OPTIONS_OF_SHAPE.items():
            for name in names if shape != self.shape else ():
                object.__setattr__(self, name, self.declared_options()[name].default)

    @property
    def has_individual_outcomes(self) -> bool:
        """Return whether the table has individual outcomes to model, so that groups and regressions are meaningful."""
        return self.shape not in (TableShape.MEANS, TableShape.CHOSEN, TableShape.VERSIONS)
