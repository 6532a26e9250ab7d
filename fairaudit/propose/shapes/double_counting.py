"""A table that lists the same people twice, as by sex and then by race, cannot be audited in one go."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fairaudit.core.arrays import Bools, Floats
from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns


def _trait_that_label_belongs_to(label: str) -> str | None:
    """Return the single trait of which a label is a category.

    “Black women” belongs to two traits, and so gives None.
    """
    if normalise_text(label) in hints.FEMALE | hints.MALE:
        return "sex"
    if hints.known_phrases_in_text(label, hints.FEMALE | hints.MALE) or hints.SUMMING.search(normalise_text(label)):
        return None
    return (
        "race" if hints.RACES.search(normalise_text(label)) else "age" if hints.text_is_numeric_range(label) else None
    )


def _row_labels_of_each_breakdown(column: Column, rows: Bools, figures: Floats) -> list[list[str]]:
    """Return the row labels of each separate breakdown of the same people, as when a table lists them by sex and then
    by race.
    """
    labels, of_trait = [column.label(code) for code in column.codes[rows]], defaultdict(list)
    for label in dict.fromkeys(labels):
        of_trait[_trait_that_label_belongs_to(label)].append(label)
    if len(found := [some for trait, some in of_trait.items() if trait and len(some) > 1]) > 1:
        return found
    are_halves = np.all(2 * np.cumsum(figures[rows], axis=0) == figures[rows].sum(axis=0), axis=1)[1:-2]
    if figures.shape[1] > 1 and len(set(labels)) == len(labels) and of_trait.keys() == {None} and are_halves.any():
        return [labels[: are_halves.argmax() + 2], labels[are_halves.argmax() + 2 :]]
    return []


def check_people_are_listed_once(
    columns: Columns, labels: Sequence[str], figures: Floats, chosen_options: Mapping[str, Any]
) -> None:
    """Raise an `InputError` if the table lists the same people once per trait, as by sex and then by race.

    `figures` has a column for each quantity that is counted.
    """
    rows = np.ones(len(columns.table), bool)
    for name, values in (chosen_options.get("where") or {}).items():
        rows &= columns[name].rows_with_values(values)
    for name in labels:
        if rows.any() and (blocks := _row_labels_of_each_breakdown(columns[name], rows, figures)):
            raise InputError(
                say(
                    "“{column}” seems to list the same people more than once, by one trait after another. "
                    "Audit one trait at a time.",
                    column=name,
                ),
                remedies=[{"where": {name: block}, "sensitive": [name]} for block in blocks],
            )
