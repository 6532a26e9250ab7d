"""Where the verdict on an audit is worded. It reads the `Conclusion`, and decides nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fairaudit.core.messages import (
    TranslatableText,
    capitalised,
    join_sentences,
    join_with_and,
    join_with_or,
    say,
    say_singular_or_plural,
)
from fairaudit.core.notes import NoteTemplate
from fairaudit.engine.conclusion import AuditVerdict, Caveat, Conclusion, whole_table_gap_behind_each_finding
from fairaudit.methods.findings.results import ComparisonResult, Findings
from fairaudit.methods.findings.search import MAX_NARRATED_FINDINGS
from fairaudit.methods.gap.results import MIN_OVERLAP_TO_RULE_OUT, GapVerdict, UntestableReason
from fairaudit.report.blocks import Callout, CalloutTone
from fairaudit.report.parts.funnel import funnel_callout
from fairaudit.report.parts.trend import latest_period_sentence, trend_callout
from fairaudit.report.text.caveats import UNESTABLISHED_CAVEATS
from fairaudit.report.text.claims import gap_with_interval, prefix_with_comparable, shortened_list_of_column_names
from fairaudit.report.text.findings import (
    established_gap_callout,
    exact_test_sentence,
    gap_not_established_callout,
    protected_class_name,
    raw_count_sentences,
    raw_count_sentences_with_class_names,
    reference_class_name,
    result_sentence,
    shortfall_phrase,
)
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.notes import note_message
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.report.text.questions import provisional_callout
from fairaudit.report.text.shapes import NO_SPREAD, sentences_on_tools_changed_answers
from fairaudit.study.laws import legal_setting_of
from fairaudit.tables.meaning.traits import holds_ages

_MOST_LINES = 3  # of one kind in a box
_NEAR_SIGNIFICANT_P = (
    0.1  # the p-value under which a gap is told with its range, as another expert's model may well find it
)
_TONES = {
    AuditVerdict.FINDING: CalloutTone.FINDING,
    AuditVerdict.PROVISIONAL: CalloutTone.CAUTION,
    AuditVerdict.INCONCLUSIVE: CalloutTone.CAUTION,
    AuditVerdict.NO_FINDING: CalloutTone.NOTE,
    AuditVerdict.CLEAR: CalloutTone.CLEAR,
}


class Headline(NamedTuple):
    """The boxes that state an audit's verdict: those on what was found, and those on what was looked for and
    not found.
    """

    findings_callouts: list[Callout]
    no_finding_callouts: list[Callout]


def _overall_gap_sentence(names: DisplayNames, finding: ComparisonResult, wider: ComparisonResult) -> TranslatableText:
    gap = wider.gap
    if (
        finding.stage == wider.stage
        or not gap.measure.is_rate
        or finding.widened_to_whole_table() != finding.comparison
    ):
        return say(
            "Over all, the gap of {who} is {gap}.", who=protected_class_name(names, wider), gap=gap_with_interval(gap)
        )
    if gap.missing < 0.5:
        return NumberFormatter.for_people_in(gap).mark_as_privacy_sensitive(
            say("It does not show in the final outcome.")
        )
    return say(
        "In the end, about {fewer} of them {happened} than at the rate of {others}.",
        fewer=shortfall_phrase(names, gap, wider.stage),
        happened=names.outcome_verb().phrase,
        others=prefix_with_comparable(reference_class_name(names, wider)),
    )


def _finding_callouts(names: DisplayNames, conclusion: Conclusion) -> list[Callout]:
    found, tone, callouts = conclusion.findings, _TONES[conclusion.verdict], []
    wider = whole_table_gap_behind_each_finding(conclusion.all_test_results)
    for finding in found[:MAX_NARRATED_FINDINGS]:
        callout = established_gap_callout(names, finding, tone)
        more = [_overall_gap_sentence(names, finding, wider[finding])] if finding in wider else []
        if (
            conclusion.main
            and finding.comparison == conclusion.main.comparison
            and (conventional := conclusion.conventional_gap) is not None
        ):
            gap = NumberFormatter.for_people_in(finding.gap).gap_with_unit(conventional, finding.gap.standard_error)
            more.append(say("The usual regression, which many experts would run, gives {gap}.", gap=gap))
        callouts.append(replace(callout, lines=[*callout.lines, *more]))
    if smaller := len(found[MAX_NARRATED_FINDINGS:]):
        title = say_singular_or_plural("And {count} smaller finding", "And {count} smaller findings", smaller)
        callouts.append(Callout(tone, title, [say("See the table of findings.")]))
    return callouts


def _why_the_two_sides_gaps_differ(
    names: DisplayNames, conclusion: Conclusion, main: ComparisonResult
) -> list[TranslatableText]:
    """Return an explanation, if a finding quotes the other side's overall gap and that does not mirror the main gap.

    Each side's gap is an average over its own members, so women's and men's differ if they are in different places.
    """
    wider = whole_table_gap_behind_each_finding(conclusion.all_test_results)
    quoted = (wider[one] for one in conclusion.findings[:MAX_NARRATED_FINDINGS] if one in wider)
    other_side = next((one for one in quoted if one.comparison == main.reversed()), None)
    if other_side is None or main.gap.low <= -other_side.gap.estimate <= main.gap.high:
        return []
    explanation = say(
        "This averages over the situations that {who} are in. The gap of {others}, above, averages over theirs, "
        "so it differs.",
        who=protected_class_name(names, main),
        others=protected_class_name(names, other_side),
    )
    return [NumberFormatter.for_people_in(main.gap, other_side.gap).mark_as_privacy_sensitive(explanation)]


def _main_comparison_callout(names: DisplayNames, conclusion: Conclusion) -> list[Callout]:
    """Return the callout on the audit's main comparison, unless a finding already covers that comparison."""
    main, found = conclusion.main, conclusion.findings
    if (
        main is None
        or main.is_harm
        or main in whole_table_gap_behind_each_finding(conclusion.all_test_results).values()
    ):
        return []
    if any(
        one.comparison == main.reversed() or one.category_pair.age_ranges_tried > 1
        for one in (*found, *conclusion.remarks)
    ):
        return []
    tone = CalloutTone.NOTE if found else _TONES[conclusion.verdict]
    callout = gap_not_established_callout(names, main, conclusion.all_test_results.minimum_detectable_gap(main), tone)
    if not found:
        return [callout]
    title = say("Over the whole table: {title}", title=callout.title)
    return [
        replace(callout, title=title, lines=[*callout.lines, *_why_the_two_sides_gaps_differ(names, conclusion, main)])
    ]


