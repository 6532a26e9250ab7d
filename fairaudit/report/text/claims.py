"""One gap as a client would hear it: who fared how against whom, and what that comes to."""

from collections.abc import Sequence
from math import floor, log10

import numpy as np

from fairaudit.methods.gap.estimate import Gap
from fairaudit.methods.repair.result import Repaired
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import amount, figure, gap_figure, gap_size, gap_text, percent, shows_nothing
from fairaudit.report.text.words import amount_means, capitalised, is_pay, listed
from fairaudit.study.prepare import Study


def rates(one: float, other: float) -> tuple[str, str]:
    """In whole percent, unless that would blur their difference."""
    decimals = 0 if abs(one - other) >= 0.03 and max(one, other) >= 0.15 else None
    return percent(one, decimals), percent(other, decimals)


def claim(
    names: Names, who: str, others: str, level: float, estimate: float, stage: str | None = None, error: float = 0
) -> str:
    """A sentence without its full stop, from their rate or mean and an `estimate` of their gap."""
    who, measure = capitalised(who), names.study.outcome.measure
    if measure.is_rate:
        happened = names.happened(stage)
        theirs, others_rate = happened.rate(level), happened.rate(float(np.clip(level - estimate, 0, 1)))
        one, other = rates(theirs, others_rate)
        how = "about as often as" if one == other else "less often than" if theirs < others_rate else "more often than"
        return f"{who} {happened.phrase} {how} {others}: {one} against {other}"
    size, outcome = gap_size(measure, estimate, error), names.column(names.study.question.outcome)
    if shows_nothing(measure, estimate, error):
        return f"{who} had about the same {outcome} as {others}"
    if is_pay(names.study):
        return f"{who} were paid {size} {'less' if estimate < 0 else 'more'} than {others}"
    return f"{who} had {size} {'lower' if estimate < 0 else 'higher'} {outcome} than {others}"


def _roughly(value: float) -> float:
    """To two digits."""
    return round(value, 1 - floor(log10(value))) if value > 0 else 0.0


def size_of(names: Names, gap: Gap, several_periods: bool = False) -> str:
    """What an established gap comes to, in people or in money, and how surely."""
    measure, heads = gap.measure, gap.about[0].people
    low, high = gap.missing_interval
    if measure.is_rate:
        most = gap.size * (1 - gap.rate)
        span = "" if gap.scant else f" (likely {figure(max(low, 1))} to {figure(min(high, most))})"
        lost = figure(max(min(gap.missing, most), 1))
        fate = "would have succeeded" if heads == gap.size else "decisions would have been favourable"
        return f"Treated alike, about {lost} more of these {gap.size:,} {fate}{span}."
    ends = sorted((gap.low, gap.high), key=abs)
    span = f"The gap is likely {gap_size(measure, ends[0], gap.error)} to {gap_size(measure, ends[1], gap.error)}."
    if not (is_pay(names.study) and measure.pooled):
        return f"That concerns {heads:,} people. {span}"
    basis = ", at full time," if names.study.question.per else ""
    total = amount(measure, _roughly(gap.missing)) + " over all periods" * several_periods
    return f"For these {heads:,} people together{basis} that is about {total}. {span}"


def when(repaired: Repaired) -> str:
    """To end a sentence on some raises, if the table has periods."""
    return f" for {repaired.costing.period}" if repaired.costing and repaired.costing.period else ""


def sureness(p_value: float) -> str:
    """Of a gap that is established."""
    return f"Chance is {'very ' * (p_value < 0.001)}unlikely to explain it."


def likely(gap: Gap) -> str:
    """A gap that may be chance, with its range."""
    size, low, high = (
        gap_text(gap.measure, gap.estimate, gap.error),
        *(gap_figure(gap.measure, end, gap.error) for end in (gap.low, gap.high)),
    )
    return f"{size} (likely {low} to {high})"


def alike_in(names: Names, more: Sequence[str] = ()) -> str:
    """What makes people comparable."""
    context = [names.column(name) for name in names.study.question.context or ()]
    context = [*context[:4], f"{len(context) - 4} more columns"] if len(context) > 5 else context
    told = listed([*context, *more])
    return f"Comparable means alike in {told}." if told else "Nothing else was taken into account."


def question_sentence(study: Study) -> str:
    """What the audit of two classes asks."""
    names, (ours, theirs), question = Names(study), study.about, study.question
    only = listed(f"{names.column(name)} {listed(values, 'or')}" for name, values in question.where.items())
    sides = f"{names.protected} ({ours.people:,}) with {names.reference} ({theirs.people:,})"
    what = amount_means(study.population) if question.better else f"how often they {names.happened().phrase}"
    return f"This audit compares {sides} on {what}.{f' It is of rows with {only}.' * bool(only)} {alike_in(names)}"
