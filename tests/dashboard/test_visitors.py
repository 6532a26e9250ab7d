"""Abandoned work stops, a visitor loses nothing, and what they leave behind goes in its time."""

import re
import sys
import time

import pytest
from browser import Line, Visitor, dashboard
from made_up import applicants, audit, pdf_pages, results
from playwright.sync_api import expect

from fairaudit.core import long_tasks

pytestmark = pytest.mark.slow

PAGES = ("Data", "Question", "Overview", "Groups", "People", "Repair", "Report")
# The dashboard, where Streamlit drops a session at once when its browser is cut off.
IMPATIENT = """
from streamlit.runtime.memory_session_storage import MemorySessionStorage
from fairaudit import cli

MemorySessionStorage.save = lambda self, session: None
cli.main()
"""


class MovedOn(BaseException):
    """Like the exception with which Streamlit ends a run."""


def leave(_label, fraction):
    if fraction > 0:
        raise MovedOn


def test_abandoning_stops_the_tasks_that_have_not_started():
    started = []
    with pytest.raises(MovedOn), long_tasks.reporting_progress_to(leave):
        list(long_tasks.in_parallel(lambda item: started.append(item) or time.sleep(0.01), range(2_000), ""))
    assert len(started) < 1_000


def test_an_abandoned_audit_leaves_nothing_half_done():
    one = audit(applicants(bias=1))
    for step in (one.overview, one.groups, one.scores):
        with pytest.raises(MovedOn), long_tasks.reporting_progress_to(leave):
            step()
    assert results(one) == results(audit(applicants(bias=1)))


def work_on_an_audit(visitor, folder):
    """Makes a choice on every page, and gives what each page then shows."""
    table = applicants(600, bias=1.5).assign(site=["north", "south", "east"] * 200)
    table.to_csv(folder / "Loans 2024.Q1.csv", index=False)
    visitor.upload(folder / "Loans 2024.Q1.csv", then="600 rows")
    visitor.go("Question")
    visitor.choose("against", "M")
    visitor.replace("among people who are alike in", "score")
    visitor.click("Run this audit")
    visitor.sees("What to do next")
    visitor.go("Groups")
    visitor.click("Against everyone")
    visitor.type("Your note on this group", "Ask the panel")
    visitor.go("People")
    visitor.type("Your note on this person", "She appealed")
    visitor.sees("All your notes on people (1)")
    visitor.go("Repair")
    visitor.click("Resample")
    visitor.go("Report")
    visitor.type("Auditor", "The audit office")
    visitor.type("Your note on the verdict", "Geprüft")
    report = " ".join(pdf_pages(visitor.download("Appendix (PDF)", folder).read_bytes()))
    report += " ".join(pdf_pages(visitor.download("Report (PDF)", folder).read_bytes()))
    assert all(words in report for words in ("The audit office", "Geprüft", "Ask the panel", "everybody else"))
    return {page: visitor.go(page) or visitor.state() for page in PAGES}


def test_no_page_loses_anything_by_a_reload_or_in_a_saved_audit(session, tmp_path):
    visitor = session()
    shown = work_on_an_audit(visitor, tmp_path)
    for page in PAGES:
        visitor.go(page)
        visitor.reload()
        assert visitor.state() == shown[page]
    saved = visitor.download("Save this audit", tmp_path)
    assert saved.name == "Loans 2024.Q1.fairaudit"
    another = session()
    another.upload(saved, then="What to do next")
    for page in PAGES:
        another.go(page)
        assert another.state() == shown[page]


def state(visitor):
    fields = visitor.main.locator("textarea, input:not([type=file])")
    return visitor.text(), fields.evaluate_all("all => all.map(field => [field.value, field.checked])")


