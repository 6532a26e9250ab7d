"""What is withheld from outsiders cannot be read, nor worked out."""

import io
from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pytest
from made_up import applicants, audit, document_of, pdf_pages

from fairaudit import Audit
from fairaudit.engine.disclosure.cells import withheld_lines
from fairaudit.engine.disclosure.marking import for_outsiders
from fairaudit.methods.raw.rates import UNKNOWN
from fairaudit.report.blocks import Chart, Table, unfolded
from fairaudit.report.render.html import html_bytes
from fairaudit.report.render.pdf import pdf
from fairaudit.report.render.workbook import workbook_bytes
from fairaudit.spec.handover import Paper


def can_be_worked_out(shown, sizes, smallest):
    """By brute force: whether the total of some few people is a sum or difference of the shown totals."""
    held = np.flatnonzero(sizes)
    rows = np.array(shown, float)[:, held]
    small = np.flatnonzero(sizes[held] < smallest)
    for pieces in (list(some) for count in range(1, smallest) for some in combinations(small, count)):
        target = np.isin(np.arange(len(held)), pieces)
        is_known = np.linalg.matrix_rank(np.vstack([rows, target])) == np.linalg.matrix_rank(rows)
        if is_known and sizes[held][pieces].sum() < smallest:
            return True
    return False


@pytest.mark.parametrize("seed", range(25))
def test_no_small_cell_follows_from_the_rates_by_race_by_sex_and_by_both(seed):
    rng = np.random.default_rng(seed)
    cells = pd.MultiIndex.from_product([list("ABCD"), ["F", "M", "X"]], names=["race", "sex"]).to_frame(index=False)
    sizes = np.array([40, 30, *rng.choice([0, 1, 2, 3, 6, 25], 10)])
    table = cells.loc[cells.index.repeat(sizes)].reset_index(drop=True)
    table["y"] = rng.random(len(table)) < 0.5
    result = Audit(table, "y", True, ["race", "sex"], context=[])._analysis.result(None)
    rates = for_outsiders(result, 5).overview.rates
    labels = {"race": cells["race"], "sex": cells["sex"], "race × sex": cells["race"] + " × " + cells["sex"]}
    shown = [labels[rate.column] == rate.label for rate in rates if not rate.withheld and rate.label != UNKNOWN]
    assert not can_be_worked_out([np.ones(12), cells.index == 0, *shown], sizes, 5)
    assert any(rate.withheld for rate in rates) == any(0 < size < 5 for size in sizes) and len(shown) >= 3


@pytest.mark.parametrize("seed", range(50))
def test_no_small_cell_follows_from_a_breakdown_and_its_totals(seed):
    sizes = np.random.default_rng(seed).choice([0, 1, 2, 4, 7, 30], (6, 2))
    sizes[0] += 20
    shown = np.eye(6)[~withheld_lines(sizes, 5)]
    assert not any(can_be_worked_out([np.ones(6), *shown], column, 5) for column in sizes.T)


def with_three(outcomes):
    table = applicants(600, bias=1).assign(origin=["A", "A", "B", "C", "C", "D"] * 100)
    table.loc[:2, ["origin", "hired"]] = [["Rare", outcome] for outcome in outcomes]
    return audit(table, sensitive="origin", protected=None, reference="A", by="department")._analysis.result(None)


def test_a_category_of_three_is_in_no_table_chart_or_sentence_with_its_outcome():
    result = with_three(["no"] * 3)
    assert "only 3 people" in html_bytes(document_of(result, smallest_cell=1)).decode()
    document = document_of(result)
    blocks = [block for section in document.sections.values() for block in unfolded(section)]
    assert not any("Rare" in block.figure.to_json() for block in blocks if isinstance(block, Chart))
    (rates,) = (block.shown() for block in blocks if isinstance(block, Table) and block.name == "Rates by origin")
    assert rates["People"].tolist().count("withheld") == 2
    assert set(rates[rates["People"] == "withheld"].iloc[:, 2:].to_numpy().flat) == {"withheld", ""}
    sheets = openpyxl.load_workbook(io.BytesIO(workbook_bytes(document, Paper.A4)))
    cells = " ".join(str(cell.value) for sheet in sheets for row in sheet for cell in row)
    for text in (html_bytes(document).decode(), " ".join(pdf_pages(pdf(document, Paper.A4).content)), cells):
        assert "withheld" in text and "3 people" not in text and "“Rare” (" not in text


def test_a_class_of_a_few_withholds_the_whole_report():
    table = applicants().assign(sex=["F"] * 4 + ["M"] * 356)
    (blocks,) = document_of(audit(table)._analysis.result(None)).sections.values()
    assert [block.title for block in blocks] == ["The results are withheld"]


def test_a_line_of_the_breakdown_less_a_group_leaves_no_two_people():
    counts = {("Black", "Sales"): (10, 90), ("Asian", "Sales"): (2, 0), ("White", "Sales"): (60, 40)}
    counts |= {(race, dept): (50, 50) for race in ("Black", "Asian", "White") for dept in ("Tech", "Care")}
    rows = [(*key, y, n) for key, both in counts.items() for y, n in zip((1, 0), both, strict=True)]
    table = pd.DataFrame(rows, columns=["race", "dept", "y", "n"])
    result = Audit(table, "y", 1, "race", reference="White", count="n", by="dept")._analysis.result(None)
    marked = for_outsiders(result, 5)
    sizes = [group.size for top in marked.groups for group in (top, *top.within) if not group.withheld]
    sizes += [line.protected.total for line in marked.overview.breakdown.strata if not line.withheld]
    assert sizes and not {100, 102} <= set(sizes)


def test_one_persons_number_or_missing_truth_is_not_given_away():
    table = applicants(600).assign(pay=lambda t: 30_000 + 37 * t.index, truth=["good", "bad"] * 300)
    table.loc[0, ["pay", "truth"]], table.loc[1, "pay"] = (187_654, None), 10**12
    result = audit(table, truth="truth", truth_favourable="good")._analysis.result(None)
    assert b"187654" not in html_bytes(document_of(result))
    lines = for_outsiders(result, 5).overview.errors.categories
    assert [line.withheld for line in lines if line.label == table["sex"][0]] == [True]
