"""Page 1 stands alone, in the user's words, and the report around it is short."""

import io
from itertools import pairwise

import docx
import numpy as np
import pandas as pd
import pytest
from made_up import applicants, audit, audit_of_sample, pdf_pages, sections_of, tables_of, text_of, within_budget

from fairaudit import Audit, read_table
from fairaudit.experiments.samples import SAMPLES
from fairaudit.report.blocks import Callout, Chart
from fairaudit.report.client_documents import ClientDocuments
from fairaudit.report.csv_lists import changes_frame
from fairaudit.report.data_sheet import data_sheet_pdf
from fairaudit.report.render.drawing import figure_as_shapes
from fairaudit.spec.auditor_notes import Notes

REAL = {
    "berkeley_counts": {"sensitive": "Gender", "protected": "Female"},
    "resumes": {"outcome": "call", "favourable": "yes", "sensitive": "ethnicity"},
    "compas": {
        "outcome": "score_text",
        "favourable": "Low",
        "sensitive": ["race", "sex"],
        "context": ["age", "priors_count"],
    },
    "ricci": {"outcome": "Combine", "cutoff": 70, "sensitive": "Race", "reference": "W"},
    "refugee_appeals": {"sensitive": "judge"} | {"favourable": "yes"},
    "hmda_one_lender": {},
    "professors": {"outcome": "salary", "protected": "Female"},
    "county_payroll": {"outcome": "Base_Salary", "context": ["Grade"]},
    "harris_bank": {"outcome": "Bsal", "better": "higher", "sensitive": "Sex"},
    "westvaco": {"outcome": "laid_off"},
}


def hand_in(one):
    return ClientDocuments.from_analysis(one._analysis, Notes())


def check_first_page(one):
    made = hand_in(one)
    first, pages = sections_of(made.documents["report"])["Summary"], pdf_pages(made.file_bytes("report.pdf"))
    within_budget(first)
    tones = {block.tone for block in first if isinstance(block, Callout)}
    assert not {"finding", "clear"} <= tones and "What to do next" in pages[0] and len(pages) <= 4
    return first


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file)
@pytest.mark.slow
def test_page_one_of_each_sample(sample):
    assert any(isinstance(block, Chart) for block in check_first_page(audit_of_sample(sample.file)))


@pytest.mark.parametrize("name", REAL)
@pytest.mark.slow
def test_page_one_of_each_real_table(real_file, name):
    assert check_first_page(Audit(read_table(real_file(f"{name}.csv")), **REAL[name]))


def many_squares(is_pay):
    """Twelve comparisons in twelve units with long names, of which many are findings."""
    rng, size = np.random.default_rng(0), 12_000
    races = ["White", "Black or African American", "Hispanic or Latino", "Asian", "American Indian or Alaska Native"]
    races += ["Native Hawaiian or Other Pacific Islander", "Two or More Races"]
    units = [
        f"{work} {place}"
        for work in ("Customer Operations", "Engineering", "Sales")
        for place in ("North", "South", "East", "West")
    ]
    table = pd.DataFrame({"Race": rng.choice(races, size, p=[0.4, *[0.1] * 6]), "Department": rng.choice(units, size)})
    table["Sex"] = rng.choice(["Female", "Male"], size)
    table["Religion"] = rng.choice(["None", "Catholic", "Muslim", "Jewish", "Hindu"], size, p=[0.4, *[0.15] * 4])
    table["Disability"] = rng.choice(["Yes", "No"], size, p=[0.2, 0.8])
    harm = 1.0 * (table["Sex"] == "Female") + table["Race"].isin(races[1:3]) + (table["Disability"] == "Yes")
    if is_pay:
        table["Salary"] = (120_000 - 11_000 * harm + rng.normal(0, 9_000, size)).round()
        return Audit(
            table, "Salary", sensitive=["Race", "Sex", "Religion", "Disability"], by="Department", scale="units"
        )
    table["Hired"] = np.where(rng.random(size) < 0.75 - 0.2 * harm, "Yes", "No")
    return Audit(table, "Hired", sensitive=["Race", "Sex", "Religion", "Disability"], by="Department")


