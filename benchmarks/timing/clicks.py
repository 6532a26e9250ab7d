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

from fairaudit.dashboard.visit import SWEEP_SECONDS
from fairaudit.spec.question import Question
from fairaudit.spec.request import Request
from fairaudit.spec.settings import Settings

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))
from browser import Visitor, chromium, dashboard

PAGES = ("Data", "Question", "Overview", "Groups", "People", "Repair", "Report")
# Notes the moment at which the page's script last came to rest.
_STOPWATCH = """new MutationObserver(changes => {
    if (changes.at(-1).target.dataset.testScriptState === "notRunning") window.rested = Date.now();
}).observe(document.body, {subtree: true, attributeFilter: ["data-test-script-state"]});
document.addEventListener("click", () => { window.clicked = Date.now() }, true)"""


def click_seconds(path: Path, question: Question) -> dict[str, float]:
    """The median of three clicks, each from the click until the page is complete."""
    with chromium() as browser, dashboard(log=DEVNULL) as (address, _), tempfile.TemporaryDirectory() as folder:
        (saved := Path(folder) / "question.json").write_text(Request(question, Settings(), {}, {}).to_json())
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

        def timed(click: Callable[[], None]) -> float:
            time.sleep(1)
            click()
            return float(visitor.page.evaluate("(window.rested - window.clicked) / 1000"))

        rounds = [{f"open {name}": timed(partial(visitor.go, name)) for name in PAGES} for _ in range(3)]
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
