"""Something that was established, and whom it is about. Of a unit, it takes only as much work as the unit has rows."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fairaudit.core.arrays import Bools, Ints
from fairaudit.core.compact import slim, split_by
from fairaudit.core.memo import Memo, kept
from fairaudit.methods.findings.pairs import Pair
from fairaudit.methods.findings.places import Places, rows_of
from fairaudit.methods.findings.results import Result
from fairaudit.methods.gap.estimate import gap_at
from fairaudit.methods.gap.results import Gap


class Entries:
    """Those of one pair's contrast. A place is a position among them."""

    def __init__(self, pair: Pair, places: Places) -> None:
        self.pair, self.contrast, self._places = pair, pair.contrast, places
        self.rows: Ints = slim(pair.study.rows[self.contrast.rows])  # among the audited rows
        self.own = rows_of(pair.study, self.contrast.rows[self.contrast.inside])  # the audited rows of its category

    @cached_property
    def _of_units(self) -> dict[str, Ints]:
        study = self.pair.study
        parts = split_by(self._places.units(study)[self.contrast.rows], np.arange(len(self.rows), dtype=np.int32))
        return {self._places.unit_labels(study)[code]: places for code, places in parts.items() if code >= 0}

    def places(self, unit: str | None) -> Ints:
        """Those of one unit, or all."""
        return np.arange(len(self.rows), dtype=np.int32) if unit is None else self._of_units.get(unit, self.rows[:0])


@dataclass(frozen=True, eq=False)
class Candidate:
    """Its masks are over the audited rows, and hold in any unit."""

    result: Result
    critical: float  # the z that it had to pass
    entries: Entries
    where: Mapping[str, Bools]  # its conditions but the unit, by column
    memo: Memo = field(default_factory=lambda: Memo(2), init=False)

    @property
    def trait(self) -> tuple[str, ...]:
        """Its columns."""
        return self.result.pair.question.sensitive

    def meeting(self, others: Iterable["Candidate"]) -> list["Candidate"]:
        """Those that are not of another unit."""
        unit = self.result.unit
        return [other for other in others if unit is None or other.result.unit in (None, unit)]

    def holds(self, rows: Ints, but: Collection[str]) -> Bools:
        """Which of some rows in its unit meet all its conditions `but` those on some columns."""
        met = np.ones(len(rows), bool)
        for name, mask in ({self.trait[0]: self.entries.own} | dict(self.where)).items():
            met &= name in but or mask[rows]
        return met

    def _places(self, unit: str | None, but: Collection[str]) -> Ints:
        places = self.entries.places(unit)
        return places[self.holds(self.entries.rows[places], but)]

    @kept
    def _extent(self, but: tuple[str, ...]) -> tuple[Ints, Ints, float]:
        places = self._places(self.result.unit, but)
        counts = self.entries.contrast.design[places].counts
        return slim(self.entries.rows[places]), counts, float(counts.sum())

    def people(self, but: tuple[str, ...] = ()) -> float:
        """How many meet all its conditions `but` those on some columns."""
        return self._extent(but)[2]

    def people_with(self, other: "Candidate", but: tuple[str, ...] = ()) -> float:
        """How many of those meet the conditions of an `other` that it is `meeting`."""
        few, many = sorted((self, other), key=lambda one: (one.result.unit is None, one.people(but)))
        rows, counts, _ = few._extent(but)
        return float(counts[many.holds(rows, but)].sum())

    def _gap_at(self, places: Ints) -> Gap | None:
        """None where it tells nothing."""
        gap = gap_at(self.entries.pair.baseline, self.entries.contrast, places)
        return None if gap is None or gap.obstacle or gap.scant else gap

    def _has_as_category(self, other: "Candidate") -> bool:
        """Whether the other is about only some categories of its class."""
        ours, theirs = self.result.pair, other.result.pair
        return ours.study is theirs.study and set(theirs.members.cells) < set(ours.members.cells)

    def _shared_with(self, other: "Candidate") -> Ints:
        """The places of both sides in the situation of an `other`."""
        places = self._places(self.result.unit or other.result.unit, self.trait)
        return places[other.holds(self.entries.rows[places], self.trait)]

    def gap_inside(self, other: "Candidate") -> Gap | None:
        """Its own comparison, among the people of an `other` that it is `meeting`."""
        return other.result.gap if self._has_as_category(other) else self._gap_at(self._shared_with(other))

    def gap_outside(self, others: Sequence["Candidate"]) -> Gap | None:
        """Its own comparison, outside the situations of some `others`.

        The models expect what they do of whole situations, so a category goes alone only if it is behind in all.
        """
        theirs, places = np.zeros(len(self.entries.rows), bool), self._places(self.result.unit, self.trait)
        for other in others:
            shared = self._shared_with(other)
            is_everywhere = self._has_as_category(other) and len(shared) == len(places)
            theirs[shared[other.entries.own[self.entries.rows[shared]]] if is_everywhere else shared] = True
        return self._gap_at(places[~theirs[places]])
