"""Handle several rows with one ID: choose the row that represents the person, or add the rows up."""

import numpy as np

from fairaudit.core.arrays import Floats, Ints
from fairaudit.spec.question import Question, RepeatedIdMeaning
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.sampling import cluster_codes
from fairaudit.tables import hints
from fairaudit.tables.meaning.columns import Columns


def _recency_key(columns: Columns, person: Ints) -> Floats:
    """Return each row's date in the last date column on which one person's rows differ, or zeros if there is none."""
    for name in reversed(columns.searched):
        if columns[name].kind == ColumnKind.DATE and not (
            columns[name].parsing_ambiguity_message or hints.heading_suggests_birth_or_age_proxy(name)
        ):
            days, latest = np.nan_to_num(columns[name].values()), np.zeros(person.max() + 1)
            latest[person] = days
            if np.any(latest[person] != days):
                return days
    return np.zeros(len(person))


def representative_rows(columns: Columns, question: Question) -> Ints:
    """Return, for each row, the one row that stands for all the rows with the same person's ID.

    That is the person's latest row or, if their amounts are added up, the row with the largest amount. Of tied rows,
    the last in the file is taken.
    """
    rows = np.arange(len(columns.table))
    for name, how in question.per_person.items():
        if how != RepeatedIdMeaning.SEPARATE:
            person = cluster_codes(columns.usable_column_or_raise(name))
            is_sum = how == RepeatedIdMeaning.SUM
            first = np.nan_to_num(columns[question.outcome].values()) if is_sum else _recency_key(columns, person)
            order, last = np.argsort(first, kind="stable"), np.zeros(person.max() + 1, np.int64)
            last[person[order]] = order
            rows = last[person]
    return rows


def summed_by_person(columns: Columns, question: Question, values: Floats) -> Floats:
    """Return the values summed by person, if a person's rows are parts of one amount. A blank part adds nothing."""
    if RepeatedIdMeaning.SUM not in question.per_person.values():
        return values
    rows = representative_rows(columns, question)
    known = np.bincount(rows, np.isfinite(values), len(rows)) > 0
    return np.asarray(np.where(known, np.bincount(rows, np.nan_to_num(values), len(rows)), np.nan)[rows])
