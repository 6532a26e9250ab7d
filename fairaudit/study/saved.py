"""A question and its settings as a small, versioned JSON file that holds no data."""

import json
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from fairaudit.errors import InputError, quoted
from fairaudit.study.question import Question, Settings

VERSION = 1
_FORMAT = "fairaudit-settings"
READING = {
    "sheet": str,
    "separator": str,
    "encoding": str,
    "header_row": int,
    "footer_rows": int,
    "decimal": str,
    "day_first": bool,
}
_REPAIR: dict[str, Any] = {
    "method": str,
    "score": str,
    "threshold": int | float,
    "share": int | float,
    "groups_only": bool,
    "value": str,
    "drop": list,
}


@dataclass(frozen=True)
class Saved:
    question: Question
    settings: Settings
    reading: dict[str, Any] = field(default_factory=dict)  # the options of `read_table` that the user set
    repair: dict[str, Any] = field(default_factory=dict)  # the options of `Audit.repair`

    def to_json(self) -> str:
        return json.dumps({"format": _FORMAT, "version": VERSION} | asdict(self), indent=2, ensure_ascii=False) + "\n"

    @staticmethod
    def from_json(content: bytes) -> "Saved":
        try:
            parts = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise InputError(f"The settings file is not valid JSON ({error}). Save it again from FairAudit.") from error
        if not isinstance(parts, dict) or parts.get("format") != _FORMAT or type(parts.get("version")) is not int:
            raise InputError("This is not a FairAudit settings file. Save one from the Report page.")
        if parts["version"] > VERSION:
            raise InputError(
                f"The settings file has version {parts['version']}, from a newer FairAudit; this one reads up to "
                f"version {VERSION}. Update FairAudit to open it."
            )
        question = _section(parts, "question", {part.name: object for part in fields(Question)})
        return Saved(
            Question(**({"outcome": None, "sensitive": None} | question)),
            Settings(**_section(parts, "settings", {part.name: object for part in fields(Settings)})),
            _section(parts, "reading", READING),
            _section(parts, "repair", _REPAIR),
        )


def _section(parts: dict[str, Any], name: str, types: dict[str, Any]) -> Any:
    section = parts.get(name, {})
    if not isinstance(section, dict):
        raise InputError(f"In the settings file, “{name}” must hold named values.")
    if unknown := [key for key in section if key not in types]:
        raise InputError(f"In the settings file, “{name}” has the unknown entry {quoted(unknown)}.")
    for key, value in section.items():
        if value is not None and not isinstance(value, types[key]):
            raise InputError(f"In the settings file, “{key}” cannot be {value!r}.")
    return {key: value for key, value in section.items() if value is not None}
