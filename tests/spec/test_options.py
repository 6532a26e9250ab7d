"""An option is declared once, and the flags, the settings file and the checks follow."""

from dataclasses import dataclass

import pytest

from fairaudit import InputError
from fairaudit.cli import flags
from fairaudit.spec import request as saved
from fairaudit.spec.declaration import ColumnNameOption
from fairaudit.spec.declaration import option as declare
from fairaudit.spec.question import Question


@dataclass(frozen=True)
class Wider(Question):
    desk: str | None = declare(ColumnNameOption(), "--desk COLUMN", "who decided", role="the desk")


@pytest.fixture
def with_a_new_option(monkeypatch):
    monkeypatch.setitem(flags._FLAG_GROUP_TITLES, Wider, flags._FLAG_GROUP_TITLES[Question])
    monkeypatch.delitem(flags._FLAG_GROUP_TITLES, Question)
    monkeypatch.setitem(saved.SECTIONS, "question", Wider)
    monkeypatch.setitem(saved.DECLARED, "desk", Wider.declared_options()["desk"])
    monkeypatch.setattr(saved, "Question", Wider)


def request(*more):
    line = ["run", "a.csv", "--out", "o", "--outcome", "y", "--favourable", "1", "--sensitive", "s", *more]
    return saved.AuditRequest.from_options(flags.read_options(vars(flags.build_parser().parse_args(line))))


def test_one_declaration_gives_a_flag_a_saved_entry_and_a_role(with_a_new_option):
    asked = request("--desk", "d")
    assert saved.AuditRequest.from_json(asked.to_json().encode()) == asked and asked.question.desk == "d"
    roles = {name: str(role) for name, role in asked.question.with_columns_renamed(str.upper).column_roles().items()}
    assert roles == {"Y": "the outcome", "S": "a sensitive column", "D": "the desk"}
    with pytest.raises(InputError, match="cannot be both the desk and context"):
        request("--desk", "d", "--context", "d").question.column_roles()


def test_no_two_options_share_a_name():
    sets = saved.SECTIONS.values()
    assert sum(len(options.declared_options()) for options in sets) == len(saved.DECLARED)