def _callout_on_gap_against_younger_people(names: DisplayNames, conclusion: Conclusion) -> list[Callout]:
    """Return the callout on the largest gap against younger people, with the reason why it is not a finding."""
    why = legal_setting_of(names.study.question).on_the_younger
    lines = [
        join_sentences(result_sentence(names, one), *raw_count_sentences(names, one)) for one in conclusion.remarks[:1]
    ]
    return [Callout(CalloutTone.NOTE, say("A remark on age"), [*lines, why])] if lines else []


def _why_result_is_not_listed_as_finding(
    names: DisplayNames, conclusion: Conclusion, result: ComparisonResult
) -> list[TranslatableText]:
    """Return a sentence saying that a whole-table result is no finding, or that a narrower finding stands for it."""
    if not result.is_harm:
        return [say("This is no finding.")]
    return [
        say("Their gap is reported through the narrower finding about {who}.", who=protected_class_name(names, finding))
        for finding, wider in whole_table_gap_behind_each_finding(conclusion.all_test_results).items()
        if wider.comparison == result.comparison
    ]


def _callouts_with_counts_for_older_people(names: DisplayNames, conclusion: Conclusion) -> list[Callout]:
    """Return a box with the counts for older people, if the law always requires them and no other box has
    given them.
    """
    question, search = names.study.question, conclusion.all_test_results
    if not (legal_setting_of(question).always_tells_age and question.has_individual_outcomes):
        return []
    has_ages = any(holds_ages(name, question) for name in question.sensitive)
    if not (has_ages or search.tested_results[0].category_pair.is_named_by_user):
        return [
            Callout(
                CalloutTone.CAUTION, say("Age was not audited"), [say("Add a column of ages, or of dates of birth.")]
            )
        ]
    reported = {one.comparison for one in (*conclusion.findings[:MAX_NARRATED_FINDINGS], *conclusion.remarks[:1])}
    if conclusion.main and _main_comparison_callout(names, conclusion):
        reported.add(conclusion.main.comparison)
    pairs = (
        one
        for one in search.whole_table_results
        if one.category_pair.younger_category and one.category_pair.age_ranges_tried == 1
    )
    untold = (one for one in pairs if reported.isdisjoint((one.comparison, one.reversed())))
    older = (
        search.result(one.reversed())
        if one.category_pair.protected_category is one.category_pair.younger_category
        else one
        for one in untold
    )
    verdicts = {one: _why_result_is_not_listed_as_finding(names, conclusion, one) for one in older if one}
    return [
        Callout(
            CalloutTone.NOTE,
            capitalised(protected_class_name(names, one)),
            [*raw_count_sentences(names, one), *reported],
        )
        for one, reported in verdicts.items()
    ]


