"""Reweighing and resampling (after Kamiran and Calders, 2012): the default repair's rates, with no label changed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Floats, Ints
from fairaudit.core.notes import NoteTemplate
from fairaudit.methods.repair.result import Repaired, change_list, write_to_count_column
from fairaudit.methods.repair.selection import PeopleToRelabel
from fairaudit.spec.repair_plan import RepairPlan
from fairaudit.study.prepare import Study
from fairaudit.tables.cells import take_table_rows
from fairaudit.tables.source import FileKind


def reweigh(study: Study, selection: PeopleToRelabel, plan: RepairPlan) -> Repaired:
    """Return a copy of the table with a new column that holds the selection's weights."""
    columns, weights, per_row = study.columns, selection.weights, np.ones(len(study.columns.table))
    per_row[study.population.positions] = weights
    per_row = per_row[study.population.original_row_of_duplicate]
    table, name = columns.table.copy(deep=False), columns.unused_name("fairness weight")
    table[name] = per_row
    if columns.dataset.source.decimal == "," and columns.dataset.source.kind == FileKind.CSV:
        table[name] = table[name].astype("str").str.replace(".", ",", regex=False)
    rows = np.flatnonzero(per_row != 1)
    changes = change_list(study, rows, column=name, old=1.0, new=per_row[rows])
    notes = [*selection.notes, NoteTemplate.WEIGHT_COLUMN(column=name)]
    if study.question.weight is not None:
        notes.append(NoteTemplate.WEIGHTS_MULTIPLY(column=study.question.weight))
    changed = study.population.sampling_design.head_count(weights != 1)
    return Repaired(columns.dataset.with_table(table), changes, plan, tuple(notes), study.question, changed)


def resampled_head_counts(study: Study, weights: Floats, seed: int) -> Ints:
    """Return how many people each row of the population has after resampling in proportion to the weights."""
    population, rng = study.population, np.random.default_rng(seed)
    counts, copies = population.people_per_row, population.people_per_row.copy()
    in_order = pd.unique(np.r_[study.rows, population.decided_rows])  # so that the table's order plays no part
    for weight, places in pd.Series(in_order).groupby(weights[in_order]).indices.items():
        design = population.sampling_design[alike := in_order[places]]
        each, extra = divmod(round(weight * design.head_count()), design.head_count())
        copies[alike] = each * counts[alike] + (design.draw_random_head_counts(extra, rng) if extra else 0)
    return copies


def resample(study: Study, selection: PeopleToRelabel, plan: RepairPlan, seed: int) -> Repaired:
    """Return a copy of the table with rows repeated and dropped in proportion to the selection's weights."""
    columns, population = study.columns, study.population
    counts, copies = population.people_per_row, resampled_head_counts(study, selection.weights, seed)
    before, after = (np.bincount(population.positions, w, len(columns.table)).astype(int) for w in (counts, copies))
    rows, count = np.flatnonzero(before != after), study.question.count
    originals, question = study.population.original_row_of_duplicate, study.question
    if count is None:
        times = (originals == np.arange(len(before))) + after - before  # repeats go, or none could be told from a copy
        table = take_table_rows(columns.table, np.repeat(np.arange(len(before)), times)).reset_index(drop=True)
        question = replace(question, drop_repeats=False) if question.drop_repeats else question
        dataset = columns.dataset.with_table(table, rows=0)  # these are no longer the rows of the file
    else:
        table = columns.table.copy(deep=False)
        with_repeats = np.flatnonzero(np.isin(originals, rows))
        write_to_count_column(columns, table, count, with_repeats, after[originals[with_repeats]])
        dataset = columns.dataset.with_table(table)
    changes = change_list(study, rows, column=count or "(copies of the row)", old=before[rows], new=after[rows])
    dropped, added = int(np.maximum(counts - copies, 0).sum()), int(np.maximum(copies - counts, 0).sum())
    notes = [*selection.notes, NoteTemplate.RESAMPLED(dropped=dropped, added=added)]
    if count is None and any(map(any, columns.dataset.source.set_aside.values())):
        notes.append(NoteTemplate.TITLES_LEFT_OFF())
    return Repaired(dataset, changes, plan, tuple(notes), question, dropped + added)