@pytest.mark.parametrize("is_pay", [False, True])
@pytest.mark.slow
def test_with_twelve_rows_of_squares_page_one_is_one_page_and_no_number_leaves_its_square(is_pay, office, tmp_path):
    made = hand_in(many_squares(is_pay))
    (path := tmp_path / "report.docx").write_bytes(made.file_bytes("report.docx"))
    for content in (made.file_bytes("report.pdf"), office(path, "pdf").read_bytes()):
        assert "It does not prove intent" in pdf_pages(content)[0]
    grid = next(
        block for block in made.documents["report"].chapters[0].blocks if isinstance(block, Chart)
    ).plotly_figure()
    shapes = figure_as_shapes(grid)["shapes"]
    numbers = [(box, text) for box, text in pairwise(shapes) if "size" in text and text["words"]]
    assert len(grid.layout.yaxis.ticktext) == 12 and len(numbers) > 12
    assert all(4.5 <= text["size"] <= box["width"] / (0.55 * len(text["words"])) for box, text in numbers)


@pytest.mark.slow
def test_a_table_of_four_cells_makes_two_pages_and_loses_nothing():
    table = pd.DataFrame({"sex": list("FFMM"), "hired": ["yes", "no"] * 2, "n": [30, 70, 50, 50]})
    made = hand_in(audit(table, count="n"))
    assert len(pdf_pages(made.file_bytes("report.pdf"))) <= 2
    assert tables_of(made.documents["appendix"]).keys() == tables_of(made.documents["whole"]).keys()


@pytest.mark.parametrize(
    ("change", "title"),
    [
        ({}, "Women were hired less often than comparable men"),
        ({"hired": "deny"}, "Women were denied more often than comparable men"),
        ({"sex": "afam"}, "People with afam = F were hired less often than comparable people with afam = M"),
    ],
)
def test_the_usual_names(change, title):
    table = applicants(900, bias=1).rename(columns=change)
    table = table.replace({"yes": "no", "no": "yes"}) if "deny" in table else table
    assert Audit(table, sensitive=table.columns[0])._analysis.conclusion().findings
    assert title in text_of(
        sections_of(hand_in(Audit(table, sensitive=table.columns[0])).documents["report"])["Summary"]
    )


@pytest.mark.slow
def test_labels_reach_sentences_tables_and_charts_and_change_no_figure():
    labels = {"sex=F": "Ladies", "sex=M": "gentlemen", "hired=yes": "taken on", "score": "aptitude"}
    plain, named = (audit(applicants(900, bias=1), labels=some) for some in ({}, labels))
    whole = hand_in(named).documents["whole"]
    assert "Ladies were taken on less often than comparable gentlemen" in text_of(sections_of(whole)["Summary"])
    assert tables_of(whole)["Gaps"]["Category"][0] == "Ladies" and "aptitude" in set(
        tables_of(whole)["Context"]["Variable"]
    )
    charts = [
        block.plotly_figure() for blocks in sections_of(whole).values() for block in blocks if isinstance(block, Chart)
    ]
    assert any("Ladies" in (figure.layout.yaxis.ticktext or ()) for figure in charts)
    assert plain.overview().gap == named.overview().gap


@pytest.mark.slow
def test_the_word_file_has_real_headings_tables_and_pictures_and_withholds_alike(office, tmp_path):
    table = applicants(900, bias=1)
    table.loc[:2, "sex"] = "Tuvalu"
    (path := tmp_path / "report.docx").write_bytes(hand_in(Audit(table, sensitive="sex")).file_bytes("report.docx"))
    file = docx.Document(io.BytesIO(path.read_bytes()))
    assert "Summary" in [one.text for one in file.paragraphs if one.style.name == "Heading 1"]
    assert file.tables[0].cell(1, 0).text == "Women" and len(file.inline_shapes)
    pages = pdf_pages(office(path, "pdf").read_bytes())
    assert "Women were hired less often" in pages[0] and "Tuvalu" not in " ".join(pages)


@pytest.mark.slow
def test_another_trait_is_not_put_down_as_the_auditors_answer():
    table = applicants(900, bias=1).assign(disability=["yes", "no", "no"] * 300)
    context = tables_of(hand_in(Audit(table, sensitive=["sex", "disability"])).documents["whole"])["Context"]
    assert not context["The auditor's answer"].str.contains("lawful").any()


@pytest.mark.slow
def test_a_label_says_what_a_code_means_and_reaches_the_repair():
    table = applicants(1500, bias=1.5)
    table["race"] = table.pop("sex").map({"F": "code 3", "M": "White"}).mask(lambda race: race.index % 5 == 0, "Asian")
    plain, named = (Audit(table, sensitive="race", labels=some) for some in ({}, {"race=code 3": "Black applicants"}))
    assert plain._analysis.unanswered_data_concerns() and not named._analysis.unanswered_data_concerns()
    analysis = named._analysis
    assert "Black applicants" in set(changes_frame(analysis.study, analysis.repair())["finding"])
    assert "code 3" not in pdf_pages(data_sheet_pdf(analysis))[0]
