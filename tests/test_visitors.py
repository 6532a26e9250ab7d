"""Abandoned work stops, and a visitor's memory goes when they do."""

import sys
import time
import weakref

import pytest
from browser import Visitor, dashboard
from made_up import applicants, audit, results

from fairaudit import work
from fairaudit.dashboard.workspace import Workspace
from fairaudit.study.question import Question


class MovedOn(BaseException):
    """Like the exception with which Streamlit ends a run."""


def leave(_label, fraction):
    if fraction > 0:
        raise MovedOn


def test_abandoning_stops_the_tasks_that_have_not_started():
    started = []
    with pytest.raises(MovedOn), work.listening(leave):
        list(work.in_parallel(lambda item: started.append(item) or time.sleep(0.01), range(2_000), ""))
    assert len(started) < 1_000


def test_an_abandoned_audit_leaves_nothing_half_done():
    one = audit(applicants(bias=1))
    for step in (one.overview, one.groups, one.scores):
        with pytest.raises(MovedOn), work.listening(leave):
            step()
    assert results(one) == results(audit(applicants(bias=1)))


def test_a_released_workspace_holds_nothing():
    workspace = Workspace()
    workspace.open_file(
        "a.csv", applicants().to_csv(index=False).encode(), Question("hired", ("sex",), ("yes",)).values()
    )
    workspace.confirm()
    workspace.current().review(workspace.plan)
    held = [weakref.ref(part) for part in (workspace.columns.table, workspace.analysis, workspace.analysis.study)]
    workspace.release()
    assert [reference() for reference in held] == [None] * 3


# The dashboard with a short grace, and a thread that keeps writing down how many tables are alive in it.
WATCHED = """
import pathlib, threading, time, weakref
from fairaudit import cli
from fairaudit.dashboard import workspace
from fairaudit.tables.columns import Columns

alive, make = weakref.WeakSet(), Columns.__init__
Columns.__init__ = lambda self, *arguments: alive.add(self) or make(self, *arguments)

def watch():
    while True:
        pathlib.Path("alive").write_text(str(len(alive)))
        time.sleep(0.5)

workspace.GRACE_SECONDS = 1
threading.Thread(target=watch, daemon=True).start()
cli.main()
"""


def test_closing_the_browser_frees_the_visitors_tables(browser, tmp_path):
    def becomes(wanted):
        return any(wanted((tmp_path / "alive").read_text()) or time.sleep(0.2) for _ in range(300))

    with dashboard([sys.executable, "-c", WATCHED], tmp_path) as (address, _):
        visitor = Visitor(browser, address)
        visitor.click("Berkeley admissions, 1973")
        visitor.sees("4,526 rows")
        for page in ("Question", "Groups", "People", "Repair", "Report"):
            visitor.go(page)
        assert becomes(lambda alive: alive not in ("", "0"))
        visitor.context.close()
        assert becomes(lambda alive: alive == "0")
