"""A first guess at a process's stages and their order, for the user to confirm."""

import re
from collections.abc import Sequence

import numpy as np

from fairaudit.arrays import Bools
from fairaudit.study.layouts import layout_of
from fairaudit.study.stages import SLIPS, blanks, candidate_column, holding
from fairaudit.tables import hints
from fairaudit.tables.column import Column
from fairaudit.tables.columns import Columns
from fairaudit.tables.folding import fold
from fairaudit.tables.options import Kind
from fairaudit.tables.text import name_words

Stages = dict[str, tuple[str, ...]]
_MOST_SEARCHED, _MOST_VALUES = 100, 20
_FEWEST_BARRED = 10  # people who would be in the later stage without the earlier, if the two were unrelated


def _rank(text: str) -> int | None:
    """Its place in the usual order of hiring."""
    words = " ".join(name_words(text))
    return max((rank for rank, pattern in enumerate(hints.STAGES) if pattern.search(words)), default=None)


def _is_midway(text: str) -> bool:
    return 0 < (_rank(text) or 0) < len(hints.STAGES) - 2


def _number(label: str) -> int:
    digits = re.search(r"[0-9]+", label)
    return int(digits[0]) if digits else next((hints.ORDINALS[w] for w in name_words(label) if w in hints.ORDINALS), 5)


def _by_words(labels: Sequence[str]) -> Stages | None:
    """“Rejected at interview” goes with “Interview”, and “Not shortlisted” with the stage before that."""
    ranks = {label: rank for label in labels if (rank := _rank(label)) is not None}
    if len(ranks) < len(labels) or not any(map(_is_midway, labels)):
        return None
    places = {label: rank - 0.5 * bool(hints.NEGATED.match(fold(label))) for label, rank in ranks.items()}
    stages: dict[str, list[str]] = {}
    for label in sorted(labels, key=lambda one: (places[one], _number(one), bool(hints.ENDED.search(fold(one))))):
        last = next(reversed(stages), None)
        alike = last is not None and (places[last], _number(last)) == (places[label], _number(label))
        joins = (alike and hints.ENDED.search(fold(label))) or places[label] % 1
        stages.setdefault(last if last is not None and joins else label, []).append(label)
    return {name: tuple(values) if len(values) > 1 else () for name, values in stages.items()}


def _by_data(columns: Columns, column: Column, labels: Sequence[str]) -> Stages:
    """By a leading number. Else the further people got, the more of their cells are filled, and the fewer they are."""
    if all(label[0].isdecimal() for label in labels):
        return dict.fromkeys(sorted(labels, key=_number), ())
    filled = sum((columns[name].codes >= 0).astype(int) for name in columns.names[:_MOST_SEARCHED])
    cells = {label: round(float(np.mean(np.asarray(filled)[holding(column, [label])]))) for label in labels}
    return dict.fromkeys(sorted(labels, key=lambda label: (fold(label) in hints.GOOD, cells[label])), ())


def stage_values(columns: Columns, name: str, insist: bool = False) -> Stages | None:
    """A column's values in order, if they or its heading speak of stages, or its rows are nested as stages are."""
    column = columns[name]
    if not 3 <= column.levels <= _MOST_VALUES or column.kind == Kind.DATE:
        return None
    labels = [label for label in column.commonest(_MOST_VALUES) if fold(label) not in hints.UNDECIDED]
    ends = [label for label in labels if _rank(label) is None and hints.ENDED.search(fold(label))]
    labels = [label for label in labels if label not in ends]
    if len(labels) < 3:
        return None
    numbered = all(label[0].isdecimal() for label in labels)
    worded = _by_words(labels)
    stages = worded if worded and not numbered else _by_data(columns, column, labels)
    if insist or (not ends and (worded or hints.names_stages(name)) and len(stages) >= 3):
        return stages
    by_size = np.select([holding(column, [label]) for label in labels], range(len(labels)), -1)
    if candidate_column(columns, by_size, columns.names[:_MOST_SEARCHED]):
        return worded or dict.fromkeys(labels, ())
    return None


