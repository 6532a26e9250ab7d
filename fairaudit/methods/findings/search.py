"""Test every pair in the whole table, each unit, each subgroup and the latest period, and keep the findings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Floats, Ints
from fairaudit.core.caching import ResultCache, memoised
from fairaudit.core.compact_arrays import release_mapped_memory_between_items
from fairaudit.core.limits import MOST_KEPT
from fairaudit.methods.findings.ages import category_pair_gap_in_whole_table
from fairaudit.methods.findings.alpha_budget import AlphaBudget, HypothesisFamily, effective_number_of_tests
from fairaudit.methods.findings.candidate import CandidateFinding, RowsByOrgUnit
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.findings.comparison_scope import OrgUnitAndPeriodLookup, as_mask_over_audited_rows
from fairaudit.methods.findings.deduplication import deduplicate_findings
from fairaudit.methods.findings.pairs import CategoryPair, UntestedCategory
from fairaudit.methods.findings.results import (
    ComparisonResult,
    Findings,
    GapOverTime,
    estimate_comparison_gap,
    result_of_user_named_comparison,
    results_by_org_unit,
)
from fairaudit.methods.gap.estimate import gap_among_masked_rows, gaps_within_subsets
from fairaudit.methods.gap.results import UNADJUSTED_ALPHA, Gap, GapVerdict
from fairaudit.methods.groups.mining import RuleConditions, mine_rules
from fairaudit.methods.groups.rule_set import RuleSet
from fairaudit.methods.process.trend import ChangeVerdict, StudyOverPeriods
from fairaudit.spec.settings import Settings

MAX_NARRATED_FINDINGS = 5  # findings that are told in sentences, and followed over time
_SEARCH_ALPHA_SHARE = 0.4  # the share of α for all that is searched, where a named comparison shows no gap


def _map_with_progress(
    pairs: Sequence[CategoryPair], task: Callable[[CategoryPair], long_tasks.Result], label: str
) -> list[long_tasks.Result]:
    """Return `task(pair)` for each pair, reporting progress under a `label` that has a placeholder for the trait."""
    results = []
    for done, pair in enumerate(pairs):
        with long_tasks.reporting_progress_as_step(label.format(pair.comparison.trait), done, len(pairs)):
            results.append(task(pair))
    return results


def _normal_approximation_applies(gap: Gap) -> bool:
    """Return whether a gap is testable and has enough events for the normal approximation."""
    return not (gap.obstacle or gap.few_events)


def _score_test_contributions(pair: CategoryPair) -> tuple[Ints, Floats]:
    contrast, study = pair.contrast, pair.study
    terms = (contrast.is_in_category - contrast.propensity_scores) * (
        study.outcome.values[contrast.entry_indices] - contrast.expected_outcomes
    )
    return study.rows[contrast.entry_indices], terms - contrast.sampling_design.weighted_mean(terms)


def _count_tests(results: Sequence[ComparisonResult], normal: float, level: float) -> float:
    """Return the number of tests to adjust for: all `normal` ones, and the exact ones that could reach significance
    (Tarone, 1990).
    """
    return normal + sum(one.gap.few_events and one.gap.test.least_p_value < level / (normal + 1) for one in results)


class _FindingsSearch:
    """One search of all pairs for findings. Its p-values are unadjusted until `adjust_for_multiplicity` is called."""

    def __init__(self, pairs: Sequence[CategoryPair], settings: Settings, lookup: OrgUnitAndPeriodLookup) -> None:
        self.settings, self.places, self.memo = settings, lookup, ResultCache(MOST_KEPT)
        self.whole_table = _map_with_progress(
            pairs,
            lambda pair: ComparisonResult.from_category_pair(pair, category_pair_gap_in_whole_table(pair)),
            "Comparing by {}",
        )
        usual = (
            one
            for one in self.whole_table
            if one.category_pair.is_searched_in_subgroups and one.stage == self.whole_table[0].stage
        )
        self.searched = {one.category_pair: one.gap for one in usual if not one.gap.obstacle}

    def latest_period_results(self) -> Iterator[ComparisonResult]:
        """Yield the result of each pair and unit in the latest period.

        The latest gap is tested, and not its change over time, since a gap that is closing also changes.
        """
        if (periods := self.places.periods) is None:
            return
        for pair in self.searched:
            comparison = replace(pair.comparison, period=periods.labels[-1])
            yield from filter(None, [estimate_comparison_gap(pair, comparison, self.places)])
            yield from results_by_org_unit(
                pair,
                self.places,
                self.places.mask_of_people_in_comparison(pair.study, comparison),
                period=periods.labels[-1],
            )

    def intersectional_results(self) -> Iterator[ComparisonResult]:
        """Yield each comparison's result within each value of the other traits, such as women against men among Black
        people. This replaces rule mining in coarse tables.
        """
        for pair in (pair for pair in self.searched if not pair.question.has_individual_outcomes):
            for variable in (one for one in pair.study.context if one.name != self.places.unit):
                for code, gap in gaps_within_subsets(
                    pair.nuisance_models, pair.contrast, variable.bins.astype(int)
                ).items():
                    yield ComparisonResult.from_category_pair(
                        pair, gap, conditions={variable.name: variable.labels[code]}
                    )

    def category_pairs_for_subgroup_mining(self) -> list[CategoryPair]:
        """Return the comparisons in which to mine subgroups: each category, and also the reference if it too can be
        harmed.
        """
        pairs = [
            pair
            for pair, gap in self.searched.items()
            if pair.study.context and pair.question.has_individual_outcomes and _normal_approximation_applies(gap)
        ]
        reversible = (
            pair
            for pair in pairs
            if pair.is_named_by_user or len(pair.study.population.classes.class_by_value_combination) == 2
        )
        return pairs + [self.reversed_category_pair(pair) for pair in reversible]

    def candidate_findings_from_rule_mining(self, level: float, alpha: float) -> Iterator[CandidateFinding]:
        """Yield the candidate findings that rule mining finds. A rule's conditions may include the other traits.

        Units and periods are left out, as they have tests of their own.
        """
        settings, sides, places = self.settings, self.category_pairs_for_subgroup_mining(), self.places
        for done, pair in enumerate(sides):
            items = RuleConditions(pair.study)
            with long_tasks.reporting_progress_as_step("Searching for groups", done, len(sides)):
                mined = mine_rules(items, pair.protected_category, settings.depth, settings.seed)
                rules = RuleSet(pair.nuisance_models, items, [mined], pair.contrast, level / len(sides))
                model = rules.select_rules(settings.support, settings.confidence)
            for index in sorted(model):
                conditions = items.conditions(rules.rules[index].condition_items)
                critical = float(np.sqrt(rules.penalties[index]))
                if conditions.keys() <= {places.unit} or (places.periods and places.periods.column in conditions):
                    continue
                is_in_unit = places.unit is not None and conditions.get(places.unit) in places.org_unit_labels(
                    pair.study
                )
                unit = conditions.pop(places.unit or "") if is_in_unit else None
                found = estimate_comparison_gap(
                    pair, replace(pair.comparison, unit=unit, conditions=conditions), places
                )
                if found and _normal_approximation_applies(found.gap) and found.gap.is_significant:
                    gap = found.gap.with_verdict(rules.corrected_p_value(model, index, alpha), alpha, critical)
                    yield from self.candidate_findings(replace(found, gap=gap), critical)

    @memoised
    def reversed_category_pair(self, pair: CategoryPair) -> CategoryPair:
        """Return the reversed pair, always as the same object, so that its memoised results are found again."""
        return pair.reversed()

    @memoised
    def _rows_by_org_unit(self, pair: CategoryPair) -> RowsByOrgUnit:
        return RowsByOrgUnit(pair, self.places)

    def _make_candidate_finding(self, result: ComparisonResult, critical_z: float) -> CandidateFinding:
        study = result.category_pair.study
        where = {
            name: as_mask_over_audited_rows(study, met)
            for name, met in self.places.condition_masks(study, result).items()
        }
        return CandidateFinding(result, critical_z, self._rows_by_org_unit(result.category_pair), where)

    def _most_significant_one_variable_subgroup(self, result: ComparisonResult) -> ComparisonResult | None:
        """Return the result within the one value of a context variable where the protected class fared worst,
        or None.
        """
        pair, parts = result.category_pair, []
        among = self.places.mask_of_people_in_comparison(pair.study, result)
        for variable in (one for one in pair.study.context if one.name not in result.conditions):
            for code, gap in gaps_within_subsets(
                pair.nuisance_models, pair.contrast, np.where(among, variable.bins.astype(int), -1)
            ).items():
                label = variable.labels[code]
                is_unit = variable.name == self.places.unit and label in self.places.org_unit_labels(pair.study)
                part = (
                    replace(result, unit=label)
                    if is_unit
                    else replace(result, conditions=result.conditions | {variable.name: label})
                )
                parts += [replace(part, gap=gap)] if gap.verdict == GapVerdict.PROTECTED_WORSE else []
        return min(parts, key=lambda part: part.gap.test.p_value, default=None)

    def candidate_findings(self, result: ComparisonResult, critical_z: float) -> Iterator[CandidateFinding]:
        """Yield a significant result as a possible finding, with the worse-off class as its protected class.

        If the test and the estimated size differ in sign, only a subgroup of that class was harmed, and that subgroup
        is yielded.
        """
        p_value, alpha, test = result.p_value, self.settings.alpha, result.gap.test
        if not p_value < alpha or not (test.is_adverse or result.category_pair.is_two_sided):
            return
        harmed = (
            result
            if test.is_adverse
            else estimate_comparison_gap(
                self.reversed_category_pair(result.category_pair), result.reversed(), self.places
            )
        )
        if harmed and not harmed.gap.with_verdict(p_value, alpha).is_established:
            harmed = self._most_significant_one_variable_subgroup(harmed)
        if harmed and not harmed.gap.obstacle:
            is_named = (
                harmed.category_pair.is_named_by_user
                and harmed.covers_whole_table
                and harmed.stage == self.whole_table[0].stage
            )
            gap = harmed.gap.with_verdict(p_value, alpha, None if is_named else critical_z)
            yield self._make_candidate_finding(replace(harmed, gap=gap), critical_z)

    def adjust_for_multiplicity(
        self, result: ComparisonResult, budget: AlphaBudget, family: HypothesisFamily
    ) -> tuple[ComparisonResult, list[CandidateFinding]]:
        """Return a result with its p-value and verdict adjusted for the search, and its candidate findings."""
        alternatives_tried = result.category_pair.age_ranges_tried
        critical = budget.critical_z(family, alternatives_tried)
        result = result.with_verdict(
            budget.adjusted_p_value(family, result.gap.test.p_value, alternatives_tried), budget.alpha, critical
        )
        return result, list(self.candidate_findings(result, critical))

    def gap_over_time(self, finding: ComparisonResult) -> GapOverTime | None:
        """Return a finding's gap by period, with the Periods page's test of change, or None if it is untestable."""
        if self.places.periods is None:
            return None
        pair, periods = finding.category_pair, self.places.periods_of(finding.category_pair.study)
        always = self.places.mask_of_people_in_comparison(pair.study, replace(finding.comparison, period=None))
        change = StudyOverPeriods(pair.nuisance_models, periods).gaps_by_period(pair.contrast, always)[1]
        changed = change.movement == ChangeVerdict.CHANGED
        chosen = change.periods if changed and finding.period is None else periods.labels[-1:]
        during = np.isin(periods.codes, [periods.labels.index(label) for label in chosen])
        gaps = [
            gap_among_masked_rows(pair.nuisance_models, pair.contrast, always & one)
            for one in (during, ~during & (periods.codes >= 0))
        ]
        if (
            gaps[0] is None
            or gaps[1] is None
            or not (_normal_approximation_applies(gaps[0]) and _normal_approximation_applies(gaps[1]))
        ):
            return None
        return GapOverTime(chosen, gaps[0], gaps[1], changed, periods.labels[-1] in chosen)


def _report_swaps_the_two_classes(result: ComparisonResult, findings: Findings) -> bool:
    """Return whether the report's first page swaps a comparison's sides, because its reference is the one that is
    behind.
    """
    told = {one.widened_to_whole_table() for one in findings}
    gap = result.gap
    sign = result.gap.measure.higher_is_better_sign
    if (
        result.category_pair.is_named_by_user
        or result.comparison in told
        or result.category_pair.reversed().is_younger_group_without_legal_protection
    ):
        return False
    if result.reversed() in told and (gap.verdict == GapVerdict.REFERENCE_WORSE or sign * gap.raw > 0):
        return True
    may_be_chance = gap.verdict == GapVerdict.MAY_BE_CHANCE and gap.test.p_value < UNADJUSTED_ALPHA
    return may_be_chance and sign * gap.estimate > 0 and result.category_pair.is_two_sided


def _with_classes_in_report_order(findings: Findings) -> tuple[ComparisonResult, ...]:
    """Return all the tested results with their sides in the same order as on the report's first page, so that sizes
    agree.
    """
    turned: dict[Comparison, ComparisonResult] = {}
    with_units = {one.category_pair for one in findings.tested_results if one.unit}
    for overall in (
        one
        for one in findings.tested_results
        if one.covers_whole_table and _report_swaps_the_two_classes(one, findings)
    ):
        if other := findings.result(overall.reversed()):
            turned[overall.comparison] = other
            if overall.category_pair in with_units:
                turned |= {
                    one.reversed(): findings.copy_audit_verdict_to_result(one)
                    for one in results_by_org_unit(other.category_pair, findings.unit_period_lookup)
                }
    return tuple(turned.get(one.comparison, one) for one in findings.tested_results)


def _ranked_findings(candidates: list[CandidateFinding]) -> list[ComparisonResult]:
    """Return the findings without duplicates, in the report's order: those new in the latest period, and then the
    largest shortfall first.
    """
    told = (one.result for one in deduplicate_findings(candidates))
    return sorted(told, key=lambda one: (one.period is None, -one.gap.missing))


def search_for_findings(
    pairs: Sequence[CategoryPair],
    untested: Sequence[UntestedCategory],
    settings: Settings,
    lookup: OrgUnitAndPeriodLookup,
) -> Findings:
    """Return all the findings among the `pairs`, with a family-wise error rate of at most α.

    A comparison that the user named comes first and is tested at the full α. If it shows a gap, the search for where
    that gap lies also gets the full α.
    """
    search, study, alpha = _FindingsSearch(pairs, settings, lookup), pairs[0].study, settings.alpha
    named = [result_of_user_named_comparison(pairs[0], alpha)] if pairs[0].is_named_by_user else []
    share = _SEARCH_ALPHA_SHARE if named and not named[0].gap.is_established else 1
    by_pair = _map_with_progress(
        list(search.searched) if study.question.by else [],
        partial(results_by_org_unit, lookup=lookup),
        "Comparing by {} in each unit",
    )
    families = {
        HypothesisFamily.WHOLE: [
            one for one in search.whole_table[len(named) :] if one.category_pair.age_ranges_tried == 1
        ],
        HypothesisFamily.AGES: [one for one in search.whole_table if one.category_pair.age_ranges_tried > 1],
        HypothesisFamily.UNITS: [one for some in by_pair for one in some],
        HypothesisFamily.LATEST: list(search.latest_period_results()),
        HypothesisFamily.GROUPS: list(search.intersectional_results()),
    }
    normal: dict[HypothesisFamily, float] = {
        family: sum(_normal_approximation_applies(one.gap) for one in some) for family, some in families.items()
    }
    scores = (
        _score_test_contributions(one.category_pair)
        for one in release_mapped_memory_between_items(families[HypothesisFamily.WHOLE])
        if _normal_approximation_applies(one.gap)
    )
    normal[HypothesisFamily.WHOLE] = effective_number_of_tests(
        scores, study.population.sampling_design, alpha / 2, settings.seed
    )
    tests = {family: _count_tests(some, normal[family], alpha) for family, some in families.items()}
    tests[HypothesisFamily.AGES] = sum(pair.is_age_range and pair.age_ranges_tried == 1 for pair in pairs)
    tests[HypothesisFamily.GROUPS] += len(search.category_pairs_for_subgroup_mining())
    budget = AlphaBudget(alpha, tests, share / max(len(study.population.rating_cutoffs), 1))

    tested = list(named)
    candidates = [
        one for result in named for one in search.candidate_findings(result, budget.critical_z(HypothesisFamily.WHOLE))
    ]
    candidates += search.candidate_findings_from_rule_mining(
        alpha * budget.alpha_share_of_test_family(HypothesisFamily.GROUPS), alpha
    )
    for family, results in families.items():
        for result, established in (search.adjust_for_multiplicity(one, budget, family) for one in results):
            candidates += established
            is_told_range = (
                family == HypothesisFamily.AGES
                and established
                and not result.category_pair.is_younger_group_without_legal_protection
            )
            if family in (HypothesisFamily.WHOLE, HypothesisFamily.UNITS) or is_told_range:
                tested.append(result)
    found = _ranked_findings(
        [one for one in candidates if not one.result.category_pair.is_younger_group_without_legal_protection]
    )
    remarks = _ranked_findings(
        [one for one in candidates if one.result.category_pair.is_younger_group_without_legal_protection]
    )
    found[:MAX_NARRATED_FINDINGS] = [
        replace(one, over_time=search.gap_over_time(one)) for one in found[:MAX_NARRATED_FINDINGS]
    ]
    criticals = budget.critical_z(HypothesisFamily.WHOLE), budget.critical_z(HypothesisFamily.UNITS)
    findings = Findings(tuple(found), tuple(tested), tuple(untested), alpha, *criticals, lookup, tuple(remarks))
    return replace(findings, tested_results=_with_classes_in_report_order(findings))
