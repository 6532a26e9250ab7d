"""Every figure that a user is shown survives a recount by the other side's expert."""

import json

import numpy as np
import pandas as pd
import pytest
from employers import HARMS, employer
from expert_on_shapes import ExpertOnShapes
from made_up import FIXTURES
from opposing_expert import TRAITS, Box, Expert, Page
from shown import first_page, opened_page, page_of, summary_of

from fairaudit import Audit, versions
from fairaudit.report.contents import section_blocks
from fairaudit.spec.output_options import Section

pytestmark = pytest.mark.slow
RELEASED = json.loads((FIXTURES / "released" / "first-pages.json").read_text(encoding="utf-8"))
BY_SEX = ("women", "men", "unit", "men in a unit", "period", "stage")


def heard(table, options):
    """An expert who has read page 1 of the audit of every trait."""
    expert, analysis = Expert(table, options["context"], options.get("doubtful", ())), Audit(table, **options)._analysis
    expert.read(first_page(analysis))
    return expert, analysis


def accused(expert):
    """The rows of each side of each finding, with what happened to them."""
    return [(*(list(side.index) for side in expert.sides(one)), one.verb) for one in expert.accused]


@pytest.mark.parametrize("kind", HARMS)
def test_every_page_and_file_survives_a_recount(kind):
    table, options, harmed = employer(kind)
    expert, analysis = heard(table, options)
    if kind not in ("nobody", "doubtful", "spellings"):
        assert [rows for rows, *_ in accused(expert)] == [list(table.index[harmed])]
    findings, summary = analysis.findings(), summary_of(analysis)
    expert.read_records([*summary["findings"], *summary["cells"]])
    grey = [one for one in findings.tested_results if one.unit and not one.gap.is_established]
    for result in (*findings[:2], findings.tested_results[0], *grey[:1]):
        expert.read(opened_page(analysis, result))
    for sex in ("Female", "Male") if kind != "spellings" else ():
        traits = [name for name in TRAITS if name in table]
        expert.read(first_page(Audit(table, **options, sensitive=traits, protected=sex)._analysis))
    assert not expert.objections, "\n".join(expert.objections)
    assert min(expert.checked[check] for check in ("count", "estimate", "one size", "record")) >= 4
    assert bool(expert.checked["answer"]) == (kind == "spellings")
    assert expert.checked["repair"] or kind == "nobody"


@pytest.mark.parametrize("kind", [*BY_SEX, "pay", "doubtful"])
def test_with_the_sexes_swapped_the_same_is_said_of_the_same_people(kind):
    table, options, _ = employer(kind, seed=1)
    swapped = table.replace({"Sex": {"Female": "Male", "Male": "Female"}})
    (plain, one), (other, two) = heard(table, options), heard(swapped, options)
    assert not plain.objections + other.objections
    assert accused(plain) == accused(other)
    sizes = [[found.gap.estimate for found in audit.findings(audit.variables_in_doubt())] for audit in (one, two)]
    assert sizes[0] and sizes[0] == pytest.approx(sizes[1], abs=0.005)


@pytest.mark.parametrize("kind", BY_SEX[:-1])
def test_with_the_outcome_reversed_the_same_is_said_of_the_other_side(kind):
    table, options, _ = employer(kind, seed=2)
    plain, _ = heard(table, options)
    reversed_, _ = heard(table.replace({"Hired": {"Yes": "No", "No": "Yes"}}), options)
    denials = table.assign(Denied=table["Hired"].map({"Yes": "No", "No": "Yes"})).drop(columns="Hired")
    reworded, _ = heard(denials, options | {"outcome": "Denied", "favourable": "No"})
    assert not plain.objections + reversed_.objections + reworded.objections
    ((ours, theirs, _),) = accused(plain)
    assert accused(reversed_) == [(theirs, ours, "were hired")] and accused(reworded) == [(ours, theirs, "were denied")]


