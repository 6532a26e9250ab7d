"""How the table was interpreted: what each value of the outcome and of each trait counts as, and how many rows have it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from fairaudit.core.cell import NOBODY, About
from fairaudit.core.folding import fold
from fairaudit.propose.doubts.repeated_ids import repeating_id
from fairaudit.spec.question import PerPerson, Question
from fairaudit.spec.shape import Shape
from fairaudit.study.persons import representative_rows
from fairaudit.study.prepare import Study
from fairaudit.tables.meaning.column import BLANK, Column

_MOST_VALUES = 12  # of a column: the rest follow the defaults, and “Mend values” reaches them


class Place(StrEnum):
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


_PER_PERSON = {PerPerson.SEPARATE: Place.SEPARATE, PerPerson.LATEST: Place.LATEST, PerPerson.SUM: Place.SUM}


@dataclass(frozen=True)
class Item:
    """The rows that have one value in one column, what they count as, and the options that would make them count
    otherwise.
    """

    column: str
    value: str | None  # None for the IDs that repeat
    rows: int
    place: Place
    moves: dict[Place, dict[str, Any]]
    about: About = NOBODY  # for an outcome's value: all who have an outcome, since its rows are a sum over them


def _values(study: Study, column: Column) -> Iterator[tuple[int, str, int]]:
    population = study.population
    counts = population.counts
    if study.question.per_person:
        counts = counts * (representative_rows(population.columns, study.question) == np.arange(len(counts)))
    sizes = np.bincount(column.codes + 1, counts).astype(int)
    largest = np.argsort(-sizes, kind="stable")[:_MOST_VALUES].tolist()
    return ((code - 1, column.label(code - 1), int(sizes[code])) for code in largest if sizes[code])


def _but(column: Column, values: tuple[str, ...], code: int) -> list[str]:
    return [value for value in values if column.find(value) != code]


def _outcome(study: Study, question: Question) -> Iterator[Item]:
    column = study.population.columns[name := question.outcome]
    favourable, undecided = (set(map(column.find, values)) for values in (question.favourable, question.leave_out))
    everyone = (study.population.census.cell(study.population.decided, study.quantity),)
    for code, label, rows in _values(study, column) if question.favourable else ():
        yes, apart = _but(column, question.favourable, code), _but(column, question.leave_out, code)
        moves: dict[Place, dict[str, Any]] = {
            Place.FAVOURABLE: {"favourable": [*yes, label], "leave_out": apart},
            Place.UNFAVOURABLE: {"favourable": yes, "leave_out": apart}
            | question.adding("as_written", {name: [label]}),
            Place.UNDECIDED: {"favourable": yes, "leave_out": [*apart, label]},
        }
        place = Place.FAVOURABLE if code in favourable else Place.UNDECIDED if code in undecided else Place.UNFAVOURABLE
        if code >= 0:
            about = NOBODY if place == Place.UNDECIDED else everyone
            yield Item(name, label, rows, place, moves if yes else {Place.FAVOURABLE: {}}, about)


def _blanks(study: Study, question: Question) -> Iterator[Item]:
    name, columns = question.outcome, study.population.columns
    if not (rows := int(study.population.counts @ (columns.written(name).codes < 0))):
        return
    settled, renamed = question.adding("as_written", {name: [BLANK]}), question.recode.get(name, {})
    if question.better is None:
        moves = {
            Place.UNDECIDED: {"blank_unfavourable": False} | settled,
            Place.UNFAVOURABLE: {"blank_unfavourable": True},
        }
        yield Item(name, BLANK, rows, Place.UNFAVOURABLE if question.blank_unfavourable else Place.UNDECIDED, moves)
        return
    others = question.recode | {name: {old: new for old, new in renamed.items() if old != BLANK}}
    nothing = question.adding("recode", {name: {BLANK: "0"}}) | {"scale": "units"}
    moves = {Place.UNKNOWN: {"recode": others} | settled, Place.NOTHING: nothing}
    yield Item(name, BLANK, rows, Place.NOTHING if BLANK in renamed else Place.UNKNOWN, moves)


def _traits(study: Study, question: Question) -> Iterator[Item]:
    for trait in study.population.classes.attributes:
        column, name = trait.column, trait.column.name
        for code, label, rows in _values(study, column):
            is_unknown = trait.codes[np.argmax(column.codes == code)] < 0
            known = {"unknown": [value for value in question.unknown if fold(value) != fold(label)]}
            moves = {
                Place.CATEGORY: known | question.adding("as_written", {name: [label]}),
                Place.UNKNOWN: question.adding("unknown", [label]),
            }
            if is_unknown or not trait.banded:
                place = Place.UNKNOWN if is_unknown else Place.CATEGORY
                yield Item(name, label, rows, place, {place: {}} if code < 0 or trait.banded else moves)


def _persons(study: Study, question: Question) -> Iterator[Item]:
    if name := next(iter(question.per_person), None) or repeating_id(study):
        sizes = study.population.columns[name].counts
        hows = (how for how in PerPerson if question.better or how != PerPerson.SUM)
        moves = {_PER_PERSON[how]: {"per_person": {name: how.value}} for how in hows}
        place = _PER_PERSON[question.per_person.get(name, PerPerson.SEPARATE)]
        yield Item(name, None, int(sizes[sizes > 1].sum()), place, moves)


def account(study: Study) -> list[Item]:
    """Return how each value of the outcome and the traits is interpreted, and how repeated IDs are.

    The outcome's values are left out if there are stages, which have a form of their own.
    """
    question = study.question
    parts = (
        (_traits, _persons)
        if question.stages or question.shape == Shape.CHOSEN
        else (_outcome, _blanks, _traits, _persons)
    )
    return [item for part in parts for item in part(study, question)]
