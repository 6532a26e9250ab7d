"""Whom to relabel: protected people with an unfavourable outcome, worst score first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairaudit.arrays import Bools, Floats, Ints
from fairaudit.errors import counted, quoted
from fairaudit.groups.results import Group
from fairaudit.parity.baseline import Baseline, Contrast, testable_categories
from fairaudit.parity.gap import Verdict, like_for_like
from fairaudit.people.scores import WORSE, People
from fairaudit.repair.result import Plan
from fairaudit.study.prepare import Study


@dataclass(frozen=True, eq=False)
class Selection:
    people: Ints  # places in the study
    notes: tuple[str, ...]


def severity(study: Study, people: People, score: str) -> Floats:
    """Per person of the study, how far to the worse side their score is."""
    values = np.zeros(len(study))
    values[people.people] = np.nan_to_num(WORSE[score] * people.scores[score].values)
    return values


def queue(study: Study, badness: Floats, seed: int) -> Ints:
    """The refused protected people, worst first. A seeded draw orders those who tie."""
    refused = np.random.default_rng(seed).permutation(np.flatnonzero(study.protected & ~study.y))
    return refused[np.argsort(-badness[refused], kind="stable")]


def _leans(study: Study, contrast: Contrast) -> tuple[Floats, Bools]:
    """Per person of the study: S − e(x), and whether they are in the category and have counterparts."""
    lean, comparable = np.zeros(len(study)), np.zeros(len(study), bool)
    lean[contrast.rows] = contrast.inside - contrast.e
    comparable[contrast.rows] = contrast.inside & contrast.counterparts()
    return lean, comparable


def gaps_after(baseline: Baseline, relabelled: Ints) -> Floats:
    """The like-for-like gap after each further person is relabelled, from none on, with p(x) and e(x) held fixed."""
    lean = _leans(baseline.study, baseline.pooled)[0]
    return np.cumsum(np.r_[lean @ (baseline.study.y - baseline.p), lean[relabelled]]) / (lean @ lean)


class _Closer:
    """Relabel people from a queue, keeping track of what was done."""

    def __init__(self, baseline: Baseline, waiting: Ints, badness: Floats) -> None:
        self.baseline, self.waiting, self.badness = baseline, waiting, badness
        self.chosen = np.zeros(len(badness), bool)
        self.notes: list[str] = []

    def take(self, line: Ints, count: int) -> None:
        self.chosen[line[:count]] = True
        if 0 < count < len(line) and self.badness[line[count]] == self.badness[line[count - 1]]:
            tied = self.badness[line] == self.badness[line[count]]
            self.notes.append(
                f"The cut falls inside a tie: of {tied.sum():,} people with the same score, {tied[:count].sum():,} "
                "were drawn at random (with a fixed seed) to be relabelled."
            )

    def needed(self, contrast: Contrast, in_context: Bools, allowed: Bools) -> tuple[Ints, int, bool]:
        """Who is in line, how many of them close the category's gap in the context, and whether there are enough."""
        study = self.baseline.study
        lean, comparable = _leans(study, contrast)
        line = self.waiting[(comparable & in_context & allowed & ~self.chosen)[self.waiting]]
        shortfall = (lean * in_context) @ ((study.y | self.chosen) - self.baseline.p)
        path = np.cumsum(np.r_[shortfall, lean[line]])
        return line, int(np.abs(path).argmin()), bool(path[-1] >= -0.5)

    def close(self, contrast: Contrast, in_context: Bools, *choices: Bools) -> None:
        """Take just enough people, from each of `choices` in turn."""
        for allowed in choices:
            line, count, enough = self.needed(contrast, in_context, allowed)
            self.take(line, count)
            if enough:
                return
        self.notes.append("Even relabelling everyone who was eligible does not quite close the gap.")


def _close_overall(closer: _Closer) -> None:
    """A category is drawn on only until its own gap is closed, as long as the others can make up the rest."""
    baseline, study = closer.baseline, closer.baseline.study
    everyone, spared = np.ones(len(study), bool), []
    owed, unspared = everyone.copy(), everyone.copy()
    for category in testable_categories(study, only_protected=True)[0]:
        contrast = baseline.contrast(category)
        line, count, _ = closer.needed(contrast, everyone, everyone)
        if contrast is not baseline.pooled:
            owed[line[count:]] = False
        if like_for_like(baseline, contrast).estimate > 0:
            spared.append(category.label)
            unspared &= ~study.members(category)
    closer.notes.append("Relabelled just enough to bring the like-for-like gap to zero.")
    if spared:
        closer.notes.append(f"Spared {quoted(spared)}, which fares better than the reference.")
    closer.close(baseline.pooled, everyone, owed & unspared, unspared)


def _just_enough(closer: _Closer, groups: Callable[[], Sequence[Group]], groups_only: bool) -> None:
    baseline = closer.baseline
    study, verdict = baseline.study, like_for_like(baseline, baseline.pooled).verdict
    everyone = np.ones(len(study), bool)
    if verdict == Verdict.PROTECTED_WORSE and not groups_only:
        _close_overall(closer)
        outside = np.setdiff1d(np.flatnonzero(closer.chosen), np.concatenate([[-1], *(g.people for g in groups())]))
        if len(outside) and groups():
            closer.notes.append(
                f"Outside the flagged groups: {len(outside):,} of these people. "
                "If the harm lies in those groups alone, relabel only inside them."
            )
    elif flagged := groups():
        why = "As asked," if groups_only else "No overall gap against the protected class is established, so"
        closer.notes.append(f"{why} only the gaps of {counted(len(flagged), 'flagged group')} were closed.")
        for group in sorted(flagged, key=lambda group: group.size):
            assert group.contrast is not None
            closer.close(group.contrast, group.in_context, everyone)
    elif verdict == Verdict.CANNOT_BE_TESTED:
        closer.notes.append("Nothing was changed: the like-for-like gap cannot be tested with this context.")
    elif groups_only:
        closer.notes.append("Nothing was changed: no group is flagged.")
    else:
        closer.notes.append(
            "Nothing was changed: no gap against the protected class or any group in it is established."
        )


def select(baseline: Baseline, badness: Floats, plan: Plan, groups: Callable[[], Sequence[Group]]) -> Selection:
    """`groups` gives the groups flagged like for like; it is called only if they are needed."""
    study = baseline.study
    line = queue(study, badness, baseline.seed)
    closer = _Closer(baseline, line, badness)
    if plan.threshold is None and plan.share is None:
        _just_enough(closer, groups, plan.groups_only)
    else:
        if plan.groups_only:
            line = line[np.isin(line, np.concatenate([line[:0], *(group.people for group in groups())]))]
        if plan.share is not None:
            wanted = round(plan.share * np.count_nonzero(study.protected))
        else:
            wanted = int(np.sum(badness[line] >= abs(plan.threshold or 0) - 1e-9))
        closer.take(line, wanted)
        if wanted > len(line):
            closer.notes.append(f"That share is {wanted:,} people, but only {len(line):,} were eligible.")
    return Selection(closer.waiting[closer.chosen[closer.waiting]], tuple(dict.fromkeys(closer.notes)))
