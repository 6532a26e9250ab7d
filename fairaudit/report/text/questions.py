"""An open question about the data, and the gap under each of its answers."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fairaudit.core.concern import AnswerOption, Concern
from fairaudit.core.messages import TranslatableText, join_sentences, join_with_and, say
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.published_cells import placeholder_rows_for_head_counts
from fairaudit.report.blocks import Callout, CalloutTone
from fairaudit.report.text.claims import as_sentence
from fairaudit.report.text.corrections import proposed_corrections_text
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.notes import MessageWithRedactedVersion, note_message, redacted
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.spec.question import AmountScale
from fairaudit.study.prepare import Study


def answer_sentence(study: Study, concern: Concern, answer: AnswerOption) -> TranslatableText:
    """Return a sentence on one way to treat a possible data error, with the gap that would result.

    The gaps under two answers differ only through the doubtful rows, so the privacy check treats each as a statistic
    about those rows.
    """
    is_mend, names = answer.description == NoteTemplate.MENDED(), DisplayNames(study)
    if is_mend:  # a mend quotes values
        what: TranslatableText = MessageWithRedactedVersion(
            proposed_corrections_text(answer.options, study.question.values()),
            as_sentence(note_message(NoteTemplate.IF_MENDED())),
        )
    else:
        what = as_sentence(note_message(answer.description))
    if math.isnan(answer.gap):
        is_lost = any(not math.isnan(other.gap) for other in concern.answers)
        return join_sentences(what, say("Then this gap falls away.") if is_lost else None)
    formatter = NumberFormatter.for_people_in(study, *placeholder_rows_for_head_counts(concern.rows))
    if "scale" in answer.options:
        formatter = formatter.with_outcome_scale(replace(formatter.measure, scale=AmountScale(answer.options["scale"])))
    trait, category, _, unit = concern.comparison
    whose = names.describe_people({trait: category}) if trait else names.protected
    if trait and answer.category not in ("", category):
        whose = say("all who then count as “{category}”", category=answer.category)
    if unit:
        whose = say("{people} in {place}", people=whose, place=names.department_name(unit))
    return join_sentences(
        what, say("That gives a gap of about {gap} for {who}.", gap=formatter.gap_with_unit(answer.gap), who=whose)
    )


def provisional_callout(names: DisplayNames, questions: Sequence[Concern]) -> Callout:
    """Return the warning that the data may have errors, with the gap under each answer to the most important one."""
    doubts = [one for one in questions if one.is_about_data_error]
    columns = dict.fromkeys(one.column for one in doubts)
    what = join_with_and(say("the rows") if name is None else names.column_name(name) for name in columns)
    first = doubts[0]
    lines = [
        say("The figures turn on how {columns} should be read, and may change.", columns=what),
        note_message(first.reasons[0]),
    ]
    lines += [answer_sentence(names.study, first, way) for way in first.answers if len(first.answers) > 1]
    return Callout(
        CalloutTone.CAUTION, say("Provisional: a question about the data is open"), list(map(redacted, lines))
    )
