"""Tables so plain that page 1 can be worked out by hand."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from made_up import applicants, audit, csv_bytes, handed_in, read, sections_of, text_of
from shown import first_page

from fairaudit import Audit, read_table
from fairaudit.engine.analysis import Analysis
from fairaudit.experiments import hiring
from fairaudit.experiments.samples import SAMPLES
from fairaudit.report.contents import first_page_callouts, summary_json
from fairaudit.report.notes import storage_key_for_notes
from fairaudit.report.personal_workbooks import people_to_review_workbook
from fairaudit.spec.auditor_notes import Notes

pytestmark = pytest.mark.slow


def people(columns, *lines):
    """Each line has some values, and then how many were hired and how many were not."""
    rows = [[*values, hired] for *values, yes, no in lines for hired in ["No"] * no + ["Yes"] * yes]
    return pd.DataFrame(rows, columns=[*columns, "Hired"])


def said(one):
    return text_of(first_page_callouts(one._analysis))


def found(one):
    return [(finding.category, finding.unit, round(finding.gap.missing)) for finding in one.findings()]


def test_with_no_context_all_is_a_plain_count():
    one = Audit(people(["Sex"], ("Female", 28, 20), ("Male", 42, 6)))
    assert "28 of these 48 were hired (58%), against 42 of 48 men (88%)" in said(one)
    assert "At the rate of men, about 42 would have been (88%). That is 14 fewer" in said(one)
    assert one.repair().changed == 14


@pytest.mark.parametrize(("women", "men"), [(9, 991), (5, 25)])
def test_a_few_who_all_lost_are_a_finding_and_are_not_taken_for_titles(women, men):
    one = Audit(read(csv_bytes(people(["Sex"], ("Female", 0, women), ("Male", men, 0)))))
    assert found(one) == [("Female", None, women)]
    assert f"0 of these {women} were hired (0%), against {men} of {men} men (100%)" in said(one)


def test_half_the_pay_is_told_and_not_doubted():
    one = Audit(
        pd.DataFrame({"Sex": ["F", "M"] * 5, "Salary": np.tile([1, 2], 5) * np.repeat(range(300, 305), 2) * 99})
    )
    assert not one.concerns and one.findings()[0].gap.estimate == pytest.approx(-0.5)


def test_the_young_are_named_if_they_all_lost_and_not_if_the_oldest_lost_too():
    ages = pd.DataFrame({"Age": [*range(30, 38), *range(41, 63)]})
    ages["Hired"] = np.where(ages["Age"] < 40, "No", "Yes")
    assert found(Audit(ages, law="GB")) == [("under 40", None, 8)]
    assert [(one.category, one.gap.size) for one in Audit(ages).findings().remarks] == [("under 40", 8)]
    ages = pd.DataFrame({"Age": [36, 37, 38, *range(40, 77)]})
    first = Audit(ages.assign(Hired=np.where(ages["Age"].between(40, 61), "Yes", "No"))).findings()[0]
    assert first.category.endswith("and over") and round(first.gap.size * (1 - first.gap.rate)) == 15


def test_one_category_among_forty_is_tested():
    lines = [
        (f"N{number}", 0 if number == 33 else 63 + 7 * (number < 30), 30 - 3 * (number >= 30)) for number in range(40)
    ]
    (finding,) = Audit(people(["Nationality"], *lines), sensitive="Nationality").findings()
    assert (finding.category, finding.gap.rate, finding.gap.comparable_rate) == ("N33", 0, pytest.approx(0.7))


def test_the_same_people_are_told_of_once():
    others = [(sex, unit, 100, 0) for sex in ("Female", "Male") for unit in ("Legal", "Finance", "Support")]
    table = people(["Sex", "Department"], ("Female", "Sales", 60, 40), ("Male", "Sales", 100, 0), *others)
    assert found(Audit(table)) == [("Female", "Sales", 40)]


def test_at_berkeley_nobody_says_that_men_were_admitted_less_often():
    berkeley = next(sample for sample in SAMPLES if sample.file == "berkeley.csv")
    told = said(Audit(read_table(berkeley.path), "Admit", "Admitted"))
    assert "women were admitted less often than men: 30% against 45%" in told.lower()
    assert "Men were admitted less" not in told


def test_alpha_reaches_a_named_verdict_and_every_file_agrees():
    table = people(["Sex"], ("Female", 43, 57), ("Male", 59, 41))  # p is about 0.025
    for alpha, is_finding in ((0.05, True), (0.01, False)):
        one = Audit(table, protected="Female", alpha=alpha)
        summary = json.loads(summary_json(one._analysis))
        assert len(one.findings()) == len(summary["findings"]) == is_finding
        assert summary["verdict"] == ("finding" if is_finding else "inconclusive")
        assert ("may be chance" in said(one)) != is_finding


def test_a_trait_that_no_class_names_is_audited_too():
    lines = [(sex, race, 70 - 30 * (sex == "Female"), 30) for sex in ("Female", "Male") for race in ("Black", "White")]
    one = Audit(people(["Sex", "Race"], *lines, *lines, *lines), sensitive=["Race", "Sex"], reference="White")
    assert [finding.category for finding in one.findings()] == ["Female"]


def test_two_traits_with_the_same_values_are_told_apart():
    races = ("Black", "White")
    lines = [(own, other, 150 - 80 * (other == "Black"), 100) for own in races for other in races]
    table = people(["Own race", "Panel race"], *lines)
    page = first_page(Audit(table, sensitive=["Own race", "Panel race"])._analysis)
    assert len({row for row, *_ in page.squares}) == 2
    assert next(box.title for box in page.boxes if box.accuses).startswith("People with Panel race = Black were")


def test_the_most_context_leaves_room_for_three_traits():
    rng, table = np.random.default_rng(0), applicants(400)[["sex", "hired"]]
    table = table.assign(race=rng.choice(["Black", "White"], 400), disability=rng.choice(["yes", "no"], 400))
    table = pd.concat([table, pd.DataFrame(rng.integers(2, size=(400, 49))).add_prefix("q")], axis=1)
    cells = Audit(table, "hired", "yes").findings().cells
    assert set(zip(cells["trait"], cells["category"], strict=True)) == {
        ("sex", "F"),
        ("race", "Black"),
        ("disability", "yes"),
    }


def test_page_one_plans_the_raises_that_a_budget_allows():
    table = applicants(400)[["sex", "department"]]
    table["salary"] = np.round(np.random.default_rng(0).normal(50_000 - 4_000 * (table["sex"] == "F"), 3_000))
    analysis = audit(table, outcome="salary", favourable=None)._analysis.with_options(budget=100_000)
    told = text_of(first_page_callouts(analysis))
    assert f"{analysis.repair().changed} raises" in told and "budget" in told


def test_the_second_finding_has_its_groups_its_people_its_notes_and_its_cases():
    places = [(sex, unit, disabled) for sex in ("Female", "Male") for unit in ("Sales", "Legal") for disabled in "YN"]
    hired = [150 - 70 * (one[2] == "Y") - 50 * (one[:2] == ("Female", "Sales")) for one in places]
    table = people(
        ["Sex", "Department", "Disability"], *((*one, n, 200 - n) for one, n in zip(places, hired, strict=True))
    )
    analysis, notes = Audit(table)._analysis, Notes()
    first, second = analysis.findings()
    notes.comments_on_stage_unit_and_period(storage_key_for_notes(second)).groups[second.label()] = (
        "Ask the head of Sales"
    )
    notes.comments_on_stage_unit_and_period(storage_key_for_notes(second.widened_to_whole_table())).groups[
        second.label()
    ] = "Of the whole firm"
    sections = sections_of(handed_in(analysis, notes)["report"])
    assert all("Of women in Sales against men:" in text_of(sections[name]) for name in ("Groups", "People"))
    told = text_of(sections["Findings"])
    assert "in Sales Ask the head of Sales" in told and "Of the whole firm" in told
    cases = pd.read_excel(io.BytesIO(people_to_review_workbook(analysis, notes)), "Cases")
    assert cases["finding"].value_counts().tolist() == [first.gap.size, second.gap.size] == [800, 400]


def test_those_who_have_nobody_to_be_compared_with_are_not_cleared():
    table = people(
        ["Sex", "Job"], ("Female", "Clerk", 500, 500), ("Male", "Clerk", 500, 500), ("Female", "Cook", 50, 450)
    )
    one = Audit(table, context=["Job"])
    assert one.findings().cells["verdict"][0] == "too little data"
    assert "33% of women have hardly anyone to be compared with" in said(one).replace("of them", "of women")


def test_the_overview_shows_the_groups_that_the_lab_planted():
    made = hiring.generate_hiring_table(hiring.Scenario(3, has_noise=True, groups_overlap=False), 0)
    analysis = Analysis.from_question(made.table, hiring.QUESTION).with_options(compare=["everyone"])
    told = text_of(first_page_callouts(analysis))
    assert "3 groups fared worse than everybody else" in told
    assert all(f"{name} = {value}" in told for group in made.planted_groups for name, value in list(group.items())[1:])
