"""First guesses at a question, for the user to confirm."""

from fairaudit.tables.column import Column, Kind
from fairaudit.tables.columns import Columns
from fairaudit.tables.text import NO_VALUE, YES, fold, name_words

_OUTCOMES = "outcome decision hired approved admitted admit accepted selected promoted granted result status label"
_OUTCOMES += " target callback call offer income class"
_SENSITIVE = "race ethnicity ethnic sex gender religion disability nationality age"
_GOOD = {"hire", "hired", "approved", "admit", "admitted", "accepted", "selected", "promoted", "granted", "offer"}
_GOOD |= {"offered", "pass", "passed", "shortlisted", "call", "callback", "good", ">50k"}
_UNDECIDED = NO_VALUE | {"pending", "withdrawn", "incomplete", "cancelled", "canceled", "in progress", "unknown"}
_UNSTATED = NO_VALUE | {"unknown", "not stated", "not disclosed", "undisclosed", "prefer not to say", "not specified"}


def _named(columns: Columns, words: str) -> list[str]:
    parts = {name: name_words(name) for name in columns.names}
    return [name for word in words.split() for name in columns.names if word in parts[name]]


def suggest_outcome(columns: Columns) -> str | None:
    likely = [name for name in _named(columns, _OUTCOMES) if 2 <= columns[name].levels <= 6]
    return next((name for name in [*likely, columns.names[-1]] if 2 <= columns[name].levels <= 6), None)


def suggest_favourable(column: Column) -> list[str]:
    """Nothing where a guess could well be the wrong way round."""
    words = set(name_words(column.name))
    yes_is_good = words & _GOOD and not words & {"no", "non", "not"} and (not column.ordered or 0 in column.numbers)
    return [label for label in column.commonest(20) if fold(label) in (_GOOD | YES if yes_is_good else _GOOD)]


def suggest_left_out(column: Column) -> list[str]:
    return [label for label in column.commonest(20) if fold(label) in _UNDECIDED]


def suggest_sensitive(columns: Columns, outcome: str | None) -> list[str]:
    return [name for name in _named(columns, _SENSITIVE) if name != outcome and columns[name].levels > 1][:1]


def suggest_unknown(column: Column) -> list[str]:
    return [label for label in column.commonest(50) if fold(label) in _UNSTATED]


def suggest_band(column: Column) -> tuple[str, ...]:
    """The age from which US law protects workers, for a column that looks like ages."""
    ages = "age" in name_words(column.name) and len(column.numbers) and column.numbers[0] < 40 <= column.numbers[-1]
    return ("40",) if ages else ()


def suggest_count(columns: Columns) -> str | None:
    named = [name for name in columns.names if fold(name) in ("freq", "frequency", "count", "n")]
    return next((name for name in named if columns[name].kind == Kind.NUMBER), None)
