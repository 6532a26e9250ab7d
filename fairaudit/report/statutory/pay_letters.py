"""The letter that a worker may ask for (article 7 of directive 2023/970).

It has the worker's own pay, and only those averages that could be shown to the workers' representatives. So all the
letters together tell no more of anybody else than that file does.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from fairaudit.core.arrays import Bools
from fairaudit.core.errors import InputError
from fairaudit.core.messages import TranslatableText, UntranslatedText, join_with_separator, say, todays_date_text
from fairaudit.core.published_cells import About
from fairaudit.engine.eu_pay_reports import LegalEntityPayReport
from fairaudit.methods.statutory.pay_levels import PayLevel
from fairaudit.report.blocks import Block, Chapter, Document, Table, Text, footnote
from fairaudit.report.statutory.pay_categories import (
    category_name,
    format_money,
    pay_level_notes,
    yearly_and_hourly_pay,
)
from fairaudit.report.tables import Row
from fairaudit.report.text.numbers import IMPERSONAL_FIGURES
from fairaudit.spec.output_options import StatutoryOptions
from fairaudit.study.context_screening import is_identifier
from fairaudit.study.population import AuditedRows
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import BLANK, Column

MOST_LETTERS = 5_000
_WITHHELD_AVERAGE_NOTE = say(
    "An average is not given where it could reveal a colleague's pay. You may turn to your workers' representatives, "
    "the labour inspectorate or the equality body. They can obtain it, and advise you without disclosing anybody's pay "
    "(article 12)."
)
_RIGHTS = say(
    "If any of this is inaccurate or incomplete, you may ask for clarification, yourself or through your workers' "
    "representatives. You are free to disclose your own pay in order to enforce equal pay."
)
_AVERAGES = (say("Women in your category, on average"), say("Men in your category, on average"))


def id_column(population: AuditedRows) -> Column | None:
    """Return the column by which a letter is addressed: the ID that was named, or else one that the table has."""
    columns, rows = population.columns, population.decided_rows
    found = [name for name in population.candidate_context_columns if is_identifier(columns[name], rows)]
    name = population.question.id_column or min(
        found, key=lambda name: not hints.heading_suggests_serial_number(name), default=None
    )
    return None if name is None else columns[name]


def _workers_own_pay_rows(entity_report: LegalEntityPayReport, row: int) -> Iterator[Row]:
    payroll = entity_report.pay_figures.payroll
    lines = {say("Your pay level"): payroll.statutory_pay}
    if entity_report.knows_variable_pay:
        lines |= {
            say("of which basic pay"): payroll.basic_pay,
            say("of which complementary or variable"): payroll.variable_pay,
        }
    for name, amounts in lines.items():
        yearly = entity_report.pay_time_basis.to_yearly_pay(amounts[row])
        hourly = entity_report.pay_time_basis.to_hourly_pay(amounts[row])
        yield _yearly_and_hourly_pay_row(
            name,
            format_money(entity_report, IMPERSONAL_FIGURES, yearly),
            format_money(entity_report, IMPERSONAL_FIGURES, hourly, 2),
        )


def _yearly_and_hourly_pay_row(name: TranslatableText, yearly: TranslatableText, hourly: TranslatableText) -> Row:
    return {say("Pay"): name, say("A year, at full time"): yearly, say("An hour"): hourly}


def _letter_blocks(
    entity_report: LegalEntityPayReport,
    row: int,
    label: str,
    averages: Sequence[PayLevel | None],
    options: StatutoryOptions,
) -> list[Block]:
    """Return the display blocks of one worker's letter.

    `averages` has the women's pay level and the men's, with None for a level that may not be shown.
    """
    payroll, has_pay = entity_report.pay_figures.payroll, entity_report.pay_figures.payroll.statutory_pay[row] > 0
    blocks: list[Block] = [
        footnote(join_with_separator(" · ", [say("Directive (EU) 2023/970, article 7"), todays_date_text()])),
        Text(
            say(
                "You have the right to know your own pay level, and the average pay levels of the women and the men "
                "who do the same work as you or work of equal value."
            )
        ),
    ]
    if label == BLANK:
        blocks.append(Text(say("No category of workers is recorded for you. Please ask your employer for it.")))
        averages = ()
    else:
        blocks.append(Text(say("Your category of workers is {category}.", category=category_name(label, options))))
    rows = list(_workers_own_pay_rows(entity_report, row)) if has_pay else []
    for name, level in zip(_AVERAGES, averages, strict=False):
        instead = say("not given") if level is None else say("there are none")
        rows.append(
            _yearly_and_hourly_pay_row(
                name,
                *(
                    yearly_and_hourly_pay(entity_report, level.total_pay)
                    if level and level.head_count
                    else (instead, instead)
                ),
            )
        )
    blocks += [Table.from_rows(say("Pay levels"), rows)] if rows else []
    if not has_pay:
        blocks.append(Text(say("No pay or no hours are recorded for you. Please ask your employer about this.")))
    elif not np.isclose(share := payroll.full_time_shares[row], 1):
        own = format_money(
            entity_report,
            IMPERSONAL_FIGURES,
            entity_report.pay_time_basis.to_yearly_pay(payroll.statutory_pay[row] * share),
        )
        blocks.append(
            Text(
                say(
                    "You work {share} of full time, so your own pay comes to {amount} a year.",
                    share=IMPERSONAL_FIGURES.percent(share, 1),
                    amount=own,
                )
            )
        )
    blocks += (
        []
        if entity_report.knows_variable_pay
        else [Text(say("These figures do not include any bonus or variable pay."))]
    )
    blocks += [Text(_WITHHELD_AVERAGE_NOTE)] if None in averages else []
    return [*blocks, Text(_RIGHTS), footnote(pay_level_notes(entity_report)[0])]


def letter_recipients(population: AuditedRows, options: StatutoryOptions) -> Bools:
    """Return a mask of the rows that get a pay letter, or raise an `InputError` if no letters can be written."""
    if population.question.count or (population.person_column and not population.question.per_person):
        raise InputError(
            say("A letter needs one row for each worker. Say how a person's rows count, or keep one period.")
        )
    wanted, ids = np.ones(len(population.people_per_row), bool), id_column(population)
    if options.letter_for and ids is None:
        raise InputError(say("To write one worker's letter, name the column of IDs with {--id}."))
    wanted = ids.rows_with_values_or_raise(options.letter_for) if ids and options.letter_for else wanted
    if wanted.sum() > MOST_LETTERS:
        raise InputError(
            say(
                "At most {most} letters can be written at once. Name some workers with {--letter-for}.",
                most=MOST_LETTERS,
            )
        )
    return wanted


def letters_document(
    own_reports: Sequence[LegalEntityPayReport],
    public_reports: Sequence[LegalEntityPayReport],
    may_show: Callable[[About], bool],
    options: StatutoryOptions,
) -> Document:
    """Return a document with a letter for each worker.

    Their own pay comes from `own_reports`, and their category's averages from `public_reports`.
    """
    population = own_reports[0].pay_figures.population
    ids, numbers = id_column(population), population.unfiltered_columns.dataset.row_numbers[population.positions]
    wanted = letter_recipients(population, options)
    levels = {duty.pay_figures.employing_entity: duty.pay_levels for duty in public_reports}
    letters = {}
    for duty in own_reports:
        for label, rows in duty.pay_figures.rows_by_category.items():
            pairs = zip(
                levels.get(duty.pay_figures.employing_entity, {}).get(label, (None, None)),
                duty.pay_levels[label],
                strict=True,
            )
            averages = [
                level
                if level and level.head_count == full_level.head_count and may_show(level.total_pay.about)
                else None
                for level, full_level in pairs
            ]
            for row in rows[wanted[rows]].tolist():
                who = (
                    UntranslatedText(ids.label(ids.stored_codes[row : row + 1][0]))
                    if ids
                    else say("row {row}", row=UntranslatedText(str(numbers[row])))
                )
                letters[row] = Chapter(
                    say("Information on your pay: {who}", who=who), _letter_blocks(duty, row, label, averages, options)
                )
    return Document(
        say("Information on your pay"),
        [],
        [letters[row] for row in sorted(letters)],
        has_page_per_chapter=True,
        has_title=False,
    )
