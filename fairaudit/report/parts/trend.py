"""The gap over time, in words."""

from functools import partial

import numpy as np
import pandas as pd

from fairaudit.core.errors import quoted
from fairaudit.methods.gap.estimate import Gap, Verdict
from fairaudit.methods.process.trend import Change, GroupTrend, Movement, Persistence, Trend
from fairaudit.report.blocks import WITHHELD, Block, Callout, Chart, Fold, Heading, Table, Text, Tone
from fairaudit.report.charts import figures
from fairaudit.report.text.words import (
    amount,
    gap_figure,
    gap_size,
    gap_text,
    gap_units,
    interval,
    names,
    p_value,
    percent,
    tally,
    verdict_label,
)

_PERSISTENCE = {
    Persistence.PERSISTS: "still fares worse",
    Persistence.NEW: "fares worse, which is new",
    Persistence.GONE: "its gap has shrunk, and no longer shows",
    Persistence.UNCLEAR: "neither confirmed nor cleared",
}


def _when(change: Change) -> str:
    first = change.periods[0]
    return f"from “{first}” on" if len(change.periods) > 1 else f"in “{first}”"


def _step(trend: Trend) -> str:
    change, measure = trend.change, trend[0].gap.measure
    low, high = (gap_figure(measure, end) for end in (change.low, change.high))
    others = "before" if trend[-1].name in change.periods else "in the other periods"
    side = "worse" if measure.sign * change.estimate < 0 else "better"
    return (
        f"For the same mix of people, the protected class stood {gap_size(measure, change.estimate)} {side} "
        f"{_when(change)} than {others} (a change of {gap_figure(measure, change.estimate)}, 95% interval {low} "
        f"to {high}; p {p_value(change.p_value)})."
    )


def _latest(trend: Trend) -> list[str]:
    gap = trend[-1].gap
    if gap.obstacle or gap.withheld or gap.scant:
        return []
    return [
        f"In “{trend[-1].name}” the like-for-like gap is {gap_text(gap.measure, gap.estimate, gap.error)} "
        f"({interval(gap)})."
    ]


def trend_callout(trend: Trend) -> Callout:
    change, measure = trend.change, trend[0].gap.measure
    worse = [one.name for one in trend if one.gap.verdict == Verdict.PROTECTED_WORSE]
    if change.movement == Movement.TOO_LITTLE_DATA:
        why = "Fewer than two periods have enough comparable people of both classes. Try longer periods."
        return Callout(Tone.CAUTION, "Too little data to compare periods", [why])
    if change.movement == Movement.CHANGED:
        against = measure.sign * change.estimate < 0
        title = f"The gap moved {'against' if against else 'in favour of'} the protected class {_when(change)}"
        order = f"This takes “{trend[0].name}” to be the earliest period. If it is not, say so with --period-order."
        lines = [_step(trend), *_latest(trend), *([order] if trend.order_assumed else [])]
        return Callout(Tone.FINDING if against and worse else Tone.CAUTION, title, lines)
    lines = [f"A change of under about {gap_size(measure, change.detectable)} could be missed.", *_latest(trend)]
    if 0 < len(worse) < len(trend):
        lines.insert(
            0,
            f"A gap shows in {names(worse[:6])}{' and more' if len(worse) > 6 else ''} and not in the "
            "others. That alone is no change.",
        )
    if change.movement == Movement.MIX_ONLY:
        most = f", most of all in “{trend.moved}”" if trend.moved else ""
        why = (
            f"The mix of people moved{most}. For the same mix, the gap did not change beyond chance (p "
            f"{p_value(change.p_value)})."
        )
        return Callout(Tone.NOTE, "The gap only looks changed", [why, *lines])
    if change.movement == Movement.UNCLEAR:
        raw = "The raw gap changed, but the table cannot tell whether the treatment or the mix of people did."
        return Callout(
            Tone.CAUTION, "The gap may have changed", [_step(trend) if change.p_value < 0.05 else raw, *lines]
        )
    return Callout(Tone.NOTE, "No change between periods beyond chance", lines)


def trend_alarm(trend: Trend) -> Callout | None:
    """What the headline must not pass over: a change, or a period that fares worse."""
    worse = [one.name for one in trend if one.gap.verdict == Verdict.PROTECTED_WORSE]
    if trend.change.movement == Movement.CHANGED:
        return Callout(Tone.CAUTION, trend_callout(trend).title, _latest(trend))
    return Callout(Tone.CAUTION, f"The protected class fared worse in {quoted(worse, 3)}") if worse else None


def _table(trend: Trend) -> Table:
    measure = trend[0].gap.measure
    level, what = (percent, "rate") if measure.is_rate else (partial(amount, measure), "mean")
    columns = [
        "Period",
        "Protected",
        f"Their {what}",
        "Reference",
        f"Reference {what}",
        "Raw gap",
        "Like-for-like gap",
        "Low",
        "High",
    ]
    rows = [
        (one.name, g.size, g.rate, g.reference_size, g.reference_rate, g.raw, g.estimate, g.low, g.high)
        for one in trend
        for g in [one.gap]
    ]
    frame = pd.DataFrame(rows, columns=columns).assign(Verdict=[verdict_label(one.gap) for one in trend])
    formats = {columns[2]: level, columns[4]: level} | dict.fromkeys(columns[5:7], partial(gap_figure, measure))
    table = Table("Periods", frame, formats, {"Like-for-like gap": ("Low", "High")})
    return table.withholding([one.gap.withheld for one in trend], columns[1:])


def _cell(group: GroupTrend, gap: Gap) -> str:
    if group.withheld or gap.withheld:
        return WITHHELD
    figures = (gap_figure(gap.measure, figure) for figure in (gap.estimate, gap.low, gap.high))
    return "too little data" if gap.scant or np.isnan(gap.estimate) else "{} ({} to {})".format(*figures)


def _groups(trend: Trend) -> list[Block]:
    if not trend.groups:
        return []
    summary = [
        (
            one.label,
            _PERSISTENCE[one.persistence],
            one.change.movement + (f" {_when(one.change)}" if one.change.movement == Movement.CHANGED else ""),
        )
        for one in trend.groups
    ]
    detail = [(one.label, period.name, _cell(one, period.gap)) for one in trend.groups for period in one.periods]
    note = (
        "A group was flagged because it stood out, so its gap tends to look smaller in later periods even if "
        "nothing changed."
    )
    return [
        Heading("Does each flagged group persist?"),
        Table("Groups over time", pd.DataFrame(summary, columns=["Group", "In the last period", "Over time"])),
        Text(note, small=True),
        Fold(
            "Each group's gap, period by period",
            [Table("Groups by period", pd.DataFrame(detail, columns=["Group", "Period", "Like-for-like gap"]))],
        ),
    ]


def trend_blocks(trend: Trend, smallest: int = 0) -> list[Block]:
    gaps = {one.name: one.gap for one in trend if not one.gap.withheld}
    note = (
        f"Periods are by “{trend.column}”, in the order shown. Gaps are in "
        f"{gap_units(trend[0].gap.measure)}, with 95% intervals. Each interval "
        "stands alone, while the verdicts allow for the number of periods. All periods share the same classes and bins."
    )
    if trend.undated:
        note += f" People without a period, who are left out here alone: {tally(trend.undated, smallest)}."
    chart = [Chart(figures.gaps_chart(gaps), "Raw and like-for-like gap in each period")] if gaps else []
    return [trend_callout(trend), *chart, _table(trend), Text(note, small=True), *_groups(trend)]
