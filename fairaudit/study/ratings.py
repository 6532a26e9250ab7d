"""A rating on a short scale is audited as a decision at each cut of that scale."""

from dataclasses import replace

import numpy as np

from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.spec.question import BetterDirection, CutoffDirection, Question
from fairaudit.spec.reading import ColumnKind
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns

USUAL_SCALE, LONGEST_SCALE = 7, 11  # points


def could_be_ratings(column: Column) -> bool:
    """Return whether a column holds a few small whole numbers and is not named like pay."""
    numbers = column.numbers
    is_short = column.kind == ColumnKind.NUMBER and 3 <= len(numbers) <= USUAL_SCALE and not np.any(numbers % 1)
    return bool(is_short and numbers[0] >= 0 and numbers[-1] <= 10 and not hints.heading_suggests_pay(column.name))


def rating_cutoffs_of(columns: Columns, question: Question) -> list[str]:
    """Return every possible cut-off of a rating scale as text, each the worst rating that counts as favourable."""
    column = columns.usable_column_or_raise(question.outcome)
    if column.kind != ColumnKind.NUMBER or not 2 <= len(column.numbers) <= LONGEST_SCALE:
        raise InputError(
            say(
                "As ratings, “{column}” must hold from 2 to {most} different numbers. Words can be renamed as numbers, "
                "with {--recode}.",
                column=column.name,
                most=LONGEST_SCALE,
            )
        )
    numbers = [number for code, number in enumerate(column.numbers) if code not in column.codes_of(question.leave_out)]
    return list(map(column.format_number, numbers[1:] if question.ratings == BetterDirection.HIGHER else numbers[:-1]))


def with_default_rating_threshold(columns: Columns, question: Question) -> Question:
    """Return the question with a threshold in the middle of the scale, if it is about ratings and has no valid
    threshold yet.
    """
    if question.ratings is None:
        return question
    cuts = rating_cutoffs_of(columns, question)
    direction = CutoffDirection.AT_LEAST if question.ratings == BetterDirection.HIGHER else CutoffDirection.AT_MOST
    if question.cutoff in cuts or not cuts:
        return replace(question, direction=direction)
    return replace(question, cutoff=cuts[len(cuts) // 2], direction=direction)
