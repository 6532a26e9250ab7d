"""Whom to relabel: protected people with an unfavourable outcome, worst score first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairaudit.arrays import Bools, Floats, Ints
from fairaudit.groups.results import Group
from fairaudit.notes import Code, Note
from fairaudit.parity.baseline import Baseline, Contrast, testable_categories
from fairaudit.parity.gap import Verdict, like_for_like
from fairaudit.people.scores import WORSE, People, ScoreName
from fairaudit.repair.result import Plan
from fairaudit.study.prepare import Study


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


def _gains(study: Study, contrast: Contrast) -> tuple[Floats, Bools]:
    """Per entry: what favouring one of its people adds to Σ(S−e)(y−p), and whether it is inside with counterparts."""
    gain, comparable = np.zeros(len(study)), np.zeros(len(study), bool)
    gain[contrast.rows] = (contrast.inside - contrast.e) * contrast.design.weights / contrast.design.counts
    comparable[contrast.rows] = contrast.inside & contrast.counterparts()
    return gain, comparable


def _residuals(baseline: Baseline, taken: Ints) -> Floats:
    """y − p, summed over each entry's people, once so many of them are relabelled."""
    design = baseline.study.design
    return design.counts * (baseline.study.outcome.repaired(taken, design) - baseline.pooled.p)


def gap_after(baseline: Baseline, taken: Ints) -> float:
    """The like-for-like gap once so many of each entry are relabelled, with p(x) and e(x) held fixed."""
    study, pooled = baseline.study, baseline.pooled
    moved = _gains(study, pooled)[0] @ _residuals(baseline, taken)
    return float(moved / study.design.total((pooled.inside - pooled.e) ** 2))


class _Closer:
    """Relabel people from a queue, keeping track of what was done. Counts of people are per entry of the study."""

    def __init__(self, baseline: Baseline, waiting: Ints, badness: Floats) -> None:
        self.baseline, self.waiting, self.badness = baseline, waiting, badness
        self.taken = np.zeros(len(badness), np.int64)
        self.notes: list[Note] = []

    def take(self, line: Ints, available: Ints, people: int) -> None:
        taken = first_in_line(line, available, people)
        self.taken += taken
        if 0 < people < available[line].sum():
            tied = line[self.badness[line] == self.badness[line[taken[line] > 0][-1]]]
            if taken[tied].sum() < available[tied].sum():
                self.notes.append(Code.CUT_IN_TIE(tied=available[tied].sum(), taken=taken[tied].sum()))

    def needed(self, contrast: Contrast, in_context: Bools, available: Ints) -> tuple[Ints, int, bool]:
        """Who is in line, how many of them close the category's gap in the context, and whether there are enough."""
        study = self.baseline.study
        gain, comparable = _gains(study, contrast)
        line = self.waiting[(comparable & in_context & (available > 0))[self.waiting]]
        balance = (gain * in_context) @ _residuals(self.baseline, self.taken)
        path, people = np.cumsum(np.r_[balance, (gain * available)[line]]), np.cumsum(np.r_[0, available[line]])
        return line, round(np.interp(0, path, people)), bool(path[-1] >= -0.5)

    def close(self, contrast: Contrast, in_context: Bools, *allowances: Ints) -> None:
        """Take just enough people, from each of the `allowances` in turn."""
        for allowed in allowances:
            available = np.maximum(allowed - self.taken, 0)
            line, people, enough = self.needed(contrast, in_context, available)
            self.take(line, available, people)
            if enough:
                return
        self.notes.append(Code.NOT_ENOUGH())


def _close_overall(closer: _Closer) -> None:
    """A category is drawn on only until its own gap is closed, as long as the others can make up the rest."""
    baseline, study = closer.baseline, closer.baseline.study
    counts, everyone, spared = study.design.counts, np.ones(len(study), bool), []
    owed, unspared = counts.copy(), everyone.copy()
    for category in testable_categories(study, only_protected=True)[0]:
        contrast = baseline.contrast(category)
        line, people, _ = closer.needed(contrast, everyone, counts)
        if contrast is not baseline.pooled:
            owed[line] = np.minimum(owed, first_in_line(line, counts, people))[line]
        if like_for_like(baseline, contrast).estimate > 0:
            spared.append(category.label)
            unspared &= ~study.members(category)
    closer.notes.append(Code.JUST_ENOUGH())
    if spared:
        closer.notes.append(Code.SPARED(categories=spared))
    closer.close(baseline.pooled, everyone, owed * unspared, counts * unspared)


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
        closer.take(line, study.design.counts, wanted)
        if wanted > (eligible := study.design.people(line)):
            closer.notes.append(Code.TOO_FEW_ELIGIBLE(wanted=wanted, eligible=eligible))
    return Selection(closer.taken, tuple(dict.fromkeys(closer.notes)))
