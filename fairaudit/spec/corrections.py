"""The user's corrections to how columns are read. They never change the table's own cells."""

from dataclasses import dataclass

from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.spec.declaration import (
    ColumnNameOption,
    FreeTextOption,
    Options,
    PerColumnOption,
    SingleChoiceOption,
    TextListOption,
    TextMappingOption,
    option,
)
from fairaudit.spec.reading import KINDS, ColumnKind

HISPANIC, SEVERAL_RACES = "Hispanic or Latino", "Two or more races"
ALL = "(all)"  # in place of a column's values


def is_positive_number(text: str) -> bool:
    """Return whether a text is a plain number above 0."""
    try:
        return 1e-12 <= float(text) <= 1e12
    except ValueError:
        return False


@dataclass(frozen=True, kw_only=True)
class DataCorrections(Options):
    """The user's corrections to how columns are read.

    For any one column they are applied in the order of the fields.
    """

    missing: dict[str, tuple[str, ...]] = option(
        PerColumnOption(TextListOption()), "--missing COLUMN=VALUE", "read this value as a blank, as in Age=999"
    )
    recode: dict[str, dict[str, str]] = option(
        PerColumnOption(TextMappingOption()),
        "--recode COLUMN=OLD=NEW",
        "merge or rename a value, as in Gender=F=Female",
    )
    kinds: dict[str, ColumnKind] = option(
        PerColumnOption(SingleChoiceOption(KINDS), "The kind"),
        "--kind COLUMN=KIND",
        "number, date, category or “exact text”",
    )
    rescale: dict[str, dict[str, str]] = option(
        PerColumnOption(TextMappingOption()),
        "--rescale COLUMN=UNDER=TIMES",
        "multiply the numbers under a limit, as in Pay=500=1000",
    )
    age_at: dict[str, str] = option(
        PerColumnOption(FreeTextOption()), "--age-at COLUMN=WHEN", "read dates of birth as ages, at a date or a column"
    )
    hispanic_first: dict[str, str] = option(
        PerColumnOption(ColumnNameOption()),
        "--hispanic-first RACE=ETHNICITY",
        "the US rule: Hispanic of any race first, then two or more races",
    )
    as_written: dict[str, tuple[str, ...]] = option(
        PerColumnOption(TextListOption()),
        "--as-written COLUMN=VALUE",
        f"a doubted value that is right; “{ALL}” for all",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, factors in self.rescale.items():
            if not all(map(is_positive_number, [*factors, *factors.values()])):
                raise InputError(
                    say("To rescale “{name}”, give a limit and a factor as plain numbers above 0.", name=name)
                )
        if self.hispanic_first.keys() & self.hispanic_first.values():
            raise InputError(say("Race and Hispanic ethnicity must be two different columns."))

    @property
    def only_data_corrections(self) -> "DataCorrections":
        """Return just the data corrections among these options, without the rest of the question."""
        return DataCorrections.from_values(self.values())

    @property
    def derived_columns(self) -> list[str]:
        """Return the columns that are worked out or depend on another column, such as ages from dates of birth."""
        return list(dict.fromkeys([*self.age_at, *self.hispanic_first]))

    def alters_column(self, name: str) -> bool:
        """Return whether any data correction changes how the named column's cells are read."""
        return any(
            part.get(name)
            for option, part in DataCorrections.select_options_of_this_class(self.values()).items()
            if option != "as_written"
        )

    def cache_key_for_column(self, name: str) -> tuple[object, ...]:
        """Return all the data corrections that apply to one column, as a key that tells whether it must be parsed
        again.
        """
        return tuple(part.get(name) for part in DataCorrections.select_options_of_this_class(self.values()).values())
