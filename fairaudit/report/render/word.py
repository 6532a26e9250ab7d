"""A document as a Word file with real headings, tables and pictures, to be edited before it is signed."""

import io
import re
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor

from fairaudit.report.blocks import Block, Callout, Chart, Document, Heading, Table, Text, Tiles, Tone, unfolded
from fairaudit.report.render.pdf import picture
from fairaudit.report.text.controls import with_controls
from fairaudit.spec.handover import Paper

_PAPERS, _MARGIN = {Paper.A4: (210, 297), Paper.LETTER: (216, 279)}, 20  # millimetres
_COLOURS = {  # of a box's edge, and of its ground
    Tone.FINDING: ("D55E00", "FCF2EB"),
    Tone.CAUTION: ("E69F00", "FDF7EB"),
    Tone.CLEAR: ("009E73", "EBF7F4"),
    Tone.NOTE: ("0072B2", "EBF4F9"),
}


def _plain(text: str) -> str:
    """XML cannot hold control characters."""
    return re.sub("[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", text)


def _add_styles(file: Any) -> None:
    normal = file.styles["Normal"]
    normal.font.name, normal.font.size, normal.paragraph_format.space_after = "Calibri", Pt(10), Pt(5)
    normal.paragraph_format.line_spacing = 1
    for name, size in (("Small", 8.5), ("Cell", 9), ("Gap", 1)):
        style = file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size, style.paragraph_format.space_after = normal, Pt(size), Pt(2)
    file.styles["Small"].font.color.rgb = RGBColor.from_string("555A62")
    for tone, (edge, ground) in _COLOURS.items():
        style = file.styles.add_style(tone.capitalize(), WD_STYLE_TYPE.PARAGRAPH)
        properties = style.element.get_or_add_pPr()
        left = f'<w:left w:val="single" w:sz="24" w:space="6" w:color="{edge}"/>'
        properties.append(parse_xml(f"<w:pBdr {nsdecls('w')}>{left}</w:pBdr>"))
        properties.append(parse_xml(f'<w:shd {nsdecls("w")} w:val="clear" w:fill="{ground}"/>'))
        style.base_style, style.paragraph_format.keep_together, style.paragraph_format.space_after = normal, True, Pt(2)


def _add_table(file: Any, rows: list[list[str]], numeric: list[bool]) -> None:
    table = file.add_table(len(rows), len(numeric), "Light List")
    table.rows[0]._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
    for line, texts in zip(table.rows, rows, strict=True):
        for cell, text, is_number in zip(line.cells, texts, numeric, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.text, paragraph.style = _plain(text), "Cell"
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_number else None
    file.add_paragraph(style="Small")


def _add(file: Any, block: Block, width: int) -> None:
    match block:
        case Heading(text):
            file.add_heading(_plain(text), 2)
        case Text(text, small=small):
            file.add_paragraph(_plain(with_controls(text)), "Small" if small else None)
        case Callout(tone, title, lines):
            paragraph = file.add_paragraph(style=tone.capitalize())
            paragraph.add_run(_plain(with_controls(title))).bold = True
            paragraph.add_run(_plain("".join(f"\n{with_controls(line)}" for line in lines)))
            file.add_paragraph(style="Gap")  # else Word runs two boxes into one
        case Tiles(tiles):
            _add_table(file, [list(part) for part in zip(*tiles, strict=True)], [False] * len(tiles))
        case Table():
            shown = block.shown()
            _add_table(file, [list(shown), *shown.to_numpy().tolist()], list(map(block.is_numeric, shown)))
        case Chart():
            file.add_picture(io.BytesIO(picture(block)), Mm(width))._inline.docPr.set("descr", block.description)


def word_bytes(document: Document, paper: Paper) -> bytes:
    """Its sections are Word's own headings."""
    file, (width, height) = docx.Document(), _PAPERS[paper]
    page, facts = file.sections[0], file.core_properties
    page.page_width, page.page_height = Mm(width), Mm(height)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(_MARGIN)
    facts.title, facts.author, facts.comments = document.title, "FairAudit", ""
    _add_styles(file)
    file.add_heading(document.title, 0)
    file.add_paragraph(_plain(" · ".join(document.byline)), "Small")
    for place, (title, blocks) in enumerate(document.sections.items()):
        file.add_heading(title, 1).paragraph_format.page_break_before = document.cover and place == 1
        for block in unfolded(blocks):
            _add(file, block, width - 2 * _MARGIN)
    file.save(buffer := io.BytesIO())
    return buffer.getvalue()
