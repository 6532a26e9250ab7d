"""Whose amount moves, and how far: only in their favour, and those furthest behind comparable others first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints
from fairaudit.core.notes import Code, Note
from fairaudit.methods.gap.baseline import Baseline, Contrast, testable_categories
from fairaudit.methods.gap.estimate import Verdict, like_for_like
from fairaudit.methods.groups.results import Group
from fairaudit.methods.raw.levels import expected_of_reference
from fairaudit.methods.repair.result import Price
from fairaudit.methods.repair.selection import bands
from fairaudit.spec.plan import Plan
from fairaudit.study.amounts import time_shares
from fairaudit.study.outcome import Amount

_STEPS = 10  # of the curve of cost against gap
_HALVINGS = 30
_NOUGHT = 1e-6


@dataclass(frozen=True, eq=False)
class Target:
    """A gap to close."""

    label: str
    contrast: Contrast
    in_context: Bools  # per entry of the study


@dataclass(frozen=True, eq=False)
class Raises:
    """The arrays have one value per row of the study that gets one, in the table's order."""

    rows: Ints  # in the population
    sums: Floats  # what each of its people gets on top, for their hours; negative where less is better
    expected: Floats  # what comparable others get, for those hours
    reasons: list[str]  # the first gap that it helps to close
    price: Price
    prices: tuple[Price, ...]
    notes: tuple[Note, ...]


def _highest(holds: Callable[[Floats], Bools], low: Floats, high: Floats) -> Floats:
    """By bisection, several at once: the highest values for which something still `holds`."""
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = np.where(fits := holds(middle), middle, low), np.where(fits, high, middle)
    return low


def _closing(outcome: Amount, target: Target, lifted: Floats, eligible: Bools, part: float) -> Floats:
    """Per entry of the contrast, the lift in value that closes a `part` of the gap that those already `lifted` leave.

    The bands of the expected amount that are furthest behind come up first, to a common gap. Within a band, those
    furthest behind come up to a common distance from what is expected for them.
    """
    contrast, rows = target.contrast, target.contrast.rows
    there = target.in_context[rows]
    values = (outcome.values + lifted)[rows]
    class_residual = contrast.inside - contrast.propensity
    gain, band = there * contrast.design.weights * class_residual, bands(contrast, contrast.inside & there)
    may = eligible[rows] & contrast.inside & there & contrast.counterparts()
    behind = np.maximum(expected_of_reference(outcome, contrast, target.in_context) - values, 0) * may
    balance, information, room = (
        np.bincount(band, gain * term) for term in (values - contrast.expected, class_residual, behind)
    )
    if (owed := -part * balance.sum()) <= 0:
        return np.zeros(len(rows))

    def needed(level: Floats) -> Floats:
        return np.clip(level * information - balance, 0, room)

    widest = np.array([np.ptp(values) + behind.max()])
    needs = needed(_highest(lambda level: np.array([needed(level).sum() <= owed]), -widest, widest))
    band, gain, lacking = band[may], gain[may], behind[may]

    def enough(distance: Floats) -> Bools:
        return np.bincount(band, gain * np.maximum(lacking - distance[band], 0), len(needs)) >= needs

    distance = _highest(enough, np.zeros(len(needs)), np.full(len(needs), behind.max()))
    behind[may] = np.maximum(lacking - distance[band], 0) * (needs[band] > 0)
    return behind


def _targets(baseline: Baseline, groups: Sequence[Group], plan: Plan) -> tuple[list[Target], Note | None]:
    """The flagged groups from the smallest up, then the class. A budget also goes to a gap that may be chance."""
    gap, pooled = like_for_like(baseline, baseline.pooled), baseline.pooled
    ordered = sorted(groups, key=lambda group: group.size)
    targets = [Target(group.label, group.contrast, group.in_context) for group in ordered if group.contrast]
    wished = plan.budget is not None and gap.measure.difference(gap.estimate) < -_NOUGHT and not gap.scant
    if (gap.verdict == Verdict.PROTECTED_WORSE or wished) and not plan.groups_only:
        return [*targets, Target(pooled.category.label, pooled, np.ones(len(baseline.study), bool))], None
    if targets:
        return targets, (Code.GROUPS_AS_ASKED if plan.groups_only else Code.GROUPS_ALONE)(groups=len(targets))
    if gap.obstacle:
        return [], Code.UNCHANGED_UNTESTABLE()
    return [], Code.UNCHANGED_NO_GROUP() if plan.groups_only else Code.UNCHANGED_NO_GAP()


