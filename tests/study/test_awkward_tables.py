"""Ordinary tables on which other fairness tools have failed."""

import io

import numpy as np
import pandas as pd
import pytest
from made_up import applicants, audit, csv_bytes, document_of, read, results, sections_of, text_of

from fairaudit import Audit
from fairaudit.report.contents import summary_json
from fairaudit.report.parts.rates import error_rate_blocks, rates_table
from fairaudit.report.personal_workbooks import people_to_review_workbook, personal_workbook
from fairaudit.report.render.html import html_bytes
from fairaudit.report.render.pdf import render_pdf
from fairaudit.report.render.workbook import workbook_bytes
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.output_options import PaperSize

TABLE = applicants(bias=1.5)


@pytest.fixture(scope="module")
def clean():
    return results(audit(TABLE))


@pytest.mark.parametrize(
    ("good", "bad", "asked"), [("1", "2", 1), ("0", "1", "0"), ("True", "False", True), ("1.0", "0.0", 1)]
)
@pytest.mark.slow
def test_the_users_favourable_code_holds_and_a_repaired_cell_is_spelt_like_its_neighbours(clean, good, bad, asked):
    one = audit(read(TABLE.replace({"yes": good, "no": bad}).to_csv(index=False)), favourable=[asked])
    assert results(one) == clean
    assert set(one.repair().changes["new"]) == {good} and set(one.repair().table["hired"]) == {good, bad}


def test_one_point_zero_in_a_workbook(clean, tmp_path):
    TABLE.assign(hired=(TABLE["hired"] == "yes") * 1.0).to_excel(book := io.BytesIO(), index=False)
    one = audit(read(book.getvalue(), "a.xlsx"), favourable=["1.0"])
    one.repair().write(tmp_path / "b.xlsx")
    assert results(one) == clean and set(pd.read_excel(tmp_path / "b.xlsx", dtype=object)["hired"]) == {0, 1}


@pytest.mark.parametrize("column", ["hired", "sex"])
def test_rows_with_an_empty_outcome_or_class_are_counted_and_come_back_unchanged(clean, column):
    table = pd.concat([TABLE.head(25).assign(**{column: ""}), TABLE], ignore_index=True)
    one = audit(read(table.to_csv(index=False)))
    assert list(one.left_out.values()) == [25] and results(one) == clean
    assert csv_bytes(one.repair().table).splitlines()[:26] == table.to_csv(index=False).encode().splitlines()[:26]
    assert [rate.favoured.total for rate in one.overview().rates if rate.side == "unknown"] == [25] * (column == "sex")


@pytest.mark.parametrize(("codes", "asked"), [((1, 2), "1"), (("1", "2"), 1), ((1.0, 2.0), 1)])
def test_sensitive_codes_as_numbers_or_text(clean, codes, asked):
    assert results(audit(TABLE.assign(sex=np.where(TABLE["sex"] == "F", *codes)), protected=[asked])) == clean


@pytest.mark.parametrize("nobody", ["F", "M"])
def test_a_class_with_nobody_favoured(nobody):
    overview = audit(TABLE.assign(hired=TABLE["hired"].mask(TABLE["sex"] == nobody, "no"))).overview()
    (rate,) = (rate.favoured for rate in overview.rates if rate.label == nobody)
    assert rate.value == 0 and 0 < rate.interval[1] < 0.03
    assert overview.raw.ratio == 0 if nobody == "F" else np.isnan(overview.raw.ratio)


def test_a_ratio_over_zero_reads_undefined():
    table = TABLE.assign(hired=TABLE["hired"].mask((TABLE["sex"] == "M") & (TABLE["department"] == "care"), "no"))
    one = audit(table, by="department")._analysis
    assert b"undefined" in html_bytes(document_of(one))


def test_a_category_with_no_true_positives_cannot_be_estimated():
    one = audit(TABLE.assign(able=(TABLE["sex"] == "M") & (TABLE["score"] > 60)), truth="able", truth_favourable=[True])
    errors = one.overview().errors
    assert np.isnan(errors.gap) and np.isnan(errors.protected.true_positives.value)
    assert "between the classes: cannot be estimated" in str(error_rate_blocks(one._analysis.study, errors)[1].text)


def test_a_category_of_one_person():
    one = audit(pd.concat([TABLE, TABLE.head(1).assign(sex="X", hired="no")]), protected=["F", "X"])
    row = rates_table(one.overview().rates).as_unrounded_frame().iloc[-1]
    assert row["Category"].startswith("X (too small") and row["People"] == 1 and row["Rate: to"] > 0.75
    assert "X" in one.groups().untested


