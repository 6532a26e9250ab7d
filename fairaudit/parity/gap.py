"""The like-for-like gap (double machine learning, partially linear model) and its verdict."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy import stats

from fairaudit.arrays import Bools, Floats
from fairaudit.parity.baseline import FEWEST, Baseline, Contrast
from fairaudit.study.design import Design
from fairaudit.study.outcome import Outcome
from fairaudit.study.screen import Leak

FEWEST_COVERED = 0.1
POWER = 0.8


class Verdict(StrEnum):
    PROTECTED_WORSE = "protected worse"
    REFERENCE_WORSE = "reference worse"
    NO_GAP = "no gap"
    TOO_LITTLE_DATA = "too little data"
    CANNOT_BE_TESTED = "cannot be tested"


class Obstacle(StrEnum):
    """Why a gap cannot be tested."""

    NO_COUNTERPARTS = "no counterparts"
    OUTCOME_FIXED = "outcome fixed"


@dataclass(frozen=True)
class Gap:
    """Protected minus reference favourable rate, as fractions. What cannot be tested is NaN."""

    raw: float
    estimate: float
    low: float
    high: float
    verdict: Verdict
    error: float  # the standard error
    size: int
    rate: float
    reference_size: int
    reference_rate: float
    covered: float  # the share of the protected who have counterparts
    reference_covered: float
    obstacle: Obstacle | None = None

    @property
    def detectable(self) -> float:
        """The size of gap that this table would show four times in five."""
        return float((stats.norm.ppf(0.975) + stats.norm.ppf(POWER)) * self.error)


def estimate_gap(outcome: Outcome, p: Floats, inside: Bools, e: Floats, design: Design) -> tuple[float, float]:
    """θ = Σ(S−e)(y−p) / Σ(S−e)², and its standard error."""
    class_residual, outcome_residual = inside - e, outcome.values - p
    information = design.total(class_residual**2)
    theta = design.total(class_residual * outcome_residual) / information
    sandwich = design.variance(class_residual * (outcome_residual - theta * class_residual))
    # The sandwich collapses when a small class happens to share one outcome. What p(x) expects does not.
    expected = design.variance_from(class_residual**2 * outcome.variance(p))
    effective_size = information**2 / design.variance(class_residual**2)
    trust = effective_size / (effective_size + 50)
    return float(theta), float(np.sqrt(trust * sandwich + (1 - trust) * expected) / information)


def like_for_like(baseline: Baseline, contrast: Contrast) -> Gap:
    study, design, inside = baseline.study, contrast.design, contrast.inside
    outcome = study.outcome[contrast.rows]
    widest = outcome.widest_gap
    rate, reference_rate = outcome.summary(design, inside), outcome.summary(design, ~inside)
    size, reference_size = design.people(inside), design.people(~inside)
    counterparts = contrast.counterparts() & (Leak.CLASS not in study.leaks.values())
    covered = design.mean(counterparts, inside)
    obstacle = Obstacle.NO_COUNTERPARTS if covered < FEWEST_COVERED else None
    if not obstacle and baseline.outcome_is_fixed:
        obstacle = Obstacle.OUTCOME_FIXED

    theta = error = np.nan
    if not obstacle:
        theta, error = estimate_gap(outcome, baseline.p[contrast.rows], inside, contrast.e, design)
    units = min(design.units(inside), design.units(~inside))
    margin = stats.t.ppf(0.975, max(units - 1, 1)) * error
    low, high = float(np.clip(theta - margin, -widest, widest)), float(np.clip(theta + margin, -widest, widest))
    if obstacle:
        verdict = Verdict.CANNOT_BE_TESTED
    elif units < FEWEST:
        verdict = Verdict.TOO_LITTLE_DATA
    elif high < 0 or low > 0:
        verdict = Verdict.PROTECTED_WORSE if high < 0 else Verdict.REFERENCE_WORSE
    else:
        verdict = Verdict.TOO_LITTLE_DATA if low <= -outcome.material_gap(reference_rate) else Verdict.NO_GAP
    return Gap(
        raw=rate - reference_rate,
        estimate=float(np.clip(theta, -widest, widest)),
        low=low,
        high=high,
        verdict=verdict,
        error=error,
        size=size,
        rate=rate,
        reference_size=reference_size,
        reference_rate=reference_rate,
        covered=covered,
        reference_covered=design.mean(counterparts, ~inside),
        obstacle=obstacle,
    )
