"""What is withheld from outsiders cannot be read, nor worked out.

The solver here knows nothing of cells or ledgers. It reads the lines that are printed, and finds their people in the
table by their labels, as a colleague could.
"""

import io
import re
from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import plotly.graph_objects as go
import pytest
from made_up import applicants, audit, document_of, handed_in, pdf_pages, sections_of, tables_of, text_of
from scipy.linalg import null_space

from fairaudit import Audit
from fairaudit.core.messages import UntranslatedText, say
from fairaudit.core.published_cells import RowToPeopleIndex
from fairaudit.engine import disclosure
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.anonymised_audit import audit_without_identifiable_people
from fairaudit.engine.disclosure import statistics_safe_to_publish
from fairaudit.report import contents
from fairaudit.report.blocks import (
    Callout,
    CalloutTone,
    Chart,
    Heading,
    HeadlineFigureTiles,
    Table,
    Text,
    flatten_blocks,
)
from fairaudit.report.client_documents import ClientDocuments
from fairaudit.report.part import ReportPart
from fairaudit.report.render.html import html_bytes
from fairaudit.report.render.pdf import render_pdf
from fairaudit.report.render.workbook import workbook_bytes
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.output_options import PaperSize, Section


def exposes(equations, sizes, smallest=5):
    """By brute force: whether some mix of the equations is over fewer than `smallest` people.

    It is over a set of unknowns exactly where their rows of the null space are linearly dependent.
    """
    columns, atom = np.unique(np.array(equations, float).T, axis=0, return_inverse=True)
    sizes, free = np.bincount(atom, sizes), null_space(columns.T)
    products, small = free @ free.T, np.flatnonzero((sizes > 0) & (sizes < smallest))
    for count in range(1, smallest):
        sets = np.array(list(combinations(small, count)), int).reshape(-1, count)
        sets = sets[sizes[sets].sum(axis=1) < smallest]
        if len(sets) and np.linalg.eigvalsh(products[sets[:, :, None], sets[:, None, :]]).min() < 1e-9:
            return True
    return False


@pytest.mark.parametrize("seed", range(60))
def test_a_figure_is_refused_exactly_where_it_would_expose_somebody(seed):
    rng = np.random.default_rng(seed)
    people_index = RowToPeopleIndex(sizes := rng.choice([1, 1, 2, 3, 4, 9], 14))
    masks = rng.random((14, 14)) < rng.choice([0.3, 0.5, 0.8])
    cells, equations = [people_index.record_rows_behind_statistic(mask) for mask in masks], []
    shown = statistics_safe_to_publish(people_index, [(cell,) for cell in cells], 5)
    for cell, mask in zip(cells, masks, strict=True):
        assert (cell in shown) != exposes([*equations, mask], sizes)
        equations += [mask] * (cell in shown)


@pytest.mark.parametrize(("limit", "value"), [("_MAX_ATOMS", 8), ("_MAX_SEARCH_STEPS", 1), ("_MAX_EQUATIONS", 2)])
def test_past_a_limit_it_errs_towards_withholding(limit, value, monkeypatch):
    monkeypatch.setattr(disclosure, limit, value)
    for rng in map(np.random.default_rng, range(20)):
        people_index, masks = RowToPeopleIndex(rng.choice([1, 1, 2, 3, 4, 9], 14)), rng.random((14, 14)) < 0.6
        cells = [people_index.record_rows_behind_statistic(mask) for mask in masks]
        shown = statistics_safe_to_publish(people_index, [(cell,) for cell in cells], 5)
        assert shown and not exposes(masks[[cell in shown for cell in cells]], people_index.people_per_row)


