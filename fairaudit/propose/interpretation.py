"""How the table was interpreted: what each outcome value and trait value counts as, and how many rows have it."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from fairaudit.core.published_cells import NOBODY, About
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.propose.data_checks.repeated_ids import repeating_id_column
from fairaudit.spec.question import Question, RepeatedIdMeaning
from fairaudit.spec.shape import TableShape
from fairaudit.study.prepare import Study
from fairaudit.study.repeated_ids import representative_rows
from fairaudit.tables.meaning.column import BLANK, Column

_MOST_VALUES = 12  # of a column: the rest follow the defaults, and “Mend values” reaches them


class Interpretation(StrEnum):
    """What a value counts as in the audit, such as a favourable outcome or an unknown category."""

    FAVOURABLE = "favourable"
    UNFAVOURABLE = "unfavourable"
    UNDECIDED = "not decided"
    CATEGORY = "a category"
    UNKNOWN = "not known"
    NOTHING = "nothing"
    SEPARATE = "separate rows"
    LATEST = "the latest row"
    SUM = "added up"


_PER_PERSON = {
    RepeatedIdMeaning.SEPARATE: Interpretation.SEPARATE,
    RepeatedIdMeaning.LATEST: Interpretation.LATEST,
    RepeatedIdMeaning.SUM: Interpretation.SUM,
}


@dataclass(frozen=True)
class InterpretedValue:
    """How one value of a column is interpreted, how many rows have it, and the options that would interpret it
    otherwise.
    """

    column: str
    value: str | None  # None for the IDs that repeat
    row_count: int
    interpretation: Interpretation
    options_by_interpretation: dict[Interpretation, dict[str, Any]]
    about: About = NOBODY  # for an outcome's value: all who have an outcome, since its rows are a sum over them


def _commonest_values(study: Study, column: Column) -> Iterator[tuple[int, str, int]]:
    population = study.population
    counts = population.people_per_row
    if study.question.per_person:
        counts = counts * (representative_rows(population.columns, study.question) == np.arange(len(counts)))
    sizes = np.bincount(column.codes + 1, counts).astype(int)
    largest = np.argsort(-sizes, kind="stable")[:_MOST_VALUES].tolist()
    return ((code - 1, column.label(code - 1), int(sizes[code])) for code in largest if sizes[code])


def _list_without_value(column: Column, values: tuple[str, ...], code: int) -> list[str]:
    return [value for value in values if column.find_value_code(value) != code]


def _interpreted_outcome_values(study: Study, question: Question) -> Iterator[InterpretedValue]:
    column = study.population.columns[name := question.outcome]
    favourable, undecided = (
        set(map(column.find_value_code, values)) for values in (question.favourable, question.leave_out)
    )
    everyone = (
        study.population.people_index.record_rows_behind_statistic(
            study.population.decided_rows, study.outcome_key_for_disclosure_control
        ),
    )
    for code, label, rows in _commonest_values(study, column) if question.favourable else ():
        yes = _list_without_value(column, question.favourable, code)
        apart = _list_without_value(column, question.leave_out, code)
        moves: dict[Interpretation, dict[str, Any]] = {
            Interpretation.FAVOURABLE: {"favourable": [*yes, label], "leave_out": apart},
            Interpretation.UNFAVOURABLE: {"favourable": yes, "leave_out": apart}
            | question.option_with_values_added("as_written", {name: [label]}),
            Interpretation.UNDECIDED: {"favourable": yes, "leave_out": [*apart, label]},
        }
        place = (
            Interpretation.FAVOURABLE
            if code in favourable
            else Interpretation.UNDECIDED
            if code in undecided
            else Interpretation.UNFAVOURABLE
        )
        if code >= 0:
            about = NOBODY if place == Interpretation.UNDECIDED else everyone
            yield InterpretedValue(name, label, rows, place, moves if yes else {Interpretation.FAVOURABLE: {}}, about)


def _interpreted_blank_outcomes(study: Study, question: Question) -> Iterator[InterpretedValue]:
    name, columns = question.outcome, study.population.columns
    if not (rows := int(study.population.people_per_row @ (columns.as_written(name).codes < 0))):
        return
    settled, renamed = question.option_with_values_added("as_written", {name: [BLANK]}), question.recode.get(name, {})
    if question.better is None:
        moves = {
            Interpretation.UNDECIDED: {"blank_unfavourable": False} | settled,
            Interpretation.UNFAVOURABLE: {"blank_unfavourable": True},
        }
        yield InterpretedValue(
            name,
            BLANK,
            rows,
            Interpretation.UNFAVOURABLE if question.blank_unfavourable else Interpretation.UNDECIDED,
            moves,
        )
        return
    others = question.recode | {name: {old: new for old, new in renamed.items() if old != BLANK}}
    nothing = question.option_with_values_added("recode", {name: {BLANK: "0"}}) | {"scale": "units"}
    moves = {Interpretation.UNKNOWN: {"recode": others} | settled, Interpretation.NOTHING: nothing}
    yield InterpretedValue(
        name, BLANK, rows, Interpretation.NOTHING if BLANK in renamed else Interpretation.UNKNOWN, moves
    )


def _interpreted_trait_values(study: Study, question: Question) -> Iterator[InterpretedValue]:
    for trait in study.population.classes.sensitive_attributes:
        column, name = trait.column, trait.column.name
        for code, label, rows in _commonest_values(study, column):
            is_unknown = trait.codes[np.argmax(column.codes == code)] < 0
            known = {"unknown": [value for value in question.unknown if normalise_text(value) != normalise_text(label)]}
            moves = {
                Interpretation.CATEGORY: known | question.option_with_values_added("as_written", {name: [label]}),
                Interpretation.UNKNOWN: question.option_with_values_added("unknown", [label]),
            }
            if is_unknown or not trait.is_banded:
                place = Interpretation.UNKNOWN if is_unknown else Interpretation.CATEGORY
                yield InterpretedValue(name, label, rows, place, {place: {}} if code < 0 or trait.is_banded else moves)


def _interpreted_repeated_ids(study: Study, question: Question) -> Iterator[InterpretedValue]:
    if name := next(iter(question.per_person), None) or repeating_id_column(study):
        sizes = study.population.columns[name].value_counts
        hows = (how for how in RepeatedIdMeaning if question.better or how != RepeatedIdMeaning.SUM)
        moves = {_PER_PERSON[how]: {"per_person": {name: how.value}} for how in hows}
        place = _PER_PERSON[question.per_person.get(name, RepeatedIdMeaning.SEPARATE)]
        yield InterpretedValue(name, None, int(sizes[sizes > 1].sum()), place, moves)


def interpreted_values(study: Study) -> list[InterpretedValue]:
    """Return how each value of the outcome and the traits is interpreted, and how repeated IDs are.

    The outcome's values are left out if there are stages, which have a form of their own.
    """
    question = study.question
    parts = (
        (_interpreted_trait_values, _interpreted_repeated_ids)
        if question.stages or question.shape == TableShape.CHOSEN
        else (
            _interpreted_outcome_values,
            _interpreted_blank_outcomes,
            _interpreted_trait_values,
            _interpreted_repeated_ids,
        )
    )
    return [item for part in parts for item in part(study, question)]
