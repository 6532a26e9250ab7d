"""One harm shows in many cells: in its unit, in the whole table, and under each of its traits. Tell it once."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairaudit.core.arrays import Bools
from fairaudit.methods.findings.results import Finding
from fairaudit.methods.gap.estimate import Gap
from fairaudit.methods.gap.selected import difference_of
from fairaudit.methods.gap.within import gaps_within

_SAME, _INSIDE = 0.8, 0.8  # shares of the people, for two candidates to be one, and for one to lie within another
_SHOWS = 1.96


@dataclass(frozen=True, eq=False)
class Candidate:
    """Something that was established. Its masks are over the audited rows."""

    finding: Finding  # with its gap as it was seen, and that gap's own p-value
    p_value: float  # which allows for the search
    critical: float  # the z that it had to pass
    own: Bools  # the rows of its category
    where: Mapping[str, Bools]  # its conditions, by column

    @cached_property
    def members(self) -> Bools:
        """The rows that it is about."""
        return np.all([self.own, *self.where.values()], axis=0)

    def situation_for(self, trait: Collection[str]) -> Bools:
        """The rows that meet all its conditions but those on the columns of some trait."""
        parts = {self.finding.pair.question.sensitive[0]: self.own} | dict(self.where)
        return np.all([np.ones_like(self.own), *(rows for name, rows in parts.items() if name not in trait)], axis=0)

    def gap_among(self, rows: Bools) -> Gap | None:
        """Its own comparison in its own situation, among some rows alone. None where that tells nothing."""
        pair = self.finding.pair
        there = self.situation_for(pair.question.sensitive) & rows
        gap = gaps_within(pair.study, pair.contrast, there[pair.study.rows].astype(np.int8) - 1).get(0)
        if gap is None or gap.obstacle or gap.scant:
            return None
        return gap.turned() if self.finding.is_turned else gap


def z_between(one: Gap, other: Gap) -> float:
    """Of the difference between two gaps of different people. It is negative where the first is worse."""
    (first, error), (second, other_error) = difference_of(one), difference_of(other)
    return float((first - second) / np.hypot(error, other_error))


def _shares_people(one: Candidate, other: Candidate) -> bool:
    """Under the trait of the `other`, and at its stage."""
    about = {*one.finding.pair.question.sensitive, *one.where}
    same = one.finding.stage == other.finding.stage and not about.isdisjoint(other.finding.pair.question.sensitive)
    return bool(same and (one.members & other.members).any())


def _extents(one: Candidate, other: Candidate) -> tuple[Bools, Bools]:
    """The people of each. Two cuts of one age are one harm, so only their situations tell them apart."""
    first, second = one.finding, other.finding
    if first.pair.is_age and first.trait == second.trait and first.is_turned == second.is_turned:
        return one.situation_for(first.pair.question.sensitive), other.situation_for(first.pair.question.sensitive)
    return one.members, other.members


def _is_within(narrow: Candidate, wide: Candidate) -> bool:
    inner, outer = _extents(narrow, wide)
    return bool((inner & outer).sum() >= _INSIDE * inner.sum()) and _shares_people(narrow, wide)


def _distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Of several about the same people at the same stage, the simplest stands for the others, and then the surest."""
    kept: list[Candidate] = []

    def is_same(one: Candidate, other: Candidate) -> bool:
        ours, theirs = _extents(one, other)
        return one.finding.stage == other.finding.stage and bool((ours & theirs).sum() >= _SAME * (ours | theirs).sum())

    for one in sorted(candidates, key=lambda each: (len(each.finding.conditions), each.finding.gap.p_value)):
        kept += [] if any(is_same(one, other) for other in kept) else [one]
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
        trait = one.finding.pair.question.sensitive
        shared = [other.situation_for(trait) for other in kept if _shares_people(other, one)]
        rest = one.gap_among(~np.any(shared, axis=0)) if shared else None
        kept += [one] if rest is None or np.divide(*difference_of(rest)) < -_SHOWS else []
    return kept


def told_once(candidates: Sequence[Candidate]) -> list[Candidate]:
    """From the narrowest up. A wide one goes if narrower ones account for it.

    If it stays, a narrower one stays beside it only where it is worse than the rest by its own search's threshold.
    """
    told: list[Candidate] = []
    for wide in sorted(_distinct(candidates), key=lambda one: (-len(one.where), one.members.sum())):
        inner, trait = [one for one in told if _is_within(one, wide)], wide.finding.pair.question.sensitive
        theirs = [one.situation_for(trait) for one in inner]
        rest = wide.gap_among(~np.any(theirs, axis=0)) if inner else None
        if not inner or rest is None:  # without a rest to speak of, the simpler account stands
            told = [*(one for one in told if one not in inner), wide]
            continue
        parts = [wide.gap_among(rows) for rows in theirs]
        apart = [0.0 if part is None else z_between(part, rest) for part in parts]
        difference, error = difference_of(rest)
        if difference / error > -_SHOWS and min(apart) < -_SHOWS:
            continue
        told = [one for one in told if one not in inner or apart[inner.index(one)] < -one.critical] + [wide]
    return _at_their_stages(_standing_alone(told))
