"""What an audit returns: a result for each comparison, and those of them that are findings."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Bools
from fairaudit.core.sequence_results import SequenceLikeResult
from fairaudit.methods.findings.ages import category_pair_gap_in_whole_table
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.findings.comparison_scope import OrgUnitAndPeriodLookup
from fairaudit.methods.findings.pairs import CategoryPair, UntestedCategory
from fairaudit.methods.gap.estimate import gap_among_masked_rows, gaps_within_subsets
from fairaudit.methods.gap.results import Gap, GapVerdict

_COMPARISON_FIELDS = ("trait", "category", "reference", "unit", "stage")
_GAP_FIELDS = ("size", "estimate", "low", "high", "p_value", "verdict")


@dataclass(frozen=True)
class GapOverTime:
    """How a finding varies over time: its gap in the periods of a change (or the latest), and in all other periods."""

    periods: tuple[str, ...]
    during: Gap
    otherwise: Gap
    changed: bool  # beyond chance
    is_to_the_end: bool  # whether the latest period is among them


@dataclass(frozen=True, kw_only=True)
class ComparisonResult(Comparison):
    """A comparison together with its estimated gap. The significant ones that are reported are the audit's findings."""

    gap: Gap
    category_pair: CategoryPair = field(compare=False, repr=False)
    over_time: GapOverTime | None = None

    @staticmethod
    def from_category_pair(pair: CategoryPair, gap: Gap, **where: Any) -> "ComparisonResult":
        """Return the result of a pair in the whole table, or in the organisational unit, conditions or period given by
        `where`.
        """
        return ComparisonResult(**vars(pair.comparison) | where, gap=gap, category_pair=pair)

    @property
    def p_value(self) -> float:
        """Return the p-value adjusted for multiplicity: the least family-wise α at which the gap is significant."""
        return self.gap.p_value

    @property
    def is_harm(self) -> bool:
        """Return whether the category fared significantly worse than its reference."""
        return self.gap.verdict == GapVerdict.PROTECTED_WORSE

    def with_verdict(self, p_value: float, alpha: float, critical_z: float | None = None) -> "ComparisonResult":
        """Return the result with the verdict of `Gap.with_verdict`.

        For a part of the table, such as a department, “may be chance” becomes “too little data”, since among many parts
        some always look uneven by luck.
        """
        gap = self.gap.with_verdict(p_value, alpha, critical_z)
        is_idle = gap.verdict == GapVerdict.MAY_BE_CHANCE and not self.covers_whole_table
        return replace(self, gap=replace(gap, verdict=GapVerdict.TOO_LITTLE_DATA) if is_idle else gap)


def estimate_comparison_gap(
    pair: CategoryPair, comparison: Comparison, lookup: OrgUnitAndPeriodLookup
) -> ComparisonResult | None:
    """Return the gap between two categories within the organisational unit, period and conditions of `comparison`; None
    if one is absent.
    """
    if comparison.covers_whole_table:
        return ComparisonResult.from_category_pair(pair, category_pair_gap_in_whole_table(pair))
    gap = gap_among_masked_rows(
        pair.nuisance_models, pair.contrast, lookup.mask_of_people_in_comparison(pair.study, comparison)
    )
    if gap is None:
        return None
    return ComparisonResult.from_category_pair(
        pair, gap, unit=comparison.unit, conditions=comparison.conditions, period=comparison.period
    )


def results_by_org_unit(
    pair: CategoryPair, lookup: OrgUnitAndPeriodLookup, row_mask: Bools | bool = True, **where: str
) -> list[ComparisonResult]:
    """Return a pair's result within each organisational unit, for the entries `row_mask`, unadjusted
    for multiplicity.
    """
    labels, codes = lookup.org_unit_labels(pair.study), np.where(row_mask, lookup.org_unit_codes(pair.study), -1)
    gaps = gaps_within_subsets(pair.nuisance_models, pair.contrast, codes)
    return [ComparisonResult.from_category_pair(pair, gap, unit=labels[code], **where) for code, gap in gaps.items()]


