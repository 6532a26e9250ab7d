"""Files as people save them."""

import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlwt
from made_up import applicants, audit, columns_of, csv_bytes, read, results

from fairaudit import InputError, read_table
from fairaudit.core import limits
from fairaudit.tables.dataset import Dataset

TABLE = applicants(80, bias=2).replace("care", "santé").assign(pay=lambda t: 1000.5 + 37.25 * (t.index % 23))
TEXT = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, BODY = TEXT.split("\n", 1)
LINES = BODY.splitlines(keepends=True)


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name.replace("_", "."), content)
    return buffer.getvalue()


def with_pay(spell, **options):
    return TABLE.assign(pay=TABLE["pay"].map(spell)).to_csv(index=False, **options)


SAVED_AS = {
    "plain": TEXT,
    "semicolons and decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "tabs in UTF-16": TEXT.replace(",", "\t").encode("utf-16"),
    "bars": TEXT.replace(",", "|"),
    "Windows": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": TEXT.replace("\n", "\r"),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "all quoted": TABLE.to_csv(index=False, quoting=1),
    "text quoted": TABLE.to_csv(index=False, quoting=2),
    "header quoted": '"' + HEADER.replace(",", '","') + '"\n' + BODY,
    "space after separators": TEXT.replace(",", ", "),
    "separator line": "sep=;\n" + TEXT.replace(",", ";"),
    "title": "Hiring in 2024\n\n" + TEXT,
    "padded title": "Report,,,,\nExported,today,,,\n,,,,\n" + TEXT,
    "group names above": "Person,Person,Job,Job,Job\n" + TEXT,
    "units below": f"{HEADER}\n,points,name,yes/no,EUR\n{BODY}",
    "empty rows": f"{HEADER}\n{''.join(LINES[:5])}\n,,,,\n{''.join(LINES[5:])}\n\n",
    "empty column": TEXT.replace("\n", ",\n"),
    "totals and a footnote": TEXT + "Total,4700,,,99000.5\nSource: personnel office\n",
    "repeated header": f"{TEXT.partition(chr(10))[0]}\n{''.join(LINES[:40])}{HEADER}\n{''.join(LINES[40:])}",
    "header in other case": HEADER.upper().replace(",", " ,") + "\n" + BODY,
    "spellings": TEXT.replace(",yes,", ",Yes ,", 9).replace(",yes,", ",YES,", 5).replace("\nF,", "\n f,", 7),
    "full stops": TEXT.replace(",yes,", ",yes.,", 9).replace("\nF,", "\nF.,", 3),
    "decomposed accents": TEXT.replace("é", "e\u0301", 9),
    "dollars and thousands": with_pay("${:,.2f}".format),
    "euros": with_pay(lambda v: f"{v:_.2f} €".replace(".", ",").replace("_", "."), sep=";"),
    "spaced thousands": with_pay(lambda v: f"{v:_.2f}".replace(".", ",").replace("_", "\u00a0"), sep=";"),
    "per cent": with_pay("{}%".format),
}


@pytest.fixture(scope="module")
def clean():
    return results(audit(TABLE))


@pytest.mark.parametrize("name", SAVED_AS)
@pytest.mark.slow
def test_a_saved_file_gives_the_clean_audit_and_is_written_back_byte_for_byte(clean, name):
    raw = SAVED_AS[name] if isinstance(SAVED_AS[name], bytes) else SAVED_AS[name].encode()
    assert results(audit(read(raw))) == clean
    assert csv_bytes(read(raw)) == raw


@pytest.mark.parametrize("late", ["NA", "", '"a, ""b"""'])
def test_r_quotes_are_written_back_also_around_a_value_that_comes_late(late):
    rows = [f'"{row}","{"FM"[row % 2]}",{row % 7},"x"\n' for row in range(300)]
    raw = "".join(['"","sex","score","note"\n', *rows, f'"300","F",NA,{late}\n']).encode()
    assert csv_bytes(read(raw)) == raw