def _callout_on_tools_changed_answers(names: DisplayNames, conclusion: Conclusion) -> list[Callout]:
    """Return the box on how often a screening tool changed its answer when only a trait of the test case
    was changed.
    """
    ranked = sorted(
        conclusion.changed_test_cases, key=lambda one: (-abs(one[1].worse - one[1].better), -one[1].changed)
    )
    lines = [
        sentences_on_tools_changed_answers(names, result, changes) for result, changes in ranked[: 2 * _MOST_LINES]
    ]
    return [Callout(CalloutTone.NOTE, say("How often the answer changed with the trait alone"), lines)] if lines else []


def _callout_on_gaps_that_may_be_chance(names: DisplayNames, conclusion: Conclusion) -> list[Callout]:
    main = conclusion.main
    unsure = [
        one
        for one in conclusion.may_be_chance
        if main is None or main.comparison not in (one.comparison, one.reversed())
    ]
    lines = [result_sentence(names, one) for one in unsure[:_MOST_LINES]]
    if rest := len(unsure[_MOST_LINES:]):
        lines.append(
            say_singular_or_plural("And {count} more in the appendix.", "And {count} more in the appendix.", rest)
        )
    title = say_singular_or_plural("A gap that may be chance", "Gaps that may be chance", len(unsure))
    return [Callout(CalloutTone.CAUTION, title, lines)] if lines else []


def _caveat_callouts(names: DisplayNames, conclusion: Conclusion) -> Iterator[Callout]:
    """Yield callouts on what the stages, the periods and the categories add to the main comparison."""
    if (detail := conclusion.main_comparison_detail) is None or conclusion.main is None:
        return
    if Caveat.STAGE_IN_DOUBT in conclusion.caveats and detail.funnel is not None:
        yield replace(staged := funnel_callout(detail.study, detail.funnel), lines=staged.lines[:1])
    if Caveat.PERIODS_DIFFER in conclusion.caveats and (trend := detail.trend) is not None:
        if (trend.worse and not trend.change.periods) or not trend.change.is_significant:
            periods = join_with_and(one.name for one in trend.worse[:_MOST_LINES])
            formatter = NumberFormatter.for_people_in(*(one.gap for one in trend.worse))
            title = say(
                "In {periods}, {who} were behind", periods=periods, who=protected_class_name(names, conclusion.main)
            )
            yield Callout(
                CalloutTone.CAUTION,
                formatter.mark_as_privacy_sensitive(title),
                [say("That is no finding of this audit.")],
            )
        else:
            yield replace(
                trend_callout(detail.study, trend), lines=latest_period_sentence(trend), tone=CalloutTone.CAUTION
            )
    if unshown := [
        UNESTABLISHED_CAVEATS[one](DisplayNames(detail.study), detail)
        for one in conclusion.caveats
        if one in UNESTABLISHED_CAVEATS
    ]:
        yield Callout(CalloutTone.CAUTION, say("What could not be shown"), unshown)


def _callouts_on_non_significant_gaps(names: DisplayNames, result: ComparisonResult) -> TranslatableText:
    return say(
        "No gap is established for {who}: the difference is {gap}.",
        who=protected_class_name(names, result),
        gap=gap_with_interval(result.gap),
    )


