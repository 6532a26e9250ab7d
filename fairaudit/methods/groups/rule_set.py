"""One model's rules: their counts, their penalties, and the filter that chooses among them."""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from fairaudit.core.arrays import Bools, Floats, Ints
from fairaudit.methods.gap.nuisance_models import MIN_CATEGORY_SIZE, NuisanceModels, TwoClassData
from fairaudit.methods.groups.mining import MinedRules, RowsCoveredByRules, RuleConditions
from fairaudit.methods.groups.selection import Model, StepwiseRuleSelector
from fairaudit.methods.raw.proportions import compare_rates, proportions_by_group_code
from fairaudit.study.sampling_design import SamplingDesign

MIN_COMPARISON_SIZE = 5  # comparable people in a context, for it to be testable
MOST_SEARCHED = 60_000  # rows of each side


class RuleSet:
    """The candidate association rules for one search, either within one protected category or among everyone."""

    def __init__(
        self,
        models: NuisanceModels,
        items: RuleConditions,
        mined: Sequence[MinedRules],
        contrast: TwoClassData | None,
        level: float,
    ) -> None:
        self.baseline, self.items, self.mined, self.contrast, self.level = models, items, mined, contrast, level
        study = models.study
        self.rules = [rule for found in mined for rule in found.rules]
        self.lengths = np.array([len(rule.condition_items) for rule in self.rules])
        self.rows = np.arange(len(study)) if contrast is None else contrast.entry_indices
        self.coverage = RowsCoveredByRules(items, self.rules, self.rows, within_category=contrast is None)
        self.design = study.sampling_design if contrast is None else contrast.sampling_design
        expected = contrast.expected_outcomes if contrast else None
        self.outcome, self.offset = study.outcome[self.rows].response_and_offset(expected, self.design)
        inside = np.ones(len(study), bool) if contrast is None else contrast.is_in_category
        people, tags = self.coverage.head_counts(
            self.design, inside, inside & study.outcome.is_unfavourable[self.rows], ~inside
        )
        self.sizes, self.refused, self.others = people.T
        self.testable = (self.others >= MIN_COMPARISON_SIZE) | (contrast is None)
        shortest_first = np.lexsort((self.others, self.lengths, ~self.testable))
        alike = pd.DataFrame(np.column_stack([self.sizes, self.refused, tags])[shortest_first])
        same_people = alike.groupby([0, 1, 2], sort=False).ngroup().to_numpy()
        self.twin = np.empty(len(self.rules), np.int64)  # the shortest rule that covers the same people
        self.twin[shortest_first] = shortest_first[np.unique(same_people, return_index=True)[1]][same_people]
        self.distinct = self.twin == np.arange(len(self.rules))

        per_length = np.bincount(self.lengths[self.distinct & self.testable], minlength=self.lengths.max() + 1)
        self.tests = np.maximum(np.count_nonzero(per_length) * per_length[self.lengths], 1)
        self.penalties = stats.chi2.isf(level / self.tests, 1)

    @cached_property
    def _row_sample_for_search(self) -> tuple[Ints, SamplingDesign, float]:
        """Return the sample on which rules are searched: its positions, its design, and the factor by which it shifts
        the odds.
        """
        seed, full_design = self.baseline.seed, self.design
        if len(self.rows) <= 2 * MOST_SEARCHED:
            return np.arange(len(self.rows)), full_design, 1.0
        if self.contrast is None:
            cells = pd.Series(self.rows).groupby(self.baseline.study.trait_combination_codes).indices.values()
            people = full_design.head_count()
            drawn = [
                full_design.draw_random_people(
                    max(1_000, 2 * MOST_SEARCHED * full_design.head_count(c) // people), seed, c
                )
                for c in cells
            ]
            return *full_design.indices_and_design_of_sample(np.concatenate(drawn)), 1.0
        sides = [self.contrast.is_in_category, ~self.contrast.is_in_category]
        drawn = [full_design.draw_random_people(MOST_SEARCHED, seed, side) for side in sides]
        factor = len(drawn[0]) / full_design.head_count(sides[0]) * full_design.head_count(sides[1]) / len(drawn[1])
        return *full_design.indices_and_design_of_sample(np.concatenate(drawn)), factor

    @property
    def is_sampled(self) -> bool:
        """Return whether the stepwise filter runs on a sample instead of all the rows."""
        return len(self._row_sample_for_search[0]) < len(self.rows)

    @cached_property
    def stepwise_filter(self) -> StepwiseRuleSelector:
        places, design, factor = self._row_sample_for_search
        rows = self.rows[places]
        coverage = (
            RowsCoveredByRules(self.items, self.rules, rows, self.contrast is None)
            if self.is_sampled
            else self.coverage
        )
        outcome, nothing = self.outcome[places], np.zeros(len(rows))
        if self.contrast is None:
            return StepwiseRuleSelector(
                coverage, self.penalties, design, outcome, nothing, np.ones(len(rows), bool), nothing
            )
        propensity = self.contrast.propensity_scores[places].astype(float)
        propensity = propensity * factor / (propensity * factor + 1 - propensity)
        offset, inside = self.offset[places].astype(float), self.contrast.is_in_category[places]
        return StepwiseRuleSelector(coverage, self.penalties, design, outcome, offset, inside, propensity)

    @cached_property
    def _pairs_of_rule_and_more_general_rule(self) -> Ints:
        """Return index pairs (rule, more general rule), for every rule and each rule whose conditions are a subset of
        its own.
        """
        place = {rule: index for index, rule in enumerate((rule.category, rule.condition_items) for rule in self.rules)}
        return np.array(
            [
                (index, place[rule.category, fewer])
                for index, rule in enumerate(self.rules)
                for length in range(len(rule.condition_items) + 1)
                for fewer in combinations(rule.condition_items, length)
            ]
        )

    def conditions(self, index: int) -> dict[str, str]:
        rule = self.rules[index]
        return dict(rule.category.conditions) | self.items.conditions(rule.condition_items)

    def highest_refusal_rate_of_comparators(self, rules: Ints) -> Floats:
        """Return, for each rule, the highest refusal rate among its comparison group: overall, or among those who meet
        any one of the rule's conditions.
        """
        assert self.contrast is not None
        study, others = self.baseline.study, self.rows[~self.contrast.is_in_category]

        @cache
        def refusals(item: int) -> float:
            among = others[self.items.rows_meeting_condition(item, others)]
            return (
                study.sampling_design.weighted_mean(study.outcome.is_unfavourable, among)
                if study.sampling_design.head_count(among) >= MIN_CATEGORY_SIZE
                else 0.0
            )

        overall = study.sampling_design.weighted_mean(study.outcome.is_unfavourable, others)
        return np.array([max([overall, *map(refusals, self.rules[rule].condition_items)]) for rule in rules])

    def passes_thresholds(self, support: float, confidence: float) -> Bools:
        """Return a mask of the rules whose support and confidence are at least the user's thresholds."""
        enough = self.refused >= support * self.baseline.study.size - 1e-9
        return enough & (self.refused >= confidence * self.sizes - 1e-9)

    def select_rules(self, support: float, confidence: float) -> Model:
        """Return the rules that the stepwise regression keeps, among those that pass the thresholds."""
        passing = self.passes_thresholds(support, confidence)
        eligible = np.zeros(len(self.rules), bool)
        eligible[
            self.twin[
                passing
                if passing.all()
                else self._pairs_of_rule_and_more_general_rule[
                    passing[self._pairs_of_rule_and_more_general_rule[:, 0]], 1
                ]
            ]
        ] = True
        if self.contrast is None:  # worse than everybody else, not only than those whom other groups leave over
            eligible &= self.stepwise_filter.approximate_likelihood_gains(frozenset())[:, 0] > self.penalties
        return self.stepwise_filter.select_rules(eligible & self.testable)

    def corrected_p_value(self, model: Model, rule: int, alpha: float) -> float:
        """Return a kept rule's p-value, adjusted for the number of rules searched.

        When a group is compared with everyone, it is tested both within the regression and alone, and the larger
        p-value is used.
        """
        models = [model] if self.contrast is not None else [model, frozenset({rule})]
        p_value = stats.chi2.sf(min(self.stepwise_filter.conservative_chi_square(one, rule) for one in models), 1)
        if self.contrast is None and self.outcome.measure.is_rate:
            members, study = self.coverage.rows_covered(rule), self.baseline.study
            sides = proportions_by_group_code(
                members.astype(int), self.design, np.ones(len(study), bool), study.outcome.is_favourable
            )
            p_value = max(p_value, compare_rates(sides[1], sides[0]).p_value)
        return float(min(1, p_value * self.tests[rule] * alpha / self.level))
