"""The pieces of a page or a report. They hold messages, which become plain text only where they are shown."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TypeVar

import plotly.graph_objects as go
from babel.numbers import get_decimal_symbol, get_group_symbol

from fairaudit.core.caching import ResultCache
from fairaudit.core.messages import Change, MessageRenderer, TextRenderer, TranslatableText
from fairaudit.core.published_cells import NOBODY, About
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.report.tables import Table
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.report.text.renderer import ENGLISH
from fairaudit.spec.output_options import Section
from fairaudit.study.prepare import Study

Mark = TypeVar("Mark")


@dataclass(frozen=True)
class Heading:
    text: TranslatableText


@dataclass(frozen=True)
class Text:
    text: TranslatableText
    small: bool = False


class CalloutTone(StrEnum):
    """The colour of a callout, which tells the reader how serious its content is."""

    FINDING = "finding"
    CAUTION = "caution"
    CLEAR = "clear"
    NOTE = "note"


@dataclass(frozen=True)
class Callout:
    """A coloured box with a title and some lines of text."""

    tone: CalloutTone
    title: TranslatableText
    lines: Sequence[TranslatableText] = ()
    about_finding: Comparison | None = None  # that it tells of
    is_auditors_note: bool = False  # whether it is a note of theirs
    repeats_first_page: bool = False


@dataclass(frozen=True)
class HeadlineFigureTiles:
    """A row of headline figures, each with a label, a value and a line beneath."""

    tiles: Sequence[tuple[TranslatableText, TranslatableText, TranslatableText]]


@dataclass(frozen=True, eq=False)
class Chart:
    """A chart for a page or a report, with the people that it describes, so that it can be withheld for privacy.

    It is withheld as a whole, unless it has marks (`people_by_data_point`) that can be left out singly.
    """

    make_plotly_figure: Callable[[TextRenderer, Sequence[int]], go.Figure]  # with the marks at these places
    description: TranslatableText
    about: About
    people_by_data_point: Sequence[About] = ()
    is_histogram: bool = False  # whether a mark that is left out is merged with the next, so that nobody is missing
    memo: ResultCache = field(default_factory=ResultCache, init=False)

    @staticmethod
    def hidden_or_shown_as_a_whole(
        draw: Callable[[TextRenderer], go.Figure], formatter: NumberFormatter, description: TranslatableText
    ) -> "Chart":
        """Return a chart that is shown or withheld as a whole, because all its figures are about the same people."""
        return Chart(lambda render_text, _: draw(render_text), description, formatter.about)

    @staticmethod
    def with_hideable_marks(
        draw: Callable[[TextRenderer, list[Mark]], go.Figure],
        marks: Sequence[Mark],
        about: Iterable[About],
        description: TranslatableText,
    ) -> "Chart":
        """Return a chart whose bars or dots (`marks`) can be withheld one by one.

        `about` gives the people behind each.
        """
        return Chart(
            lambda render_text, kept: draw(render_text, [marks[at] for at in kept]), description, NOBODY, list(about)
        )

    @staticmethod
    def histogram(
        draw: Callable[[TextRenderer, Sequence[int]], go.Figure], about: Sequence[About], description: TranslatableText
    ) -> "Chart":
        """Return a histogram whose bars can be merged to hide small counts.

        `about` gives the people up to each bar's end.
        """
        return Chart(draw, description, NOBODY, about, is_histogram=True)

    def plotly_figure(self, voice: MessageRenderer = ENGLISH) -> go.Figure:
        """Return the chart as a Plotly figure in the given language. It is drawn once and then cached."""
        signs = get_decimal_symbol(voice.locale) + get_group_symbol(voice.locale)
        marks = range(len(self.people_by_data_point))
        return self.memo.get(
            "figure", voice, lambda: self.make_plotly_figure(voice, marks).update_layout(separators=signs)
        )


@dataclass(frozen=True)
class CollapsibleSection:
    """A titled group of blocks that is collapsed in the dashboard, and printed open in the report."""

    title: TranslatableText
    blocks: Sequence["Block"]


Block = Heading | Text | Callout | HeadlineFigureTiles | Chart | Table | CollapsibleSection


@dataclass(frozen=True, eq=False)
class Chapter:
    """One titled part of a document."""

    title: TranslatableText
    blocks: Sequence[Block]
    report_section: Section | None = None  # in the report


@dataclass(frozen=True, eq=False)
class Document:
    """A report or a statutory document, ready to be rendered as HTML, a PDF, a Word file or a workbook."""

    title: TranslatableText
    byline: Sequence[TranslatableText]
    chapters: Sequence[Chapter]
    has_cover_page: bool = False  # whether the first chapter is to fill one page
    text_on_every_page: TranslatableText | None = None  # stands on every page
    preface_text: TranslatableText | None = None  # stands under the byline
    voice: MessageRenderer = ENGLISH
    has_page_per_chapter: bool = False
    has_title: bool = True  # letters have none, and no page numbers, since each goes to somebody else

    def with_final_block(self, block: Block) -> "Document":
        """Return the same document, with one more block at the end of its last chapter."""
        last = (replace(chapter, blocks=[*chapter.blocks, block]) for chapter in self.chapters[-1:])
        return replace(self, chapters=[*self.chapters[:-1], *last])

    def section_blocks(self, section: Section) -> Sequence[Block]:
        """Return the display blocks of one section of a report, or nothing if the report lacks that section."""
        return next((one.blocks for one in self.chapters if one.report_section == section), ())


def flatten_blocks(blocks: Iterable[Block]) -> Iterator[Heading | Text | Callout | HeadlineFigureTiles | Chart | Table]:
    """Yield the display blocks, replacing each collapsible section by a heading and its contents."""
    for block in blocks:
        if isinstance(block, CollapsibleSection):
            yield from flatten_blocks([Heading(block.title), *block.blocks])
        else:
            yield block


def transform_text_in_block(block: Block, change: Change) -> Block:
    """Return a copy of a display block with the function `change` applied to every part of its messages, even inside a
    chart.
    """

    def new(words: TranslatableText) -> TranslatableText:
        return words.rewritten(change)

    match block:
        case Heading() | Text():
            return replace(block, text=new(block.text))
        case Callout():
            return replace(block, title=new(block.title), lines=list(map(new, block.lines)))
        case HeadlineFigureTiles():
            return HeadlineFigureTiles([(new(label), new(value), new(detail)) for label, value, detail in block.tiles])
        case Chart(draw):
            return replace(
                block, make_plotly_figure=lambda render_text, kept: draw(lambda words: render_text(new(words)), kept)
            )
        case Table():
            return block.rewritten(change)
        case CollapsibleSection():
            return CollapsibleSection(new(block.title), [transform_text_in_block(one, change) for one in block.blocks])


def with_user_labels(study: Study, blocks: Iterable[Block]) -> list[Block]:
    """Return the display blocks with the user's own labels in place of the table's column names and values."""
    return (
        [transform_text_in_block(block, DisplayNames(study).with_user_label) for block in blocks]
        if study.user_labels
        else list(blocks)
    )


def footnote(text: TranslatableText) -> Text:
    """Return a block of text in small print."""
    return Text(text, small=True)