def firm(seed, months):
    """With lone people in units, categories and sexes; joiners and leavers; and one who moves."""
    rng = np.random.default_rng(seed)
    unit = np.repeat(list("ABCDEF"), [70, 50, 30, *rng.choice([1, 3, 6, 12], 3)])
    size = len(unit)
    people = pd.DataFrame({"id": np.arange(size), "unit": unit, "sex": rng.choice(["Female", "Male"], size)})
    people["grade"] = np.where(rng.random(size) < 0.03, "top", np.where(np.isin(unit, ["A", "D"]), "low", "high"))
    people["race"] = rng.choice(["White", "Black", "Asian"], size, p=[0.6, 0.38, 0.02])
    people.loc[rng.choice(size, rng.integers(3)), "sex"] = "Other"
    harmed = (people["sex"] == "Female") & (unit == "A")
    people["pay"] = (3_000 * np.exp(rng.normal(-0.3 * harmed, 0.05))).round()
    if months:
        table = people.merge(pd.DataFrame({"period": ["Q1", "Q2", "Q3"]}), how="cross")
        table = table[rng.random(len(table)) > rng.choice([0.01, 0.15])].reset_index(drop=True)
        table.loc[0, "unit"] = "B"
    else:
        table = people.assign(period=rng.choice(["Q1", "Q2", "Q3"], size, p=[0.55, 0.4, 0.05]))
    return table.assign(hired=np.where(table["pay"] * rng.uniform(0.9, 1.1, len(table)) > 2_900, "yes", "no"))


def meeting(table, label):
    return np.all(
        [table[name] == value for name, value in (part.split(" = ") for part in label.split(" and "))], axis=0
    )


def as_a_ratio(table, among):
    """What a gap in percent tells: that women's pay, less some multiple of men's, is nought."""
    women, men = (among & (table["sex"] == sex) for sex in ("Female", "Male"))
    return women - men * table["pay"][women].sum() / max(table["pay"][men].sum(), 1)


def published(table, documents, reference):
    """The rows behind every rate, mean and gap of the outcome that is printed."""
    women, other = table["sex"] == "Female", table["sex"].isin(reference)
    if any(isinstance(block, HeadlineFigureTiles) for block in sections_of(documents["report"])["Summary"]):
        yield from (women, other)
    for law, document in documents.items():
        for name, lines in tables_of(document).items():
            for line in lines.to_dict("records"):
                label, *_ = line.values()
                if name in ("Amounts by sex", "Rates by sex", "Sex categories"):
                    yield table["sex"] == label.split(" (")[0]
                elif name == "Race or ethnicity categories":
                    yield table["race"] == label
                elif name == "Intersectional categories":
                    yield table["sex"] + " × " + table["race"] == label
                elif name in ("Breakdown", "Periods"):
                    yield from (
                        (table["unit" if name == "Breakdown" else "period"] == label) & side for side in (women, other)
                    )
                elif name in ("Groups", "Groups by period"):
                    there = meeting(table.assign(sex="Female"), label) & (
                        table["period"] == line.get("Period", table["period"])
                    )
                    yield from (there & women, there & other)
                elif name == "Categories" and {line["All pay"], line["Basic"], line["5% or more"]} != {"withheld"}:
                    yield as_a_ratio(table, table["grade"] == label)
                elif name == "Gaps" and law != "report" and line["Mean gap"] not in ("–", "withheld"):
                    yield as_a_ratio(table, True)


def leaks(seed, smallest):
    table, is_pay, reference = firm(seed, months=seed % 2), seed % 4 < 2, ["Male", "Other"][: 1 + (seed % 3 == 0)]
    reference = [sex for sex in reference if sex in set(table["sex"])]
    question = {"outcome": "pay", "better": "higher"} if is_pay else {"outcome": "hired", "favourable": "yes"}
    laws = {"pay_report": ["GB", "EU"], "worker_category": "grade"} if is_pay else {"local_law_144": True}
    one = Audit(
        table,
        **question,
        sensitive="sex",
        protected="Female",
        reference=reference,
        context=["unit"],
        by="unit",
        id_column="id",
        period="period",
    )
    options = {"smallest_cell": smallest, **laws}
    # A colleague could tell who these few people are.
    if few := audit_without_identifiable_people(one._analysis.with_options(**options)).suppressed_people:
        table = table.drop(index=few.positions)
    documents = handed_in(one._analysis, **options)
    equations = [np.bincount(table["id"], rows) for rows in published(table, documents, reference)]
    assert len(equations) >= 6
    return exposes(equations, np.bincount(table["id"]) > 0)


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.slow
def test_nobody_follows_from_all_that_a_run_hands_in(seed):
    assert not leaks(seed, smallest=5)


