"""A document as a workbook to read and print: its sentences on the first sheet, and each table on one of its own."""

import io
import re
import textwrap
import unicodedata
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import xlsxwriter

from fairaudit.core.messages import FormattedCount, TranslatableText, UntranslatedText, join_with_separator, say
from fairaudit.report.blocks import (
    Callout,
    Chapter,
    Chart,
    Document,
    Heading,
    HeadlineFigureTiles,
    Table,
    Text,
    flatten_blocks,
)
from fairaudit.report.text.numbers import FormattedNumber
from fairaudit.report.text.phrases import page_number
from fairaudit.spec.output_options import PaperSize

_PAPERS = {PaperSize.A4: 9, PaperSize.LETTER: 1}  # Excel's numbers for them
_PAGE, _WIDEST = 85, 36  # characters: of an upright page, and of a column
_FONT = {"font_name": "Arial", "font_size": 10}


def sheet_title(name: str, taken: Collection[str]) -> str:
    """Return a version of `name` that Excel accepts for a sheet, and that is not among those `taken`."""
    title = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", name)
    title = title.encode("utf-16-le")[:54].decode("utf-16-le", "ignore").strip()  # Excel counts an emoji as two
    return f"{title} {len(taken)}" if title.lower() in map(str.lower, taken) else title


def _row_height(text: str, width: float, size: float = 10) -> float:
    """Return the row height in points that a text needs, since LibreOffice does not fit a row to its text."""
    wide = "".join("xx" if unicodedata.east_asian_width(letter) in "WF" else letter for letter in text)
    crowded = 1 + 0.3 * sum(map(str.isupper, text)) / max(len(text), 1)
    return 1.3 * size * max(len(textwrap.wrap(wide, max(int(10 * width / size / crowded), 1))), 1) + 3


def _number_and_format(cell: TranslatableText | None) -> tuple[float, str] | None:
    """Return the rounded number that a cell shows, with its spreadsheet format, so that no hidden digits are stored."""
    if not isinstance(cell, FormattedNumber):
        return (cell.value, "#,##0") if isinstance(cell, FormattedCount) else None
    if not cell.is_plain_number:
        return None
    sign = "+" if cell.shows_plus_sign and cell.rounded_value > 0 else ""
    if cell.unit_symbol == "%":
        return round(cell.rounded_value / 100, cell.decimals + 2), f"{sign}{cell.number_format}%"
    return (
        cell.rounded_value,
        f'{sign}"{cell.unit_symbol}"{cell.number_format}' if cell.unit_symbol else sign + cell.number_format,
    )


