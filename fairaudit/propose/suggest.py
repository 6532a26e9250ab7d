"""First guesses at whom to compare: the traits, their bands and the unit."""

from collections.abc import Collection, Sequence

import numpy as np

from fairaudit.core.text_normalisation import normalise_text
from fairaudit.methods.raw.strata import MOST_STRATA
from fairaudit.propose.suggest_outcome import MOST_LISTED_NUMBERS
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.laws import LegalSetting, legal_setting_for
from fairaudit.study.layouts import recognise_table_format
from fairaudit.study.population_shares import split_population_share_key
from fairaudit.study.tick_boxes import sibling_tick_columns, ticked_rows
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.meaning.traits import MOST_CATEGORIES, detect_trait_in_column, holds_ages, race_tick_box_columns
from fairaudit.tables.text import split_heading_into_words

_MOST_TRAITS, _MOST_LIKELY = 8, 6
_INITIALS_OF_SEXES = ({"f", "m"}, {"m", "w"}, {"m", "v"}, {"f", "h"})
_OTHER_AGES = (50, 30, 60)
MAX_CATEGORIES_OF_LIKELY_TRAIT = 12  # categories


def _could_be_trait(columns: Columns, name: str, setting: LegalSetting) -> bool:
    column = columns[name]
    if column.parsing_ambiguity_message or (np.mean(column.codes >= 0) < 0.2 and not column.is_tick_box):
        return False
    return (
        bool(suggest_age_cutoff(columns, name, setting))
        or column.is_tick_box
        or 1 < column.distinct_count <= MOST_CATEGORIES
    )


def decision_date_column(columns: Columns, births: str) -> str | None:
    """Return the date column at which to compute ages. A hiring date will not do, as it is blank for those refused."""
    dated = (name for name in columns.other_date_columns(births) if np.mean(columns[name].codes >= 0) >= 0.95)
    named = (
        name
        for name in dated
        if hints.heading_suggests_application(name) or hints.heading_suggests_decision_date(name, "")
    )
    return next((name for name in named if not columns[name].parsing_ambiguity_message), None)


def suggest_ages_from_birth_dates(columns: Columns) -> dict[str, str]:
    """Return the option `age_at`, which turns dates of birth into ages, if the table has a decision date and
    no ages.
    """
    if any(map(hints.heading_suggests_age, columns.names)):
        return {}
    for name in filter(hints.heading_suggests_birth_date, columns.searched):
        written = columns.as_written(name)
        if (
            written.kind == ColumnKind.DATE
            and not written.parsing_ambiguity_message
            and (when := decision_date_column(columns, name))
        ):
            return {name: when}
    return {}


def _traits_by_column(columns: Columns, outcome: str | None) -> dict[str, str]:
    """Return the protected trait that each column seems to hold.

    Initials such as F and M under an unknown heading count as sexes only if no other column holds sex.
    """
    searched = [name for name in columns.searched if name != outcome]
    found = {
        name: "age" if name in columns.corrections.age_at else detect_trait_in_column(columns[name])
        for name in searched
    }
    found |= {
        name: hints.trait_named_in_heading(name) for name in columns.names[len(columns.searched) :] if name != outcome
    }
    found |= dict.fromkeys(race_tick_box_columns(map(columns.__getitem__, searched)), "race")
    if "sex" not in found.values():
        pairs = (name for name in searched if columns[name].distinct_count == 2)
        found |= {
            name: "sex" for name in pairs if set(map(normalise_text, columns[name].text_values)) in _INITIALS_OF_SEXES
        }
    return {name: trait for name, trait in found.items() if trait}


def likely_traits(columns: Columns, outcome: str) -> list[str]:
    """Return the columns that divide people into a few groups: first text columns, and those with fewest values."""
    few = (
        name
        for name in columns.searched
        if name != outcome and 1 < columns[name].distinct_count <= MAX_CATEGORIES_OF_LIKELY_TRAIT
    )
    return sorted(few, key=lambda name: (columns[name].is_ordered, columns[name].distinct_count))[:_MOST_LIKELY]