def test_what_is_set_aside_is_told_and_rows_keep_their_numbers():
    table = read(f"Title\n\n{HEADER}\n{LINES[0]}\n{''.join(LINES[1:])}Total,1,,,2\n")
    assert Dataset.from_frame(table).row_numbers[:3].tolist() == [4, 6, 7]
    assert [note.split(" (")[0] for note in audit(table, by="department").notes] == [
        "Set aside 1 row above the data",
        "Set aside 1 row of totals or notes",
        "Skipped 1 empty row inside the table.",
    ]
    assert len(read(TEXT + "Total,1,,,2\n", footer_rows=0)) == 81


def test_no_header():
    table = read(BODY)
    assert len(table) == 80 and list(table)[:2] == ["Column 1", "Column 2"] and csv_bytes(table) == BODY.encode()
    assert len(read(TEXT, header_row=0)) == 81


@pytest.mark.parametrize("row", ["X,?,other,no,?", "F,,,,", "Total,61,tech,no,1000.5"])
def test_an_odd_first_decision_is_not_taken_for_a_header(row):
    assert len(read(f"{HEADER}\n{row}\n{BODY}")) == 81


def test_cells_stay_as_written():
    text = 'id,a,b\n007," x, y ",1.50\n008,"two\nlines",NA\n009,"say ""hi""",\n'
    assert read(text).to_numpy().tolist() == [
        ["007", " x, y ", "1.50"],
        ["008", "two\nlines", "NA"],
        ["009", 'say "hi"', ""],
    ]
    assert csv_bytes(read(text)).decode() == text


def column(cells, separator=";", **options):
    return columns_of(
        read("".join(f"k{separator}{cell}\n" for cell in ["x", *cells]).replace("k", "key", 1), **options)
    )["x"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["(5)", "5-", "−5", "1e3", "１２"], [-5, -5, -5, 1000, 12]),
        (["1,234", "1,234,567", "12.5"], [1234, 1234567, 12.5]),
        (["1.234", "0,5", "1.234.567"], [1234, 0.5, 1234567]),
        (["-$1,200.50", "($3)", "EUR 4", "1'000", "12,34,567"], [-1200.5, -3, 4, 1000, 1234567]),
        (["1", "?", "2", "Exempt", "3", "#N/A", "inf"], [1, np.nan, 2, np.nan, 3, np.nan, np.nan]),
    ],
)
def test_numbers(cells, values):
    np.testing.assert_array_equal(column(cells).values(), values)


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%Y-%m-%dT%H:%M:%S"],
)
def test_dates(spelling):
    found = column(pd.to_datetime(["2024-01-02", "2024-03-31"]).strftime(spelling))
    assert (found.kind, found.parsing_ambiguity_message, found.commonest_values(2)) == (
        "date",
        None,
        ["2024-01-02", "2024-03-31"],
    )


def test_ambiguous_values_name_the_cause_and_an_option_settles_them():
    assert "“1.234” could be 1.234 or 1234" in str(column(["1.234", "950"]).parsing_ambiguity_message)
    assert column(["1.234", "950"], decimal=",").values().tolist() == [1234, 950]
    assert column(["01/02/2024", "03/04/2024"], day_first=False).label(0) == "2024-01-02"
    table = read(TABLE.assign(day=[f"0{1 + i % 9}/02/2024" for i in range(80)]).to_csv(index=False))
    with pytest.raises(InputError, match=r"“day”.*--day-first"):
        audit(table)
    assert audit(table, context=["score"]).context == ["score"]


def test_a_kind_can_be_changed():
    table = read("a,b\n10,x\n20,X\n")
    assert (columns_of(table)["a"].kind, columns_of(table)["b"].distinct_count) == ("number", 1)
    changed = columns_of(table, {"a": "category", "b": "exact text"})
    assert (changed["a"].kind, changed["b"].distinct_count) == ("category", 2)


def test_another_encoding_is_the_users_choice():
    raw = "пол,итог\nж,да\nм,нет\n".encode("cp1251")
    assert list(read(raw, encoding="cp1251")) == ["пол", "итог"] and csv_bytes(read(raw, encoding="cp1251")) == raw


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate([list(TABLE), *TABLE.to_numpy().tolist()]):
        for place, cell in enumerate(cells):
            sheet.write(row, place, cell)
    book.save(path)


