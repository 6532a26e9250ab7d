"""Where the verdict on an audit is decided. `report/text/headline.py` puts it into words, and decides nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from fairaudit.core.concern import Concern
from fairaudit.methods.findings.pairs import UntestedCategory
from fairaudit.methods.findings.results import ComparisonResult, Findings
from fairaudit.methods.gap.paired import DiscordantTestCases, count_discordant_test_cases
from fairaudit.methods.gap.results import UNADJUSTED_ALPHA, Gap, GapVerdict
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.methods.overview import Overview
from fairaudit.methods.process.funnel import Funnel, StagesVerdict
from fairaudit.methods.process.trend import ChangeVerdict, Trend
from fairaudit.methods.raw.four_fifths import categories_failing_four_fifths
from fairaudit.methods.raw.rates import Rate
from fairaudit.study.prepare import Study


class AuditVerdict(StrEnum):
    """The one verdict on a whole audit."""

    FINDING = "finding"  # somebody was treated worse than comparable others
    PROVISIONAL = "provisional"  # a question about the data is open, and its answer may change the result
    INCONCLUSIVE = "inconclusive"  # nothing was found, but the table is too thin to rule a gap out
    NO_FINDING = "no finding"  # a gap is ruled out, but raw gaps or doubts about the context remain
    CLEAR = "clear"  # a gap is ruled out, and nothing is left in doubt


class Caveat(StrEnum):
    """A qualification of the result of an audit's main comparison. The members are in the order of reporting."""

    CATEGORIES_DIFFER = "the categories differ, but none can be named"
    ISOLATED = "people without counterparts fared badly"
    STAGE_IN_DOUBT = "a stage may be at fault, or none can be named"
    PERIODS_DIFFER = "the gap changed, or shows in an earlier period"
    RAW_GAP_REVERSED = "the raw gap vanishes among comparable people, or points the other way"
    RAW_GAP_EXPLAINED = "the context explains most of the raw gap"
    REGRESSION_DISAGREES = "the conventional regression disagrees"


_INCONCLUSIVE_CAVEATS = {Caveat.CATEGORIES_DIFFER, Caveat.ISOLATED, Caveat.STAGE_IN_DOUBT, Caveat.PERIODS_DIFFER}


@dataclass(frozen=True, eq=False)
class MainComparisonDetail:
    """The detailed results for an audit's main comparison: its overview, flagged groups, stages and trend."""

    study: Study
    overview: Overview
    groups: FlaggedGroups
    funnel: Funnel | None = None
    trend: Trend | None = None


@dataclass(frozen=True)
class Conclusion:
    """An audit's verdict and findings, as data.

    Two audits of the same people with the same options give equal `Conclusion` objects.
    """

    verdict: AuditVerdict
    findings: tuple[ComparisonResult, ...]  # ranked
    remarks: tuple[ComparisonResult, ...]  # gaps against the younger that are established, and are no findings
    main: ComparisonResult | None  # the comparison that was named, or the only one
    may_be_chance: tuple[ComparisonResult, ...]  # in the whole table, each from the side that is behind
    without_doubts: tuple[ComparisonResult, ...]  # what there is to tell if the variables in doubt are ignored
    in_doubt: tuple[str, ...]
    questions: tuple[Concern, ...]  # still open
    cleared: tuple[str, ...]  # the traits in all of which a gap of any weight is ruled out
    untested: tuple[UntestedCategory, ...]
    caveats: tuple[Caveat, ...]
    # Filled only in a test of a screening tool, where each case comes in several versions.
    changed_test_cases: tuple[tuple[ComparisonResult, DiscordantTestCases], ...] = field(repr=False)
    raw_rates: tuple[Rate, ...] = field(compare=False, repr=False)  # of each trait, before any context
    all_test_results: Findings = field(compare=False, repr=False)
    main_comparison_detail: MainComparisonDetail | None = field(compare=False, repr=False)  # of the main comparison

    @property
    def is_provisional(self) -> bool:
        """Whether a question about the data is still unanswered."""
        return any(question.is_about_data_error for question in self.questions)

    @property
    def conventional_gap(self) -> float | None:
        """The ordinary least-squares estimate of the main pay gap, or None unless it differs markedly from FairAudit's
        own.
        """
        if (
            self.main_comparison_detail is None
            or self.main_comparison_detail.overview.gap.measure.is_rate
            or not self.main_comparison_detail.study.context
        ):
            return None
        gap = self.main_comparison_detail.overview.gap
        conventional = self.main_comparison_detail.overview.regression.estimate
        return (
            conventional if abs(conventional - gap.estimate) > max(gap.standard_error, abs(gap.estimate) / 5) else None
        )

    @property
    def fails_four_fifths(self) -> bool:
        """Whether some category fails the four-fifths rule by more than chance would explain."""
        return any(rate.corrected_p_value < UNADJUSTED_ALPHA for rate in categories_failing_four_fifths(self.raw_rates))


