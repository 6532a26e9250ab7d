"""The user's names in the tables, charts and sentences that quote the table's own."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import plotly.graph_objects as go

from fairaudit.report.blocks import Block, Callout, Chart, Fold, Heading, Sentence, Table, Text, sentence
from fairaudit.report.charts.figures import SIDE_NAMES, literal
from fairaudit.report.text.names import Names
from fairaudit.report.text.words import capitalised

_VERBATIM = ("How it was read", "File", "Settings")  # the record is of the table as it is


@dataclass(frozen=True, eq=False)
class Relabeller:
    """It replaces only whole cells, whole conditions and quotations, so no ordinary word is taken for a name."""

    names: Names

    @cached_property
    def _called(self) -> Mapping[str, str]:
        called, traits = {}, self.names.study.question.sensitive
        for key, label in self.names.study.labels.items():
            column, _, value = (part.strip() for part in key.partition("="))
            if label.strip():
                called[f"{column} = {value}" if value else column] = label
                if value and (column in traits or column == self.names.study.question.by):
                    called[value] = label
        return called

    def cell(self, text: str) -> str:
        """A name, a value, or some conditions."""
        if text in self._called:
            return self._called[text]
        called, parts = self._called, (part.partition(" = ") for part in text.split(" and "))
        told = (called.get(name + sign + value, called.get(name, name) + sign + value) for name, sign, value in parts)
        return " and ".join(told) if " = " in text else text

    def _text(self, text: str) -> str:
        new = re.sub("“([^“”]*)”", lambda found: f"“{self.cell(found[1])}”", text)
        return text if new == text else sentence(new, text.about) if isinstance(text, Sentence) else new

    def _figure(self, figure: go.Figure) -> go.Figure:
        sides = {SIDE_NAMES["protected"]: self.names.protected, SIDE_NAMES["reference"]: self.names.reference}
        for trace in (trace for trace in figure.data if trace.name in sides):
            trace.name = literal(capitalised(sides[trace.name]), 80)
        if self._called and (ticks := figure.layout.yaxis.ticktext):
            plain = (html.unescape(tick.replace("<br>", " ")) for tick in ticks)
            figure.update_layout(yaxis_ticktext=[literal(self.cell(tick)) for tick in plain])
        return figure

    def _redrawn(self, draw: Callable[[list[int]], go.Figure], kept: list[int]) -> go.Figure:
        return self._figure(draw(kept))

    def block(self, block: Block) -> Block:
        """Under the user's names. A chart's legend names the two classes even without any."""
        match block:
            case Chart(with_only=draw):
                redraw = draw and partial(self._redrawn, draw)
                return replace(block, figure=self._figure(block.figure), with_only=redraw)
            case Fold():
                return replace(block, blocks=self.blocks(block.blocks))
            case _ if not self._called:
                return block
            case Heading(text):
                start, word, name = re.split(r"( by | each )|$", text, maxsplit=1)
                return Heading(f"{start}{word or ''}{self.cell(name)}")
            case Text():
                return replace(block, text=self._text(block.text))
            case Callout():
                return replace(block, title=self._text(block.title), lines=list(map(self._text, block.lines)))
            case Table() if block.name not in _VERBATIM:
                texts = [name for name in block.frame if not block.is_numeric(name)]
                cells = {
                    name: block.frame[name].map(lambda cell: self.cell(cell) if isinstance(cell, str) else cell)
                    for name in texts
                }
                return replace(block, frame=block.frame.assign(**cells))
        return block

    def blocks(self, blocks: Sequence[Block]) -> list[Block]:
        """Each of them."""
        return list(map(self.block, blocks))
