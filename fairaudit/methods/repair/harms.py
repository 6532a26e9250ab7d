"""What a default repair is to undo."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairaudit.core.arrays import Bools, Ints
from fairaudit.core.cell import About
from fairaudit.core.notes import Code, Note
from fairaudit.methods.gap.baseline import Baseline, testable_categories
from fairaudit.methods.gap.estimate import Gap, Verdict, like_for_like
from fairaudit.methods.gap.within import gaps_within
from fairaudit.methods.groups.results import Group
from fairaudit.study.prepare import Study


def _gap_among(baseline: Baseline, situation: Bools) -> Gap | None:
    gap = gaps_within(baseline.study, baseline.pooled, situation.astype(np.int8) - 1).get(0)
    return None if gap is None or gap.obstacle else gap


def _spread(ends_of: Gap, gap: Gap) -> tuple[float, float]:
    least, most = np.nan_to_num(np.divide(ends_of.missing_interval, gap.missing or np.nan), nan=1)
    return float(np.clip(least, 0, 1)), float(max(most, 1))


def is_absent(part: Gap, whole: Gap) -> bool:
    """Whether some people's gap is not established, and is also clearly narrower than that of the `whole`."""
    worst, best = sorted(part.measure.sign * end for end in (part.low, part.high))
    return best >= 0 and worst > whole.measure.sign * whole.estimate


@dataclass(frozen=True, eq=False)
class Harm:
    """Some protected people of a comparison fared worse than the reference people in their situation."""

    label: str
    baseline: Baseline
    situation: Bools  # per entry: the people who were harmed, and those whom they are compared with
    gap: Gap
    spread: tuple[float, float]  # the ends of its interval, as multiples of its estimate

    @staticmethod
    def of(label: str, baseline: Baseline, about: About, told: Gap | None = None) -> "Harm":
        """From the people behind a gap."""
        study = baseline.study
        situation = np.isin(study.rows, np.concatenate([cell.rows() for cell in about]))
        return Harm.among(label, baseline, situation, told)

    @staticmethod
    def among(label: str, baseline: Baseline, situation: Bools, told: Gap | None = None) -> "Harm":
        """With the interval of the gap there, or the one that the user is `told`, which allows for the search."""
        gap = _gap_among(baseline, situation)
        gap = like_for_like(baseline, baseline.pooled) if gap is None or situation.all() else gap
        return Harm(label, baseline, situation, gap, _spread(told or gap, gap))

    def within(self, rows: Ints) -> "Harm | None":
        """In some rows of the population, such as a period's. None if they show that it is not there."""
        situation = self.situation & np.isin(self.study.rows, rows)
        if np.array_equal(situation, self.situation):
            return self
        if len(np.unique(self.study.protected[situation])) < 2:
            return None
        if (gap := _gap_among(self.baseline, situation)) is None:
            return replace(self, situation=situation)
        if gap.missing <= 0 or is_absent(gap, self.gap):
            return None
        (least, most), (low, high) = self.spread, _spread(gap, gap)
        return Harm(self.label, self.baseline, situation, gap, (min(least, low), max(most, high)))

    @property
    def study(self) -> Study:
        """That of its comparison."""
        return self.baseline.study

    @cached_property
    def members(self) -> Bools:
        """Per entry."""
        return self.situation & self.study.protected


def _whole_class(baseline: Baseline) -> tuple[Harm, list[Note]]:
    """Without the categories that fare no worse than the reference."""
    study = baseline.study
    gaps = {one: like_for_like(baseline, baseline.contrast(one)) for one in testable_categories(study, True)[0]}
    spared = [one for one, gap in gaps.items() if gap.measure.sign * gap.estimate > 0 and len(gaps) > 1]
    situation = ~np.any([np.zeros(len(study), bool), *map(study.members, spared)], axis=0)
    notes = [Code.SPARED(categories=[one.label for one in spared])] if spared else []
    return Harm.among(study.population.protected_class.label, baseline, situation), notes


def _rest_fares_worse(baseline: Baseline, harms: Sequence[Harm]) -> bool:
    outside = ~np.any([harm.situation for harm in harms], axis=0)
    return (rest := _gap_among(baseline, outside)) is not None and rest.verdict == Verdict.PROTECTED_WORSE


def harms_of(baseline: Baseline, groups: Sequence[Group], groups_only: bool) -> tuple[list[Harm], list[Note]]:
    """Of named classes: the flagged groups from the smallest up, then the class, unless they account for its gap."""
    gap, size = like_for_like(baseline, baseline.pooled), baseline.study.design.people(baseline.study.protected)
    parts = sorted((one for one in groups if one.size < size or groups_only), key=lambda one: one.size)
    harms = [Harm.of(group.label, baseline, group.about) for group in parts]
    established = gap.verdict == Verdict.PROTECTED_WORSE and not groups_only
    if established and (not harms or _rest_fares_worse(baseline, harms)):
        whole, notes = _whole_class(baseline)
        return [*harms, whole], notes
    if harms:
        return harms, [(Code.GROUPS_AS_ASKED if groups_only else Code.GROUPS_ALONE)(groups=len(harms))]
    if gap.obstacle:
        return [], [Code.UNCHANGED_UNTESTABLE()]
    return [], [Code.UNCHANGED_NO_GROUP() if groups_only else Code.UNCHANGED_NO_GAP()]
