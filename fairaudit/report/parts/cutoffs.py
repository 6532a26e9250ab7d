"""A score's cut-offs, in words."""

from collections.abc import Callable
from dataclasses import astuple

import numpy as np
import pandas as pd

from fairaudit.methods.process.cutoffs import Cutoffs
from fairaudit.report.blocks import Block, Callout, Chart, Fold, Heading, Table, Text, Tone
from fairaudit.report.charts.process_figures import calibration_chart, cutoffs_chart, distribution_chart
from fairaudit.report.parts.context import concern_message
from fairaudit.report.text.words import names, people, percent, points, ratio, signed, size_in_points, tally, whole

_MOST_LINES = 25
_HEADINGS = {
    "cutoff": "Cut-off",
    "passed": "Pass",
    "protected_rate": "Protected",
    "reference_rate": "Reference",
    "impact_ratio": "Impact ratio",
    "shortfall": "Shortfall",
    "accuracy": "Accuracy",
    "wrongly_refused": "Wrongly refused",
    "wrongly_passed": "Wrongly passed",
}


def _rule(found: Cutoffs, line: pd.Series) -> str:
    return f"{found.direction} {found.column.spell(line['cutoff'])}"


def _effect(line: pd.Series) -> str:
    return (
        f"{percent(line['protected_rate'])} of the protected class pass and {percent(line['reference_rate'])} of the "
        f"reference, an impact ratio of {ratio(line['impact_ratio'])}"
    )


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
    if today.agreement < 0.97 or today.bars or today.cutoff is None:
        lines.insert(0, f"No single cut-off explains {what}, so the figures are of the score, not of what was decided.")
    return lines


def cutoffs_callout(found: Cutoffs) -> Callout:
    today, nearest, name = found.line("today"), found.line("nearest"), found.column.name
    ask = ["If there is a cut-off today, give it with --pass-mark to find the nearest that passes four fifths."]
    if bars := found.today.bars:
        ours, theirs = (f"{found.direction} {found.column.spell(bar)}" for bar in bars)
        said = f"In “{name}” the protected class needed {ours}, and the reference {theirs}."
        lines = [said, *_how_known(found), *(ask if today is None else ())]
        return Callout(Tone.FINDING, "The two classes were held to different cut-offs", lines)
    if today is None:
        return Callout(Tone.NOTE, f"What each cut-off of “{name}” would do", [*_how_known(found), *ask])
    lines = [f"With “{name}” {_rule(found, today)}, {_effect(today)}.", *_how_known(found)]
    under = (
        [f"{names(found.still_under)} would be under four fifths of the reference even so."]
        if found.still_under
        else []
    )
    if today["four_fifths"]:
        return Callout(
            Tone.CAUTION if under else Tone.NOTE, "Today's cut-off passes the four-fifths rule", [*lines, *under]
        )
    if nearest is None:
        return Callout(
            Tone.CAUTION,
            "No cut-off that still selects passes the four-fifths rule",
            [*lines, "The score itself is what to question."],
        )
    lines += [f"With {_rule(found, nearest)}, {_effect(nearest)}. {_cost(today, nearest)}", *under]
    lines.append("That is one cut-off for everyone. It was picked on these people, so on others it may not pass.")
    title = f"Today's cut-off fails the four-fifths rule; the nearest that passes is “{_rule(found, nearest)}”"
    return Callout(Tone.CAUTION, title, lines)


def _cutoffs_table(found: Cutoffs) -> Table:
    table = found.table
    targets = np.linspace(0, 1, _MOST_LINES)
    spaced = table.index if len(table) <= _MOST_LINES else [(table["rate"] - rate).abs().idxmin() for rate in targets]
    some = table[table.index.isin(spaced) | table["today"] | table["nearest"]].reset_index(drop=True)
    frame = some[[name for name in _HEADINGS if name in some]].rename(columns=_HEADINGS)
    frame.insert(1, "Note", np.select([some["today"], some["nearest"]], ["today", "nearest"], ""))
    formats: dict[str, Callable[[float], str]] = dict.fromkeys(list(_HEADINGS.values())[2:], percent)
    return Table(
        "Cut-offs", frame, formats | {"Cut-off": found.column.spell, "Impact ratio": ratio, "Shortfall": whole}
    )


def _number(value: float) -> str:
    return "–" if np.isnan(value) else f"{value:,.0f}" if abs(value) >= 1_000 else f"{value:.3g}"


