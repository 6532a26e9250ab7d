"""What the audit of every trait returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd
from scipy.special import ndtri

from fairaudit.core.listing import Listing
from fairaudit.methods.findings.pairs import Pair
from fairaudit.methods.gap.estimate import POWER, Gap, Verdict
from fairaudit.methods.gap.exact import Exact
from fairaudit.spec.question import Question

_OF_CELLS = ("trait", "category", "reference", "unit", "stage")
_OF_GAPS = ("size", "estimate", "low", "high", "p_value", "verdict")
_POWER_Z = float(ndtri(POWER))


@dataclass(frozen=True)
class Tested:
    """One category against another, in the whole table or in a part of it. Its p-value allows for all the others."""

    trait: str
    category: str
    reference: str
    unit: str | None  # None for the whole table
    gap: Gap
    stage: str | None = None  # the passage that leads to it
    exact: Exact | None = None  # in a small table
    pair: Pair = field(kw_only=True, compare=False, repr=False)

    @property
    def p_value(self) -> float:
        """The least chance of any false finding at which it would be established."""
        return self.gap.p_value

    @property
    def is_established(self) -> bool:
        """Whether either side fared worse."""
        return self.gap.verdict in (Verdict.PROTECTED_WORSE, Verdict.REFERENCE_WORSE)

    @property
    def is_turned(self) -> bool:
        """Whether its `category` is its pair's reference."""
        return self.category != self.pair.category

    def turned(self) -> Self:
        """Told from the other side."""
        return replace(self, category=self.reference, reference=self.category, gap=self.gap.turned())

    def question(self, in_unit: bool = True) -> Question:
        """That audits this comparison alone; in its own unit, where a filter can say so."""
        asked, recipe = self.pair.question, self.pair.study.recipe
        asked = replace(asked, protected=asked.reference, reference=asked.protected) if self.is_turned else asked
        if not in_unit or self.unit is None or asked.by is None or recipe.breakdown is not None:
            return asked
        context = tuple(name for name in asked.context or () if name != asked.by)
        return replace(asked, where=asked.where | {asked.by: (self.unit,)}, by=None, context=context)


@dataclass(frozen=True)
class OverTime:
    """A finding's gap in the latest period, and before it."""

    period: str
    latest: Gap
    earlier: Gap
    changed: bool  # beyond chance


@dataclass(frozen=True)
class Finding(Tested):
    """The `category` fared worse than comparable people of the `reference`. Its gap allows for the search too."""

    conditions: dict[str, str] = field(default_factory=dict)  # on the context or on other traits, of a group
    period: str | None = None  # the latest one, if it shows there alone
    over_time: OverTime | None = None


@dataclass(frozen=True, eq=False)
class Findings(Listing[Finding]):
    """What is established, each harm once: what is new in the latest period, and then the largest."""

    findings: tuple[Finding, ...]
    tested: tuple[Tested, ...]  # the whole table's first
    alpha: float  # the chance of any finding, had all been treated alike
    critical: float  # the z that a gap in the whole table had to pass
    critical_in_units: float

    def _items(self) -> Sequence[Finding]:
        return list(self.findings)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Sequence) else NotImplemented

    @property
    def whole(self) -> list[Tested]:
        """The cells of the whole table, from the first stage to the outcome."""
        return [cell for cell in self.tested if cell.unit is None and cell.stage == self.tested[0].stage]

    def over_all(self, cell: Tested) -> Tested:
        """The same comparison from the first stage to the outcome, for a cell that is of one passage."""
        if cell.stage == self.tested[0].stage:
            return cell
        whole = (one for one in self.whole if {one.category, one.reference} == {cell.category, cell.reference})
        same = next((one for one in whole if one.trait == cell.trait), cell)
        return same if same.category == cell.category else same.turned()

    def detectable(self, cell: Tested) -> float:
        """The gap that a cell would show four times in five."""
        return ((self.critical_in_units if cell.unit else self.critical) + _POWER_Z) * cell.gap.error

    @property
    def cells(self) -> pd.DataFrame:
        """All that was tested. An established one has the figures that allow for the search."""
        columns = {
            name: [getattr(one if name in _OF_CELLS else one.gap, name) for one in self.tested]
            for name in (*_OF_CELLS[:4], *_OF_GAPS, *_OF_CELLS[4:])
        }
        frame = pd.DataFrame(columns | {name: pd.Series(columns[name], dtype=object) for name in ("unit", "stage")})
        frame["verdict"] = frame["verdict"].astype(str)
        return frame if frame["stage"].notna().any() else frame.drop(columns="stage")
