"""What only a real browser can show: a few whole journeys, escaping, downloads, and visitors side by side."""

import subprocess
import sys

import pandas as pd
import pytest
from browser import ROOT, Visitor, dashboard
from made_up import applicants, pdf_pages
from playwright.sync_api import expect

from fairaudit import Audit
from fairaudit.experiments.samples import SAMPLES
from fairaudit.report.text.phrases import SCORE_NAMES

pytestmark = pytest.mark.slow

PAGES = ("Question", "Overview", "Story", "Groups", "People", "Repair", "Report")


def ask(visitor, path, table=None):
    if table is not None:
        table.to_csv(path, index=False)
    visitor.upload(path, then=f"{path.name}: ")
    visitor.go("Question")


def confirm(visitor):
    visitor.click("Run this audit")
    visitor.sees("What to do next")
    visitor.settle()


def open_report(browser, path):
    context = browser.new_context(offline=True)
    page = context.new_page()
    page.goto(path.as_uri())
    assert page.locator("figure .main-svg").count() >= page.locator("figure").count() >= 6
    return page


def test_a_bookmark_gets_the_navigation_and_says_what_to_do_first(visit):
    visitor = visit("/Groups")  # the first request after the start
    visitor.sees("First open a table")
    expect(visitor.page.get_by_test_id("stSidebarNav").get_by_role("link")).to_contain_text(["Data", *PAGES, "Lab"])
    assert visitor.page.get_by_text("Deploy").count() == 0


def test_users_text_stays_text_on_every_page(visit, browser, tmp_path):
    name, value = "**sex** <i>x</i> :red[a] $b$", "![p](/leak.png) <img src=/leak.png> :smile:"
    table = applicants(bias=2).rename(columns={"sex": name, "score": "<b>s</b>"}).replace({"F": value, "care": "=1+1"})
    visitor = visit()
    ask(visitor, tmp_path / "a.csv", table)
    visitor.choose("against", "M")
    confirm(visitor)
    assert "<img src=/leak.png>" in " ".join(visitor.main.locator(".ytick").all_text_contents()).replace(
        "<imgsrc", "<img src"
    )
    for page in PAGES:
        visitor.go(page)
        if page not in ("People", "Repair"):
            visitor.sees(f"{name} = {value}")
        assert visitor.main.locator("i, img[src*=leak]").count() == 0
    report = open_report(browser, visitor.download("Report (HTML)", tmp_path))
    assert f"{name} = {value}" in report.inner_text("body") and report.locator("i, img").count() == 0
    assert any(text.startswith("<b>s</b>") for text in report.locator(".ytick").all_text_contents())
    assert not any("leak" in url for url in visitor.requests)


def test_two_repairs_of_a_large_file_are_two_downloads(visit, tmp_path):
    table = applicants(bias=1.5).assign(remark="x" * 4_000)
    visitor = visit()
    ask(visitor, tmp_path / "a.csv", table)
    confirm(visitor)
    visitor.go("Repair")
    visitor.click("Choose another repair")
    for score in ("D", "delta"):
        visitor.choose("Worst first, by the score", SCORE_NAMES[score])
        repaired = pd.read_csv(visitor.download("Repaired CSV", tmp_path))
        pd.testing.assert_frame_equal(repaired, Audit(table, "hired").repair(score=score).table)


def test_five_visitors_at_once_get_their_own_numbers(visit, tmp_path):
    tables = [applicants(1_000, bias=1 + 0.3 * i, seed=i).replace("care", f"private{i}") for i in range(5)]
    audits = [Audit(table, "hired") for table in tables]
    visitors = [visit() for _ in tables]
    for i, visitor in enumerate(visitors):
        (tmp_path / str(i)).mkdir()
        ask(visitor, tmp_path / str(i) / "same-name.csv", tables[i])
    for visitor in visitors:
        visitor.click("Run this audit", wait=False)
    for i, visitor in enumerate(visitors):
        visitor.sees(str(audits[i].findings()[0]).splitlines()[2].strip())  # its estimate and interval
    for visitor in visitors:
        visitor.go("Repair", wait=False)
    for i, visitor in enumerate(visitors):
        repaired = pd.read_csv(visitor.download("Repaired CSV", tmp_path / str(i)))
        pd.testing.assert_frame_equal(repaired, audits[i].repair().table)


