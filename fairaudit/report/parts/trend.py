"""The gap over time, in words."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from fairaudit.core.cell import head_count
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.gap.results import Gap
from fairaudit.methods.process.trend import Change, Movement, Persistence, Trend
from fairaudit.report.blocks import Block, Callout, Fold, Heading, Table, Tone, about_all, footnote, sentence
from fairaudit.report.charts import figures
from fairaudit.report.part import Part
from fairaudit.report.parts.groups import as_told_by_the_audit
from fairaudit.report.text.claims import likely
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import gap_figure, gap_size, gap_units, p_value, rate_or_mean
from fairaudit.report.text.words import gap_columns, names, side_columns, verdict_label
from fairaudit.spec.handover import Section
from fairaudit.study.prepare import Study

_PERSISTENCE = {
    Persistence.PERSISTS: "still fares worse",
    Persistence.NEW: "fares worse, which is new",
    Persistence.GONE: "its gap has shrunk, and no longer shows",
    Persistence.UNCLEAR: "neither confirmed nor cleared",
}


def _when(change: Change) -> str:
    first = change.periods[0]
    return f"from “{first}” on" if len(change.periods) > 1 else f"in “{first}”"


def _step(whom: str, trend: Trend) -> str:
    change, measure = trend.change, trend[0].gap.measure
    low, high = (gap_figure(measure, end) for end in (change.low, change.high))
    others = "before" if trend[-1].name in change.periods else "in the other periods"
    side = "worse" if trend.moved_against else "better"
    return (
        f"For the same mix of people, {whom} stood {gap_size(measure, change.estimate)} {side} "
        f"{_when(change)} than {others} (a change of {gap_figure(measure, change.estimate)}, 95% interval {low} "
        f"to {high}; p {p_value(change.p_value)})."
    )


def latest_period(trend: Trend) -> list[str]:
    """A sentence on its gap, if that can be relied on."""
    name, gap = trend[-1].name, trend[-1].gap
    told = f"In “{name}” the gap between comparable people is {likely(gap)}."
    return [] if gap.obstacle or gap.scant else [sentence(told, gap.about)]


def trend_callout(study: Study, trend: Trend) -> Callout:
    """Whether the gap changed. That is a model's figure, over all the periods."""
    return replace(_callout(Names(study).protected, trend), about=study.about)


def _callout(whom: str, trend: Trend) -> Callout:
    change, measure = trend.change, trend[0].gap.measure
    worse = [one.name for one in trend.worse]
    if change.movement == Movement.TOO_LITTLE_DATA:
        why = "Fewer than two periods have enough comparable people of both classes. Try longer periods."
        return Callout(Tone.CAUTION, "Too little data to compare periods", [why])
    if change.movement == Movement.CHANGED:
        against = trend.moved_against
        how = f"moved in favour of {whom}" if not against else f"moved against {whom}" if worse else "changed"
        title = f"The gap {how} {_when(change)}"
        order = f"This takes “{trend[0].name}” to be the earliest period. If it is not, say so with --period-order."
        lines = [_step(whom, trend), *latest_period(trend), *([order] if trend.order_assumed else [])]
        return Callout(Tone.FINDING if against and worse else Tone.CAUTION, title, lines)
    lines = [f"A change of under about {gap_size(measure, change.detectable)} could be missed.", *latest_period(trend)]
    if 0 < len(worse) < len(trend):
        told = f"A gap shows in {names(worse[:6])}{' and more' if len(worse) > 6 else ''} and not in the others."
        lines.insert(0, sentence(f"{told} That alone is no change.", about_all(one.gap for one in trend.worse[:6])))
    if change.movement == Movement.MIX_ONLY:
        most = f", most of all in “{trend.moved}”" if trend.moved else ""
        why = (
            f"The mix of people moved{most}. For the same mix, the gap did not change beyond chance (p "
            f"{p_value(change.p_value)})."
        )
        return Callout(Tone.NOTE, "The gap only looks changed", [why, *lines])
    if change.movement == Movement.UNCLEAR:
        raw = "The raw gap changed, but the table cannot tell whether the treatment or the mix of people did."
        why = _step(whom, trend) if change.is_significant else raw
        return Callout(Tone.CAUTION, "The gap may have changed", [why, *lines])
    return Callout(Tone.NOTE, "No change between periods beyond chance", lines)


def _table(trend: Trend) -> Table:
    gaps, measure = [one.gap for one in trend], trend[0].gap.measure
    level, spell, what = partial(rate_or_mean, measure), partial(gap_figure, measure), measure.summary_name
    frame = pd.DataFrame([side_columns(g.about, what, g.rate, g.reference_rate) | gap_columns(g) for g in gaps])
    frame.insert(0, "Period", [one.name for one in trend])
    frame["Verdict"] = list(map(verdict_label, gaps))
    formats = {f"Their {what}": level, f"Reference {what}": level, "Raw gap": spell, "Like-for-like gap": spell}
    spans = {"Like-for-like gap": ("Low", "High")}
    return Table("Periods", frame, formats, spans, lines=[one.gap.about for one in trend])


def _cell(gap: Gap) -> str:
    figures = (gap_figure(gap.measure, figure) for figure in (gap.estimate, gap.low, gap.high))
    return "too little data" if gap.scant or np.isnan(gap.estimate) else "{} ({} to {})".format(*figures)


def _groups(trend: Trend) -> list[Block]:
    if not trend.groups:
        return []
    sizes = {period.name: head_count(sum(side.people for side in period.gap.about)) for period in trend}
    summary, detail, lines = [], [], []
    for one in trend.groups:
        when = f" {_when(one.change)}" if one.change.movement == Movement.CHANGED else ""
        summary.append((one.label, _PERSISTENCE[one.persistence], one.change.movement + when))
        detail += [(one.label, period.name, _cell(period.gap)) for period in one.periods]
        lines += [period.gap.about + sizes[period.name] for period in one.periods]
    by_period = Table.of("Groups by period", ["Group", "Period", "Like-for-like gap"], detail, lines=lines)
    latest = [one.periods[-1].gap.about for one in trend.groups]
    note = (
        "A group was flagged because it stood out, so its gap tends to look smaller in later periods even if "
        "nothing changed."
    )
    return [
        Heading("Does each flagged group persist?"),
        Table.of("Groups over time", ["Group", "In the last period", "Over time"], summary, lines=latest),
        footnote(note),
        Fold("Each group's gap, period by period", [by_period]),
    ]


def trend_blocks(analysis: Analysis, trend: Trend) -> list[Block]:
    """The verdict on a change, each period's gap, and the flagged groups over time."""
    note = (
        f"Periods are by “{trend.column}”, in the order shown. Gaps are in "
        f"{gap_units(trend[0].gap.measure)}, with 95% intervals. Each interval "
        "stands alone, while the verdicts allow for the number of periods. All periods share the same classes and bins."
    )
    undated = f"People without a period, who are left out here alone: {trend.undated:,}."
    return [
        as_told_by_the_audit(analysis, [trend_callout(analysis.study, trend)])[0],
        figures.gaps_block({one.name: one.gap for one in trend}, "Raw and like-for-like gap in each period"),
        _table(trend),
        footnote(note),
        *([footnote(undated, head_count(trend.undated))] if trend.undated else []),
        *_groups(trend),
    ]


PERIODS = Part(Section.PERIODS, Analysis.trend, trend_blocks, lambda trend: {"trend": trend})