class _Payroll:
    """Turns lifts in value into sums of the source's precision, one for each row."""

    def __init__(self, baseline: Baseline, outcome: Amount, targets: Sequence[Target], unit: float) -> None:
        study = baseline.study
        self.baseline, self.outcome, self.targets, self.unit = baseline, outcome, targets, unit
        self.shares = time_shares(study.population.columns, study.question)[study.rows]
        _, self.first, self.row = np.unique(study.rows, return_index=True, return_inverse=True)
        self.people = np.bincount(self.row, study.design.counts).astype(np.int64)
        gaps = {one: like_for_like(baseline, baseline.contrast(one)) for one in testable_categories(study, True)[0]}
        self.spared = [one for one, gap in gaps.items() if gap.measure.sign * gap.estimate > 0 and len(gaps) > 1]

    def sums(self, part: float) -> tuple[Floats, Ints]:
        """Per row, the size of its raise, and the target that it is for."""
        study, outcome = self.baseline.study, self.outcome
        lifted, reason = np.zeros(len(study)), np.zeros(len(study), int)
        unspared = ~np.any([np.zeros(len(study), bool), *map(study.members, self.spared)], axis=0)
        for place, target in enumerate(self.targets):
            rows, eligible = target.contrast.rows, unspared | (not target.in_context.all())
            # Each target has the same part of what the earlier ones would leave it if they were closed in full.
            more = _closing(outcome, target, lifted / part, eligible, part) if part else 0.0
            reason[rows[(more > 0) & (lifted[rows] == 0)]] = place
            lifted[rows] += more
        moved = np.abs(outcome.measure.amount(outcome.values + lifted) - outcome.measure.amount(outcome.values))
        steps = np.bincount(self.row, study.design.counts * moved * self.shares) / self.people / self.unit
        # What rounding takes from one goes to the next, so that whole marks can close a gap of half a mark.
        order, whole = np.lexsort((self.first, -steps)), np.zeros(len(steps))
        whole[order] = np.diff(np.round(np.cumsum(steps[order])), prepend=0)
        return whole * self.unit, reason[self.first]

    def price(self, sums: Floats) -> Price:
        outcome, measure, pooled = self.outcome, self.outcome.measure, self.baseline.pooled
        gaps = measure.between(outcome.amounts + measure.sign * sums[self.row] / self.shares, outcome.amounts)
        lifts = measure.sign * (np.log1p(np.maximum(gaps, -0.999)) if measure.is_relative else gaps) / measure.spread
        class_residual = pooled.inside - pooled.propensity
        left = pooled.design.total(class_residual * (outcome.values + lifts - pooled.expected)) / pooled.design.total(
            class_residual**2
        )
        return Price(float(self.people @ sums), int(self.people[sums > 0].sum()), float(measure.gap(left)))


def raises(baseline: Baseline, groups: Sequence[Group], plan: Plan, unit: float) -> Raises:
    """Each is a whole number of the `unit`."""
    study, outcome = baseline.study, baseline.study.outcome
    assert isinstance(outcome, Amount)
    targets, why = _targets(baseline, groups, plan)
    payroll, part, notes = _Payroll(baseline, outcome, targets, unit), 1.0, [why] if why else []
    prices = tuple(payroll.price(payroll.sums(step / _STEPS)[0]) for step in range(_STEPS + 1) if targets)
    if targets and (budget := plan.budget) is not None and prices[-1].cost > budget:
        fits = _highest(lambda x: np.array([payroll.people @ payroll.sums(x[0])[0] <= budget]), np.zeros(1), np.ones(1))
        part = float(fits[0])
        notes.append(Code.BUDGET_SPENT())
    sums, reason = payroll.sums(part)
    if targets:
        notes.insert(0, Code.RAISED())
        if payroll.spared:
            notes.append(Code.SPARED(categories=[one.label for one in payroll.spared]))
        if why is None and prices[-1].gap / prices[0].gap > 0.1:
            notes.append(Code.NOT_ENOUGH())
    paid, entries = sums > 0, payroll.first[sums > 0]
    expected = np.full(len(study), np.nan)
    for place, target in enumerate(targets):
        theirs = reason[payroll.row][target.contrast.rows] == place
        values = expected_of_reference(outcome, target.contrast, target.in_context)
        expected[target.contrast.rows[theirs]] = values[theirs]
    return Raises(
        rows=study.rows[entries],
        sums=outcome.measure.sign * sums[paid],
        expected=(outcome.measure.amount(expected) * payroll.shares)[entries],
        reasons=[targets[place].label for place in reason[paid]],
        price=payroll.price(sums),
        prices=prices,
        notes=tuple(notes),
    )
