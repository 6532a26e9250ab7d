"""A column for each group, as in “Applicants (men)” and “Hires (men)”, becomes a row for each."""

from collections import defaultdict

import numpy as np

from fairaudit.core.notes import NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.propose.head_counts import could_be_head_count
from fairaudit.propose.shapes.reshaping import MOST_GROUPS, derived_dataset, nonnegative_numbers
from fairaudit.spec.reading import ColumnKind
from fairaudit.tables import hints
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.text import split_heading_into_words

GROUP = "Group"  # the heading of the column that is made
_MOST_LINES = 6  # of a table that has the groups across and the things counted down


def _strip_heading_prefix_or_suffix(column_heading: str, words: str) -> str | None:
    """Return the rest of a heading that begins or ends with some words."""
    text = " ".join(split_heading_into_words(column_heading))
    if text.startswith(f"{words} "):
        return text.removeprefix(f"{words} ")
    return text.removesuffix(f" {words}") if text.endswith(f" {words}") else None


def _group_columns_by_counted_quantity(columns: Columns) -> dict[str, dict[str, str]]:
    """Return each group's column for each quantity that is counted. One of the quantities must be a total."""
    numeric = [name for name in columns.names if columns[name].kind == ColumnKind.NUMBER]
    bases = (base for name in numeric for base in hints.known_phrases_in_text(name, hints.BASES))
    for base in sorted(dict.fromkeys(bases), key=lambda base: bool(hints.SUMMING.fullmatch(base))):
        groups = [rest for name in numeric if (rest := _strip_heading_prefix_or_suffix(name, base))]
        found = defaultdict[str, dict[str, str]](dict)
        for name in numeric:
            for group in sorted(groups, key=len, reverse=True):  # “non white” before “white”
                if measure := _strip_heading_prefix_or_suffix(name, group):
                    found[measure][group] = name
                    break
        groups = [group for group in groups if not hints.SUMMING.fullmatch(group)]
        complete = {measure: of_group for measure, of_group in found.items() if of_group.keys() >= set(groups)}
        if len(groups) > 1 and len(complete) > 1 and any(map(hints.text_describes_a_demographic_group, groups)):
            return {measure: {group: names[group] for group in groups} for measure, names in complete.items()}
    return {}


def _unpivot(columns: Columns, measures: dict[str, dict[str, str]]) -> Columns:
    groups, size = list(next(iter(measures.values()))), len(columns.table)
    counted = {
        name for name in columns.names if any(_strip_heading_prefix_or_suffix(name, measure) for measure in measures)
    }
    new = {columns.unused_name(GROUP): np.repeat([group.capitalize() for group in groups], size)}
    for measure, names in measures.items():
        new[measure] = np.concatenate([nonnegative_numbers(columns, names[group], are_whole=False) for group in groups])
    kept, rows = [name for name in columns.names if name not in counted], np.tile(np.arange(size), len(groups))
    return Columns(derived_dataset(columns, rows, kept, new, NoteTemplate.COLUMN_PER_GROUP(groups=groups), {}))


def _transposed(columns: Columns) -> Columns | None:
    """Return the table transposed, if its rows are counted quantities, such as “Applicants”, and its columns are
    groups.
    """
    first, *others = columns.names
    groups = [name for name in others if not hints.SUMMING.fullmatch(normalise_text(name))]
    lines = [columns[first].label(code) for code in columns[first].codes]
    if not (
        1 < len(set(lines)) == len(columns.table)
        and len(groups) > 1
        and any(map(hints.text_describes_a_demographic_group, groups))
    ):
        return None
    if not any(map(hints.heading_suggests_denominator, lines)) or any(
        columns[name].kind != ColumnKind.NUMBER for name in groups
    ):
        return None
    figures = np.array([nonnegative_numbers(columns, name, are_whole=False) for name in groups])
    new = {GROUP: groups} | dict(zip(lines, figures.T, strict=True))
    return Columns(
        derived_dataset(
            columns, np.zeros(len(groups), np.int64), (), new, NoteTemplate.COLUMN_PER_GROUP(groups=groups), {}
        )
    )


def unpivot_head_counts(columns: Columns) -> Columns:
    """Return a wide table of head counts, with columns such as “Men” and “Women”, with one row for each group."""
    counts = (
        [name for name in columns.names if could_be_head_count(columns[name])]
        if len(columns.table) <= MOST_GROUPS
        else []
    )
    groups = [name for name in counts if not hints.SUMMING.fullmatch(normalise_text(name))]
    if sum(hints.is_trait_value_or_yes_no(name) or hints.text_is_numeric_range(name) for name in groups) < 2:
        return columns
    heads = np.concatenate([nonnegative_numbers(columns, name) for name in groups]).astype(np.int64)
    new = {columns.unused_name(GROUP): np.repeat(groups, len(columns.table)), columns.unused_name("People"): heads}
    kept = [name for name in columns.names if name not in counts]
    rows = np.tile(np.arange(len(columns.table)), len(groups))
    return Columns(derived_dataset(columns, rows, kept, new, NoteTemplate.COLUMN_PER_GROUP(groups=groups), {}))


def unpivot_to_a_row_per_group(columns: Columns) -> Columns:
    """Return a wide table with one row for each group, or the same object if its headings name no groups."""
    if len(columns.table) > MOST_GROUPS or not 2 < len(columns.names) <= 100:
        return columns
    if len(columns.table) <= _MOST_LINES and (turned := _transposed(columns)):
        return turned
    if not any(map(hints.heading_suggests_denominator, columns.names)):
        return columns
    return _unpivot(columns, measures) if (measures := _group_columns_by_counted_quantity(columns)) else columns


def unpivoted_column_name(columns: Columns, column_heading: str) -> str | None:
    """Return the column into which a wide table's column was unpivoted, such as “awards” for “awards_total”."""
    found = (
        name
        for name in columns.names
        if normalise_text(name) == normalise_text(column_heading)
        or _strip_heading_prefix_or_suffix(column_heading, name)
    )
    return max(found, key=len, default=None)
