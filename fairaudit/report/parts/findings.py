"""The ranked findings, the grid, and all that was tested."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.engine.analysis import Analysis
from fairaudit.engine.conclusion import Conclusion
from fairaudit.methods.findings.results import Findings, Result
from fairaudit.report.blocks import Block, Chart, Fold, Heading, Table, Text, footnote
from fairaudit.report.charts.grid import Square, grid_chart
from fairaudit.report.part import Part
from fairaudit.report.parts.overview import rate_blocks
from fairaudit.report.text.findings import versus, where_else, who, whom
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import amount, figure, gap_figure, gap_size, gap_units, p_value
from fairaudit.report.text.words import capitalised, verdict_label
from fairaudit.spec.handover import Section

MOST_UNITS, _MOST_ROWS = 12, 12  # in the picture
_OVER_ALL, _CHANCE = "All", "By chance (p)"


def worst_units(findings: Findings) -> list[str]:
    """All of them: those with an established gap, the clearest first; then the largest, since the rest is noise."""
    cells = [cell for cell in findings.tested if cell.unit is not None]
    cells.sort(key=lambda one: (-abs(one.gap.test.z) if one.gap.is_established else 0, -one.gap.size))
    return list(dict.fromkeys(one.unit for one in (*findings, *cells) if one.unit is not None))


def _hover(names: Names, findings: Findings, result: Result) -> str:
    gap, told = result.gap, f"{capitalised(versus(names, result))}: {verdict_label(result.gap)}."
    if gap.obstacle or gap.scant or gap.is_established:
        return told
    return f"{told} It could have shown a gap of {gap_size(gap.measure, findings.detectable(result))}."


def grid_picture(names: Names, findings: Findings, units: Collection[str] = ()) -> Chart:
    """Of some `units`, or else of the worst. A square's key is its result's place among all that were tested."""
    chosen = [None, *(units or worst_units(findings)[:MOST_UNITS])]
    told = {one.everywhere() for finding in findings for one in (finding, finding.reversed())}
    results = [
        one for one in findings.tested if one.is_whole and (one.stage == findings.stage or one.comparison in told)
    ]
    leading = sorted(results, key=lambda one: (one.comparison not in told, not one.gap.is_established, -one.gap.size))
    rows = {
        one.comparison: capitalised(versus(names, one)) + where_else(one) * (one.stage != findings.stage)
        for one in results
        if one in leading[:_MOST_ROWS]
    }
    keyed = [(key, one) for key, one in enumerate(findings.tested) if one.everywhere() in rows and one.unit in chosen]
    squares = [
        Square(
            key,
            rows[one.everywhere()],
            names.unit(one.unit) if one.unit else _OVER_ALL,
            one.gap,
            _hover(names, findings, one),
        )
        for key, one in sorted(keyed, key=lambda pair: chosen.index(pair[1].unit))
    ]
    about = (one.gap.about for one in squares)
    return Chart.of(grid_chart, squares, about, "The gap of each comparison, over all and in each unit")


def grid_note(names: Names, findings: Findings) -> Text:
    """How to read it."""
    units, count = gap_units(names.study.outcome.measure), len(worst_units(findings))
    told = f"A number is the estimated gap between comparable people, in {units}. Under 0, those named first got less."
    some = f" These are {MOST_UNITS} of {count:,} units: any with a clear gap, then the largest."
    return footnote(told + some if count > MOST_UNITS else told)


def _table(name: str, names: Names, results: Sequence[Result], last: dict[str, list[Any]]) -> Table:
    measure = names.study.outcome.measure
    rows = [
        (
            capitalised(who(names, one)) + where_else(one),
            whom(names, one),
            gap.about[0].people,
            gap.estimate,
            gap.low,
            gap.high,
            gap.p_value,
        )
        for one, gap in ((one, one.gap) for one in results)
    ]
    frame = pd.DataFrame(rows, columns=["Who", "Against", "People", "Gap", "Low", "High", _CHANCE]).assign(**last)
    spell = partial(gap_figure, measure)
    formats: dict[str, Callable[[float], str]] = {"Gap": spell, _CHANCE: p_value}
    formats |= {"Could have shown": lambda size: spell(size).lstrip("+")}
    formats |= {"Decisions lost": figure, "Amount lost": partial(amount, measure)}
    return Table(name, frame, formats, {"Gap": ("Low", "High")}, lines=[one.gap.about for one in results])


def _tested_blocks(analysis: Analysis, conclusion: Conclusion) -> list[Block]:
    names, findings, blocks = Names(analysis.audited), conclusion.search, list[Block]()
    if findings:
        what = "Decisions lost" if names.study.outcome.measure.is_rate else "Amount lost"
        blocks += [
            Heading("The findings"),
            _table("Findings", names, findings, {what: [one.gap.missing for one in findings]}),
        ]
    units = worst_units(findings)[:MOST_UNITS]
    results = [one for one in findings.tested if one.unit is None or one.unit in units]
    last: dict[str, list[Any]] = {
        "Could have shown": [np.nan if one.gap.scant else findings.detectable(one) for one in results],
        "Verdict": [verdict_label(one.gap) for one in results],
    }
    note = (
        f"Gaps are like for like, in {gap_units(names.study.outcome.measure)}. The p-values allow for all that was "
        "searched. So does the interval of a gap that the search established; the other intervals are plain 95% ones."
    )
    if len(results) > 1:
        blocks.append(Fold("All that was tested", [_table("Tested", names, results, last), footnote(note)]))
    if conclusion.rates and conclusion.main is None:
        blocks.append(
            Fold("The raw rates of each trait, and the four-fifths rule", rate_blocks(conclusion.rates, sides=False))
        )
    return blocks


TESTED = Part(Section.FINDINGS, Analysis.conclusion, _tested_blocks)