def test_a_browser_keeps_its_audit_through_a_reload_a_cut_line_and_a_closed_tab_until_it_is_forgotten(
    browser, tmp_path
):
    with dashboard([sys.executable, "-c", IMPATIENT]) as (address, _):
        line = Line(address)
        visitor = Visitor(browser, line.address)
        visitor.click("Berkeley admissions, 1973")
        visitor.sees("What to do next")
        visitor.go("Report")
        visitor.click("Your name, your note, and what goes in")
        visitor.write("Your note on the verdict", "Geprüft")  # its field is left by the very click on the download
        assert "Geprüft" in " ".join(pdf_pages(visitor.download("Report (PDF)", tmp_path).read_bytes()))
        visitor.go("People")
        visitor.write("Your note on this person", "She appealed")
        visitor.page.wait_for_timeout(2_500)  # the field is never left
        visitor.reload()
        visitor.sees("All your notes on people (1)")
        shown = state(visitor)
        assert "She appealed" in str(shown[1])

        line.is_up = False
        expect(visitor.page.get_by_text("Connection error")).to_be_visible()
        line.is_up = True
        expect(visitor.page.get_by_text("Connection error")).to_be_hidden()
        visitor.settle()
        assert state(visitor) == shown
        visitor.go("Overview")  # the first click after the cut is what reaches the server
        visitor.go("People")
        assert state(visitor) == shown

        for context in (None, visitor.context):  # another browser, and another tab while the first is open
            stranger = Visitor(browser, visitor.page.url, context=context)
            stranger.sees("First open a table")
            stranger.page.close()
        assert visitor.page.url == f"{line.address}/People"
        visitor.page.close()
        visitor = Visitor(browser, line.address, "/People", context=visitor.context)
        assert state(visitor) == shown
        visitor.sidebar.get_by_text("Forget this audit").click()
        visitor.page.get_by_text("Yes, forget it").click()
        visitor.sees("First open a table")
        visitor.reload()
        assert "First open a table" in visitor.text() and "no longer here" not in visitor.text()
        line.shutdown()
        visitor.context.close()


# The dashboard, keeping an audit for a few seconds, and a thread that writes down how many tables are alive in it.
WATCHED = """
import os, pathlib, threading, time, weakref
os.environ["FAIRAUDIT_KEEP_HOURS"] = "0.001"
from fairaudit import cli
from fairaudit.dashboard import browser_session
from fairaudit.tables.meaning.columns import Columns

alive, make = weakref.WeakSet(), Columns.__init__
Columns.__init__ = lambda self, *arguments: alive.add(self) or make(self, *arguments)

def watch():
    while True:
        pathlib.Path("alive").write_text(str(len(alive)))
        time.sleep(0.5)

browser_session.SWEEP_SECONDS = 1
threading.Thread(target=watch, daemon=True).start()
cli.main()
"""


def test_tables_and_downloads_go_when_their_time_is_up(browser, tmp_path):
    def becomes(wanted):
        return any(wanted((tmp_path / "alive").read_text()) or time.sleep(0.2) for _ in range(300))

    with dashboard([sys.executable, "-c", WATCHED], tmp_path) as (address, _):
        visitor = Visitor(browser, address)
        visitor.click("Berkeley admissions, 1973")
        visitor.sees("What to do next")
        for page in ("Question", "Groups", "People", "Repair", "Report"):
            visitor.go(page)
        assert becomes(lambda alive: alive not in ("", "0"))
        with visitor.page.expect_download() as started:
            visitor.main.get_by_role("button", name="Case lists").click()
        assert visitor.context.request.get(started.value.url).ok
        visitor.page.close()
        assert becomes(lambda alive: alive == "0")
        assert becomes(lambda _: not visitor.context.request.get(started.value.url).ok)
        Visitor(browser, address, context=visitor.context).sees("Your earlier audit is no longer here")
        visitor.context.close()


def test_a_file_named_by_the_command_opens_once_and_for_nobody_else(browser, tmp_path):
    applicants().to_csv(path := tmp_path / "register.csv", index=False)
    with (
        (tmp_path / "log").open("w") as log,
        dashboard([sys.executable, "-m", "fairaudit", str(path)], log=log) as (address, _),
    ):
        for guess in ("", f"/?open={path}"):
            Visitor(browser, address, guess).sees("It is sent nowhere else")
        invitation = re.search(r"/\?open=\S+", (tmp_path / "log").read_text("utf-8"))[0]
        owner = Visitor(browser, address, invitation)
        owner.sees("register.csv: ")
        owner.reload()
        assert "register.csv: " in owner.text() and "open=" not in owner.page.url
        Visitor(browser, address, invitation).sees("That address works only once")
