"""The report's section on the context: each variable's effect on the gap, the concerns, and the gap step by step."""

from collections.abc import Sequence
from functools import partial

from fairaudit.core.concern import Concern
from fairaudit.core.messages import ColumnHeading, TranslatableText, join_sentences, say, say_singular_or_plural
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.gap.context_checks import ContextVariableChecks
from fairaudit.methods.gap.stepwise_adjustment import CovariateAdjustmentStep
from fairaudit.methods.overview import Overview
from fairaudit.report.blocks import Block, Callout, CalloutTone, Chart, Table, Text, footnote
from fairaudit.report.charts import figures
from fairaudit.report.part import ReportPart
from fairaudit.report.tables import Row
from fairaudit.report.text.notes import note_message
from fairaudit.report.text.numbers import IMPERSONAL_FIGURES, NumberFormatter, gap_units
from fairaudit.report.text.phrases import columns_in_quotes
from fairaudit.spec.output_options import Section
from fairaudit.spec.question import ContextVariableJudgement

ANSWERS = {
    ContextVariableJudgement.NONE: say("Not answered"),
    ContextVariableJudgement.ACCEPTED: say("Known beforehand, and a lawful reason"),
    ContextVariableJudgement.DOUBTFUL: say("Doubtful"),
}


def sentences_explaining_concern(concern: Concern, formatter: NumberFormatter = IMPERSONAL_FIGURES) -> TranslatableText:
    """Return the sentences on why a concern is raised.

    For outside readers, pass the `formatter`, so figures can be withheld.
    """
    return join_sentences(*(note_message(reason, formatter) for reason in concern.reasons))


def name_of_column_in_question(concern: Concern) -> TranslatableText:
    """Return the name of the column that a concern is about, or “The table”."""
    return say("The table") if concern.column is None else ColumnHeading(concern.column)


def concern_message(concern: Concern) -> TranslatableText:
    """Return a concern's full text: its column, its reasons, and the question to answer or the rows affected."""
    message = sentences_explaining_concern(concern)
    if concern.column is not None:
        message = say("“{column}”: {note}", column=ColumnHeading(concern.column), note=message)
    if not concern.is_about_data_error:
        return join_sentences(message, say("Was it known before the decision, and is it a lawful reason?"))
    touches = say_singular_or_plural("It touches {count} row.", "It touches {count} rows.", concern.rows)
    return join_sentences(message, touches if concern.rows else None)


def data_concern_blocks(concerns: Sequence[Concern]) -> list[Block]:
    """Return a callout for each unsettled doubt about the data, after an introductory line."""
    callouts = [
        Callout(CalloutTone.CAUTION, name_of_column_in_question(one), [sentences_explaining_concern(one)])
        for one in concerns
    ]
    return [Text(say("These doubts about the data have not been settled.")), *callouts] if callouts else []


def doubted_context_warning(in_doubt: Sequence[str]) -> TranslatableText:
    """Return the warning that a result takes some doubted variables to be fair."""
    return say(
        "This takes {columns} to be fair. That is in doubt, so more may lie hidden: see the Overview.",
        columns=columns_in_quotes(in_doubt),
    )


def adjustment_step_name(step: CovariateAdjustmentStep) -> TranslatableText:
    """Return the label of one step in the sequence of adjusted gaps, which names the context variables that the step
    adds.
    """
    if step.in_doubt or len(step.added) == 1:
        return say("With {column}", column=ColumnHeading(step.added[0]))
    return say("With the context not in doubt") if step.added else say("No context")


def stepwise_adjustment_blocks(overview: Overview) -> list[Block]:
    """Return the chart of the gap as the context variables are added step by step, and a note on how to read it."""
    steps, formatter = overview.ladder, NumberFormatter.for_people_in(overview.gap)
    not_raw = say("With no context it is not quite the raw gap, in which the highest amounts weigh more.")
    note = join_sentences(
        say("Each step keeps the context of those above it."),
        not_raw if overview.gap.measure.is_relative else None,
        say("Hollow dots are approximate, by least squares.") if any(step.approximate for step in steps) else None,
        say("A step without a dot cannot be tested.") if any(step.gap.obstacle for step in steps) else None,
    )
    draw = partial(figures.stepwise_adjustment_chart, steps, list(map(adjustment_step_name, steps)))
    return [
        Chart.hidden_or_shown_as_a_whole(draw, formatter, say("The gap as the context is added, step by step")),
        footnote(formatter.mark_as_privacy_sensitive(note)),
    ]


def stepwise_adjustment_table(overview: Overview) -> Table:
    """Return the table of the gap and its interval as the context variables are added step by step."""
    formatter, standard_error = NumberFormatter.for_people_in(overview.gap), overview.raw_standard_error
    steps = (
        (adjustment_step_name(one), formatter.gap_interval(one.gap.estimate, one.gap.low, one.gap.high, standard_error))
        for one in overview.ladder
    )
    return Table.from_label_value_pairs(say("Ladder"), (say("Step"), say("Gap")), steps)


def _auditors_answer_text(analysis: Analysis, name: str, has_concern: bool) -> TranslatableText | None:
    answer = analysis.study.question.answer_for_variable(name)
    if name not in (analysis.request.question.context or ()) and answer == ContextVariableJudgement.ACCEPTED:
        return say("Not asked: another trait")
    return ANSWERS[answer] if answer != ContextVariableJudgement.NONE or has_concern else None


def context_variable_review_blocks(analysis: Analysis, scrutiny: ContextVariableChecks) -> list[Block]:
    """Return the display blocks on the context variables: how each moves the gap, any concern, and the auditor's
    judgement.
    """
    study, overview = analysis.study, analysis.overview()
    if not study.context:
        return [Text(say("No context was taken into account."))]
    formatter = NumberFormatter.for_people_in(study)
    concerns = {concern.column: sentences_explaining_concern(concern, formatter) for concern in scrutiny.concerns}
    rows: list[Row] = [
        {
            say("Variable"): formatter.mark_as_privacy_sensitive(ColumnHeading(one.name)),
            say("Leaving it out moves the gap by"): formatter.gap(one.shift, overview.raw_standard_error),
            say("Concern"): concerns.get(one.name),
            say("The auditor's answer"): _auditors_answer_text(analysis, one.name, one.name in concerns),
        }
        for one in scrutiny.covariates
    ]
    note = formatter.mark_as_privacy_sensitive(
        say("Moves are in {units}, by least squares.", units=gap_units(formatter.measure))
    )
    return [
        *stepwise_adjustment_blocks(overview),
        stepwise_adjustment_table(overview),
        Table.from_rows(say("Context"), rows),
        footnote(note),
    ]


CONTEXT = ReportPart(
    Section.CONTEXT, lambda analysis: analysis.method_results.context_variable_checks(), context_variable_review_blocks
)
