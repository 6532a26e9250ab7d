"""What one step of the story shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairaudit.core.messages import Words
from fairaudit.report.blocks import Chart


@dataclass(frozen=True)
class Scene:
    """A few words and their picture. Several charts are the panels of one picture, and stand side by side."""

    words: Words
    charts: Sequence[Chart]