def result_of_main_comparison(findings: Findings) -> ComparisonResult | None:
    """Return the result of the comparison that the user named, or of the only comparison, or else None."""
    first, *others = (one for one in findings.whole_table_results if one.category_pair.age_ranges_tried == 1)
    return first if first.category_pair.is_named_by_user or not others else None


def result_with_worse_off_class_first(findings: Findings, result: ComparisonResult, gap: float) -> ComparisonResult:
    """Return the result from the point of view of the side that is behind, swapping its two categories if need be."""
    return (result.gap.measure.higher_is_better_sign * gap > 0 and findings.result(result.reversed())) or result


def _with_classes_in_report_order(findings: Findings, result: ComparisonResult) -> ComparisonResult:
    """Return the result with the worse-off class first, as the report states it.

    The order is kept if that class cannot have a finding.
    """
    return (
        result_with_worse_off_class_first(findings, result, result.gap.estimate)
        if result.category_pair.is_two_sided
        else result
    )


def _finding_is_about_category(finding: ComparisonResult, result: ComparisonResult) -> bool:
    """Return whether a finding is specifically about people of the result's category, such as women."""
    named = finding.conditions | {finding.trait: finding.category}
    is_part = finding.category_pair.study is result.category_pair.study and set(
        finding.category_pair.protected_category.value_combinations
    ) <= set(result.category_pair.protected_category.value_combinations)
    return (
        is_part
        or named.get(result.trait) == result.category
        or (result.category_pair.is_age_range and result.trait in named)
    )


def whole_table_gap_behind_each_finding(findings: Findings) -> dict[ComparisonResult, ComparisonResult]:
    """Map each finding about a subgroup to the whole-table result whose gap that subgroup accounts for."""
    found = {}
    for result in (_with_classes_in_report_order(findings, one) for one in findings.whole_table_results):
        own = [one for one in findings if _finding_is_about_category(one, result)]
        is_told = any(one.comparison == result.comparison for one in own)
        if (
            own
            and not is_told
            and (result.is_harm or own[0].stage != result.stage or result.category_pair.is_named_by_user)
        ):
            found[own[0]] = result
    return found


def _gaps_that_may_be_chance(findings: Findings) -> list[ComparisonResult]:
    unsure = (one for one in findings.whole_table_results if one.gap.verdict == GapVerdict.MAY_BE_CHANCE)
    behind = (_with_classes_in_report_order(findings, one) for one in unsure)
    behind = (one for one in behind if not one.category_pair.is_younger_group_without_legal_protection)
    untold = (one for one in behind if not any(_finding_is_about_category(finding, one) for finding in findings))
    return sorted(untold, key=lambda one: one.gap.test.p_value)


def _findings_changed_by_dropping_doubted_variables(
    findings: Findings, findings_without_doubts: Findings, in_doubt: Sequence[str], main: ComparisonResult | None
) -> list[ComparisonResult]:
    """Return the findings that appear, vanish or change size when the doubted context variables are dropped."""

    def moves(one: ComparisonResult | None, other: ComparisonResult | None) -> bool:
        return one is None or other is None or not abs(one.gap.estimate - other.gap.estimate) <= one.gap.standard_error

    changed_findings = [one for one in findings_without_doubts if moves(one, findings.result(one))]
    theirs = (
        (one, findings_without_doubts.result(one)) for one in findings if one.conditions.keys().isdisjoint(in_doubt)
    )
    lapsed = [other for one, other in theirs if other and not other.is_harm and moves(one, other)]
    if changed_findings or lapsed or main is None or (same := findings_without_doubts.result(main)) is None:
        return [*changed_findings, *lapsed]
    return [result_with_worse_off_class_first(findings_without_doubts, same, same.gap.estimate)]


def context_explains_most_of_raw_gap(gap: Gap) -> bool:
    """Return whether the context variables explain over half of an adverse raw gap, at both ends of the interval."""
    raw, *ends = (gap.measure.higher_is_better_sign * figure for figure in (gap.raw, gap.low, gap.high))
    return raw < 0 and min(ends) > raw / 2


