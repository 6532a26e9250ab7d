"""Which columns are fit to be context, and why the others are not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from scipy import stats

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Bools, Floats, Ints, rank_distinct_rows, representative_row_of_each_rank
from fairaudit.core.compact_arrays import downcast_integer_codes, is_broadcast_ones
from fairaudit.core.limits import MAX_LETTERS
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.models.separation import NEAR_PERFECT_ACCURACY, best_cutoff_accuracy, leave_one_out_accuracy
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.sampling_design import SamplingDesign
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns

WIDE_TABLE_CONTEXT_SIZE = 20  # context variables, where a table has more fit columns than the limit
_MOST_PEOPLE = 100_000  # on whom a column is tested for giving something away

_MOST_STEPS = 30  # a column with more numbers is no scale of grades
_RESTATEMENT_CORRELATION = 0.999  # the rank correlation from which a column is the amount in another form


class WhatColumnLeaks(StrEnum):
    """Which of the two a column gives away by predicting it almost perfectly: the protected class or the outcome."""

    CLASS = "class"
    OUTCOME = "outcome"


@dataclass(frozen=True, eq=False)
class SampleForScreeningColumns:
    """The compared rows' head counts, outcomes and classes, against which candidate context variables are checked."""

    rows: Ints
    people_per_row: Ints
    is_favourable: Bools
    is_protected: Bools
    clusters: Ints | None = None
    amounts: Floats | None = None  # where the outcome is one; `is_favourable` is then its better half

    def one_row_per_cluster_if_column_is_constant(self, column: Column) -> "SampleForScreeningColumns":
        """Return one row per cluster if the column and the class are constant within clusters, as a person's income is.

        Otherwise a value would seem to give away the class only because the same person has it again.
        """
        if self.clusters is None:
            return self
        cluster = np.unique(self.clusters, return_inverse=True)[1]
        triple = rank_distinct_rows([cluster, column.codes[self.rows] + 1, self.is_protected.astype(int)], len(cluster))
        first = representative_row_of_each_rank(triple)
        sizes, kinds = np.bincount(cluster), np.bincount(cluster[first])
        if sizes[kinds > 1].sum() > sizes[sizes > 1].sum() / 4:  # they often change within a cluster
            return replace(self, clusters=None)
        favoured = np.bincount(triple, self.people_per_row * (2 * self.is_favourable - 1))
        ones, amounts = np.ones(len(first), np.int64), None if self.amounts is None else self.amounts[first]
        return SampleForScreeningColumns(
            self.rows[first], ones, favoured > 0, self.is_protected[first], amounts=amounts
        )


def constant_column_reason(column: Column, rows: Ints) -> Note | None:
    """Return a note if a column is empty or constant in these rows, and otherwise None."""
    codes = column.codes[rows]
    if codes.min() != codes.max():
        return None
    return NoteTemplate.NO_VALUES() if codes[0] < 0 else NoteTemplate.ONE_VALUE()


def is_identifier(column: Column, rows: Ints) -> bool:
    """Return whether a column looks like an ID: most rows have a value of their own, which is not a measurement."""
    counts = np.bincount(column.stored_codes[rows] + 1)[1:]
    filled, distinct = counts.sum(), np.count_nonzero(counts)
    if hints.heading_suggests_key(column.name) and distinct > filled / 5 and distinct > 10:
        return True
    if column.kind == ColumnKind.NUMBER:
        whole = bool(np.all(column.numbers % 1 == 0))
        serial = (
            len(rows) >= 30 and distinct >= 0.9 * len(rows) and np.ptp(column.numbers) < 1.1 * len(column.stored_codes)
        )
        named = hints.heading_suggests_serial_number(column.name) and distinct >= 0.8 * filled
        return bool(whole and (named or (serial and not hints.heading_suggests_rank(column.name))))
    return column.kind != ColumnKind.DATE and bool(distinct > max(filled / 2, min(20, len(rows) - 1)))


def predicts_almost_perfectly(column: Column, rows: Ints, target: Bools) -> bool:
    """Return whether a column's values, a cut-off on them, or its blanks alone predict the target almost perfectly."""
    codes = column.codes[rows]
    if (
        max(leave_one_out_accuracy(codes + 1, target), leave_one_out_accuracy((codes < 0).astype(int), target))
        >= NEAR_PERFECT_ACCURACY
    ):
        return True
    if not column.is_ordered:
        return False
    number = (codes >= 0) & (codes < len(column.numbers))
    return any(
        best_cutoff_accuracy(np.where(number, codes, end), target) >= NEAR_PERFECT_ACCURACY
        for end in {-1, column.distinct_count}
    )


def rank_correlation(numbers: Floats, amounts: Floats) -> float:
    """Return the absolute Spearman correlation, or 0 unless the numbers are many and mostly known, as amounts are."""
    known = np.isfinite(numbers)
    if known.mean() < 0.9 or len(np.unique(numbers[known])) <= _MOST_STEPS or not np.ptp(amounts[known]):
        return 0.0
    return abs(float(stats.spearmanr(numbers[known], amounts[known]).statistic))


def holds_pay(column: Column) -> bool:
    return column.kind == ColumnKind.NUMBER and len(column.numbers) > 2 and hints.heading_suggests_pay(column.name)


