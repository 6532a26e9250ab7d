"""Workbooks and statistics files as people really keep them."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from made_up import applicants, audit, columns_of, csv_bytes, read

from fairaudit import InputError, read_table

TABLE = applicants(120, bias=1).sort_values("department", ignore_index=True)
ROWS = [list(TABLE), *TABLE.to_numpy().tolist()]


def workbook(rows, edit=lambda sheet: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    edit(book.active)
    book.save(file)
    return file.getvalue()


def is_clean(table):
    return table.equals(TABLE.astype("str"))


def notes(table):
    return " ".join(audit(table).notes)


def with_formula_totals():
    rows = [["Hiring", "2024", "printed by", "HR"], [], ROWS[0]]
    for name, part in TABLE.groupby("department"):
        first, last = len(rows) + 1, len(rows) + len(part)
        rows += [
            *part.to_numpy().tolist(),
            [f"=ROWS(A{first}:A{last})", f"=SUBTOTAL(9,B{first}:B{last})", f"Σ {name}", None],
        ]
    return [*rows, [], [None, f"=SUBTOTAL(9,B4:B{len(rows)})", "Kaikki", f'=COUNTIF(D4:D{len(rows)},"yes")']]


@pytest.mark.parametrize("ending", ["xlsx", "xls"])
@pytest.mark.slow
def test_formula_totals_saved_by_a_real_spreadsheet_program(office, tmp_path, ending):
    def hide(sheet):
        sheet.row_dimensions[9].hidden = sheet.column_dimensions["C"].hidden = True
        sheet.parent.create_sheet("Draft", 0).sheet_state = "hidden"
        for row in ROWS * 2:
            sheet.parent["Draft"].append(row)
        sheet.parent.active = 1

    (tmp_path / "made.xlsx").write_bytes(workbook(with_formula_totals(), hide))
    table = read_table(office(tmp_path / "made.xlsx", ending))
    assert is_clean(table) and not audit(table).overview().open_data_questions
    assert all(
        told in notes(table)
        for told in ("adding up other rows", "hidden sheets", "1 hidden row", "hidden columns, “C”")
    )
    assert f"{TABLE['score'].sum()},Kaikki" in csv_bytes(table).decode()


def test_a_formula_without_a_stored_result_is_a_doubt():
    table = read(workbook([[*row[:1], "=60+1", *row[2:]] if place % 9 == 1 else row for place, row in enumerate(ROWS)]))
    assert "14 formulas, from B2 on" in audit(table).concerns[0].message


@pytest.mark.slow
def test_people_with_blanks_are_never_taken_for_totals():
    for rng in map(np.random.default_rng, range(20)):
        table = applicants(80).assign(number=range(80), flag=rng.integers(2, size=80), age=rng.integers(18, 70, 80))
        table = table.mask(rng.random(table.shape) < 0.2)
        assert len(read(table.to_csv(index=False))) == 80


def test_unusual_people_at_either_end_stay():
    people = "".join(f"A{row},{','.join(map(str, cells))}\n" for row, cells in enumerate(ROWS[1:]))
    for first, last in (
        ("A998,,,,withdrawn\n", "A999,X,,,withdrawn\n"),
        ("", "A998,,,legal,open\nSuma,M,62,care,no\n"),
    ):
        assert len(read(f"id,sex,score,department,hired\n{first}{people}{last}")) == 122


def test_a_surveys_three_rows_of_headings():
    assert is_clean(
        read(
            workbook(
                [ROWS[0], ["Your sex?", "Score?", "Where?", "Hired?"], ["{QA}", "{QB}", "{QC}", "{QD}"], *ROWS[1:]]
            )
        )
    )


def test_two_rows_of_headings_are_one_header():
    table = read(workbook([["Person", None, None, "hired"], [*ROWS[0][:3], None], *ROWS[1:]]))
    assert is_clean(table)
    twice = read(
        workbook(
            [
                ["sex", "First", None, "Second", None],
                [None, "score", "result", "score", "result"],
                *([*r[:2], r[3], r[1], r[3]] for r in ROWS[1:]),
            ]
        )
    )
    assert list(twice) == ["sex", "First score", "First result", "Second score", "Second result"]


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_a_number_cell_is_never_parsed_again(options):
    table = read(workbook([["a", "b"], ["2,5", 1.125], [1.125, 2.375], [3.625, 1.125], ["1,5", 4.125]]), **options)
    assert [columns_of(table)[name].values().tolist() for name in "ab"] == [
        [2.5, 1.125, 3.625, 1.5],
        [1.125, 2.375, 1.125, 4.125],
    ]


def test_cells_are_read_as_the_sheet_shows_them():
    def formats(sheet):
        for test, zip_code in sheet["E2:F121"]:
            test.number_format, zip_code.number_format = "0%", "00000\\-0000"

    rows = [[*ROWS[0], "test", "zip", "note"], *([*row, row[1] / 100, 5011234, "a_x000D_b"] for row in ROWS[1:])]
    table = read(workbook(rows, formats))
    assert table.loc[0, ["zip", "note"]].tolist() == ["00501-1234", "a\rb"]
    for cutoff in ("70%", 70, 0.7):
        rate = audit(table, outcome="test", favourable=None, cutoff=cutoff, context=[]).overview().gap.rate
        assert rate == (TABLE.query("sex == 'F'")["score"] >= 70).mean()


@pytest.mark.parametrize("cell", ["SF1048576", "XFD7"])
def test_a_stray_cell_far_away_is_refused_by_name(cell):
    with pytest.raises(InputError, match=cell):
        read(workbook(ROWS, lambda sheet: sheet.__setitem__(cell, "x")))


def test_text_files_that_look_like_something_else():
    assert list(read("PKW,hired\n1,yes\n2,no\n")) == ["PKW", "hired"]
    assert set(read("id,hired\n" + "".join(f"{row},{'✓' * (row % 3 == 0)}\n" for row in range(400)))["hired"]) == {
        "✓",
        "",
    }


def test_a_scale_labelled_at_its_ends_takes_a_cutoff_and_missing_codes_are_told_apart(tmp_path):
    table = TABLE.assign(rating=np.resize([1.0, 2, 3, 4, 5, 8, 9, 9], 120))
    labels = {"rating": {1: "Poor", 5: "Excellent", 8: "Refused", 9: "Not asked"}}
    pyreadstat.write_sav(table, tmp_path / "a.sav", variable_value_labels=labels, missing_ranges={"rating": [8, 9]})
    saved, women = read_table(tmp_path / "a.sav"), table.query("sex == 'F' and rating < 8")["rating"]
    assert audit(saved, outcome="rating", favourable=None, cutoff=4).overview().gap.rate == (women >= 4).mean()
    assert audit(saved, outcome="rating", favourable="Excellent").overview().gap.rate == (women == 5).mean()
    assert "“Not asked (30)”, “Refused (15)”" in notes(saved)


def test_statas_lettered_missing_values_are_reported(tmp_path):
    table = TABLE.assign(years=pd.Series([3.0, 5.0, "a", "b"] * 30, dtype=object))
    pyreadstat.write_dta(
        table,
        tmp_path / "a.dta",
        missing_user_values={"years": ["a", "b"]},
        variable_value_labels={"years": {"a": "Refused"}},
    )
    saved = read_table(tmp_path / "a.dta")
    assert "Refused (30)" in notes(saved) and columns_of(saved)["years"].numbers.tolist() == [3, 5]
