"""One gap as a client would hear it: who fared how against whom, and what that comes to."""

from collections.abc import Sequence

import numpy as np

from fairaudit.core.cell import head_count
from fairaudit.methods.gap.results import Gap
from fairaudit.methods.repair.result import Repaired
from fairaudit.report.blocks import sentence
from fairaudit.report.text.names import Names
from fairaudit.report.text.numbers import gap_figure, gap_size, gap_text, percent, shows_nothing
from fairaudit.report.text.words import amount_means, capitalised, is_pay, listed
from fairaudit.study.prepare import Study


def rates(one: float, other: float) -> tuple[str, str]:
    """In whole percent, unless that would blur their difference."""
    decimals = 0 if abs(one - other) >= 0.03 and max(one, other) >= 0.15 else None
    return percent(one, decimals), percent(other, decimals)


def direction(names: Names, who: str, others: str, gap: float, stage: str | None = None, size: str = "") -> str:
    """Who was behind or ahead, as a sentence without its full stop. That of an amount may have its `size`."""
    who, outcome = capitalised(who), names.column(names.study.question.outcome)
    if names.study.outcome.measure.is_rate:
        happened = names.happened(stage)
        how = (
            "about as often as"
            if not gap
            else "less often than"
            if (gap < 0) != happened.is_adverse
            else "more often than"
        )
        return f"{who} {happened.phrase} {how} {others}"
    if not gap:
        return f"{who} had about the same {outcome} as {others}"
    if is_pay(names.study):
        return f"{who} were paid {size}{'less' if gap < 0 else 'more'} than {others}"
    return f"{who} had {size}{'lower' if gap < 0 else 'higher'} {outcome} than {others}"


def claim(
    names: Names,
    who: str,
    others: str,
    level: float,
    gap: float,
    stage: str | None = None,
    error: float = 0,
    is_estimate: bool = False,
) -> str:
    """A sentence without its full stop, from their rate or mean and their `gap`, which is counted or an estimate."""
    measure, estimated = names.study.outcome.measure, "an estimated " if is_estimate else ""
    if not measure.is_rate:
        size = f"{estimated}{gap_size(measure, gap, error)} "
        return direction(names, who, others, 0 if shows_nothing(measure, gap, error) else gap, size=size)
    happened = names.happened(stage)
    one, other = rates(happened.rate(level), happened.rate(float(np.clip(level - gap, 0, 1))))
    return f"{direction(names, who, others, 0 if one == other else gap, stage)}: {one} against {estimated}{other}"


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


def examined(study: Study, names_classes: bool) -> str:
    """What an audit looks at: two named classes, or every trait."""
    names, question, population = Names(study), study.question, study.population
    if names_classes:
        ours, theirs = (side.people for side in study.about)
        sides, about = f"{names.protected} ({ours:,}) with {names.reference} ({theirs:,})", head_count(ours, theirs)
        looks, held = (
            "",
            set(question.sensitive) - set(population.classes.columns_in((*question.protected, *question.reference))),
        )
    else:
        size = int(population.counts[population.decided].sum())
        sides, about = f"{size:,} {'people' if population.person is None else 'records'}", head_count(size)
        units = f", over all and in each {names.column(question.by)}" if question.by else ""
        looks, held = (
            f" It looks at {listed(map(names.column, question.sensitive))}{units}.",
            set(question.sensitive[1:]),
        )
    what = amount_means(population) if question.better else f"how often they {names.happened().phrase}"
    only = listed(f"{names.column(name)} {listed(values, 'or')}" for name, values in question.where.items())
    rows = f" It is of rows with {only}." if only else ""
    alike = alike_in(names, ["the other traits"] if held else [])
    return sentence(f"This audit compares {sides} on {what}.{looks}{rows} {alike}", about)
