"""The first page: the question, the headline, its picture, and what to do next."""

from dataclasses import replace
from typing import Any

from fairaudit.core.messages import (
    Message,
    TranslatableText,
    column_value_as_message_part,
    join_sentences,
    join_with_and,
    quoted_list,
    say,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.conclusion import Conclusion
from fairaudit.engine.unreviewed_context import strongest_unreviewed_context
from fairaudit.methods.findings.results import Findings
from fairaudit.methods.gap.results import UntestableReason
from fairaudit.propose.suggest import MAX_CATEGORIES_OF_LIKELY_TRAIT
from fairaudit.report.blocks import Block, Callout, CalloutTone, Text, footnote
from fairaudit.report.part import ReportPart
from fairaudit.report.parts.comparison_picture import comparison_picture
from fairaudit.report.parts.findings import gap_heatmap_block, gap_heatmap_footnote
from fairaudit.report.parts.groups import groups_headline
from fairaudit.report.parts.ratings import ratings_picture
from fairaudit.report.text.claims import audit_scope_text
from fairaudit.report.text.headline import headline
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.next_steps import next_steps
from fairaudit.report.text.numbers import NumberFormatter, format_setting_value
from fairaudit.report.text.raw_rates import unadjusted_figure_callouts
from fairaudit.spec.output_options import Section
from fairaudit.spec.settings import CompareWith
from fairaudit.study.layouts import recognise_table_format

_NO_PROOF_OF_INTENT = say(
    "A gap is a pattern in the records. It does not prove intent. Facts that were not recorded may explain it."
)
_TOOL_TEST_CAVEAT = say("The result holds for these cases and this version of the tool. It does not prove intent.")
_SIGN_NOTE = say("A gap in points is of the favourable outcome, so one under 0 means that they fared worse.")


def _callouts_for_additional_group_searches(analysis: Analysis) -> list[Block]:
    """Return a summary box for each extra search for subgroups that the user asked for: against everyone, or against
    all others.

    These are not findings.
    """
    chosen = [one for one in analysis.request.output_options.compare if one != CompareWith.LIKE_FOR_LIKE]
    boxes = (groups_headline(analysis.study, found) for found in map(analysis.groups, chosen) if found)
    return [replace(box, tone=CalloutTone.CAUTION) for box in boxes]


def unreviewed_context_footnote(analysis: Analysis) -> list[Text]:
    """Return the footnote that names the strongest context variables that the user never judged, in case one is really
    a trait.
    """
    names, reasons = DisplayNames(analysis.study_of_whole_audit), strongest_unreviewed_context(analysis)

    def its_values(name: str) -> TranslatableText | None:
        column = names.study.population.columns[name]
        if column.distinct_count > MAX_CATEGORIES_OF_LIKELY_TRAIT or (column.is_ordered and column.distinct_count > 2):
            return None
        values = quoted_list(
            (column_value_as_message_part(one, name) for one in column.commonest_values(column.distinct_count)), 3
        )
        return say("In {column} there are {values}.", column=names.column_name(name), values=values)

    named = say(
        "Taken as fair reasons, these matter most: {columns}.", columns=join_with_and(map(names.column_name, reasons))
    )
    message = join_sentences(named, *map(its_values, reasons))
    return [footnote(NumberFormatter.for_people_in(names.study).mark_as_privacy_sensitive(message))] if reasons else []


def _any_comparison_was_tested(findings: Findings) -> bool:
    return any(one.gap.obstacle != UntestableReason.NO_SPREAD for one in findings.tested_results)


def _first_page_charts(names: DisplayNames, conclusion: Conclusion) -> list[Block]:
    """Return the first page's charts: the grid of gaps, or the chart of a single comparison.

    Ratings always get their own chart.
    """
    findings, main = conclusion.all_test_results, conclusion.main
    is_single = main is not None and not any(one.unit for one in findings)
    grid: list[Block] = [] if is_single else [gap_heatmap_block(names, findings), gap_heatmap_footnote(names, findings)]
    if names.study.question.ratings:
        first = findings[0] if findings else min(findings.whole_table_results, key=lambda one: one.gap.test.p_value)
        return [ratings_picture(names, first, findings.unit_period_lookup), *grid]
    if main and is_single:
        return [*comparison_picture(names, findings[0] if findings else main)]
    return grid if _any_comparison_was_tested(findings) else []


def verdict_blocks(analysis: Analysis, conclusion: Conclusion) -> list[Block]:
    """Return the display blocks of the report's first page: what was examined, what was found, and a chart."""
    names, findings = DisplayNames(analysis.study_of_whole_audit), conclusion.all_test_results
    boxes = headline(names, conclusion)
    alarm = say(
        "Where all are treated alike, such an audit raises a false alarm about {chance} of the time.",
        chance=format_setting_value(findings.alpha, "%"),
    )
    is_adverse = names.study.outcome.measure.is_rate and names.outcome_verb().is_adverse
    return [
        Text(audit_scope_text(analysis.study_of_whole_audit, analysis.comparisons.has_named_classes)),
        *boxes.findings_callouts,
        *(
            [footnote(join_sentences(alarm, _SIGN_NOTE if is_adverse else None))]
            if _any_comparison_was_tested(findings)
            else []
        ),
        *_first_page_charts(names, conclusion),
        *boxes.no_finding_callouts,
        *unadjusted_figure_callouts(names, conclusion),
        *_callouts_for_additional_group_searches(analysis),
        *unreviewed_context_footnote(analysis),
    ]


def _next_steps_blocks(analysis: Analysis, steps: Callout) -> list[Block]:
    layout = recognise_table_format(analysis.table_columns)
    lacking = say("This table has no {fact}.", fact=Message(layout.lacks)) if layout else None
    proves = _TOOL_TEST_CAVEAT if analysis.request.question.versions_of else _NO_PROOF_OF_INTENT
    return [steps, footnote(join_sentences(proves, lacking))]


def _summary_json_entry(conclusion: Conclusion) -> dict[str, Any]:
    return {
        "conclusion": conclusion,
        "findings": conclusion.findings,
        "cells": conclusion.all_test_results.cells.to_dict("records"),
    }


VERDICT = ReportPart(Section.SUMMARY, Analysis.conclusion, verdict_blocks, _summary_json_entry)
NEXT_STEPS = ReportPart(Section.SUMMARY, next_steps, _next_steps_blocks)
