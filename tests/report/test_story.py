"""The story: every step is short and plain, and its words and figures are recounted from the table."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from made_up import applicants, audit_of_sample

from fairaudit import Audit, versions
from fairaudit.core.paths import APP_FOLDER
from fairaudit.experiments.samples import ADULT, BERKELEY, HIRING, SAMPLES
from fairaudit.report.charts.figures import GREEN, PROTECTED, REFERENCE
from fairaudit.report.charts.pictograms import PALE
from fairaudit.report.parts.groups import groups_headline
from fairaudit.report.story import story_steps_for_analysis


def glossary():
    lines = (APP_FOLDER / "docs/guide.md").read_text("utf-8").partition("## Glossary")[2].splitlines()
    terms = (term for line in lines[4:] if line for term in re.sub(r" \(.*?\)", "", line.split("|")[1]).split(","))
    return [*(term.strip() for term in terms), "rule", "regression", "variable", "boosted"]


def story_of(audit):
    return {str(step.title): step.scene(audit._analysis) for step in story_steps_for_analysis(audit._analysis)}


@cache
def of_sample(file):
    return pd.read_csv(APP_FOLDER / "sample_data" / file), story_of(audit_of_sample(file))


def figures_by_row(scene):
    """How many figures of each colour are drawn in each row, counted from their outlines."""
    rows = {}
    for trace in scene.charts[0].plotly_figure().data:
        heads = np.flatnonzero(np.isnan(trace.y))[::2] - 1
        for row in np.round(np.asarray(trace.y)[heads]).astype(int):
            rows.setdefault(row, {}).setdefault(trace.fillcolor, 0)
            rows[row][trace.fillcolor] += 1
    return [rows[row] for row in sorted(rows)]


def row_of(scene):
    return int(re.search(r"Row ([\d,]+)", str(scene.narration))[1].replace(",", ""))


def check_is_plain(story):
    assert len(story) >= 2 and len(terms := glossary()) > 20
    for scene in story.values():
        words = str(scene.narration)
        assert len(words.split()) <= 50, words
        assert not [term for term in terms if re.search(rf"\b{term}s?\b", words, re.I if len(term) > 2 else 0)], words
        assert scene.charts and all(chart.plotly_figure().data for chart in scene.charts)


@pytest.mark.slow
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda one: one.file)
def test_each_step_has_a_picture_and_at_most_fifty_plain_words(sample):
    check_is_plain(of_sample(sample.file)[1])


def other_shapes():
    rng, made = np.random.default_rng(0), versions(pd.DataFrame({"Years": range(40)}), {"Sex": ["Female", "Male"]})
    people = applicants(300, bias=1.5)
    totals = pd.DataFrame({"Sex": ["Female", "Male"], "Applicants": [160, 240], "Hires": [45, 108]})
    means = pd.DataFrame({"Sex": ["Female", "Male"], "People": [40, 60], "Mean pay": [30_000, 34_000]})
    return {
        "totals": (totals, {"outcome": "Hires", "out_of": "Applicants"}),
        "means": (means, {"outcome": "Mean pay", "count": "People", "better": "higher"}),
        "chosen": (people[["sex"]], {"sensitive": "sex", "population": {"F": 0.7, "M": 0.3}}),
        "versions": (
            made.assign(Score=made["Years"] - (made["Sex"] == "Female")),
            {"outcome": "Score", "better": "higher"},
        ),
        "ratings": (
            people.assign(rating=rng.integers(1, 6, 300)).drop(columns="hired"),
            {"outcome": "rating", "ratings": "higher"},
        ),
        "no context": (people, {"outcome": "hired", "favourable": "yes", "context": []}),
        "ten people": (people.head(10), {"outcome": "hired", "favourable": "yes"}),
        "no counterparts": (
            people.assign(job=people["sex"] + "!"),
            {"outcome": "hired", "favourable": "yes", "sensitive": "sex", "context": "job"},
        ),
    }


@pytest.mark.parametrize("shape", other_shapes())
def test_every_shape_of_table_has_a_story(shape):
    table, options = other_shapes()[shape]
    check_is_plain(story_of(Audit(table, **options)))


def test_berkeleys_crowds_are_those_of_the_table():
    table, story = of_sample(BERKELEY.file)
    admitted = table["Admit"] == "Admitted"
    women, men = (100 * admitted.groupby(table["Gender"]).mean()).round().astype(int)
    assert figures_by_row(story["Two crowds"]) == [
        {PROTECTED: women, PALE: 100 - women},
        {REFERENCE: men, PALE: 100 - men},
    ]
    by_rate = admitted.groupby(table["Dept"]).mean().sort_values(ascending=False)
    shares = pd.crosstab(table["Dept"], table["Gender"], normalize="columns").loc[by_rate.index]
    drawn = np.array([[row[PROTECTED], row[REFERENCE]] for row in figures_by_row(story["Who is where"])])
    assert (drawn.sum(axis=0) == 100).all() and np.abs(drawn - 100 * shares.to_numpy()).max() < 1
    harsh = shares[by_rate < admitted.mean()].sum()
    assert f"hold {harsh['Female']:.0%} of women, and {harsh['Male']:.0%} of men" in str(
        story["Who is where"].narration
    )
    rates = admitted.groupby([table["Dept"], table["Gender"]]).mean().unstack().loc[by_rate.index]
    dots = {trace.name: trace.x[1:] for trace in story["The gap, part by part"].charts[0].plotly_figure().data}
    assert np.allclose([dots["Women"], dots["Men"]], 100 * rates.T, atol=0.5)
    lead, words = rates["Female"] - rates["Male"], str(story["The gap, part by part"].narration)
    for end, dept in (("worst gap", lead.idxmin()), ("best", lead.idxmax())):
        assert f"{end} is in “{dept}”: {rates['Female'][dept]:.0%} against {rates['Male'][dept]:.0%}" in words
    assert "No gap was found between women and comparable men" in str(story["Comparable people"].narration)


@pytest.mark.slow
def test_the_story_accuses_only_as_page_1_does_where_the_overall_gap_could_be_zero():
    audit = audit_of_sample(ADULT.file)
    gap, words = audit.overview().gap, str(of_sample(ADULT.file)[1]["Comparable people"].narration)
    assert gap.low < 0 < gap.high and "no clear harm shows" in words
    assert str(audit.findings()[0]).splitlines()[0] in words and "other than White" not in words


@pytest.mark.slow
def test_thousands_of_rules_narrow_to_the_planted_two_and_the_repair_shows_who_changes():
    table, story = of_sample(HIRING.file)
    tried, overlapping, left = story["The search for groups"].charts[0].plotly_figure().data
    assert len(tried.x) > 2_000 > len(overlapping.x) > len(left.x) == 2
    assert {re.search("Full-time|East", name)[0] for name in left.text} == {"Full-time", "East"}
    before, after = figures_by_row(story["The repair"])
    older = table[table["Age"] != "25 or under"]
    changed = int(re.search(r"([\d,]+) refusals became", str(story["The repair"].narration))[1].replace(",", ""))
    assert before[PROTECTED] == after[PROTECTED] == round(100 * (older["Hired"] == "Y").mean())
    assert abs(after[GREEN] - 100 * changed / len(older)) <= 1
    old, new, _ = figures_by_row(story["What a model learns"])
    assert new[GREEN] > old[PROTECTED] + 20


@pytest.mark.slow
def test_one_persons_matches_are_recounted_fact_by_fact():
    table, story = of_sample(HIRING.file)
    scene = story["One person"]
    person = table.iloc[row_of(scene) - 2]
    assert "is not among those who were hired" in str(scene.narration)
    assert person["Hired"] == "N" and (person["Contract"] == "Full-time" or person["Region"] == "East")
    matches, *labels = table[table["Age"] == "25 or under"], *scene.charts[0].plotly_figure().layout.yaxis.ticktext[1:4]
    for label in labels:
        column = label.split()[1]
        matches = matches[matches[column] == person[column]]
        assert label.replace("<br>", " ") == f"+ {column} {person[column]} ({len(matches):,})"


def harmed_in_departments(losses):
    """Hiring in which a sex loses some points in a department, and experience counts for everybody."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "Sex": rng.choice(["Female", "Male"], 3_000),
            "Department": rng.choice(["Care", "Finance", "Sales"], 3_000),
            "Experience": rng.integers(0, 15, 3_000),
        }
    )
    lost = sum(loss * ((table["Sex"] == sex) & (table["Department"] == unit)) for (sex, unit), loss in losses.items())
    return table.assign(Hired=np.where(rng.random(3_000) < 0.35 + 0.02 * table["Experience"] - lost, "Yes", "No"))