class _WorkbookWriter:
    """A workbook being written, with a document's text on the first sheet and each table on a sheet of its own."""

    def __init__(self, book: Any, document: Document, paper: PaperSize) -> None:
        self._book, self._document, self._voice, self._paper = book, document, document.voice, paper
        self._style = cache(lambda **style: book.add_format({"text_wrap": True, "valign": "top"} | style))
        self._front, self._line = self._create_sheet(say("Summary"), _PAGE), 0
        self._front.set_column(0, 0, _PAGE)

    def _header_footer_text(self, words: TranslatableText | None) -> str:
        return self._voice(words).replace("&", "&&") if words else ""

    def _create_sheet(self, name: TranslatableText, width: float) -> Any:
        sheet = self._book.add_worksheet(sheet_title(self._voice(name), list(self._book.sheetnames)))
        sheet.set_paper(_PAPERS[self._paper])
        if width > _PAGE + 15:
            sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.hide_gridlines(2)
        sheet.set_header(
            f"&L{self._header_footer_text(self._document.text_on_every_page)}\n&A"
            if self._document.text_on_every_page
            else "&L&A"
        )
        sheet.set_footer(f"&L{self._header_footer_text(self._document.title)}&R{self._voice(page_number('&P', '&N'))}")
        return sheet

    def append_text(self, words: TranslatableText, apart: bool = False, **style: Any) -> None:
        """Append text to the first sheet. A long text takes several rows, since a row's height is limited."""
        self._line += apart
        for part in textwrap.wrap(self._voice(words), 10 * _PAGE):
            self._front.write_string(self._line, 0, part, self._style(**style))
            self._front.set_row(self._line, _row_height(part, _PAGE, style.get("font_size", 10)))
            self._line += 1

    def add_table_sheet(self, table: Table, footnotes: Sequence[TranslatableText]) -> None:
        """Add a sheet with one table and its footnotes, and refer to it on the first sheet."""
        table, legend = table.with_interval_bounds_as_columns(), self._document.text_on_every_page
        columns = [[heading, *texts] for heading, texts in table.as_text_frame(self._voice).items()]
        widths = [min(_WIDEST, 3 + max(map(len, [*head.split(), *texts]))) for head, *texts in columns]
        widths[0] += max(0, 60 - sum(widths))
        sheet = self._create_sheet(table.name, sum(widths))
        for place, ((heading, *texts), cells) in enumerate(zip(columns, table.columns.values(), strict=True)):
            look: dict[str, Any] = (
                {"align": "right"} if table.is_numeric_by_column[place] else {"align": "left", "indent": min(place, 1)}
            )
            sheet.set_column(place, place, widths[place])
            sheet.write_string(0, place, heading, self._style(bold=True, bottom=1, bg_color="#EEF1F4", **look))
            for line, (text, cell) in enumerate(zip(texts, cells, strict=True), start=1):
                if number := _number_and_format(cell):
                    sheet.write_number(line, place, number[0], self._style(num_format=number[1], bottom=7))
                else:
                    sheet.write_string(line, place, text, self._style(bottom=7, **look))
        for line, row in enumerate(zip(*columns, strict=True)):
            sheet.set_row(line, max(_row_height(text, width - 2) for text, width in zip(row, widths, strict=True)))
        sheet.freeze_panes(1, 0)
        sheet.repeat_rows(0)
        notes = filter(None, [*footnotes, legend])
        lines = [line for note in notes for line in textwrap.wrap(self._voice(note), sum(widths))]
        for line, text in enumerate(lines, start=len(table) + 2):
            sheet.write_string(line, 0, text, self._style(text_wrap=False, font_size=9, font_color="#555555"))
        self.append_text(say("See the sheet “{sheet}”.", sheet=UntranslatedText(sheet.name)), italic=True)

    def add_chapter(self, chapter: Chapter) -> None:
        """Add a chapter's text to the first sheet, and a sheet for each of its tables."""
        self.append_text(chapter.title, apart=True, bold=True, font_size=14, bottom=2)
        blocks = list(flatten_blocks(chapter.blocks))
        while blocks:
            match blocks.pop(0):
                case Heading(text):
                    self.append_text(text, apart=True, bold=True, font_size=12)
                case Text(text):
                    self.append_text(text)
                case Callout(_, heading, lines):
                    self.append_text(heading, apart=True, bold=True, bg_color="#EEF1F4")
                    for line in lines:
                        self.append_text(line, bg_color="#EEF1F4")
                case HeadlineFigureTiles(tiles):
                    for place, (label, value, detail) in enumerate(tiles):
                        message = say("{label}: {value} ({detail})", label=label, value=value, detail=detail)
                        self.append_text(message, apart=not place)
                case Table() as table:
                    self.add_table_sheet(table, _pop_leading_footnotes(blocks))
                case Chart():
                    _pop_leading_footnotes(blocks)


def _pop_leading_footnotes(blocks: list[Any]) -> list[TranslatableText]:
    """Remove the footnotes at the start of a list of blocks, and return their text."""
    footnotes = []
    while blocks and isinstance(blocks[0], Text) and blocks[0].small:
        footnotes.append(blocks.pop(0).text)
    return footnotes


def workbook_bytes(document: Document, paper: PaperSize) -> bytes:
    """Return a document as an Excel workbook, in which text is always stored as text.

    Charts and their notes are left out, since the tables hold their figures.
    """
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True, "default_format_properties": _FONT}) as raw:
        book = _WorkbookWriter(raw, document, paper)
        if document.text_on_every_page:
            book.append_text(document.text_on_every_page, bold=True, font_color="#A33F00")
        book.append_text(document.title, bold=True, font_size=18)
        for line in filter(None, [join_with_separator(" · ", document.byline), document.preface_text]):
            book.append_text(line, font_color="#555555")
        for chapter in document.chapters:
            book.add_chapter(chapter)
    return buffer.getvalue()
