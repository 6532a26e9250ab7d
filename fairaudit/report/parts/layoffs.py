"""The table of a layoff."""

from collections.abc import Sequence

from fairaudit.core.messages import capitalised, say
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.raw.layoffs import LayoffCounts, actual_and_expected_layoffs
from fairaudit.report.blocks import Block, Heading, footnote
from fairaudit.report.part import ReportPart
from fairaudit.report.tables import Row, Table
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.spec.output_options import Section

_METHOD = say(
    "Expected is the number had those laid off in each unit been drawn by lot. The p-value is Fisher's exact one, "
    "two-sided, against all others in the same units. It allows neither for fair reasons nor for the number of lines, "
    "so about one line in twenty may be under 0.05 by chance. The findings allow for both."
)


def _layoffs_row(names: DisplayNames, layoff_counts: LayoffCounts) -> Row:
    formatter = NumberFormatter.for_people_in(layoff_counts)
    return {
        say("Who"): capitalised(names.describe_people({layoff_counts.trait: layoff_counts.category})),
        say("Unit"): say("All") if layoff_counts.unit is None else names.department_name(layoff_counts.unit),
        say("People"): layoff_counts.about[0].head_count,
        say("Laid off"): formatter.number(layoff_counts.laid_off),
        say("Expected"): formatter.number(layoff_counts.expected, 1),
        say("Exact test (p)"): formatter.p_value(layoff_counts.p_value),
    }


def _compute_layoff_comparison(analysis: Analysis) -> Sequence[LayoffCounts] | None:
    return actual_and_expected_layoffs(analysis.study_of_whole_audit)


def _layoffs_blocks(analysis: Analysis, layoff_counts: Sequence[LayoffCounts]) -> list[Block]:
    names = DisplayNames(analysis.study_of_whole_audit)
    table = Table.from_rows(say("Layoffs"), (_layoffs_row(names, line) for line in layoff_counts))
    return [Heading(say("Actual against expected layoffs")), table, footnote(_METHOD)]


LAYOFFS = ReportPart(
    Section.FINDINGS, _compute_layoff_comparison, _layoffs_blocks, lambda lines: {"layoffs": lines} if lines else {}
)
