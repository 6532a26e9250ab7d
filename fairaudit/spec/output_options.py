"""The options of the report and the other files that an auditor hands in."""

from dataclasses import dataclass
from enum import StrEnum

from fairaudit.spec.declaration import (
    BooleanOption,
    ColumnNameOption,
    ColumnNamesOption,
    FreeTextOption,
    MultipleChoiceOption,
    NumberOption,
    Options,
    PerColumnOption,
    SingleChoiceOption,
    TextListOption,
    TextMappingOption,
    option,
)
from fairaudit.spec.settings import CompareWith


class Section(StrEnum):
    """A section of the report. The members are in the report's order."""

    SUMMARY = "summary"
    FINDINGS = "findings"
    GAPS = "gaps"
    STAGES = "stages"
    PERIODS = "periods"
    CUTOFFS = "cutoffs"
    ALTERNATIVES = "alternatives"
    GROUPS = "groups"
    PEOPLE = "people"
    CONTEXT = "context"
    REPAIR = "repair"
    EXPERT = "expert"
    DATA = "data"
    METHOD = "method"
    LIMITS = "limits"


class Language(StrEnum):
    """A language of the reports. Each but English has a catalogue in `locale/`."""

    ENGLISH = "en"
    GERMAN = "de"
    FRENCH = "fr"
    SPANISH = "es"


class PaperSize(StrEnum):
    A4 = "A4"
    LETTER = "Letter"


@dataclass(frozen=True)
class ExtraAnalysisOptions(Options):
    """The options that add optional analyses to the results, or change how they are written."""

    compare: tuple[CompareWith, ...] = option(
        MultipleChoiceOption(CompareWith), "--compare", "also search for groups under this comparison"
    )
    without_each: bool = option(
        BooleanOption(), "--without-each", "also work out the gap without each context variable (slow)"
    )
    keep_formulas: bool = option(
        BooleanOption(), "--keep-formulas", "do not neutralise text that a spreadsheet would run"
    )


@dataclass(frozen=True)
class LabelOptions(Options):
    """The user's own names for columns and values. No figure depends on them."""

    labels: dict[str, str] = option(
        TextMappingOption(), "--label COLUMN[=VALUE]=NAME", "your name for a column or a value, as in deny=no=approved"
    )


@dataclass(frozen=True)
class ReportOptions(Options):
    """The options of the report: its author, its sections, the privacy threshold, the paper size and the language."""

    auditor: str = option(FreeTextOption(), "--auditor NAME", "who signs the report", "")
    sections: tuple[Section, ...] = option(
        MultipleChoiceOption(Section),
        "--section",
        "a section of the report (default: all, with the repair if one is named)",
    )
    smallest_cell: int = option(
        NumberOption(1, 1_000, is_integer=True), "--smallest-cell N", "withhold figures about fewer people", 5
    )
    for_counsel: bool = option(BooleanOption(), "--for-counsel", "withhold nothing, and say so on every page")
    privileged: bool = option(
        BooleanOption(), "--privileged", "put a legend of legal privilege on every page of the report"
    )
    paper: PaperSize = option(SingleChoiceOption(PaperSize), "--paper", "of the PDF and the workbook", PaperSize.A4)
    language: Language = option(
        SingleChoiceOption(Language), "--language", "of the report and the EU's files", Language.ENGLISH
    )

    @property
    def withholds_small_groups(self) -> bool:
        """Return whether figures about very few people are withheld, so that readers cannot learn how any individual
        fared.
        """
        return self.smallest_cell > 1 and not self.for_counsel


