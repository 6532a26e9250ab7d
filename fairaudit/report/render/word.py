"""A document as a Word file with real headings, tables and pictures, to be edited before it is signed."""

import datetime
import io
import re
from typing import Any

import docx
import pandas as pd
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from fairaudit.core.messages import MessageRenderer, join_with_separator
from fairaudit.report.blocks import (
    Block,
    Callout,
    CalloutTone,
    Chart,
    Document,
    Heading,
    HeadlineFigureTiles,
    Table,
    Text,
    flatten_blocks,
)
from fairaudit.report.render.cover import FONT_SIZES, largest_fitting_font_size, with_cover_fitted_to_one_page
from fairaudit.report.render.pdf import chart_png, column_widths
from fairaudit.report.text.phrases import page_number
from fairaudit.spec.output_options import PaperSize

_PAPERS, _MARGIN = {PaperSize.A4: (210, 297), PaperSize.LETTER: (216, 279)}, 20  # millimetres
_PADDING = 2  # letters that Word's margins take from a cell
_COLOURS = {  # of a box's edge, and of its ground
    CalloutTone.FINDING: ("D55E00", "FCF2EB"),
    CalloutTone.CAUTION: ("E69F00", "FDF7EB"),
    CalloutTone.CLEAR: ("009E73", "EBF7F4"),
    CalloutTone.NOTE: ("0072B2", "EBF4F9"),
}


def _without_control_characters(text: str) -> str:
    """Return the text with spaces in place of the control characters, which XML cannot hold."""
    return re.sub("[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", text)


def _xml_element(tag: str, **attributes: object) -> Any:
    """Return an element of Word's own XML, for features that python-docx has no call for."""
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def _add_styles(file: Any, size: float, language: str) -> None:
    normal = file.styles["Normal"]
    normal.font.name = "Arial"
    normal.font.size = Pt(size)
    normal.paragraph_format.space_after = Pt(size / 2)
    normal.paragraph_format.line_spacing = 1
    normal.element.get_or_add_rPr().append(_xml_element("lang", val=language))
    for name, own_size in (("Small", size - 1), ("Cell", min(size, 8.5)), ("Gap", 3)):
        style = file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = normal
        style.font.size = Pt(own_size)
        style.paragraph_format.space_after = Pt(2)
    file.styles["Small"].font.color.rgb = RGBColor.from_string("555A62")
    file.styles["Title"].font.size, file.styles["Title"].paragraph_format.space_after = Pt(20), Pt(6)
    file.styles["Heading 1"].paragraph_format.space_before = Pt(12)
    for tone, (edge, ground) in _COLOURS.items():
        style = file.styles.add_style(tone.capitalize(), WD_STYLE_TYPE.PARAGRAPH)
        borders = _xml_element("pBdr")
        borders.append(_xml_element("left", val="single", sz=24, space=6, color=edge))
        style.element.get_or_add_pPr().extend([borders, _xml_element("shd", val="clear", fill=ground)])
        style.base_style, style.paragraph_format.keep_together, style.paragraph_format.space_after = normal, True, Pt(2)


def _add_paragraph(file: Any, text: str, style: str | None) -> Any:
    """Add a paragraph in the style with this ID. To find a style by name, python-docx would search all of them."""
    paragraph = file.add_paragraph(_without_control_characters(text))
    paragraph._p.style = style
    return paragraph


