"""The report's record of the data, the question and the settings."""

from collections.abc import Iterator
from typing import Any

from fairaudit.core.messages import (
    ColumnHeading,
    Slot,
    TranslatableText,
    UntranslatedText,
    in_quotes,
    join_sentences,
    join_with_and,
    join_with_separator,
    quoted_list,
    say,
    say_singular_or_plural,
)
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.core.version import VERSION
from fairaudit.engine.analysis import Analysis
from fairaudit.models.learners import MOST_TRAINING_ROWS
from fairaudit.report.blocks import Block, Heading, Table, Text
from fairaudit.report.part import ReportPart
from fairaudit.report.parts.context import data_concern_blocks
from fairaudit.report.parts.groups import GROUPS_METHOD
from fairaudit.report.parts.interpretation import interpretation_blocks
from fairaudit.report.parts.overview import GAP_METHOD
from fairaudit.report.parts.people import SCORES_METHOD
from fairaudit.report.public_results import with_notes_as_text
from fairaudit.report.text.corrections import data_correction_steps
from fairaudit.report.text.notes import note_message
from fairaudit.report.text.numbers import format_setting_value
from fairaudit.report.text.phrases import (
    BETTER,
    METHOD_NAMES,
    SCALES,
    amount_definition,
    category_as_column_and_value,
    column_with_values_phrase,
    favourable_outcome_definition,
    row_count,
    score_name,
    values_in_quotes,
)
from fairaudit.report.text.shapes import METHODS, population_source_sentence
from fairaudit.spec.output_options import Section
from fairaudit.spec.question import STEPS, Question
from fairaudit.spec.repair_plan import RepairMethod, RepairPlan
from fairaudit.spec.shape import TableShape
from fairaudit.study.prepare import Study
from fairaudit.study.small_groups import SuppressedPeople
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.source import FileKind

