"""The doubt about several rows with one ID: separate decisions, entries made twice, or parts of one amount."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from fairaudit.core.concern import AnswerOption, Concern
from fairaudit.core.notes import NoteTemplate
from fairaudit.methods.process.periods import suggest_period
from fairaudit.spec.question import RepeatedIdMeaning
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.context_screening import is_identifier
from fairaudit.study.prepare import Study
from fairaudit.study.sampling import cluster_codes
from fairaudit.study.score_driven_decisions import outcome_is_a_score
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column

_MOST_SEARCHED = 60  # columns
_FEWEST_REPEATS = 5  # in a column that may be something else
_MAX_MEAN_ROWS_PER_ID = 4  # decisions of one ID, on average: more are no slip
_MIN_SAME_CLASS_SHARE = 0.95  # the share of an ID's further rows that must be of its first row's class
_MAX_REPEATED_ID_SHARE = 2 / 3  # of the IDs. Where more have several rows, the table follows people over time


def _is_obviously_an_id_column(column: Column) -> bool:
    """Return whether a column is named like an ID or holds codes such as “P1042”. Names and incomes can be shared."""
    are_codes = not column.is_ordered and all(
        re.fullmatch(r"\S*\d\S*", word) for word in column.text_values[:_MOST_SEARCHED]
    )
    return hints.heading_suggests_id(column.name) or are_codes


def repeating_id_column(study: Study) -> str | None:
    """Return the column of person IDs, or a column whose values are mostly unique and repeat only within a class."""
    population = study.population
    if not study.question.has_individual_outcomes:
        return None
    if population.person_column or population.stage_progress or study.question.count:
        return None if population.stage_progress else population.person_column
    for name in population.candidate_context_columns[:_MOST_SEARCHED]:
        column = population.columns[name]
        if name not in (study.question.context or ()) and is_identifier(column, population.compared_rows):
            codes, cells = (
                pd.Series(part[population.compared_rows])
                for part in (column.codes, population.classes.value_combination_of_row)
            )
            again = codes.duplicated() & (codes >= 0)
            is_enough = again.sum() >= (1 if _is_obviously_an_id_column(column) else _FEWEST_REPEATS)
            if is_enough and (cells == cells.groupby(codes).transform("first"))[again].mean() >= _MIN_SAME_CLASS_SHARE:
                return name
    return None


def _differing_columns(study: Study, name: str) -> list[str]:
    """Return the columns, other than row numbers, in which some rows with the same ID differ."""
    columns, rows = study.population.columns, study.population.compared_rows
    _, first, person = np.unique(cluster_codes(columns[name])[rows], return_index=True, return_inverse=True)
    further = first[person] != np.arange(len(rows))
    later, earlier = rows[further], rows[first[person[further]]]
    differing = (
        other
        for other in columns.searched
        if np.any(columns[other].stored_codes[later] != columns[other].stored_codes[earlier])
    )
    return [other for other in differing if not hints.heading_suggests_row_number(other)]


def _likely_meaning_of_repeats(
    study: Study, name: str, further: int, ways: dict[RepeatedIdMeaning, AnswerOption]
) -> AnswerOption | None:
    """Return what repeated IDs most likely mean: parts of one person's amount, or the same record entered twice.

    Return None if the rows differ in anything else, as they are then separate cases.
    """
    columns, outcome = study.population.columns, study.question.outcome
    if not _is_obviously_an_id_column(columns[name]) or further > _MAX_REPEATED_ID_SHARE * (
        len(study.population.compared_rows) - further
    ):
        return None
    if not (differing := _differing_columns(study, name)) and study.question.drop_repeats is False:
        return None  # the user has said that identical rows are different decisions
    if RepeatedIdMeaning.SUM in ways and differing == [outcome]:
        return AnswerOption(NoteTemplate.TAKEN_AS_PARTS(column=name, rows=further), ways[RepeatedIdMeaning.SUM].options)
    if RepeatedIdMeaning.SUM not in ways and all(columns[other].kind == ColumnKind.DATE for other in differing):
        return AnswerOption(
            NoteTemplate.TAKEN_AS_ENTERED_TWICE(column=name, rows=further), ways[RepeatedIdMeaning.LATEST].options
        )
    return None


def concerns_about_repeated_ids(study: Study) -> Iterator[Concern]:
    """Yield a data-quality concern if several rows share an ID. A payroll with one row per person and period raises
    none.
    """
    question, columns = study.question, study.population.columns
    if question.per_person or (name := repeating_id_column(study)) is None:
        return
    period = suggest_period(study)
    rows = pd.DataFrame(
        {part: columns[part].codes[study.population.compared_rows] for part in filter(None, [name, period])}
    )
    is_payroll = period and rows.duplicated().mean() < 0.01
    is_money = question.better and not outcome_is_a_score(columns, question)
    if is_payroll if is_money else len(rows) > _MAX_MEAN_ROWS_PER_ID * rows[name].nunique():
        return
    answer_codes = {RepeatedIdMeaning.SUM: NoteTemplate.AS_SUM} if is_money else {}
    answer_codes[RepeatedIdMeaning.LATEST] = NoteTemplate.AS_LATEST
    ways = {how: AnswerOption(what(), {"per_person": {name: how.value}}) for how, what in answer_codes.items()}
    further = int((rows[name].duplicated() & (rows[name] >= 0)).sum())
    yield Concern(
        name,
        (NoteTemplate.IDS_REPEAT(),),
        dismissal={"per_person": {name: RepeatedIdMeaning.SEPARATE.value}},
        rows=further,
        answers=tuple(ways.values()),
        likelier=_likely_meaning_of_repeats(study, name, further, ways),
    )
