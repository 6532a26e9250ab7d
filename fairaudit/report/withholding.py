"""The one pass over all that is handed in. It takes out whatever is about a few people, or declares nobody."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import plotly.graph_objects as go

from fairaudit.core.cell import NOBODY, OUTCOME, About, Census
from fairaudit.core.errors import counted
from fairaudit.engine.disclosure import showable
from fairaudit.report.blocks import (
    Block,
    Callout,
    Chart,
    Document,
    Heading,
    OwnWords,
    Sentence,
    Table,
    Text,
    Tiles,
    Tone,
    footnote,
    unfolded,
)
from fairaudit.report.rare_values import Vocabulary

_COVER, _SENTENCES, _TABLES, _CHARTS = range(4)  # who goes first, where two figures cannot both be shown
Judge = Callable[[About | None, tuple[int, ...]], bool]  # whether a figure is shown; the numbers are its place in line


@dataclass(frozen=True)
class _Pass:
    """It is made twice: to hear of every figure, and then to keep those that may be shown."""

    judge: Judge
    discreet: Callable[[str], str]
    unquoted: Callable[[str], str]
    smallest: int

    def _text(self, text: str) -> str:
        return text if isinstance(text, OwnWords) else self.discreet(text)

    def _shows(self, text: str, about: About | None, rank: int) -> bool:
        return self.judge(text.about if isinstance(text, Sentence) else about, (rank, 0, 0))

    def _callout(self, callout: Callout, rank: int) -> Callout:
        if not self._shows(callout.title, callout.about, rank):
            why = f"It would tell how fewer than {self.smallest} people fared. This is no clean bill."
            return Callout(Tone.CAUTION, "A result is withheld", [why])
        lines = [self._text(line) for line in callout.lines if self._shows(line, callout.about, rank)]
        return replace(callout, title=self._text(callout.title), lines=lines)

    def _table(self, table: Table) -> list[Block]:
        """Short tables go first, and in each the largest lines. A line that is withheld is not even named."""
        count = len(table.frame)
        lines: list[About | None] = [(table.about or NOBODY) + line for line in table.lines] or [table.about] * count
        fewest = [min((cell.people for cell in line or () if cell.people), default=0) for line in lines]
        places = [(_TABLES, count, -people) for people in fewest]
        kept = [at for at, line in enumerate(lines) if self.judge(line, places[at])]
        frame = table.frame.iloc[kept].reset_index(drop=True)
        for name in (name for name in frame if not table.is_numeric(name)):
            frame[name] = [self._text(cell) if isinstance(cell, str) else cell for cell in frame[name]]
        shown = replace(table, frame=frame)
        for columns, about in table.also.items():
            refused = np.array([not self.judge((lines[at] or NOBODY) + about[at], places[at]) for at in kept], bool)
            empty = frame[columns[0]].isna().to_numpy()  # beside dashes, a mark would tell where the few people are
            few = any(0 < cell.people < self.smallest for at in kept for cell in about[at])
            shown = shown.withholding((refused | (empty & few)).tolist(), columns)
        note = footnote(f"Withheld from this table: {count - len(kept):,} of its {counted(count, 'line')}.")
        return [shown] * bool(kept) + [note] * (len(kept) < count)

    def _chart(self, chart: Chart) -> list[Block]:
        marks = chart.marks
        kept = [at for at, mark in enumerate(marks) if self.judge(mark, (_CHARTS, len(marks), 0))]
        if not self.judge(chart.about, (_CHARTS, 0, 0)) or (marks and not kept):
            return []
        figure = chart.with_only(kept) if chart.with_only and len(kept) < len(marks) else go.Figure(chart.figure)
        if labels := figure.layout.yaxis.ticktext:
            figure.update_layout(yaxis_ticktext=list(map(self.unquoted, labels)))
        lost = len(marks) - len(kept)
        note = footnote(f"Withheld from this picture, to protect a few people: {lost:,} of its figures.")
        return [Chart(figure, chart.description), *([note] if lost else [])]

    def section(self, blocks: Sequence[Block], is_cover: bool) -> list[Block]:
        """What is left of its blocks. A heading goes with the last thing under it."""
        kept, rank = list[Block](), _COVER if is_cover else _SENTENCES
        for block in unfolded(blocks):
            match block:
                case Heading(text):
                    kept.append(Heading(self._text(text)))
                case Text(text) if self._shows(text, block.about, rank):
                    kept.append(replace(block, text=self._text(text)))
                case Callout():
                    kept.append(self._callout(block, rank))
                case Tiles() if self.judge(block.about, (rank, 0, 0)):
                    kept.append(block)
                case Table():
                    kept += self._table(block)
                case Chart():
                    kept += self._chart(block)
        pairs = pairwise([*kept, Heading("")])
        return [one for one, then in pairs if not (isinstance(one, Heading) and isinstance(then, Heading))]

    def document(self, document: Document) -> Document:
        """What is left of its sections."""
        parts = enumerate(document.sections.items())
        sections = {title: self.section(blocks, document.cover and not place) for place, (title, blocks) in parts}
        return replace(document, sections={title: blocks for title, blocks in sections.items() if blocks})


def _figures(document: Document) -> list[About]:
    """Whom each of its figures is about, in the order in which they get their turn."""
    heard: list[tuple[tuple[int, ...], About]] = []

    def hear(about: About | None, place: tuple[int, ...]) -> bool:
        heard.append((place, about or NOBODY))
        return True

    _Pass(hear, str, str, 0).document(document)
    return [about for _, about in sorted(heard, key=lambda one: one[0])]


def _finished(document: Document, smallest: int, some_withheld: bool) -> Document:
    """Green would vouch for those who are withheld, and its absence would tell on them."""
    told = footnote(
        f"Figures about fewer than {smallest} people are withheld, and so are others from which they could be worked "
        "out. So one tiny category can take large ones with it. In charts, such steps are merged with their neighbours."
    )
    sections = {
        title: [
            replace(block, tone=Tone.NOTE)
            if some_withheld and isinstance(block, Callout) and block.tone == Tone.CLEAR
            else block
            for block in blocks
        ]
        for title, blocks in document.sections.items()
    }
    for blocks in list(sections.values())[-1:]:
        blocks.append(told)
    return replace(document, sections=sections)


def for_outsiders(
    documents: Mapping[str, Document], census: Census, vocabulary: Vocabulary, smallest: int
) -> tuple[dict[str, Document], set[str]]:
    """The documents as they can be handed in together, and the names of those from which something is withheld.

    No document depends on those after it, so the report stays the same when a statutory table is added.
    """
    figures = {name: _figures(document) for name, document in documents.items()}
    shown = showable(census, [about for heard in figures.values() for about in heard], smallest)

    def judge(about: About | None, _place: tuple[int, ...]) -> bool:
        return about is not None and shown.issuperset(about)

    keeping = _Pass(judge, vocabulary.discreet, vocabulary.without_rare_categories, smallest)
    lost = {name: [about for about in heard if not shown.issuperset(about)] for name, heard in figures.items()}
    of_outcomes = {
        name for name, abouts in lost.items() if any(cell.quantity == OUTCOME for about in abouts for cell in about)
    }
    kept = {name: _finished(keeping.document(one), smallest, name in of_outcomes) for name, one in documents.items()}
    return kept, {name for name, abouts in lost.items() if abouts}
