"""The stages of a process, in words."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from fairaudit.core.cell import NOBODY, About, head_count
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.gap.results import Verdict
from fairaudit.methods.process.funnel import Funnel, Passage, StagesVerdict
from fairaudit.report.blocks import (
    Block,
    Callout,
    Chart,
    Formats,
    Heading,
    Table,
    Text,
    Tone,
    about_all,
    footnote,
    sentence,
)
from fairaudit.report.charts import figures
from fairaudit.report.charts.process_figures import funnel_chart
from fairaudit.report.part import Part
from fairaudit.report.text.claims import claim
from fairaudit.report.text.names import Names
from fairaudit.report.text.notes import worded
from fairaudit.report.text.numbers import or_else, percent, points, ratio, size_in_points, whole
from fairaudit.report.text.words import capitalised, gap_columns, listed, names, side_columns, verdict_label
from fairaudit.spec.handover import Section
from fairaudit.study.prepare import Study


def _where(passages: Sequence[Passage]) -> str:
    return listed(f"between “{one.start}” and “{one.end}”" for one in passages)


def _finding(study: Study, passage: Passage) -> str:
    called, gap = Names(study), passage.gap
    others = f"comparable {called.reference}"
    told = claim(called, called.protected, others, gap.rate, gap.estimate, passage.end, is_estimate=True)
    size = f" That is about {gap.missing:,.0f} fewer of these {gap.size:,}." if passage.at_fault else ""
    return sentence(f"{told}.{size}", gap.about)


def _doubt(passage: Passage) -> str:
    assert passage.without_doubts is not None
    it = "it" if len(passage.in_doubt) == 1 else "them"
    return sentence(
        f"The answer {_where([passage])} takes {names(passage.in_doubt)} to be fair. Without {it}, the gap there "
        f"is about {points(passage.without_doubts.estimate)} points.",
        passage.gap.about,
    )


def funnel_callout(study: Study, funnel: Funnel) -> Callout:
    """The verdict on the stages."""
    doubted, about = [one for one in funnel if one.rests_on_doubts], study.about
    lines = [*(_finding(study, one) for one in (*funnel.at_fault, *funnel.reversed)), *map(_doubt, doubted)]
    lines += [
        f"{names(one.tests)} decides who reaches “{one.end}”, so the gap there is that of the test itself."
        for one in funnel.at_fault
        if one.tests
    ]
    if funnel.unsure:
        lines.append(f"The table cannot tell whether like was treated alike {_where(funnel.unsure)}.")
    match funnel.verdict:
        case StagesVerdict.AT_FAULT:
            title = f"{capitalised(Names(study).protected)} fared worse {_where(funnel.at_fault)}"
            return Callout(Tone.FINDING, title, lines, about)
        case StagesVerdict.REFERENCE_WORSE:
            title = f"{capitalised(Names(study).reference)} fared worse {_where(funnel.reversed)}"
            return Callout(Tone.CAUTION, title, lines, about)
        case StagesVerdict.IN_DOUBT:
            in_doubt = names(dict.fromkeys(name for one in doubted for name in one.in_doubt))
            return Callout(Tone.CAUTION, f"A stage may be at fault, unless {in_doubt} can be trusted", lines, about)
        case StagesVerdict.SPREAD_OUT:
            lines.insert(0, "There is a gap from first to last. It may be made of small ones at several stages.")
            return Callout(Tone.CAUTION, "No single stage can be named", lines, about)
    if clear := [one.gap.detectable for one in funnel if one.gap.verdict == Verdict.NO_GAP]:
        lines.append(f"A gap of under about {size_in_points(max(clear))} at one stage could be missed.")
    tone = Tone.CLEAR if funnel.verdict == StagesVerdict.CLEAR else Tone.NOTE
    return Callout(tone, "No stage shows a gap beyond chance", lines, about)


def _rates_table(funnel: Funnel) -> Table:
    rows = [
        {"Passage": one.name}
        | side_columns(one.gap.about, "rate", one.gap.rate, one.gap.reference_rate)
        | {"Impact ratio": one.ratio, "Pending or withdrawn": one.waiting}
        for one in funnel
    ]
    formats: Formats = {"Their rate": percent, "Reference rate": percent, "Impact ratio": ratio}
    waiting: dict[tuple[str, ...], list[About]] = {
        ("Pending or withdrawn",): [head_count(one.waiting) for one in funnel]
    }
    return Table("Stages, rates", pd.DataFrame(rows), formats, lines=[one.gap.about for one in funnel], also=waiting)


def _gaps_table(funnel: Funnel) -> Table:
    gaps, part = [*(one.gap for one in funnel), funnel.overall], "Part of the overall ratio"
    frame = pd.DataFrame(map(gap_columns, gaps))
    frame.insert(0, "Passage", [*(one.name for one in funnel), "First to last"])
    frame[["Shortfall", "Shortfall low", "Shortfall high"]] = [(gap.missing, *gap.missing_interval) for gap in gaps]
    also: dict[tuple[str, ...], list[About]] = {}
    if not np.isnan(shares := [one.share for one in funnel]).all():
        frame[part] = [*shares, np.nan]
        also[(part,)] = [about_all(gaps[:-1])] * len(gaps)
    frame["Verdict"] = list(map(verdict_label, gaps))
    formats: dict[str, Callable[[float], str]] = {"Raw gap": points, "Like-for-like gap": points, "Shortfall": whole}
    formats[part] = or_else(partial(percent, decimals=0), "")
    spans = {"Like-for-like gap": ("Low", "High"), "Shortfall": ("Shortfall low", "Shortfall high")}
    return Table("Stages, gaps", frame, formats, spans, lines=[gap.about for gap in gaps], also=also)


def _context_table(funnel: Funnel) -> Table:
    rows = [(one.name, ", ".join(one.context) or "none", ", ".join(one.tests)) for one in funnel if one.question]
    columns = ["Passage", "Compared among people alike in", "Left out, as it fixes who passes"]
    frame = pd.DataFrame(rows, columns=columns)
    return Table("Stages, context", frame if any(row[2] for row in rows) else frame.iloc[:, :2], about=NOBODY)


def _selection(funnel: Funnel) -> list[Block]:
    if not (earlier := [one for one in funnel[:-1] if one.at_fault]):
        return []
    told = (
        f"Those of the protected class who reached “{earlier[0].end}” cleared a higher bar, and may be stronger than "
        "the table shows. So the later stages can look fair, or even tilted their way, without being so."
    )
    return [Text(told, earlier[0].gap.about)]


def _oddities_table(funnel: Funnel) -> Table:
    rows = [(capitalised(worded(one.what)), one.people) for one in funnel.oddities]
    return Table.of("Odd records", ["Odd records", "People"], rows, lines=[head_count(people) for _, people in rows])


def funnel_blocks(analysis: Analysis, funnel: Funnel) -> list[Block]:
    """The verdict comes first."""
    study, stages = analysis.study, funnel.stages
    gaps = {one.name: one.gap for one in funnel} | {"First to last": funnel.overall}
    note = (
        "Gaps are in percentage points, with 95% intervals, or wider ones where a search established the gap. "
        "The verdicts are the audit's own. The ratios of the passages multiply to the overall one, apart from those "
        "who are pending or withdrew; they are left out of that passage alone. A passage's shortfall counts people at "
        "that passage, so it can be larger than the shortfall from first to last."
    )
    return [
        funnel_callout(study, funnel),
        Chart.of(
            funnel_chart, stages, (one.about for one in stages), "The share of each class that reached each stage"
        ),
        _rates_table(funnel),
        Heading("The gap at each passage"),
        figures.gaps_block(gaps, "Raw and like-for-like gap at each passage"),
        _gaps_table(funnel),
        footnote(note),
        *_selection(funnel),
        _context_table(funnel),
        *([_oddities_table(funnel)] if funnel.oddities else []),
    ]


STAGES = Part(Section.STAGES, Analysis.funnel, funnel_blocks, lambda funnel: {"funnel": funnel})
