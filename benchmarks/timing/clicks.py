"""How long the dashboard takes to answer a click, in a real browser, once a page's results exist."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from subprocess import DEVNULL

import psutil

from fairaudit.dashboard.browser_session import SWEEP_SECONDS
from fairaudit.experiments.samples import EMPLOYER
from fairaudit.spec.question import Question
from fairaudit.spec.request import AuditRequest
from fairaudit.spec.settings import Settings

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))
from browser import Visitor, chromium, dashboard

PAGES = ("Data", "Question", "Overview", "Groups", "People", "Repair", "Report")
# Notes the moment at which the page's script last came to rest.
_STOPWATCH = """new MutationObserver(changes => {
    if (changes.at(-1).target.dataset.testScriptState === "notRunning") window.rested = Date.now();
}).observe(document.body, {subtree: true, attributeFilter: ["data-test-script-state"]});
document.addEventListener("click", () => { window.clicked = Date.now() }, true)"""


def _timed(visitor: Visitor, click: Callable[[], None], reading: float = 1) -> float:
    """Return the seconds from a click until the page is complete. Before it, the visitor spends some `reading`."""
    time.sleep(reading)
    click()
    return float(visitor.page.evaluate("(window.rested - window.clicked) / 1000"))


def _first_audit(visitor: Visitor, reading: float) -> dict[str, float]:
    visitor.upload(EMPLOYER.path, then=f"{EMPLOYER.file}: ")
    visitor.page.evaluate(_STOPWATCH)
    seconds = {"Question": _timed(visitor, partial(visitor.go, "Question"), reading)}
    seconds["Run this audit"] = _timed(visitor, partial(visitor.click, "Run this audit"), reading)
    assert "Women in Sales were hired less often" in visitor.text()
    for page in ("Story", "Groups", "People", "Repair", "Report", "Overview"):
        seconds[page] = _timed(visitor, partial(visitor.go, page), reading)
    seconds["Look into it"] = _timed(visitor, partial(visitor.click, "Look into it"), reading)
    return seconds


def first_audit_seconds(reading: float) -> dict[str, float]:
    """Time each first click of an audit of the employer sample, on a new server: the median of three.

    The visitor spends `reading` seconds on each page, in which the server works ahead.
    """
    rounds = []
    for _ in range(3):
        with chromium() as browser, dashboard(log=DEVNULL) as (address, _):
            rounds.append(_first_audit(Visitor(browser, address), reading))
    return {name: median(one[name] for one in rounds) for name in rounds[0]}


def click_seconds(path: Path, question: Question) -> dict[str, float]:
    """The median of three clicks, each from the click until the page is complete."""
    with chromium() as browser, dashboard(log=DEVNULL) as (address, _), tempfile.TemporaryDirectory() as folder:
        (saved := Path(folder) / "question.json").write_text(AuditRequest(question, Settings(), {}, {}).to_json())
        visitor = Visitor(browser, address)
        visitor.upload(path, then=f"{path.name}: ")
        visitor.go("Question")
        visitor.click("Load a saved question")
        visitor.main.locator("input[type=file]").set_input_files(saved)
        visitor.sees("people other than White people")
        visitor.settle()
        for name in PAGES:
            visitor.go(name)
        visitor.page.evaluate(_STOPWATCH)
        rounds = [{f"open {name}": _timed(visitor, partial(visitor.go, name)) for name in PAGES} for _ in range(3)]
        return {name: median(one[name] for one in rounds) for name in rounds[0]}


def memory_after_visitors(visitors: int) -> Iterator[tuple[int, int]]:
    """Each audits a sample, and closes the tab. The memory is read once the server has next swept."""
    with chromium() as browser, dashboard(log=DEVNULL) as (address, server):
        for count in range(1, visitors + 1):
            visitor = Visitor(browser, address)
            visitor.click("Adult census income")
            visitor.sees("What to do next")
            visitor.context.close()
            if count in (2, 10, 25, visitors):
                time.sleep(SWEEP_SECONDS + 5)
                yield count, psutil.Process(server.pid).memory_info().rss
