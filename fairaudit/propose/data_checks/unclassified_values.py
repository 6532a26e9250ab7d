"""Checks of the values that neither the user nor a word list has classified: outcomes, traits' values and blanks.

Nothing suggests that these are errors, so no correction is proposed. Each way to treat them is tried, and the user is
asked only if the findings change.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np

from fairaudit.core.arrays import minority_class_count
from fairaudit.core.concern import AnswerOption, Concern
from fairaudit.core.notes import NoteTemplate
from fairaudit.propose.data_checks.checked_column import CheckedColumn
from fairaudit.propose.data_checks.repeated_ids import concerns_about_repeated_ids
from fairaudit.propose.suggest import decision_date_column
from fairaudit.spec.question import AmountScale, Question
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.attributes import SensitiveAttribute
from fairaudit.study.classes import ClassMembership
from fairaudit.study.laws import legal_setting_of
from fairaudit.study.prepare import Study
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import BLANK

_MAX_ASKED_SINGLY, _MOST_UNKNOWN = 6, 4
_MOST_BESIDE_A_REFUSAL = 2  # more values than this are likelier to be the reasons for refusals
_NOTICEABLE_SHARE = (
    0.02  # the share of those with the rarer outcome from which a head count is wrong enough to be asked about
)
_MANY_BLANKS = 0.25  # for each row that has an outcome
_MAX_UNSTATED_SHARE = 0.75  # a value that more of the people have is a category
_CRITICAL_Z = 3  # standard errors
_NOT_KNOWN = "(not known)"  # in place of a value that is right as it is written


def _unclear_outcome_concerns(study: Study) -> Iterator[Concern]:
    """Yield a concern about outcome values that are neither favourable nor clearly refusals, if there are several
    others.
    """
    question = study.question
    subject = CheckedColumn(study, column := study.population.columns[question.outcome])
    favourable = set(map(column.find_value_code, question.favourable))
    largest_first = np.argsort(-subject.head_counts_by_value, kind="stable").tolist()
    others = [code for code in largest_first if subject.head_counts_by_value[code] and code not in favourable]
    refusals = [code for code in others if hints.label_means_refusal(column.label(code))]
    refusals = [code for code in refusals if not hints.may_mean_offer_declined(column.label(code))] or refusals
    unplaced = [code for code in subject.value_codes_not_confirmed_by_user(others) if code not in refusals]
    singly = [[code] for code in unplaced[:_MAX_ASKED_SINGLY]] + [unplaced[_MAX_ASKED_SINGLY:]] * bool(
        unplaced[_MAX_ASKED_SINGLY:]
    )
    for codes in singly if len(others) > 1 else ():
        labels = subject.labels(codes)
        left_out = AnswerOption(NoteTemplate.AS_NO_DECISION(), question.option_with_values_added("leave_out", labels))
        favoured = AnswerOption(NoteTemplate.AS_FAVOURABLE(), question.option_with_values_added("favourable", labels))
        is_noticeable = subject.head_counts_by_value[codes].sum() >= _NOTICEABLE_SHARE * minority_class_count(
            study.outcome.is_favourable, study.sampling_design.people_per_entry
        )
        stands_out = refusals and len(unplaced) <= _MOST_BESIDE_A_REFUSAL and is_noticeable
        reason = NoteTemplate.NO_PLAIN_REFUSAL if stands_out else NoteTemplate.VALUE_UNPLACED
        yield subject.make_concern(reason(values=labels), codes, {}, left_out, favoured)


def _blank_outcome_concerns(study: Study) -> Iterator[Concern]:
    question, population = study.question, study.population
    if len(population.blank_outcome_rows) and not question.user_confirmed_value_is_correct(question.outcome, BLANK):
        subject = CheckedColumn(study, population.columns[question.outcome])
        nothing = subject.option_value_with_correction_added("recode", {BLANK: "0"}) | {
            "scale": AmountScale.UNITS.value
        }
        refused = AnswerOption(NoteTemplate.AS_REFUSED(), {"blank_unfavourable": True})
        reason = (
            NoteTemplate.MANY_BLANKS
            if len(population.blank_outcome_rows) >= _MANY_BLANKS * len(population.decided_rows)
            else NoteTemplate.BLANK_UNPLACED
        )
        yield subject.make_concern(
            reason(), [-1], {}, AnswerOption(NoteTemplate.AS_NOTHING(), nothing) if question.better else refused
        )


def _has_two_categories_and_one_unclear_value(question: Question, present: list[int], known: list[int]) -> bool:
    """Return whether a trait has one clear category besides the protected one, such as men, plus one unclear value such
    as “X”.
    """
    is_one_against_the_rest = len(question.sensitive) == len(question.protected) == 1 and not question.reference
    return is_one_against_the_rest and len(known) == 2 and len(present) == 3


def concerns_about_unclear_categories(study: Study, name: str) -> Iterator[Concern]:
    """Yield a data-quality concern for each value of a trait that is not plainly a category, if there are only a few.

    Among many such values, as in a list of countries, nothing marks any one as doubtful.
    """
    question, classes = study.question, study.population.classes
    subject = CheckedColumn(study, column := study.population.columns[name])
    present = np.flatnonzero(subject.head_counts_by_value).tolist()
    known = [code for code in present if hints.is_trait_value_or_yes_no(column.label(code))]
    if name in question.bins or column.range_texts or len(present) <= 2 or len(present) - len(known) > _MOST_UNKNOWN:
        return
    named = set(map(column.find_value_code, (*question.protected, *question.reference)))
    place = question.sensitive.index(name)
    minor = [
        code
        for code in present
        if subject.head_counts_by_value[code] <= _MAX_UNSTATED_SHARE * subject.head_counts_by_value.sum()
    ]
    for code in subject.value_codes_not_confirmed_by_user([code for code in minor if code not in (*known, *named)]):
        if (side := classes.category({place: code}).side) == ClassMembership.NEITHER:
            continue
        labels = subject.labels([code])
        own = [value for value in question.protected if column.find_value_code(value) is not None]
        ways = [AnswerOption(NoteTemplate.AS_UNKNOWN(), subject.option_value_with_correction_added("missing", labels))]
        if side == ClassMembership.REFERENCE and own:
            ways.append(
                AnswerOption(
                    NoteTemplate.AS_PROTECTED(value=own[0]),
                    subject.option_value_with_correction_added("recode", {labels[0]: own[0]}),
                )
            )
        doubt = subject.make_concern(NoteTemplate.CATEGORY_UNPLACED(values=labels), [code], {}, *ways)
        if (
            side == ClassMembership.REFERENCE
            and own
            and _has_two_categories_and_one_unclear_value(question, present, known)
        ):
            plain = subject.labels([other for other in known if other not in named])
            doubt = replace(
                doubt,
                likelier=AnswerOption(NoteTemplate.TAKEN_AS_NEITHER(column=name, values=labels), {"reference": plain}),
            )
        yield doubt


def _unknown_category_concerns(study: Study, trait: SensitiveAttribute) -> Iterator[Concern]:
    """Yield a data-quality concern if people of unknown category fared unlike the rest, as leaving them out is then not
    neutral.
    """
    population, question, name = study.population, study.question, trait.column.name
    rows, subject = population.decided_rows, CheckedColumn(study, trait.column)
    design, values, unknown = population.sampling_design[rows], population.outcome.values[rows], trait.codes[rows] < 0
    if trait.is_banded or not unknown.any() or question.user_confirmed_value_is_correct(name, _NOT_KNOWN):
        return
    terms = (unknown - design.weighted_mean(unknown)) * (values - design.weighted_mean(values))
    if design.weighted_total(terms) ** 2 > _CRITICAL_Z**2 * design.sandwich_variance(terms):
        labels = subject.labels(np.unique(trait.column.codes[rows[unknown]]).tolist())
        largest = subject.labels(np.argsort(-subject.head_counts_by_value, kind="stable")[:2].tolist())
        blanks = ((other, population.columns[other].codes[rows] < 0) for other in question.context or ())
        context = {"context": [other for other, blank in blanks if not blank[unknown].all()]}  # else it marks them
        recoded = {
            one: subject.option_value_with_correction_added("recode", dict.fromkeys(labels, one)) for one in largest
        }
        ways = (AnswerOption(NoteTemplate.AS_ALL_OF(value=one), recoded[one] | context) for one in largest)
        dismissal = subject.option_value_with_correction_added("as_written", [_NOT_KNOWN])
        reasons = (NoteTemplate.UNKNOWN_FARED_OTHERWISE(),)
        yield Concern(name, reasons, dismissal=dismissal, rows=design.head_count(unknown), answers=tuple(ways))


def _unused_column_concerns(study: Study, has_named_classes: bool) -> Iterator[Concern]:
    """Yield data-quality concerns about columns that are named like sampling weights or dates of birth, but are not
    used as such.
    """
    question, columns = study.question, study.population.columns
    lacks_age = not (question.age_at or any(map(hints.heading_suggests_age, question.sensitive)))
    for name in (
        name
        for name in study.population.candidate_context_columns
        if not question.user_confirmed_value_is_correct(name)
    ):
        others = {"context": [other for other in question.context or () if other != name]}
        if hints.heading_suggests_weight(name) and not (question.weight or question.count):
            way = AnswerOption(NoteTemplate.AS_WEIGHTED(), others | {"weight": name})
            yield CheckedColumn(study, columns[name]).make_concern(NoteTemplate.MAY_BE_WEIGHTS(), [], {}, way)
        elif (
            not has_named_classes
            and lacks_age
            and hints.heading_suggests_birth_or_age_proxy(name)
            and columns[name].kind == ColumnKind.DATE
        ):
            when = decision_date_column(columns, name) or str(date.today())
            ages = {"sensitive": [*question.sensitive, name], "age_at": {name: when}}
            way = AnswerOption(
                NoteTemplate.AS_AGES(when=when),
                others
                | ages
                | question.option_with_values_added("bins", {name: [str(legal_setting_of(question).age)]}),
            )
            yield CheckedColumn(study, columns[name]).make_concern(NoteTemplate.MAY_BE_BIRTHS(), [], {}, way)


def concerns_about_unclassified_values(study: Study, has_named_classes: bool) -> Iterator[Concern]:
    """Yield every data-quality concern about unclassified values.

    With stages the outcome is skipped, as its values are all assigned.
    """
    question = study.question
    if not question.stages:
        # If the outcome is a job, every value is a job title, and none stands for a case that is still open.
        is_a_job = hints.heading_suggests_job(question.outcome)
        yield from _unclear_outcome_concerns(study) if question.favourable and not is_a_job else ()
        yield from _blank_outcome_concerns(study)
    for name in question.sensitive:
        yield from concerns_about_unclear_categories(study, name)
    for trait in study.population.classes.sensitive_attributes:
        yield from _unknown_category_concerns(study, trait)
    yield from _unused_column_concerns(study, has_named_classes)
    yield from concerns_about_repeated_ids(study)