def _classes(found: Cutoffs) -> list[Block]:
    validity, d = found.validity, found.validity.difference
    sides = {"Protected": validity.protected, "Reference": validity.reference}
    rows = [(name, side.people, side.mean, side.deviation, *astuple(side.auc)) for name, side in sides.items()]
    frame = pd.DataFrame(rows, columns=["Class", "People", "Mean", "Standard deviation", "AUC", "Low", "High"])
    formats = {"Mean": _number, "Standard deviation": _number, "AUC": ratio}
    judged = frame["AUC"].notna().any()
    sentence = (
        f"On average the protected class scores {abs(d.value):.2f} standard deviations "
        f"{'worse' if d.value < 0 else 'better'} "
        f"(standardised difference {signed(d.value)}, 95% interval {signed(d.low)} to {signed(d.high)}). "
        "By convention 0.2 is small, and 0.8 large."
    )
    auc = "AUC is how often the score ranks first the one of two people who did well. 0.5 is a coin toss."
    return [
        Heading("The score in each class"),
        *([] if np.isnan(d.value) else [Text(sentence)]),
        Chart(distribution_chart(found), "The distribution of the score in each class"),
        Table(
            "Score by class",
            frame if judged else frame.iloc[:, :4],
            formats,
            {"AUC": ("Low", "High")} if judged else {},
        ),
        *([Text(auc, small=True)] if judged else []),
    ]


def _calibration(found: Cutoffs) -> list[Block]:
    bands, off, spell = found.validity.bands, found.validity.miscalibration, found.column.spell
    if not bands:
        return []
    span = f"95% interval {points(off.low)} to {points(off.high)}"
    if np.isnan(off.value):
        sentence = "Too few people of the two classes share a score to tell."
    elif off.low <= 0 <= off.high:
        sentence = (
            f"At the same score, the classes did about equally well: a difference of {points(off.value)} points "
            f"({span})."
        )
    else:
        sentence = (
            f"At the same score, the protected class did well {size_in_points(off.value)} "
            f"{'more' if off.value > 0 else 'less'} "
            f"often ({span}). So the score {'underrates' if off.value > 0 else 'overrates'} them."
        )
    rows = [
        (
            " to ".join(dict.fromkeys(map(spell, (b.low, b.high)))),
            b.protected.total,
            b.protected.value,
            b.reference.total,
            b.reference.value,
        )
        for b in bands
    ]
    frame = pd.DataFrame(rows, columns=["Score", "Protected", "Did well", "Reference", "Reference did well"])
    table = Table("Calibration", frame, dict.fromkeys(["Did well", "Reference did well"], percent))
    return [
        Heading("Does the same score mean the same?"),
        Text(sentence),
        Chart(calibration_chart(found), "Favourable true outcomes by score, in each class"),
        Fold("The table of calibration", [table.withholding([band.withheld for band in bands], list(frame)[1:])]),
    ]


def _rivals(found: Cutoffs) -> list[Block]:
    if not found.rivals:
        return []
    first, second = found.rivals
    rows = [
        (
            one.name,
            f"{one.direction} {one.cutoff:.6g}",
            one.protected_rate,
            one.reference_rate,
            one.impact_ratio,
            one.difference.value,
            one.accuracy,
        )
        for one in found.rivals
    ]
    frame = pd.DataFrame(
        rows,
        columns=["Score", "Cut-off", "Protected", "Reference", "Impact ratio", "Standardised difference", "Accuracy"],
    )
    formats = dict.fromkeys(["Protected", "Reference", "Accuracy"], percent) | {
        "Impact ratio": ratio,
        "Standardised difference": signed,
    }
    judged = not np.isnan(first.accuracy)
    sentence = (
        f"If each passed {percent(found.pass_rate)} of the {people(found.both_scored)} who have both, "
        f"“{second.name}” would give an impact "
        f"ratio of {ratio(second.impact_ratio)}, and “{first.name}” {ratio(first.impact_ratio)}. "
    ) + (
        f"Their accuracy would be {percent(second.accuracy)} and {percent(first.accuracy)}."
        if judged
        else "Without true outcomes, the table cannot say which selects better."
    )
    return [
        Heading("Two scores at the same pass rate"),
        Text(sentence),
        Table("Two scores", frame if judged else frame.iloc[:, :-1], formats),
        Text("People who tie at a cut-off share the places that are left.", small=True),
    ]


def cutoffs_blocks(found: Cutoffs, smallest: int = 0) -> list[Block]:
    remarks, table = ["These are raw rates, with no context."], list[Block]([_cutoffs_table(found)])
    if "accuracy" in found.table:
        table.append(Text("Wrongly refused is of those who did well, and wrongly passed of the others.", small=True))
    if found.unscored:
        remarks.append(f"People without this score, who are left out here alone: {tally(found.unscored, smallest)}.")
    partial = found.judged and found.judged[1] < 0.8 * found.judged[0]
    caveat = [
        "Mostly those who passed have a true outcome. So accuracy, AUC and calibration say little of those who did not."
    ]
    return [
        cutoffs_callout(found),
        *(Callout(Tone.CAUTION, "A doubt about the score", [concern_message(doubt)]) for doubt in found.doubts),
        *([Callout(Tone.CAUTION, "The true outcomes are of a selected lot", caveat)] if partial else []),
        Chart(cutoffs_chart(found), "Impact ratio at each cut-off"),
        Text(" ".join(remarks), small=True),
        Fold("The table of cut-offs", table),
        *_rivals(found),
        *_classes(found),
        *_calibration(found),
    ]
