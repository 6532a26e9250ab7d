"""The figures by category of workers, for their representatives (articles 9(1)(g) and 9(9) of directive 2023/970)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fairaudit.core.messages import (
    ColumnHeading,
    TranslatableText,
    column_value_as_message_part,
    join_with_and,
    say,
    todays_date_text,
)
from fairaudit.core.published_cells import placeholder_rows_for_head_counts
from fairaudit.engine.eu_pay_reports import LegalEntityPayReport
from fairaudit.methods.statutory.pay_laws import PayGaps
from fairaudit.methods.statutory.pay_levels import MeanPay, PayLevel
from fairaudit.report.blocks import Block, Chapter, Document, Heading, Table, Text, footnote
from fairaudit.report.statutory.pay_laws import mean_gap, pay_data_notes, sentence_naming_legal_entity
from fairaudit.report.tables import Row
from fairaudit.report.text.numbers import FormattedNumber, NumberFormatter, format_setting_value
from fairaudit.spec.output_options import StatutoryOptions
from fairaudit.study.pay_periods import PERIODS

SEXES = (say("Women"), say("Men"))
GAP_SIGN_NOTE = say(
    "Each gap is men's pay less women's, as a share of men's. A positive gap means that women are paid less."
)


def category_name(label: str, options: StatutoryOptions) -> TranslatableText:
    """Return the name of a category of workers, preceded by its column's name if it is a bare number or band."""
    named = column_value_as_message_part(label, options.worker_category[0])
    is_bare = len(options.worker_category) == 1 and (options.category_bands or not any(map(str.isalpha, label)))
    return (
        say("{column} {values}", column=ColumnHeading(options.worker_category[0]), values=named) if is_bare else named
    )


def format_money(
    entity_report: LegalEntityPayReport, formatter: NumberFormatter, amount: float, decimals: int = 0
) -> FormattedNumber:
    """Return an amount with the table's own currency sign, if it has one."""
    return replace(
        formatter.number(amount, decimals), unit_symbol=entity_report.pay_figures.population.outcome.measure.unit_symbol
    )


def yearly_and_hourly_pay(
    entity_report: LegalEntityPayReport, mean: MeanPay
) -> tuple[FormattedNumber, FormattedNumber]:
    """Return an average pay as an amount per full-time year and an amount per hour."""
    formatter = NumberFormatter.for_people_in(mean)
    return format_money(entity_report, formatter, entity_report.pay_time_basis.to_yearly_pay(mean.value)), format_money(
        entity_report, formatter, entity_report.pay_time_basis.to_hourly_pay(mean.value), 2
    )


def pay_level_notes(entity_report: LegalEntityPayReport) -> list[TranslatableText]:
    """Return sentences on how yearly and hourly pay were worked out."""
    message = say(
        "Yearly pay is gross, and for full time. A full-time year is taken to have {hours} paid hours.",
        hours=format_setting_value(entity_report.pay_time_basis.full_time_hours),
    )
    period = say(
        "Basic pay in the table is taken to be for {period}.",
        period=PERIODS[entity_report.pay_time_basis.basic_pay_period],
    )
    if entity_report.pay_time_basis.hours_column is None:
        return [message, period, say("No hours are taken into account: everybody counts as working full time.")]
    return [
        message,
        period,
        say(
            "The hours worked are those in “{column}”.", column=ColumnHeading(entity_report.pay_time_basis.hours_column)
        ),
    ]


def employing_entity_line(entity_report: LegalEntityPayReport, options: StatutoryOptions) -> list[Block]:
    """Return a line that names the employing entity, or nothing if there is only one."""
    return (
        []
        if entity_report.pay_figures.employing_entity is None
        else [Text(sentence_naming_legal_entity(entity_report.pay_figures, options))]
    )


