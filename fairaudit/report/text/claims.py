"""One gap as a client would hear it: who fared how against whom, and what that comes to."""

from math import floor, log10

import numpy as np

from fairaudit.methods.gap.estimate import Gap
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import amount, figure, gap_size, percent, shows_nothing
from fairaudit.report.text.words import capitalised, is_pay


def rates(one: float, other: float) -> tuple[str, str]:
    """In whole percent, unless that would blur their difference."""
    decimals = 0 if abs(one - other) >= 0.03 and min(one, other) >= 0.03 else None
    return percent(one, decimals), percent(other, decimals)


def claim(names: Names, who: str, others: str, gap: Gap, estimate: float, stage: str | None = None) -> str:
    """A sentence without its full stop, for an `estimate` of the gap: the raw one, or that like for like."""
    who, measure = capitalised(who), gap.measure
    if measure.is_rate:
        happened = names.happened(stage)
        theirs, others_rate = happened.rate(gap.rate), happened.rate(float(np.clip(gap.rate - estimate, 0, 1)))
        one, other = rates(theirs, others_rate)
        how = "about as often as" if one == other else "less often than" if theirs < others_rate else "more often than"
        return f"{who} {happened.phrase} {how} {others}: {one} against {other}"
    size, outcome = gap_size(measure, estimate, gap.error), names.column(names.study.question.outcome)
    if shows_nothing(measure, estimate, gap.error):
        return f"{who} had about the same {outcome} as {others}"
    if is_pay(names.study):
        return f"{who} were paid {size} {'less' if estimate < 0 else 'more'} than {others}"
    return f"{who} had {size} {'lower' if estimate < 0 else 'higher'} {outcome} than {others}"


def _roughly(value: float) -> float:
    """To two digits."""
    return round(value, 1 - floor(log10(value))) if value > 0 else 0.0


def size_of(names: Names, gap: Gap) -> str:
    """What an established gap comes to, in people or in money, and how surely."""
    measure, heads = gap.measure, gap.about[0].people
    low, high = gap.missing_interval
    if measure.is_rate:
        what, most = "people" if heads == gap.size else "decisions", gap.size * (1 - gap.rate)
        likely = "" if gap.scant else f" (likely {figure(max(low, 1))} to {figure(min(high, most))})"
        return f"That went against about {figure(min(gap.missing, most))} of these {gap.size:,} {what}{likely}."
    ends = sorted((gap.low, gap.high), key=abs)
    likely = f"The gap is likely {gap_size(measure, ends[0], gap.error)} to {gap_size(measure, ends[1], gap.error)}."
    if not is_pay(names.study):
        return f"That concerns {heads:,} people. {likely}"
    basis = ", at full time" if names.study.question.per else ""
    return f"That comes to about {amount(measure, _roughly(gap.missing))} for these {heads:,} people{basis}. {likely}"
