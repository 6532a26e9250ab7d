"""Each of the other shapes of table, from an empty start to its report."""

import io
import os
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from attacker import contents

pytestmark = pytest.mark.slow


@pytest.fixture
def visitor(visit):
    return visit()


def look(visitor, name):
    if folder := os.environ.get("SHOTS"):
        visitor.screenshot(Path(folder) / f"{name}.png")


def asked(visitor, table, folder, name="table.csv"):
    table.to_csv(folder / name, index=False)
    visitor.upload(folder / name, f"{name}: ")
    visitor.go("Question")


def run(visitor, then):
    visitor.click("Run this audit")
    visitor.sees(then)
    visitor.settle()


def menu(visitor):
    return visitor.page.get_by_test_id("stSidebarNav").inner_text()


def report(visitor, folder):
    visitor.go("Report")
    with zipfile.ZipFile(visitor.download("All to hand in (ZIP)", folder)) as archive:
        return " ".join(contents(Path(archive.extract("report.pdf", folder)))[0].split())


def test_four_numbers_are_pasted_and_give_an_answer_and_a_report(visitor, tmp_path):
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
    look(visitor, "typed")
    visitor.click("Audit these totals")
    visitor.sees("45 of these 160 were selected (28%), against 108 of 240 men (45%)")
    visitor.settle()
    look(visitor, "typed-overview")
    assert "Repair" not in menu(visitor) and "People" not in menu(visitor)
    assert "That is 27 fewer" in report(visitor, tmp_path)


def test_totals_are_recognised_and_can_be_taken_as_people_and_back(visitor, tmp_path):
    counts = {"Applicants": [400, 420, 300, 310], "Hires": [60, 130, 90, 95]}
    asked(visitor, pd.DataFrame({"Job": ["Driver"] * 2 + ["Clerk"] * 2, "Sex": ["F", "M"] * 2} | counts), tmp_path)
    assert "its totals" in visitor.shows("Each row of the table is") and "Applicants" in visitor.shows("Out of")
    look(visitor, "totals")
    visitor.choose("Each row of the table is", "A person, or one decision")
    assert "1,430 people" not in visitor.text()
    visitor.choose("Each row of the table is", "A group, with its totals")
    run(visitor, "60 of these 400 were hired")
    visitor.page.reload()
    visitor.sees("60 of these 400 were hired")


def test_a_jury_list_is_set_against_the_shares_that_are_typed_or_uploaded(visitor, tmp_path):
    asked(visitor, pd.DataFrame({"Juror": range(870), "Race": ["Hispanic"] * 339 + ["White"] * 531}), tmp_path)
    visitor.choose("Each row of the table is", "Only those who were chosen")
    share = visitor.main.get_by_placeholder("Its share").nth(1)
    share.fill("79.1%")
    share.press("Enter")
    visitor.settle()
    visitor.type("Where the shares are from", "the census of 1970")
    look(visitor, "population")
    run(visitor, "That is 349 fewer, or 29.1 standard deviations")
    look(visitor, "population-overview")
    assert "Groups" not in menu(visitor) and "which are from: the census of 1970" in report(visitor, tmp_path)
    look(visitor, "population-report")
    visitor.go("Question")
    visitor.click("Or upload the shares")
    (tmp_path / "shares.csv").write_text("Race,Share\nHispanic,40%\nWhite,60%\n")
    visitor.main.locator("input[type=file]").first.set_input_files(tmp_path / "shares.csv")
    visitor.page.wait_for_timeout(2_000)
    visitor.settle()
    run(visitor, "No gap was found")


def test_a_tool_is_tested_on_versions_of_the_users_cases(visitor, tmp_path):
    pd.DataFrame({"Years": np.arange(40) % 9, "Letter": "I am {Sex}."}).to_csv(tmp_path / "cases.csv", index=False)
    visitor.click("Or test a screening tool")
    visitor.main.locator("input[type=file]").nth(1).set_input_files(tmp_path / "cases.csv")
    visitor.sees("There are 80 versions")
    visitor.settle()
    look(visitor, "tool")
    made = pd.read_csv(io.BytesIO(visitor.download("The versions (CSV)", tmp_path).read_bytes()))
    passes = made["Years"] - 3 * made["Letter"].str.contains("Female") >= 3
    asked(visitor, made.assign(Shortlisted=np.where(passes, "yes", "no")), tmp_path)
    visitor.choose("Look at the outcome", "Shortlisted")
    look(visitor, "versions")
    run(visitor, "it changed in 13 of 40 cases")
    look(visitor, "versions-overview")
    assert "Women were shortlisted less often than men in the same case" in report(visitor, tmp_path)


def test_ratings_are_asked_which_way_and_shown_one_by_one(visitor, tmp_path):
    ratings = np.r_[np.repeat([2, 3, 4, 5], [30, 150, 115, 5]), np.repeat([2, 3, 4, 5], [30, 150, 70, 50])]
    asked(visitor, pd.DataFrame({"Sex": np.repeat(["Female", "Male"], 300), "Rating": ratings}), tmp_path)
    visitor.choose("Look at the outcome", "Rating")
    visitor.choose("Better for the person", "Higher")
    look(visitor, "ratings")
    run(visitor, "5 of these 300 had 5 for Rating")
    look(visitor, "ratings-overview")
    visitor.go("Groups")
    visitor.go("People")
    assert "50 of 300 men" in report(visitor, tmp_path)


def test_a_wait_is_offered_a_fixed_time_and_averages_get_no_test(visitor, tmp_path):
    rng, is_woman = np.random.default_rng(0), np.arange(600) % 2 == 0
    served, wait = rng.uniform(0, 96, 600), rng.exponential(np.where(is_woman, 70, 30))
    table = pd.DataFrame({"Sex": np.where(is_woman, "Female", "Male"), "Months of service": served.round(1)})
    asked(visitor, table.assign(**{"Months to promotion": np.where(wait < served, wait.round(1), np.nan)}), tmp_path)
    visitor.choose("Look at the outcome", "Months to promotion")
    visitor.sees("a blank is not 0")
    visitor.click("Do this")
    look(visitor, "wait")
    run(visitor, "Women were promoted within")
    visitor.go("Data")
    means = {
        "Job": ["A", "A", "B", "B"],
        "Sex": ["F", "M"] * 2,
        "Headcount": [20, 30, 40, 9],
        "Mean pay": [4100, 4000, 5000, 5300],
    }
    asked(visitor, pd.DataFrame(means), tmp_path, "means.csv")
    run(visitor, "This is no clean bill")
    look(visitor, "means-overview")
