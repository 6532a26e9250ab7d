"""Conversions between the standardised values that the methods work on and the figures that a user is shown."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fairaudit.spec.question import AmountScale


@dataclass(frozen=True)
class OutcomeScale:
    """The scale of an outcome, which converts between the user's units and standardised values, where higher is better.

    A standardised value is `higher_is_better_sign` · (the amount or its logarithm − `centre`) / `standard_deviation`. A
    *difference* is between two standardised values. A *gap* is that difference in the user's units, so that −0.05 means
    5% less. For a rate, which has no `scale`, the two are equal.
    """

    scale: AmountScale | None = None
    higher_is_better_sign: int = 1
    centre: float = 0.0
    standard_deviation: float = 1.0
    unit_symbol: str = ""  # the currency sign or the % that the column is written with
    display_factor: int = 1  # the factor by which its sheet shows it: 100, where 0.07 is shown as 7%
    has_common_unit: bool = True  # whether the amounts are in one unit, so that a mean or a sum of them has a meaning

    @property
    def is_rate(self) -> bool:
        return self.scale is None

    @property
    def rate_or_mean_label(self) -> str:
        """Return what a group's average outcome is called: "rate" or "mean"."""
        return "rate" if self.is_rate else "mean"

    @property
    def is_relative(self) -> bool:
        return self.scale == AmountScale.PERCENT

    def gap_in_user_units(self, difference: Any) -> Any:
        """Return a difference of standardised values as a gap in the user's units."""
        change = self.higher_is_better_sign * self.standard_deviation * difference
        return np.expm1(np.clip(change, -30, 30)) if self.is_relative else change

    def to_standardised(self, gap: float) -> float:
        """Return a gap in the user's units as a difference of standardised values. It undoes `gap_in_user_units`."""
        return float(np.log1p(gap) if self.is_relative else gap) * self.higher_is_better_sign / self.standard_deviation

    def interval_in_user_units(self, low: float, high: float) -> tuple[float, float]:
        """Return an interval of standardised differences as an interval of gaps, with its lower end first."""
        first, second = float(self.gap_in_user_units(low)), float(self.gap_in_user_units(high))
        return (first, second) if self.higher_is_better_sign > 0 else (second, first)

    def standard_error(self, difference: float, of_difference: float) -> float:
        """Return the standard error of a gap, from that of its standardised difference (the delta method)."""
        return float(
            self.standard_deviation
            * of_difference
            * (1 + self.gap_in_user_units(difference) if self.is_relative else 1)
        )

    def standardised_to_amount(self, values: Any) -> Any:
        """Return standardised values as the amounts that they stand for."""
        plain = self.centre + self.higher_is_better_sign * self.standard_deviation * values
        return np.exp(plain) if self.is_relative else plain

    def gap_between(self, one: Any, other: Any) -> Any:
        """Return the gap between two rates or amounts: relative on the percent scale, or else their difference."""
        return one / other - 1 if self.is_relative else one - other

    def mean_if_gap_closed(self, gap: float, one: float) -> float:
        """Return what a group's rate or mean amount would be if the given gap were closed."""
        return one / (1 + gap) if self.is_relative else one - gap
