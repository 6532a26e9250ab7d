"""The PDF, the workbook and the case lists."""

import datetime
import io

import docx
import openpyxl
import pandas as pd
import pypdf
import pytest
from made_up import applicants, audit, document_of, handed_in, pdf_pages, sections_of, text_of

from fairaudit.core.messages import UntranslatedText
from fairaudit.dashboard.download_contents import file_name_stem
from fairaudit.report.blocks import Chapter, Document, Table, Text, flatten_blocks
from fairaudit.report.client_documents import ClientDocuments
from fairaudit.report.data_sheet import data_sheet_document
from fairaudit.report.personal_workbooks import people_to_review_workbook
from fairaudit.report.render.pdf import render_pdf
from fairaudit.report.render.workbook import workbook_bytes
from fairaudit.spec.auditor_notes import Comments, Notes
from fairaudit.spec.output_options import PaperSize

LONG = "requisition_department_name_at_the_time_of_the_application"
TABLE = applicants(900, bias=1.5).assign(id=[f"secret{row}" for row in range(900)])
TABLE = TABLE.rename(columns={"department": LONG}).replace("care", "Customer_Operations_and_Field_Support_" * 3)


@pytest.fixture(scope="module")
def result():
    return audit(TABLE, id_column="id", by=LONG)._analysis


def printed(*texts):
    return render_pdf(
        Document(
            UntranslatedText("Title"),
            [],
            [Chapter(UntranslatedText("Section"), [Text(UntranslatedText(one)) for one in texts])],
        ),
        PaperSize.A4,
    )


def letters(text):
    return "".join(str(text).split())


def tables(document):
    return [
        block for part in sections_of(document).values() for block in flatten_blocks(part) if isinstance(block, Table)
    ]


@pytest.mark.slow
def test_the_pdf_opens_with_one_page_for_a_manager_and_numbers_its_pages(result):
    document = handed_in(result, Notes({"": Comments("Seen and agreed.")}), auditor="The audit office")["report"]
    pages = pdf_pages(render_pdf(document, PaperSize.A4).content)
    assert all(
        words in pages[0]
        for words in (
            "The audit office",
            "Seen and agreed.",
            f"about {round(result.gap().comparable_rate * result.gap().size):,} would have been",
        )
    )
    assert pages[1].startswith("Findings") and "secret" not in "".join(pages)
    assert all(f"Page {number} of {len(pages)}" in page for number, page in enumerate(pages, start=1))
    assert "Repair" not in sections_of(document)


def test_the_pdf_holds_every_sentence_and_cell_of_the_chosen_sections(result):
    document = document_of(result, sections=["limits", "gaps", "repair"])
    assert list(sections_of(document)) == ["Overview", "Repair", "Limits"]
    content = render_pdf(document, PaperSize.LETTER).content
    assert pypdf.PdfReader(io.BytesIO(content)).pages[0].mediabox.width == 612
    text = letters("".join(pdf_pages(content)))
    assert all(letters(cell) in text for table in tables(document) for cell in table.as_text_frame().to_numpy().flat)
    assert all(letters(block.text) in text for block in sections_of(document)["Limits"])


@pytest.mark.parametrize(
    "word",
    ["Łódź Nguyễn", "Ελένη", "Женщина", "女性", "じょせい", "여성", "نساء", "נשים", "महिला", "หญิง", "ሴት", "პირი"],
)
def test_every_script_is_printed(word):
    made = printed(word)
    assert not made.unprintable_characters and set(word) <= set(pdf_pages(made.content)[0])


def test_a_character_without_a_font_is_named_and_markup_stays_text():
    markup = '#read("/x") *bold* $x$ <a> @b ] \\'
    made = printed(markup, "a\U000f0001b")
    assert made.unprintable_characters == ["\U000f0001"]
    assert markup in pdf_pages(made.content)[0] and "a[U+F0001]b" in pdf_pages(made.content)[0]


def test_the_workbook_shows_numbers_as_the_report_does_and_holds_no_person(result):
    sheets = openpyxl.load_workbook(io.BytesIO(workbook_bytes(document_of(result), PaperSize.A4)))
    assert not any("secret" in str(cell.value) for sheet in sheets for row in sheet for cell in row)
    gap = {head.value: cell for head, cell in zip(*sheets["Gaps"][1:2], strict=True)}["Raw gap"]
    assert (gap.value, gap.number_format) == (round(100 * result.gap().raw, 1), "#,##0.0")