_RATINGS_METHOD = say(
    "Each comparison is tested at every cut of the scale, such as 4 or more against under 4, and is told at the cut "
    "where it is clearest. The accepted chance of a false finding is shared equally among the cuts."
)
_ENCODINGS = {"utf_8": "UTF-8", "utf_8_sig": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
_SEPARATORS = {
    ",": say("comma-separated"),
    ";": say("semicolon-separated"),
    "\t": say("tab-separated"),
    "|": say("bar-separated"),
}


def file_description(dataset: Dataset) -> TranslatableText:
    """Return a phrase on a table's size, and on the file format that it was read as."""
    table, source = (dataset.reshaped_from or dataset).table, dataset.source
    parts: list[TranslatableText] = [UntranslatedText(source.kind)]
    if source.sheet:
        parts.append(say("sheet “{sheet}”", sheet=UntranslatedText(source.sheet)))
    if source.kind == FileKind.CSV:
        parts.append(
            _SEPARATORS.get(source.separator) or say("separated by {sign}", sign=UntranslatedText(source.separator))
        )
        parts.append(UntranslatedText(_ENCODINGS.get(source.encoding, source.encoding)))
    if source.kind in (FileKind.CSV, FileKind.EXCEL):
        parts.append(say("header in row {row}", row=source.header_row) if source.header_row else say("no header"))
        if source.decimal == ",":
            parts.append(say("decimal comma"))
    size = join_with_and(
        [row_count(len(table)), say_singular_or_plural("{count} column", "{count} columns", table.shape[1])]
    )
    return (
        size
        if source.kind == FileKind.NONE
        else say("{size}, read as {form}", size=size, form=join_with_separator(", ", parts))
    )


def people_left_out_by_reason(study: Study, every_trait: bool = False) -> dict[Note, int]:
    """Return the number of people left out for each reason.

    If `every_trait` is audited, an unknown category is no such reason, as it keeps a person out of that trait alone.
    """
    apart = study.population.left_out_by_reason.items()
    return {why: people for why, people in apart if not (every_trait and why.code == NoteTemplate.UNKNOWN_CATEGORY)}


def included_and_excluded_rows_table(
    study: Study, every_trait: bool, suppressed: SuppressedPeople | None = None
) -> Table:
    """Return the table that accounts for every row, as either compared or left out for a stated reason."""
    apart = {note_message(why): people for why, people in people_left_out_by_reason(study, every_trait).items()}
    compared = study.size + sum(study.population.left_out_by_reason.values()) - sum(apart.values())
    if suppressed is not None:
        apart[say("so few that they could be recognised")] = suppressed.row_count
    rows = [(say("Compared"), compared), *((say("Left out: {why}", why=why), people) for why, people in apart.items())]
    return Table.from_label_value_pairs(
        say("Rows"), (say("People") if study.population.person_column is None else say("Rows"), say("Number")), rows
    )


def excluded_column_lines(reasons: dict[str, Note]) -> list[tuple[list[str], Note]]:
    """Return a line for each column that is not a context variable, with the reason.

    If more than five columns have the same reason, they share one line.
    """
    names_by_reason: dict[Note, list[str]] = {}
    for name, why in reasons.items():
        names_by_reason.setdefault(why, []).append(name)
    return [
        (line, why)
        for why, columns in names_by_reason.items()
        for line in ([[name] for name in columns] if len(columns) <= 5 else [columns])
    ]


def excluded_columns_table(reasons: dict[str, Note]) -> Table:
    """Return the table of the columns that are not used as context, each with its reason."""
    rows = (
        (quoted_list(map(ColumnHeading, line), 5) if line[1:] else ColumnHeading(line[0]), note_message(why))
        for line, why in excluded_column_lines(reasons)
    )
    return Table.from_label_value_pairs(say("Columns left out"), (say("Not in the context"), say("Why")), rows)


def bins_table(study: Study) -> Table:
    """Return the table of the bins of each numeric context variable."""
    rows = (
        (ColumnHeading(one.name), join_with_separator("; ", values_in_quotes(one.labels, one.name)))
        for one in study.context
        if one.edges
    )
    return Table.from_label_value_pairs(say("Bins"), (say("Variable"), say("Bins for groups and matching")), rows)


def all_assumption_sentences(study: Study) -> list[TranslatableText]:
    """Return a sentence for each assumption made in reading the file and preparing the question."""
    notes = (*study.columns.dataset.source.notes, *study.notes)
    blanks = [dict(note.values) for note in notes if note.code == NoteTemplate.READ_AS_BLANK]
    if len(blanks) > 2:  # one for them all
        values = dict.fromkeys(value for slots in blanks for value in slots["values"])
        together = NoteTemplate.READ_AS_BLANK_IN(columns=[slots["column"] for slots in blanks], values=values)
        notes = (*(note for note in notes if note.code != NoteTemplate.READ_AS_BLANK), together)
    return list(map(note_message, notes))


def assumptions(study: Study) -> list[TranslatableText]:
    """Return the assumptions made in reading the file and preparing the question, and a note on any sampling."""
    sampled = say(
        "The models learn from samples of up to {most} rows; the gaps are from all rows.", most=MOST_TRAINING_ROWS
    )
    return (
        [*all_assumption_sentences(study), sampled]
        if len(study) > 2 * MOST_TRAINING_ROWS
        else all_assumption_sentences(study)
    )


def data_correction_sentences(study: Study) -> list[TranslatableText]:
    """Return a sentence for each correction that was applied in reading the table."""
    return [step.sentence for step in data_correction_steps({name: getattr(study.question, name) for name in STEPS})]


def _data_blocks(analysis: Analysis, study: Study) -> list[Block]:
    made = data_correction_sentences(study)
    dataset = analysis.suppressed_people.dataset if analysis.suppressed_people else study.columns.dataset
    source = dataset.source
    facts = [
        (say("File"), UntranslatedText(source.name) if source.name else say("(not from a file)")),
        (say("SHA-256"), UntranslatedText(source.sha256) if source.sha256 else None),
        (say("Contents"), file_description(dataset)),
    ]
    return [
        *data_concern_blocks(analysis.unanswered_data_concerns()),
        *interpretation_blocks(study),
        Table.from_label_value_pairs(say("File"), (say("Item"), say("Value")), facts),
        included_and_excluded_rows_table(study, not analysis.comparisons.has_named_classes, analysis.suppressed_people),
        *(
            [excluded_columns_table(study.preparation_recipe.exclusion_reasons)]
            if study.preparation_recipe.exclusion_reasons
            else []
        ),
        *map(Text, assumptions(study)),
        *(Text(note_message(note)) for note in analysis.data_check().assumption_notes),
        *([Table(say("Mends"), {say("How the table was mended"): made})] if made else []),
    ]


def _repair_plan_in_words(plan: RepairPlan, question: Question) -> TranslatableText:
    if plan.method != RepairMethod.RELABEL:
        return METHOD_NAMES[plan.method]
    extent: list[TranslatableText] = []
    if plan.threshold is not None:
        extent.append(say("threshold {threshold}", threshold=format_setting_value(plan.threshold)))
    if plan.share is not None:
        extent.append(say("share {share}", share=format_setting_value(plan.share)))
    if plan.budget is not None:
        extent.append(say("within a budget of {budget}", budget=format_setting_value(plan.budget)))
    what = say("raises") if question.better else say("relabel, by {score}", score=score_name(plan.score))
    where = [say("inside flagged groups")] if plan.groups_only else []
    return join_with_separator(", ", [what, *(extent or [say("just enough")]), *where])


def _question_table_rows(study: Study) -> Iterator[tuple[TranslatableText, TranslatableText | None]]:
    question, population = study.question, study.population
    if question.shape == TableShape.CHOSEN:
        yield say("Trait"), ColumnHeading(question.sensitive[0])
        yield from (
            (say("Share of {key}", key=UntranslatedText(key)), UntranslatedText(share))
            for key, share in question.population.items()
        )
        yield say("Source"), population_source_sentence(question)
        return
    if question.better and question.scale:
        message = say(
            "{amount}; {side} is better; in {scale}",
            amount=amount_definition(population),
            side=BETTER[question.better],
            scale=SCALES[question.scale],
        )
        yield say("Amount"), message
        factors = (
            say("{name}: {what}", name=in_quotes(unit), what=UntranslatedText(by))
            for unit, by in question.factors.items()
        )
        yield say("Amounts are multiplied by"), join_with_separator("; ", factors)
    else:
        yield say("Favourable outcome"), favourable_outcome_definition(population)
    yield (
        say("Stages"),
        join_with_separator(
            " → ", map(ColumnHeading, population.stage_progress.stage_names if population.stage_progress else ())
        ),
    )
    later = (
        say("{column} (“{stage}”)", column=ColumnHeading(name), stage=ColumnHeading(stage))
        for name, stage in question.known_from.items()
    )
    yield say("Known only from a stage"), join_with_and(later)
    yield say("Outcomes left out"), join_with_and(values_in_quotes(question.leave_out, question.outcome))
    yield say("Blank outcomes"), say("unfavourable") if question.blank_unfavourable else None
    yield say("Protected class"), category_as_column_and_value(population.protected_class)
    yield say("Reference class"), category_as_column_and_value(population.reference_class)
    yield say("Read as unknown"), join_with_and(values_in_quotes(question.unknown))
    yield say("Context"), join_with_and(map(ColumnHeading, question.context or ())) or say("none")
    yield (
        say("Filter"),
        join_with_and(column_with_values_phrase(column, values) for column, values in question.where.items()),
    )
    yield (
        say("True outcome"),
        column_with_values_phrase(question.truth, question.truth_favourable) if question.truth else None,
    )
    columns = {
        say("Count column"): question.count,
        say("Rows belong together by"): population.cluster_column,
        say("Sampling weights"): question.weight,
    }
    yield from ((role, ColumnHeading(name)) for role, name in columns.items() if name)


def _method_table_rows(analysis: Analysis, question: Question) -> Iterator[tuple[TranslatableText, Slot]]:
    settings, request = analysis.settings, analysis.request
    if question.has_individual_outcomes and not question.better:
        omitted = say("left out of the impact ratios") if settings.omit_small else say("included in the impact ratios")
        yield say("Categories under 2%"), omitted
    rules = say_singular_or_plural(
        "support {support}, confidence {confidence}, up to {count} condition",
        "support {support}, confidence {confidence}, up to {count} conditions",
        settings.depth,
        support=format_setting_value(settings.support),
        confidence=format_setting_value(settings.confidence),
    )
    if analysis.report_section_applies(Section.GROUPS):
        yield say("Rules"), rules
    yield say("Accepted chance of any false finding"), join_sentences(format_setting_value(settings.alpha, "%"))
    if analysis.report_section_applies(Section.PEOPLE):
        yield say("Neighbours"), UntranslatedText(str(settings.neighbours))
    if Section.REPAIR in request.sections:
        yield say("Repair"), _repair_plan_in_words(request.plan, question)
    yield say("Seed"), UntranslatedText(str(settings.seed))
    yield say("FairAudit version"), UntranslatedText(VERSION)


def _method_blocks(analysis: Analysis, study: Study) -> list[Block]:
    facts = [*_question_table_rows(study), *_method_table_rows(analysis, study.question)]
    table = Table.from_label_value_pairs(say("Settings"), (say("Setting"), say("Value")), facts)
    methods = {Section.GAPS: GAP_METHOD, Section.GROUPS: GROUPS_METHOD, Section.PEOPLE: SCORES_METHOD}
    return [
        *([Text(METHODS[study.question.shape])] if study.question.shape in METHODS else []),
        *([Text(_RATINGS_METHOD)] if study.question.ratings else []),
        *(method for section, method in methods.items() if analysis.report_section_applies(section)),
        Heading(say("Question and settings")),
        table,
        *filter(None, [bins_table(study)]),
    ]


def _summary_json_entry(study: Study) -> dict[str, Any]:
    dataset = study.columns.dataset
    return {
        "file": {
            "name": dataset.source.name,
            "sha256": dataset.source.sha256,
            "rows": len((dataset.reshaped_from or dataset).table),
        },
        "compared": study.size,
        "left_out": with_notes_as_text(people_left_out_by_reason(study)),
        "excluded": study.preparation_recipe.exclusion_reasons,
        "notes": list(map(str, all_assumption_sentences(study))),
    }


DATA = ReportPart(
    Section.DATA,
    lambda analysis: analysis.study_of_whole_audit,
    _data_blocks,
    _summary_json_entry,
    ignores_user_labels=True,
)
METHOD = ReportPart(Section.METHOD, lambda analysis: analysis.study, _method_blocks, ignores_user_labels=True)
