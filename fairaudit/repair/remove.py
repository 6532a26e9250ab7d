"""Blindness: take out the sensitive columns and the chosen stand-ins."""

from dataclasses import replace

import pandas as pd

from fairaudit.errors import InputError
from fairaudit.notes import Code
from fairaudit.repair.result import Plan, Repaired
from fairaudit.study.prepare import Study
from fairaudit.tables.columns import Columns


def remove(columns: Columns, study: Study, plan: Plan) -> Repaired:
    question = study.question
    names = list(dict.fromkeys([*question.sensitive, *map(columns.resolve, plan.drop)]))
    if question.outcome in names:
        raise InputError(f"“{question.outcome}” is the outcome, so it cannot be removed.")
    table = columns.table.iloc[:, [place for place, name in enumerate(columns.names) if name not in names]].copy()
    source = columns.dataset.source.without_columns([columns.position(name) for name in names])
    notes = [Code.REMOVED(columns=names)]
    hints = [
        name
        for name, reason in study.population.unfit.items()
        if reason == Code.GIVES_AWAY_CLASS() and name not in names
    ]
    if hints:
        notes.append(Code.CLASS_STILL_SHOWS(columns=hints))
    changes = pd.DataFrame({"column": names, "old": "present", "new": "removed"})
    context = tuple(name for name in question.context or () if name not in names)
    return Repaired(
        replace(columns.dataset, table=table, source=source),
        changes,
        plan,
        tuple(notes),
        replace(question, context=context),
    )
