"""Whom to relabel: protected people with an unfavourable outcome, worst score first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from fairaudit.core.arrays import Bools, Floats, Ints, joint_rank, ranks_of
from fairaudit.core.compact import slim
from fairaudit.core.notes import Code, Note
from fairaudit.methods.gap.baseline import Baseline, Contrast, testable_categories
from fairaudit.methods.gap.estimate import Verdict, like_for_like
from fairaudit.methods.groups.results import Group
from fairaudit.methods.people.scores import WORSE, People
from fairaudit.spec.plan import Plan, ScoreName
from fairaudit.study.prepare import Study

_CLOSED = 0.5  # of one decision
_BANDS, _PER_BAND = 10, 15  # the most bands, and the fewest people of the class in each


@dataclass(frozen=True, eq=False)
class Selection:
    taken: Ints  # how many people of each entry
    notes: tuple[Note, ...]


def severity(study: Study, people: People, score: ScoreName) -> Floats:
    """Per entry of the study, how far to the worse side their score is."""
    values = np.zeros(len(study))
    values[people.people] = np.nan_to_num(WORSE[score] * people.scores[score].values)
    return values


def queue(study: Study, badness: Floats, seed: int) -> Ints:
    """The entries of refused protected people, worst first. A seeded draw orders those who tie."""
    refused = np.random.default_rng(seed).permutation(np.flatnonzero(study.protected & study.outcome.worse))
    return refused[np.argsort(-badness[refused], kind="stable")]


def first_in_line(line: Ints, counts: Ints, people: int) -> Ints:
    """How many of each entry of the study are among the first `people` in the line."""
    taken = np.zeros(len(counts), np.int64)
    taken[line] = np.clip(people - (np.cumsum(counts[line]) - counts[line]), 0, counts[line])
    return taken


def relabelled(study: Study, taken: Ints) -> Floats:
    """Each entry's rate, once so many of its people are favoured."""
    return study.outcome.values + taken / study.design.counts


def _gains(study: Study, contrast: Contrast) -> tuple[Floats, Bools]:
    """Per entry: what favouring one of its people adds to Σ(S−e)(y−p), and whether it is inside with counterparts."""
    gain, comparable = np.zeros(len(study)), np.zeros(len(study), bool)
    gain[contrast.rows] = (contrast.inside - contrast.propensity) * contrast.design.weights / contrast.design.counts
    comparable[contrast.rows] = contrast.inside & contrast.counterparts()
    return gain, comparable


def _residuals(study: Study, contrast: Contrast, taken: Ints) -> Floats:
    """y − p, summed over each entry's people, once so many of them are relabelled."""
    residuals, rows, counts = np.zeros(len(study)), contrast.rows, contrast.design.counts
    residuals[rows] = counts * (study.outcome.values[rows] - contrast.expected) + taken[rows]
    return residuals


def gap_after(baseline: Baseline, taken: Ints) -> float:
    """The like-for-like gap once so many of each entry are relabelled, with p(x) and e(x) held fixed."""
    study, pooled = baseline.study, baseline.pooled
    moved = _gains(study, pooled)[0] @ _residuals(study, pooled, taken)
    return float(moved / study.design.total((pooled.inside - pooled.propensity) ** 2))


class _Strata:
    """People in line within strata of the context, and how far each stratum's own gap is from closed."""

    def __init__(self, stratum: Ints, line: Ints, gain: Floats, balance: Floats, information: Floats) -> None:
        """`gain` is per person, and the others are per entry: its parts of Σ(S−e)(y−p) and of Σ(S−e)²."""
        self.line = line[np.argsort(stratum[line], kind="stable")]
        self.stratum, self.gain = stratum[self.line], gain[self.line]
        self.balance, self.information = (np.bincount(stratum, part)[self.stratum] for part in (balance, information))

    def people(self, available: Ints, level: float) -> Floats:
        """How many of each entry in the line bring every stratum's gap up to the `level`."""
        gains = self.gain * available[self.line]
        before = np.cumsum(gains) - gains
        before -= before[np.searchsorted(self.stratum, self.stratum)]
        return np.clip((level * self.information - self.balance - before) / self.gain, 0, available[self.line])

    def levelled(self, available: Ints, owed: float) -> Ints:
        """Whole people, from the strata furthest behind, until what is `owed` is made up or all of them are at zero."""

        def lacking(level: float) -> float:
            return float(owed - self.gain @ self.people(available, level))

        level = 0.0 if lacking(0) >= 0 else brentq(lacking, np.min(self.balance / self.information) - 1e-9, 0)
        people = self.people(available, level)
        whole = np.floor(people).astype(np.int64)
        whole[np.argsort(whole - people, kind="stable")[: round((people - whole).sum())]] += 1
        return whole


