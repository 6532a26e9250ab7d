"""A first guess at a process's stages and their order, for the user to confirm."""

from collections.abc import Sequence

import numpy as np

from fairaudit.core.arrays import Bools
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.propose.stage_words import (
    Stages,
    is_intermediate_stage,
    label_says_application_ended,
    position_in_typical_hiring_process,
    stage_number,
    stages_from_labels,
)
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.layouts import recognise_table_format
from fairaudit.study.stages import MAX_ERROR_SHARE, blank_stage_cells, candidate_column
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns
from fairaudit.tables.text import split_heading_into_words

_MOST_SEARCHED, _MOST_VALUES = 100, 20
_MIN_EXPECTED_SKIPPERS = 10  # people who would be in the later stage without the earlier, if the two were unrelated


def _stages_from_data(columns: Columns, column: Column, labels: Sequence[str]) -> Stages:
    """Return the stages in order: by a leading number, or else by assuming that later ones have fewer people and fewer
    blanks.
    """
    if all(label[0].isdecimal() for label in labels):
        return dict.fromkeys(sorted(labels, key=stage_number), ())
    filled = sum((columns[name].codes >= 0).astype(int) for name in columns.names[:_MOST_SEARCHED])
    cells = {label: round(float(np.mean(np.asarray(filled)[column.rows_with_values([label])]))) for label in labels}
    return dict.fromkeys(sorted(labels, key=lambda label: (normalise_text(label) in hints.GOOD, cells[label])), ())


def column_values_as_ordered_stages(columns: Columns, name: str, must_find: bool = False) -> Stages | None:
    """Return a column's values as ordered stages, if they or the heading suggest so, or the rows nest as stages do."""
    column = columns[name]
    if not 3 <= column.distinct_count <= _MOST_VALUES or column.kind == ColumnKind.DATE:
        return None
    labels = [label for label in column.commonest_values(_MOST_VALUES) if normalise_text(label) not in hints.UNDECIDED]
    ends = [
        label
        for label in labels
        if position_in_typical_hiring_process(label) is None and label_says_application_ended(label)
    ]
    plain = [label for label in labels if label not in ends]
    if len(plain) < 2 or len(labels) < 3:
        return None
    numbered = all(label[0].isdecimal() for label in plain)
    from_all_labels = None if numbered else stages_from_labels(labels)
    worded = from_all_labels or (None if numbered else stages_from_labels(plain))
    stages = worded or _stages_from_data(columns, column, plain)
    if must_find or (len(stages) >= 3 and (from_all_labels or (not ends and hints.heading_suggests_stages(name)))):
        return stages
    by_size = np.select([column.rows_with_values([label]) for label in plain], range(len(plain)), -1)
    if len(plain) >= 3 and candidate_column(columns, by_size, columns.names[:_MOST_SEARCHED]):
        return worded or dict.fromkeys(plain, ())
    return None


def _last_stage_is_certain(columns: Columns, name: str, stages: Stages) -> bool:
    """Return whether it is certain which stage is the last, and so which outcome is favourable.

    A stage is never taken to be the last merely because few people reached it.
    """
    last = next(reversed(stages))
    spoken = (
        normalise_text(last) in hints.GOOD
        or last[0].isdecimal()
        or position_in_typical_hiring_process(last) is not None
    )
    return spoken or _stages_are_nested(columns, name, stages)


def suggest_stage_column(columns: Columns, outcome: str | None) -> tuple[str, Stages] | None:
    """Return the column whose values are the stages, and those stages. The outcome column is tried first."""
    if recognise_table_format(columns):
        return None
    if outcome is not None and (stages := column_values_as_ordered_stages(columns, outcome)):
        return (outcome, stages) if _last_stage_is_certain(columns, outcome, stages) else None
    for name in columns.names[:_MOST_SEARCHED]:
        column = columns[name]
        if name != outcome and 3 <= len(column.text_values) <= _MOST_VALUES:
            ranked = [word for word in column.text_values if position_in_typical_hiring_process(word) is not None]
            speaks = len(ranked) >= 3
            if (speaks or hints.heading_suggests_stages(name)) and (
                stages := column_values_as_ordered_stages(columns, name)
            ):
                return name, stages
    return None