@pytest.mark.slow
def test_the_story_follows_a_finding_into_its_department():
    table = harmed_in_departments({("Female", "Sales"): 0.28})
    story = story_of(Audit(table, "Hired"))
    assert "sorted by Department" in str(story["Who is where"].narration)
    assert "Women in Sales were hired less often" in str(story["Comparable people"].narration)
    person = table.iloc[row_of(story["One person"]) - 2]
    assert list(person[["Sex", "Department", "Hired"]]) == ["Female", "Sales", "No"]
    assert "leans further" in str(story["Every person"].narration)


@pytest.mark.slow
def test_with_opposite_harms_the_story_says_whom_its_count_and_its_picture_cover():
    audit = Audit(harmed_in_departments({("Female", "Sales"): 0.25, ("Male", "Care"): 0.25}), "Hired")
    story = story_of(audit)
    assert len(audit.findings()) == 2
    assert str(audit.findings()[0]).splitlines()[0] in str(story["Comparable people"].narration)
    assert f"{audit.repair().changed} refusals became favourable. That covers everyone" in str(
        story["The repair"].narration
    )
    assert "Taught by the old table" in str(story["What a model learns"].narration)


@pytest.mark.slow
def test_a_layoff_of_a_range_of_ages_is_drawn_as_layoffs_and_shows_what_a_model_learns():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"Age": rng.integers(22, 65, 1_500), "Unit": rng.choice(["Depot", "Office"], 1_500)})
    is_laid_off = rng.random(1_500) < np.where(table["Age"] >= 50, 0.32, 0.1)
    audit = Audit(table.assign(**{"Laid off": np.where(is_laid_off, "Yes", "No")}), "Laid off")
    story, from_age = story_of(audit), int(re.search(r"\d+", audit.findings()[0].category)[0])
    before, after = figures_by_row(story["The repair"])
    assert from_age > 40 and before[PROTECTED] == round(100 * is_laid_off[table["Age"] >= from_age].mean())
    assert after[PROTECTED] + after[GREEN] == before[PROTECTED]
    words, (old, new, younger) = (
        str(story["What a model learns"].narration),
        figures_by_row(story["What a model learns"]),
    )
    assert "only broad ranges of age" in words and f"decides against {old[PROTECTED]}% of people aged 40 or" in words
    assert new.get(GREEN, 0) < old[PROTECTED] > younger.get(REFERENCE, 0)
    assert f"Their gap is reported through the narrower finding about people aged {from_age}" in str(audit)
    check_is_plain(story)


def test_a_group_that_shows_only_without_a_column_is_not_said_to_be_alike_in_it():
    analysis = audit_of_sample(BERKELEY.file)._analysis
    box = groups_headline(analysis.study, analysis.groups(), ["Dept"])
    words = " ".join(map(str, box.lines))
    assert str(box.title).startswith("Without Dept") and "30% against" in words
    assert "alike in Dept" not in words and "No context was taken into account" in words
