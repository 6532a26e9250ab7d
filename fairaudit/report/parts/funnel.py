"""The stages of a process, in words."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from fairaudit.methods.gap.estimate import Obstacle, Verdict
from fairaudit.methods.process.funnel import Funnel, Passage
from fairaudit.report.blocks import Block, Callout, Chart, Heading, Table, Text, Tone
from fairaudit.report.charts import figures
from fairaudit.report.charts.process_figures import funnel_chart
from fairaudit.report.text.notes import worded
from fairaudit.report.text.words import (
    capitalised,
    interval,
    listed,
    names,
    or_else,
    percent,
    points,
    ratio,
    size_in_points,
    tally,
    verdict_label,
    who,
    whole,
)
from fairaudit.study.prepare import Study


def _where(passages: Sequence[Passage]) -> str:
    return listed(f"between “{one.start}” and “{one.end}”" for one in passages)


def _finding(study: Study, passage: Passage) -> str:
    gap, population = passage.gap, study.population
    if gap.withheld:
        return f"The figures {_where([passage])} are withheld."
    return (
        f"Of those who reached “{passage.start}”, {percent(gap.rate)} of people with {who(population.protected_class)} "
        f"went on to “{passage.end}”, against {percent(gap.reference_rate)} of those with "
        f"{who(population.reference_class)}. Like for like the gap there is {points(gap.estimate)} points "
        f"({interval(gap)})" + (f", a shortfall of about {gap.shortfall:,.0f}." if passage.at_fault else ".")
    )


def _doubt(passage: Passage) -> str:
    assert passage.without_doubts is not None
    it = "it" if len(passage.in_doubt) == 1 else "them"
    figure = "withheld" if passage.gap.withheld else f"about {points(passage.without_doubts.estimate)} points"
    return (
        f"The answer {_where([passage])} takes {names(passage.in_doubt)} to be fair. Without {it}, the gap there "
        f"is {figure}."
    )


def funnel_callout(study: Study, funnel: Funnel) -> Callout:
    blamed, favoured = funnel.at_fault, [one for one in funnel if one.gap.verdict == Verdict.REFERENCE_WORSE]
    doubted = [one for one in funnel if one.rests_on_doubts]
    unsure = [
        one
        for one in funnel
        if one.gap.verdict == Verdict.TOO_LITTLE_DATA
        or one.gap.obstacle == Obstacle.NO_COUNTERPARTS
        or (one.gap.obstacle and one.question)
    ]
    lines = [*(_finding(study, one) for one in (*blamed, *favoured)), *map(_doubt, doubted)]
    lines += [
        f"{names(one.tests)} decides who reaches “{one.end}”, so the gap there is that of the test itself."
        for one in blamed
        if one.tests
    ]
    if unsure:
        lines.append(f"The table cannot tell whether like was treated alike {_where(unsure)}.")
    if blamed:
        return Callout(Tone.FINDING, f"The protected class fared worse {_where(blamed)}", lines)
    if favoured:
        return Callout(Tone.CAUTION, f"The reference class fared worse {_where(favoured)}", lines)
    if in_doubt := names(dict.fromkeys(name for one in doubted for name in one.in_doubt)):
        return Callout(
            Tone.CAUTION,
            f"A stage may be at fault, unless {in_doubt} can be trusted",
            lines,
        )
    if funnel.overall.verdict == Verdict.PROTECTED_WORSE:
        lines.insert(0, "There is a gap from first to last. It may be made of small ones at several stages.")
        return Callout(Tone.CAUTION, "No single stage can be named", lines)
    if clear := [one.gap.detectable for one in funnel if one.gap.verdict == Verdict.NO_GAP]:
        lines.append(f"A gap of under about {size_in_points(max(clear))} at one stage could be missed.")
    return Callout(Tone.NOTE if unsure else Tone.CLEAR, "No stage shows a gap beyond chance", lines)


def _rates_table(funnel: Funnel, smallest: int) -> Table:
    columns = [
        "Passage",
        "Protected",
        "Their rate",
        "Reference",
        "Reference rate",
        "Impact ratio",
        "Pending or withdrawn",
    ]
    rows = [
        (one.name, one.gap.size, one.gap.rate, one.gap.reference_size, one.gap.reference_rate, one.ratio, one.waiting)
        for one in funnel
    ]
    frame = pd.DataFrame(rows, columns=columns)
    formats: dict[str, Callable[[float], str]] = {
        "Their rate": percent,
        "Reference rate": percent,
        "Impact ratio": ratio,
    }
    formats |= {"Pending or withdrawn": or_else(lambda people: tally(people, smallest), "")}
    table = Table("Stages, rates", frame, formats)
    return table.withholding([one.gap.withheld for one in funnel], columns[1:-1])


def _gaps_table(funnel: Funnel) -> Table:
    columns = [
        "Passage",
        "Raw gap",
        "Like-for-like gap",
        "Low",
        "High",
        "Shortfall",
        "Shortfall low",
        "Shortfall high",
        "Part of the overall ratio",
    ]
    gaps = [(one.name, one.gap, one.share) for one in funnel] + [("First to last", funnel.overall, np.nan)]
    rows = [
        (name, g.raw, g.estimate, g.low, g.high, g.shortfall, *g.shortfall_interval, share) for name, g, share in gaps
    ]
    frame = pd.DataFrame(rows, columns=columns).assign(Verdict=[verdict_label(gap) for _, gap, _ in gaps])
    if frame[columns[-1]].isna().all() or any(one.gap.withheld for one in funnel):
        del frame[columns.pop()]
    formats: dict[str, Callable[[float], str]] = {"Raw gap": points, "Like-for-like gap": points, "Shortfall": whole}
    formats["Part of the overall ratio"] = or_else(lambda share: f"{round(100 * share)}%".replace("-", "−"), "")
    spans = {"Like-for-like gap": ("Low", "High"), "Shortfall": ("Shortfall low", "Shortfall high")}
    return Table("Stages, gaps", frame, formats, spans).withholding([gap.withheld for _, gap, _ in gaps], columns[1:])


def _context_table(funnel: Funnel) -> Table:
    rows = [(one.name, ", ".join(one.context) or "none", ", ".join(one.tests)) for one in funnel if one.question]
    frame = pd.DataFrame(
        rows, columns=["Passage", "Compared among people alike in", "Left out, as it fixes who passes"]
    )
    return Table("Stages, context", frame if any(row[2] for row in rows) else frame.iloc[:, :2])


def _selection(funnel: Funnel) -> list[Block]:
    if not (earlier := [one for one in funnel[:-1] if one.at_fault]):
        return []
    sentence = (
        f"Those of the protected class who reached “{earlier[0].end}” cleared a higher bar, and may be "
        "stronger than the "
        "table shows. So the later stages can look fair, or even tilted their way, without being so."
    )
    return [Text(sentence)]


def oddities_table(funnel: Funnel, smallest: int = 0) -> Table:
    frame = pd.DataFrame(
        [(capitalised(worded(one.what)), one.people) for one in funnel.oddities], columns=["Odd records", "People"]
    )
    return Table("Odd records", frame, {"People": lambda people: tally(people, smallest)})


def funnel_blocks(study: Study, funnel: Funnel, smallest: int = 0) -> list[Block]:
    shown = [one for one in funnel if not one.gap.withheld]
    gaps = {one.name: one.gap for one in shown} | {"First to last": funnel.overall}
    note = (
        "Gaps are in percentage points, with 95% intervals. Each interval stands alone, while the verdicts allow for "
        "the number of stages. The ratios of the passages multiply to the overall one, apart from those who "
        "are pending or withdrew; they are left out of that passage alone. A passage's shortfall counts people at "
        "that passage, so it can be larger than the shortfall from first to last."
    )
    return [
        funnel_callout(study, funnel),
        Chart(funnel_chart(funnel.stages[: len(shown) + 1]), "The share of each class that reached each stage"),
        _rates_table(funnel, smallest),
        Heading("The gap at each passage"),
        Chart(figures.gaps_chart(gaps), "Raw and like-for-like gap at each passage"),
        _gaps_table(funnel),
        Text(note, small=True),
        *_selection(funnel),
        _context_table(funnel),
        *([oddities_table(funnel, smallest)] if funnel.oddities else []),
    ]