def _passing_rows_and_values(column: Column, later: Bools) -> tuple[Bools, tuple[str, ...]] | None:
    """Return the rows that passed a stage and the column's values that mean passing, or None unless nearly all who
    reached the `later` stage passed this one.

    A few people may have skipped the stage.
    """
    if column.kind == ColumnKind.DATE:
        passed, values = np.isfinite(column.values()), tuple[str, ...]()
    elif 1 <= column.distinct_count <= 6 and (held := column.codes[later & ~blank_stage_cells(column)]).size:
        shares = np.bincount(held) / len(held)
        ayes = [
            c
            for c in np.flatnonzero(shares).tolist()
            if not hints.YES.isdisjoint(split_heading_into_words(column.label(c)))
        ]
        codes = ayes if len(ayes) > 1 else [int(shares.argmax())]  # “yes” and “strong yes”
        passed, values = np.isin(column.codes, codes), tuple(map(column.label, codes))
        if not hints.NO.isdisjoint(map(normalise_text, values)) or shares[codes].sum() < 1 - 2.5 * MAX_ERROR_SHARE:
            return None
    else:
        return None
    outside, by_chance = np.mean(~passed[later]), np.mean(~passed)
    strict = passed.sum() > (1 + MAX_ERROR_SHARE) * later.sum() and by_chance * later.sum() >= _MIN_EXPECTED_SKIPPERS
    return (passed, values) if strict and outside <= min(0.15, by_chance / 3) else None


def suggest_stage_columns(columns: Columns, outcome: str, favourable: Sequence[str]) -> Stages | None:
    """Return stages that have a column each, found because each one's people are a subset of the previous one's.

    A single such column is not enough, as it may be a requirement such as a licence.
    """
    last = columns[outcome]
    later = np.isfinite(last.values()) if last.kind == ColumnKind.DATE else last.rows_with_values(favourable)
    if not later.any() or later.all() or recognise_table_format(columns):
        return None
    gates = {
        n: gate
        for n in columns.names[:_MOST_SEARCHED]
        if n != outcome and (gate := _passing_rows_and_values(columns[n], later))
    }
    chain: Stages = {outcome: ()}
    structural, inner = False, last
    for name in sorted(gates, key=lambda name: gates[name][0].sum()):
        if gate := _passing_rows_and_values(columns[name], later):
            unfilled = inner.kind == ColumnKind.DATE or blank_stage_cells(inner)[~gate[0]].mean() >= 1 - MAX_ERROR_SHARE
            structural |= bool(unfilled and (inner.distinct_count > 1 or columns[name].kind == ColumnKind.DATE))
            chain, later, inner = {name: gate[1]} | chain, gate[0], columns[name]
    named = {
        name: values
        for name, values in chain.items()
        if name == outcome or position_in_typical_hiring_process(name) or not values
    }
    if len(named) > 1 and any(map(is_intermediate_stage, named)):
        return named
    return chain if len(chain) > 2 or (structural and len(chain) > 1) else None


def last_stage_among_date_columns(columns: Columns) -> str | None:
    """Return the last stage among columns of dates: the furthest by its heading, or else the least often filled."""
    dated = [name for name in columns.names[:_MOST_SEARCHED] if columns[name].kind == ColumnKind.DATE]
    onward = [
        name
        for name in dated
        if not hints.heading_suggests_leaving_date(name) and not label_says_application_ended(name)
    ]
    last = min(
        onward,
        key=lambda name: (-(position_in_typical_hiring_process(name) or 0), columns[name].value_counts.sum()),
        default=None,
    )
    return last if last and len(onward) > 2 and suggest_stage_columns(columns, last, ()) else None


def _last_stage_matches_favourable_outcome(columns: Columns, name: str, stages: Stages, has_outcome: Bools) -> bool:
    """Return whether the people with the favourable outcome are at a column's last stages, as they would be in a real
    process.
    """
    rows = [columns[name].rows_with_values(values or [stage]) for stage, values in stages.items()]
    short = (~rows[-1], ~(rows[-1] | rows[-2])) if has_outcome.any() else ()
    return any(early[has_outcome].mean() <= min(0.1, early.mean() / 3) for early in short)


def suggest_stages(columns: Columns, outcome: str, favourable: Sequence[str]) -> tuple[str | None, Stages] | None:
    """Return the suggested stages of a process and the column that lists them, which is None if no separate column
    does.
    """
    if found := suggest_stage_column(columns, outcome):
        if found[0] == outcome:
            got = columns[outcome].rows_with_values(favourable)
            rows = (columns[outcome].rows_with_values(values or [stage]) for stage, values in found[1].items())
            return None if any(0 < got[stage].mean() < 1 for stage in rows) else (None, found[1])
        if _last_stage_matches_favourable_outcome(
            columns, *found, columns[outcome].rows_with_values(favourable)
        ) or _stages_are_nested(columns, *found):
            return found
    stages = suggest_stage_columns(columns, outcome, favourable)
    return (None, stages) if stages else None


def _stages_are_nested(columns: Columns, name: str, stages: Stages) -> bool:
    rows = [columns[name].rows_with_values(values or [stage]) for stage, values in stages.items()]
    return bool(candidate_column(columns, np.select(rows, range(len(rows)), -1), columns.names[:_MOST_SEARCHED]))
