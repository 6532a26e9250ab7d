"""Doubts about a process: stages that the question does not name, and people who may still be waiting."""

from collections.abc import Iterator

from fairaudit.core.concern import Concern
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.propose.data_checks.checked_column import CheckedColumn
from fairaudit.propose.suggest_outcome import suggest_undecided_values
from fairaudit.propose.suggest_stages import suggest_stages
from fairaudit.study.prepare import Study
from fairaudit.tables import hints


def _unnamed_stage_concerns(study: Study) -> Iterator[Concern]:
    question = study.question
    if question.favourable and (found := suggest_stages(study.columns, question.outcome, question.favourable)):
        options = {"stages": found[1]} | ({"stage_column": found[0]} if found[0] else {})
        yield Concern(None, (NoteTemplate.MAY_BE_STAGES(),), options=options, dismissal={"stages": []})


def concerns_about_stages(study: Study) -> Iterator[Concern]:
    """Yield the data-quality concerns about stages that the question does not name, and about values that may mean
    “still pending”.
    """
    question, progress = study.question, study.population.stage_progress
    if question.stages is None:
        yield from _unnamed_stage_concerns(study)
    for name in dict.fromkeys([*progress.stage_columns, question.outcome]) if progress else ():
        subject = CheckedColumn(study, column := study.columns[name])
        labels = [label for label in suggest_undecided_values(column) if normalise_text(label) not in hints.NO_VALUE]
        left_out = set(map(column.find_value_code, question.leave_out))
        if codes := subject.value_codes_not_confirmed_by_user(
            [code for code in map(column.value_code_or_raise, labels) if code not in left_out]
        ):
            labels = subject.labels(codes)
            yield subject.make_concern(
                NoteTemplate.MAY_BE_UNDECIDED(values=labels),
                codes,
                question.option_with_values_added("leave_out", labels),
            )