def test_the_wheel_serves_every_page_outside_the_checkout_and_no_visitor_waits_for_a_compiler(
    browser, tmp_path, monkeypatch
):
    monkeypatch.setenv("NUMBA_OPT", "0")  # it then compiles sooner
    install = ["pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--target", str(tmp_path), str(ROOT)]
    subprocess.run([sys.executable, "-m", *install], check=True)
    where = [sys.executable, "-c", "from fairaudit.core.paths import APP_FOLDER; print(APP_FOLDER)"]
    assert subprocess.check_output(where, cwd=tmp_path, text=True).strip() == str(tmp_path / "fairaudit" / "_app")
    for sample in SAMPLES:
        assert (tmp_path / "fairaudit/_app/sample_data" / sample.file).read_bytes() == sample.path.read_bytes()
    with dashboard(folder=tmp_path) as (installed, _):
        compiled = set(tmp_path.rglob("*.nbc"))
        visitor = Visitor(browser, installed)
        assert visitor.page.get_by_text("Deploy").count() == 0  # so its settings came along
        visitor.click("Berkeley admissions, 1973")
        visitor.sees("What to do next")
        for page in (*PAGES, "Lab"):
            visitor.go(page)
            assert "First " not in visitor.text()
        assert set(tmp_path.rglob("*.nbc")) == compiled != set()


def test_a_finding_and_a_square_open_their_comparison_and_there_is_a_way_back(visit):
    visitor = visit()
    visitor.click("A whole employer")
    visitor.sees("Women in Sales were hired less often")
    visitor.main.get_by_role("button", name="Look into it").last.click()
    visitor.sees("This is one comparison")
    visitor.go("Groups")
    visitor.reload()
    visitor.sees("women in Sales against men")
    visitor.click("Back to all findings")
    visitor.main.locator(".scatterlayer .point").first.click(force=True)
    visitor.sees("people with a disability against people without a disability")


def test_three_clicks_lead_to_a_finding_in_the_users_own_words(visit, tmp_path):
    visitor = visit()
    visitor.page.set_viewport_size({"width": 1366, "height": 768})
    applicants(900, bias=1.5).to_csv(tmp_path / "a.csv", index=False)
    visitor.upload(tmp_path / "a.csv", then="900 rows")
    visitor.click("Next: ask the question")
    for element in (
        visitor.main.get_by_role("button", name="Run this audit"),
        visitor.main.get_by_text("alike in").last,
    ):
        expect(element).to_be_in_viewport()
    confirm(visitor)
    visitor.sees("Women were hired less often than comparable men")
    visitor.click("Use your own words")
    (field := visitor.page.get_by_placeholder("women", exact=True)).fill("ladies")
    field.press("Enter")
    visitor.sees("Ladies were hired less often")
    visitor.reload()
    visitor.go("Report")
    assert "Ladies were hired" in pdf_pages(visitor.download("Report (PDF)", tmp_path).read_bytes())[0]


def test_the_story_fits_a_projector_and_the_pages_open_with_a_picture(visit):
    visitor = visit()
    visitor.page.set_viewport_size({"width": 1280, "height": 720})
    picture = visitor.main.get_by_test_id("stPlotlyChart").first
    visitor.click("Berkeley admissions, 1973")
    expect(picture).to_be_in_viewport(ratio=1)
    visitor.click("Tell me the story")
    steps = ("30% against 45%", "93% of women", "worst gap is in “E”", "No gap was found")
    for told, key in zip(steps, ("ArrowRight", "PageDown", "ArrowRight", "PageUp"), strict=True):
        visitor.sees(told)
        visitor.settle()
        expect(picture).to_be_in_viewport(ratio=0.95)
        visitor.page.keyboard.press(key)
    visitor.sees("worst gap is in “E”")
    for page in ("Groups", "People"):
        visitor.go(page)
        expect(picture).to_be_in_viewport(ratio=1)
    assert visitor.page.get_by_test_id("stMainBlockContainer").evaluate("page => page.scrollHeight") < 3 * 900


def test_four_numbers_are_pasted_and_give_an_answer_and_a_report(visit, tmp_path):
    visitor = visit()
    visitor.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visitor.click("Or type a few totals")
    visitor.page.evaluate("navigator.clipboard.writeText('Women\\t160\\t45\\nMen\\t240\\t108')")
    grid = visitor.main.get_by_test_id("stDataFrame").first
    grid.scroll_into_view_if_needed()
    visitor.page.wait_for_timeout(1_000)
    grid.click(position={"x": 120, "y": 52})
    visitor.page.wait_for_timeout(300)
    visitor.page.keyboard.press("Control+V")
    visitor.settle()
    visitor.click("Audit these totals")
    visitor.sees("45 of these 160 were selected (28%), against 108 of 240 men (45%)")
    visitor.settle()
    menu = visitor.page.get_by_test_id("stSidebarNav").inner_text()
    assert "Repair" not in menu and "People" not in menu
    visitor.go("Report")
    assert "That is 27 fewer" in " ".join(pdf_pages(visitor.download("Report (PDF)", tmp_path).read_bytes()))
