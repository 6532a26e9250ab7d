"""A score's cut-offs, in words."""

from collections.abc import Callable
from dataclasses import astuple
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core.cell import NOBODY, About, head_count
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.process.cutoffs import Cutoffs, CutoffVerdict
from fairaudit.report.blocks import (
    Block,
    Callout,
    Chart,
    Fold,
    Heading,
    Table,
    Text,
    Tone,
    about_all,
    footnote,
    sentence,
)
from fairaudit.report.charts.process_figures import calibration_chart, cutoffs_chart, distribution_chart
from fairaudit.report.part import Part
from fairaudit.report.parts.context import reasons
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import Figure, percent, points, ratio, signed, significant, size_in_points
from fairaudit.report.text.words import people
from fairaudit.spec.handover import Section

_MOST_LINES, _MOST_POINTS = 25, 80
_PEOPLE_PER_LINE = 12  # of the smaller class: closer lines would be withheld
_HEADINGS = {
    "cutoff": "Cut-off",
    "passed": "Pass",
    "protected_rate": "Protected",
    "reference_rate": "Reference",
    "impact_ratio": "Impact ratio",
    "lowest_ratio": "Lowest of any category",
    "accuracy": "Accuracy",
    "wrongly_refused": "Wrongly refused",
    "wrongly_passed": "Wrongly passed",
}


def _rule(found: Cutoffs, line: pd.Series) -> str:
    return f"{found.direction} {found.column.spell(line['cutoff'])}"


def _effect(called: Names, line: pd.Series) -> str:
    if line["lowest_trait"] is None:
        return f"the impact ratio is {ratio(line['lowest_ratio'])}"
    whom = called.category(line["lowest_trait"], line["lowest_category"])
    return f"{percent(line['rate'])} pass, and the lowest impact ratio is {ratio(line['lowest_ratio'])}, for {whom}"


def _cost(today: pd.Series, nearest: pd.Series) -> str:
    more = nearest["passed"] - today["passed"]
    cost = (
        f"It would pass {abs(more):,} {'more' if more > 0 else 'fewer'} in all, {percent(nearest['rate'])} "
        f"against {percent(today['rate'])} today"
    )
    if "accuracy" not in today:
        return f"{cost}. Without true outcomes, its cost in accuracy is not known."
    return f"{cost}, and accuracy would go from {percent(today['accuracy'])} to {percent(nearest['accuracy'])}."


def _how_known(found: Cutoffs) -> list[str]:
    today = found.today
    what = f"who reached “{today.stage}”" if today.stage else "the decisions"
    lines = [f"The figures are of those who were considered for “{today.stage}”."] if today.stage else []
    if np.isnan(today.agreement):
        return lines
    if today.cutoff is not None and not today.given:
        return [f"That cut-off is worked out from {what}, and gives {percent(today.agreement)} of the results.", *lines]
    if not today.explains_decisions:
        lines.insert(0, f"No single cut-off explains {what}, so the figures are of the score, not of what was decided.")
    return lines


def _behind(found: Cutoffs, line: pd.Series) -> About:
    return found.scored.behind(line["cutoff"]) + found.scored.behind(line["cutoff"], judged=True)


def cutoffs_callout(called: Names, found: Cutoffs) -> Callout:
    """The verdict on today's cut-off, and the nearest one that passes."""
    today, nearest, name = found.line("today"), found.line("nearest"), found.column.name
    classes = about_all([found.validity.protected, found.validity.reference])
    ask = ["If there is a cut-off today, give it with --pass-mark to find the nearest that passes four fifths."]
    if found.verdict == CutoffVerdict.DIFFERENT_BARS:
        ours, theirs = (f"{found.direction} {found.column.spell(bar)}" for bar in found.today.bars or ())
        said = f"In “{name}” the protected class needed {ours}, and the reference {theirs}."
        lines = [said, *_how_known(found), *(ask if today is None else ())]
        return Callout(Tone.FINDING, "The two classes were held to different cut-offs", lines, classes)
    if today is None:
        return Callout(Tone.NOTE, f"What each cut-off of “{name}” would do", [*_how_known(found), *ask], classes)
    lines = [f"With “{name}” {_rule(found, today)}, {_effect(called, today)}.", *_how_known(found)]
    about = found.scored.behind(today["cutoff"])
    if found.verdict == CutoffVerdict.PASSES:
        return Callout(Tone.NOTE, "Today's cut-off passes the four-fifths rule", lines, about)
    if nearest is None:
        lines.append("The score itself is what to question.")
        return Callout(Tone.CAUTION, "No cut-off that still selects passes the four-fifths rule", lines, about)
    effect = f"With {_rule(found, nearest)}, {_effect(called, nearest)}. {_cost(today, nearest)}"
    lines += [sentence(effect, _behind(found, today) + _behind(found, nearest))]
    lines.append("That is one cut-off for everyone. It was picked on these people, so on others it may not pass.")
    title = f"Today's cut-off fails the four-fifths rule; the nearest that passes is {_rule(found, nearest)}"
    return Callout(Tone.CAUTION, title, lines, about)


