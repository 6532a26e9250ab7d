"""A question and its settings as a small, versioned JSON file that holds no data."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fairaudit.core.errors import InputError, quoted
from fairaudit.spec.declaration import Options
from fairaudit.spec.followups import Followups
from fairaudit.spec.handover import Extras, Handover, Section, Statutory, Wording
from fairaudit.spec.plan import Plan
from fairaudit.spec.question import Question
from fairaudit.spec.reading import Combining, Reading
from fairaudit.spec.settings import Settings

_FORMAT = "fairaudit-settings"
SETTINGS_VERSION = 3  # earlier ones have fewer entries, each with the meaning that it still has


@dataclass(frozen=True)
class Output(Statutory, Handover, Wording, Extras, Followups):
    """The options that change no figure of the audit itself."""


SECTIONS: dict[str, type[Options]] = {"question": Question, "settings": Settings, "reading": Reading, "repair": Plan}
SECTIONS |= {"combining": Combining, "output": Output}
DECLARED = {name: declared for kind in SECTIONS.values() for name, declared in kind.declared().items()}


@dataclass(frozen=True)
class Request:
    """All the options of one audit, as the settings file keeps them."""

    question: Question
    settings: Settings
    reading: dict[str, Any] = field(default_factory=dict)  # the options of `Reading` that the user set
    repair: dict[str, Any] = field(default_factory=dict)  # those of `Plan`; none if no repair was asked for
    combining: dict[str, Any] = field(default_factory=dict)
    output: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def of(values: Mapping[str, Any]) -> "Request":
        """From options by name."""
        others = (kind.among(values) for kind in (Reading, Plan, Combining, Output))
        return Request(Question.of(values), Settings.of(values), *others)

    @property
    def outputs(self) -> Output:
        """What is worked out beyond the audit itself, and how it is handed in."""
        return Output.of(self.output)

    @property
    def followups(self) -> Followups:
        """What is asked about periods and cut-offs."""
        return Followups.of(self.output)

    @property
    def plan(self) -> Plan:
        """The repair that was asked for, or else the default one."""
        return Plan.of(self.repair)

    @property
    def sections(self) -> list[Section]:
        """Those of the report, in their order. By default the repair is among them only if one was asked for."""
        usual = [section for section in Section if self.repair or section != Section.REPAIR]
        return [section for section in Section if section in (self.outputs.sections or usual)]

    def values(self) -> dict[str, Any]:
        return (
            self.question.values() | self.settings.values() | self.reading | self.repair | self.combining | self.output
        )

    def to_json(self) -> str:
        """The text of a settings file."""
        sections = {name: getattr(self, name) for name in SECTIONS}
        sections |= {"question": self.question.values(), "settings": self.settings.values()}
        content = {"format": _FORMAT, "version": SETTINGS_VERSION} | sections
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"

    @staticmethod
    def from_json(content: bytes) -> "Request":
        """From a settings file of any version up to this one."""
        try:
            parts = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise InputError(f"The settings file is not valid JSON ({error}). Save it again from FairAudit.") from error
        if not isinstance(parts, dict) or parts.get("format") != _FORMAT or type(parts.get("version")) is not int:
            raise InputError("This is not a FairAudit settings file. Save one from the Report page.")
        if parts["version"] > SETTINGS_VERSION:
            raise InputError(
                f"The settings file has version {parts['version']}, from a newer FairAudit; this one reads up to "
                f"version {SETTINGS_VERSION}. Update FairAudit to open it."
            )
        return Request.of({name: value for section in SECTIONS for name, value in _section(parts, section).items()})


def _section(parts: dict[str, Any], name: str) -> dict[str, Any]:
    section, declared = parts.get(name, {}), SECTIONS[name].declared()
    if not isinstance(section, dict):
        raise InputError(f"In the settings file, “{name}” must hold named values.")
    if unknown := [key for key in section if key not in declared]:
        raise InputError(f"In the settings file, “{name}” has the unknown entry {quoted(unknown)}.")
    return {key: declared[key].clean(key, value) for key, value in section.items() if value is not None}
