"""Decide which subgroup to lead with, where the separate models of several categories flag the same harm."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from fairaudit.core.arrays import Bools, Ints
from fairaudit.methods.groups.effects import SubgroupSample, chi_squares_for_subgroup_and_remainder
from fairaudit.methods.groups.rule_set import MOST_SEARCHED, RuleSet
from fairaudit.methods.groups.selection import Model

CHI2_AT_5_PERCENT = stats.chi2.isf(0.05, 1)
_CHI2_AT_1_PERCENT = stats.chi2.isf(0.01, 1)


@dataclass(frozen=True, eq=False)
class SelectedRule:
    """A rule that the regression filter kept. Its masks are over the study's entries."""

    rule_set: RuleSet
    rule_fit: Model
    rule_index: int
    is_member: Bools
    meets_context_conditions: Bools

    @property
    def conditions(self) -> dict[str, str]:
        return self.rule_set.conditions(self.rule_index)

    @property
    def trait_value_combinations(self) -> set[int]:
        return set(self.rule_set.rules[self.rule_index].category.value_combinations.tolist())

    def head_count(self, row_mask: Bools) -> int:
        return self.rule_set.baseline.study.sampling_design.head_count(row_mask)

    def sample_of_members_and_comparators(self, max_count: int | None = None) -> tuple[Ints, SubgroupSample]:
        """Return the entries and regression data of the members and their comparison group, sampling at most
        `max_count`.
        """
        rule_set, contrast, design = self.rule_set, self.rule_set.contrast, self.rule_set.design
        places: Ints = (
            np.arange(len(design))
            if contrast is None
            else np.flatnonzero(self.meets_context_conditions[contrast.entry_indices])
        )
        if max_count is not None and len(places) > max_count:
            places, design = design.indices_and_design_of_sample(design.draw_random_people(max_count, 0, places))
        else:
            design = design[places]
        propensity = np.zeros(len(places)) if contrast is None else contrast.propensity_scores[places]
        return rule_set.rows[places], SubgroupSample(
            design, rule_set.outcome[places], rule_set.offset[places], propensity
        )

    def chi_squares_for_part_and_remainder(self, part: Bools) -> tuple[float, float]:
        """Return two χ² statistics: that `part` of this subgroup fared worse than its other members, and that those
        were harmed too.
        """
        rows, compared = self.sample_of_members_and_comparators(2 * MOST_SEARCHED)
        members, part = self.is_member[rows], (part & self.is_member)[rows]
        return (
            (0.0, 0.0)
            if np.array_equal(members, part)
            else chi_squares_for_subgroup_and_remainder(compared, members, part)
        )


def _enclosing_group(kept_rule: SelectedRule, leading_rules: Sequence[SelectedRule]) -> SelectedRule | None:
    """Return the flagged subgroup of a wider category that contains this one and explains its gap, or None."""
    overlaps = {
        wider: kept_rule.head_count(wider.is_member & kept_rule.is_member)
        for wider in leading_rules
        if kept_rule.trait_value_combinations < wider.trait_value_combinations
    }
    homes = [wider for wider, overlap in overlaps.items() if 2 * overlap >= kept_rule.head_count(kept_rule.is_member)]
    if not homes:
        return None
    home = max(homes, key=lambda wider: overlaps[wider] / kept_rule.head_count(wider.is_member | kept_rule.is_member))
    bar = (
        _CHI2_AT_1_PERCENT
        if np.array_equal(home.meets_context_conditions, kept_rule.meets_context_conditions)
        else kept_rule.rule_set.penalties[kept_rule.rule_index]
    )
    return home if home.chi_squares_for_part_and_remainder(kept_rule.is_member)[0] < bar else None


def nest_subgroups_under_wider_groups(kept: Sequence[SelectedRule]) -> dict[SelectedRule, list[SelectedRule]]:
    """Return the subgroups to report, each with the subgroups of narrower categories that it explains.

    A group is dropped if it shows no gap without the people of narrower leading groups.
    """
    leading: dict[SelectedRule, list[SelectedRule]] = {}
    for one in sorted(kept, key=lambda one: -len(one.trait_value_combinations)):
        if (home := _enclosing_group(one, list(leading))) is None:
            leading[one] = []
        else:
            leading[home].append(one)
    for wider in reversed(list(leading)):
        parts = [
            one
            for one in leading
            if one.trait_value_combinations < wider.trait_value_combinations and (one.is_member & wider.is_member).any()
        ]
        # A context that no narrower group shares was picked among all candidates, so the rest must clear that bar.
        shared = any(np.array_equal(one.meets_context_conditions, wider.meets_context_conditions) for one in parts)
        bar = CHI2_AT_5_PERCENT if shared else wider.rule_set.penalties[wider.rule_index]
        if (
            parts
            and wider.chi_squares_for_part_and_remainder(np.any([one.is_member for one in parts], axis=0))[1] < bar
        ):
            return nest_subgroups_under_wider_groups([one for one in kept if one is not wider])
    return leading