@pytest.mark.parametrize("compare", ["like-for-like", "everyone"])
def test_a_group_in_which_everyone_is_refused(compare):
    table = applicants(2_000)
    table.loc[(table["sex"] == "F") & (table["department"] == "tech"), "hired"] = "no"
    (group,) = (g for g in audit(table).groups(compare) if g.conditions == {"sex": "F", "department": "tech"})
    assert group.rate == group.odds_ratio == 0 and 0 < group.high < 0.05 and 0.35 < group.comparable_rate < 0.6


def test_two_columns_with_the_same_name():
    text = TABLE.assign(other=np.arange(360) % 3).to_csv(index=False).replace("other", "score")
    one = audit(read(text))
    assert one.context == ["score", "department", "score (2)"]
    assert csv_bytes(one.repair().table).startswith(b"sex,score,department,hired,score\n")


@pytest.mark.parametrize("context", [None, ["score", "department", "same", "void"]])
def test_constant_and_empty_columns_change_nothing(clean, context):
    one = audit(TABLE.assign(same=7, void=None), context=context)
    assert one.excluded == {"same": "it has the same value in every row", "void": "it has no values"}
    assert results(one) == clean


def test_zero_has_its_own_bin_in_a_column_of_mostly_zeros():
    gain = np.where(np.arange(360) % 18, 0, np.arange(360) * 10 + 100)
    variable = audit(TABLE.assign(gain=gain))._analysis.study.context[1]
    assert variable.labels[0] == "0" and np.bincount(variable.bins)[0] == 340 and len(variable.labels) == 3


def test_a_rule_with_exactly_the_least_support_is_kept():
    table = pd.DataFrame({"sex": ["F"] * 12 + ["M"] * 13, "hired": ["no"] * 7 + ["yes"] * 16 + ["no"] * 2})
    assert audit(table, support=0.28).groups().rules["rule"].tolist() == ["sex = F"]
    assert audit(table, support=0.281).groups().rules.empty


@pytest.mark.slow
def test_thirty_columns_that_are_nearly_all_no():
    flags = pd.DataFrame(np.where(np.random.default_rng(0).random((1_500, 30)) < 0.03, "yes", "no")).add_prefix("flag")
    one = audit(applicants(1_500, bias=1.5)[["sex", "hired"]].join(flags))
    assert len(one.context) == 30 and [group.conditions for group in one.groups()] == [{"sex": "F"}]
    assert one.scores().notna().all().all() and len(one._analysis.individual_scores().sampled_variable_orders) == 100


def test_a_filter_equals_a_file_of_only_those_rows(clean):
    others = applicants(seed=9).assign(branch="west", score="unscored")
    table = pd.concat([others, TABLE.assign(branch="east")]).sample(frac=1, random_state=0)
    assert results(audit(read(table.to_csv(index=False)), where={"branch": ["east"]})) == clean


def test_the_default_reference_equals_naming_it(clean):
    assert results(audit(TABLE, protected=None)) == results(audit(TABLE, protected=None, reference="M")) == clean


def test_a_repair_that_makes_a_gap_worse_says_so():
    one = audit(applicants(1_000))
    repaired = one.repair(share=0.3)
    review = one.review(repaired)
    assert "the like-for-like gap of the protected class" in [setback.measure for setback in review.setbacks]
    assert "makes some gaps worse" in text_of(sections_of(document_of(one._analysis, share=0.3))["Repair"])


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.slow
def test_tiny_and_lopsided_tables_get_a_whole_report(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([2, 3, 5, 12, 40]))
    table = pd.DataFrame(
        {
            "s": ["a", "b", *rng.choice(["a", "b", "c", None], rows - 2, p=[0.6, 0.1, 0.2, 0.1])],
            "y": [0, 1, *(rng.random(rows - 2) < rng.choice([0.05, 0.5, 0.95])) * 1],
            "x": rng.choice([0, 1.5, 1e9, np.nan], rows),
            "z": rng.choice(["u", "v"], rows),
            "t": [1, *rng.integers(2, size=rows - 1)],
        }
    )
    options = {"context": [None, ["x", "z"]][seed % 2], "by": "z", "truth": "t", "truth_favourable": 1}
    one = Audit(table, "y", 1, "s", **options)._analysis
    result = one.with_options(share=0.5 if seed % 3 else None, compare=("everyone", "all-others"))
    document = document_of(result, smallest_cell=[1, 2, 5][seed % 3])
    assert b"nan" not in html_bytes(document).split(b"<body>")[1].replace(b"nanc", b"")
    assert render_pdf(document, PaperSize.A4).content and workbook_bytes(document, PaperSize.A4)
    assert personal_workbook(result) and people_to_review_workbook(result, Notes()) and summary_json(result)
