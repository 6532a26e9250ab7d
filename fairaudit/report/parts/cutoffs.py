"""A score's cut-offs, in words."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core.messages import ColumnHeading, TranslatableText, UntranslatedText, join_sentences, say
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.process.cutoffs import CompetingScoreResults, Cutoffs, CutoffVerdict
from fairaudit.report.blocks import (
    Block,
    Callout,
    CalloutTone,
    Chart,
    CollapsibleSection,
    Heading,
    Table,
    Text,
    footnote,
)
from fairaudit.report.charts.process_figures import cutoffs_chart
from fairaudit.report.part import ReportPart
from fairaudit.report.parts.context import sentences_explaining_concern
from fairaudit.report.parts.validity import validity_blocks
from fairaudit.report.tables import Row
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter, format_setting_value
from fairaudit.report.text.phrases import people_count, threshold_phrase
from fairaudit.spec.output_options import Section

_MOST_LINES, _MOST_POINTS = 25, 80
_PEOPLE_PER_LINE = 12  # of the smaller class: closer lines would be withheld


def _cutoff_phrase(cutoffs: Cutoffs, cutoff: float) -> TranslatableText:
    return threshold_phrase(cutoffs.direction, UntranslatedText(cutoffs.column.format_number(cutoff)))


def _number_formatter_for_people_passing_cutoff(cutoffs: Cutoffs, table_row: pd.Series) -> NumberFormatter:
    """Return the formatter for figures about the people who pass one cut-off."""
    return NumberFormatter.for_people_in(*cutoffs.scored.people_behind_cutoff_statistics(table_row["cutoff"]))


def _number_formatter_for_true_outcomes(cutoffs: Cutoffs, table_row: pd.Series) -> NumberFormatter:
    """Return the formatter for figures about the people who pass one cut-off, and about their true outcomes."""
    return NumberFormatter.for_people_in(
        _number_formatter_for_people_passing_cutoff(cutoffs, table_row),
        *cutoffs.scored.people_behind_cutoff_statistics(table_row["cutoff"], with_true_outcomes=True),
    )


def _impact_ratio_phrase(names: DisplayNames, cutoffs: Cutoffs, table_row: pd.Series) -> TranslatableText:
    formatter = _number_formatter_for_people_passing_cutoff(cutoffs, table_row)
    if table_row["lowest_trait"] is None:
        return say("the impact ratio is {ratio}", ratio=formatter.ratio(table_row["lowest_ratio"]))
    return say(
        "{rate} pass, and the lowest impact ratio is {ratio}, for {who}",
        rate=formatter.percent(table_row["rate"]),
        ratio=formatter.ratio(table_row["lowest_ratio"]),
        who=names.describe_people({table_row["lowest_trait"]: table_row["lowest_category"]}),
    )


def _cost_of_moving_cutoff(cutoffs: Cutoffs, today: pd.Series, nearest: pd.Series) -> TranslatableText:
    formatter = NumberFormatter.for_people_in(
        _number_formatter_for_true_outcomes(cutoffs, today), _number_formatter_for_true_outcomes(cutoffs, nearest)
    )
    more = nearest["passed"] - today["passed"]
    number = formatter.number(abs(more))
    cost = say(
        "It would pass {change} in all, {rate} against {today} today.",
        change=say("{number} more", number=number) if more > 0 else say("{number} fewer", number=number),
        rate=formatter.percent(nearest["rate"]),
        today=formatter.percent(today["rate"]),
    )
    if "accuracy" not in today:
        return join_sentences(cost, say("Without true outcomes, its cost in accuracy is not known."))
    before, after = formatter.percent(today["accuracy"]), formatter.percent(nearest["accuracy"])
    return join_sentences(cost, say("Accuracy would go from {before} to {after}.", before=before, after=after))


def _sentences_on_where_cutoff_came_from(cutoffs: Cutoffs, formatter: NumberFormatter) -> list[TranslatableText]:
    today, lines = cutoffs.today, list[TranslatableText]()
    what = say("who reached “{stage}”", stage=ColumnHeading(today.stage)) if today.stage else say("the decisions")
    if today.stage:
        lines.append(
            say("The figures are of those who were considered for “{stage}”.", stage=ColumnHeading(today.stage))
        )
    if np.isnan(today.agreement):
        return lines
    if today.cutoff is not None and not today.given:
        return [
            say(
                "That cut-off is worked out from {what}, and gives {share} of the results.",
                what=what,
                share=formatter.percent(today.agreement),
            ),
            *lines,
        ]
    if not today.explains_decisions:
        return [
            say(
                "No single cut-off explains {what}, so the figures are of the score, not of what was decided.",
                what=what,
            ),
            *lines,
        ]
    return lines


def cutoffs_callout(names: DisplayNames, cutoffs: Cutoffs) -> Callout:
    """Return the callout on whether the current cut-off meets the four-fifths rule, and on the nearest that does."""
    today = cutoffs.current_or_compliant_cutoff_row("today")
    nearest = cutoffs.current_or_compliant_cutoff_row("nearest")
    score = ColumnHeading(cutoffs.column.name)
    classes = NumberFormatter.for_people_in(cutoffs.validity.protected, cutoffs.validity.reference)
    known = _sentences_on_where_cutoff_came_from(cutoffs, classes)
    ask = [say("If there is a cut-off today, give it with {--pass-mark} to find the nearest that passes four fifths.")]
    if cutoffs.verdict == CutoffVerdict.DIFFERENT_BARS:
        ours, theirs = (_cutoff_phrase(cutoffs, bar) for bar in cutoffs.today.bars or ())
        said = say(
            "In “{score}” the protected class needed {ours}, and the reference {theirs}.",
            score=score,
            ours=ours,
            theirs=theirs,
        )
        title = classes.mark_as_privacy_sensitive(say("The two classes were held to different cut-offs"))
        return Callout(CalloutTone.FINDING, title, [said, *known, *(ask if today is None else ())])
    if today is None:
        return Callout(CalloutTone.NOTE, say("What each cut-off of “{score}” would do", score=score), [*known, *ask])
    formatter = _number_formatter_for_people_passing_cutoff(cutoffs, today)
    rule = _cutoff_phrase(cutoffs, today["cutoff"])
    lines = [
        say(
            "With “{score}” {rule}, {effect}.",
            score=score,
            rule=rule,
            effect=_impact_ratio_phrase(names, cutoffs, today),
        ),
        *known,
    ]
    if cutoffs.verdict == CutoffVerdict.PASSES:
        return Callout(
            CalloutTone.NOTE,
            formatter.mark_as_privacy_sensitive(say("Today's cut-off passes the four-fifths rule")),
            lines,
        )
    if nearest is None:
        title = formatter.mark_as_privacy_sensitive(say("No cut-off that still selects passes the four-fifths rule"))
        return Callout(CalloutTone.CAUTION, title, [*lines, say("The score itself is what to question.")])
    rule = _cutoff_phrase(cutoffs, nearest["cutoff"])
    effect = say("With {rule}, {effect}.", rule=rule, effect=_impact_ratio_phrase(names, cutoffs, nearest))
    lines.append(join_sentences(effect, _cost_of_moving_cutoff(cutoffs, today, nearest)))
    lines.append(say("That is one cut-off for everyone. It was picked on these people, so on others it may not pass."))
    title = formatter.mark_as_privacy_sensitive(
        say("Today's cut-off fails the four-fifths rule; the nearest that passes is {rule}", rule=rule)
    )
    return Callout(CalloutTone.CAUTION, title, lines)


def _cutoffs_chart(cutoffs: Cutoffs) -> Chart:
    """Return the chart of the cut-offs, without the strictest, at which a handful of people swing the impact ratio."""
    table = cutoffs.table
    steady, marked = table.index[table["reference_passed"] >= 10], table.index[table["today"] | table["nearest"]]
    lines = sorted({*steady[:: len(steady) // _MOST_POINTS + 1], *marked})
    about = (_number_formatter_for_true_outcomes(cutoffs, table.loc[line]).about for line in lines)
    return Chart.with_hideable_marks(partial(cutoffs_chart, cutoffs), lines, about, say("Impact ratio at each cut-off"))


def _cutoff_row(cutoffs: Cutoffs, table_row: pd.Series) -> Row:
    formatter = _number_formatter_for_people_passing_cutoff(cutoffs, table_row)
    judged = _number_formatter_for_true_outcomes(cutoffs, table_row)
    row: Row = {
        say("Cut-off"): format_setting_value(table_row["cutoff"], "%" if cutoffs.column.is_percentage else ""),
        say("Note"): say("today") if table_row["today"] else say("nearest") if table_row["nearest"] else None,
        say("Pass"): formatter.number(table_row["passed"]),
        say("Protected"): formatter.percent(table_row["protected_rate"]),
        say("Reference"): formatter.percent(table_row["reference_rate"]),
        say("Impact ratio"): formatter.ratio(table_row["impact_ratio"]),
        say("Lowest of any category"): formatter.ratio(table_row["lowest_ratio"]),
    }
    if "accuracy" in table_row:
        row[say("Accuracy")] = judged.percent(table_row["accuracy"])
        row[say("Wrongly refused")] = judged.percent(table_row["wrongly_refused"])
        row[say("Wrongly passed")] = judged.percent(table_row["wrongly_passed"])
    return row


def _cutoffs_table(cutoffs: Cutoffs) -> Table:
    table = cutoffs.table
    fewest = min(side.about[0].head_count for side in (cutoffs.validity.protected, cutoffs.validity.reference))
    targets = np.linspace(0, 1, np.clip(fewest // _PEOPLE_PER_LINE, 6, _MOST_LINES))
    spaced = table.index if len(table) <= _MOST_LINES else [(table["rate"] - rate).abs().idxmin() for rate in targets]
    some = table[table.index.isin(spaced) | table["today"] | table["nearest"]]
    return Table.from_rows(say("Cut-offs"), (_cutoff_row(cutoffs, line) for _, line in some.iterrows()))


def _two_scores_blocks(cutoffs: Cutoffs) -> list[Block]:
    if not cutoffs.rivals:
        return []
    (first, second), formatter = cutoffs.rivals, NumberFormatter.for_people_in(*cutoffs.rivals)
    is_judged = not np.isnan(first.accuracy)

    def row(one: CompetingScoreResults) -> Row:
        own = NumberFormatter.for_people_in(one)
        return {
            say("Score"): ColumnHeading(one.name),
            say("Cut-off"): threshold_phrase(one.direction, UntranslatedText(f"{one.cutoff:.6g}")),
            say("Protected"): own.percent(one.protected_rate),
            say("Reference"): own.percent(one.reference_rate),
            say("Impact ratio"): own.ratio(one.impact_ratio),
            say("Standardised difference"): own.signed_number(one.difference.value),
            **({say("Accuracy"): own.percent(one.accuracy)} if is_judged else {}),
        }

    ratios = say(
        "If each passed {rate} of the {people} who have both, “{second}” would give an impact ratio of {ratio}, "
        "and “{first}” {other_ratio}.",
        rate=formatter.percent(cutoffs.pass_rate),
        people=people_count(cutoffs.both_scored),
        second=ColumnHeading(second.name),
        ratio=formatter.ratio(second.impact_ratio),
        first=ColumnHeading(first.name),
        other_ratio=formatter.ratio(first.impact_ratio),
    )
    accuracy = say(
        "Their accuracy would be {one} and {other}.",
        one=formatter.percent(second.accuracy),
        other=formatter.percent(first.accuracy),
    )
    unknown = say("Without true outcomes, the table cannot say which selects better.")
    return [
        Heading(say("Two scores at the same pass rate")),
        Text(join_sentences(ratios, accuracy if is_judged else unknown)),
        Table.from_rows(say("Two scores"), map(row, cutoffs.rivals)),
        footnote(say("People who tie at a cut-off share the places that are left.")),
    ]


def cutoffs_blocks(analysis: Analysis, cutoffs: Cutoffs) -> list[Block]:
    """Return the display blocks on a score's cut-offs, on two scores side by side, and on the score in each class."""
    remarks, table = [footnote(say("These are raw rates, with no context."))], list[Block]([_cutoffs_table(cutoffs)])
    if "accuracy" in cutoffs.table:
        table.append(footnote(say("Wrongly refused is of those who did well, and wrongly passed of the others.")))
    if cutoffs.unscored:
        remarks.append(
            footnote(say("People without this score, who are left out here alone: {count}.", count=cutoffs.unscored))
        )
    cautions = [
        Callout(CalloutTone.CAUTION, say("A doubt about the score"), [sentences_explaining_concern(doubt)])
        for doubt in cutoffs.doubts
    ]
    if cutoffs.is_judged_selectively:
        caveat = say(
            "Mostly those who passed have a true outcome. "
            "So accuracy, AUC and calibration say little of those who did not."
        )
        cautions.append(Callout(CalloutTone.CAUTION, say("The true outcomes are of a selected lot"), [caveat]))
    return [
        cutoffs_callout(DisplayNames(analysis.study_of_whole_audit), cutoffs),
        *cautions,
        _cutoffs_chart(cutoffs),
        *remarks,
        CollapsibleSection(say("The table of cut-offs"), table),
        *_two_scores_blocks(cutoffs),
        *validity_blocks(DisplayNames(analysis.study), cutoffs),
    ]


def _summary_json_entry(cutoffs: Cutoffs | None) -> dict[str, Any]:
    """Return the cut-offs' entry in `summary.json`. The full table of cut-offs is a file of its own."""
    if cutoffs is None:
        return {"cutoffs": None}
    table = cutoffs.table
    marked = {mark: next(iter(table[table[mark]].to_dict("records")), None) for mark in ("today", "nearest")}
    score = {"score": cutoffs.column.name, "direction": cutoffs.direction}
    return {"cutoffs": score | marked | {"validity": cutoffs.validity, "rivals": cutoffs.rivals}}


CUTOFFS = ReportPart(Section.CUTOFFS, Analysis.cutoffs, cutoffs_blocks, _summary_json_entry)