def suggest_traits(columns: Columns, outcome: str | None, setting: LegalSetting) -> list[str]:
    """Return the columns of traits that the legal setting protects, in table order.

    Of several ages, the finest is kept.
    """
    if layout := recognise_table_format(columns):
        present = (name for name in layout.traits if name in columns.names and name != outcome)
        return [name for name in present if columns[name].distinct_count > 1]
    found = [name for name, trait in _traits_by_column(columns, outcome).items() if trait in setting.traits]
    usable = [name for name in found if _could_be_trait(columns, name, setting)]
    usable = usable or [name for name in found if columns[name].distinct_count > 1][:1]
    coarser = sorted(filter(hints.heading_suggests_age, usable), key=lambda name: -columns[name].distinct_count)[1:]
    return [name for name in usable if name not in coarser][:_MOST_TRAITS]


def suggest_department_column(columns: Columns, taken: Collection[str]) -> str | None:
    """Return a column that is named like a part of an organisation, and has enough people for each of its values."""
    if layout := recognise_table_format(columns):
        return (
            layout.unit if layout.unit not in taken and 1 < columns[layout.unit].distinct_count <= MOST_STRATA else None
        )
    most = min(len(columns.table) // 10, MOST_STRATA) if len(columns.table) > 100 else 12
    named = (
        name
        for name in columns.find_by_heading_words(hints.UNITS)
        if name not in taken and not columns[name].parsing_ambiguity_message
    )
    discrete = (
        name for name in named if not np.any(columns[name].numbers % 1) and columns[name].kind != ColumnKind.DATE
    )
    fitting = (name for name in discrete if 1 < columns[name].distinct_count <= most)
    return next(
        (name for name in fitting if split_heading_into_words(name)[-1] in (*hints.UNITS, "name", "id", "code", "no")),
        None,
    )


def columns_matching_population_share_keys(
    columns: Columns, shares: Collection[str], traits: Sequence[str]
) -> tuple[list[str], str | None]:
    """Return the trait column and the department column that the keys of the user's population shares seem to
    refer to.
    """

    def holding(values: Collection[str]) -> str | None:
        held = {name: len(columns[name].codes_of(values)) for name in (*traits, *columns.searched)}
        return max(held, key=held.__getitem__) if any(held.values()) else None

    units, categories = ([split_population_share_key(key)[part] for key in shares] for part in (0, 1))
    trait = holding(set(filter(None, categories)))
    return [trait] if trait else list(traits[:1]), holding(set(filter(None, units)))


def suggest_rows_to_omit_for_tick_box_trait(columns: Columns, name: str) -> dict[str, list[str]]:
    """Where a trait has a tick-box column per category, return the rows to leave out so that one category, such as
    Black, is compared only with the largest other.

    They are the rows ticked in any of the other columns except the largest.
    """
    others = sibling_tick_columns(columns, name, columns.searched, ())[1:]
    marked = {other: rows for other in others if (rows := ticked_rows(columns[other])) is not None}
    smaller = sorted(marked, key=lambda other: -marked[other].sum())[1:]
    return {other: [columns[other].label(columns[other].codes[marked[other].argmax()])] for other in smaller}


def suggest_unknown_values(column: Column) -> list[str]:
    """Return the values of a column that seem to mean “not stated”."""
    return [label for label in column.commonest_values(50) if hints.label_means_not_stated(label)]


def suggest_age_cutoff(columns: Columns, name: str, setting: LegalSetting) -> tuple[str, ...]:
    """Return the age at which to cut a column of ages: the legal one or, if that does not divide the people, a round
    one.
    """
    column = columns[name]
    if not (len(column.numbers) and holds_ages(name, columns.corrections)):
        return ()
    # The other ages are grouped, or each year would be a category.
    others = _OTHER_AGES if len(column.numbers) > MOST_LISTED_NUMBERS and not column.range_texts else ()
    ages = (
        age
        for age in (setting.age, legal_setting_for(None, None).age, *others)
        if column.numbers[0] < age <= column.numbers[-1]
    )
    return next(((str(age),) for age in ages if not column.written_range_containing_cutoff(age)), ())