def _gap_row(name: TranslatableText, gaps: PayGaps) -> Row:
    mark = (
        say("one sex only") if np.isnan(gaps.total_pay.mean) else say("yes") if gaps.reaches_five_percent else say("no")
    )
    return {
        say("Category of workers"): NumberFormatter.for_people_in(
            *placeholder_rows_for_head_counts(gaps.total_pay.women_count, gaps.total_pay.men_count)
        ).mark_as_privacy_sensitive(name),
        SEXES[0]: gaps.total_pay.women_count,
        SEXES[1]: gaps.total_pay.men_count,
        say("All pay"): mean_gap(gaps.total_pay),
        say("Basic"): mean_gap(gaps.basic_pay),
        say("Variable"): mean_gap(gaps.variable_pay),
        say("5% or more"): NumberFormatter.for_people_in(gaps.total_pay).mark_as_privacy_sensitive(mark),
    }


def pay_level_cells(entity_report: LegalEntityPayReport, level: PayLevel) -> Row:
    """Return the cells of one sex's average pay: all of it, basic and variable, each by the year and by the hour."""
    headings = {(say("All, a year"), say("All, an hour")): level.total_pay}
    if entity_report.knows_variable_pay:
        headings[say("Basic, a year"), say("Basic, an hour")] = level.basic_pay
        headings[say("Variable, a year"), say("Variable, an hour")] = level.variable_pay
    return {
        name: cell
        for names, mean in headings.items()
        for name, cell in zip(names, yearly_and_hourly_pay(entity_report, mean), strict=True)
    }


def _pay_level_rows(entity_report: LegalEntityPayReport, options: StatutoryOptions) -> Iterator[Row]:
    for label, levels in entity_report.pay_levels.items():
        for sex, level in (one for one in zip(SEXES, levels, strict=True) if one[1].head_count):
            name = NumberFormatter.for_people_in(
                *placeholder_rows_for_head_counts(level.head_count)
            ).mark_as_privacy_sensitive(category_name(label, options))
            yield {
                say("Category of workers"): name,
                say("Sex"): sex,
                say("People"): level.head_count,
                **pay_level_cells(entity_report, level),
            }


def _legal_entity_blocks(entity_report: LegalEntityPayReport, options: StatutoryOptions) -> list[Block]:
    gaps = (
        _gap_row(category_name(label, options), one)
        for label, one in entity_report.pay_figures.gaps_by_worker_category.items()
    )
    marks = say(
        "These are gaps in means, and that in variable pay is among those who had any. A gap of 5% or more in all pay "
        "is marked, whichever sex it is against."
    )
    return [
        *employing_entity_line(entity_report, options),
        Heading(say("The gaps")),
        Table.from_rows(say("Categories of workers"), gaps),
        footnote(GAP_SIGN_NOTE),
        footnote(marks),
        Heading(say("Average pay levels")),
        Table.from_rows(say("Pay levels"), _pay_level_rows(entity_report, options)),
        *map(footnote, pay_level_notes(entity_report)),
        *map(footnote, pay_data_notes(entity_report.pay_figures, options)),
    ]


def pay_by_worker_category_document(
    entity_reports: Sequence[LegalEntityPayReport], options: StatutoryOptions
) -> Document:
    """Return the document of the pay gaps and pay levels in each category of workers, for each employing entity."""
    readers = say("This is for the workers, their representatives and the authorities. It is not for publication.")
    made_of = say(
        "The categories of workers are by {columns}.",
        columns=join_with_and(map(ColumnHeading, options.worker_category)),
    )
    titles = [
        say("Employer {number}", number=number + 1) if entity_reports[1:] else say("Categories of workers")
        for number in range(len(entity_reports))
    ]
    chapters = [
        Chapter(title, [Text(readers), Text(made_of), *_legal_entity_blocks(duty, options)])
        for title, duty in zip(titles, entity_reports, strict=True)
    ]
    byline = [say("Directive (EU) 2023/970, article 9(1)(g)"), todays_date_text()]
    return Document(say("The gender pay gap by category of workers"), byline, chapters)
