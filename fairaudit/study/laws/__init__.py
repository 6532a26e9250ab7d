"""The setting of an audit: its kind of decision and its law. `decisions.toml` and `none.toml` explain the files."""

import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from importlib.resources import files
from typing import Any

from fairaudit.core.messages import Message, TranslatableText
from fairaudit.spec.question import DecisionKind, Jurisdiction, Question
from fairaudit.tables import hints


class LegalProtectionOfYounger(StrEnum):
    """Whether the law treats a gap against younger people as a finding, or only as something to mention."""

    REMARK = "remark"
    FINDING = "finding"
    FINDING_GIVEN_SERVICE = "finding, if length of service is held fixed"


@dataclass(frozen=True, eq=False)
class LegalSetting:
    """The rules that one law sets for one kind of decision: the protected traits and ages, and the wording to use."""

    kind: DecisionKind
    traits: list[str]
    age: int
    only_from_that_age: bool
    younger: LegalProtectionOfYounger
    always_tells_age: bool
    guideline_for: list[str]
    files: list[str]
    kind_name: TranslatableText
    on_the_younger: TranslatableText
    law_name: TranslatableText | None = None
    verb: TranslatableText | None = None
    verb_is_adverse: bool = False
    guideline: TranslatableText | None = None
    rule_of_thumb: TranslatableText | None = None
    kind_step: TranslatableText | None = None
    law_step: TranslatableText | None = None

    def protects_younger_people(self, context: Iterable[str]) -> bool:
        """Return whether a gap against younger people counts as a finding, when controlling for the `context`."""
        if self.younger == LegalProtectionOfYounger.FINDING_GIVEN_SERVICE:
            return any(map(hints.heading_suggests_length_of_service, context))
        return self.younger == LegalProtectionOfYounger.FINDING

    def sentence_on_low_impact_ratio(self, trait: str | None) -> TranslatableText | None:
        """Return the sentence that explains an impact ratio under four fifths for this trait."""
        return self.guideline if trait in self.guideline_for else self.rule_of_thumb


@cache
def _read_law_file(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__name__) / f"{name}.toml").read_text(encoding="utf-8"))


def _applicable_toml_tables(kind: DecisionKind, law: Jurisdiction | None) -> Iterator[dict[str, Any]]:
    """Yield the TOML tables that apply to a kind of decision under a law. A later one overrides the earlier."""
    yield _read_law_file("none")
    for rule in _read_law_file(law)["rule"] if law else ():
        if kind in rule.get("decisions", DecisionKind):
            yield rule
    yield _read_law_file("decisions")[kind]


@cache
def legal_setting_for(kind: DecisionKind | None, law: Jurisdiction | None) -> LegalSetting:
    """Return the legal setting of a kind of decision under a law, or under no particular law."""
    kind, values = kind or DecisionKind.OTHER, dict[str, Any]()
    for part in _applicable_toml_tables(kind, law):
        values |= {name: value for name, value in part.items() if name not in ("decisions", "source", "says")}
        values |= {name: Message(text) if text else None for name, text in part.get("says", {}).items()}
    values["younger"] = LegalProtectionOfYounger(values["younger"])
    return LegalSetting(kind=kind, **values)


def legal_setting_of(question: Question) -> LegalSetting:
    """Return the setting that a question names."""
    return legal_setting_for(question.decision, question.law)


def all_messages() -> set[str]:
    """Return the English of every sentence in the files, for the catalogue."""
    parts = (part for kind in DecisionKind for law in Jurisdiction for part in _applicable_toml_tables(kind, law))
    return {text for part in parts for text in part.get("says", {}).values() if text}
