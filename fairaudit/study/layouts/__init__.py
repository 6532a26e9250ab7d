"""Published layouts of a table, one to a file in this folder. Each knows its codes, and the question to ask of it."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from fairaudit.tables.meaning.columns import Columns


@dataclass(frozen=True)
class KnownTableFormat:
    """A published table format, such as the US mortgage register, with its codes and its default question."""

    title: str
    recognised_by: list[str]  # a table has all these columns
    outcome: str
    favourable: list[str]
    leave_out: list[str]  # the outcomes that are no decision
    traits: list[str]
    unit: str
    context: list[str]  # known before the decision, and on their face lawful reasons
    lacks: str  # a usual reason for the decision that it does not record
    missing: dict[str, list[str]]
    codes: dict[str, dict[str, str]]  # column -> code -> words

    def data_corrections(self, columns: Columns) -> dict[str, Any]:
        parts: dict[str, Mapping[str, Any]] = {"missing": self.missing, "recode": self.codes}
        own = {name.replace("-", "_"): name for name in columns.names}  # the national snapshot has underscores
        return {
            option: {own[key]: part[name] for name in part if (key := name.replace("-", "_")) in own}
            for option, part in parts.items()
        }

    def outcome_values_present(self, columns: Columns) -> dict[str, list[str]]:
        """Return the layout's `favourable` and `leave_out` values that occur in the table."""
        lists = {"favourable": self.favourable, "leave_out": self.leave_out}
        held = columns[self.outcome]
        return {
            name: [value for value in values if held.find_value_code(value) is not None]
            for name, values in lists.items()
        }


@cache
def known_table_formats() -> list[KnownTableFormat]:
    """Return all the known table layouts, read from the TOML files in this folder."""
    paths = sorted((path for path in files(__name__).iterdir() if path.name.endswith(".toml")), key=str)
    return [KnownTableFormat(**tomllib.loads(path.read_text(encoding="utf-8"))) for path in paths]


def recognise_table_format(columns: Columns) -> KnownTableFormat | None:
    """Return the published layout that a table's columns match, or None."""
    return next((layout for layout in known_table_formats() if set(layout.recognised_by) <= set(columns.names)), None)