@pytest.mark.slow
def test_the_solver_does_find_people_where_nothing_is_withheld():
    assert sum(leaks(seed, smallest=1) for seed in range(4)) >= 3


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_no_passage_of_a_few_follows_from_the_others(seed):
    rng, stages = np.random.default_rng(seed), ["Applied", "Screened", "Offered", "Hired"]
    sex = np.repeat(["F", "M"], [30, 120])
    reached = np.where(sex == "F", rng.choice(4, 150, p=[0.6, 0.27, 0.05, 0.08]), rng.integers(4, size=150))
    table = pd.DataFrame({"sex": sex, "hired": np.array(stages)[reached]})
    document = document_of(audit(table, favourable="Hired", stages=stages)._analysis)
    left = [int(((sex == "F") & (reached >= place)).sum()) for place in range(4)]
    told = [stages.index(name.split(" → ")[0]) for name in tables_of(document)["Stages, rates"]["Passage"]]
    # A line tells how many began a passage and how many ended it. The last number is the outcome's own.
    assert told and not any(0 < left[place] < 5 for start in told for place in (start, start + 1) if place < 3)


def all_text(document):
    sheets = openpyxl.load_workbook(io.BytesIO(workbook_bytes(document, PaperSize.A4)))
    cells = " ".join(str(cell.value) for sheet in sheets for row in sheet for cell in row)
    page = html_bytes(document).decode().split("<body>")[1]
    return " ".join([page, *pdf_pages(render_pdf(document, PaperSize.A4).content), cells])


@pytest.mark.slow
def test_a_category_of_three_is_in_no_table_chart_or_sentence():
    table = applicants(600, bias=1).assign(origin=["A", "A", "B", "C", "C", "D"] * 100)
    table.loc[:2, ["origin", "hired"]] = ["Tuvalu", "no"]
    analysis = audit(table, sensitive="origin", protected=["B", "Tuvalu"], reference="A", by="department")._analysis
    assert "Tuvalu" in all_text(document_of(analysis, smallest_cell=1))
    text = all_text(document_of(analysis))
    assert "3 people are left out" in text and "Tuvalu" not in text and "only 3" not in text


def test_a_class_of_a_few_gets_no_figure_and_no_clean_bill():
    document = document_of(audit(applicants().assign(sex=["F"] * 4 + ["M"] * 356))._analysis)
    assert "no clean bill" in text_of(sections_of(document)["Summary"])
    assert set(tables_of(document)) <= {
        "Rates by sex",
        "File",
        "Rows",
        "Settings",
        "Bins",
        "How it was read",
        "Breakdown",
    }
    assert set(tables_of(document)["Breakdown"]["Protected"]) == {"0"}  # the units that have no woman


@pytest.mark.slow
def test_no_value_of_one_person_is_quoted():
    table = applicants(600).assign(
        salary=lambda t: 30_000 + 37 * t.index, hours=[40, 20] * 300, truth=["good", "bad"] * 300
    )
    table = table.astype({"hours": object})
    table.loc[0, ["salary", "truth", "hours"]], table.loc[1, "salary"] = (187_654, None, "sick leave"), 10**12
    table.loc[2:3, "hired"] = ["no: Okafor was “pregnant”", "Lindqvist left"]
    corrections = {"recode": {"hired": {"Lindqvist left": "no"}}}
    analysis = audit(table, truth="truth", truth_favourable="good", **corrections)._analysis
    assert "Okafor" in all_text(document_of(analysis, smallest_cell=1))
    assert not re.search("Okafor|pregnant|Lindqvist|187,?654|sick leave", all_text(document_of(analysis)))