@pytest.mark.slow
def test_libreoffice_prints_the_whole_workbook_one_page_wide(result, office, tmp_path):
    document = document_of(result)
    (tmp_path / "tables.xlsx").write_bytes(workbook_bytes(document, PaperSize.A4))
    pages = pdf_pages(office(tmp_path / "tables.xlsx", "pdf").read_bytes())
    assert "###" not in "".join(pages) and len(pages) <= len(tables(document)) + 6
    pages = [letters(page).replace("-", "−") for page in pages]
    for block in sections_of(document)["Summary"]:
        assert all(letters(line).replace("-", "−") in pages[0] for line in getattr(block, "lines", ()))
    for table in tables(document):
        for row in table.with_interval_bounds_as_columns().as_text_frame().to_numpy():
            assert any(all(letters(cell).replace("-", "−") in page for cell in row) for page in pages), row


def test_the_case_lists_say_what_they_hold(result):
    notes = Notes(people={result.study.columns.dataset.file_and_sheet_key: {2: "=She appealed"}})
    sheets = pd.read_excel(io.BytesIO(people_to_review_workbook(result, notes)), None)
    assert "personal data" in sheets["About"].iloc[0, 0]
    assert set(sheets["Scores"]["id"]) == set(TABLE["id"][TABLE["sex"] == "F"])
    assert sheets["Notes"].to_numpy().tolist() == [[2, "secret0", "=She appealed"]]


def test_a_download_keeps_the_whole_name():
    assert [file_name_stem(name) for name in ("Loans 2024.Q1.xlsx", "a.b.CSV.gz", "v1.2")] == [
        "Loans 2024.Q1",
        "a.b",
        "v1.2",
    ]


@pytest.mark.slow
def test_every_page_of_a_copy_for_counsel_says_so(office, tmp_path):
    table = applicants(900, bias=1).assign(race=["Tuvalu"] + ["White", "Black", "White"] * 299 + ["White"] * 2)
    analysis = audit(table, sensitive=["sex", "race"])._analysis.with_options(for_counsel=True, local_law_144=True)
    made = ClientDocuments.from_analysis(analysis, Notes())
    for name in ("report.docx", "tables.xlsx"):
        (tmp_path / name).write_bytes(made.file_bytes(name))
    printed = [office(tmp_path / name, "pdf").read_bytes() for name in ("report.docx", "tables.xlsx")]
    for content in (*printed, *(made.file_bytes(name) for name in made.file_names if name.endswith(".pdf"))):
        assert all("For counsel only" in page for page in pdf_pages(content))
    assert b"For counsel only" in made.file_bytes("report.html") and b"Tuvalu" in made.file_bytes("local-law-144.html")


@pytest.mark.slow
def test_the_word_file_is_dated_today_and_numbers_its_pages(result, office, tmp_path):
    (path := tmp_path / "report.docx").write_bytes(
        ClientDocuments.from_analysis(result, Notes()).file_bytes("report.docx")
    )
    assert abs(docx.Document(path).core_properties.created - datetime.datetime.now(datetime.UTC)).days <= 1
    pages = pdf_pages(office(path, "pdf").read_bytes())
    assert all(f"Page {number} of {len(pages)}" in page for number, page in enumerate(pages, start=1))


@pytest.mark.slow
def test_a_report_without_one_section_is_still_the_short_one(result):
    usual = ClientDocuments.from_analysis(result, Notes())
    fewer = ClientDocuments.from_analysis(
        result.with_options(sections=[one for one in result.request.sections if one != "people"]), Notes()
    )
    (first, second), (usual_first, usual_second) = (pdf_pages(one.file_bytes("report.pdf")) for one in (fewer, usual))
    assert first == usual_first and second.partition("Limits")[0] == usual_second.partition("Limits")[0]
    assert "People" in sections_of(usual.documents["appendix"]).keys() - sections_of(fewer.documents["appendix"])


@pytest.mark.parametrize(
    ("options", "says", "does_not_say"),
    [
        (
            {"outcome": "score", "favourable": None, "cutoff": 60, "context": []},
            "outcome is in “{outcome}”",
            "is in “score”",
        ),
        ({"method": "reweigh"}, "Train with the weights in “fairness weight”", "repaired outcomes"),
        ({"method": "remove"}, "No outcome in it was changed", "repaired outcomes"),
        ({"protected": "M", "context": ["score"]}, "Nothing was changed: this is the source", "train on"),
    ],
)
@pytest.mark.slow
def test_a_data_sheet_says_where_the_repair_is(options, says, does_not_say):
    asked = {name: value for name, value in options.items() if name != "method"}
    analysis = audit(applicants(1_500, bias=1), **asked)._analysis.with_options(method=options.get("method", "relabel"))
    told = text_of(data_sheet_document(analysis).chapters[0].blocks)
    assert says.format(outcome=analysis.repair().question.outcome) in told and does_not_say not in told
