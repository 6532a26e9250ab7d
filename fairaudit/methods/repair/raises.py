"""Choose whose amount is raised and by how much.

Nobody loses, and those furthest behind comparable others come first.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints
from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.core.published_cells import placeholder_rows_for_head_counts
from fairaudit.methods.process.change import data_recalibrated_to_period
from fairaudit.methods.raw.amounts import expected_reference_outcomes
from fairaudit.methods.repair.harms import FindingToRepair
from fairaudit.methods.repair.result import RaiseCost
from fairaudit.study.amounts import full_time_shares
from fairaudit.study.currencies import conversion_factors
from fairaudit.study.outcome import AmountOutcome
from fairaudit.study.population import AuditedRows

_COST_CURVE_STEPS = 10  # of the curve of cost against gap
_BISECTION_STEPS = 30
_BANDS, _MIN_PEOPLE_PER_BAND = 10, 15  # the most bands, and the fewest people in each
# An amount that is this far from the expected one, as a share and in robust deviations, is taken for an error.
_OUTLIER_SHARE = 0.5
_OUTLIER_DEVIATIONS = 5


@dataclass(frozen=True, eq=False)
class PayRaises:
    """The planned raises and their cost. The arrays have one value for each row of the population."""

    raise_by_row: Floats  # what each of its people gets on top, for their hours; negative where less is better
    comparable_pay: Floats  # what comparable others get, for those hours
    harm_index: Ints  # the first that it helps to undo
    is_outlier: Bools
    total_cost: RaiseCost
    cost_curve: tuple[RaiseCost, ...]
    notes: tuple[Note, ...]


def _largest_value_by_bisection(holds: Callable[[Floats], Bools], low: Floats, high: Floats) -> Floats:
    """Return the highest values for which `holds` is still true, by bisecting several intervals at once."""
    for _ in range(_BISECTION_STEPS):
        middle = (low + high) / 2
        low, high = np.where(fits := holds(middle), middle, low), np.where(fits, high, middle)
    return low


class _PayGapToClose:
    """One finding's pay gap, as arrays over the underpaid people, without those whose pay looks like an error."""

    def __init__(self, harm: FindingToRepair) -> None:
        study, outcome, there = harm.study, harm.study.outcome, np.flatnonzero(harm.entry_mask)
        assert isinstance(outcome, AmountOutcome)
        contrast = data_recalibrated_to_period(
            harm.nuisance_models.data_for_whole_protected_class, there, outcome, harm.nuisance_models.features
        )
        due = expected_reference_outcomes(outcome, contrast)[contrast.is_in_category]
        entries = there[contrast.is_in_category]
        # On average they are behind by just what the finding tells.
        due -= study.sampling_design[entries].weighted_mean(
            due - outcome.values[entries]
        ) + outcome.measure.to_standardised(harm.gap.estimate)
        behind, amounts = due - outcome.values[entries], outcome.amounts[entries]
        typical = np.median(behind)
        spread = np.median(np.abs(behind - typical)) / 0.6745
        is_outlier = np.abs(outcome.measure.standardised_to_amount(due) - amounts) > _OUTLIER_SHARE * np.abs(amounts)
        is_outlier &= behind > max(typical, 0) + _OUTLIER_DEVIATIONS * spread
        self.outliers = study.rows[entries[is_outlier]]
        self.outliers_due = due[is_outlier]
        entries = entries[~is_outlier]
        self.rows, self.values, self.due = study.rows[entries], outcome.values[entries], due[~is_outlier]
        self.weights, counts = study.sampling_design.weights[entries], study.sampling_design.people_per_entry[entries]
        shares = np.linspace(0, 1, int(np.clip(counts.sum() // _MIN_PEOPLE_PER_BAND, 1, _BANDS)) + 1)[1:-1]
        self.band = np.searchsorted(np.quantile(self.due, shares, method="inverted_cdf", weights=counts), self.due)

    def remaining_gap(self, raises_so_far: Floats) -> float:
        """Return the gap that remains after the rows are raised by `raises_so_far`, with the models held fixed."""
        return float(np.average(self.values + raises_so_far[self.rows] - self.due, weights=self.weights))

    def raises_closing_share_of_gap(self, raises_so_far: Floats, part: float) -> Floats:
        """Return each underpaid person's standardised raise, such that a fraction `part` of the remaining gap is
        closed.

        The bands of the expected amount that are furthest behind come up first, to a common gap. Within a band, those
        furthest behind come up to a common distance from what is expected for them.
        """
        ahead, band = self.values + raises_so_far[self.rows] - self.due, self.band
        behind = np.maximum(-ahead, 0)
        balance, people, room = (np.bincount(band, self.weights * term) for term in (ahead, 1, behind))
        if (owed := -part * balance.sum()) <= 0:
            return np.zeros(len(ahead))

        def needed(level: Floats) -> Floats:
            return np.clip(level * people - balance, 0, room)

        def enough(distance: Floats) -> Bools:
            return np.bincount(band, self.weights * np.maximum(behind - distance[band], 0)) >= needs

        widest = np.abs(ahead).max(keepdims=True)
        needs = needed(
            _largest_value_by_bisection(lambda level: np.array([needed(level).sum() <= owed]), -widest, widest)
        )
        distance = _largest_value_by_bisection(enough, np.zeros(len(needs)), np.full(len(needs), behind.max()))
        return np.asarray(np.maximum(behind - distance[band], 0) * (needs[band] > 0))


class _RaiseToMoneyConverter:
    """A converter from raises on the standardised scale to sums of money, rounded as the source column is."""

    def __init__(self, population: AuditedRows, harms: Sequence[FindingToRepair], unit: float) -> None:
        assert isinstance(population.outcome, AmountOutcome)
        self.outcome, self.people, self.unit = population.outcome, population.people_per_row, unit
        self.gaps = list(map(_PayGapToClose, harms))
        self.worth = conversion_factors(population.columns, population.question)
        # The factors that convert a full-time amount to each row's own hours and currency.
        self.shares = full_time_shares(population.columns, population.question) / self.worth
        self.due, self.outliers = np.full(len(self.people), -np.inf), np.zeros(len(self.people), bool)
        for gap in self.gaps:
            np.maximum.at(self.due, np.r_[gap.rows, gap.outliers], np.r_[gap.due, gap.outliers_due])
            self.outliers[gap.outliers] = True

    def _rounded_to_source_precision(self, rows: Ints, values: Floats) -> Floats:
        moved = np.abs(self.outcome.measure.standardised_to_amount(values) - self.outcome.amounts[rows])
        return np.asarray(moved * self.shares[rows] / self.unit)

    def raises_by_row(self, part: float) -> tuple[Floats, Ints]:
        """Return each row's pay raise when the fraction `part` of every gap is closed, and the index of the finding
        that the raise is for.
        """
        lifted, harm = np.zeros(len(self.people)), np.zeros(len(self.people), int)
        for place, gap in enumerate(self.gaps if part else ()):
            # Each has the same part of what the earlier ones would leave it if they were closed in full.
            more = gap.raises_closing_share_of_gap(lifted / part, part)
            harm[gap.rows[(more > 0) & (lifted[gap.rows] == 0)]] = place
            lifted[gap.rows] += more
        rows, sums = np.flatnonzero(lifted), np.zeros(len(lifted))
        steps = self._rounded_to_source_precision(rows, self.outcome.values[rows] + lifted[rows])
        # What rounding takes from one goes to the next, so that whole marks can close a gap of half a mark.
        order = np.lexsort((self.outcome.amounts[rows], -steps))
        sums[rows[order]] = np.diff(np.round(np.cumsum(steps[order])), prepend=0)
        sums[rows] = np.minimum(
            sums[rows], np.maximum(np.round(self._rounded_to_source_precision(rows, self.due[rows])), 1)
        )
        return sums * self.unit, harm

    def cost_of(self, sums: Floats) -> RaiseCost:
        """Return the total cost of some raises, and the gap that they leave in the widest finding."""
        amounts, measure = self.outcome.amounts, self.outcome.measure
        with np.errstate(all="ignore"):
            gaps = np.nan_to_num(
                measure.gap_between(amounts + measure.higher_is_better_sign * sums / self.shares, amounts)
            )
        lifts = (
            measure.higher_is_better_sign
            * (np.log1p(np.maximum(gaps, -0.999)) if measure.is_relative else gaps)
            / measure.standard_deviation
        )
        left = measure.gap_in_user_units(self.gaps[-1].remaining_gap(lifts)) if self.gaps else np.nan
        people = int(self.people[sums > 0].sum())
        return RaiseCost(
            float(self.people @ (sums * self.worth)),
            people,
            float(left),
            about=placeholder_rows_for_head_counts(people),
        )


def raises_closing_all_gaps(population: AuditedRows, harms: Sequence[FindingToRepair], unit: float) -> Floats:
    """Return for each row, in its own unit, the size of the raise that each of its people needs to close every gap."""
    return _RaiseToMoneyConverter(population, harms, unit).raises_by_row(1)[0]


def plan_raises(
    population: AuditedRows, harms: Sequence[FindingToRepair], budget: float | None, unit: float
) -> PayRaises:
    """Return the raises that close the harms' gaps, in multiples of `unit`.

    A `budget` closes the same share of every gap.
    """
    payroll = _RaiseToMoneyConverter(population, harms, unit)
    part = 1.0
    notes = [NoteTemplate.RAISED()] if harms else []
    prices = tuple(
        payroll.cost_of(payroll.raises_by_row(step / _COST_CURVE_STEPS)[0])
        for step in range(_COST_CURVE_STEPS + 1)
        if harms
    )
    if budget is not None and not population.outcome.measure.has_common_unit:
        raise InputError(say("A budget needs the amounts in one unit. Say what each is worth, with {--factor}."))
    if harms and budget is not None and prices[-1].cost > budget:
        fits = _largest_value_by_bisection(
            lambda x: np.array([payroll.cost_of(payroll.raises_by_row(x[0])[0]).cost <= budget]),
            np.zeros(1),
            np.ones(1),
        )
        part = float(fits[0])
        notes.append(NoteTemplate.BUDGET_SPENT())
    if prices and prices[-1].cost and prices[-1].gap / prices[0].gap > 0.1:
        notes.append(NoteTemplate.NOT_ENOUGH())
    (sums, harm), measure = payroll.raises_by_row(part), population.outcome.measure
    expected = measure.standardised_to_amount(np.where(np.isfinite(payroll.due), payroll.due, np.nan)) * payroll.shares
    return PayRaises(
        measure.higher_is_better_sign * sums,
        expected,
        harm,
        payroll.outliers,
        payroll.cost_of(sums),
        prices,
        tuple(notes),
    )