class _Need(NamedTuple):
    taken: Ints
    waiting: Ints  # those who could have been taken
    band: Ints
    enough: bool


def bands(contrast: Contrast, among: Bools) -> Ints:
    """Of the expected outcome, with about equally many of the people `among` the contrast's entries in each."""
    counts = contrast.design.counts[among]
    shares = np.linspace(0, 1, int(np.clip(counts.sum() // _PER_BAND, 1, _BANDS)) + 1)[1:-1]
    edges = (
        np.quantile(contrast.expected[among], shares, method="inverted_cdf", weights=counts) if len(shares) else shares
    )
    return np.searchsorted(edges, contrast.expected)


class _Closer:
    """Relabel people from a queue, keeping track of what was done. Counts of people are per entry of the study."""

    def __init__(self, baseline: Baseline, waiting: Ints, badness: Floats) -> None:
        self.baseline, self.waiting, self.badness = baseline, waiting, badness
        self.taken = np.zeros(len(badness), np.int32)
        self.notes: list[Note] = []
        self._tied = np.zeros(len(badness), bool)  # entries between which a draw decided

    def take(self, taken: Ints, available: Ints, stratum: Ints) -> None:
        self.taken += taken
        rows = np.flatnonzero(available)
        tie = joint_rank([stratum[rows], ranks_of(self.badness[rows])[0]], len(rows))
        drawn, there = (np.bincount(tie, people[rows])[tie] for people in (taken, available))
        self._tied[rows] |= (drawn > 0) & (drawn < there)

    def selection(self) -> Selection:
        tied, taken = self.baseline.study.design.people(self._tied), self.taken[self._tied].sum()
        ties = [Code.CUT_IN_TIE(tied=tied, taken=taken)] if taken < tied else []
        return Selection(self.taken, tuple(dict.fromkeys([*self.notes, *ties])))

    def needed(self, contrast: Contrast, in_context: Bools, allowed: Ints, part: float = 1.0) -> _Need:
        """Who closes the category's gap in the context, or a `part` of it.

        Worst first over everyone would put every change where the reference fares best, and reverse the gap there. So
        the bands that are furthest behind are raised first, and neither a band nor a cell of the bins goes beyond its
        own zero. Only if that is not enough is the one limit dropped, and then the other.
        """
        study = self.baseline.study
        gain, comparable = _gains(study, contrast)
        waiting = np.maximum(allowed - self.taken, 0).astype(np.int32) * (comparable & in_context & (gain > 0))
        taken, band = np.zeros(len(study), np.int32), np.zeros(len(study), np.int8)
        information = np.zeros(len(study))
        information[contrast.rows] = (
            in_context[contrast.rows] * contrast.design.weights * (contrast.inside - contrast.propensity) ** 2
        )

        def balance() -> Floats:
            return gain * in_context * _residuals(study, contrast, self.taken + taken)

        left_open = (1 - part) * -balance().sum()
        if waiting.any():
            band[contrast.rows] = bands(contrast, contrast.inside & in_context[contrast.rows])
        for stratum, by_cell in ((band, True), (self._cells, False), (band, False)):
            available, standing = waiting - taken, balance()
            owed = -standing.sum() - left_open
            if owed <= (_CLOSED if taken.any() else 0) or not len(line := self.waiting[available[self.waiting] > 0]):
                break
            strata = _Strata(stratum, line, gain, standing, information)
            if by_cell:
                cells = _Strata(self._cells, line, gain, standing, information)
                available[cells.line] = np.ceil(cells.people(available, 0) - 0.25)
            taken[strata.line] += strata.levelled(available, owed)
        return _Need(taken, waiting, band, bool(-balance().sum() <= _CLOSED))

    @cached_property
    def _cells(self) -> Ints:
        return slim(joint_rank((one.bins for one in self.baseline.study.context), len(self.taken)))

    def close(self, contrast: Contrast, in_context: Bools, *allowances: Ints) -> None:
        """Take just enough people, from each of the `allowances` in turn."""
        for allowed in allowances:
            need = self.needed(contrast, in_context, allowed)
            self.take(need.taken, need.waiting, need.band)
            if need.enough:
                return
        self.notes.append(Code.NOT_ENOUGH())


def _parts_to_close(baseline: Baseline, gaps: Floats, owed: Sequence[Ints]) -> Floats:
    """How much of each category's gap, so that the class's is closed and what is left is the same in all."""
    gain = _gains(baseline.study, baseline.pooled)[0]
    gains = np.array([gain @ people for people in owed])
    needed = -gain @ _residuals(baseline.study, baseline.pooled, np.zeros_like(baseline.study.design.counts))

    def parts(level: float) -> Floats:
        return np.clip(1 - level / gaps, 0, 1)

    if not 0 < needed < gains.sum():
        return np.ones(len(gaps))
    return parts(brentq(lambda level: gains @ parts(level) - needed, gaps.min(), 0))


def _close_overall(closer: _Closer) -> None:
    """The categories furthest behind go first, and each only until its own gap is closed, if others can do the rest."""
    baseline, study = closer.baseline, closer.baseline.study
    counts, everyone = study.design.counts.astype(np.int32), np.ones(len(study), bool)
    gaps = {
        one: like_for_like(baseline, baseline.contrast(one)).estimate for one in testable_categories(study, True)[0]
    }
    behind = [one for one, gap in gaps.items() if gap < 0 and baseline.contrast(one) is not baseline.pooled]
    spared = [one for one, gap in gaps.items() if gap > 0]
    unspared = counts * ~np.any([~everyone, *map(study.members, spared)], axis=0)
    owed = [closer.needed(baseline.contrast(one), everyone, counts).taken for one in behind]
    first, then = unspared.copy(), unspared.copy()
    parts = _parts_to_close(baseline, np.array([gaps[one] for one in behind]), owed)
    first[~np.any([np.full(len(study), not behind), *map(study.members, behind)], axis=0)] = 0
    for category, whole, part in zip(behind, owed, parts, strict=True):
        members = study.members(category)
        some = closer.needed(baseline.contrast(category), everyone, counts, part).taken
        first[members], then[members] = (
            np.minimum(first[members], some[members]),
            np.minimum(then[members], whole[members]),
        )
    closer.notes.append(Code.JUST_ENOUGH())
    if spared:
        closer.notes.append(Code.SPARED(categories=[one.label for one in spared]))
    closer.close(baseline.pooled, everyone, first, then, unspared)


def _inside(groups: Sequence[Group], study: Study) -> Bools:
    inside = np.zeros(len(study), bool)
    for group in groups:
        inside[group.people] = True
    return inside


def _just_enough(closer: _Closer, groups: Callable[[], Sequence[Group]], groups_only: bool) -> None:
    baseline = closer.baseline
    study, verdict = baseline.study, like_for_like(baseline, baseline.pooled).verdict
    if verdict == Verdict.PROTECTED_WORSE and not groups_only:
        _close_overall(closer)
        if groups() and (outside := int(closer.taken[~_inside(groups(), study)].sum())):
            closer.notes.append(Code.OUTSIDE_GROUPS(people=outside))
    elif flagged := groups():
        why = Code.GROUPS_AS_ASKED if groups_only else Code.GROUPS_ALONE
        closer.notes.append(why(groups=len(flagged)))
        for group in sorted(flagged, key=lambda group: group.size):
            assert group.contrast is not None
            closer.close(group.contrast, group.in_context, study.design.counts)
    elif verdict == Verdict.CANNOT_BE_TESTED:
        closer.notes.append(Code.UNCHANGED_UNTESTABLE())
    elif groups_only:
        closer.notes.append(Code.UNCHANGED_NO_GROUP())
    else:
        closer.notes.append(Code.UNCHANGED_NO_GAP())


def select(baseline: Baseline, badness: Floats, plan: Plan, groups: Callable[[], Sequence[Group]]) -> Selection:
    """`groups` gives the groups flagged like for like; it is called only if they are needed."""
    study = baseline.study
    line = queue(study, badness, baseline.seed)
    closer = _Closer(baseline, line, badness)
    if plan.threshold is None and plan.share is None:
        _just_enough(closer, groups, plan.groups_only)
    else:
        if plan.groups_only:
            line = line[_inside(groups(), study)[line]]
        if plan.share is not None:
            wanted = round(plan.share * study.design.people(study.protected))
        else:
            wanted = study.design.people(line[badness[line] >= abs(plan.threshold or 0) - 1e-9])
        counts = study.design.counts
        closer.take(first_in_line(line, counts, wanted), first_in_line(line, counts, study.size), np.zeros_like(counts))
        if wanted > (eligible := study.design.people(line)):
            closer.notes.append(Code.TOO_FEW_ELIGIBLE(wanted=wanted, eligible=eligible))
    return closer.selection()