def result_of_user_named_comparison(pair: CategoryPair, alpha: float) -> ComparisonResult:
    """Return the result of the comparison that the user named.

    It is tested at α, which ratings divide among their thresholds.
    """
    gap, cuts = category_pair_gap_in_whole_table(pair), max(len(pair.study.population.rating_cutoffs), 1)
    return ComparisonResult.from_category_pair(
        pair, gap.with_verdict(float(np.minimum(cuts * gap.test.p_value, 1)), alpha)
    )


@dataclass(frozen=True, eq=False)
class Findings(SequenceLikeResult[ComparisonResult]):
    """An audit's findings, without duplicates. Those that are new in the latest period come first, then the largest."""

    findings: tuple[ComparisonResult, ...]
    tested_results: tuple[ComparisonResult, ...]  # the whole table's first
    untested: tuple[UntestedCategory, ...]
    alpha: float  # the chance of any finding, had all been treated alike
    critical_z: float  # the z that a gap in the whole table had to pass
    critical_z_within_org_units: float
    unit_period_lookup: OrgUnitAndPeriodLookup = field(repr=False)
    # Significant gaps against younger people, where the law does not protect them.
    remarks: tuple[ComparisonResult, ...] = ()

    def _items(self) -> Sequence[ComparisonResult]:
        return list(self.findings)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Sequence) else NotImplemented

    @property
    def stage(self) -> str | None:
        """Return the stage that the audit is about, or None if it covers the whole process up to the outcome."""
        return self.tested_results[0].stage

    @property
    def whole_table_results(self) -> list[ComparisonResult]:
        """Return the results that cover the whole table and the whole process."""
        return [one for one in self.tested_results if one.covers_whole_table and one.stage == self.stage]

    @cached_property
    def _results_by_comparison(self) -> dict[Comparison, ComparisonResult]:
        return {one.comparison: one for one in (*self.tested_results, *self.findings, *self.remarks)}

    def result(self, comparison: Comparison) -> ComparisonResult | None:
        """Return the result of any comparison between two tested categories, with the verdict that the audit gave it.

        A comparison that the audit did not test is measured on the same models, and is never significant.
        """
        if (comparison := comparison.comparison) in self._results_by_comparison:
            return self._results_by_comparison[comparison]
        pairs = (
            pair
            for one in self.tested_results
            if one.covers_whole_table
            for pair in (one.category_pair, one.category_pair.reversed())
        )
        pair = next((pair for pair in pairs if pair.comparison == comparison.widened_to_whole_table()), None)
        if pair is None or (found := estimate_comparison_gap(pair, comparison, self.unit_period_lookup)) is None:
            return None
        return self.copy_audit_verdict_to_result(found)

    def copy_audit_verdict_to_result(self, result: ComparisonResult) -> ComparisonResult:
        """Return a separately measured result with the verdict that the audit gave to the same two classes, in either
        order.
        """
        if result.comparison in self._results_by_comparison:
            return self._results_by_comparison[result.comparison]
        other = self._results_by_comparison.get(result.reversed())
        critical = self.critical_z_within_org_units if result.unit else self.critical_z
        return result.with_verdict(other.p_value if other else 1, self.alpha, critical)

    def result_across_all_stages(self, finding: ComparisonResult) -> ComparisonResult:
        """Given a finding at one stage of a process, return the same people's result over the whole process."""
        return self.result(replace(finding.comparison, stage=self.stage)) or finding

    def minimum_detectable_gap(self, result: ComparisonResult) -> float:
        """Return the smallest gap that a result's test would detect with 80% power."""
        if result.category_pair.is_named_by_user and result.covers_whole_table:
            return result.gap.detectable
        return result.gap.min_detectable_gap_at_critical_z(
            self.critical_z_within_org_units if result.unit else self.critical_z
        )

    @property
    def cells(self) -> pd.DataFrame:
        """Return a table of all the tested comparisons.

        A significant one has an interval that allows for the search.
        """
        columns = {
            name: [getattr(one if name in _COMPARISON_FIELDS else one.gap, name) for one in self.tested_results]
            for name in (*_COMPARISON_FIELDS[:4], *_GAP_FIELDS, *_COMPARISON_FIELDS[4:])
        }
        frame = pd.DataFrame(columns | {name: pd.Series(columns[name], dtype=object) for name in ("unit", "stage")})
        frame["verdict"] = frame["verdict"].astype(str)
        return frame if frame["stage"].notna().any() else frame.drop(columns="stage")
