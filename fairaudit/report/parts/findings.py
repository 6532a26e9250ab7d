"""The audit of every trait: the ranked findings, their picture, and all that was tested."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.engine.analysis import Analysis
from fairaudit.engine.overall import OverallConclusion
from fairaudit.methods.findings.results import Finding, Findings, Tested
from fairaudit.methods.gap.estimate import Verdict
from fairaudit.report.blocks import Block, Chart, Fold, Heading, Table, Text, footnote
from fairaudit.report.charts.grid import Square, grid_chart
from fairaudit.report.part import Part
from fairaudit.report.parts.overview import rate_blocks
from fairaudit.report.parts.verdict import picture as two_sides
from fairaudit.report.text.findings import NOT_FOUND, chance_sentence, examined, findings_headline, versus, who
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import amount, figure, gap_figure, gap_size, gap_units, p_value
from fairaudit.report.text.raw_rates import raw_callouts
from fairaudit.report.text.words import capitalised
from fairaudit.spec.handover import Section

MOST_UNITS, _MOST_ROWS = 12, 12  # in the picture
_OVER_ALL, _CHANCE = "All", "By chance (p)"
_VERDICTS = {
    Verdict.PROTECTED_WORSE: "treated worse",
    Verdict.REFERENCE_WORSE: "the others were treated worse",
    Verdict.NO_GAP: "no large gap",
    Verdict.TOO_LITTLE_DATA: "too few people to tell",
    Verdict.CANNOT_BE_TESTED: "cannot be tested",
}


def worst_units(findings: Findings) -> list[str]:
    """All of them: those with an established gap, the clearest first; then the largest, since the rest is noise."""
    cells = [cell for cell in findings.tested if cell.unit is not None]
    cells.sort(key=lambda one: (-abs(one.gap.estimate) / one.gap.error if one.is_established else 0, -one.gap.size))
    return list(dict.fromkeys(one.unit for one in (*findings, *cells) if one.unit is not None))


def _hover(names: Names, findings: Findings, cell: Tested) -> str:
    gap, told = cell.gap, f"{capitalised(versus(names, cell))}: {_VERDICTS[cell.gap.verdict]}."
    if gap.obstacle or gap.scant or cell.is_established:
        return told
    return f"{told} It could have shown a gap of {gap_size(gap.measure, findings.detectable(cell))}."


def picture(names: Names, findings: Findings, units: Collection[str] = ()) -> Chart:
    """Of some `units`, or else of the worst. A square's key is its cell's place among all that were tested."""
    chosen = [None, *(units or worst_units(findings)[:MOST_UNITS])]
    told = {finding.pair for finding in findings}
    whole = [cell for cell in findings.whole if not cell.pair.is_further_cut or cell.pair in told]
    leading = sorted(whole, key=lambda cell: (cell.pair not in told, -cell.gap.size))[:_MOST_ROWS]
    rows = {cell.pair: capitalised(versus(names, cell)) for cell in whole if cell in leading}
    cells = [(key, cell) for key, cell in enumerate(findings.tested) if cell.pair in rows and cell.unit in chosen]
    squares = [
        Square(
            key, rows[one.pair], names.unit(one.unit) if one.unit else _OVER_ALL, one.gap, _hover(names, findings, one)
        )
        for key, one in sorted(cells, key=lambda keyed: chosen.index(keyed[1].unit))
    ]
    about = (one.gap.about for one in squares)
    return Chart.of(grid_chart, squares, about, "The gap of each comparison, over all and in each unit")


def picture_note(names: Names, findings: Findings) -> Text:
    """How to read it."""
    units, count = gap_units(names.study.outcome.measure), len(worst_units(findings))
    told = f"Each square is the gap between comparable people, in {units}. Under 0, those named first got less."
    return footnote(
        told
        + f" These are {MOST_UNITS} of {count:,} units: any with a clear gap, then the largest." * (count > MOST_UNITS)
    )


def _table(name: str, names: Names, findings: Findings, cells: Sequence[Tested], last: dict[str, list[Any]]) -> Table:
    measure = names.study.outcome.measure
    rows = [
        (
            capitalised(who(names, one)) + f", to {one.stage}" * bool(one.stage) + _when(one),
            names.category(one.trait, one.reference),
            one.gap.about[0].people,
            *((np.nan,) * 3 if one.gap.scant else (one.gap.estimate, one.gap.low, one.gap.high)),
            one.p_value,
        )
        for one in cells
    ]
    frame = pd.DataFrame(rows, columns=["Who", "Against", "People", "Gap", "Low", "High", _CHANCE]).assign(**last)
    spell = partial(gap_figure, measure)
    formats: dict[str, Callable[[float], str]] = {
        "Gap": spell,
        _CHANCE: p_value,
        "Could have shown": lambda size: spell(size).lstrip("+"),
    }
    formats |= {"Decisions lost": figure, "Amount lost": partial(amount, measure)}
    return Table(name, frame, formats, {"Gap": ("Low", "High")}, lines=[one.gap.about for one in cells])


def _when(cell: Tested) -> str:
    return f", in {cell.period}" if isinstance(cell, Finding) and cell.period else ""


def _alone(names: Names, cell: Tested) -> list[Block]:
    """A grid of one square would say less than the two sides do."""
    sides = who(names, cell), names.category(cell.trait, cell.reference)
    return [two_sides(names, cell.gap, sides=sides)] if cell.gap.measure.pooled else []


def _summary_blocks(analysis: Analysis, conclusion: OverallConclusion) -> list[Block]:
    names, findings = Names(analysis.asked.study), conclusion.search
    boxes = findings_headline(names, conclusion)
    found = len(boxes) - (boxes[-1].title == NOT_FOUND)
    return [
        Text(examined(names)),
        *boxes[:found],
        footnote(chance_sentence(findings.alpha)),
        *(
            [picture(names, findings), picture_note(names, findings)]
            if len(findings.tested) > 1
            else _alone(names, findings.tested[0])
        ),
        *boxes[found:],
        *raw_callouts(names, conclusion),
    ]


def _tested_blocks(analysis: Analysis, conclusion: OverallConclusion) -> list[Block]:
    names, findings, blocks = Names(analysis.asked.study), conclusion.search, list[Block]()
    if findings:
        what = "Decisions lost" if names.study.outcome.measure.is_rate else "Amount lost"
        short = {what: [one.gap.missing for one in findings]}
        blocks += [Heading("The findings"), _table("Findings", names, findings, findings, short)]
    units = worst_units(findings)
    cells = [cell for cell in findings.tested if cell.unit is None or cell.unit in units[:MOST_UNITS]]
    last: dict[str, list[Any]] = {
        "Could have shown": [np.nan if one.gap.scant else findings.detectable(one) for one in cells],
        "Verdict": [_VERDICTS[one.gap.verdict] for one in cells],
    }
    note = (
        f"Gaps are like for like, in {gap_units(names.study.outcome.measure)}. The p-values allow for all that was "
        "tested. So do the size and the interval of a gap that is established; the other intervals are plain 95% ones."
    )
    blocks += [Fold("All that was tested", [_table("Tested", names, findings, cells, last), footnote(note)])]
    if raw := conclusion.rates:
        blocks.append(Fold("The raw rates of each trait, and the four-fifths rule", rate_blocks(raw, sides=False)))
    return blocks


def _overall(analysis: Analysis) -> OverallConclusion | None:
    return analysis.asked.overall() if analysis.asked.request.is_open else None


def _summary(conclusion: OverallConclusion | None) -> dict[str, Any]:
    if conclusion is None:
        return {}
    return {"findings": conclusion.findings, "cells": conclusion.search.cells.to_dict("records")}


FINDINGS = Part(Section.SUMMARY, _overall, _summary_blocks, _summary)
TESTED = Part(Section.FINDINGS, _overall, _tested_blocks)
