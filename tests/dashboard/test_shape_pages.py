"""Each of the other shapes of table, from an empty start to its report."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from attacker import contents

pytestmark = pytest.mark.slow


@pytest.fixture
def visitor(session):
    return session()


def asked(visitor, table, folder, name="table.csv"):
    table.to_csv(folder / name, index=False)
    visitor.upload(folder / name, f"{name}: ")
    visitor.go("Question")


def run(visitor, then):
    visitor.click("Run this audit")
    visitor.sees(then)


def report(visitor, folder):
    visitor.go("Report")
    with zipfile.ZipFile(visitor.download("All to hand in (ZIP)", folder)) as archive:
        return " ".join(contents(Path(archive.extract("report.pdf", folder)))[0].split())


def test_totals_are_recognised_and_can_be_taken_as_people_and_back(visitor, tmp_path):
    counts = {"Applicants": [400, 420, 300, 310], "Hires": [60, 130, 90, 95]}
    asked(visitor, pd.DataFrame({"Job": ["Driver"] * 2 + ["Clerk"] * 2, "Sex": ["F", "M"] * 2} | counts), tmp_path)
    assert "its totals" in visitor.shows("Each row of the table is") and "Applicants" in visitor.shows("Out of")
    visitor.choose("Each row of the table is", "A person, or one decision")
    assert "1,430 people" not in visitor.text()
    visitor.choose("Each row of the table is", "A group, with its totals")
    run(visitor, "60 of these 400 were hired")
    visitor.reload()
    visitor.sees("60 of these 400 were hired")


def test_a_jury_list_is_set_against_the_shares_that_are_typed_or_uploaded(visitor, tmp_path):
    asked(visitor, pd.DataFrame({"Juror": range(870), "Race": ["Hispanic"] * 339 + ["White"] * 531}), tmp_path)
    visitor.choose("Each row of the table is", "Only those who were chosen")
    visitor.type("Share", "79.1%", at=1)
    visitor.type("Where the shares are from", "the census of 1970")
    run(visitor, "That is 349 fewer, or 29.1 standard deviations")
    assert "Groups" not in visitor.menu() and "which are from: the census of 1970" in report(visitor, tmp_path)
    visitor.go("Question")
    visitor.click("Or upload the shares")
    (tmp_path / "shares.csv").write_text("Race,Share\nHispanic,40%\nWhite,60%\n")
    visitor.upload(tmp_path / "shares.csv", then="Run this audit")
    run(visitor, "No gap was found")


def test_a_tool_is_tested_on_versions_of_the_users_cases(visitor, tmp_path):
    pd.DataFrame({"Years": np.arange(40) % 9, "Letter": "I am {Sex}."}).to_csv(tmp_path / "cases.csv", index=False)
    visitor.click("Or test a screening tool")
    visitor.upload(tmp_path / "cases.csv", then="There are 80 versions", at=1)
    made = pd.read_csv(io.BytesIO(visitor.download("The versions (CSV)", tmp_path).read_bytes()))
    passes = made["Years"] - 3 * made["Letter"].str.contains("Female") >= 3
    asked(visitor, made.assign(Shortlisted=np.where(passes, "yes", "no")), tmp_path)
    visitor.choose("Look at the outcome", "Shortlisted")
    run(visitor, "it changed in 13 of 40 cases")
    assert "Women were shortlisted less often than men in the same case" in report(visitor, tmp_path)


def test_ratings_are_asked_which_way_and_shown_one_by_one(visitor, tmp_path):
    ratings = np.r_[np.repeat([2, 3, 4, 5], [30, 150, 115, 5]), np.repeat([2, 3, 4, 5], [30, 150, 70, 50])]
    asked(visitor, pd.DataFrame({"Sex": np.repeat(["Female", "Male"], 300), "Rating": ratings}), tmp_path)
    visitor.choose("Look at the outcome", "Rating")
    visitor.choose("Better for the person", "Higher")
    run(visitor, "5 of these 300 had 5 for Rating")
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
