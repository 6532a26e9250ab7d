"""The gap over time, in words."""

import numpy as np

from fairaudit.core.messages import (
    ColumnHeading,
    QuotedCellValue,
    TranslatableText,
    in_quotes,
    join_sentences,
    join_with_and,
    say,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.process.trend import ChangeVerdict, GapChange, GapPersistence, GroupTrend, Period, Trend
from fairaudit.report.blocks import Block, Callout, CalloutTone, CollapsibleSection, Heading, Table, footnote
from fairaudit.report.charts import figures
from fairaudit.report.part import ReportPart
from fairaudit.report.parts.groups import with_note_on_overall_verdict
from fairaudit.report.tables import Row
from fairaudit.report.text.claims import gap_with_interval
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter, gap_units
from fairaudit.report.text.phrases import (
    class_size_and_mean_table_cells,
    raw_and_adjusted_gap_table_cells,
    verdict_label,
)
from fairaudit.spec.output_options import Section
from fairaudit.study.prepare import Study

_PERSISTENCE = {
    GapPersistence.PERSISTS: say("still fares worse"),
    GapPersistence.NEW: say("fares worse, which is new"),
    GapPersistence.GONE: say("its gap has shrunk, and no longer shows"),
    GapPersistence.UNCLEAR: say("neither confirmed nor cleared"),
}
_MOVEMENTS = {
    ChangeVerdict.MIX_ONLY: say("only the mix moved"),
    ChangeVerdict.UNCLEAR: say("may have changed"),
    ChangeVerdict.NO_CHANGE: say("no change"),
    ChangeVerdict.TOO_LITTLE_DATA: say("too little data"),
}
_MOST_NAMED = 6  # periods in a sentence


def _phrase_naming_periods_of_change(change: GapChange) -> TranslatableText:
    first = change.periods[0]
    return say("from “{period}” on", period=first) if len(change.periods) > 1 else say("in “{period}”", period=first)


def _change_sentence(formatter: NumberFormatter, whom: TranslatableText, trend: Trend) -> TranslatableText:
    change = trend.change
    return say(
        "For the same mix of people, {who} stood {size} {side} {when} than {otherwise} "
        "(a change of {change}, 95% interval {low} to {high}; p {p}).",
        who=whom,
        size=formatter.unsigned_gap(change.estimate),
        side=say("worse") if trend.moved_against else say("better"),
        when=_phrase_naming_periods_of_change(change),
        otherwise=say("before") if trend[-1].name in change.periods else say("in the other periods"),
        change=formatter.gap(change.estimate),
        low=formatter.gap(change.low),
        high=formatter.gap(change.high),
        p=formatter.p_value(change.p_value),
    )


def latest_period_sentence(trend: Trend) -> list[TranslatableText]:
    """Return a sentence on the gap in the latest period, if that gap can be relied on."""
    name, gap = trend[-1].name, trend[-1].gap
    message = say("In “{period}” the gap between comparable people is {gap}.", period=name, gap=gap_with_interval(gap))
    return [] if gap.obstacle or gap.few_events else [message]


def _gap_changed_callout(formatter: NumberFormatter, whom: TranslatableText, trend: Trend) -> Callout:
    when, is_harm = _phrase_naming_periods_of_change(trend.change), trend.moved_against and trend.worse
    if not trend.moved_against:
        title = say("The gap moved in favour of {who} {when}", who=whom, when=when)
    elif is_harm:
        title = say("The gap moved against {who} {when}", who=whom, when=when)
    else:
        title = say("The gap changed {when}", when=when)
    order = say(
        "This takes “{period}” to be the earliest period. If it is not, say so with {--period-order}.",
        period=trend[0].name,
    )
    lines = [
        _change_sentence(formatter, whom, trend),
        *latest_period_sentence(trend),
        *([order] if trend.order_assumed else []),
    ]
    return Callout(
        CalloutTone.FINDING if is_harm else CalloutTone.CAUTION, formatter.mark_as_privacy_sensitive(title), lines
    )


def _sentence_listing_periods_with_a_gap(trend: Trend) -> list[TranslatableText]:
    if not 0 < len(worse := trend.worse) < len(trend):
        return []
    some = [
        NumberFormatter.for_people_in(one.gap).mark_as_privacy_sensitive(in_quotes(one.name))
        for one in worse[:_MOST_NAMED]
    ]
    periods = join_with_and([*some, say("more")] if worse[_MOST_NAMED:] else some)
    return [say("A gap shows in {periods} and not in the others. That alone is no change.", periods=periods)]


def trend_callout(study: Study, trend: Trend) -> Callout:
    """Return the callout on whether the gap changed over time, which rests on a model of all the periods."""
    change = trend.change
    formatter = NumberFormatter.for_people_in(study)
    whom = DisplayNames(study).protected
    if change.movement == ChangeVerdict.TOO_LITTLE_DATA:
        why = say("Fewer than two periods have enough comparable people of both classes. Try longer periods.")
        return Callout(CalloutTone.CAUTION, say("Too little data to compare periods"), [why])
    if change.movement == ChangeVerdict.CHANGED:
        return _gap_changed_callout(formatter, whom, trend)
    missed = say("A change of under about {size} could be missed.", size=formatter.unsigned_gap(change.detectable))
    lines = [*_sentence_listing_periods_with_a_gap(trend), missed, *latest_period_sentence(trend)]
    if change.movement == ChangeVerdict.MIX_ONLY:
        most = say("The mix of people moved, most of all in “{column}”.", column=ColumnHeading(trend.moved or ""))
        same = say(
            "For the same mix, the gap did not change beyond chance (p {p}).", p=formatter.p_value(change.p_value)
        )
        reason = join_sentences(most if trend.moved else say("The mix of people moved."), same)
        return Callout(
            CalloutTone.NOTE, formatter.mark_as_privacy_sensitive(say("The gap only looks changed")), [reason, *lines]
        )
    if change.movement == ChangeVerdict.UNCLEAR:
        raw = say("The raw gap changed, but the table cannot tell whether the treatment or the mix of people did.")
        reason = _change_sentence(formatter, whom, trend) if change.is_significant else raw
        return Callout(
            CalloutTone.CAUTION, formatter.mark_as_privacy_sensitive(say("The gap may have changed")), [reason, *lines]
        )
    return Callout(
        CalloutTone.NOTE, formatter.mark_as_privacy_sensitive(say("No change between periods beyond chance")), lines
    )


def _period_row(period: Period) -> Row:
    gap, formatter = period.gap, NumberFormatter.for_people_in(period.gap)
    return {
        say("Period"): period.name,
        **class_size_and_mean_table_cells(formatter, gap.rate, gap.reference_rate),
        **raw_and_adjusted_gap_table_cells(gap, formatter),
        say("Verdict"): verdict_label(gap),
    }


def _group_row(group: GroupTrend) -> Row:
    formatter, change = NumberFormatter.for_people_in(group.periods[-1].gap), group.change
    movement = (
        say("changed {when}", when=_phrase_naming_periods_of_change(change))
        if change.movement == ChangeVerdict.CHANGED
        else _MOVEMENTS[change.movement]
    )
    return {
        say("Group"): group.label,
        say("In the last period"): formatter.mark_as_privacy_sensitive(_PERSISTENCE[group.persistence]),
        say("Over time"): formatter.mark_as_privacy_sensitive(movement),
    }


def _row_for_group_in_one_period(group: GroupTrend, period: Period) -> Row:
    gap, formatter = period.gap, NumberFormatter.for_people_in(period.gap)
    is_unknown = gap.few_events or np.isnan(gap.estimate)
    cell = (
        formatter.mark_as_privacy_sensitive(say("too little data"))
        if is_unknown
        else formatter.gap_interval(gap.estimate, gap.low, gap.high)
    )
    return {say("Group"): group.label, say("Period"): period.name, say("Like-for-like gap"): cell}


def _group_trend_blocks(trend: Trend) -> list[Block]:
    if not trend.groups:
        return []
    by_period = (_row_for_group_in_one_period(group, period) for group in trend.groups for period in group.periods)
    note = say(
        "A group was flagged because it stood out, so its gap tends to look smaller in later periods even if "
        "nothing changed."
    )
    return [
        Heading(say("Does each flagged group persist?")),
        Table.from_rows(say("Groups over time"), map(_group_row, trend.groups)),
        footnote(note),
        CollapsibleSection(
            say("Each group's gap, period by period"), [Table.from_rows(say("Groups by period"), by_period)]
        ),
    ]


def trend_blocks(analysis: Analysis, trend: Trend) -> list[Block]:
    """Return the display blocks on whether the gap changed, on each period's gap, and on the flagged groups
    over time.
    """
    note = say(
        "Periods are by “{column}”, in the order shown. Gaps are in {units}, with 95% intervals. Each interval "
        "stands alone, while the verdicts allow for the number of periods. "
        "All periods share the same classes and bins.",
        column=ColumnHeading(trend.column),
        units=gap_units(trend[0].gap.measure),
    )
    undated = say("People without a period, who are left out here alone: {count}.", count=trend.undated)
    return [
        with_note_on_overall_verdict(analysis, [trend_callout(analysis.study, trend)])[0],
        figures.gaps_chart_block(
            [(QuotedCellValue(one.name), one.gap) for one in trend], say("Raw and like-for-like gap in each period")
        ),
        Table.from_rows(say("Periods"), map(_period_row, trend)),
        footnote(note),
        *([footnote(undated)] if trend.undated else []),
        *_group_trend_blocks(trend),
    ]


PERIODS = ReportPart(Section.PERIODS, Analysis.trend, trend_blocks, lambda trend: {"trend": trend})
