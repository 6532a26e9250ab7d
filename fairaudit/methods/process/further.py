"""The follow-ups of one audit together."""

from dataclasses import dataclass

from fairaudit.methods.process.cutoffs import Cutoffs
from fairaudit.methods.process.funnel import Funnel
from fairaudit.methods.process.trend import Trend


@dataclass(frozen=True, eq=False)
class Further:
    """Each is None where the table lacks what it needs."""

    funnel: Funnel | None = None
    trend: Trend | None = None
    cutoffs: Cutoffs | None = None