def _applicable_caveats(findings: Findings, detail: MainComparisonDetail) -> tuple[Caveat, ...]:
    overview, gap, funnel, trend = detail.overview, detail.overview.gap, detail.funnel, detail.trend
    has_raw_gap = not (gap.obstacle or gap.few_events) and overview.covariates and overview.raw.is_significant
    is_timed = any(one.over_time and (one.period or one.over_time.changed) for one in findings)
    is_explained = (
        context_explains_most_of_raw_gap(gap) and gap.verdict != GapVerdict.TOO_LITTLE_DATA and not overview.in_doubt
    )
    holds = {
        Caveat.CATEGORIES_DIFFER: overview.joint.df > 1 and overview.joint.is_significant and not findings,
        Caveat.ISOLATED: detail.groups.groups_without_counterparts,
        Caveat.STAGE_IN_DOUBT: funnel and funnel.verdict in (StagesVerdict.IN_DOUBT, StagesVerdict.SPREAD_OUT),
        Caveat.PERIODS_DIFFER: trend
        and not is_timed
        and (trend.change.movement == ChangeVerdict.CHANGED or (trend.worse and not findings)),
        Caveat.RAW_GAP_REVERSED: has_raw_gap and overview.is_due_to_the_mix,
        Caveat.RAW_GAP_EXPLAINED: has_raw_gap and is_explained and not overview.is_due_to_the_mix,
        Caveat.REGRESSION_DISAGREES: overview.regression_disagrees,
    }
    return tuple(caveat for caveat in Caveat if holds[caveat])


def reach_conclusion(
    findings: Findings,
    findings_without_doubts: Findings,
    in_doubt: Sequence[str],
    questions: Sequence[Concern],
    rates: Sequence[Rate],
    detail: MainComparisonDetail | None,
) -> Conclusion:
    """Return an audit's verdict and findings.

    `findings_without_doubts` has the findings that remain without the doubted context variables. The verdict is clear
    only if a gap is ruled out for every trait, no raw gap exceeds chance, and no question is open.
    """
    main, results = result_of_main_comparison(findings), findings.whole_table_results
    without_doubts = (
        _findings_changed_by_dropping_doubted_variables(findings, findings_without_doubts, in_doubt, main)
        if in_doubt
        else []
    )
    untested = [one for one in findings.untested if one.stage == findings.stage]
    reported_traits = {name for one in (*findings, *findings_without_doubts) for name in (one.trait, *one.conditions)}
    reported_traits |= {one.trait for one in findings.remarks}
    unshown = {one.trait for one in untested} | {one.trait for one in results if one.gap.verdict != GapVerdict.NO_GAP}
    traits = list(dict.fromkeys(one.trait for one in results))
    cleared = [one for one in traits if one not in reported_traits | unshown]
    caveats = _applicable_caveats(findings, detail) if detail else ()
    of_versions = (
        one for one in results if one.category_pair.question.versions_of and one.category_pair.age_ranges_tried == 1
    )
    changed = tuple(
        (one, count_discordant_test_cases(one.category_pair.nuisance_models, one.category_pair.contrast))
        for one in of_versions
    )
    if any(question.is_about_data_error for question in questions):
        verdict = AuditVerdict.PROVISIONAL
    elif findings:
        verdict = AuditVerdict.FINDING
    elif unshown or cleared != traits or _INCONCLUSIVE_CAVEATS.intersection(caveats):
        verdict = AuditVerdict.INCONCLUSIVE
    else:
        uneven = any(abs(one.gap.raw) > findings.critical_z * one.gap.standard_error for one in results)
        has_doubts = (
            any(one.changed for _, one in changed)
            or questions
            or in_doubt
            or uneven
            or categories_failing_four_fifths(rates)
            or caveats
        )
        verdict = AuditVerdict.NO_FINDING if has_doubts else AuditVerdict.CLEAR
    return Conclusion(
        verdict=verdict,
        findings=tuple(findings),
        remarks=findings.remarks,
        main=main,
        may_be_chance=tuple(_gaps_that_may_be_chance(findings)),
        without_doubts=tuple(without_doubts),
        in_doubt=tuple(in_doubt),
        questions=tuple(questions),
        cleared=tuple(cleared),
        untested=tuple(untested),
        caveats=caveats,
        changed_test_cases=changed,
        raw_rates=tuple(rates),
        all_test_results=findings,
        main_comparison_detail=detail,
    )
