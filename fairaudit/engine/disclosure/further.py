"""The follow-ups, with every part marked or merged that is about a few people."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fairaudit.engine.disclosure.cells import withheld_lines
from fairaudit.methods.process.cutoffs import Cutoffs
from fairaudit.methods.process.funnel import Funnel
from fairaudit.methods.process.further import Further
from fairaudit.methods.process.trend import Period, Trend


def _funnel(funnel: Funnel, smallest: int) -> Funnel:
    """Fewer people reach each stage, so a passage that is withheld takes the later ones with it."""
    small = np.logical_or.accumulate([min(one.gap.size, one.gap.reference_size) < smallest for one in funnel])
    passages = (
        replace(one, gap=replace(one.gap, withheld=bool(hide))) for one, hide in zip(funnel, small, strict=True)
    )
    return replace(funnel, passages=tuple(passages))


def _periods(periods: Sequence[Period], smallest: int, others: tuple[int, int] = (0, 0)) -> tuple[Period, ...]:
    hidden = withheld_lines(np.array([*((one.gap.size, one.gap.reference_size) for one in periods), others]), smallest)
    return tuple(
        replace(one, gap=replace(one.gap, withheld=bool(hide))) for one, hide in zip(periods, hidden, strict=False)
    )


def _trend(trend: Trend, smallest: int, sizes: tuple[int, int], hidden_groups: bool) -> Trend:
    undated = (sizes[0] - sum(one.gap.size for one in trend), sizes[1] - sum(one.gap.reference_size for one in trend))
    groups = []
    for group in trend.groups:
        rests = [whole.gap.size - part.gap.size for whole, part in zip(trend, group.periods, strict=True)]
        hide = hidden_groups or any(0 < rest < smallest for rest in rests)
        groups.append(replace(group, periods=_periods(group.periods, smallest), withheld=hide))
    return replace(trend, periods=_periods(trend.periods, smallest, undated), groups=tuple(groups))


def _cutoffs(found: Cutoffs, smallest: int) -> Cutoffs:
    """From one cut-off to the next lie either none of a class or enough of them, so that nobody's score shows."""
    table, validity = found.table, found.validity
    passed, marked = (
        table[["protected_passed", "reference_passed"]].to_numpy(),
        (table["today"] | table["nearest"]).to_numpy(),
    )
    taken = [np.zeros(2), np.array([validity.protected.people, validity.reference.people]), *passed[marked]]
    kept = marked.copy()
    for place in np.unique(np.linspace(0, len(table) - 1, 200).astype(int)):
        between = np.abs(np.array(taken) - passed[place])
        if not np.any((between > 0) & (between < smallest)):
            kept[place] = True
            taken.append(passed[place])
    hidden = withheld_lines(
        np.array([(b.protected.total, b.reference.total) for b in validity.bands]).reshape(-1, 2), smallest
    )
    bands = tuple(replace(band, withheld=bool(hide)) for band, hide in zip(validity.bands, hidden, strict=True))
    counts = np.where(validity.counts < smallest, 0, validity.counts)
    return replace(found, table=table[kept], validity=replace(validity, bands=bands, counts=counts))


def further_for_outsiders(further: Further, smallest: int, sizes: tuple[int, int], hidden_groups: bool) -> Further:
    """`sizes` are those of the two classes. If any group is among the `hidden_groups`, none is followed in figures."""
    funnel, trend, cutoffs = further.funnel, further.trend, further.cutoffs
    if (
        cutoffs
        and min(cutoffs.validity.protected.people, cutoffs.validity.reference.people, cutoffs.both_scored or smallest)
        < smallest
    ):
        cutoffs = None
    return Further(
        funnel and _funnel(funnel, smallest),
        trend and _trend(trend, smallest, sizes, hidden_groups),
        cutoffs and _cutoffs(cutoffs, smallest),
    )
