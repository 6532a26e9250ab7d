"""A question and its settings as a small, versioned JSON file that holds no data."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from fairaudit.core.errors import InputError
from fairaudit.core.messages import quoted_list, say
from fairaudit.spec.declaration import Options
from fairaudit.spec.output_options import ExtraAnalysisOptions, LabelOptions, ReportOptions, Section, StatutoryOptions
from fairaudit.spec.period_and_cutoff_options import PeriodAndCutoffOptions
from fairaudit.spec.question import Question
from fairaudit.spec.reading import CombiningOptions, ReadingOptions
from fairaudit.spec.repair_plan import RepairPlan
from fairaudit.spec.settings import Settings
from fairaudit.spec.shape import TableShape

_FORMAT = "fairaudit-settings"
SETTINGS_VERSION = 4  # earlier ones have fewer entries, each with the meaning that it still has
OF_ONE_TABLE = ("audit_date", "data_source")  # the options that cannot hold for next quarter's file
_OF_EVERY_SHAPE = (Section.SUMMARY, Section.FINDINGS, Section.DATA, Section.METHOD, Section.LIMITS)
_LACKING: dict[TableShape | None, tuple[Section, ...]] = {
    TableShape.TOTALS: (Section.PEOPLE, Section.REPAIR, Section.CUTOFFS, Section.ALTERNATIVES),
    TableShape.TIMES: (Section.REPAIR,),
}


@dataclass(frozen=True)
class OutputOptions(StatutoryOptions, ReportOptions, LabelOptions, ExtraAnalysisOptions, PeriodAndCutoffOptions):
    """The options that affect only the reports and other output files, and none of the audit's figures."""


SECTIONS: dict[str, type[Options]] = {
    "question": Question,
    "settings": Settings,
    "reading": ReadingOptions,
    "repair": RepairPlan,
}
SECTIONS |= {"combining": CombiningOptions, "output": OutputOptions}
DECLARED = {name: declared for kind in SECTIONS.values() for name, declared in kind.declared_options().items()}


@dataclass(frozen=True)
class AuditRequest:
    """All the options of one audit, as the settings file keeps them."""

    question: Question
    settings: Settings
    reading: dict[str, Any] = field(default_factory=dict)  # the options of `ReadingOptions` that the user set
    repair: dict[str, Any] = field(default_factory=dict)  # those of `RepairPlan`; none if no repair was asked for
    combining: dict[str, Any] = field(default_factory=dict)
    output: dict[str, Any] = field(default_factory=dict)
    table_digest: str = ""  # the digest of the table that it was saved with, if it was loaded and that is known

    @staticmethod
    def from_options(values: Mapping[str, Any]) -> "AuditRequest":
        """Return the request made of the given options, keyed by name."""
        reading, repair, combining, output = (
            kind.select_options_of_this_class(values)
            for kind in (ReadingOptions, RepairPlan, CombiningOptions, OutputOptions)
        )
        return AuditRequest(
            Question.from_values(values), Settings.from_values(values), reading, repair, combining, output
        )

    @property
    def output_options(self) -> OutputOptions:
        """Return the options for optional extra analyses, and for the reports and other output files."""
        return OutputOptions.from_values(self.output)

    @property
    def period_and_cutoff_options(self) -> PeriodAndCutoffOptions:
        """Return the options for comparing periods and trying cut-offs."""
        return PeriodAndCutoffOptions.from_values(self.output)

    @property
    def plan(self) -> RepairPlan:
        """Return the repair that was asked for, or else the default one."""
        return RepairPlan.from_values(self.repair)

    @property
    def sections(self) -> list[Section]:
        """Return the report's sections in order. By default the repair is among them only if one was asked for."""
        usual = [section for section in Section if self.repair or section != Section.REPAIR]
        return [
            section for section in self.applicable_report_sections if section in (self.output_options.sections or usual)
        ]

    @property
    def applicable_report_sections(self) -> list[Section]:
        """Return the report sections that apply to this shape of table."""
        question = self.question
        if not question.has_individual_outcomes:
            return list(_OF_EVERY_SHAPE)
        lacking = _LACKING.get(question.shape, ())
        lacking += (Section.REPAIR, Section.CUTOFFS, Section.ALTERNATIVES) if question.ratings else ()
        return [section for section in Section if section not in lacking]

    def values(self) -> dict[str, Any]:
        return (
            self.question.values() | self.settings.values() | self.reading | self.repair | self.combining | self.output
        )

    def options_saved_for_other_table(self, table: str) -> list[str]:
        """Return the options, such as an audit date, that were saved for a different table than the one with this
        digest.
        """
        return [name for name in OF_ONE_TABLE if self.output.get(name) and self.table_digest not in ("", table)]

    def to_json(self, table: str = "") -> str:
        """Return the text of a settings file. `table` is the digest of the table that is audited."""
        sections = {name: getattr(self, name) for name in SECTIONS}
        sections |= {"question": self.question.values(), "settings": self.settings.values()}
        content = {"format": _FORMAT, "version": SETTINGS_VERSION, "table": table} | sections
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"

    @staticmethod
    def from_json(content: bytes) -> "AuditRequest":
        """Return the request in a settings file of any version up to the current one."""
        try:
            parts = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise InputError(
                say("The settings file is not valid JSON ({error}). Save it again from FairAudit.", error=str(error))
            ) from error
        if not isinstance(parts, dict) or parts.get("format") != _FORMAT or type(parts.get("version")) is not int:
            raise InputError(say("This is not a FairAudit settings file. Save one from the Report page."))
        if parts["version"] > SETTINGS_VERSION:
            raise InputError(
                say(
                    "The settings file has version {value}, from a newer FairAudit; this one reads up to version "
                    "{settings_version}. Update FairAudit to open it.",
                    value=parts["version"],
                    settings_version=SETTINGS_VERSION,
                )
            )
        values = {name: value for section in SECTIONS for name, value in _parse_options_section(parts, section).items()}
        return replace(AuditRequest.from_options(values), table_digest=str(parts.get("table", "")))


def _parse_options_section(parts: dict[str, Any], name: str) -> dict[str, Any]:
    section, declared = parts.get(name, {}), SECTIONS[name].declared_options()
    if not isinstance(section, dict):
        raise InputError(say("In the settings file, “{name}” must hold named values.", name=name))
    if unknown := [key for key in section if key not in declared]:
        raise InputError(
            say(
                "In the settings file, “{name}” has the unknown entry {unknown}.",
                name=name,
                unknown=quoted_list(unknown),
            )
        )
    return {key: declared[key].parse_and_validate(key, value) for key, value in section.items() if value is not None}
