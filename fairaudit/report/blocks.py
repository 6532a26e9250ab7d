"""The pieces of a page or a report. Their text is always plain: whoever shows it escapes it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

WITHHELD = "withheld"
Formats = Mapping[str, Callable[[Any], str]]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    text: str
    small: bool = False


class Tone(StrEnum):
    FINDING = "finding"
    CAUTION = "caution"
    CLEAR = "clear"
    NOTE = "note"


@dataclass(frozen=True)
class Callout:
    tone: Tone
    title: str
    lines: Sequence[str] = ()


@dataclass(frozen=True)
class Tiles:
    """Headline figures: label, value, and a line beneath."""

    tiles: Sequence[tuple[str, str, str]]


@dataclass(frozen=True, eq=False)
class Chart:
    figure: go.Figure
    description: str


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` keeps its numbers for the workbook; `formats` turns a column's into text."""

    name: str
    frame: pd.DataFrame
    formats: Formats = field(default_factory=dict)
    spans: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # a column -> the two that hold its interval
    withheld: Mapping[int, Sequence[str]] = field(default_factory=dict)  # a line -> its columns that were emptied

    def withholding(self, lines: Sequence[bool], columns: Sequence[str]) -> "Table":
        """The same, without the figures in these columns of some lines."""
        if not any(lines):
            return self
        frame, chosen = self.frame.copy(), np.array(lines)
        for name in columns:
            frame[name] = (frame[name].astype("Int64") if frame[name].dtype.kind in "iu" else frame[name]).mask(chosen)
        return replace(
            self, frame=frame, withheld=dict.fromkeys(np.flatnonzero(chosen).tolist(), columns) | dict(self.withheld)
        )

    def texts(self) -> dict[str, list[str]]:
        """Column by column. An interval's ends are columns of their own."""
        formats = {end: self.formats[name] for name, ends in self.spans.items() for end in ends} | dict(self.formats)
        texts = {}
        for name, cells in self.frame.items():
            if name in formats:
                texts[name] = [formats[name](cell) for cell in cells]
            elif cells.dtype.kind in "iu":
                texts[name] = [f"{cell:,}" for cell in cells]
            else:
                texts[name] = ["" if pd.isna(cell) else str(cell) for cell in cells]
        for line, columns in self.withheld.items():
            for name in columns:
                texts[name][line] = WITHHELD if name == columns[0] else ""
        return texts

    def shown(self) -> pd.DataFrame:
        texts = self.texts()
        for name, (low, high) in self.spans.items():
            known = np.isfinite(self.frame[[low, high]].to_numpy(float)).all(axis=1)
            parts = zip(texts[name], texts.pop(low), texts.pop(high), known, strict=True)
            texts[name] = [f"{text} ({start} to {end})" if both else text for text, start, end, both in parts]
        return pd.DataFrame(texts, columns=list(texts))

    def is_numeric(self, column: str) -> bool:
        return column in self.formats or self.frame[column].dtype.kind in "iuf"


@dataclass(frozen=True)
class Fold:
    """Folded away on a page; open in the report."""

    title: str
    blocks: Sequence["Block"]


Block = Heading | Text | Callout | Tiles | Chart | Table | Fold


@dataclass(frozen=True, eq=False)
class Document:
    """What is handed in, whether as HTML, as a PDF or as a workbook."""

    title: str
    byline: Sequence[str]
    sections: Mapping[str, Sequence[Block]]  # by title
    cover: bool = False  # whether the first section is to fill one page


def unfolded(blocks: Sequence[Block]) -> Iterator[Heading | Text | Callout | Tiles | Chart | Table]:
    for block in blocks:
        if isinstance(block, Fold):
            yield from unfolded([Heading(block.title), *block.blocks])
        else:
            yield block
