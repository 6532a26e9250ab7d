"""The harms that a default repair is to undo."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairaudit.core.arrays import Bools, Ints
from fairaudit.core.compact_arrays import DiskBackedResult
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.findings.results import ComparisonResult
from fairaudit.methods.gap.estimate import gap_among_masked_rows
from fairaudit.methods.gap.nuisance_models import NuisanceModels
from fairaudit.methods.gap.results import Gap
from fairaudit.study.prepare import Study


def _interval_relative_to_estimate(gap: Gap) -> tuple[float, float]:
    least, most = np.nan_to_num(np.divide(gap.missing_interval, gap.missing or np.nan), nan=1)
    return float(np.clip(least, 0, 1)), float(max(most, 1))


def subgroup_is_unaffected_by_wider_gap(part: Gap, enclosing: Gap) -> bool:
    """Return whether a subgroup is unaffected by a wider group's gap: its own gap is not significant, and is clearly
    smaller.
    """
    worst, best = sorted(part.measure.higher_is_better_sign * end for end in (part.low, part.high))
    return best >= 0 and worst > enclosing.measure.higher_is_better_sign * enclosing.estimate


@dataclass(frozen=True, eq=False)
class FindingToRepair(DiskBackedResult):
    """A finding to be repaired: some protected people who fared worse than comparable reference people."""

    long_arrays = ("entry_mask",)

    comparison: Comparison
    group_label: str
    nuisance_models: NuisanceModels
    entry_mask: Bools  # per entry: the people who were harmed, and those whom they are compared with
    gap: Gap  # as the user is told it
    relative_interval: tuple[float, float]  # the ends of its interval, as multiples of its estimate
    trait_columns: frozenset[str]  # the sensitive columns that single its people out

    @staticmethod
    def from_result(result: ComparisonResult, unit_column: str | None, models: NuisanceModels) -> "FindingToRepair":
        """Return the harm that a significant result describes, in terms of the rows and models of the
        given `models`.
        """
        gap, traits = result.gap, frozenset([*result.category_pair.question.sensitive, *result.conditions])
        situation = np.isin(models.study.rows, np.concatenate([cell.rows() for cell in gap.about]))
        return FindingToRepair(
            result.comparison,
            result.label(unit_column),
            models,
            situation,
            gap,
            _interval_relative_to_estimate(gap),
            traits,
        )

    def restricted_to(self, rows: Ints) -> "FindingToRepair | None":
        """Return the harm restricted to some rows of the population, such as a period's, or None if absent there."""
        situation = self.entry_mask & np.isin(self.study.rows, rows)
        if np.array_equal(situation, self.entry_mask):
            return self
        if (
            gap := gap_among_masked_rows(
                self.nuisance_models, self.nuisance_models.data_for_whole_protected_class, situation
            )
        ) is None:
            return None
        if gap.obstacle:
            return replace(self, entry_mask=situation)
        if gap.missing <= 0 or subgroup_is_unaffected_by_wider_gap(gap, self.gap):
            return None
        (least, most), (low, high) = self.relative_interval, _interval_relative_to_estimate(gap)
        return replace(self, entry_mask=situation, gap=gap, relative_interval=(min(least, low), max(most, high)))

    @property
    def study(self) -> Study:
        """Return the study in which the harm was measured."""
        return self.nuisance_models.study

    @cached_property
    def harmed_people_mask(self) -> Bools:
        """Return a mask of the study's entries that are the harmed protected people."""
        return self.entry_mask & self.study.protected

    @property
    def has_counterparts(self) -> Bools:
        """Return, for each harmed entry, whether there are comparable reference people."""
        return self.nuisance_models.data_for_whole_protected_class.has_counterparts[self.harmed_people_mask]
