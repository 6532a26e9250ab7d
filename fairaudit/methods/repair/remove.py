"""Repair by blindness: remove the sensitive columns and the chosen proxies."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.methods.repair.result import Repaired
from fairaudit.spec.repair_plan import RepairPlan
from fairaudit.study.prepare import Study
from fairaudit.tables import hints
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.text import split_heading_into_words

_MOST_VALUES = 200


def _row_without_columns(cells: list[str], removed_columns: set[int], is_label: Callable[[str], bool]) -> list[str]:
    """Return a non-data row without the removed columns.

    A title, footnote or total's label moves to a column that stays.
    """
    kept = [cell for place, cell in enumerate(cells) if place not in removed_columns]
    place, text = next(((place, cell) for place, cell in enumerate(cells) if cell.strip()), (-1, ""))
    if place not in removed_columns or not is_label(text):
        return kept
    kept = kept or [""]
    beside = min(place, len(kept) - 1)
    if not kept[beside].strip():
        kept[beside] = text
    elif hints.TOTAL_LABEL.fullmatch(normalise_text(text).rstrip(":")):
        free = kept.index("") if "" in kept else beside
        kept[free] = f"{text} {kept[free]}".strip()
    return kept


def _non_data_rows_without(columns: Columns, names: list[str]) -> dict[int, list[str]]:
    """Return the non-data rows without the named columns.

    A subtotal's label is dropped if it names one of their values.
    """
    dataset, gone = columns.dataset, set(map(columns.position, names))
    values = [
        set(split_heading_into_words(value)) for name in names for value in columns[name].commonest_values(_MOST_VALUES)
    ]
    first, last = dataset.row_numbers[[0, -1]] - 1

    def is_label(row: int, text: str) -> bool:
        words = set(split_heading_into_words(text))
        tells = any(value and (value <= words if first - 2 < row < last else value == words) for value in values)
        return any(map(str.isalpha, text)) and not tells

    return {
        row: _row_without_columns(cells, gone, partial(is_label, row))
        for row, cells in dataset.source.set_aside.items()
    }


def remove_columns(study: Study, plan: RepairPlan) -> Repaired:
    """Return a copy of the table without the sensitive columns and the chosen proxies."""
    columns, question = study.columns, study.question
    names = list(dict.fromkeys([*question.sensitive, *map(columns.resolve_name, plan.drop)]))
    if question.outcome in names:
        raise InputError(say("“{outcome}” is the outcome, so it cannot be removed.", outcome=question.outcome))
    table = columns.table.iloc[:, [place for place, name in enumerate(columns.names) if name not in names]]
    source = replace(columns.dataset.source, set_aside=_non_data_rows_without(columns, names))
    notes = [NoteTemplate.REMOVED(columns=names)]
    unfit = study.population.reasons_for_excluding_columns
    if telling := [name for name, why in unfit.items() if why == NoteTemplate.GIVES_AWAY_CLASS() and name not in names]:
        notes.append(NoteTemplate.CLASS_STILL_SHOWS(columns=telling))
    changes = pd.DataFrame({"column": names, "old": "present", "new": "removed"})
    context = tuple(name for name in question.context or () if name not in names)
    dataset = replace(columns.dataset, table=table, source=source)
    return Repaired(dataset, changes, plan, tuple(notes), replace(question, context=context))