def test_a_figure_about_a_few_is_withheld_wherever_a_new_part_puts_it(monkeypatch):
    def blocks(analysis, _gap):
        formatter = NumberFormatter.for_people_in(analysis.study.people_behind_statistic(np.arange(2)))
        secret, word = say("{what}:", what=formatter.number(987_654)), UntranslatedText("x")
        drawn = Chart.hidden_or_shown_as_a_whole(
            lambda _: go.Figure(go.Scatter(x=[987_654], y=[1]), {"height": 99}), formatter, word
        )
        table = Table.from_rows(word, [{word: word, UntranslatedText("y"): secret}])
        boxes = [Callout(CalloutTone.NOTE, secret), Callout(CalloutTone.NOTE, word, [secret])]
        return [Heading(secret), Text(secret), HeadlineFigureTiles([(word, word, secret)]), table, drawn, *boxes]

    monkeypatch.setattr(contents, "PARTS", [ReportPart(Section.GAPS, Analysis.gap, blocks)])
    analysis = audit(applicants())._analysis
    assert "987" in all_text(document_of(analysis, smallest_cell=1)) and "987" not in all_text(document_of(analysis))


@pytest.mark.slow
def test_nothing_is_withheld_of_a_table_without_small_cells():
    table = applicants(3_000, bias=1).drop(columns="score").assign(period=["Q1", "Q2"] * 1_500)
    analysis = audit(table, by="department")._analysis
    whole, kept = (document_of(analysis, smallest_cell=size) for size in (1, 5))
    for title, blocks in sections_of(whole).items():
        assert text_of(flatten_blocks(blocks)) in text_of(sections_of(kept)[title]), title
    assert all(tables_of(kept)[name].equals(lines) for name, lines in tables_of(whole).items())


def test_head_counts_are_of_people_and_not_of_their_rows():
    table = firm(1, months=True)
    one = Audit(table, "pay", sensitive="sex", protected="Female", reference="Male", better="higher", context=["unit"])
    documents = handed_in(one._analysis, pay_report="EU")
    women = table.query("sex == 'Female'")["id"].nunique()
    assert f"of {women} women" in text_of(sections_of(documents["pay-gap-eu"])["The data"])
    assert tables_of(documents["report"])["Gaps"]["People"][0] == str(women)


@pytest.mark.slow
def test_a_statutory_pay_table_counts_everybody_and_keeps_every_large_category():
    table = firm(0, False)
    analysis = Audit(table, "pay", sensitive="sex", protected="Female", context=["unit"], by="unit")._analysis
    documents = handed_in(analysis, pay_report="EU", worker_category="unit")
    means, lines = table.groupby("sex")["pay"].mean(), tables_of(documents["pay-gap-eu"])
    assert lines["Gaps"]["Mean gap"][0] == f"{1 - means['Female'] / means['Male']:.1%}"
    categories = tables_of(documents["pay-categories-eu"])["Categories of workers"]
    assert {"A", "B", "C"} <= set(categories.query("`All pay` != 'withheld'")["Category of workers"])


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.slow
def test_no_category_of_thirty_loses_its_line_or_its_ratio(seed):
    rng = np.random.default_rng(seed)
    races = {"White": 400, "Black": 200, "Hispanic": 60, "Asian": 30, "Native": rng.integers(1, 9), "": seed % 4}
    table = pd.DataFrame({"race": np.repeat(list(races), list(races.values()))})
    table["sex"] = rng.choice(["Female", "Male", "Other", ""], len(table), p=[0.49, 0.495, 0.01, 0.005])
    table["unit"] = rng.choice(list("ABCD"), len(table), p=[0.6, 0.3, 0.095, 0.005])
    table["hired"] = np.where(rng.random(len(table)) < 0.5 - 0.2 * (table["race"] == "Black"), "yes", "no")
    analysis = Audit(table, "hired", sensitive=["sex", "race"], by="unit")._analysis
    made = ClientDocuments.from_analysis(analysis.with_options(local_law_144=True), Notes())
    summary, report = tables_of(made.documents["local-law-144"]), tables_of(document_of(analysis))
    lines = pd.concat([*list(summary.values())[1:], report["Rates by sex"], report["Rates by race"]])
    ratios = lines[lines["Impact ratio"].str.fullmatch(r"\d\.\d+")]["Category"].str.replace(r" \(.*", "", regex=True)
    for trait, times in ((table["sex"], 2), (table["race"], 2), (table["sex"] + " × " + table["race"], 1)):
        assert all((ratios == label).sum() == times for label, size in trait.value_counts().items() if size >= 30)
    assert not any("withheld" in str(warning) for warning in made.warnings["local-law-144"])
    for trait, title in (("sex", "Sex categories"), ("race", "Race or ethnicity categories")):  # everybody is told of
        notes = text_of(sections_of(made.documents["local-law-144"])[title])
        apart = list(map(int, re.findall(r"(\d+) p", notes)))
        assert apart[0] == (table[trait] == "").sum()
        assert sum(apart) + summary[title]["Applicants"].astype(int).sum() == len(table)


