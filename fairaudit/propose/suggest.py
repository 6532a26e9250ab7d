"""First guesses at a question, for the user to confirm."""

from fairaudit.core.folding import fold
from fairaudit.core.notes import Code, Note
from fairaudit.propose.suggest_stages import last_dated_stage, suggest_stage_column
from fairaudit.spec.question import Better
from fairaudit.study.attributes import PROTECTED_AGE
from fairaudit.study.screen import holds_pay
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns


def suggest_outcome(columns: Columns) -> tuple[str, Note] | None:
    """With the reason. Nothing, if neither a heading nor a value speaks of a decision or of pay."""
    for name in columns.named(hints.OUTCOMES):
        if 2 <= columns[name].levels <= 6 or columns[name].is_tick_box:
            return name, Code.NAMED_LIKE_OUTCOME()
    for name in columns.names[:-51:-1]:
        if 2 <= columns[name].levels <= 6 and (good := [w for w in columns[name].words if fold(w) in hints.DECISIONS]):
            return name, Code.HOLDS_DECISIONS(values=good)
    if staged := last_dated_stage(columns) or next(iter(suggest_stage_column(columns, None) or ()), None):
        return str(staged), Code.HOLDS_STAGES()
    paid = [name for name in columns.names[:200] if holds_pay(columns[name]) and columns[name].levels > 6]
    return (min(paid, key=hints.names_variable_pay), Code.NAMED_LIKE_OUTCOME()) if paid else None


def suggest_better(column: Column) -> Better | None:
    """Nothing where a guess could well be the wrong way round, as for a score."""
    return Better.LOWER if hints.names_a_cost(column.name) else Better.HIGHER if hints.names_pay(column.name) else None


def suggest_favourable(column: Column) -> list[str]:
    """Nothing where a guess could well be the wrong way round."""
    yes_is_good = hints.names_something_good(column.name) and (not column.ordered or 0 in column.numbers)
    return [
        label
        for label in column.commonest(20)
        if fold(label) in (hints.GOOD | hints.YES if yes_is_good else hints.GOOD)
    ]


def suggest_left_out(column: Column) -> list[str]:
    labels = column.commonest(20)
    still_open = hints.STILL_OPEN if any(fold(label) in hints.GOOD for label in labels) else ()
    return [label for label in labels if hints.is_undecided(label) or fold(label) in still_open]


def suggest_sensitive(columns: Columns, outcome: str | None) -> list[str]:
    return [name for name in columns.named(hints.SENSITIVE) if name != outcome and columns[name].levels > 1][:1]


def suggest_unknown(column: Column) -> list[str]:
    return [label for label in column.commonest(50) if hints.is_unstated(label)]


def suggest_band(columns: Columns, name: str) -> tuple[str, ...]:
    """The age from which US law protects workers, for a column that looks like ages."""
    column, named = columns[name], hints.names_an_age(name) or name in columns.mends.age_at
    ages = named and len(column.numbers) and column.numbers[0] < PROTECTED_AGE <= column.numbers[-1]
    return (str(PROTECTED_AGE),) if ages and not column.range_cut_by(PROTECTED_AGE) else ()
