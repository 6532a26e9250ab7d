"""The summary that Local Law 144 has employers publish (6 RCNY § 5-303), and what to know before publishing it."""

import datetime
from collections.abc import Iterator

from fairaudit.core.messages import (
    ColumnHeading,
    TranslatableText,
    UntranslatedText,
    join_sentences,
    join_with_and,
    join_with_or,
    quoted_list,
    say,
)
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.methods.raw.rates import SMALL_CATEGORY_SIZE
from fairaudit.methods.statutory.local_law_144 import LocalLaw144Audit, SelectionRateRow, SelectionRateTable
from fairaudit.propose.data_checks import all_data_concerns
from fairaudit.report.blocks import Chapter, Document, Table, Text, footnote
from fairaudit.report.parts.context import concern_message
from fairaudit.report.tables import Row
from fairaudit.report.text.notes import note_message
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.report.text.phrases import (
    column_with_values_phrase,
    columns_in_quotes,
    favourable_outcome_definition,
    head_count_table_cells,
    people_count,
    values_in_quotes,
)
from fairaudit.spec.question import MEDIAN
from fairaudit.spec.request import OutputOptions
from fairaudit.study.prepare import prepare_study
from fairaudit.tables import hints

_TITLES = (say("Sex categories"), say("Race or ethnicity categories"), say("Intersectional categories"))
_UNKNOWN = (say("sex"), say("race or ethnicity"), say("sex, race or ethnicity"))
_NOT_STATED = say("Not stated")


def _selection_rate_table(title: TranslatableText, categories: SelectionRateTable, scoring: bool) -> Table:
    count, rate = (
        (say("Above the median"), say("Scoring rate")) if scoring else (say("Selected"), say("Selection rate"))
    )
    # Any line could have been the highest, so a ratio rests on them all, whoever was selected.
    of_all = NumberFormatter.for_people_in(*(one for one in categories.category_rows if not one.is_omitted))

    def row(line: SelectionRateRow) -> Row:
        formatter = NumberFormatter.for_people_in(line)
        ratio = (formatter if line.is_omitted else of_all).ratio(line.impact_ratio)
        return {
            say("Category"): line.label,
            **head_count_table_cells(line.about[0], line.application_count, (say("Applicants"), say("Applications"))),
            count: formatter.number(line.selected_count),
            rate: formatter.percent(line.selected_count / line.application_count),
            say("Impact ratio"): ratio.with_text_if_missing(say("excluded") if line.is_omitted else say("undefined")),
        }

    return Table.from_rows(title, map(row, categories.category_rows))


def _table_footnotes(
    unknown: TranslatableText, categories: SelectionRateTable, everyone: SelectionRateTable, why: str
) -> Iterator[TranslatableText]:
    """Yield notes on who is missing from one table of the summary, and on who is excluded from its impact ratios."""
    yield say(
        "Assessed, but not in this table because their {trait} is unknown: {people}.",
        trait=unknown,
        people=people_count(everyone.unknown_count),
    )
    if few := sum(line.application_count for line in everyone.category_rows) - sum(
        line.application_count for line in categories.category_rows
    ):
        yield say(
            "Assessed, but not in this table because they could be recognised: {people}.", people=people_count(few)
        )
    if omitted := join_with_and(values_in_quotes(line.label for line in categories.category_rows if line.is_omitted)):
        yield say("Excluded from the impact ratios, as under 2% of the data: {categories}.", categories=omitted)
        yield say("The auditor's justification: {why}", why=UntranslatedText(why) if why else say("not stated"))


def _data_description(audit: LocalLaw144Audit) -> list[Text]:
    population, means = audit.population, favourable_outcome_definition(audit.population)
    where = join_with_and(
        column_with_values_phrase(column, values) for column, values in population.question.where.items()
    )
    message = join_sentences(
        say(
            "The figures are of {people}, by the columns {columns}.",
            people=people_count(population.people_per_row[population.decided_rows].sum()),
            columns=columns_in_quotes(population.question.sensitive),
        ),
        say("Scoring above the median means {rule}.", rule=means)
        if audit.uses_scoring_rates
        else say("Selected means {rule}.", rule=means),
        say("Only rows with {filter} are counted.", filter=where) if where else None,
    )
    apart = {
        why: count for why, count in population.left_out_by_reason.items() if why.code != NoteTemplate.UNKNOWN_CATEGORY
    }
    return [
        Text(message),
        *(
            Text(say("Not counted: {why} ({count}).", why=note_message(why), count=count))
            for why, count in apart.items()
        ),
    ]