def suggest_stage_column(columns: Columns, outcome: str | None) -> tuple[str, Stages] | None:
    """The column whose values are the stages, with those. The outcome is tried first."""
    if layout_of(columns):
        return None
    if outcome is not None and (stages := stage_values(columns, outcome)):
        return outcome, stages
    for name in columns.names[:_MOST_SEARCHED]:
        column = columns[name]
        if name != outcome and 3 <= len(column.words) <= _MOST_VALUES:
            ranked = [word for word in column.words if _rank(word) is not None]
            speaks = len(ranked) >= 3 and any(map(_is_midway, ranked))
            if (speaks or hints.names_stages(name)) and (stages := stage_values(columns, name)):
                return name, stages
    return None


def _gate(column: Column, later: Bools) -> tuple[Bools, tuple[str, ...]] | None:
    """Who passed it, and by which value, if nearly all of the `later` did. Some may have skipped it."""
    if column.kind == Kind.DATE:
        passed, values = np.isfinite(column.values()), tuple[str, ...]()
    elif 1 <= column.levels <= 6 and (held := column.codes[later & ~blanks(column)]).size:
        code = int(np.bincount(held).argmax())
        passed, values = column.codes == code, (column.label(code),)
        if fold(values[0]) in hints.NO or np.mean(held != code) > 2.5 * SLIPS:
            return None
    else:
        return None
    outside, by_chance = np.mean(~passed[later]), np.mean(~passed)
    strict = passed.sum() > (1 + SLIPS) * later.sum() and by_chance * later.sum() >= _FEWEST_BARRED
    return (passed, values) if strict and outside <= min(0.15, by_chance / 3) else None


def suggest_stage_columns(columns: Columns, outcome: str, favourable: Sequence[str]) -> Stages | None:
    """Columns whose people lie inside one another's. One alone may be a requirement, such as a licence."""
    last = columns[outcome]
    later = np.isfinite(last.values()) if last.kind == Kind.DATE else holding(last, favourable)
    if not later.any() or later.all() or layout_of(columns):
        return None
    gates = {n: gate for n in columns.names[:_MOST_SEARCHED] if n != outcome and (gate := _gate(columns[n], later))}
    chain: Stages = {outcome: ()}
    structural, inner = False, last
    for name in sorted(gates, key=lambda name: gates[name][0].sum()):
        if gate := _gate(columns[name], later):
            unfilled = inner.kind == Kind.DATE or blanks(inner)[~gate[0]].mean() >= 1 - SLIPS
            structural |= bool(unfilled and (inner.levels > 1 or columns[name].kind == Kind.DATE))
            chain, later, inner = {name: gate[1]} | chain, gate[0], columns[name]
    named = {name: values for name, values in chain.items() if name == outcome or _rank(name) or not values}
    if len(named) > 1 and any(map(_is_midway, named)):
        return named
    return chain if len(chain) > 2 or (structural and len(chain) > 1) else None


def last_dated_stage(columns: Columns) -> str | None:
    """Where each stage is a column of dates, the one that the fewest people have."""
    dated = [name for name in columns.names[:_MOST_SEARCHED] if columns[name].kind == Kind.DATE]
    last = min(dated, key=lambda name: columns[name].counts().sum(), default=None)
    return last if last and len(dated) > 2 and suggest_stage_columns(columns, last, ()) else None


def suggest_stages(columns: Columns, outcome: str, favourable: Sequence[str]) -> tuple[str | None, Stages] | None:
    """With the column that holds them, if that is not the outcome."""
    if found := suggest_stage_column(columns, outcome):
        if found[0] == outcome:
            return None, found[1]
        # A column of an applicant's “career stage” is context. A stage of this process has all who got through.
        ends = holding(columns[found[0]], (last := next(reversed(found[1].items())))[1] or [last[0]])
        got = holding(columns[outcome], favourable)
        if _by_words(list(found[1])) or (got.any() and ends[got].mean() >= 0.9) or _is_nested(columns, *found):
            return found
    stages = suggest_stage_columns(columns, outcome, favourable)
    return (None, stages) if stages else None


def _is_nested(columns: Columns, name: str, stages: Stages) -> bool:
    rows = [holding(columns[name], values or [stage]) for stage, values in stages.items()]
    return bool(candidate_column(columns, np.select(rows, range(len(rows)), -1), columns.names[:_MOST_SEARCHED]))
