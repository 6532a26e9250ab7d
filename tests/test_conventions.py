"""Tables that mean something other than they first seem to, and values typed in a table's own conventions."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from made_up import applicants, audit, columns_of, read, results

from fairaudit import Audit, InputError, read_table
from fairaudit.cli import main
from fairaudit.present.overview import rate_blocks
from fairaudit.present.verdict import headline
from fairaudit.study.suggest import suggest_favourable

TABLE = applicants(bias=1).sort_values("department", ignore_index=True)
COUNTS = TABLE.groupby(["department", "sex", "hired"]).size().reset_index(name="n")


def column(text, **options):
    return columns_of(read(text, **options))["x"]


def callouts(one):
    return headline(one._analysis.study, one.overview())


def merged_xlsx(path):
    TABLE.set_index(["department", "score"]).to_excel(path)


def merged_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for place, (name, cells) in enumerate(TABLE.items()):
        sheet.write(0, place, name)
        for row, cell in enumerate(cells.tolist() if name != "department" else (), start=1):
            sheet.write(row, place, cell)
    for name, rows in TABLE.groupby("department").indices.items():
        sheet.write_merge(int(rows[0]) + 1, int(rows[-1]) + 1, 2, 2, name)
    book.save(path)


@pytest.mark.parametrize(("name", "write"), [("a.xlsx", merged_xlsx), ("a.xls", merged_xls)])
def test_a_cell_merged_downwards_holds_for_each_of_its_rows(name, write, tmp_path):
    write(tmp_path / name)
    one = audit(read_table(tmp_path / name))
    assert results(one) == results(audit(TABLE))
    assert any("merged" in note for note in one.notes)


@pytest.mark.parametrize(
    "totals",
    [
        pd.DataFrame([["All", "All", "All", len(TABLE)]], columns=COUNTS.columns),
        COUNTS.groupby(["sex", "hired"], as_index=False)["n"].sum().assign(department="Total"),
        COUNTS.groupby(["sex", "hired"], as_index=False)["n"].sum().eval("n = n + 1").assign(department="All jobs"),
        COUNTS.assign(department=COUNTS["department"] + " Total"),
    ],
)
def test_totals_in_a_table_of_counts_are_not_people(totals):
    one = audit(pd.concat([totals, COUNTS]), count="n")
    assert results(one) == results(audit(COUNTS, count="n"))
    assert one.left_out == {"rows of totals": len(totals)}


def test_a_category_that_is_merely_called_all_stays():
    one = audit(COUNTS.replace("tech", "All"), count="n")
    assert one.left_out == {} and any("“All” are counted as people" in note for note in one.notes)
    assert audit(COUNTS.assign(n=10).query("department != 'care'").replace("tech", "Average"), count="n").left_out == {}


def test_a_count_or_an_unknown_that_was_not_named_is_pointed_out():
    notes = " ".join(audit(COUNTS.replace("M", "Unknown")).notes)
    assert "If “n” counts people" in notes and "“Unknown” is taken as a category" in notes


@pytest.mark.parametrize(
    ("name", "values", "suggested"),
    [
        ("Hired", ["Yes", "No"], ["Yes"]),
        ("status", ["Approved", "Denied"], ["Approved"]),
        ("two_year_recid", [0, 1], []),
        ("Terminated", ["Yes", "No"], []),
        ("not hired", ["Yes", "No"], []),
        ("hired", [1, 2], []),
    ],
)
def test_yes_is_suggested_as_favourable_only_where_it_must_be(name, values, suggested):
    assert suggest_favourable(columns_of(pd.DataFrame({name: values}))[name]) == suggested


def test_a_default_reference_is_saved_by_name(tmp_path):
    applicants().to_csv(tmp_path / "first.csv", index=False)
    applicants().replace({"F": "M", "M": "F"}).to_csv(tmp_path / "next.csv", index=False)
    question = ["--outcome", "hired", "--favourable", "yes", "--sensitive", "sex"]
    for name, flags in (("first", question), ("next", ["--settings", str(tmp_path / "first" / "settings.json")])):
        assert main(["run", str(tmp_path / f"{name}.csv"), *flags, "--out", str(tmp_path / name)]) == 0
        summary = json.loads((tmp_path / name / "summary.json").read_text())
        assert [rate["label"] for rate in summary["rates"] if rate["side"] == "reference"] == ["M"]
    share = summary["rates"][0]["favoured"]
    assert share["interval"][0] < share["count"] / share["total"] < share["interval"][1]


def test_typed_numbers_follow_the_columns_decimal_mark():
    pay, small = column("x;y\n20.000,50;a\n60.000;b\n"), column("x;y\n0,5;a\n1,125;b\n9,5;a\n")
    assert [pay.number(text) for text in ("30.000", "30000", "2,500")] == [30_000, 30_000, 2.5]
    assert small.number(1.125) == small.number("1,125") == 1.125 and small.find("1.125") == 1
    assert column("x,y\n0.5,a\n9000,b\n").number("2,500") == 2_500
    with pytest.raises(InputError, match=r"could be 1\.125 or 1125"):
        column("x;y\n0,5;a\n9000;b\n").number("1.125")


def test_typed_dates_follow_the_columns_order():
    for text, wanted in (("12/31/2024", "2024-07-01"), ("31/12/2024", "2024-01-07")):
        dates = column(f"x,y\n{text},a\n01/02/2024,b\n")
        assert dates.spell(dates.number("07/01/2024")) == wanted
    with pytest.raises(InputError, match="day or the month first"):
        column("x,y\n2024-12-31,a\n2024-02-01,b\n").number("07/01/2024")


def test_two_digit_years_are_read_as_a_spreadsheet_does():
    assert column("x,y\n15/03/65,a\n15/03/24,b\n").commonest(2) == ["1965-03-15", "2024-03-15"]


def test_rows_outside_a_filter_still_settle_the_order_of_dates():
    table = TABLE.assign(day=np.where(TABLE["department"] == "care", "25/03/2024", "01/02/2024"))
    table.loc[table.index[-50:], "day"] = "02/02/2024"
    variable = audit(table, where={"department": ["tech"]}, context=["day"])._analysis.study.context[0]
    assert variable.labels == ("2024-02-01", "2024-02-02")


def test_doubtful_edges_are_not_taken_silently():
    with pytest.raises(InputError, match="may be two cut-offs"):
        audit(TABLE, bins={"score": ["40,50"]})
    assert any("falls in one bin" in note for note in audit(TABLE, bins={"score": [500]}).notes)


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float32[pyarrow]"])
def test_single_precision_numbers_are_what_they_print_as(dtype):
    table = pd.DataFrame({"score": pd.Series([0.5, 0.6, 0.7, 0.8] * 10, dtype=dtype), "sex": ["F"] * 20 + ["M"] * 20})
    assert Audit(table, "score", sensitive="sex", cutoff=0.7).overview().gap.rate == 0.5
    assert Audit(table, "score", [0.7], "sex").overview().gap.rate == 0.25


@pytest.mark.parametrize("name", ["a.dta", "a.parquet"])
def test_single_precision_files_keep_their_numbers(name, tmp_path):
    table = pd.DataFrame({"score": np.float32([0.5, 0.6, 0.7, 0.8] * 10), "sex": ["F"] * 20 + ["M"] * 20})
    table["children"] = [1.0, np.nan] * 20
    if name == "a.dta":
        table.to_stata(tmp_path / name, write_index=False)
    else:
        table.assign(digest=b"\xff\x00").to_parquet(tmp_path / name)
    one = Audit(read_table(tmp_path / name), "score", sensitive="sex", cutoff=0.7)
    assert one.overview().gap.rate == 0.5
    one.repair().write(tmp_path / "out.csv")
    assert "\n0.7,F,1" + ("," if name == "a.dta" else ".0,") in (tmp_path / "out.csv").read_text()


@pytest.mark.parametrize(
    ("name", "kind"), [("zip", "category"), ("Branch No", "category"), ("years at branch", "number")]
)
def test_numbers_under_the_name_of_a_code_are_categories(name, kind):
    assert columns_of(pd.DataFrame({name: np.arange(100) % 20}))[name].kind == kind


def test_identifiers_are_told_from_numbers_that_merely_differ():
    shuffled = np.random.default_rng(0).permutation(len(TABLE))
    more = {"rank": shuffled + 1, "num_transactions": shuffled * 7, "Applicant #": shuffled * 13}
    assert set(audit(TABLE.assign(**more)).excluded) == {"Applicant #"}


def test_years_can_name_columns_and_a_rating_can_end_a_table():
    years = TABLE.assign(**{str(year): TABLE["score"] + year % 7 for year in range(2010, 2025)})
    assert list(read(years.to_csv(index=False))) == list(years)
    assert len(read("rating,sex,hired\nGood,F,yes\nGood,M,no\nPoor,F,no\nPoor,M,yes\nAverage,F,yes\n")) == 5


def test_columns_of_ticks_can_be_audited_once_the_blanks_are_explained():
    ticks = TABLE.replace({"no": "", "M": "", "F": "x"})
    with pytest.raises(InputError, match="blank cells were left out"):
        audit(ticks)
    one = audit(ticks, blank_unfavourable=True, protected="x")
    assert results(one) == results(audit(TABLE))
    assert set(one.repair().changes["old"]) == {""}


def test_one_person_does_not_make_a_four_fifths_finding():
    table = pd.DataFrame({"sex": ["F", "F", "M", "M"] * 100 + ["X"], "hired": ["yes", "no"] * 200 + ["yes"]})
    raw = callouts(audit(table))[1]
    assert raw.tone == "caution" and "fail the four-fifths rule" in raw.title
    assert "“X” (only 1 person)" in raw.lines[1]


def test_a_table_of_rates_says_when_it_counts_more_people_than_the_verdict():
    table = TABLE.assign(race=np.resize(["A", "B", "B", ""], len(TABLE)))
    blocks = rate_blocks(audit(table, sensitive=["sex", "race"]).overview())
    assert sum("includes 90 people whom the verdict leaves out" in getattr(b, "text", "") for b in blocks) == 1


def test_an_excel_export_stores_plain_numbers_as_numbers(tmp_path):
    table = read(TABLE.assign(pay="80,0", code="007").to_csv(sep=";", index=False))
    audit(table).repair("reweigh").write(tmp_path / "a.xlsx")
    *_, pay, code, weight = (cell.value for cell in openpyxl.load_workbook(tmp_path / "a.xlsx").active[2])
    assert (pay, code, type(weight)) == (80, "007", float)


def test_a_review_is_of_the_audits_own_repair():
    for stranger in (audit(applicants(seed=1)).repair("reweigh"), None):
        with pytest.raises(InputError, match="own `repair`"):
            audit(TABLE).review(stranger)