def detect_class_or_outcome_leak(column: Column, sample: SampleForScreeningColumns) -> WhatColumnLeaks | None:
    """Return whether the column gives away the class or the outcome, or None if it gives away neither."""
    sample = sample.one_row_per_cluster_if_column_is_constant(column)
    rows, favourable, protected = sample.rows, sample.is_favourable, sample.is_protected
    sampled = sample.people_per_row.sum() > _MOST_PEOPLE  # then who is drawn must not depend on the order of the rows
    kinds = downcast_integer_codes(4 * (column.stored_codes[rows] + 1) + 2 * protected + favourable)
    order = np.argsort(kinds, kind="stable") if sampled else np.arange(len(rows))
    design = (
        SamplingDesign.of_independent_people(len(rows))
        if is_broadcast_ones(sample.people_per_row)
        else SamplingDesign(sample.people_per_row, sample.people_per_row.astype(float))
    )
    some = design.draw_random_people(_MOST_PEOPLE, 0, order)
    if predicts_almost_perfectly(column, rows[some], protected[some]):
        return WhatColumnLeaks.CLASS
    if sample.amounts is not None:
        return (
            WhatColumnLeaks.OUTCOME
            if rank_correlation(column.values()[rows], sample.amounts) >= _RESTATEMENT_CORRELATION
            else None
        )
    return WhatColumnLeaks.OUTCOME if predicts_almost_perfectly(column, rows[some], favourable[some]) else None


def _has_frequently_repeated_values(column: Column, rows: Ints) -> bool:
    """Return whether at least a fifth of the rows share their text value with several others, as job titles do."""
    sizes = np.bincount(column.codes[rows] + 1)[1:]
    return bool(len(column.text_values) and sizes[sizes >= 5].sum() >= len(rows) / 5)


def _reason_unsuitable_as_context(column: Column, sample: SampleForScreeningColumns) -> Note | None:
    if reason := constant_column_reason(column, sample.rows):
        return reason
    if column.longest_text_length > MAX_LETTERS:
        return NoteTemplate.FREE_TEXT()
    sample = sample.one_row_per_cluster_if_column_is_constant(column)
    if what := detect_class_or_outcome_leak(column, sample):
        return NoteTemplate.GIVES_AWAY_CLASS() if what == WhatColumnLeaks.CLASS else NoteTemplate.FIXES_OUTCOME()
    # In an aggregated file a few rows stand for many people, and most of their values may well differ.
    if (
        is_identifier(column, sample.rows)
        and sample.people_per_row.mean() < 2
        and not _has_frequently_repeated_values(column, sample.rows)
    ):
        wordy = len(column.text_values) and column.text_values[:1000].str.count(" ").to_numpy().mean() >= 3
        return NoteTemplate.FREE_TEXT() if wordy else NoteTemplate.IDENTIFIER()
    if column.kind == ColumnKind.NUMBER and hints.heading_suggests_weight(column.name):
        return NoteTemplate.SAMPLING_WEIGHT()
    return None


def columns_unsuitable_as_context(
    columns: Columns, names: Sequence[str], sample: SampleForScreeningColumns
) -> dict[str, Note]:
    """Return the reason for each of the named columns that should not be context by default."""
    reasons, rows = {}, sample.rows
    for done, name in enumerate(names):
        long_tasks.report_progress("Looking over the columns", done / len(names))
        if reason := _reason_unsuitable_as_context(columns[name], sample):
            reasons[name] = reason
    first_of_its_shape: dict[bytes, list[str]] = {}
    for name in sorted(
        set(names) - set(reasons), key=lambda name: (not columns[name].is_ordered, normalise_text(name), name)
    ):
        codes = columns[name].codes[rows] + 1
        counts = np.bincount(codes, sample.people_per_row)
        counts = np.sort(counts[counts > 0])
        if len(counts) > counts.sum() / 5:  # columns of mostly distinct values pair off by luck
            continue
        peers = first_of_its_shape.setdefault(counts.tobytes(), [])
        for peer in peers[:20]:
            if rank_distinct_rows([codes, columns[peer].codes[rows] + 1], len(rows)).max() + 1 == len(counts):
                reasons[name] = NoteTemplate.SAME_AS(column=peer)
                break
        else:
            peers.append(name)
    return reasons


def sorted_by_association(columns: Columns, names: Sequence[str], sample: SampleForScreeningColumns) -> list[str]:
    """Return the columns sorted by association with both outcome and class, strongest confounders first."""

    def strength(name: str) -> float:
        column = columns[name]
        codes = column.codes[sample.rows] + 1
        if len(column.numbers) > 8:
            before = np.cumsum(sizes := np.bincount(codes, sample.people_per_row)) - sizes
            codes = np.where(codes <= len(column.numbers), (8 * before // sizes.sum())[codes], codes).astype(int)
        sizes, shares = np.bincount(codes, sample.people_per_row), []
        for target in (sample.is_favourable, sample.is_protected):
            rate = np.average(target, weights=sample.people_per_row)
            spread = (np.bincount(codes, sample.people_per_row * (target - rate)) ** 2 / np.maximum(sizes, 1)).sum()
            shares.append(max(spread / (rate * (1 - rate)) - np.count_nonzero(sizes) + 1, 0) / sizes.sum())
        return float(shares[0] * (0.01 + shares[1]))

    return sorted(names, key=lambda name: (-strength(name), normalise_text(name)))
