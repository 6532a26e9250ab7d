"""Write the chosen people's favourable outcome into a copy of the table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Ints
from fairaudit.core.errors import InputError
from fairaudit.core.messages import quoted_list, say
from fairaudit.core.notes import NoteTemplate
from fairaudit.methods.people.scores import WORSE_SIGN
from fairaudit.methods.repair.result import Repaired, change_list, write_to_count_column
from fairaudit.methods.repair.selection import PeopleToRelabel
from fairaudit.spec.repair_plan import RepairPlan
from fairaudit.study.derived_outcome import YES, with_decision_column
from fairaudit.study.prepare import Study
from fairaudit.tables.cells import copy_with_value_set_in_rows, map_each_distinct_value, take_table_rows
from fairaudit.tables.meaning.columns import Columns


def _usual_spelling_of_favourable_value(study: Study, value: str | None) -> Any:
    """Return the text to write for a relabelled decision: the table's commonest spelling of the favourable value."""
    population, name = study.population, study.question.outcome
    column = population.columns[name]
    rows = population.decided_rows[population.outcome.is_favourable[population.decided_rows]]
    code = (
        np.bincount(column.codes[rows], population.people_per_row[rows]).argmax()
        if value is None
        else column.value_code_or_raise(value)
    )
    rows = rows[column.codes[rows] == code]
    if not len(rows):
        raise InputError(
            say(
                "“{value}” is not a favourable value. Choose among {favourable}.",
                value=str(value),
                favourable=quoted_list(study.question.favourable),
            )
        )
    cells = population.columns.raw_cells(name).iloc[rows]
    spellings = map_each_distinct_value(
        cells, lambda values: pd.factorize(values.astype("str"), sort=True, use_na_sentinel=False)[0]
    )
    commonest = np.bincount(spellings, population.people_per_row[rows]).argmax()
    return cells.iloc[int(np.argmax(spellings == commonest))]


def _split_partly_relabelled_rows(
    columns: Columns, table: pd.DataFrame, count: str, rows: Ints, people: Ints
) -> tuple[pd.DataFrame, Ints]:
    """Split a row that stands for several people in two, if only some of those people are relabelled."""
    staying = columns[count].values()[rows].astype(int) - people
    split = staying > 0
    if not split.any():
        return table, rows
    changed = rows + np.cumsum(split)
    table = take_table_rows(table, np.sort(np.r_[np.arange(len(table)), rows[split]])).reset_index(drop=True)
    write_to_count_column(
        columns, table, count, np.r_[changed[split] - 1, changed[split]], np.r_[staying[split], people[split]]
    )
    return table, changed


def relabel(study: Study, selection: PeopleToRelabel, plan: RepairPlan, harms: Sequence[str] = ()) -> Repaired:
    """Write a favourable outcome for the chosen people into a copy of the table."""
    columns, question, notes = study.columns, study.question, list(selection.notes)
    first = np.flatnonzero(selection.relabelled_per_row)
    rows, people = study.population.positions[first], selection.relabelled_per_row[first].astype(np.int64)
    changed, originals = int(people.sum()), study.population.original_row_of_duplicate
    chosen, rows = rows, np.flatnonzero(np.isin(originals, rows))  # a row's repeats change with it, and stay repeats
    places = np.searchsorted(chosen, originals[rows])
    first, people = first[places], people[places]
    if question.cutoff is None and not question.stages:
        table = columns.table.copy(deep=False)
        position = columns.position(question.outcome)
        new = _usual_spelling_of_favourable_value(study, plan.value)
    else:
        table, question = with_decision_column(study)
        position, new = table.shape[1] - 1, YES
        notes.append(NoteTemplate.DECISION_COLUMN(outcome=study.question.outcome, column=question.outcome))
    if len(rows) and NoteTemplate.TOTALS() in study.population.left_out_by_reason:
        notes.append(NoteTemplate.TOTALS_STALE())
    details = {"column": question.outcome, "old": table.iloc[rows, position].array, "new": new}
    details[str(plan.score)] = WORSE_SIGN[plan.score] * selection.adverse_score[first]
    if harms:
        details["finding"] = np.array(harms, object)[selection.harm_index[first]]
    targets: Ints = rows
    if question.count is not None:
        details["people"] = people
        table, targets = _split_partly_relabelled_rows(columns, table, question.count, rows, people)
        if len(table) > len(columns.table):
            notes.append(NoteTemplate.ROWS_SPLIT())
    table.isetitem(position, copy_with_value_set_in_rows(table.iloc[:, position], targets, new))
    changes = change_list(study, rows, **details)
    dataset = columns.dataset.with_table(table)
    return Repaired(
        dataset,
        changes,
        plan,
        tuple(notes),
        question,
        changed,
        selection.relabelled_per_row,
        selection.changes_by_finding,
        tuple(harms),
    )
