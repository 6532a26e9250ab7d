"""Which trait a column holds, going by its heading or else by its values."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.corrections import DataCorrections
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.text import split_heading_into_words

MOST_CATEGORIES = 40
_MAJORITY_SHARE = 0.6  # of the people with a telling value
_RACE_NAMES = frozenset().union(*hints.RACE_NAMES.values())


def _is_tick_mark(column: Column) -> bool:
    return 0 < column.distinct_count <= 3 and any(
        normalise_text(label) in hints.YES for label in column.commonest_values(3)
    )


def _trait_from_tick_box_heading(column_heading: str) -> str | None:
    """Return the trait of which a heading such as “female” or “is_single” names one category."""
    text = " ".join(word for word in split_heading_into_words(column_heading) if word != "is")
    if len(text) > 2 and text in hints.FEMALE | hints.MALE:
        return "sex"
    if text in _RACE_NAMES or hints.RACES.fullmatch(text):
        return "race"
    return next((trait for trait, values in hints.TRAIT_VALUES.items() if text in values), None)


def _most_values_satisfy(column: Column, fits: Callable[[str], object]) -> bool:
    """Return whether two or more values satisfy `fits` and cover most people, not counting “other” and “unknown”."""
    sizes = {column.label(code): size for code, size in enumerate(column.value_counts)}
    telling = {
        one: size
        for one, size in sizes.items()
        if not (hints.label_means_not_stated(one) or normalise_text(one) in hints.NO_CATEGORY)
    }
    fitting = [size for label, size in telling.items() if fits(label)]
    return len(fitting) >= 2 and bool(sum(fitting) >= _MAJORITY_SHARE * sum(telling.values()))


def holds_sexes(column: Column) -> bool:
    """Return whether a column has whole words for women and men.

    Initials are not enough, as F and M can mean other things.
    """
    if not 1 < column.distinct_count <= 12:
        return False
    spelt_out = {normalise_text(label) for label in column.text_values if len(label) > 2 or not label.isascii()}
    has_both = spelt_out & hints.FEMALE and spelt_out & hints.MALE
    return bool(has_both) and _most_values_satisfy(
        column, lambda label: normalise_text(label) in hints.FEMALE | hints.MALE
    )


def holds_races(column: Column) -> bool:
    """Return whether a column's values are mostly races. Mere colours, such as those of cars, do not count."""
    if not 1 < len(column.text_values) <= column.distinct_count <= MOST_CATEGORIES:
        return False
    if any(hints.known_phrases_in_text(label, hints.COLOURS) for label in column.text_values):
        return False
    is_plain = any(hints.known_phrases_in_text(label, _RACE_NAMES) for label in column.text_values)
    return is_plain and _most_values_satisfy(
        column, lambda label: hints.RACES.search(normalise_text(label)) or normalise_text(label) in _RACE_NAMES
    )


def _trait_from_values(column: Column) -> str | None:
    if not 1 < len(column.text_values) <= column.distinct_count <= MOST_CATEGORIES:
        return None
    if holds_sexes(column):
        return "sex"
    if holds_races(column):
        return "race"
    for trait, values in hints.TRAIT_VALUES.items():
        if _most_values_satisfy(column, partial(hints.known_phrases_in_text, known=values)):
            return trait
    return None


def holds_ages(name: str, corrections: DataCorrections) -> bool:
    """Return whether a column is named like an age, or has dates of birth that are read as ages."""
    return hints.heading_suggests_age(name) or name in corrections.age_at


def race_tick_box_columns(columns: Iterable[Column]) -> list[str]:
    """Return the tick-box columns whose headings differ only in a race, as “Black victim” and “White victim” do."""
    by_rest = defaultdict[frozenset[str], list[str]](list)
    for column in filter(_is_tick_mark, columns):
        if races := hints.known_phrases_in_text(column.name, _RACE_NAMES):
            by_rest[frozenset(split_heading_into_words(column.name)) - set(split_heading_into_words(races[0]))].append(
                column.name
            )
    return [name for names in by_rest.values() if len(names) > 1 for name in names]


def detect_trait_in_column(column: Column) -> str | None:
    """Return the protected trait that a column seems to hold, such as "sex" or "age", or None."""
    if named := hints.trait_named_in_heading(column.name):
        return named
    if (
        hints.heading_suggests_sex(column.name)
        and {normalise_text(label) for label in column.commonest_values(2)} <= hints.FEMALE | hints.MALE
    ):
        return "sex"
    return (_trait_from_tick_box_heading(column.name) if _is_tick_mark(column) else None) or _trait_from_values(column)
