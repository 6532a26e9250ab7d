"""Who gets which workspace, and for how long."""

import weakref

import pytest
from made_up import applicants

from fairaudit.dashboard.opening import open_table
from fairaudit.dashboard.workspace_store import RetentionLimits, WorkspaceStore
from fairaudit.tables.combine import Upload

FILE = Upload("a.csv", applicants().to_csv(index=False).encode())


class Server:
    def __init__(self, **limits):
        self.connected, self.minutes = set(), 0
        self.vault = WorkspaceStore(
            RetentionLimits(hours_to_keep_audits=2, **limits), self.connected.__contains__, lambda: 60 * self.minutes
        )

    def visit(self):
        """A minute's visit. Its session is named by its token."""
        token = self.vault.issue_token()
        workspace = self.vault.register_session(token, token)
        open_table(workspace, FILE)
        workspace.confirm_question()
        self.minutes += 1
        return token, workspace

    def after(self, minutes):
        self.minutes += minutes
        self.vault.discard_expired()


def test_only_its_own_token_opens_a_workspace():
    server = Server()
    (one, first), (other, second) = server.visit(), server.visit()
    assert server.vault.register_session(one, "new") is first is not second and len(one) >= 43
    assert [server.vault.register_session(wrong, "new") for wrong in ("", one[:-1], one + other)] == [None] * 3


def test_results_go_first_and_come_back_the_same_and_then_the_table_goes():
    server = Server()
    token, workspace = server.visit()
    gap, study = (
        workspace.analysis_of_selected_comparison().overview().gap,
        weakref.ref(workspace.analysis_of_selected_comparison().study),
    )
    server.after(28)
    assert study() is not None
    server.after(2)
    assert (
        study() is None
        and server.vault.register_session(token, "new").analysis_of_selected_comparison().overview().gap.estimate
        == gap.estimate
    )
    server.after(119)
    assert workspace.open_audit.table_source is not None
    server.after(1)
    assert workspace.open_audit.table_source is None and server.vault.register_session(token, "new") is None


@pytest.mark.parametrize("limit", [{"max_audits": 2}, {"max_bytes": 2 * len(FILE.content)}])
def test_past_a_cap_those_left_longest_ago_go_and_an_open_one_never_does(limit):
    server = Server(**limit)
    visits = [server.visit() for _ in range(5)]
    server.connected.add(visits[0][0])
    server.after(0)
    assert [workspace.open_audit.table_source is not None for _, workspace in visits] == [
        True,
        False,
        False,
        True,
        True,
    ]
    server.after(1_000)
    assert visits[0][1].is_confirmed


def test_a_forgotten_workspace_holds_nothing():
    _, workspace = Server().visit()
    workspace.analysis_of_selected_comparison().review_repair()
    held = [
        weakref.ref(part)
        for part in (workspace.columns.table, workspace.analysis_of_selected_comparison().study, workspace.open_audit)
    ]
    open_table(workspace, FILE)
    workspace.remove_audits(*workspace.book.audits)
    assert [reference() for reference in held] == [None] * 3
