"""A like-for-like gap: its size among the class's own people, its test, and the verdict on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np
from scipy.special import ndtri

from fairaudit.core.published_cells import ResultAboutPeople
from fairaudit.methods.gap.exact import ExactTest
from fairaudit.study.outcome_scale import OutcomeScale

POWER = 0.8
MIN_OVERLAP_TO_RULE_OUT = 0.9  # the share of a class that must have counterparts, for a gap to be ruled out
UNADJUSTED_ALPHA = 0.05  # of an interval or a test that allows for no other


def critical_value(level: float) -> float:
    """Return the z that a two-sided test at this level must pass."""
    return float(-ndtri(max(level, 1e-300) / 2))


class GapVerdict(StrEnum):
    """The conclusion on one gap: significant against either side, possibly chance, ruled out, or too little data to
    tell.
    """

    PROTECTED_WORSE = "protected worse"
    REFERENCE_WORSE = "reference worse"
    MAY_BE_CHANCE = "may be chance"
    NO_GAP = "no gap"
    TOO_LITTLE_DATA = "too little data"
    CANNOT_BE_TESTED = "cannot be tested"


class UntestableReason(StrEnum):
    """Why a gap cannot be tested."""

    NO_COUNTERPARTS = "no counterparts"
    OUTCOME_FIXED = "outcome fixed"
    NO_SPREAD = "no spread"  # the table has only means


@dataclass(frozen=True)
class GapTest:
    """The test of the null hypothesis of no adjusted gap, on the standardised outcome, where higher is better."""

    theta: float = np.nan  # the gap, weighted towards the situations in which both classes are common
    standard_error: float = np.nan
    margin: float = np.nan  # half the width of θ's 95% interval
    p_value: float = np.nan  # two-sided, and exact where there are few people; NaN if no test can be relied on
    least_p_value: float = 1.0  # that these people could have given, however they had fared
    exact: ExactTest | None = None
    # Whether the p-value depends partly on each person's exact age.
    uses_individual_ages: bool = field(default=False, repr=False)

    @property
    def is_adverse(self) -> bool:
        """Return whether the statistic behind the p-value points against the protected class."""
        return self.exact.is_adverse if self.exact else self.theta < 0

    @property
    def implied_standard_error(self) -> float:
        """Return the standard error at which a normal distribution would give this test's p-value."""
        z = critical_value(self.p_value)
        return abs(self.theta) / z if 0.5 < z < 8 else self.standard_error

    @property
    def z(self) -> float:
        """Return the z statistic that corresponds to this test's p-value under a normal distribution, with the sign of
        the gap.
        """
        return self.theta / self.implied_standard_error


