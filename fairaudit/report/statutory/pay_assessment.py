"""The sheets for a joint pay assessment (article 10 of directive 2023/970), one for each category from 5%."""

from collections.abc import Iterator, Sequence

import numpy as np

from fairaudit.core.messages import (
    ColumnHeading,
    TranslatableText,
    UntranslatedText,
    join_with_and,
    say,
    say_singular_or_plural,
    todays_date_text,
)
from fairaudit.core.published_cells import placeholder_rows_for_head_counts
from fairaudit.engine.eu_pay_reports import LegalEntityPayReport
from fairaudit.methods.statutory.assessment import PayAssessment
from fairaudit.report.blocks import Block, Chapter, Document, Heading, Table, Text, footnote
from fairaudit.report.statutory.pay_categories import (
    GAP_SIGN_NOTE,
    SEXES,
    category_name,
    employing_entity_line,
    format_money,
    pay_level_cells,
    pay_level_notes,
)
from fairaudit.report.statutory.pay_laws import NO_VARIABLE_PAY, gap_in_percent
from fairaudit.report.tables import Row
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.spec.output_options import StatutoryOptions

NOT_THE_SAME_TEST = say(
    "The law's mark of 5% takes no account of chance or of fair reasons. A finding of the audit allows for both. So a "
    "marked gap need not be a finding, and the employer must justify or remedy it all the same."
)
_WHEN_ASSESSMENT_IS_DUE = say(
    "A joint pay assessment is due where such a gap is neither justified by objective, gender-neutral criteria nor "
    "remedied within six months of the report. The member state's own law may ask for more."
)
_FOR_THE_EMPLOYER = (
    say("The reasons for the difference, as agreed with the workers' representatives"),
    say("The share of women and of men whose pay rose after maternity, paternity, parental or carers' leave"),
    say("The measures to remedy what is not justified, and by when"),
    say("How well the measures of earlier assessments have worked"),
)
_BLANK_LINE = UntranslatedText("…" * 40)


def _people_rows(entity_report: LegalEntityPayReport, label: str) -> Iterator[Row]:
    people_index = entity_report.pay_figures.population.people_index
    payroll = entity_report.pay_figures.payroll
    rows = entity_report.pay_figures.rows_by_category[label]
    everybody = people_index.head_count(rows)
    for sex, is_of_it in zip(SEXES, (payroll.is_woman, payroll.is_man), strict=True):
        people, recipients = (
            people_index.head_count(rows[some[rows]]) for some in (is_of_it, is_of_it & (payroll.variable_pay > 0))
        )
        with_variable = NumberFormatter.for_people_in(*placeholder_rows_for_head_counts(people, recipients)).percent(
            recipients / people, 1
        )
        yield {
            say("Sex"): sex,
            say("People"): people,
            say("Share of the category"): NumberFormatter.for_people_in(
                *placeholder_rows_for_head_counts(people)
            ).percent(people / everybody, 1),
            **({say("Share with variable pay"): with_variable} if entity_report.knows_variable_pay else {}),
        }


def _explanation_blocks(entity_report: LegalEntityPayReport, assessment: PayAssessment) -> Iterator[TranslatableText]:
    formatter = NumberFormatter.for_people_in(assessment)
    yield say("The gap in average pay is {gap}.", gap=gap_in_percent(formatter, assessment.gap))
    if np.isnan(assessment.unexplained_gap):
        yield say(
            "How much of it the criteria explain cannot be worked out: there are too few people, or women and men "
            "differ wholly in them."
        )
        return
    criteria = join_with_and(map(ColumnHeading, entity_report.pay_criteria))
    left = formatter.number(100 * assessment.unexplained_gap, 1)
    if not entity_report.pay_criteria:
        yield say("No criteria were named, so none of it is explained.")
    elif assessment.unexplained_gap / assessment.gap >= 1:
        yield say(
            "The criteria ({criteria}) explain none of it. With them held fixed, it is {left} points.",
            criteria=criteria,
            left=left,
        )
    elif assessment.unexplained_gap / assessment.gap <= 0:
        yield say(
            "The criteria ({criteria}) explain all of it. With them held fixed, it is {left} points.",
            criteria=criteria,
            left=left,
        )
    else:
        explained = formatter.number(100 * (round(assessment.gap, 3) - round(assessment.unexplained_gap, 3)), 1)
        yield say(
            "The criteria ({criteria}) explain {explained} points of it, and {left} points are left.",
            criteria=criteria,
            explained=explained,
            left=left,
        )
    if np.isfinite(assessment.low):
        chance = (
            say("Chance could give that.")
            if assessment.may_be_chance
            else say("Chance would seldom give that, though it may in one of many categories.")
        )
        yield say(
            "What is left is likely from {low} to {high} points. {chance}",
            low=formatter.number(100 * assessment.low, 1),
            high=formatter.number(100 * assessment.high, 1),
            chance=formatter.mark_as_privacy_sensitive(chance),
        )


