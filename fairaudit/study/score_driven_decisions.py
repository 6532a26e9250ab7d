"""Detect decisions that follow from a score. As context for that score, they would explain its gap away."""

import numpy as np

from fairaudit.core.arrays import Ints
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.models.separation import NEAR_PERFECT_ACCURACY, best_cutoff_accuracy
from fairaudit.spec.question import Question
from fairaudit.spec.reading import ColumnKind
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns

_MOST_VALUES = 6  # of a decision
_MIN_ACCURACY_IF_NAMED = 0.62  # the balanced accuracy that is enough, for a column that is called a decision


def outcome_is_a_score(columns: Columns, question: Question) -> bool:
    """Return whether the outcome is a numeric score rather than money.

    Money is excluded because a pay grade follows pay just as closely as a decision follows a score, yet is a reason for
    the pay.
    """
    column = columns[question.outcome]
    if (question.cutoff is None and question.better is None) or column.kind != ColumnKind.NUMBER or question.per:
        return False
    money = (
        hints.heading_suggests_pay(column.name)
        or hints.heading_suggests_cost(column.name)
        or np.median(column.numbers) >= 1_000
    )
    return hints.heading_suggests_score(column.name) or not money


def column_is_decision_derived_from_score(column: Column, score: Column, rows: Ints, has_pass_mark: bool) -> bool:
    """Return whether a column looks like a decision made from the score.

    It does if each value is a band of the score, if one value never occurs at one end of it, or if the column is named
    like a decision and goes with the score.
    """
    if not 1 <= column.distinct_count <= _MOST_VALUES:
        return False
    scores, codes = score.values()[rows], column.codes[rows]
    scores, codes = scores[np.isfinite(scores)], codes[np.isfinite(scores)]
    present = sorted(np.unique(codes), key=lambda code: scores[codes == code].mean())
    cuts = [best_cutoff_accuracy(scores, np.isin(codes, present[:end])) for end in range(1, len(present))]
    called = hints.heading_suggests_decision(column.name) or not hints.DECISIONS.isdisjoint(
        map(normalise_text, column.text_values)
    )
    if not cuts or min(cuts) >= NEAR_PERFECT_ACCURACY or (called and max(cuts) >= _MIN_ACCURACY_IF_NAMED):
        return bool(cuts)
    if len(present) > 2 or not (has_pass_mark or hints.heading_suggests_score(score.name)):
        return False
    low, high = np.quantile(scores, [0.25, 0.75])
    for code, end in ((present[1], scores <= low), (present[0], scores >= high)):
        if np.mean(codes == code) * end.sum() >= 20 and not np.any(codes[end] == code) and cuts[0] >= 0.7:
            return True
    return False
