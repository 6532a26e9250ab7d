"""Doubts about an amount: people who have none, and hours that it was not scaled by."""

from collections.abc import Iterator

import numpy as np

from fairaudit.core.concern import Concern
from fairaudit.core.limits import MOST_SEARCHED_COLUMNS
from fairaudit.core.notes import NoteTemplate
from fairaudit.propose.data_checks.checked_column import CheckedColumn
from fairaudit.spec.question import ALL, AmountScale
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.amounts import value_meaning_full_time
from fairaudit.study.outcome import AmountOutcome
from fairaudit.study.prepare import Study
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.numbers import number_text

_LEFT_OUT = "(left out)"  # in place of a value that is right as it is written


def _missing_amount_concerns(study: Study) -> Iterator[Concern]:
    question = study.question
    for why, people in study.population.left_out_by_reason.items():
        if why.code in (NoteTemplate.NOT_A_NUMBER, NoteTemplate.NO_HOURS, NoteTemplate.NOT_POSITIVE):
            name, positive = dict(why.values)["column"], why.code == NoteTemplate.NOT_POSITIVE
            if not question.user_confirmed_value_is_correct(name, _LEFT_OUT):
                yield Concern(
                    name,
                    (NoteTemplate.NO_PERCENT() if positive else NoteTemplate.WITHOUT_AMOUNT(why=why),),
                    options={"scale": AmountScale.UNITS.value} if positive else {},
                    dismissal=question.option_with_values_added("as_written", {name: [_LEFT_OUT]}),
                    rows=people,
                )


def _implausible_hours_concerns(study: Study, name: str) -> Iterator[Concern]:
    """Yield a data-quality concern about hours that are far above or below full time, as when 0.8 and 80 are in one
    column.
    """
    subject = CheckedColumn(study, column := study.population.columns[name])
    held, full = np.flatnonzero(subject.head_counts_by_value[: len(column.numbers)]), value_meaning_full_time(column)
    hours = column.numbers[held]
    if not (
        codes := subject.value_codes_not_confirmed_by_user(held[(hours > 3 * full) | (hours < full / 30)].tolist())
    ):
        return
    options, large = subject.option_value_with_correction_added("missing", subject.labels(codes)), hours > 1.5
    if large.any() and not large.all() and hours[large].min() >= 5 and hours[-1] <= 150:
        full_time_hours = 100 if hours[-1] > 60 else hours[large][subject.head_counts_by_value[held][large].argmax()]
        options = subject.option_value_with_correction_added("rescale", {"2": number_text(full_time_hours)})
    yield subject.make_concern(
        NoteTemplate.ODD_HOURS(full=column.format_number(full), values=subject.labels(codes)), codes, options
    )


def _count_part_timers(study: Study, outcome: AmountOutcome, column: Column) -> int:
    """Return how many people work other than full time, if a column looks like hours and the amount is proportional."""
    hours, amounts = column.values()[study.rows], outcome.amounts
    known = (hours > 0) & (amounts > 0)
    if known.mean() < 0.8:
        return 0
    levels, sizes = np.unique(hours := hours[known], return_counts=True)
    full, named = levels[sizes.argmax()], hints.heading_suggests_hours(column.name)
    shaped = full == levels[-1] and (full in (1, 100) or 35 <= full <= 45) and sizes.max() >= 0.4 * len(hours)
    if len(levels) < 2 or not (named or shaped):
        return 0
    slope = np.polyfit(np.log(hours), np.log(amounts[known]), 1)[0]
    return int(np.count_nonzero(hours != full)) if 0.6 <= slope <= (np.inf if named else 1.4) else 0


def concerns_about_amounts(study: Study) -> Iterator[Concern]:
    """Yield the data-quality concerns about an amount: people who have none, odd hours, and hours that it may need
    scaling by.
    """
    question, population, outcome = study.question, study.population, study.outcome
    if not isinstance(outcome, AmountOutcome):
        return
    yield from _missing_amount_concerns(study)
    if question.per is not None:
        yield from _implausible_hours_concerns(study, question.per)
    may_lack_hours = question.per is None and outcome.measure.higher_is_better_sign > 0
    for name in population.candidate_context_columns[:MOST_SEARCHED_COLUMNS] if may_lack_hours else ():
        column = population.columns[name]
        if (
            column.kind == ColumnKind.NUMBER
            and not question.user_confirmed_value_is_correct(name)
            and (rows := _count_part_timers(study, outcome, column))
        ):
            context = [other for other in question.context or () if other != name]
            yield Concern(
                name,
                (NoteTemplate.MAY_BE_HOURS(outcome=question.outcome),),
                options={"per": name} | ({"context": context} if name in (question.context or ()) else {}),
                dismissal=question.option_with_values_added("as_written", {name: [ALL]}),
                rows=rows,
            )
