"""A repair, judged by auditing its table again."""

from collections.abc import Iterator
from dataclasses import dataclass

from fairaudit.groups.results import Findings
from fairaudit.parity.gap import Gap, Verdict
from fairaudit.parity.overview import Overview
from fairaudit.repair.accuracy import Accuracy

_NOTICEABLE = 0.005


@dataclass(frozen=True)
class Setback:
    """A gap that the repair left further from zero."""

    measure: str
    before: float
    after: float


@dataclass(frozen=True, eq=False)
class Review:
    before: Overview
    after: Overview
    groups_before: Findings
    groups_after: Findings
    accuracy_before: Accuracy
    accuracy_after: Accuracy
    leakage: tuple[float, float]  # how well the context tells the classes apart (ROC area), before and after

    @property
    def setbacks(self) -> list[Setback]:
        pairs = (Setback(*pair) for pair in self._pairs())
        return [pair for pair in pairs if abs(pair.after) > abs(pair.before) + _NOTICEABLE]

    @property
    def overshoots(self) -> bool:
        return self.after.gap.verdict == Verdict.REFERENCE_WORSE != self.before.gap.verdict

    @property
    def categories(self) -> dict[str, tuple[Gap, Gap]]:
        """Each category's gap before and after, unless it is the whole class."""
        after = self.after.category_gaps
        parts = {label: gap for label, gap in self.before.category_gaps.items() if gap.size < self.before.gap.size}
        return {label: (gap, after[label]) for label, gap in parts.items() if label in after}

    def _pairs(self) -> Iterator[tuple[str, float, float]]:
        gaps = {"the protected class": (self.before.gap, self.after.gap)}
        gaps |= {f"“{label}”": pair for label, pair in self.categories.items()}
        for whom, (before, after) in gaps.items():
            yield f"the raw gap of {whom}", before.raw, after.raw
            yield f"the like-for-like gap of {whom}", before.estimate, after.estimate
        if self.before.errors and self.after.errors:
            yield "the equalized-odds gap", self.before.errors.gap, self.after.errors.gap