def _chart(found: Cutoffs) -> Chart:
    """Without the strictest cut-offs, at which a handful of people swing the ratio."""
    table = found.table
    steady, marked = table.index[table["reference_passed"] >= 10], table.index[table["today"] | table["nearest"]]
    lines = sorted({*steady[:: len(steady) // _MOST_POINTS + 1], *marked})
    about = (_behind(found, table.loc[line]) for line in lines)
    return Chart.of(partial(cutoffs_chart, found), lines, about, "Impact ratio at each cut-off")


def _cutoffs_table(found: Cutoffs) -> Table:
    table = found.table
    fewest = min(side.about[0].people for side in (found.validity.protected, found.validity.reference))
    targets = np.linspace(0, 1, np.clip(fewest // _PEOPLE_PER_LINE, 6, _MOST_LINES))
    spaced = table.index if len(table) <= _MOST_LINES else [(table["rate"] - rate).abs().idxmin() for rate in targets]
    some = table[table.index.isin(spaced) | table["today"] | table["nearest"]].reset_index(drop=True)
    frame = some[[name for name in _HEADINGS if name in some]].rename(columns=_HEADINGS)
    frame.insert(1, "Note", np.select([some["today"], some["nearest"]], ["today", "nearest"], ""))
    formats: dict[str, Callable[[float], str]] = dict.fromkeys(list(_HEADINGS.values())[2:], percent)
    spell, pattern = found.column.spell, "0.0#%" if found.column.percent else "General"
    formats["Cut-off"] = lambda mark: Figure.of(spell(mark), mark, pattern)
    formats |= {"Impact ratio": ratio, "Lowest of any category": ratio}
    judged = tuple(name for name in list(_HEADINGS.values())[-3:] if name in frame)
    also = {judged: [found.scored.behind(cutoff, judged=True) for cutoff in some["cutoff"]]} if judged else {}
    return Table("Cut-offs", frame, formats, lines=list(map(found.scored.behind, some["cutoff"])), also=also)


def _classes(found: Cutoffs) -> list[Block]:
    validity, d = found.validity, found.validity.difference
    sides = {"Protected": validity.protected, "Reference": validity.reference}
    rows = [(name, side.about[0].people, side.mean, side.deviation, *astuple(side.auc)) for name, side in sides.items()]
    frame = pd.DataFrame(rows, columns=["Class", "People", "Mean", "Standard deviation", "AUC", "Low", "High"])
    formats = {"Mean": significant, "Standard deviation": significant, "AUC": ratio}
    judged = frame["AUC"].notna().any()
    frame, spans = (frame, {"AUC": ("Low", "High")}) if judged else (frame.iloc[:, :4], {})
    # A deviation is mostly that of a few values far astray.
    about, bars = about_all(sides.values()) + head_count(*(one.rows for one in found.doubts)), validity.histogram.about
    told = (
        f"On average the protected class scores {abs(d.value):.2f} standard deviations "
        f"{'worse' if d.value < 0 else 'better'} "
        f"(standardised difference {signed(d.value)}, 95% interval {signed(d.low)} to {signed(d.high)}). "
        "By convention 0.2 is small, and 0.8 large."
    )
    auc = "AUC is how often the score ranks first the one of two people who did well. 0.5 is a coin toss."
    draw = partial(distribution_chart, found)
    return [
        Heading("The score in each class"),
        *([] if np.isnan(d.value) else [Text(told, about)]),
        Chart.of(draw, range(len(bars)), bars, "The distribution of the score in each class"),
        Table("Score by class", frame, formats, spans, about),
        *([footnote(auc)] if judged else []),
    ]


def _calibration(found: Cutoffs) -> list[Block]:
    bands, off, spell = found.validity.bands, found.validity.miscalibration, found.column.spell
    if not bands:
        return []
    span = f"95% interval {points(off.low)} to {points(off.high)}"
    if np.isnan(off.value):
        told = "Too few people of the two classes share a score to tell."
    elif off.low <= 0 <= off.high:
        difference = f"a difference of {points(off.value)} points ({span})"
        told = f"At the same score, the classes did about equally well: {difference}."
    else:
        more, verb = ("more", "underrates") if off.value > 0 else ("less", "overrates")
        told = f"At the same score, the protected class did well {size_in_points(off.value)} {more} often ({span})."
        told += f" So the score {verb} them."
    rows = [(b.about[0].people, b.protected.value, b.about[1].people, b.reference.value) for b in bands]
    frame = pd.DataFrame(rows, columns=["Protected", "Did well", "Reference", "Reference did well"])
    frame.insert(0, "Score", [" to ".join(dict.fromkeys([spell(b.low), spell(b.high)])) for b in bands])
    formats, lines = {"Did well": percent, "Reference did well": percent}, [band.about for band in bands]
    return [
        Heading("Does the same score mean the same?"),
        Text(told, head_count(*(sum(band.about[side].people for band in bands) for side in (0, 1)))),
        Chart.of(partial(calibration_chart, found), bands, lines, "Favourable true outcomes by score, in each class"),
        Fold("The table of calibration", [Table("Calibration", frame, formats, lines=lines)]),
    ]


def _rivals(found: Cutoffs) -> list[Block]:
    if not found.rivals:
        return []
    first, second = found.rivals
    rows = [
        {"Score": one.name, "Cut-off": f"{one.direction} {one.cutoff:.6g}"}
        | {"Protected": one.protected_rate, "Reference": one.reference_rate, "Impact ratio": one.impact_ratio}
        | {"Standardised difference": one.difference.value, "Accuracy": one.accuracy}
        for one in found.rivals
    ]
    formats: dict[str, Callable[[float], str]] = {"Impact ratio": ratio, "Standardised difference": signed}
    formats |= dict.fromkeys(["Protected", "Reference", "Accuracy"], percent)
    frame = pd.DataFrame(rows)
    told = (
        f"If each passed {percent(found.pass_rate)} of the {people(found.both_scored)} who have both, “{second.name}” "
        f"would give an impact ratio of {ratio(second.impact_ratio)}, and “{first.name}” {ratio(first.impact_ratio)}. "
    )
    if np.isnan(first.accuracy):
        del frame["Accuracy"]
        told += "Without true outcomes, the table cannot say which selects better."
    else:
        told += f"Their accuracy would be {percent(second.accuracy)} and {percent(first.accuracy)}."
    return [
        Heading("Two scores at the same pass rate"),
        Text(told, about_all(found.rivals)),
        Table("Two scores", frame, formats, lines=[one.about for one in found.rivals]),
        footnote("People who tie at a cut-off share the places that are left."),
    ]


def cutoffs_blocks(analysis: Analysis, found: Cutoffs) -> list[Block]:
    """The cut-offs, two scores side by side, and the score in each class."""
    remarks, table = [footnote("These are raw rates, with no context.")], list[Block]([_cutoffs_table(found)])
    if "accuracy" in found.table:
        table.append(footnote("Wrongly refused is of those who did well, and wrongly passed of the others."))
    if found.unscored:
        unscored = f"People without this score, who are left out here alone: {found.unscored:,}."
        remarks.append(footnote(unscored, head_count(found.unscored)))
    caveat = [
        "Mostly those who passed have a true outcome. So accuracy, AUC and calibration say little of those who did not."
    ]
    cautions = [("A doubt about the score", [reasons(doubt, discreet=True)]) for doubt in found.doubts]
    if found.is_judged_selectively:
        cautions.append(("The true outcomes are of a selected lot", caveat))
    return [
        cutoffs_callout(Names(analysis.audited), found),
        *(Callout(Tone.CAUTION, title, lines, NOBODY) for title, lines in cautions),
        _chart(found),
        *remarks,
        Fold("The table of cut-offs", table),
        *_rivals(found),
        *_classes(found),
        *_calibration(found),
    ]


def _summary(found: Cutoffs | None) -> dict[str, Any]:
    """The whole table is a file of its own."""
    if found is None:
        return {"cutoffs": None}
    table = found.table
    marked = {mark: next(iter(table[table[mark]].to_dict("records")), None) for mark in ("today", "nearest")}
    score = {"score": found.column.name, "direction": found.direction}
    return {"cutoffs": score | marked | {"validity": found.validity, "rivals": found.rivals}}


CUTOFFS = Part(Section.CUTOFFS, Analysis.cutoffs, cutoffs_blocks, _summary)