@dataclass(frozen=True)
class Gap(ResultAboutPeople):
    """The gap between a class and comparable reference people, in the units of `measure`. Unknown figures are NaN."""

    raw: float
    estimate: float  # the average over the class's own people
    low: float
    high: float
    verdict: GapVerdict
    standard_error: float = field(metadata={"json": "error"})  # of the estimate
    size: int
    rate: float  # of an amount, the mean
    reference_size: int
    reference_rate: float
    covered: float  # the share of the class who have counterparts
    reference_covered: float
    obstacle: UntestableReason | None = None
    p_value: float = np.nan  # that of the `test`, corrected for whatever else was tested
    information: float = np.nan  # Σ(S−e)²
    robustness: float = np.nan  # the share of what is left of both class and outcome that a missing factor must explain
    few_events: bool = False  # whether a side has too few people, clusters or events for any test but an exact one
    test: GapTest = field(default_factory=GapTest)
    margin_of_error: float = field(default=np.nan, repr=False)  # half the width of the plain 95% interval, in values
    # The limits within which a gap counts as small.
    tolerated_gap: tuple[float, float] = field(default=(0, 0), repr=False)
    measure: OutcomeScale = field(default_factory=OutcomeScale, repr=False)
    # The least and greatest possible gap, where the reference rate is a known constant.
    possible_range: tuple[float, float] | None = field(default=None, repr=False)

    @property
    def theta(self) -> float:
        """Return the overlap-weighted gap θ that is tested, in the user's units."""
        return float(self.measure.gap_in_user_units(self.test.theta))

    @property
    def comparable_rate(self) -> float:
        """Return the rate or mean that the protected class would have had if treated as comparable others were."""
        return self.measure.mean_if_gap_closed(self.estimate, self.rate)

    def _shortfall_implied_by_gap(self, gap: float) -> float:
        return (
            self.measure.higher_is_better_sign
            * self.size
            * (self.measure.mean_if_gap_closed(gap, self.rate) - self.rate)
        )

    @property
    def missing(self) -> float:
        """Return how many more favourable decisions, or how much more pay, the protected class would have at comparable
        people's rate.

        Reports and repairs use this figure.
        """
        return self._shortfall_implied_by_gap(self.estimate)

    @property
    def missing_interval(self) -> tuple[float, float]:
        """Return the confidence interval of `missing`, the decisions or the pay that the protected class lacks."""
        least, most = sorted(map(self._shortfall_implied_by_gap, (self.low, self.high)))
        return least, most

    @property
    def shortfall(self) -> float:
        """Return the protected class's shortfall as courts count it, with the total of favourable decisions
        held fixed.
        """
        return -self.test.theta * self.information if self.measure.is_rate else self.missing

    @property
    def shortfall_interval(self) -> tuple[float, float]:
        """Return the 95% interval of the shortfall."""
        margin = self.test.margin * self.information
        return (self.shortfall - margin, self.shortfall + margin) if self.measure.is_rate else self.missing_interval

    @property
    def is_established(self) -> bool:
        """Return whether either side fared significantly worse."""
        return self.verdict in (GapVerdict.PROTECTED_WORSE, GapVerdict.REFERENCE_WORSE)

    @property
    def is_exactly_none(self) -> bool:
        """Return whether comparable people got exactly the same amount, as on a strict pay scale."""
        tiny = max(abs(self.estimate), self.standard_error) < self.measure.standard_error(0, 1e-4)
        return bool(tiny and not (self.measure.is_rate or self.few_events))

    @property
    def is_significant(self) -> bool:
        """Return whether the gap's adjusted p-value is under 5%."""
        return self.p_value < UNADJUSTED_ALPHA

    @property
    def detectable(self) -> float:
        """Return the smallest gap that a test of this comparison alone would detect with 80% power."""
        return self.min_detectable_gap_at_critical_z(critical_value(UNADJUSTED_ALPHA))

    def min_detectable_gap_at_critical_z(self, critical_z: float) -> float:
        """Return the smallest gap whose z would pass a `critical_z` value with 80% power."""
        return float(
            (critical_z + ndtri(POWER)) * self.measure.standard_error(self.test.theta, self.test.standard_error)
        )

    def with_margin_of_error(self, margin: float) -> "Gap":
        """Return the gap with a confidence interval of the given half width on the standardised scale, keeping rates
        within 0 and 1.
        """
        centre = self.measure.to_standardised(self.estimate)
        ends = np.array([centre - margin, centre + margin])
        limits = self.possible_range or (self.rate - 1, self.rate)
        low, high = self.measure.interval_in_user_units(*(np.clip(ends, *limits) if self.measure.is_rate else ends))
        return replace(self, low=low, high=high)

    def with_verdict(self, p_value: float, alpha: float = UNADJUSTED_ALPHA, critical_z: float | None = None) -> "Gap":
        """Return the gap with the verdict that an adjusted p-value gives.

        A gap is established only if the test and the estimate agree in sign. Its interval is then widened to allow for
        a search in which it had to pass a `critical_z` z.
        """
        gap = replace(self.with_margin_of_error(self.margin_of_error), p_value=p_value)
        difference = self.measure.to_standardised(self.estimate)
        if self.obstacle:
            return replace(gap, verdict=GapVerdict.CANNOT_BE_TESTED)
        if p_value < alpha and difference and self.test.is_adverse == (difference < 0):
            gap = (
                gap.with_margin_of_error(self.margin_of_error * critical_z / critical_value(UNADJUSTED_ALPHA))
                if critical_z
                else gap
            )
            if self.test.exact:  # it rules out the other side, which the crude interval of so few people may not
                low, high = (gap.low, min(gap.high, 0.0)) if gap.estimate < 0 else (max(gap.low, 0.0), gap.high)
                gap = replace(gap, low=low, high=high)
            return replace(gap, verdict=GapVerdict.PROTECTED_WORSE if difference < 0 else GapVerdict.REFERENCE_WORSE)
        if self.test.p_value < UNADJUSTED_ALPHA or (abs(difference) > self.margin_of_error and not self.few_events):
            return replace(gap, verdict=GapVerdict.MAY_BE_CHANCE)
        is_small = (
            self.tolerated_gap[0] < difference - self.margin_of_error
            and difference + self.margin_of_error < self.tolerated_gap[1]
        )
        is_of_all = self.covered >= MIN_OVERLAP_TO_RULE_OUT and not self.few_events
        return replace(gap, verdict=GapVerdict.NO_GAP if is_small and is_of_all else GapVerdict.TOO_LITTLE_DATA)


def holm_corrected(gaps: Sequence[Gap], alpha: float = UNADJUSTED_ALPHA) -> list[Gap]:
    """Return the gaps with p-values and verdicts adjusted by Holm's (1979) method."""
    found, tested = list(gaps), [place for place, gap in enumerate(gaps) if np.isfinite(gap.test.p_value)]
    tested.sort(key=lambda place: gaps[place].test.p_value)  # statsmodels would collect all garbage at each call
    scaled = [gaps[place].test.p_value * (len(tested) - rank) for rank, place in enumerate(tested)]
    for place, p_value in zip(tested, np.minimum(np.maximum.accumulate(scaled), 1), strict=True):
        found[place] = gaps[place].with_verdict(float(p_value), alpha)
    return found