@pytest.mark.parametrize("told", RELEASED, ids=lambda told: told["kind"])
def test_the_expert_objects_to_what_the_last_release_said(told):
    table, options, _ = employer(told["kind"])
    expert = Expert(table, options["context"])
    expert.read(Page([Box(*box) for box in told["boxes"]]))
    assert told["fault"] in {objection.partition(":")[0] for objection in expert.objections}


@pytest.mark.parametrize("behind", ["Black", "White"])
def test_a_gap_that_may_be_chance_has_one_size_in_its_sentence_and_its_square(behind):
    ahead = "White" if behind == "Black" else "Black"
    cells = [("White", "Female", 300), ("White", "Male", 300), ("Black", "Female", 150), ("Black", "Male", 150)]
    rates = {behind: 0.40, ahead: 0.475}
    rows = [
        (race, sex, "Yes" if person < size * rates[race] else "No")
        for race, sex, size in cells
        for person in range(size)
    ]
    analysis = Audit(pd.DataFrame(rows, columns=["Race", "Sex", "Hired"]), outcome="Hired", favourable="Yes")._analysis
    (told,) = analysis.conclusion().may_be_chance
    (square,) = (one for one in analysis.findings().tested_results if one.trait == "Race")
    assert told.category == square.category == behind
    assert told.gap.estimate == square.gap.estimate == pytest.approx(-0.075, abs=0.006)


def test_totals_survive_a_recount_of_the_people_that_they_stand_for():
    table, options, harmed = employer("unit")
    keys = [*options["context"], *(name for name in TRAITS if name in table and name != "Age")]
    people = table[[*keys, "Hired"]]
    totals = people["Hired"].eq("Yes").groupby([people[key] for key in keys]).agg(Applicants="size", Hires="sum")
    analysis, expert = (
        Audit(totals.reset_index(), context=options["context"])._analysis,
        Expert(people, options["context"]),
    )
    expert.read(
        page_of(block for part in (Section.SUMMARY, Section.FINDINGS) for block in section_blocks(analysis, part))
    )
    assert not expert.objections and expert.checked["count"] >= 10
    assert [rows for rows, *_ in accused(expert)] == [list(table.index[harmed])]


def of_another_shape(shape):
    """A table with a planted harm, its options, and whom a finding must name."""
    rng = np.random.default_rng(3)
    table = pd.DataFrame(
        {"Department": rng.choice(["Sales", "Works"], 900), "Sex": rng.choice(["Female", "Male"], 900)}
    )
    if shape == "population":
        shares = {"Sales": {"Black": 0.3}, "Works": {"Black": 0.15}}
        table["Race"] = np.where(rng.random(900) < 0.15, "Black", "White")
        return table, {"sensitive": "Race", "population": shares}, "Black people in Sales"
    if shape == "ratings":
        ratings = rng.integers(1, 6, 900)
        table["Rating"] = ratings - ((ratings == 4) & (table["Sex"] == "Male") & (rng.random(900) < 0.8))
        return table, {"outcome": "Rating", "ratings": "higher"}, "Men"
    made = versions(table.iloc[:70, :1], {"Sex": ["Female", "Male"], "Race": ["White", "Black"]})
    made["Score"] = 40 + made["Case"].str[1:].astype(int) - (made["Race"] == "Black") * rng.integers(0, 3, 280)
    return made, {"outcome": "Score", "better": "higher"}, "Black people"


@pytest.mark.parametrize("shape", ["population", "ratings", "versions"])
def test_the_other_shapes_survive_a_recount(shape):
    table, options, harmed = of_another_shape(shape)
    expert = ExpertOnShapes(table, options.get("population"))
    expert.read(page_of(section_blocks(Audit(table, **options)._analysis, Section.SUMMARY)))
    assert not expert.objections, "\n".join(expert.objections)
    assert expert.accused == [harmed] and expert.checked["count"] >= 7
