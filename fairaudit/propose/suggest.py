"""First guesses at a question, for the user to confirm."""

from collections.abc import Collection

import numpy as np

from fairaudit.core.folding import fold
from fairaudit.core.notes import Code, Note
from fairaudit.methods.raw.strata import MOST_STRATA
from fairaudit.propose.suggest_stages import last_dated_stage, suggest_stage_column
from fairaudit.spec.question import Better
from fairaudit.spec.reading import Kind
from fairaudit.study.attributes import PROTECTED_AGE
from fairaudit.study.layouts import layout_of
from fairaudit.study.screen import holds_pay
from fairaudit.study.siblings import siblings, ticks
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.text import name_words

_MOST_TRAITS, _MOST_CATEGORIES = 8, 40


def suggest_outcome(columns: Columns) -> tuple[str, Note] | None:
    """With the reason. Nothing, if neither a heading nor a value speaks of a decision or of pay."""
    for name in columns.named(hints.OUTCOMES):
        if 2 <= columns[name].levels <= 6 or columns[name].is_tick_box:
            return name, Code.NAMED_LIKE_OUTCOME()
    for name in columns.searched:
        if " ".join(name_words(name)) in hints.HARMS and columns[name].levels == 2:
            return name, Code.NAMED_LIKE_OUTCOME()
    for name in columns.names[:-51:-1]:
        if 2 <= columns[name].levels <= 6 and (good := [w for w in columns[name].words if fold(w) in hints.DECISIONS]):
            return name, Code.HOLDS_DECISIONS(values=good)
    if staged := last_dated_stage(columns) or next(iter(suggest_stage_column(columns, None) or ()), None):
        return str(staged), Code.HOLDS_STAGES()
    paid = [name for name in columns.searched if holds_pay(columns[name]) and columns[name].levels > 6]
    return (min(paid, key=hints.names_variable_pay), Code.NAMED_LIKE_OUTCOME()) if paid else None


def suggest_better(column: Column) -> Better | None:
    """Nothing where a guess could well be the wrong way round, as for a score."""
    return Better.LOWER if hints.names_a_cost(column.name) else Better.HIGHER if hints.names_pay(column.name) else None


def suggest_favourable(column: Column) -> list[str]:
    """Nothing where a guess could well be the wrong way round."""
    if " ".join(name_words(column.name)) in hints.HARMS and ticks(column) is not None:
        return [label for label in column.commonest(2) if fold(label) in hints.NO]
    yes_is_good = hints.names_something_good(column.name) and (not column.ordered or 0 in column.numbers)
    good = hints.GOOD | hints.YES if yes_is_good else hints.GOOD
    return [label for label in column.commonest(20) if fold(label) in good]


def suggest_left_out(column: Column) -> list[str]:
    labels = column.commonest(20)
    still_open = hints.STILL_OPEN if any(fold(label) in hints.GOOD for label in labels) else ()
    return [label for label in labels if hints.is_undecided(label) or fold(label) in still_open]


def _holds_sexes(column: Column) -> bool:
    labels = set(map(fold, column.commonest(2)))
    spelt_out = {label for label in labels if len(label) > 2}
    return column.levels <= 6 and bool(spelt_out & hints.FEMALE and spelt_out & hints.MALE)


def _could_be_trait(columns: Columns, name: str) -> bool:
    column = columns[name]
    if column.doubt or (np.mean(column.codes >= 0) < 0.2 and not column.is_tick_box):
        return False
    return bool(suggest_band(columns, name)) or column.is_tick_box or 1 < column.levels <= _MOST_CATEGORIES


def suggest_traits(columns: Columns, outcome: str | None) -> list[str]:
    """In the table's order: by their headings, or by holding women and men. Of several ages, the finest."""
    if layout := layout_of(columns):
        present = (name for name in layout.traits if name in columns.names and name != outcome)
        return [name for name in present if columns[name].levels > 1]
    named = set(columns.named(hints.SENSITIVE))
    races = (name for name in columns.names if name != outcome and hints.RACES.fullmatch(fold(name)))
    ticked = {name for name in races if ticks(columns[name]) is not None}
    sexes = {name for name in columns.names[:50] if name != outcome and _holds_sexes(columns[name])}
    traits = named | ticked | sexes
    found = [name for name in columns.names if name != outcome and name in traits]
    usable = [name for name in found if _could_be_trait(columns, name)]
    usable = usable or [name for name in found if columns[name].levels > 1][:1]
    coarser = sorted(filter(hints.names_an_age, usable), key=lambda name: -columns[name].levels)[1:]
    return [name for name in usable if name not in coarser][:_MOST_TRAITS]


def suggest_unit(columns: Columns, taken: Collection[str]) -> str | None:
    """A column that is named like a part of an organisation, and has some people in each of its values."""
    if layout := layout_of(columns):
        return layout.unit if layout.unit not in taken and 1 < columns[layout.unit].levels <= MOST_STRATA else None
    most = min(len(columns.table) // 10, MOST_STRATA) if len(columns.table) > 100 else 12
    named = (name for name in columns.named(hints.UNITS) if name not in taken and not columns[name].doubt)
    whole = (name for name in named if not np.any(columns[name].numbers % 1) and columns[name].kind != Kind.DATE)
    fitting = (name for name in whole if 1 < columns[name].levels <= most)
    return next((name for name in fitting if name_words(name)[-1] in (*hints.UNITS, "name", "id", "code", "no")), None)


def suggest_third_categories(columns: Columns, name: str) -> dict[str, list[str]]:
    """Where one tick of several is set against the rest: the rows of all but the largest other one."""
    others = siblings(columns, name, columns.searched, ())[1:]
    marked = {other: rows for other in others if (rows := ticks(columns[other])) is not None}
    smaller = sorted(marked, key=lambda other: -marked[other].sum())[1:]
    return {other: [columns[other].label(columns[other].codes[marked[other].argmax()])] for other in smaller}


def suggest_unknown(column: Column) -> list[str]:
    return [label for label in column.commonest(50) if hints.is_unstated(label)]


def suggest_band(columns: Columns, name: str) -> tuple[str, ...]:
    """The age from which US law protects workers, for a column that looks like ages."""
    column, named = columns[name], hints.names_an_age(name) or name in columns.mends.age_at
    ages = named and len(column.numbers) and column.numbers[0] < PROTECTED_AGE <= column.numbers[-1]
    return (str(PROTECTED_AGE),) if ages and not column.range_cut_by(PROTECTED_AGE) else ()
