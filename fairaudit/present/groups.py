"""Flagged groups, in words."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from fairaudit.errors import counted, quoted
from fairaudit.groups.results import Comparison, Findings, Group, describe
from fairaudit.present import figures
from fairaudit.present.blocks import Block, Callout, Chart, Fold, Formats, Heading, Table, Text, Tiles, Tone
from fairaudit.present.context import rests_on
from fairaudit.present.notes import worded
from fairaudit.present.verdict import group_sentence, obstacle_sentence
from fairaudit.present.words import context_of, listed, odds, p_value, percent, size_in_points, tally
from fairaudit.study.prepare import Study


def _others(findings: Findings) -> str:
    return "everybody else" if findings.compare == Comparison.EVERYONE else "comparable others"


def _with_parents(groups: Sequence[Group]) -> Iterator[tuple[Group, str]]:
    for group in groups:
        yield group, ""
        yield from ((part, group.label) for part in group.within)


def groups_table(findings: Findings, name: str = "Groups") -> Table:
    columns = [
        "Group",
        "People",
        "Rate",
        "Others' rate",
        "Odds ratio",
        "Low",
        "High",
        "Corrected p",
        "Excess refusals",
        "Part of",
    ]
    rows = [
        (g.label, g.size, g.rate, g.comparable_rate, g.odds_ratio, g.low, g.high, g.p_value, round(g.excess), parent)
        for g, parent in _with_parents(findings)
    ]
    frame = pd.DataFrame(rows, columns=columns)
    formats = {"Rate": percent, "Others' rate": percent, "Odds ratio": odds, "Corrected p": p_value}
    table = Table(
        name,
        frame if frame["Part of"].any() else frame.drop(columns="Part of"),
        formats,
        {"Odds ratio": ("Low", "High")},
    )
    return table.withholding([group.withheld for group, _ in _with_parents(findings)], columns[1:-1])


def groups_headline(study: Study, findings: Findings) -> Callout:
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
    if findings.compare == Comparison.EVERYONE:
        basis = "This comparison takes no account of context: a lawful reason may explain any of these."
    else:
        basis = f"Comparable means alike in {context_of(study)}." if study.context else "No context was given."
    if findings:
        title = f"{counted(len(findings), 'group')} fared worse than {_others(findings)}"
        sentences = [group_sentence(study, group, findings) for group in findings[:3]]
        return Callout(
            Tone.CAUTION if findings.compare == Comparison.EVERYONE else Tone.FINDING,
            title,
            [*sentences, funnel, basis],
        )
    lines = [funnel] if findings.compare == Comparison.EVERYONE else [funnel, basis]
    if findings.hidden:
        hidden = [group_sentence(study, group, findings) for group in findings.hidden[:3]]
        title = f"Without the variables in doubt, {counted(len(findings.hidden), 'group')} fared worse; with them, none"
        return Callout(Tone.CAUTION, title, [*hidden, "To look into them, leave those variables out.", *lines])
    if reach := [
        f"{size_in_points(gap, gap / 4)} in {worded(kind)}" for kind, gap in findings.detectable.items() if gap < 1
    ]:
        lines.append(f"This table could have shown a gap of about {listed(reach, 'or')}. Smaller ones could be missed.")
    lines.append(
        "A group must clear a higher bar than the Overview's gaps, because so many are searched. So this takes back "
        "nothing that the Overview shows."
    )
    return Callout(Tone.NOTE, f"No group was shown to fare worse than {_others(findings)}", lines)


def groups_blocks(study: Study, findings: Findings, in_doubt: Sequence[str] = (), name: str = "Groups") -> list[Block]:
    blocks: list[Block] = [groups_headline(study, findings)]
    if findings:
        caveat = (
            "These groups were picked for having large effects, so the effects are likely to be overstated. The "
            "p-values allow for every rule that was searched; the intervals do not."
        )
        if shown := [group for group in findings if not group.withheld]:
            blocks.append(Chart(figures.effects_chart(shown), "Odds ratio of each flagged group"))
        blocks += [groups_table(findings, name), Text(caveat, small=True)]
    if findings.compare != Comparison.EVERYONE and in_doubt and not (findings.obstacle or findings.hidden):
        blocks.insert(1, Text(rests_on(in_doubt)))
    return blocks + [Text(worded(note), small=True) for note in findings.notes]


def untested_blocks(findings: Findings, smallest: int = 0) -> list[Block]:
    blocks: list[Block] = []
    if rows := [(describe(o.conditions), o.size, o.rate, o.others) for o in findings.isolated if not o.withheld]:
        frame = pd.DataFrame(rows, columns=["Situation", "People", "Rate", "Comparable others"])
        sentence = (
            "These people fare badly, but almost nobody on the other side shares their situation. "
            "They are neither flagged nor cleared."
        )
        formats: Formats = {"Rate": percent, "Comparable others": partial(tally, smallest=smallest)}
        blocks += [Text(sentence), Table("Untestable situations", frame, formats)]
    for reason in dict.fromkeys(findings.untested.values()):
        labels = [label for label, why in findings.untested.items() if why == reason]
        blocks.append(Text(f"Not tested on their own ({worded(reason)}): {quoted(labels, 40)}."))
    return [Heading("What could not be tested"), *blocks] if blocks else []


def group_detail(study: Study, group: Group, findings: Findings) -> list[Block]:
    bound = f"95% interval {odds(group.low)} to {odds(group.high)}"
    tiles = [
        ("People", f"{group.size:,}", f"compared with {group.comparable_size:,}"),
        ("Excess refusals", f"{group.excess:,.0f}", f"beyond the rate of {_others(findings)}"),
        ("Odds ratio", odds(group.odds_ratio), bound),
        ("Corrected p-value", p_value(group.p_value), "allows for the whole search"),
    ]
    chart = Chart(
        figures.group_rates_chart(group, _others(findings).capitalize()), "The group's rate beside the others'"
    )
    parts = [Text(f"Within it: {group_sentence(study, part, findings)}") for part in group.within]
    return [Text(group_sentence(study, group, findings)), Tiles(tiles), chart, *parts]


METHOD = Fold(
    "How groups are found",
    [
        Text(
            "Association rules list every common combination of a category and a few context conditions. A logistic "
            "regression then keeps a rule only if it explains refusals that the other rules and the context do not, by "
            "a margin that grows with the number of rules searched. Rules that merely overlap a kept group are "
            "explained away. The filter is FairAudit's own reconstruction of the idea of Genga, Allodi and Zannone."
        )
    ],
)
