"""The size of an effect that is reported because it stood out, and so looks larger than it is (the winner's curse)."""

from dataclasses import replace

from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from fairaudit.methods.gap.estimate import Gap


def after_selection(estimate: float, error: float, critical: float) -> tuple[float, float, float]:
    """An estimate and its interval, given that it was picked for lying `critical` standard errors from 0.

    The interval has the search's own threshold, so it holds for all that was searched at once. The estimate is
    median-unbiased for a normal that is seen only beyond that threshold (Zhong and Prentice, 2008). Just beyond it that
    falls to nothing, so it is kept to at least half of what was seen.
    """
    z = abs(estimate) / max(error, 1e-300)
    critical = min(critical, z * (1 - 1e-9))  # the search's own test may have been a little surer

    def above_median(mean: float) -> float:
        return float(ndtr(mean - z) / (ndtr(mean - critical) + ndtr(-mean - critical)) - 0.5)

    if z > critical + 6 or not above_median(0) < 0 < above_median(z):
        share = 1.0 if z > critical + 1 else 0.5
    else:
        share = max(brentq(above_median, 0, z) / z, 0.5, 1 - critical / z)
    return share * estimate, estimate - critical * error, estimate + critical * error


def critical_value(level: float) -> float:
    """The z that a two-sided test at this level must pass."""
    return float(-ndtri(max(level, 1e-300) / 2))


def difference_of(gap: Gap) -> tuple[float, float]:
    """A gap in the methods' own values, with the standard error at which a normal would give its p-value."""
    difference = gap.measure.difference(gap.estimate)
    z = critical_value(gap.p_value)
    return difference, abs(difference) / z if 0.5 < z < 8 else gap.error / gap.measure.error(difference, 1)


def as_selected(gap: Gap, critical: float) -> Gap:
    """A gap that was established, with the estimate and the interval that allow for the search."""
    estimate, low, high = after_selection(*difference_of(gap), critical)
    low, high = gap.measure.ends(*((max(low, -1.0), min(high, 1.0)) if gap.measure.is_rate else (low, high)))
    return replace(gap, estimate=float(gap.measure.gap(estimate)), low=low, high=high)
