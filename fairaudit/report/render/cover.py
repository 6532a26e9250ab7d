"""Fit the report's first chapter on one page, by shrinking its type or by moving its chart overleaf."""

import math
from dataclasses import replace

from fairaudit.core.messages import MessageRenderer, say
from fairaudit.report.blocks import Block, Callout, Chapter, Chart, Document, Heading, Table, Text, flatten_blocks
from fairaudit.report.render.drawing import WIDTH, cached_drawing
from fairaudit.spec.output_options import PaperSize

FONT_SIZES = (10, 9.5, 9, 8.5, 8, 7.5)  # of its type, in points
_MIN_FONT_SIZE_WITH_PICTURE = 8
_PAGE_HEIGHTS = {PaperSize.A4: 640, PaperSize.LETTER: 590}  # points under the title and the first heading
_LETTER, _LINE = 0.49, 1.25  # the mean width of a letter and the height of a line, as shares of the type's size


def _text_height(text: str, size: float) -> float:
    return math.ceil(len(text) * _LETTER * size / (WIDTH - 20)) * _LINE * size


def _estimated_block_height(block: Block, voice: MessageRenderer, size: float) -> float:
    """Return an estimate of a block's height on the page, in points, erring on the high side."""
    match block:
        case Heading(text) | Text(text):
            return _text_height(voice(text), size) + 0.7 * size
        case Callout(_, title, lines):
            return sum(_text_height(voice(line), size) + 0.2 * size for line in (title, *lines)) + 1.3 * size
        case Chart():
            return cached_drawing(block, voice)["height"] + 20
        case Table():
            return (len(block) + 2) * 1.7 * size
    return 6 * size


def largest_fitting_font_size(document: Document, paper: PaperSize) -> float | None:
    """Return the largest font size at which a document's first chapter fits on one page, or None if no size does."""
    blocks = [
        *flatten_blocks(document.chapters[0].blocks),
        *([Text(document.preface_text)] if document.preface_text else []),
    ]
    return next(
        (
            size
            for size in FONT_SIZES
            if sum(_estimated_block_height(one, document.voice, size) for one in blocks) <= _PAGE_HEIGHTS[paper]
        ),
        None,
    )


def with_cover_fitted_to_one_page(document: Document, paper: PaperSize) -> Document:
    """Return the document with its first page's charts and tables moved to the second page, if the text would not fit
    otherwise.
    """
    if (
        not (document.has_cover_page and document.chapters)
        or (largest_fitting_font_size(document, paper) or 0) >= _MIN_FONT_SIZE_WITH_PICTURE
    ):
        return document
    (cover, *others) = document.chapters
    stays = list[Block]()
    goes = list[Block]()
    blocks = list(flatten_blocks(cover.blocks))
    for before, block, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
        is_caption = isinstance(block, Text) and block.small and isinstance(before, Chart | Table)
        is_its_heading = isinstance(block, Heading) and isinstance(after, Chart | Table)
        (goes if isinstance(block, Chart | Table) or is_caption or is_its_heading else stays).append(block)
    overleaf = [Chapter(say("At a glance"), goes)] if goes else []
    return replace(document, chapters=[replace(cover, blocks=stays), *overleaf, *others])
