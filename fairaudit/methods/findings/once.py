"""One harm shows in many cells: in its unit, in the whole table, and under each of its traits. Tell it once."""

from collections.abc import Mapping, Sequence

import numpy as np

from fairaudit.core import work
from fairaudit.methods.findings.candidate import Candidate
from fairaudit.methods.gap.estimate import Gap
from fairaudit.methods.gap.selected import difference_of

_SAME, _INSIDE = 0.8, 0.8  # shares of the people, for two candidates to be one, and for one to lie within another
_SHOWS = 1.96
_LABEL = "Telling each finding once"


def z_between(one: Gap, other: Gap) -> float:
    """Of the difference between two gaps of different people. It is negative where the first is worse."""
    (first, error), (second, other_error) = difference_of(one), difference_of(other)
    return float((first - second) / np.hypot(error, other_error))


def _shares_people(one: Candidate, other: Candidate) -> bool:
    """Under the trait of the `other`, and at its stage."""
    same = one.finding.stage == other.finding.stage and not {*one.trait, *one.where}.isdisjoint(other.trait)
    return same and one.people_with(other) > 0


def _overlap(one: Candidate, other: Candidate) -> tuple[float, float, float]:
    """The people of each, and of both. Two cuts of one age are one harm, so only their situations tell them apart."""
    first, second = one.finding, other.finding
    same_age = first.pair.is_age and first.trait == second.trait and first.is_turned == second.is_turned
    but = one.trait if same_age else ()
    return one.people(but), other.people(but), one.people_with(other, but)


def _is_within(narrow: Candidate, wide: Candidate) -> bool:
    inner, _, both = _overlap(narrow, wide)
    return both >= _INSIDE * inner and _shares_people(narrow, wide)


def _distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Of several about the same people at the same stage, the simplest stands for the others, and then the surest."""
    kept: list[Candidate] = []

    def is_same(one: Candidate, other: Candidate) -> bool:
        ours, theirs, both = _overlap(one, other)
        return one.finding.stage == other.finding.stage and both >= _SAME * (ours + theirs - both)

    for one in sorted(candidates, key=lambda each: (len(each.finding.conditions), each.finding.gap.p_value)):
        kept += [] if any(is_same(one, other) for other in one.meeting(kept)) else [one]
    return kept


def _at_their_stages(told: Sequence[Candidate]) -> list[Candidate]:
    """Who is told of at a stage is not told of again for the whole process."""

    def whom(one: Candidate) -> tuple[str, str, str | None]:
        return one.finding.trait, one.finding.category, one.finding.unit

    staged = {whom(one) for one in told if one.finding.stage}
    return [one for one in told if one.finding.stage or whom(one) not in staged]


def _standing_alone(candidates: Sequence[Candidate]) -> list[Candidate]:
    """From the surest down. One goes if it shows only through the people whom it shares with surer ones."""
    kept: list[Candidate] = []
    for one in sorted(candidates, key=lambda candidate: candidate.finding.gap.p_value):
        shared = [other for other in one.meeting(kept) if _shares_people(other, one)]
        rest = one.gap_outside(shared) if shared else None
        kept += [one] if rest is None or np.divide(*difference_of(rest)) < -_SHOWS else []
    return kept


def _z_within(part: Gap, whole: Gap) -> float:
    """Of a part against all the rest of a whole (Hausman, 1978)."""
    (own, error), (common, least) = difference_of(part), difference_of(whole)
    return float((own - common) / np.sqrt(max(error**2 - least**2, error**2 / 4)))


def _is_most(whole: Gap, rest: Gap) -> bool:
    """Whether narrower findings are most of a whole. The rest is then only what was too mild to be established."""
    return rest.size < whole.size / 2


def _how_far_apart(wide: Candidate, one: Candidate, rest: Gap | None) -> float:
    """As a z: a narrower one against the `rest` of a wide one or, where little is left, against the whole."""
    whole, part = wide.finding.gap, wide.gap_inside(one)
    if part is None:
        return 0.0
    return _z_within(part, whole) if rest is None or _is_most(whole, rest) else z_between(part, rest)


def _is_accounted_for(whole: Gap, rest: Gap | None, apart: Mapping[Candidate, float]) -> bool:
    """Whether the gap does not show outside the narrower findings, and clearly differs there."""
    if rest is None or np.divide(*difference_of(rest)) <= -_SHOWS:
        return False
    if _is_most(whole, rest):
        return _z_within(rest, whole) > min(one.critical for one in apart)
    return min(apart.values()) < -_SHOWS


def told_once(candidates: Sequence[Candidate]) -> list[Candidate]:
    """From the narrowest up. A wide one goes if narrower ones account for it.

    If it stays, a narrower one stays beside it only where it is worse than the rest by its own search's threshold.
    """
    told: list[Candidate] = []
    line = sorted(_distinct(candidates), key=lambda one: (-len(one.where) - bool(one.finding.unit), one.people()))
    for done, wide in enumerate(line):
        work.report(_LABEL, done / len(line))
        inner = [one for one in wide.meeting(told) if _is_within(one, wide)]
        rest = wide.gap_outside(inner) if inner else None
        apart = {one: _how_far_apart(wide, one, rest) for one in inner}
        if not _is_accounted_for(wide.finding.gap, rest, apart):
            told = [one for one in told if one not in apart or apart[one] < -one.critical] + [wide]
    return _at_their_stages(_standing_alone(told))
