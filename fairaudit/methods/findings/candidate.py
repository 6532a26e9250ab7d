"""Significant results and the people they cover. The work for one unit is proportional to that unit's rows."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fairaudit.core.arrays import Bools, Ints
from fairaudit.core.caching import ResultCache, memoised
from fairaudit.core.compact_arrays import compact_array, positions_by_code
from fairaudit.methods.findings.comparison_scope import OrgUnitAndPeriodLookup, as_mask_over_audited_rows
from fairaudit.methods.findings.pairs import CategoryPair
from fairaudit.methods.findings.results import ComparisonResult
from fairaudit.methods.gap.estimate import gap_among_row_positions
from fairaudit.methods.gap.results import Gap


class RowsByOrgUnit:
    """The rows that one comparison covers, indexed by organisational unit for quick look-up."""

    def __init__(self, pair: CategoryPair, lookup: OrgUnitAndPeriodLookup) -> None:
        self.pair, self.contrast, self._places = pair, pair.contrast, lookup
        self.rows: Ints = compact_array(pair.study.rows[self.contrast.entry_indices])  # among the audited rows
        # A mask of the audited rows in this candidate's category.
        self.own = as_mask_over_audited_rows(pair.study, self.contrast.entry_indices[self.contrast.is_in_category])

    @cached_property
    def _positions_by_org_unit(self) -> dict[str, Ints]:
        study = self.pair.study
        parts = positions_by_code(
            self._places.org_unit_codes(study)[self.contrast.entry_indices], np.arange(len(self.rows), dtype=np.int32)
        )
        return {self._places.org_unit_labels(study)[code]: places for code, places in parts.items() if code >= 0}

    def positions_in_org_unit(self, unit: str | None) -> Ints:
        """Return the positions of one organisational unit's entries, or of all entries if `unit` is None."""
        return (
            np.arange(len(self.rows), dtype=np.int32)
            if unit is None
            else self._positions_by_org_unit.get(unit, self.rows[:0])
        )


@dataclass(frozen=True, eq=False)
class CandidateFinding:
    """A significant result that may be reported as a finding, with masks of the rows that it is about."""

    result: ComparisonResult
    critical_z: float  # the z that it had to pass
    entries_by_org_unit: RowsByOrgUnit
    condition_masks: Mapping[str, Bools]  # its conditions but the unit, by column
    memo: ResultCache = field(default_factory=lambda: ResultCache(2), init=False)

    @property
    def trait_columns(self) -> tuple[str, ...]:
        """Return the sensitive columns of the candidate's trait."""
        return self.result.category_pair.question.sensitive

    def findings_that_may_share_people(self, others: Iterable["CandidateFinding"]) -> list["CandidateFinding"]:
        """Return the other candidates that can overlap this one, because they are not confined to a different unit."""
        unit = self.result.unit
        return [other for other in others if unit is None or other.result.unit in (None, unit)]

    def meets_conditions(self, rows: Ints, ignored_columns: Collection[str]) -> Bools:
        """Return a mask of the `rows` that meet this candidate finding's conditions, ignoring any on the columns in
        `ignored_columns`.
        """
        met = np.ones(len(rows), bool)
        for name, mask in ({self.trait_columns[0]: self.entries_by_org_unit.own} | dict(self.condition_masks)).items():
            met &= name in ignored_columns or mask[rows]
        return met

    def _positions_meeting_conditions(self, unit: str | None, ignored_columns: Collection[str]) -> Ints:
        places = self.entries_by_org_unit.positions_in_org_unit(unit)
        return places[self.meets_conditions(self.entries_by_org_unit.rows[places], ignored_columns)]

    @memoised
    def _covered_rows(self, ignored_columns: tuple[str, ...]) -> tuple[Ints, Ints, float]:
        places = self._positions_meeting_conditions(self.result.unit, ignored_columns)
        counts = self.entries_by_org_unit.contrast.sampling_design[places].people_per_entry
        return compact_array(self.entries_by_org_unit.rows[places]), counts, float(counts.sum())

    def head_count(self, ignored_columns: tuple[str, ...] = ()) -> float:
        """Return how many people meet this candidate finding's conditions, ignoring any on the columns in
        `ignored_columns`.
        """
        return self._covered_rows(ignored_columns)[2]

    def count_people_shared_with(self, other: "CandidateFinding", ignored_columns: tuple[str, ...] = ()) -> float:
        """Return how many people meet the conditions of both candidates, which must not be of different units."""
        few, many = sorted((self, other), key=lambda one: (one.result.unit is None, one.head_count(ignored_columns)))
        rows, counts, _ = few._covered_rows(ignored_columns)
        return float(counts[many.meets_conditions(rows, ignored_columns)].sum())

    def _gap_among_rows(self, positions: Ints) -> Gap | None:
        """Return the gap among the rows at the given positions, or None if it cannot be tested or has too
        few events.
        """
        gap = gap_among_row_positions(
            self.entries_by_org_unit.pair.nuisance_models, self.entries_by_org_unit.contrast, positions
        )
        return None if gap is None or gap.obstacle or gap.few_events else gap

    def _class_contains_other_findings_class(self, other: "CandidateFinding") -> bool:
        """Return whether this finding's class pools several categories, and the `other` finding is about only some of
        them.
        """
        ours, theirs = self.result.category_pair, other.result.category_pair
        return ours.study is theirs.study and set(theirs.protected_category.value_combinations) < set(
            ours.protected_category.value_combinations
        )

    def _rows_shared_with_other_finding(self, other: "CandidateFinding") -> Ints:
        """Return the positions, of either class, that also meet the `other` candidate's conditions."""
        places = self._positions_meeting_conditions(self.result.unit or other.result.unit, self.trait_columns)
        return places[other.meets_conditions(self.entries_by_org_unit.rows[places], self.trait_columns)]

    def gap_among_people_of_other_finding(self, other: "CandidateFinding") -> Gap | None:
        """Return this candidate's gap, measured only among the people that an overlapping candidate covers."""
        return (
            other.result.gap
            if self._class_contains_other_findings_class(other)
            else self._gap_among_rows(self._rows_shared_with_other_finding(other))
        )

    def gap_excluding_people_of_other_findings(self, others: Sequence["CandidateFinding"]) -> Gap | None:
        """Return this candidate's gap, measured among the people outside the conditions of the `others`.

        Usually both classes of an excluded subgroup are removed, since the models predict for them together. A category
        is removed alone only if it is worse off everywhere.
        """
        theirs = np.zeros(len(self.entries_by_org_unit.rows), bool)
        places = self._positions_meeting_conditions(self.result.unit, self.trait_columns)
        for other in others:
            shared = self._rows_shared_with_other_finding(other)
            is_everywhere = self._class_contains_other_findings_class(other) and len(shared) == len(places)
            theirs[
                shared[other.entries_by_org_unit.own[self.entries_by_org_unit.rows[shared]]]
                if is_everywhere
                else shared
            ] = True
        return self._gap_among_rows(places[~theirs[places]])
