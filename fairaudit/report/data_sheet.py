"""One page for whoever will train on a repaired table. It goes with that table, so it withholds nothing."""

from collections.abc import Iterator

from fairaudit.core.messages import (
    TranslatableText,
    UntranslatedText,
    column_value_as_message_part,
    in_quotes,
    join_with_and,
    say,
    say_singular_or_plural,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.repair.result import Repaired
from fairaudit.report.blocks import Chapter, Document, Heading, Text, with_user_labels
from fairaudit.report.contents import date_and_version
from fairaudit.report.csv_lists import REASON_COLUMNS
from fairaudit.report.parts.audit_record import file_description
from fairaudit.report.parts.repair import repair_opening_blocks, repair_review_for_report
from fairaudit.report.render.pdf import render_pdf
from fairaudit.report.text.claims import comparability_sentence
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.phrases import METHOD_USES, row_count
from fairaudit.spec.repair_plan import RepairMethod

DATA_SHEET = "data-sheet.pdf"
_MOST_REASONS = 6
_ADVICE = (
    say(
        "Judge a model on new people, and audit its decisions again. "
        "Agreement with the old decisions rewards their bias."
    ),
    say(
        "Only what was found is repaired. A harm that the context hides, or that was too small to show, is still there."
    ),
)


def _findings_repaired_sentence(repaired: Repaired) -> TranslatableText | None:
    counts = next((repaired.changes[name].value_counts() for name in REASON_COLUMNS if name in repaired.changes), None)
    if counts is None or counts.empty:
        return None
    labels = {label: column_value_as_message_part(label) for label in repaired.finding_labels}
    some = (
        say("{what} ({count})", what=labels[label], count=row_count(rows))
        for label, rows in counts[:_MOST_REASONS].items()
    )
    return say(
        "The changes answer these findings: {findings}. The list of changes has each row.", findings=join_with_and(some)
    )


def _training_advice_sentences(repaired: Repaired) -> Iterator[TranslatableText]:
    """Yield sentences that say which columns and rows of the repaired table to train on."""
    question, method = repaired.question, repaired.plan.method
    if method == RepairMethod.REWEIGH:
        yield say(
            "Train with the weights in “{column}”. Without them, nothing is repaired.",
            column=UntranslatedText(repaired.changes["column"].iloc[0]),
        )
    elif method != RepairMethod.RELABEL:
        yield say("Train on the whole table as it is.")
    else:
        columns = [in_quotes(UntranslatedText(name)) for name in (question.outcome, *question.plus)]
        yield say_singular_or_plural(
            "The repaired outcome is in {columns}: train on that.",
            "The repaired outcome is the sum of {columns}: train on that.",
            len(columns),
            columns=join_with_and(columns),
        )
    if period := repaired.cost_details and repaired.cost_details.period:
        yield say("Use the rows of {period} alone: earlier periods keep their gaps.", period=period)


def _table_purpose_sentence(repaired: Repaired) -> TranslatableText:
    if not len(repaired.changes):
        return say("Nothing was changed: this is the source's own table.")
    if repaired.cost_details:
        return say("This table has the planned changes in it. It is no record of what people really got.")
    if repaired.plan.method != RepairMethod.RELABEL:
        return say("This table is for training. No outcome in it was changed, and it amends no real decision.")
    return say(
        "This table is for training. Its repaired outcomes are no record of what was decided, and amend no real "
        "decision."
    )


def data_sheet_document(analysis: Analysis) -> Document:
    """Return the data sheet of the repaired table: what was changed, how, and how to use the table."""
    repaired = analysis.repair()
    dataset = analysis.table_columns.dataset
    names = DisplayNames(analysis.study_of_whole_audit)
    source, is_changed = dataset.source, len(repaired.changes) > 0
    facts = [
        say(
            "The source is {name}, with {form}.",
            name=UntranslatedText(source.name) if source.name else say("a table"),
            form=file_description(dataset),
        ),
        METHOD_USES[repaired.plan.method] if is_changed and repaired.question.better is None else None,
        _findings_repaired_sentence(repaired),
        comparability_sentence(names),
    ]
    use = [_table_purpose_sentence(repaired), *(_training_advice_sentences(repaired) if is_changed else ()), *_ADVICE]
    blocks = repair_opening_blocks(analysis, repair_review_for_report(analysis))
    blocks += [Heading(say("How it was made")), *map(Text, filter(None, facts))]
    blocks += [Heading(say("Before you use it")), *map(Text, use)]
    digest = [say("SHA-256 of the source: {digest}", digest=UntranslatedText(source.sha256))] if source.sha256 else []
    chapter = Chapter(say("What was changed"), with_user_labels(names.study, blocks))
    return Document(
        say("Data sheet of a repaired table"), [*date_and_version(), *digest], [chapter], has_cover_page=True
    )


def data_sheet_pdf(analysis: Analysis) -> bytes:
    """Return the data sheet of the repaired table as a PDF."""
    return render_pdf(data_sheet_document(analysis), analysis.request.output_options.paper).content
