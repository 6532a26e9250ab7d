"""What workbooks and typed files do differently from plain text."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from made_up import applicants, audit, read, results

from fairaudit import Audit, read_table

TABLE = applicants(bias=1).sort_values("department", ignore_index=True)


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
@pytest.mark.slow
def test_a_cell_merged_downwards_holds_for_each_of_its_rows(name, write, tmp_path):
    write(tmp_path / name)
    one = audit(read_table(tmp_path / name))
    assert results(one) == results(audit(TABLE))
    assert any("merged" in note for note in one.notes)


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


def test_years_can_name_columns_and_a_rating_can_end_a_table():
    years = TABLE.assign(**{str(year): TABLE["score"] + year % 7 for year in range(2010, 2025)})
    assert list(read(years.to_csv(index=False))) == list(years)
    assert len(read("rating,sex,hired\nGood,F,yes\nGood,M,no\nPoor,F,no\nPoor,M,yes\nAverage,F,yes\n")) == 5


def test_an_excel_export_stores_plain_numbers_as_numbers(tmp_path):
    table = read(TABLE.assign(pay="80,0", code="007").to_csv(sep=";", index=False))
    audit(table).repair("reweigh").write(tmp_path / "a.xlsx")
    *_, pay, code, weight = (cell.value for cell in openpyxl.load_workbook(tmp_path / "a.xlsx").active[2])
    assert (pay, code) == (80, "007") and isinstance(weight, int | float)
