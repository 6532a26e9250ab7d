"""Reweighing and resampling (Kamiran and Calders): make the outcome independent of the class."""

from dataclasses import replace

import numpy as np

from fairaudit.core.arrays import Floats
from fairaudit.core.errors import InputError
from fairaudit.core.notes import Code
from fairaudit.methods.repair.result import Repaired, change_list, with_counts
from fairaudit.spec.plan import Plan
from fairaudit.study.prepare import Study
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.source import FileKind


def _weights(study: Study) -> Floats:
    """P(S) · P(y) / P(S, y) for each entry."""
    kind = 2 * study.protected + study.outcome.favoured
    counts = np.bincount(kind, study.design.weights, 4).reshape(2, 2)
    if not counts.all():
        side, outcome = np.argwhere(counts == 0)[0]
        raise InputError(
            f"Nobody in the {('reference', 'protected')[side]} class has "
            f"{('an unfavourable', 'a favourable')[outcome]} outcome, so no weights can make the rates equal. "
            "Relabel instead."
        )
    return (np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum() / counts).ravel()[kind]


def reweigh(columns: Columns, study: Study, plan: Plan) -> Repaired:
    """Add the weights P(S) · P(y) / P(S, y) (Kamiran and Calders, 2012)."""
    weights, per_row = _weights(study), np.ones(len(columns.table))
    per_row[study.positions] = weights
    per_row = per_row[study.population.originals]
    table, name = columns.table.copy(deep=False), columns.new_name("fairness weight")
    table[name] = per_row
    if columns.dataset.source.decimal == "," and columns.dataset.source.kind == FileKind.CSV:
        table[name] = table[name].astype("str").str.replace(".", ",", regex=False)
    rows = np.flatnonzero(per_row != 1)
    changes = change_list(columns, study, rows, column=name, old=1.0, new=per_row[rows])
    notes = [Code.WEIGHT_COLUMN(column=name)]
    if study.question.weight is not None:
        notes.append(Code.WEIGHTS_MULTIPLY(column=study.question.weight))
    return Repaired(
        columns.dataset.with_table(table),
        changes,
        plan,
        tuple(notes),
        study.question,
        study.design.people(weights != 1),
        weights=weights,
    )


def resample(columns: Columns, study: Study, plan: Plan, seed: int) -> Repaired:
    """Repeat and drop rows in proportion to those weights."""
    weights, rng = _weights(study), np.random.default_rng(seed)
    counts, copies = study.design.counts, np.zeros(len(study), np.int64)
    for kind in range(4):
        entries = np.flatnonzero(2 * study.protected + study.outcome.favoured == kind)
        people = study.design.people(entries)
        each, extra = divmod(round(weights[entries[0]] * people), people)
        copies[entries] = each * counts[entries] + study.design[entries].drawn(extra, rng)
    before, after = (np.bincount(study.positions, w, len(columns.table)).astype(int) for w in (counts, copies))
    rows, count = np.flatnonzero(before != after), study.question.count
    originals, question = study.population.originals, study.question
    if count is None:
        times = (originals == np.arange(len(before))) + after - before  # repeats go, or none could be told from a copy
        table = columns.table.iloc[np.repeat(np.arange(len(before)), times)].reset_index(drop=True)
        question = replace(question, drop_repeats=False) if question.drop_repeats else question
        dataset = columns.dataset.with_table(table, rows=0)  # these are no longer the rows of the file
    else:
        table = columns.table.copy(deep=False)
        with_repeats = np.flatnonzero(np.isin(originals, rows))
        with_counts(columns, table, count, with_repeats, after[originals[with_repeats]])
        dataset = columns.dataset.with_table(table)
    changes = change_list(
        columns, study, rows, column=count or "(copies of the row)", old=before[rows], new=after[rows]
    )
    dropped, added = int(np.maximum(counts - copies, 0).sum()), int(np.maximum(copies - counts, 0).sum())
    notes = [Code.RESAMPLED(dropped=dropped, added=added)]
    if count is None and any(map(any, columns.dataset.source.set_aside.values())):
        notes.append(Code.TITLES_LEFT_OFF())
    return Repaired(dataset, changes, plan, tuple(notes), question, dropped + added, weights=copies / counts)