def test_thin_steps_of_a_histogram_are_merged_and_nobody_is_lost():
    analysis = Audit(firm(0, False), "pay", sensitive="sex", protected="Female", context=[])._analysis
    chart = next(
        block
        for block in sections_of(document_of(analysis))["Overview"]
        if str(getattr(block, "description", "")).endswith("amounts")
    )
    assert [sum(trace.y) for trace in chart.plotly_figure().data] == pytest.approx([100, 100], abs=1)


@pytest.mark.slow
def test_the_gap_and_the_means_together_do_not_give_away_somebody_without_a_counterpart():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"job": ["IT"] * 40 + ["Care"] * 24 + ["Legal"], "sex": ["Female", "Male"] * 32 + ["Female"]})
    table["pay"] = table["job"].map({"IT": 50_000, "Care": 30_000, "Legal": 61_000}) + rng.integers(900, size=65)
    one = Audit(table, "pay", sensitive="sex", protected="Female", reference="Male", context=["job"], by="job")
    made = ClientDocuments.from_analysis(one._analysis.with_options(pay_report="EU", worker_category="job"), Notes())
    women = table["sex"] == "Female"
    assert exposes([women - women.groupby(table["job"]).transform("mean"), women, ~women], np.ones(65))
    told = text_of(sections_of(made.documents["report"])["Summary"])
    assert "The estimated difference is" in told and "women (32)" in told
    assert "The law counts everybody" in str(made.warnings["pay-gap-eu"][0])


@pytest.mark.slow
def test_a_period_of_one_person_is_not_named():
    table = applicants(1_200, bias=1.5).assign(period=["2024-Q1", "2024-Q2"] * 600)
    table.loc[0, "period"] = "2024-Q4"
    analysis = audit(table, period="period")._analysis
    assert "2024-Q4" in all_text(document_of(analysis, smallest_cell=1))
    assert "2024-Q4" not in all_text(document_of(analysis))


@pytest.mark.slow
def test_nothing_tells_where_the_only_woman_with_a_bonus_works():
    table = firm(0, False).query("unit in ['A', 'B', 'C'] and sex != 'Other'").reset_index(drop=True)
    table["bonus"] = np.where(table["sex"] == "Male", 500, 0)
    table.loc[(table["sex"] == "Female").idxmax(), "bonus"] = 700
    analysis = Audit(table, "pay", sensitive="sex", protected="Female", context=["unit"])._analysis
    documents = handed_in(analysis, pay_report="EU", worker_category="unit", variable_pay="bonus")
    tables = tables_of(documents["pay-gap-eu"]) | tables_of(documents["pay-categories-eu"])
    assert set(tables["Categories of workers"]["Variable"]) == {"withheld"} and "Recipients" not in tables