def local_law_document(audit: LocalLaw144Audit, everyone: LocalLaw144Audit, output_options: OutputOptions) -> Document:
    """Return the Local Law 144 summary: its three tables and the required statements.

    `everyone` is the same bias audit with the people who are left out for privacy.
    """
    facts = {
        say("Date of the bias audit"): output_options.audit_date or datetime.date.today().isoformat(),
        say("Independent auditor"): output_options.auditor,
        say("Tool"): output_options.tool,
        say("Distribution date of the tool"): output_options.tool_date,
        say("Source and explanation of the data"): output_options.data_source,
    }
    stated = ((item, UntranslatedText(said) if said else _NOT_STATED) for item, said in facts.items())
    table = Table.from_label_value_pairs(say("The audit"), (say("Item"), say("Statement")), stated)
    if audit.uses_scoring_rates:
        meaning = say("An impact ratio is a category's scoring rate divided by the highest scoring rate in its table.")
    else:
        meaning = say(
            "An impact ratio is a category's selection rate divided by the highest selection rate in its table."
        )
    chapters = [Chapter(say("The audit"), [table, *_data_description(audit), Text(meaning)])]
    for title, unknown, categories, of_everyone in zip(_TITLES, _UNKNOWN, audit.tables, everyone.tables, strict=True):
        notes = map(footnote, _table_footnotes(unknown, categories, of_everyone, output_options.why_omitted))
        chapters.append(Chapter(title, [_selection_rate_table(title, categories, audit.uses_scoring_rates), *notes]))
    return Document(
        say("Summary of the results of a bias audit"), [say("New York City Local Law 144 of 2021")], chapters
    )


def _missing_statements_warning(audit: LocalLaw144Audit, output_options: OutputOptions) -> list[TranslatableText]:
    needed = {
        say("the source of the data"): output_options.data_source,
        say("the tool's distribution date"): output_options.tool_date,
        say("the auditor"): output_options.auditor,
    }
    if any(line.is_omitted for table in audit.tables for line in table.category_rows):
        needed[say("why categories are excluded")] = output_options.why_omitted
    missing = join_with_or(what for what, said in needed.items() if not said)
    return [say("It does not yet state {what}.", what=missing)] if missing else []


def local_law_warnings(audit: LocalLaw144Audit, output_options: OutputOptions) -> list[TranslatableText]:
    """Return the warnings to read before the Local Law 144 summary is published."""
    question, warnings = audit.population.question, _missing_statements_warning(audit, output_options)
    lines = [line for table in audit.tables for line in table.category_rows]
    if lucky := quoted_list(
        line.label for line in lines if line.impact_ratio == 1 and line.application_count < SMALL_CATEGORY_SIZE
    ):
        warnings.append(
            say(
                "The highest rate, which sets the ratios, is of under {small} people: {categories}. "
                "Categories under 2% can be excluded with {--omit-small}.",
                small=SMALL_CATEGORY_SIZE,
                categories=lucky,
            )
        )
    if not any(hints.HISPANIC.search(normalise_text(line.label)) for line in audit.tables[1].category_rows):
        warnings.append(
            say(
                "“{column}” has no category for Hispanic or Latino people. The rule's categories are those "
                "of the EEO-1 report: if ethnicity is a column of its own, apply the US rule first.",
                column=ColumnHeading(question.sensitive[1]),
            )
        )
    if question.cutoff is not None and not audit.uses_scoring_rates:
        advice = say("above the median") if question.cutoff == MEDIAN else say("above the cut-off “median”")
        warnings.append(
            say("These are selection rates. For a tool that only scores, the rule counts those {where}.", where=advice)
        )
    return warnings + [concern_message(doubt) for doubt in all_data_concerns(prepare_study(audit.population))]