def _result_without_doubted_context(names: DisplayNames, result: ComparisonResult) -> TranslatableText:
    gap = result.gap
    if gap.obstacle:
        return say("Whether {who} fared worse cannot be tested.", who=protected_class_name(names, result))
    if result.is_harm:
        return result_sentence(names, result)
    if gap.verdict == GapVerdict.MAY_BE_CHANCE or not gap.low <= 0 <= gap.high:
        return join_sentences(result_sentence(names, result), say("That may be chance."))
    return _callouts_on_non_significant_gaps(names, result)


def _doubted_context_callout(names: DisplayNames, conclusion: Conclusion) -> list[Callout]:
    """Return the callout on what the result would be if the context variables in doubt were not fair reasons."""
    what, count = join_with_and(shortened_list_of_column_names(names, conclusion.in_doubt)), len(conclusion.in_doubt)
    lines = [_result_without_doubted_context(names, one) for one in conclusion.without_doubts[:_MOST_LINES]]
    if rest := len(conclusion.without_doubts[_MOST_LINES:]):
        lines.append(say_singular_or_plural("And {count} more change.", "And {count} more changes.", rest))
    title = say_singular_or_plural(
        "Still open: whether {columns} is a fair reason",
        "Still open: whether {columns} are fair reasons",
        count,
        columns=what,
    )
    lead = say_singular_or_plural(
        "If it is ignored, the result is this:", "If they are ignored, the result is this:", count
    )
    return [Callout(CalloutTone.CAUTION, title, [lead, *lines])] if lines else []


def _detectable_gap_sentence(
    names: DisplayNames, findings: Findings, results: Sequence[ComparisonResult]
) -> TranslatableText:
    """Return a sentence on how large a gap the tests of one trait could have missed."""
    reach = list(map(findings.minimum_detectable_gap, results))
    widest = results[0].category_pair.study.outcome.largest_possible_gap
    formatter = NumberFormatter.for_people_in(results[int(np.argmin(reach))].gap)
    trait = names.column_name(results[0].trait)
    least, most = (formatter.unsigned_gap(min(size, widest), size / 4) for size in (min(reach), max(reach)))
    if max(reach) <= 2 * min(reach):
        return say(
            "No gap by {trait} was established, but one of up to about {most} could be missed.", trait=trait, most=most
        )
    return say(
        "No gap by {trait} was established, but one of about {least} could be missed, and of up to {most} in a small "
        "category.",
        trait=trait,
        least=least,
        most=most,
    )


def _inconclusive_trait_lines(names: DisplayNames, conclusion: Conclusion, trait: str) -> list[TranslatableText]:
    """Return sentences on a trait that has no finding, but for which a gap is not ruled out either."""
    results = [one for one in conclusion.all_test_results.whole_table_results if one.trait == trait]
    if tested := [one for one in results if not (one.gap.obstacle or one.gap.few_events)]:
        only = tested[0].gap
        is_near = (
            len(tested) == 1 and only.verdict == GapVerdict.TOO_LITTLE_DATA and only.test.p_value < _NEAR_SIGNIFICANT_P
        )
        message = (
            _callouts_on_non_significant_gaps(names, tested[0])
            if is_near
            else _detectable_gap_sentence(names, conclusion.all_test_results, tested)
        )
    elif all(one.gap.obstacle == UntestableReason.NO_SPREAD for one in results):
        message = capitalised(say("{trait} cannot be tested on averages alone.", trait=names.column_name(trait)))
    elif all(one.gap.obstacle for one in results):
        message = capitalised(
            say("{trait} cannot be tested: there are no comparable people.", trait=names.column_name(trait))
        )
    else:
        message = say("By {trait} there are too few people to establish a gap.", trait=names.column_name(trait))
    lines = [message, *(line for one in results if one.category_pair.is_age_range for line in exact_test_sentence(one))]
    # With more than two comparisons, the grid of gaps reports the others instead.
    is_one_of_two = len(results) == 1 and len(conclusion.all_test_results.whole_table_results) == 2
    if is_one_of_two and not results[0].category_pair.younger_category:
        lines += raw_count_sentences_with_class_names(names, results[0])
    if (alone := min(results, key=lambda one: one.gap.covered)).gap.covered < MIN_OVERLAP_TO_RULE_OUT:
        share = NumberFormatter.for_people_in(alone.gap).percent(1 - alone.gap.covered, 0)
        lines.append(
            say(
                "{share} of {who} have hardly anyone to be compared with, and are not cleared.",
                share=share,
                who=protected_class_name(names, alone),
            )
        )
    return lines