@dataclass(frozen=True)
class LocalLaw144Options(Options):
    """The options for the bias-audit summary under New York City's Local Law 144, such as the tool's name and dates."""

    local_law_144: bool = option(
        BooleanOption(), "--local-law-144", "also write the summary that New York City has employers publish"
    )
    sex_column: str | None = option(ColumnNameOption(), "--sex-column COLUMN", "for that summary")
    race_column: str | None = option(ColumnNameOption(), "--race-column COLUMN", "race or ethnicity, likewise")
    tool: str = option(FreeTextOption(), "--tool NAME", "the tool that was audited", "")
    tool_date: str = option(FreeTextOption(), "--tool-date DATE", "when the employer began to use it", "")
    audit_date: str = option(FreeTextOption(), "--audit-date DATE", "the audit's date (default: today)", "")
    data_source: str = option(
        FreeTextOption(), "--data-source TEXT", "whose data it is, of when, and whether historical", ""
    )
    why_omitted: str = option(FreeTextOption(), "--why-omitted TEXT", "why categories under 2% are left out", "")


class PayPeriod(StrEnum):
    """The length of time that an amount of pay covers."""

    YEAR = "year"
    MONTH = "month"
    HOUR = "hour"


class PayReportingLaw(StrEnum):
    """A law under which statutory pay figures are reported."""

    GB = "GB"
    EU = "EU"


@dataclass(frozen=True)
class PayReportOptions(Options):
    """The options for the statutory gender pay gap reports, such as the columns of bonuses and of worker categories."""

    pay_report: tuple[PayReportingLaw, ...] = option(
        MultipleChoiceOption(PayReportingLaw), "--pay-report", "also write this law's figures"
    )
    variable_pay: tuple[str, ...] = option(
        ColumnNamesOption(), "--variable-pay COLUMN", "bonus pay, or a complementary or variable component"
    )
    worker_category: tuple[str, ...] = option(
        ColumnNamesOption(), "--worker-category COLUMN", "the EU's categories of workers; several columns are crossed"
    )
    category_bands: dict[str, tuple[str, ...]] = option(
        PerColumnOption(TextListOption()),
        "--category-bands COLUMN=EDGE",
        "where a band of a job evaluation's points starts",
    )
    pay_criteria: tuple[str, ...] | None = option(
        ColumnNamesOption(),
        "--pay-criterion COLUMN",
        "an objective criterion of pay within a category (default: the context)",
        negative_flag=("--no-pay-criteria", "the employer names none"),
    )
    pay_period: PayPeriod | None = option(
        SingleChoiceOption(PayPeriod), "--pay-period", "what the pay is for (default: by its heading, or a year)"
    )
    variable_pay_period: PayPeriod | None = option(
        SingleChoiceOption(PayPeriod), "--variable-pay-period", "what the variable pay is for (default: by its heading)"
    )
    hours_worked: str | None = option(
        ColumnNameOption(), "--hours-worked COLUMN", "each worker's hours, where pay is by the hour (default: guessed)"
    )
    yearly_hours: float | None = option(
        NumberOption(100, 4_000), "--yearly-hours N", "the paid hours of a full-time year"
    )
    pay_letters: bool = option(
        BooleanOption(), "--pay-letters", "also write each worker's letter under the EU's article 7"
    )
    letter_for: tuple[str, ...] = option(TextListOption(), "--letter-for ID", "write only this worker's letter")
    entity: str | None = option(
        ColumnNameOption(), "--entity COLUMN", "the employing entity: each gets figures of its own"
    )
    women: str | None = option(FreeTextOption(), "--women VALUE", "in the column of sex (default: guessed)")
    men: str | None = option(FreeTextOption(), "--men VALUE", "likewise")


@dataclass(frozen=True)
class LayoffAgeDisclosureOptions(Options):
    """The options for the list of job titles and ages that US law (OWBPA) requires an employer to give in a layoff."""

    owbpa_list: bool = option(
        BooleanOption(), "--owbpa-list", "also write a layoff's job titles and ages, selected and not"
    )
    job_title: str | None = option(ColumnNameOption(), "--job-title COLUMN", "for that list (default: guessed)")


@dataclass(frozen=True)
class StatutoryOptions(LayoffAgeDisclosureOptions, PayReportOptions, LocalLaw144Options):
    """The options of all the statutory files. `PayReportOptions` and `LocalLaw144Options` share the column of sex."""