def write_xlsx(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Hiring data"]}).to_excel(book, sheet_name="Notes", index=False)
        TABLE.to_excel(book, sheet_name="2024", index=False, startrow=2, startcol=1)
        TABLE.head(50).to_excel(book, sheet_name="2023", index=False)


CODED = TABLE.assign(sex=(TABLE["sex"] == "F") + 1)
LABELS = {"variable_value_labels": {"sex": {1: "M", 2: "F"}}}
FORMATS = {
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(TEXT.encode())),
    "a.zip": lambda path: path.write_bytes(zipped(a_csv=TEXT, readme_txt="hello")),
    "a.XLSX": lambda path: write_xlsx(path.with_suffix(".xlsx")) or path.with_suffix(".xlsx").rename(path),
    "a.xls": write_xls,
    "a.parquet": TABLE.to_parquet,
    "a.sav": lambda path: pyreadstat.write_sav(CODED, path, **LABELS),
    "a.dta": lambda path: pyreadstat.write_dta(CODED, path, **LABELS),
}


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.slow
def test_every_format_gives_the_same_audit(clean, tmp_path, name):
    FORMATS[name](tmp_path / name)
    one = audit(read_table(tmp_path / name))
    assert results(one) == clean
    for export in ("out.csv", "out.xlsx"):
        one.repair().write(tmp_path / export)
        assert results(audit(read_table(tmp_path / export))) == results(audit(one.repair().table))


def test_a_choice_of_sheet(tmp_path):
    write_xlsx(tmp_path / "a.xlsx")
    assert len(read_table(tmp_path / "a.xlsx", sheet="2023")) == 50
    with pytest.raises(InputError, match=r"no sheet “2022”.*“2024”"):
        read_table(tmp_path / "a.xlsx", sheet="2022")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (" \n,,\n", "is empty"),
        (HEADER, "no rows of decisions"),
        ("just\none\ncolumn\n", "Only one column"),
        (TEXT + 'F,1,"open,no,2\n' + BODY, "line 82 has a quotation mark"),
        (TEXT + "F,1,a,b,no,2\n" + BODY, "Row 82 has more cells"),
        (b"PK\x03\x04broken", "damaged"),
        (gzip.compress(TEXT.encode(), mtime=0)[:90], "damaged"),
        (b"%PDF-1.7", "not a table"),
        (zipped(a_csv=TEXT, b_csv=TEXT), "several tables"),
    ],
    ids=range(10),
)
def test_a_bad_file_names_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="cannot be opened"):
        read_table(tmp_path / "nothing.csv")


def test_too_many_columns_or_rows_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 5_000)
    with pytest.raises(InputError, match="2,001 columns"):
        read(",".join(map("c{}".format, range(2_001))) + "\n" + "1," * 2_000 + "1\n")
    with pytest.raises(InputError, match="more than 5,000 rows"):
        read(b"a,b\n" + b"1,2\n" * 5_002)


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        gzip.compress,
        lambda raw: zipped(a_csv=raw),
        lambda raw: pd.DataFrame({"a": [raw[:999]] * 999, "b": 1}).to_parquet(),
    ],
)
def test_the_size_limit_counts_the_data_unpacked(monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    with pytest.raises(InputError, match="more than 1 GB"):
        read(pack(TEXT.encode() * 100))


def test_each_column_is_read_in_the_conventions_of_its_own_file():
    german, english = (Dataset.from_frame(read(text)) for text in ("a;b\n1.200;0,5\n", "c,d\n1.200,0.5\n"))
    both = Dataset(german.table.join(english.table), german.source, dict.fromkeys("cd", english.source))
    columns = columns_of(both.to_frame())
    assert (columns["a"].numbers[0], columns["c"].numbers[0]) == (1_200, 1.2)


def test_a_source_survives_the_public_door_and_pandas_own_files(tmp_path):
    table = read("Title\n\nsex;hired\nF;yes\n;\nM;no\n")
    table.to_parquet(tmp_path / "a.parquet")
    inside = Dataset.from_frame(pd.read_parquet(tmp_path / "a.parquet"))
    assert inside.source.set_aside == {0: ["Title"], 1: [], 4: ["", ""]} and inside.row_numbers.tolist() == [4, 6]
    assert not inside.table.attrs and inside.to_frame().attrs == table.attrs
