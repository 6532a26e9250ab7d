"""Write the raises into a copy of the table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Floats, Ints
from fairaudit.core.notes import Code
from fairaudit.methods.gap.baseline import Baseline
from fairaudit.methods.groups.results import Group
from fairaudit.methods.repair.raises import raises
from fairaudit.methods.repair.result import Repaired, change_list
from fairaudit.spec.plan import Plan
from fairaudit.study.amounts import total
from fairaudit.tables.cells import plain
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.spelling import decimals_of, written_like


def _rewritten(cells: pd.Series, column: Column, rows: Ints, values: Floats, decimals: int) -> pd.Series:
    """The cells, with these values in some rows, each in its old cell's own form."""
    if cells.dtype.kind in "iuf":
        cells = cells.astype("Int64" if cells.hasnans else "int64") if cells.dtype.kind in "iu" else cells.astype(float)
        cells.iloc[rows] = values.round().astype(np.int64) if cells.dtype.kind == "i" else values.round(decimals + 4)
        return cells
    texts = cells.astype("str")
    texts.iloc[rows] = written_like(texts, column, rows, values, decimals)
    return texts


def remedy(baseline: Baseline, groups: Sequence[Group], plan: Plan) -> Repaired:
    """A copy of the table with the raises, and the list of them."""
    study, columns, question = baseline.study, baseline.study.columns, baseline.study.question
    population, name = study.population, question.outcome
    column = replace(columns[name], decimal=population.columns[name].decimal)
    found = raises(baseline, groups, plan, 10.0 ** -(decimals := decimals_of(population.columns[name])))
    chosen = population.positions[found.rows]
    rows = np.flatnonzero(np.isin(population.originals, chosen))  # a row's repeats change with it
    places = np.searchsorted(chosen, population.originals[rows])
    old, sums = total(population.columns, [name, *question.plus])[found.rows][places], found.sums[places]
    table, cells, notes = columns.table.copy(deep=False), plain(columns.cells(name)), list(found.notes)
    if len(rows) and (question.plus or question.per or name in (*question.rescale, *question.recode)):
        name, added = columns.new_name(f"{name} raise"), np.zeros(len(table))
        added[rows] = sums
        table[name] = _rewritten(cells, column, np.arange(len(table)), added, decimals)
        question = replace(question, plus=(*question.plus, name))
        notes.append(Code.RAISE_COLUMN(column=name))
    elif len(rows):
        table.isetitem(columns.position(name), _rewritten(cells, column, rows, old + sums, decimals))
    if len(rows) and Code.TOTALS() in population.left_out:
        notes.append(Code.TOTALS_STALE())
    figures = {"old": old, "new": old + sums, "change": sums}
    details: dict[str, object] = {"column": " + ".join((study.question.outcome, *study.question.plus))} | {
        key: part.round(decimals + 2) for key, part in figures.items()
    }
    details |= {"comparable others get": found.expected[places].round(decimals)}
    details |= {"to close the gap of": np.array(found.reasons, object)[places]}
    if question.count is not None:
        details["people"] = population.counts[found.rows][places]
    return Repaired(
        columns.dataset.with_table(table),
        change_list(columns, study, rows, **details),
        plan,
        tuple(notes),
        question,
        found.price.people,
        cost=found.price.cost,
        prices=found.prices,
    )