def _cost_sentences(entity_report: LegalEntityPayReport, assessment: PayAssessment) -> Iterator[TranslatableText]:
    formatter = NumberFormatter.for_people_in(assessment)
    total_cost, part = (
        format_money(entity_report, formatter, entity_report.pay_time_basis.to_yearly_pay(cost))
        if np.isfinite(cost)
        else None
        for cost in (assessment.cost_of_closing_gap, assessment.cost_of_unexplained_gap)
    )
    assert total_cost is not None
    if assessment.gap > 0:
        yield say("To bring the women's average up to the men's would cost {cost} a year.", cost=total_cost)
    else:
        yield say("To bring the men's average up to the women's would cost {cost} a year.", cost=total_cost)
    if part and entity_report.pay_criteria and 0 < assessment.unexplained_gap / assessment.gap < 1:
        yield say("To close only what is left would cost {cost} a year.", cost=part)


def _category_sheet(entity_report: LegalEntityPayReport, label: str, options: StatutoryOptions) -> Chapter:
    found, levels = entity_report.assessments[label], zip(SEXES, entity_report.pay_levels[label], strict=True)
    blocks: list[Block] = [
        *employing_entity_line(entity_report, options),
        Table.from_rows(say("People"), _people_rows(entity_report, label)),
        Heading(say("Average pay levels")),
        Table.from_rows(
            say("Pay levels"), ({say("Sex"): sex, **pay_level_cells(entity_report, level)} for sex, level in levels)
        ),
        Heading(say("The gap, and what explains it")),
        *map(Text, _explanation_blocks(entity_report, found)),
        Heading(say("What closing it would cost")),
        *map(Text, _cost_sentences(entity_report, found)),
        Heading(say("For the employer to fill in")),
        *(Text(line) for prompt in _FOR_THE_EMPLOYER for line in (prompt, _BLANK_LINE, _BLANK_LINE)),
    ]
    return Chapter(
        NumberFormatter.for_people_in(found).mark_as_privacy_sensitive(category_name(label, options)), blocks
    )


def assessment_document(
    entity_reports: Sequence[LegalEntityPayReport], options: StatutoryOptions, min_count: int
) -> Document:
    """Return the joint pay assessment: a summary page, and a sheet for each category whose gap is 5% or more.

    A category with under `min_count` women or men is silently skipped, since marking it as withheld would reveal its
    gap.
    """
    marked = [(duty, label) for duty in entity_reports for label in duty.assessments]
    marked = [
        (duty, label)
        for duty, label in marked
        if min(level.head_count for level in duty.pay_levels[label]) >= min_count
    ]
    sheets = [_category_sheet(duty, label, options) for duty, label in marked]
    count = say_singular_or_plural(
        "In {count} category, women's and men's average pay differs by 5% or more.",
        "In {count} categories, women's and men's average pay differs by 5% or more.",
        len(sheets),
    )
    uncounted = say(  # as some of the sheets may yet be withheld
        "Each sheet that follows is of a category in which women's and men's average pay differs by 5% or more. A "
        "category has none, whatever its gap, if the figures by category withhold that gap to protect somebody's pay. "
        "The employer has them all."
    )
    method = say(
        "What is left is the difference between women and men with the criteria held fixed, by least squares within "
        "the category. Costs are for the hours that people work, without the employer's contributions."
    )
    opening = [
        Text(uncounted if min_count > 1 else count),
        Text(_WHEN_ASSESSMENT_IS_DUE),
        Text(NOT_THE_SAME_TEST),
        *map(footnote, [GAP_SIGN_NOTE, method, *pay_level_notes(entity_reports[0])]),
        *([] if entity_reports[0].knows_variable_pay else [footnote(NO_VARIABLE_PAY)]),
    ]
    byline = [say("Directive (EU) 2023/970, article 10"), todays_date_text()]
    return Document(
        say("Joint pay assessment"), byline, [Chapter(say("Summary"), opening), *sheets], has_page_per_chapter=True
    )