def _untested_category_sentences(names: DisplayNames, conclusion: Conclusion) -> Iterator[TranslatableText]:
    for trait, reason in dict.fromkeys((one.trait, one.reason) for one in conclusion.untested):
        left = [one.category for one in conclusion.untested if (one.trait, one.reason) == (trait, reason)]
        what = names.column_name(trait)
        if left != [None]:
            what = say_singular_or_plural(
                "{count} category of {trait}", "{count} categories of {trait}", len(left), trait=what
            )
        if reason.code == NoteTemplate.AS_WRITTEN:  # whole sentences
            yield join_sentences(say("Not tested: {what}.", what=what), note_message(reason))
        else:
            yield say("Not tested: {what} ({why}).", what=what, why=note_message(reason))


def _sentences_on_traits_not_yet_mentioned(names: DisplayNames, conclusion: Conclusion) -> list[TranslatableText]:
    """Return sentences on the traits and categories that no earlier callout covers."""
    search, main = conclusion.all_test_results, conclusion.main
    reported_traits = {name for one in conclusion.findings for name in (one.trait, *one.conditions)}
    reported_traits |= {one.trait for one in conclusion.remarks}
    reported_traits |= {
        one.trait for one in search.whole_table_results if main and one.category_pair.study is main.category_pair.study
    }
    cleared = join_with_or(names.column_name(trait) for trait in conclusion.cleared if trait not in reported_traits)
    lines: list[TranslatableText] = (
        [say("Over all, a large gap by {traits} is ruled out.", traits=cleared)] if cleared else []
    )
    for trait in dict.fromkeys(one.trait for one in search.whole_table_results):
        lines += (
            _inconclusive_trait_lines(names, conclusion, trait)
            if trait not in (*reported_traits, *conclusion.cleared)
            else []
        )
    ahead = [
        one
        for one in search.whole_table_results
        if one.gap.verdict == GapVerdict.REFERENCE_WORSE and not one.category_pair.is_two_sided
    ]
    return [
        *lines,
        *(result_sentence(names, one) for one in ahead[:1] if one.trait not in reported_traits),
        *_untested_category_sentences(names, conclusion),
    ]


def headline(names: DisplayNames, conclusion: Conclusion) -> Headline:
    """Return the first page's callouts: each finding, what may be chance, what depends on an open question, and what
    was not found.
    """
    provisional = [provisional_callout(names, conclusion.questions)] if conclusion.is_provisional else []
    first = [*_finding_callouts(names, conclusion), *_main_comparison_callout(names, conclusion)]
    lines = _sentences_on_traits_not_yet_mentioned(names, conclusion)
    rest = [
        *_callout_on_tools_changed_answers(names, conclusion),
        *_callouts_with_counts_for_older_people(names, conclusion),
        *_callout_on_gap_against_younger_people(names, conclusion),
    ]
    rest += [
        *_callout_on_gaps_that_may_be_chance(names, conclusion),
        *_caveat_callouts(names, conclusion),
        *_doubted_context_callout(names, conclusion),
    ]
    if first:
        return Headline(
            [*provisional, *first, *rest],
            [Callout(CalloutTone.NOTE, say("What was not found"), lines)] if lines else [],
        )
    if all(one.gap.obstacle == UntestableReason.NO_SPREAD for one in conclusion.all_test_results.whole_table_results):
        title, lines = say("Averages alone cannot show whether anybody was treated worse"), [NO_SPREAD]
    elif conclusion.remarks:
        title = say("There is no finding, but a gap against younger people")
    elif conclusion.untested or any(
        one.trait not in conclusion.cleared for one in conclusion.all_test_results.whole_table_results
    ):
        title = say("No group was shown to be treated worse, but some gaps could be missed")
    else:
        title = say("No group was shown to be treated worse")
    return Headline([*provisional, Callout(_TONES[conclusion.verdict], title, lines), *rest], [])
