"""The options of what is handed in, and the auditor's own notes."""

from dataclasses import dataclass, field
from enum import StrEnum

from fairaudit.spec.declaration import ColumnName, ColumnNames, Number, OneOf, Options, SomeOf, Switch, Text, option
from fairaudit.spec.settings import Comparison


class Section(StrEnum):
    """Of the report, in their order."""

    SUMMARY = "summary"
    GAPS = "gaps"
    STAGES = "stages"
    PERIODS = "periods"
    CUTOFFS = "cutoffs"
    GROUPS = "groups"
    PEOPLE = "people"
    CONTEXT = "context"
    REPAIR = "repair"
    EXPERT = "expert"
    DATA = "data"
    METHOD = "method"
    LIMITS = "limits"


class Paper(StrEnum):
    A4 = "A4"
    LETTER = "Letter"


@dataclass(frozen=True)
class Extras(Options):
    """What a result holds beyond the usual, and how it is written."""

    compare: tuple[Comparison, ...] = option(
        SomeOf(Comparison), "--compare", "also search for groups under this comparison", (), since=2
    )
    without_each: bool = option(
        Switch(), "--without-each", "also work out the gap without each context variable (slow)", False, since=2
    )
    keep_formulas: bool = option(
        Switch(), "--keep-formulas", "do not neutralise text that a spreadsheet would run", False, since=2
    )


@dataclass(frozen=True)
class Handover(Options):
    auditor: str = option(Text(), "--auditor NAME", "who signs the report", "", since=2)
    sections: tuple[Section, ...] = option(
        SomeOf(Section),
        "--section",
        "a section of the report (default: all, with the repair if one is named)",
        (),
        since=2,
    )
    smallest_cell: int = option(
        Number(1, 1_000, whole=True), "--smallest-cell N", "withhold figures about fewer people", 5, since=2
    )
    paper: Paper = option(OneOf(Paper), "--paper", "of the PDF and the workbook", Paper.A4, since=2)

    def chosen_sections(self, with_repair: bool) -> list[Section]:
        usual = [section for section in Section if with_repair or section != Section.REPAIR]
        return [section for section in Section if section in (self.sections or usual)]


@dataclass(frozen=True)
class Publication(Options):
    """What the summary under New York City's Local Law 144 needs, beyond the question."""

    local_law_144: bool = option(
        Switch(), "--local-law-144", "also write the summary that New York City has employers publish", False, since=2
    )
    sex_column: str | None = option(ColumnName(), "--sex-column COLUMN", "for that summary", since=2)
    race_column: str | None = option(ColumnName(), "--race-column COLUMN", "race or ethnicity, likewise", since=2)
    tool: str = option(Text(), "--tool NAME", "the tool that was audited", "", since=2)
    tool_date: str = option(Text(), "--tool-date DATE", "when the employer began to use it", "", since=2)
    audit_date: str = option(Text(), "--audit-date DATE", "the audit's date (default: today)", "", since=2)
    data_source: str = option(
        Text(), "--data-source TEXT", "whose data it is, of when, and whether historical", "", since=2
    )
    why_omitted: str = option(Text(), "--why-omitted TEXT", "why categories under 2% are left out", "", since=2)


class Law(StrEnum):
    GB = "GB"
    EU = "EU"


@dataclass(frozen=True)
class PayReport(Options):
    """What the statutory tables of pay need, beyond the question and the column of sex."""

    pay_report: tuple[Law, ...] = option(SomeOf(Law), "--pay-report", "also write this law's figures", (), since=2)
    variable_pay: tuple[str, ...] = option(
        ColumnNames(), "--variable-pay COLUMN", "bonus pay, or a complementary or variable component", (), since=2
    )
    worker_category: str | None = option(
        ColumnName(), "--worker-category COLUMN", "the EU's categories of workers", since=2
    )
    women: str | None = option(Text(), "--women VALUE", "in the column of sex (default: guessed)", since=2)
    men: str | None = option(Text(), "--men VALUE", "likewise", since=2)


@dataclass(frozen=True)
class Statutory(PayReport, Publication):
    """The two share the column of sex."""


@dataclass
class Notes:
    verdict: str = ""
    groups: dict[str, str] = field(default_factory=dict)  # by the group's label
    people: dict[str, dict[int, str]] = field(default_factory=dict)  # by `Dataset.numbering`, then by row number

    def __bool__(self) -> bool:
        return bool(self.verdict or self.groups or any(self.people.values()))
