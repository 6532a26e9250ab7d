"""Published layouts of a table, one to a file in this folder. Each knows its codes, and the question to ask of it."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from fairaudit.spec.declaration import ColumnNames
from fairaudit.tables.meaning.columns import Columns


@dataclass(frozen=True)
class Layout:
    title: str
    recognised_by: list[str]  # a table has all these columns
    outcome: str
    favourable: list[str]
    leave_out: list[str]  # the outcomes that are no decision
    sensitive: list[str]
    classes: dict[str, dict[str, list[str]]]  # sensitive column -> its `protected` and `reference`
    context: list[str]  # known before the decision, and on their face lawful reasons
    missing: dict[str, list[str]]
    codes: dict[str, dict[str, str]]  # column -> code -> words

    def mends(self, columns: Columns) -> dict[str, Any]:
        parts: dict[str, Mapping[str, Any]] = {"missing": self.missing, "recode": self.codes}
        own = {name.replace("-", "_"): name for name in columns.names}  # the national snapshot has underscores
        return {
            option: {own[key]: part[name] for name in part if (key := name.replace("-", "_")) in own}
            for option, part in parts.items()
        }

    def about(self, columns: Columns, outcome: str | None, sensitive: Any) -> dict[str, Any]:
        """What it has to say of these columns' values."""
        lists = {"favourable": self.favourable, "leave_out": self.leave_out} if outcome == self.outcome else {}
        found = {
            name: [v for v in values if columns[self.outcome].find(v) is not None] for name, values in lists.items()
        }
        names = ColumnNames().clean(sensitive, "")
        return found | (self.classes.get(names[0], {}) if len(names) == 1 else {})


@cache
def _layouts() -> list[Layout]:
    paths = sorted((path for path in files(__name__).iterdir() if path.name.endswith(".toml")), key=str)
    return [Layout(**tomllib.loads(path.read_text(encoding="utf-8"))) for path in paths]


def layout_of(columns: Columns) -> Layout | None:
    return next((layout for layout in _layouts() if set(layout.recognised_by) <= set(columns.names)), None)
