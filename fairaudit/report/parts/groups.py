"""Flagged groups, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from fairaudit.core.cell import NOBODY, head_count
from fairaudit.core.errors import counted, quoted
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.groups.results import FlaggedGroups, Group, describe
from fairaudit.report.blocks import Block, Callout, Chart, Fold, Formats, Heading, Table, Text, Tiles, Tone, footnote
from fairaudit.report.charts import amount_figures, figures
from fairaudit.report.part import Part
from fairaudit.report.parts.context import rests_on
from fairaudit.report.text.findings import situation
from fairaudit.report.text.gaps import group_sentence, obstacle_sentence
from fairaudit.report.text.names import Names
from fairaudit.report.text.notes import worded
from fairaudit.report.text.numbers import amount, gap_figure, gap_size, gap_text, odds, p_value, rate_or_mean
from fairaudit.report.text.words import COMPARISON_NAMES, COMPARISON_QUESTIONS, context_of, listed
from fairaudit.spec.handover import Section
from fairaudit.spec.settings import CompareWith
from fairaudit.study.prepare import Study


def _others(findings: FlaggedGroups) -> str:
    return "everybody else" if findings.compare == CompareWith.EVERYONE else "comparable others"


def _with_parents(groups: Sequence[Group]) -> Iterator[tuple[Group, str]]:
    for group in groups:
        yield group, ""
        yield from ((part, group.label) for part in group.within)


def _figures(group: Group) -> dict[str, float]:
    if group.measure.is_rate:
        rates = {"Rate": group.rate, "Others' rate": group.comparable_rate, "Odds ratio": group.odds_ratio}
        excess = {"Excess refusals": round(group.excess)}
    else:
        rates, excess = {"Mean": group.rate, "Others' mean": group.comparable_rate, "Gap": group.gap}, {}
    return {
        "People": group.about[0].people,
        **rates,
        "Low": group.low,
        "High": group.high,
        "Corrected p": group.p_value,
        **excess,
    }


def groups_table(findings: FlaggedGroups, name: str = "Groups") -> Table:
    frame = pd.DataFrame([{"Group": g.label, **_figures(g), "Part of": top} for g, top in _with_parents(findings)])
    measure, columns = findings[0].measure, list(frame)
    formats: Formats = {
        **dict.fromkeys(columns[2:4], partial(rate_or_mean, measure)),
        columns[4]: odds if measure.is_rate else partial(gap_figure, measure),
        "Corrected p": p_value,
    }
    return Table(
        name,
        frame if frame["Part of"].any() else frame.drop(columns="Part of"),
        formats,
        {columns[4]: ("Low", "High")},
        lines=[group.about for group, _ in _with_parents(findings)],
    )


def groups_headline(study: Study, findings: FlaggedGroups, in_doubt: Sequence[str] = ()) -> Callout:
    """What a search found, or why it could find nothing. Each group has a sentence of its own."""
    if findings.obstacle:
        return Callout(
            Tone.CAUTION, "Groups cannot be compared like for like", [obstacle_sentence(study, findings.obstacle)]
        )
    if not findings.candidates:
        return Callout(
            Tone.CAUTION, "Too little data to search for groups", ["No category is large enough to be tested."]
        )
    if not len(findings.rules):
        lines = ["No rule has the support and the confidence that were asked for. Lower them to search for groups."]
        return Callout(Tone.CAUTION, "The thresholds exclude every rule, so no group was tested", lines)
    rules, kept = counted(len(findings.rules), "mined rule"), counted(len(findings), "group")
    funnel = f"{rules} became {kept} after the regression filter."
    if findings.compare == CompareWith.EVERYONE:
        basis = "This comparison takes no account of context: a lawful reason may explain any of these."
    else:
        basis = f"Comparable means alike in {context_of(study)}." if study.context else "No context was given."
    if findings:
        title = f"{counted(len(findings), 'group')} fared worse than {_others(findings)}"
        sentences = [group_sentence(study, group, findings) for group in findings[:3]]
        return Callout(
            Tone.CAUTION if findings.compare == CompareWith.EVERYONE else Tone.FINDING,
            title,
            [*sentences, funnel, basis],
        )
    lines = [funnel] if findings.compare == CompareWith.EVERYONE else [funnel, basis]
    if findings.hidden:
        hidden = [group_sentence(study, group, findings) for group in findings.hidden[:3]]
        doubted = listed(map(Names(study).column, in_doubt))
        title = f"Without {doubted}, {counted(len(findings.hidden), 'group')} fared worse; with all the context, none"
        return Callout(Tone.CAUTION, title, [*hidden, "To look into them, leave those variables out.", *lines])
    measure, widest = study.outcome.measure, study.outcome.widest_gap
    gaps = {kind: gap for kind, gap in findings.detectable.items() if gap < (1 if measure.is_relative else widest)}
    if reach := [f"{gap_size(measure, gap, gap / 4)} in {worded(kind)}" for kind, gap in gaps.items()]:
        lines.append(f"This table could have shown a gap of about {listed(reach, 'or')}. Smaller ones could be missed.")
    lines.append(
        "A group must clear a higher bar than the Overview's gaps, because so many are searched. So this takes back "
        "nothing that the Overview shows."
    )
    return Callout(Tone.NOTE, f"No group was shown to fare worse than {_others(findings)}", lines)


def groups_blocks(
    study: Study, findings: FlaggedGroups, in_doubt: Sequence[str] = (), name: str = "Groups"
) -> list[Block]:
    blocks: list[Block] = [replace(groups_headline(study, findings, in_doubt), about=study.about)]
    if findings:
        caveat = (
            "These groups were picked for standing out. Their intervals and p-values allow for that, and for "
            "every rule that was searched."
        )
        draw = figures.effects_chart if study.outcome.measure.is_rate else amount_figures.group_gaps
        blocks.append(
            Chart.of(draw, findings, (one.about for one in findings), "How much worse each flagged group fared")
        )
        blocks += [groups_table(findings, name), footnote(caveat)]
    if findings.compare != CompareWith.EVERYONE and in_doubt and not (findings.obstacle or findings.hidden):
        blocks.insert(1, Text(rests_on(in_doubt), NOBODY))
    return blocks + [footnote(worded(note)) for note in findings.notes]


def untested_blocks(study: Study, findings: FlaggedGroups) -> list[Block]:
    """The situations and the categories that the search can neither flag nor clear."""
    blocks: list[Block] = []
    measure = study.outcome.measure
    level = measure.summary_name.capitalize()
    if rows := [(describe(o.conditions), o.about[0].people, o.rate, o.others) for o in findings.isolated]:
        frame = pd.DataFrame(rows, columns=["Situation", "People", level, "Comparable others"])
        told = (
            "These people fare badly, but almost nobody on the other side shares their situation. "
            "They are neither flagged nor cleared."
        )
        lines, others = [one.about for one in findings.isolated], [head_count(one.others) for one in findings.isolated]
        formats, also = {level: partial(rate_or_mean, measure)}, {tuple(frame)[-1:]: others}
        blocks += [Text(told, lines[0]), Table("Untestable situations", frame, formats, lines=lines, also=also)]
    for reason in dict.fromkeys(findings.untested.values()):
        labels = [label for label, why in findings.untested.items() if why == reason]
        blocks.append(Text(f"Not tested on their own ({worded(reason)}): {quoted(labels, 40)}.", NOBODY))
    return [Heading("What could not be tested"), *blocks] if blocks else []


def group_detail(study: Study, group: Group, findings: FlaggedGroups) -> list[Block]:
    measure, charts, others = group.measure, list[Block](), _others(findings)
    if measure.is_rate:
        figures_of_kind = [
            ("Excess refusals", f"{group.excess:,.0f}", f"beyond the rate of {others}"),
            ("Odds ratio", odds(group.odds_ratio), f"interval {odds(group.low)} to {odds(group.high)}"),
        ]
        charts = [Chart(figures.group_rates_chart(group, others.capitalize()), "The group's rate beside the others'")]
    else:
        low, high = (gap_figure(measure, end) for end in (group.low, group.high))
        figures_of_kind = [
            ("On average", amount(measure, group.rate), f"{amount(measure, group.comparable_rate)} for {others}"),
            ("Gap", gap_text(measure, group.gap), f"interval {low} to {high}"),
        ]
    tiles = [
        ("People", f"{group.about[0].people:,}", f"compared with {group.about[1].people:,}"),
        *figures_of_kind,
        ("Corrected p-value", p_value(group.p_value), "allows for the whole search"),
    ]
    parts = [Text(f"Within it: {group_sentence(study, part, findings)}") for part in group.within]
    return [Text(group_sentence(study, group, findings)), Tiles(tiles), *charts, *parts]


GROUPS_METHOD = Fold(
    "How groups are found",
    [
        Text(
            "Association rules list every common combination of a category and a few context conditions. A "
            "regression then keeps a rule only if it explains bad outcomes that the other rules and the context do "
            "not, by a margin that grows with the number of rules searched. Rules that merely overlap a kept "
            "group are explained away. "
            "The filter is FairAudit's own reconstruction of the idea of Genga, Allodi and Zannone.",
            NOBODY,
        )
    ],
)


def as_told_by_the_audit(analysis: Analysis, blocks: list[Block]) -> list[Block]:
    """The first box on the groups or the periods of one comparison says where that is.

    They have tests of their own, which make no further finding.
    """
    box, result = blocks[0], analysis.result()
    assert isinstance(box, Callout)
    if not result.is_whole:
        box = replace(box, title=f"{box.title}, among {situation(Names(analysis.audited), result)}")
    found = (one.everywhere() == result.everywhere() and result.unit in (None, one.unit) for one in analysis.findings())
    if box.tone == Tone.FINDING and not (result.is_harm or any(found)):
        told = "This is a lead, and no finding of the audit: among all that it searched, chance could give as much."
        box = replace(box, tone=Tone.CAUTION, lines=[*box.lines, told])
    return [box, *blocks[1:]]


def _searches_blocks(analysis: Analysis, searches: Sequence[FlaggedGroups]) -> list[Block]:
    study, in_doubt, (alike, *others) = analysis.study, analysis.in_doubt(), searches
    blocks = [*as_told_by_the_audit(analysis, groups_blocks(study, alike, in_doubt)), *untested_blocks(study, alike)]
    for other in others:
        blocks += [Heading(COMPARISON_NAMES[other.compare]), Text(COMPARISON_QUESTIONS[other.compare], NOBODY)]
        blocks += groups_blocks(study, other, in_doubt, f"Groups, {other.compare}")
    return blocks


GROUPS = Part(
    Section.GROUPS,
    Analysis.searches,
    _searches_blocks,
    lambda searches: {"groups": {one.compare: one.groups for one in searches}},
)
