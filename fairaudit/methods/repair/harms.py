"""What a default repair is to undo."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairaudit.core.arrays import Bools
from fairaudit.core.cell import About
from fairaudit.core.notes import Code, Note
from fairaudit.methods.gap.baseline import Baseline, testable_categories
from fairaudit.methods.gap.estimate import Verdict, like_for_like
from fairaudit.methods.gap.within import gaps_within
from fairaudit.methods.groups.results import Group
from fairaudit.study.prepare import Study


@dataclass(frozen=True, eq=False)
class Harm:
    """Some protected people of a comparison fared worse than the reference people in their situation."""

    label: str
    baseline: Baseline
    situation: Bools  # per entry: the people who were harmed, and those whom they are compared with
    spread: tuple[float, float] = (1, 1)  # the ends of its interval, as multiples of its estimate

    @staticmethod
    def of(label: str, baseline: Baseline, about: About) -> "Harm":
        """From the people behind a gap."""
        study = baseline.study
        situation = np.isin(study.rows, np.concatenate([cell.rows() for cell in about]))
        return Harm.among(label, baseline, situation)

    @staticmethod
    def among(label: str, baseline: Baseline, situation: Bools) -> "Harm":
        """With the interval of the gap there."""
        gap = gaps_within(baseline.study, baseline.pooled, situation.astype(np.int8) - 1).get(0)
        gap = like_for_like(baseline, baseline.pooled) if gap is None or gap.obstacle or situation.all() else gap
        least, most = np.nan_to_num(np.divide(gap.missing_interval, gap.missing or np.nan), nan=1)
        return Harm(label, baseline, situation, (float(np.clip(least, 0, 1)), float(max(most, 1))))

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
    rest = gaps_within(baseline.study, baseline.pooled, outside.astype(np.int8) - 1).get(0)
    return rest is not None and rest.verdict == Verdict.PROTECTED_WORSE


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
