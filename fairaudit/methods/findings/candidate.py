"""Something that was established, and whom it is about. Of a unit, it takes only as much work as the unit has rows."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fairaudit.core.arrays import Bools, Ints
from fairaudit.core.compact import slim, split_by
from fairaudit.core.memo import Memo, kept
from fairaudit.methods.findings.pairs import Pair
from fairaudit.methods.findings.results import Finding
from fairaudit.methods.gap.estimate import Gap
from fairaudit.methods.gap.within import Within


class Entries:
    """Those of one pair's contrast. A place is a position among them."""

    def __init__(self, pair: Pair, units: Ints, labels: Sequence[str]) -> None:
        """`units` has the place among the `labels` of each entry of the study, or −1."""
        self.contrast, self.within = pair.contrast, Within(pair.study, pair.contrast)
        self.rows: Ints = slim(pair.study.rows[self.contrast.rows])  # among the audited rows
        self._units, self._labels = units, labels

    @cached_property
    def _of_units(self) -> dict[str, Ints]:
        parts = split_by(self._units[self.contrast.rows], np.arange(len(self.rows), dtype=np.int32))
        return {self._labels[code]: places for code, places in parts.items() if code >= 0}

    def places(self, unit: str | None) -> Ints:
        """Those of one unit, or all."""
        return np.arange(len(self.rows), dtype=np.int32) if unit is None else self._of_units.get(unit, self.rows[:0])


@dataclass(frozen=True, eq=False)
class Candidate:
    """Its masks are over the audited rows, and hold in any unit."""

    finding: Finding  # with its gap as it was seen, and that gap's own p-value
    p_value: float  # which allows for the search
    critical: float  # the z that it had to pass
    entries: Entries
    own: Bools  # the rows of its category
    where: Mapping[str, Bools]  # its conditions but the unit, by column
    memo: Memo = field(default_factory=lambda: Memo(2), init=False)

    @property
    def trait(self) -> tuple[str, ...]:
        """Its columns."""
        return self.finding.pair.question.sensitive

    def meeting(self, others: Iterable["Candidate"]) -> list["Candidate"]:
        """Those that are not of another unit."""
        unit = self.finding.unit
        return [other for other in others if unit is None or other.finding.unit in (None, unit)]

    def holds(self, rows: Ints, but: Collection[str]) -> Bools:
        """Which of some rows in its unit meet all its conditions `but` those on some columns."""
        met = np.ones(len(rows), bool)
        for name, mask in ({self.trait[0]: self.own} | dict(self.where)).items():
            met &= name in but or mask[rows]
        return met

    def _places(self, unit: str | None, but: Collection[str]) -> Ints:
        places = self.entries.places(unit)
        return places[self.holds(self.entries.rows[places], but)]

    @kept
    def _extent(self, but: tuple[str, ...]) -> tuple[Ints, Ints, float]:
        places = self._places(self.finding.unit, but)
        counts = self.entries.contrast.design[places].counts
        return slim(self.entries.rows[places]), counts, float(counts.sum())

    def people(self, but: tuple[str, ...] = ()) -> float:
        """How many meet all its conditions `but` those on some columns."""
        return self._extent(but)[2]

    def people_with(self, other: "Candidate", but: tuple[str, ...] = ()) -> float:
        """How many of those meet the conditions of an `other` that it is `meeting`."""
        few, many = sorted((self, other), key=lambda one: (one.finding.unit is None, one.people(but)))
        rows, counts, _ = few._extent(but)
        return float(counts[many.holds(rows, but)].sum())

    def _gap_at(self, places: Ints) -> Gap | None:
        """None where it tells nothing."""
        gap = self.entries.within.gaps(places, np.zeros(len(places), np.int8)).get(0)
        if gap is None or gap.obstacle or gap.scant:
            return None
        return gap.turned() if self.finding.is_turned else gap

    def _situation_with(self, other: "Candidate") -> Ints:
        places = self._places(self.finding.unit or other.finding.unit, self.trait)
        return places[other.holds(self.entries.rows[places], self.trait)]

    def gap_among(self, rows: Bools) -> Gap | None:
        """Its own comparison in its own situation, among some rows alone."""
        places = self._places(self.finding.unit, self.trait)
        return self._gap_at(places[rows[self.entries.rows[places]]])

    def gap_inside(self, other: "Candidate") -> Gap | None:
        """Likewise, in the situation of an `other` that it is `meeting`."""
        return self._gap_at(self._situation_with(other))

    def gap_outside(self, others: Sequence["Candidate"]) -> Gap | None:
        """Likewise, outside all their situations."""
        theirs, places = np.zeros(len(self.entries.rows), bool), self._places(self.finding.unit, self.trait)
        for other in others:
            theirs[self._situation_with(other)] = True
        return self._gap_at(places[~theirs[places]])
