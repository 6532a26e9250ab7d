"""What an audit returns: a result for each comparison, and those of them that are findings."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Bools
from fairaudit.core.listing import Listing
from fairaudit.methods.findings.ages import whole_gap
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.findings.pairs import Pair, Untested
from fairaudit.methods.findings.places import Places
from fairaudit.methods.gap.estimate import gap_among, gaps_within
from fairaudit.methods.gap.results import Gap, Verdict

_OF_CELLS = ("trait", "category", "reference", "unit", "stage")
_OF_GAPS = ("size", "estimate", "low", "high", "p_value", "verdict")


@dataclass(frozen=True)
class OverTime:
    """A finding's gap in some periods and in the others: those of a change, or else the latest."""

    periods: tuple[str, ...]
    during: Gap
    otherwise: Gap
    changed: bool  # beyond chance
    is_to_the_end: bool  # whether the latest period is among them


@dataclass(frozen=True, kw_only=True)
class Result(Comparison):
    """A comparison with its gap. It is a finding if it is established, and is not told better by another."""

    gap: Gap
    pair: Pair = field(compare=False, repr=False)
    over_time: OverTime | None = None

    @staticmethod
    def of(pair: Pair, gap: Gap, **where: Any) -> "Result":
        """Of a pair in the whole table, or `where` some fields of a comparison say."""
        return Result(**vars(pair.comparison) | where, gap=gap, pair=pair)

    @property
    def p_value(self) -> float:
        """The least chance of any false finding at which it would be established."""
        return self.gap.p_value

    @property
    def is_harm(self) -> bool:
        """Whether it is established that its category fared worse."""
        return self.gap.verdict == Verdict.PROTECTED_WORSE

    def judged(self, p_value: float, alpha: float, critical: float | None = None) -> "Result":
        """With the verdict of `Gap.judged`. Of many parts of a table some always look uneven, so that tells nothing."""
        gap = self.gap.judged(p_value, alpha, critical)
        is_idle = gap.verdict == Verdict.MAY_BE_CHANCE and not self.is_whole
        return replace(self, gap=replace(gap, verdict=Verdict.TOO_LITTLE_DATA) if is_idle else gap)


def measured(pair: Pair, comparison: Comparison, places: Places) -> Result | None:
    """The gap of a pair where a comparison says, with a plain verdict. None if a side has nobody there."""
    if comparison.is_whole:
        return Result.of(pair, whole_gap(pair))
    gap = gap_among(pair.baseline, pair.contrast, places.entries(pair.study, comparison))
    if gap is None:
        return None
    return Result.of(pair, gap, unit=comparison.unit, conditions=comparison.conditions, period=comparison.period)


def in_units(pair: Pair, places: Places, among: Bools | bool = True, **where: str) -> list[Result]:
    """The pair within each unit, among some entries, with plain verdicts."""
    labels, codes = places.unit_labels(pair.study), np.where(among, places.units(pair.study), -1)
    gaps = gaps_within(pair.baseline, pair.contrast, codes)
    return [Result.of(pair, gap, unit=labels[code], **where) for code, gap in gaps.items()]


def named_result(pair: Pair, alpha: float) -> Result:
    """A named comparison was not searched for, so its own test is at α, shared among any cuts of a scale."""
    gap, cuts = whole_gap(pair), max(len(pair.study.population.cuts), 1)
    return Result.of(pair, gap.judged(float(np.minimum(cuts * gap.test.p_value, 1)), alpha))


@dataclass(frozen=True, eq=False)
class Findings(Listing[Result]):
    """What is established, each harm once: what is new in the latest period, and then the largest."""

    findings: tuple[Result, ...]
    tested: tuple[Result, ...]  # the whole table's first
    untested: tuple[Untested, ...]
    alpha: float  # the chance of any finding, had all been treated alike
    critical: float  # the z that a gap in the whole table had to pass
    critical_in_units: float
    places: Places = field(repr=False)
    remarks: tuple[Result, ...] = ()  # established too, but against the younger, whom the setting does not protect

    def _items(self) -> Sequence[Result]:
        return list(self.findings)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Sequence) else NotImplemented

    @property
    def stage(self) -> str | None:
        """That which the audit as a whole is of. It is None from the first stage to the outcome."""
        return self.tested[0].stage

    @property
    def whole_table(self) -> list[Result]:
        """The results of the whole table and the whole process."""
        return [one for one in self.tested if one.is_whole and one.stage == self.stage]

    @cached_property
    def _known(self) -> dict[Comparison, Result]:
        return {one.comparison: one for one in (*self.tested, *self.findings, *self.remarks)}

    def result(self, comparison: Comparison) -> Result | None:
        """That of any comparison of two categories that were tested. It is never judged a second time.

        One that the audit did not test is measured on the same models, and is not established.
        """
        if (comparison := comparison.comparison) in self._known:
            return self._known[comparison]
        pairs = (pair for one in self.tested if one.is_whole for pair in (one.pair, one.pair.reversed()))
        pair = next((pair for pair in pairs if pair.comparison == comparison.everywhere()), None)
        if pair is None or (found := measured(pair, comparison, self.places)) is None:
            return None
        return self.judged(found)

    def judged(self, found: Result) -> Result:
        """A result that was measured afterwards, as the audit has it, or with the p-value of its other direction."""
        if found.comparison in self._known:
            return self._known[found.comparison]
        other = self._known.get(found.reversed())
        critical = self.critical_in_units if found.unit else self.critical
        return found.judged(other.p_value if other else 1, self.alpha, critical)

    def in_outcome(self, finding: Result) -> Result:
        """The same people from the first stage to the outcome, for a finding at one stage."""
        return self.result(replace(finding.comparison, stage=self.stage)) or finding

    def detectable(self, result: Result) -> float:
        """The gap that its test would show four times in five."""
        if result.pair.is_named and result.is_whole:
            return result.gap.detectable
        return result.gap.detectable_past(self.critical_in_units if result.unit else self.critical)

    @property
    def cells(self) -> pd.DataFrame:
        """All that was tested. An established one has the interval that allows for the search."""
        columns = {
            name: [getattr(one if name in _OF_CELLS else one.gap, name) for one in self.tested]
            for name in (*_OF_CELLS[:4], *_OF_GAPS, *_OF_CELLS[4:])
        }
        frame = pd.DataFrame(columns | {name: pd.Series(columns[name], dtype=object) for name in ("unit", "stage")})
        frame["verdict"] = frame["verdict"].astype(str)
        return frame if frame["stage"].notna().any() else frame.drop(columns="stage")
