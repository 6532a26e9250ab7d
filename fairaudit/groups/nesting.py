"""Each category has a model of its own, so one harm can be flagged in several. Sort out which finding to lead with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.special import logit

from fairaudit.arrays import Bools, Floats, Ints, sample
from fairaudit.groups.effects import extra_disadvantage
from fairaudit.groups.family import MOST_SEARCHED, Family
from fairaudit.groups.selection import Model

FARES_WORSE = stats.chi2.isf(0.05, 1)
_STANDS_OUT = stats.chi2.isf(0.01, 1)


@dataclass(frozen=True, eq=False)
class Kept:
    """A rule that the filter kept. The masks are over the study's people."""

    family: Family
    model: Model
    rule: int
    members: Bools
    in_context: Bools

    @property
    def conditions(self) -> dict[str, str]:
        return self.family.conditions(self.rule)

    @property
    def cells(self) -> set[int]:
        return set(self.family.rules[self.rule].category.cells.tolist())

    def compared(self) -> tuple[Ints, Floats, Floats]:
        """Its members and those they are compared with, and for each the offset and e(x)."""
        contrast = self.family.contrast
        if contrast is None:
            return np.arange(len(self.members)), np.zeros(len(self.members)), np.zeros(len(self.members))
        places = self.in_context[contrast.rows]
        return contrast.rows[places], logit(self.family.baseline.p[contrast.rows[places]]), contrast.e[places]

    def split(self, part: Bools) -> tuple[float, float]:
        """Two χ²: for `part` faring worse than the other members, and for those others faring worse at all."""
        rows, offset, e = self.compared()
        some = sample(np.arange(len(rows)), 2 * MOST_SEARCHED, 0)
        members, part = self.members[rows[some]], (part & self.members)[rows[some]]
        if np.array_equal(members, part):
            return 0.0, 0.0
        return extra_disadvantage(self.family.baseline.study.y[rows[some]], members, part, offset[some], e[some])


def _home(one: Kept, leading: Sequence[Kept]) -> Kept | None:
    """The group of a wider category that holds most of this one, if this one fares no worse than the rest of it."""
    overlaps = {whole: int((whole.members & one.members).sum()) for whole in leading if one.cells < whole.cells}
    homes = [whole for whole, overlap in overlaps.items() if 2 * overlap >= one.members.sum()]
    if not homes:
        return None
    home = max(homes, key=lambda whole: overlaps[whole] / (whole.members | one.members).sum())
    bar = _STANDS_OUT if np.array_equal(home.in_context, one.in_context) else one.family.penalties[one.rule]
    return home if home.split(one.members)[0] < bar else None


def nest(kept: Sequence[Kept]) -> dict[Kept, list[Kept]]:
    """The leading groups, each with the narrower categories' groups that it accounts for.

    A group that shows no gap without the people of narrower leading groups is only their echo, and gives way to them.
    """
    leading: dict[Kept, list[Kept]] = {}
    for one in sorted(kept, key=lambda one: -len(one.cells)):
        if (home := _home(one, list(leading))) is None:
            leading[one] = []
        else:
            leading[home].append(one)
    for whole in reversed(list(leading)):
        parts = [one for one in leading if one.cells < whole.cells and (one.members & whole.members).any()]
        # A context that no narrower group shares was picked among all candidates, so the rest must clear that bar.
        shared = any(np.array_equal(one.in_context, whole.in_context) for one in parts)
        bar = FARES_WORSE if shared else whole.family.penalties[whole.rule]
        if parts and whole.split(np.any([one.members for one in parts], axis=0))[1] < bar:
            return nest([one for one in kept if one is not whole])
    return leading
