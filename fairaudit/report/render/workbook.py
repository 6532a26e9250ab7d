"""A document as a workbook to read and print: its sentences on the first sheet, and each table on one of its own."""

import io
import re
import textwrap
import unicodedata
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import xlsxwriter

from fairaudit.report.blocks import Callout, Chart, Document, Heading, Table, Text, Tiles, unfolded
from fairaudit.report.text.controls import with_controls
from fairaudit.report.text.numbers import Figure
from fairaudit.spec.handover import Paper

_PAPERS = {Paper.A4: 9, Paper.LETTER: 1}  # Excel's numbers for them
_PAGE, _WIDEST = 85, 36  # characters: of an upright page, and of a column
_FONT = {"font_name": "Arial", "font_size": 10}


def sheet_title(name: str, taken: Collection[str]) -> str:
    """A name that Excel accepts, and that is not `taken`."""
    title = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", name)
    title = title.encode("utf-16-le")[:54].decode("utf-16-le", "ignore").strip()  # Excel counts an emoji as two
    return f"{title} {len(taken)}" if title.lower() in map(str.lower, taken) else title


def _height(text: str, width: float, size: float = 10) -> float:
    """In points. LibreOffice does not fit a row to its text."""
    wide = "".join("xx" if unicodedata.east_asian_width(letter) in "WF" else letter for letter in text)
    crowded = 1 + 0.3 * sum(map(str.isupper, text)) / max(len(text), 1)
    return 1.3 * size * max(len(textwrap.wrap(wide, max(int(10 * width / size / crowded), 1))), 1) + 3


class _Book:
    def __init__(self, book: Any, document: Document, paper: Paper) -> None:
        self._book, self._document, self._paper = book, document, paper
        self._style = cache(lambda **style: book.add_format({"text_wrap": True, "valign": "top"} | style))
        self._front, self._line = self._sheet("Summary", _PAGE), 0
        self._front.set_column(0, 0, _PAGE)

    def _sheet(self, name: str, width: float) -> Any:
        sheet = self._book.add_worksheet(sheet_title(name, list(self._book.sheetnames)))
        sheet.set_paper(_PAPERS[self._paper])
        if width > _PAGE + 15:
            sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.hide_gridlines(2)
        sheet.set_header("&L&A")
        sheet.set_footer(f"&L{self._document.title}&RPage &P of &N")
        return sheet

    def say(self, text: str, apart: bool = False, **style: Any) -> None:
        """A row is only so high, so a long text takes several."""
        self._line += apart
        for part in textwrap.wrap(with_controls(text), 10 * _PAGE):
            self._front.write_string(self._line, 0, part, self._style(**style))
            self._front.set_row(self._line, _height(part, _PAGE, style.get("font_size", 10)))
            self._line += 1

    def table(self, table: Table, footnotes: Sequence[str]) -> None:
        texts = table.texts()
        numeric = {name: table.is_numeric(name) for name in texts}
        headings = {low: f"{name}, 95%: from" for name, (low, _) in table.spans.items()}
        headings |= {high: f"{name}, 95%: to" for name, (_, high) in table.spans.items()}
        order = [name for name in texts if name not in headings]
        names = [part for name in order for part in (name, *table.spans.get(name, ()))]
        columns = {name: [headings.get(name, name), *texts[name]] for name in names}
        widths = [min(_WIDEST, 3 + max(map(len, [*head.split(), *cells]))) for head, *cells in columns.values()]
        widths[0] += max(0, 60 - sum(widths))
        sheet = self._sheet(table.name, sum(widths))
        for place, (name, (heading, *cells)) in enumerate(columns.items()):
            look: dict[str, Any] = {"align": "right"} if numeric[name] else {"align": "left", "indent": min(place, 1)}
            sheet.set_column(place, place, widths[place])
            sheet.write_string(0, place, heading, self._style(bold=True, bottom=1, bg_color="#EEF1F4", **look))
            for line, text in enumerate(cells, start=1):
                if isinstance(text, Figure):
                    sheet.write_number(line, place, text.value, self._style(num_format=text.pattern, bottom=7))
                else:
                    sheet.write_string(line, place, text, self._style(bottom=7, **look))
        for line, row in enumerate(zip(*columns.values(), strict=True)):
            sheet.set_row(line, max(_height(text, width - 2) for text, width in zip(row, widths, strict=True)))
        sheet.freeze_panes(1, 0)
        sheet.repeat_rows(0)
        lines = [line for note in footnotes for line in textwrap.wrap(with_controls(note), sum(widths))]
        for line, text in enumerate(lines, start=len(table.frame) + 2):
            sheet.write_string(line, 0, text, self._style(text_wrap=False, font_size=9, font_color="#555555"))
        self.say(f"See the sheet “{sheet.name}”.", italic=True)


def _take_footnotes(blocks: list[Any]) -> list[str]:
    """Those that come first."""
    footnotes = []
    while blocks and isinstance(blocks[0], Text) and blocks[0].small:
        footnotes.append(blocks.pop(0).text)
    return footnotes


def workbook_bytes(document: Document, paper: Paper) -> bytes:
    """Text is always stored as text. Charts are left out, with their notes: the tables hold their figures."""
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True, "default_format_properties": _FONT}) as raw:
        book = _Book(raw, document, paper)
        book.say(document.title, bold=True, font_size=18)
        book.say(" · ".join(document.byline), font_color="#555555")
        for title, section in document.sections.items():
            book.say(title, apart=True, bold=True, font_size=14, bottom=2)
            blocks = list(unfolded(section))
            while blocks:
                match blocks.pop(0):
                    case Heading(text):
                        book.say(text, apart=True, bold=True, font_size=12)
                    case Text(text=text):
                        book.say(text)
                    case Callout(_, heading, lines):
                        book.say(heading, apart=True, bold=True, bg_color="#EEF1F4")
                        for line in lines:
                            book.say(line, bg_color="#EEF1F4")
                    case Tiles(tiles):
                        for place, (label, value, detail) in enumerate(tiles):
                            book.say(f"{label}: {value} ({detail})", apart=not place)
                    case Table() as table:
                        book.table(table, _take_footnotes(blocks))
                    case Chart():
                        _take_footnotes(blocks)
    return buffer.getvalue()
