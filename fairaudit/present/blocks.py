"""The pieces of a page or a report. Their text is always plain: whoever shows it escapes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go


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
    formats: Mapping[str, Callable[[Any], str]] = field(default_factory=dict)
    spans: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # a column -> the two that hold its interval

    def shown(self) -> pd.DataFrame:
        texts = {}
        for name, cells in self.frame.items():
            if name in self.formats:
                texts[name] = [self.formats[name](cell) for cell in cells]
            elif cells.dtype.kind in "iu":
                texts[name] = [f"{cell:,}" for cell in cells]
            else:
                texts[name] = ["" if pd.isna(cell) else str(cell) for cell in cells]
        for name, (low, high) in self.spans.items():
            spell = self.formats[name]
            texts[name] = [
                f"{text} ({spell(lo)} to {spell(hi)})" if np.isfinite([lo, hi]).all() else text
                for text, lo, hi in zip(texts[name], self.frame[low], self.frame[high], strict=True)
            ]
            del texts[low], texts[high]
        return pd.DataFrame(texts, columns=list(texts))

    def is_numeric(self, column: str) -> bool:
        return column in self.formats or self.frame[column].dtype.kind in "iuf"


@dataclass(frozen=True)
class Fold:
    """Folded away on a page; open in the report."""

    title: str
    blocks: Sequence["Block"]


Block = Heading | Text | Callout | Tiles | Chart | Table | Fold


def tables_in(blocks: Sequence[Block]) -> list[Table]:
    found = []
    for block in blocks:
        found += [block] if isinstance(block, Table) else tables_in(block.blocks) if isinstance(block, Fold) else []
    return found
