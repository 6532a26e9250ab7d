"""What one step of the story shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairaudit.core.messages import TranslatableText
from fairaudit.report.blocks import Chart


@dataclass(frozen=True)
class Scene:
    """The text and the picture of one step of the story. Several charts are panels of one picture, side by side."""

    narration: TranslatableText
    charts: Sequence[Chart]