def _add_table(file: Any, rows: list[list[str]], numeric: list[bool], width: int) -> None:
    table = file._body.add_table(len(rows), len(numeric), Mm(width))  # `file.add_table` would search the whole document
    table._tbl.tblStyle_val = "TableGrid"
    table.autofit, (letters, _) = False, column_widths(pd.DataFrame(rows[1:], columns=rows[0]), numeric)
    for column, share in zip(table.columns, letters, strict=True):
        for part in (column, *column.cells):
            part.width = Mm(width * (share + _PADDING) / (sum(letters) + _PADDING * len(letters)))
    table.rows[0]._tr.get_or_add_trPr().append(_xml_element("tblHeader"))
    for line, texts in zip(table.rows, rows, strict=True):
        for cell, text, is_number in zip(line.cells, texts, numeric, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph._p.style, paragraph.alignment = "Cell", WD_ALIGN_PARAGRAPH.RIGHT if is_number else None
            paragraph.add_run(_without_control_characters(text)).bold = texts is rows[0]
    for cell in table.rows[0].cells:
        cell._tc.get_or_add_tcPr().append(_xml_element("shd", val="clear", fill="EEF1F4"))
    _add_paragraph(file, "", "Small")


def _add_block(file: Any, block: Block, voice: MessageRenderer, width: int) -> None:
    match block:
        case Heading(text):
            _add_paragraph(file, voice(text), "Heading2")
        case Text(text, small):
            _add_paragraph(file, voice(text), "Small" if small else None)
        case Callout(tone, title, lines):
            paragraph = _add_paragraph(file, "", tone.capitalize())
            paragraph.add_run(_without_control_characters(voice(title))).bold = True
            paragraph.add_run(_without_control_characters("".join(f"\n{voice(line)}" for line in lines)))
            _add_paragraph(file, "", "Gap")  # else Word runs two boxes into one
        case HeadlineFigureTiles(tiles):
            _add_table(file, [list(map(voice, part)) for part in zip(*tiles, strict=True)], [False] * len(tiles), width)
        case Table():
            shown = block.as_text_frame(voice)
            _add_table(file, [list(shown), *shown.to_numpy().tolist()], block.is_numeric_by_column, width)
        case Chart():
            drawn = file.add_picture(io.BytesIO(chart_png(block, voice)), Mm(width))
            drawn._inline.docPr.set("descr", voice(block.description))


def _add_header_and_footer(page: Any, document: Document) -> None:
    """Put the confidentiality notice in the header of every page, and the page number in the footer."""
    if document.text_on_every_page:
        head = page.header.paragraphs[0]
        head.alignment, legend = (
            WD_ALIGN_PARAGRAPH.CENTER,
            head.add_run(_without_control_characters(document.voice(document.text_on_every_page))),
        )
        legend.bold = True
        legend.font.size = Pt(8.5)
        legend.font.color.rgb = RGBColor.from_string("A33F00")
    if not document.has_title:
        return
    foot = page.footer.paragraphs[0]
    foot.style, foot.alignment = "Small", WD_ALIGN_PARAGRAPH.RIGHT
    for place, part in enumerate(document.voice(page_number("\0PAGE\0", "\0NUMPAGES\0")).split("\0")):
        if place % 2:
            foot._p.append(number := _xml_element("fldSimple", instr=part))
            number.append(foot.add_run("1")._r)
        else:
            foot.add_run(part)


def word_bytes(document: Document, paper: PaperSize) -> bytes:
    """Return a document as a Word file, whose chapters have real Word headings."""
    document, voice = with_cover_fitted_to_one_page(document, paper), document.voice
    file, (width, height) = docx.Document(), _PAPERS[paper]
    page, facts = file.sections[0], file.core_properties
    page.page_width, page.page_height = Mm(width), Mm(height)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(_MARGIN)
    page.header_distance = page.footer_distance = Mm(_MARGIN / 2)
    facts.title = voice(document.title)
    facts.author = "FairAudit"
    facts.comments = ""
    facts.language = voice.language_tag
    facts.created = facts.modified = datetime.datetime.now(datetime.UTC)
    has_cover = document.has_cover_page and bool(document.chapters)
    _add_styles(
        file,
        (largest_fitting_font_size(document, paper) or FONT_SIZES[-1]) if has_cover else FONT_SIZES[0],
        voice.language_tag,
    )
    _add_header_and_footer(page, document)
    if document.has_title:
        file.add_heading(voice(document.title), 0)
        file.add_paragraph(_without_control_characters(voice(join_with_separator(" · ", document.byline))), "Small")
    if document.preface_text:
        file.add_paragraph(voice(document.preface_text))
    for place, chapter in enumerate(document.chapters):
        starts_a_page = place > 0 if document.has_page_per_chapter else has_cover and place == 1
        _add_paragraph(file, voice(chapter.title), "Heading1").paragraph_format.page_break_before = starts_a_page
        for block in flatten_blocks(chapter.blocks):
            _add_block(file, block, voice, width - 2 * _MARGIN)
    file.save(buffer := io.BytesIO())
    return buffer.getvalue()
