"""A document as a PDF, set by Typst. Its words reach the template as data, so none of them is ever read as markup."""

import json
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import as_file, files
from typing import Any

import pandas as pd
import typst

from fairaudit.core.messages import MessageRenderer, TranslatableText, UntranslatedText, say
from fairaudit.report.blocks import (
    Block,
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
from fairaudit.report.render.cover import with_cover_fitted_to_one_page
from fairaudit.report.render.drawing import cached_drawing
from fairaudit.report.text.phrases import page_number
from fairaudit.spec.output_options import PaperSize

_FONT_PACKS = ("western_core", "intl_cjk", "intl_rtl", "intl_sea", "intl_south_asia", "intl_africa")
_PAPERS = {PaperSize.A4: "a4", PaperSize.LETTER: "us-letter"}
_BLANK: dict[str, Any] = {"title": "-", "byline": [], "paper": "a4", "language": "en", "cover": False, "sections": []}
_TABLE_WIDTH_IN_CHARACTERS = 104  # characters in a line of a table
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff](?:[^“”\n]*”|(?=[:,;]| [=(×]|$))")


@dataclass(frozen=True)
class Pdf:
    """A rendered PDF, with the characters that no font could print."""

    content: bytes
    unprintable_characters: list[str]  # the characters that no font has; each is printed as its code


@cache
def _fonts() -> typst.Fonts:
    """Return the fonts for the PDF: Noto for the most widely written scripts, and the machine's own for any other."""
    return typst.Fonts(font_paths=[str(files(f"justmytype_{pack}") / "fonts") for pack in _FONT_PACKS])


def _typeset(data: dict[str, Any], as_picture: bool = False) -> bytes:
    """Typeset a document's data as a PNG picture or a PDF/A file.

    PDF/A raises an error for a character that no font has.
    """
    with as_file(files("fairaudit.report.render") / "templates" / "report.typ") as template:
        compiler = typst.Compiler(str(template), font_paths=_fonts(), sys_inputs={"data": json.dumps(data)})
        form: Any = {"format": "png", "ppi": 200} if as_picture else {"format": "pdf", "pdf_standards": ["a-2b"]}
        content = compiler.compile(**form)
    assert isinstance(content, bytes)
    return content


def _unprintable_characters(letters: Collection[str]) -> list[str]:
    ordered = sorted(letters)
    try:
        _typeset(_BLANK | {"byline": ordered})
    except typst.TypstError:
        half = len(ordered) // 2
        return _unprintable_characters(ordered[:half]) + _unprintable_characters(ordered[half:]) if half else ordered
    return []


def column_widths(shown: pd.DataFrame, numeric: Sequence[bool]) -> tuple[list[float], float]:
    """Return the widths of a table's columns in characters, and the factor by which its type must shrink to fit.

    Text columns narrow before numeric ones do, and no number is broken.
    """
    least, wanted = [], []
    for (name, cells), is_numeric in zip(shown.items(), numeric, strict=True):
        word, longest = (max(map(len, texts)) for texts in (" ".join([name, *cells]).split(" "), [*cells, ""]))
        if is_numeric:
            least.append(2.2 + word)
        else:
            least.append(3.2 + max(min(word, 14), min(longest / 3.5, 28)))
        wanted.append(max(least[-1], 3.2 + min(max(longest, len(name) / 2 + 2), 80)))
    if sum(wanted) <= _TABLE_WIDTH_IN_CHARACTERS:
        return wanted, 1
    slack = max(_TABLE_WIDTH_IN_CHARACTERS - sum(least), 0) / max(sum(wanted) - sum(least), 1)
    return [low + slack * (high - low) for low, high in zip(least, wanted, strict=True)], min(
        1, _TABLE_WIDTH_IN_CHARACTERS / sum(least)
    )


def _block_as_dict(voice: MessageRenderer, block: Block, before: Block | None, after: Block | None) -> dict[str, Any]:
    match block:
        case Chart():
            parts = cached_drawing(block, voice) | {"description": voice(block.description)}
        case Table():
            shown = block.as_text_frame(voice)
            widths, shrink = column_widths(shown, block.is_numeric_by_column)
            parts = {"head": list(shown), "rows": shown.to_numpy().tolist(), "widths": widths, "shrink": shrink}
            parts |= {
                "numeric": block.is_numeric_by_column,
                "share": min(max(sum(widths) / _TABLE_WIDTH_IN_CHARACTERS, 0.6), 1),
            }
        case Callout(tone, title, lines):
            parts = {"tone": tone, "title": voice(title), "lines": list(map(voice, lines))}
        case Text(text, small):
            parts = {"text": voice(text), "small": small}
            introduces_a_box = isinstance(after, Callout) and not small
            parts["leads"] = introduces_a_box or (isinstance(before, Heading) and isinstance(after, Chart | Table))
        case HeadlineFigureTiles(tiles):
            parts = {"tiles": [list(map(voice, tile)) for tile in tiles]}
        case Heading(text):
            parts = {"text": voice(text)}
    return parts | {"kind": type(block).__name__}


def _chapter_as_dict(voice: MessageRenderer, chapter: Chapter) -> dict[str, Any]:
    blocks = list(flatten_blocks(chapter.blocks))
    parts = map(partial(_block_as_dict, voice), blocks, [None, *blocks], [*blocks[1:], None])
    return {"title": voice(chapter.title), "blocks": list(parts)}


def _with_unprintable_characters_replaced(part: Any, codes: dict[int, str]) -> Any:
    """Return the PDF's data with unprintable characters replaced by their `codes`, and direction marks after
    right-to-left names.
    """
    if isinstance(part, str):
        return _RIGHT_TO_LEFT.sub("\\g<0>\u200e", part.translate(codes))
    if isinstance(part, dict):
        return {key: _with_unprintable_characters_replaced(value, codes) for key, value in part.items()}
    return (
        [_with_unprintable_characters_replaced(value, codes) for value in part]
        if isinstance(part, list | tuple)
        else part
    )


def render_pdf(document: Document, paper: PaperSize) -> Pdf:
    """Return a document as a PDF. A character that no font has is printed as its code point."""
    document, voice = with_cover_fitted_to_one_page(document, paper), document.voice
    data = {
        "title": voice(document.title),
        "byline": list(map(voice, document.byline)),
        "preface": document.preface_text and voice(document.preface_text),
        "legend": document.text_on_every_page and voice(document.text_on_every_page),
        "paper": _PAPERS[paper],
        "language": voice.language_tag.partition("-")[0],
        "page_number": voice(page_number("#1", "#2")),
        "cover": document.has_cover_page and bool(document.chapters),
        "sections": [_chapter_as_dict(voice, chapter) for chapter in document.chapters],
    }
    codes = {code: " " for code in range(160) if unicodedata.category(chr(code)) == "Cc" and chr(code) != "\n"}
    try:
        return Pdf(_typeset(_with_unprintable_characters_replaced(data, codes)), [])
    except typst.TypstError:
        lacking = _unprintable_characters(
            {letter for letter in json.dumps(data, ensure_ascii=False) if ord(letter) >= 160}
        )
        codes |= {ord(letter): f"[U+{ord(letter):04X}]" for letter in lacking}
        return Pdf(_typeset(_with_unprintable_characters_replaced(data, codes)), lacking)


def chart_png(chart: Chart, voice: MessageRenderer) -> bytes:
    """Return one chart as a PNG image."""
    return _typeset(_BLANK | {"picture": _block_as_dict(voice, chart, None, None)}, as_picture=True)


def unprintable_sentence(rendered_pdf: Pdf) -> TranslatableText:
    """Return the advice on what to do about the characters that no font could print in a PDF."""
    return say(
        "No font on this machine has {characters}, so the PDF gives such a character by its code. "
        "Install a font that has it and start FairAudit again, or hand in the HTML report.",
        characters=UntranslatedText(" ".join(rendered_pdf.unprintable_characters[:20])),
    )
