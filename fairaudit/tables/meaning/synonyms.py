"""Several names for one category of a trait, such as “F” and “Female”, which would split its people."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from fairaudit.core.notes import NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.reading import ColumnKind
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.traits import MOST_CATEGORIES, holds_races, holds_sexes


def _texts_for_women_and_men(texts: Collection[str]) -> list[set[str]]:
    """Return the texts that mean women, and those that mean men.

    An ambiguous initial, as M beside “Mujer”, is in neither.
    """
    women, men = set(texts) & hints.FEMALE, set(texts) & hints.MALE
    unsure = {"h", "m"} if {"h", "m"} <= men else set()
    unsure |= {"m"} if "hombre" in men else set()
    return [own - unsure - {text[0] for text in other} for own, other in ((women, men), (men, women))]


def _synonym_sets(column: Column, texts: Collection[str]) -> list[set[str]]:
    if hints.heading_suggests_sex(column.name) or holds_sexes(column):
        return _texts_for_women_and_men(texts)
    if holds_races(column):
        return [set(texts) & names for names in hints.RACE_NAMES.values()]
    return (
        [set(texts) & answers for answers in (hints.YES - {"x"}, hints.NO)]
        if hints.trait_named_in_heading(column.name)
        else []
    )


def merge_synonymous_categories(column: Column, as_written: Collection[str]) -> Column:
    """Return the column with each category's synonyms merged and kept as aliases. Values in `as_written` stay apart."""
    if column.kind != ColumnKind.CATEGORY or not 2 < column.distinct_count <= MOST_CATEGORIES:
        return column
    codes = {
        normalise_text(word): code
        for code, word in enumerate(column.text_values)
        if normalise_text(word) not in map(normalise_text, as_written)
    }
    joined_to = np.arange(column.distinct_count)
    aliases = dict(column.aliases)
    notes = list(column.notes)
    for names in (sorted(names) for names in _synonym_sets(column, codes) if len(names) > 1):
        kept = max(names, key=lambda name: (len(name) > 1, name in hints.USUAL, column.value_counts[codes[name]]))
        joined_to[[codes[name] for name in names]] = codes[kept]
        aliases |= dict.fromkeys(names, column.label(codes[kept]))
        notes.append(
            NoteTemplate.SYNONYMS_JOINED(column=column.name, values=[column.label(codes[name]) for name in names])
        )
    left, new_codes = np.unique(joined_to, return_inverse=True)
    if len(left) == column.distinct_count:
        return column
    held = np.append(new_codes, -1).astype(np.int32)[column.codes]
    return replace(column, stored_codes=held, text_values=column.text_values[left], aliases=aliases, notes=tuple(notes))
