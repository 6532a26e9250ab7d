"""The pieces of a page or a report. Their text is always plain: whoever shows it escapes it.

Each says whom it is `about`. One that does not is shown on the pages, and withheld from all that is handed in.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fairaudit.core.cell import NOBODY, About, OfPeople
from fairaudit.report.text.numbers import figure

WITHHELD = "withheld"
Formats = Mapping[str, Callable[[Any], str]]


Mark = TypeVar("Mark")


class Sentence(str):
    """A line that is about other people than the rest of its block. Joined to another text, it declares nothing."""

    about: About


class OwnWords(str):
    """What the auditor wrote, which is printed as it is."""


def sentence(text: str, about: About) -> Sentence:
    """A text, with the people that it is about."""
    made = Sentence(text)
    made.about = about
    return made


def about_all(results: Iterable[OfPeople]) -> About:
    """For a sentence that tells of several results."""
    return tuple(cell for result in results for cell in result.about)


@dataclass(frozen=True)
class Heading:
    """It holds no figure."""

    text: str


@dataclass(frozen=True)
class Text:
    text: str
    about: About | None = None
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
    about: About | None = None


@dataclass(frozen=True)
class Tiles:
    """Headline figures: label, value, and a line beneath."""

    tiles: Sequence[tuple[str, str, str]]
    about: About | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure that is shown whole or not at all, or else one whose `marks` can be left out singly."""

    figure: go.Figure
    description: str
    about: About | None = None
    marks: Sequence[About] = ()
    with_only: Callable[[list[int]], go.Figure] | None = None  # draws it again, with some of its marks

    @staticmethod
    def of(
        draw: Callable[[list[Mark]], go.Figure], marks: Sequence[Mark], about: Iterable[About], description: str
    ) -> "Chart":
        """`about` has the people behind each of the `marks`."""
        return Chart(draw(list(marks)), description, NOBODY, list(about), lambda kept: draw([marks[at] for at in kept]))


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` keeps its numbers for the workbook; `formats` turns a column's into text."""

    name: str
    frame: pd.DataFrame
    formats: Formats = field(default_factory=dict)
    spans: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # a column -> the two that hold its interval
    about: About | None = None
    lines: Sequence[About] = ()  # in place of that, or beside it: whom each line is about
    also: Mapping[tuple[str, ...], Sequence[About]] = field(default_factory=dict)  # whom else, in some columns
    withheld: Mapping[int, Sequence[str]] = field(default_factory=dict)  # a line -> its columns that were emptied

    @staticmethod
    def of(name: str, headings: Sequence[str], rows: Iterable[Sequence[Any]], **details: Any) -> "Table":
        """From rows of cells. `details` are its other fields."""
        return Table(name, pd.DataFrame(list(rows), columns=list(headings)), **details)

    @property
    def all_formats(self) -> Formats:
        """With those of an interval's ends, which are written as their figure is."""
        return {end: self.formats[name] for name, ends in self.spans.items() for end in ends} | dict(self.formats)

    def withholding(self, lines: Sequence[bool], columns: Sequence[str]) -> "Table":
        """The same, without the figures in these columns of some lines."""
        if not any(lines):
            return self
        frame, chosen = self.frame.copy(), np.array(lines)
        for name in columns:
            frame[name] = (frame[name].astype("Int64") if frame[name].dtype.kind in "iu" else frame[name]).mask(chosen)
        more = {line: (*self.withheld.get(line, ()), *columns) for line in np.flatnonzero(chosen).tolist()}
        return replace(self, frame=frame, withheld=dict(self.withheld) | more)

    def texts(self) -> dict[str, list[str]]:
        """Column by column. An interval's ends are columns of their own."""
        formats, texts = self.all_formats, {}
        for name, cells in self.frame.items():
            if name in formats:
                texts[name] = [formats[name](np.nan if cell is pd.NA else cell) for cell in cells]
            elif cells.dtype.kind in "iu":
                texts[name] = ["" if cell is pd.NA else figure(cell) for cell in cells]
            else:
                texts[name] = ["" if pd.isna(cell) else str(cell) for cell in cells]
        for line, columns in self.withheld.items():
            for name in columns:
                texts[name][line] = "" if any(name in ends for ends in self.spans.values()) else WITHHELD
        return texts

    def shown(self) -> pd.DataFrame:
        """As texts, with each interval beside its figure."""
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
    """The blocks, with each fold opened under a heading."""
    for block in blocks:
        if isinstance(block, Fold):
            yield from unfolded([Heading(block.title), *block.blocks])
        else:
            yield block


def footnote(text: str, about: About = NOBODY) -> Text:
    """Small print. By default it only explains."""
    return Text(text, about, small=True)
