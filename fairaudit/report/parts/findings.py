"""The ranked findings, the grid, and all that was tested."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from fairaudit.core.messages import TranslatableText, capitalised, join_sentences, say
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.conclusion import Conclusion
from fairaudit.engine.raw_gaps import gap_within_strata
from fairaudit.methods.findings.results import ComparisonResult, Findings
from fairaudit.methods.gap.results import UntestableReason
from fairaudit.report.blocks import Block, Chart, CollapsibleSection, Heading, Table, Text, footnote
from fairaudit.report.charts.grid import HeatmapCell, gap_heatmap
from fairaudit.report.part import ReportPart
from fairaudit.report.parts.rates import rate_blocks
from fairaudit.report.tables import Row
from fairaudit.report.text.claims import as_sentence
from fairaudit.report.text.findings import (
    append_stage_and_period,
    comparison_name,
    protected_class_name,
    reference_class_name,
)
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter, gap_units
from fairaudit.report.text.phrases import p_value_formatter, verdict_label
from fairaudit.spec.output_options import Section
from fairaudit.spec.shape import TableShape

MOST_UNITS, _MOST_ROWS = 12, 12  # in the picture


def org_units_sorted_worst_first(findings: Findings) -> list[str]:
    """Return all the organisational units: first those with an established gap, clearest first, and then the rest by
    size.
    """
    cells = [cell for cell in findings.tested_results if cell.unit is not None]
    cells.sort(key=lambda one: (-abs(one.gap.test.z) if one.gap.is_established else 0, -one.gap.size))
    return list(dict.fromkeys(one.unit for one in (*findings, *cells) if one.unit is not None))


def _hover_text(names: DisplayNames, findings: Findings, result: ComparisonResult) -> TranslatableText:
    gap = result.gap
    message = as_sentence(say("{name}: {what}", name=comparison_name(names, result), what=verdict_label(gap)))
    if gap.obstacle or gap.few_events or gap.is_established:
        return message
    return join_sentences(
        message,
        say(
            "It could have shown a gap of {size}.",
            size=NumberFormatter.for_people_in(gap).unsigned_gap(findings.minimum_detectable_gap(result)),
        ),
    )


def _row_name(names: DisplayNames, findings: Findings, result: ComparisonResult) -> TranslatableText:
    name = capitalised(comparison_name(names, result))
    return name if result.stage == findings.stage else append_stage_and_period(name, result)


def gap_heatmap_block(names: DisplayNames, findings: Findings, units: Collection[str] = ()) -> Chart:
    """Return the grid chart of gaps in the given `units`, or else in the worst ones.

    A square's key is the index of its result among all that were tested.
    """
    chosen = [None, *(units or org_units_sorted_worst_first(findings)[:MOST_UNITS])]
    reported = {one.widened_to_whole_table() for finding in findings for one in (finding, finding.reversed())}
    results = [
        one
        for one in findings.tested_results
        if one.covers_whole_table and (one.stage == findings.stage or one.comparison in reported)
    ]
    leading = sorted(
        results, key=lambda one: (one.comparison not in reported, not one.gap.is_established, -one.gap.size)
    )
    rows = {one.comparison: _row_name(names, findings, one) for one in results if one in leading[:_MOST_ROWS]}
    keyed = [
        (key, one)
        for key, one in enumerate(findings.tested_results)
        if one.widened_to_whole_table() in rows and one.unit in chosen
    ]
    squares = [
        HeatmapCell(
            key,
            rows[one.widened_to_whole_table()],
            names.department_name(one.unit) if one.unit else say("All"),
            one.gap,
            _hover_text(names, findings, one),
        )
        for key, one in sorted(keyed, key=lambda pair: chosen.index(pair[1].unit))
    ]
    about = (one.gap.about for one in squares)
    return Chart.with_hideable_marks(
        gap_heatmap, squares, about, say("The gap of each comparison, over all and in each unit")
    )


def gap_heatmap_footnote(names: DisplayNames, findings: Findings) -> Text:
    """Return the footnote on how to read the grid chart of gaps."""
    units, count = gap_units(names.study.outcome.measure), len(org_units_sorted_worst_first(findings))
    message = say("A number is the estimated gap between comparable people, in {units}.", units=units)
    if names.study.question.shape == TableShape.CHOSEN:
        message = say(
            "A number is a category's share of the chosen less its share of the population, in {units}.", units=units
        )
        sign = say("Under 0, it is under-represented.")
    elif names.study.outcome.measure.is_rate:
        sign = say("Under 0, those named first fared worse.")
    else:
        sign = say("Under 0, those named first got less.")
    some = say("These are {some} of {all} units: any with a clear gap, then the largest.", some=MOST_UNITS, all=count)
    return footnote(join_sentences(message, sign, some if count > MOST_UNITS else None))


def _head_count_cells(names: DisplayNames, result: ComparisonResult) -> Row:
    """Return the table cells that count a result's people, under headings that suit the kind of table, such
    as totals.
    """
    gap, formatter, question = result.gap, NumberFormatter.for_people_in(result.gap), result.category_pair.question
    if question.shape == TableShape.CHOSEN:
        return {
            say("All chosen"): gap.size,
            say("Of this category"): formatter.number(gap.rate * gap.size),
            say("Expected"): formatter.number(gap.reference_rate * gap.size, 1),
            say("Standard deviations"): formatter.signed_number(gap.estimate / gap.standard_error, 1),
        }
    heads: Row = {say("Cases") if question.versions_of else say("People"): gap.about[0].head_count}
    return (
        {
            **heads,
            say("Share who"): names.for_study_at_other_rating_threshold(result.category_pair.study)
            .outcome_verb()
            .phrase,
        }
        if question.ratings
        else heads
    )


def _result_row(names: DisplayNames, result: ComparisonResult) -> Row:
    gap = result.gap
    return {
        say("Who"): append_stage_and_period(capitalised(protected_class_name(names, result)), result),
        say("Against"): reference_class_name(names, result),
        **_head_count_cells(names, result),
        say("Gap"): NumberFormatter.for_people_in(gap).gap_interval(gap.estimate, gap.low, gap.high),
        say("By chance (p)"): p_value_formatter(gap).p_value(gap.p_value),
    }


def _finding_row(names: DisplayNames, finding: ComparisonResult) -> Row:
    formatter, missing = NumberFormatter.for_people_in(finding.gap), finding.gap.missing
    if names.study.question.shape == TableShape.CHOSEN:
        return {**_result_row(names, finding), say("Short by"): formatter.number(missing)}
    if finding.category_pair.question.versions_of:
        return _result_row(names, finding)
    if formatter.measure.is_rate:
        return {**_result_row(names, finding), say("Decisions lost"): formatter.number(missing)}
    return {**_result_row(names, finding), say("Amount lost"): formatter.amount(missing)}


def _tested_comparison_row(names: DisplayNames, findings: Findings, result: ComparisonResult) -> Row:
    reach = NumberFormatter.for_people_in(result.gap).gap(
        np.nan if result.gap.few_events else findings.minimum_detectable_gap(result)
    )
    return {
        **_result_row(names, result),
        say("Could have shown"): replace(reach, shows_plus_sign=False),
        say("Verdict"): verdict_label(result.gap),
    }


def _unadjusted_means_row(names: DisplayNames, result: ComparisonResult) -> Row:
    gap, formatter = result.gap, NumberFormatter.for_people_in(result.gap)
    return {
        say("Who"): capitalised(protected_class_name(names, result)),
        say("Against"): reference_class_name(names, result),
        say("People"): gap.size,
        say("Their average"): formatter.amount(gap.rate),
        say("The others' average"): formatter.amount(gap.reference_rate),
        say("Raw gap"): formatter.gap(gap.raw),
        say("Group by group"): formatter.gap(gap_within_strata(result)),
    }


def _tested_comparisons_blocks(analysis: Analysis, conclusion: Conclusion) -> list[Block]:
    names = DisplayNames(analysis.study_of_whole_audit)
    findings = conclusion.all_test_results
    blocks = list[Block]()
    if findings:
        rows = (_finding_row(names, one) for one in findings)
        blocks += [Heading(say("The findings")), Table.from_rows(say("Findings"), rows, is_in_brief=True)]
    units = org_units_sorted_worst_first(findings)[:MOST_UNITS]
    results = [one for one in findings.tested_results if one.unit is None or one.unit in units]
    note = say(
        "Gaps are like for like, in {units}. The p-values allow for all that was searched. "
        "So does the interval of a gap that the search established; the other intervals are plain 95% ones.",
        units=gap_units(names.study.outcome.measure),
    )
    if any(one.gap.obstacle == UntestableReason.NO_SPREAD for one in results):
        return [
            Heading(say("The raw gaps")),
            Table.from_rows(
                say("Raw gaps"),
                (_unadjusted_means_row(names, one) for one in results if one.covers_whole_table),
                is_in_brief=True,
            ),
        ]
    if len(results) > 1:
        table = Table.from_rows(say("Tested"), (_tested_comparison_row(names, findings, one) for one in results))
        blocks.append(CollapsibleSection(say("All that was tested"), [table, footnote(note)]))
    if conclusion.raw_rates and conclusion.main is None:
        blocks.append(
            CollapsibleSection(
                say("The raw rates of each trait, and the four-fifths rule"), rate_blocks(conclusion.raw_rates)
            )
        )
    return blocks


TESTED = ReportPart(Section.FINDINGS, Analysis.conclusion, _tested_comparisons_blocks)
