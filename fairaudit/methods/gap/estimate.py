"""The like-for-like gap (double machine learning, partially linear model) and its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import cast

import numpy as np
from scipy import stats

from fairaudit.core.arrays import Bools, Floats, Ints
from fairaudit.core.cell import About, OfPeople, head_count
from fairaudit.methods.gap.baseline import FEWEST, Baseline, Contrast
from fairaudit.study.design import Design
from fairaudit.study.measure import Measure
from fairaudit.study.outcome import Outcome
from fairaudit.study.prepare import Study
from fairaudit.study.screen import Leak

FEWEST_COVERED = 0.1
POWER = 0.8
_FEW_SITUATIONS = 50
FEWEST_EVENTS = 4  # of the rarer outcome in a class: with fewer, even none at all is within chance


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
class Gap(OfPeople):
    """Protected against reference, in the terms of the `measure`. What cannot be tested is NaN."""

    raw: float
    estimate: float
    low: float
    high: float
    verdict: Verdict
    error: float  # the standard error
    size: int
    rate: float  # of an amount, the mean
    reference_size: int
    reference_rate: float
    covered: float  # the share of the protected who have counterparts
    reference_covered: float
    obstacle: Obstacle | None = None
    p_value: float = np.nan  # two-sided; a category's allows for how many categories were tested
    information: float = np.nan  # Σ(S−e)²: the people that a gap of 1 would come to
    robustness: float = np.nan  # the share of what is left of both class and outcome that a missing factor must explain
    scant: bool = False  # whether a class has too few people, clusters or events for the interval to be relied on
    measure: Measure = field(default_factory=Measure, repr=False)

    def _lacking(self, gap: float) -> float:
        if self.measure.is_rate:
            return -gap * self.information
        return self.measure.sign * self.size * (self.measure.without(gap, self.rate) - self.rate)

    @property
    def shortfall(self) -> float:
        """The favourable decisions, or the sum, that the class lacks. It is negative for a surplus."""
        return self._lacking(self.estimate)

    def missing_at(self, gap: float) -> float:
        """The favourable decisions, or the sum, that the class would have on top without a gap of this size."""
        return -gap * self.size if self.measure.is_rate else self._lacking(gap)

    @property
    def missing(self) -> float:
        """What the class lacks, had it been treated as the reference was. Findings are told and ranked by this."""
        return self.missing_at(self.estimate)

    @property
    def missing_interval(self) -> tuple[float, float]:
        """From the least to the most."""
        least, most = sorted(map(self.missing_at, (self.low, self.high)))
        return least, most

    def turned(self) -> "Gap":
        """The same gap, of the reference against the protected."""
        measure, sides = self.measure, {Verdict.PROTECTED_WORSE, Verdict.REFERENCE_WORSE}
        estimate, low, high = (
            float(measure.gap(-measure.difference(one))) for one in (self.estimate, self.high, self.low)
        )
        return replace(
            self,
            raw=float(measure.between(self.reference_rate, self.rate)),
            estimate=estimate,
            low=low,
            high=high,
            verdict=(sides - {self.verdict}).pop() if self.verdict in sides else self.verdict,
            error=measure.error(
                measure.difference(estimate), self.error / measure.error(measure.difference(self.estimate), 1)
            ),
            size=self.reference_size,
            rate=self.reference_rate,
            reference_size=self.size,
            reference_rate=self.rate,
            covered=self.reference_covered,
            reference_covered=self.covered,
            about=self.about[::-1],
        )

    @property
    def shortfall_interval(self) -> tuple[float, float]:
        first, second = self._lacking(self.high), self._lacking(self.low)
        return (first, second) if self.measure.sign > 0 else (second, first)

    @property
    def is_exactly_none(self) -> bool:
        """Whether like got exactly the same amount, as on a strict pay scale."""
        tiny = max(abs(self.estimate), self.error) < self.measure.error(0, 1e-4)
        return bool(tiny and not (self.measure.is_rate or self.scant))

    @property
    def is_significant(self) -> bool:
        """Whether its own test can be relied on, and rules out chance."""
        return self.p_value < 0.05 and not self.scant

    @property
    def detectable(self) -> float:
        """The size of gap that this table would show four times in five."""
        return float((stats.norm.ppf(0.975) + stats.norm.ppf(POWER)) * self.error)


def estimate_gap(
    outcome: Outcome, expected: Floats, inside: Bools, propensity: Floats, design: Design
) -> tuple[float, float]:
    """θ = Σ(S−e)(y−p) / Σ(S−e)², and its standard error (Robinson, 1988; Chernozhukov and others, 2018).

    S says who is `inside` the category, e is the `propensity` to be so, and p is the `expected` outcome.
    """
    class_residual, outcome_residual = inside - propensity, outcome.values - expected
    information = design.total(class_residual**2)
    theta = design.total(class_residual * outcome_residual) / information
    sandwich = design.variance(class_residual * (outcome_residual - theta * class_residual))
    # The sandwich collapses when a small class happens to share one outcome. What p(x) expects does not.
    model_based = max(sandwich, design.variance_from(class_residual**2 * outcome.variance(expected)))
    size = min(_effective_size(class_residual, design), 4 * _events(outcome, expected, inside, design))
    trust = size / (size + 50)
    return float(theta), float(np.sqrt(trust * sandwich + (1 - trust) * model_based) / information)


def _effective_size(class_residual: Floats, design: Design) -> float:
    return design.total(class_residual**2) ** 2 / design.variance(class_residual**2)


def _events(outcome: Outcome, expected: Floats, inside: Bools, design: Design) -> float:
    return min(outcome.events(expected, design, side) for side in (inside, ~inside))


def robustness_value(class_residual: Floats, outcome_residual: Floats, design: Design) -> float:
    """Cinelli and Hazlett's, from the correlation of the two residuals."""
    spreads = design.total(class_residual**2) * design.total(outcome_residual**2)
    explained = min(design.total(class_residual * outcome_residual) ** 2 / max(spreads, 1e-300), 1 - 1e-9)
    f2 = explained / (1 - explained)
    return float((np.sqrt(f2**2 + 4 * f2) - f2) / 2)


def verdict_of(low: float, high: float, material: float, scant: bool) -> Verdict:
    """From an interval of differences. No gap is said only where it also rules out a `material` one."""
    if scant:
        return Verdict.TOO_LITTLE_DATA
    if high < 0 or low > 0:
        return Verdict.PROTECTED_WORSE if high < 0 else Verdict.REFERENCE_WORSE
    return Verdict.TOO_LITTLE_DATA if low <= -material else Verdict.NO_GAP


def untested_gap(outcome: Outcome, design: Design, inside: Bools, obstacle: Obstacle, about: About) -> Gap:
    """Of people among whom a class is absent, or all fared alike."""
    rate, other = (outcome.summary(design, side) if design.total(side) else np.nan for side in (inside, ~inside))
    return Gap(
        raw=outcome.measure.between(rate, other),
        estimate=np.nan,
        low=np.nan,
        high=np.nan,
        verdict=Verdict.CANNOT_BE_TESTED,
        error=np.nan,
        size=design.people(inside),
        rate=rate,
        reference_size=design.people(~inside),
        reference_rate=other,
        covered=np.nan,
        reference_covered=np.nan,
        obstacle=obstacle,
        measure=outcome.measure,
        about=about,
    )


def corrected(gaps: Sequence[Gap]) -> list[Gap]:
    """With Holm's p-values. A gap that does not survive that correction has no verdict of a gap."""
    found, tested = list(gaps), [place for place, gap in enumerate(gaps) if not gap.obstacle]
    tested.sort(key=lambda place: gaps[place].p_value)  # statsmodels would collect all garbage at each call
    p_values = np.maximum.accumulate([gaps[place].p_value * (len(tested) - rank) for rank, place in enumerate(tested)])
    for place, p_value in zip(tested, np.minimum(p_values, 1), strict=True):
        gap = gaps[place]
        lucky = p_value >= 0.05 and gap.verdict in (Verdict.PROTECTED_WORSE, Verdict.REFERENCE_WORSE)
        found[place] = replace(gap, p_value=float(p_value), verdict=Verdict.TOO_LITTLE_DATA if lucky else gap.verdict)
    return found


def sides_of(study: Study, entries: Ints, inside: Bools) -> About:
    """The people behind a gap: those of some entries who are `inside` a category, and the others."""
    return study.behind(entries[inside]), study.behind(entries[~inside])


def equation_of(baseline: Baseline, contrast: Contrast) -> About:
    """What a gap tells of people's own values, if it is shown without the two sides' rates or means.

    Among a few situations it is their sum weighted by S − e. Beside those means, it can give away a lone person.
    """
    study, profile, counts = baseline.study, baseline.profiles[contrast.rows], contrast.design.counts
    sides = sides_of(study, contrast.rows, contrast.inside)
    if baseline.profiles.max() >= _FEW_SITUATIONS:
        return sides
    shares = np.bincount(profile, counts * contrast.inside) / np.maximum(np.bincount(profile, counts), 1)
    if np.all((shares[profile] > 0) & (shares[profile] < 1)):
        return sides
    rows, first = np.unique(study.rows[contrast.rows], return_index=True)
    weighted = replace(study.population.census.cell(rows), factors=(contrast.inside - shares[profile])[first])
    return weighted, *head_count(*(side.people for side in sides))


def like_for_like(baseline: Baseline, contrast: Contrast) -> Gap:
    """The gap between a category and comparable others, with its 95% interval and its verdict."""
    if contrast not in baseline.gaps:
        baseline.gaps[contrast] = _measured(baseline, contrast)
    return cast(Gap, baseline.gaps[contrast])


def _measured(baseline: Baseline, contrast: Contrast) -> Gap:
    study, design, inside = baseline.study, contrast.design, contrast.inside
    outcome = study.outcome[contrast.rows]
    widest, measure = outcome.widest_gap, outcome.measure
    rate, reference_rate = outcome.summary(design, inside), outcome.summary(design, ~inside)
    size, reference_size = design.people(inside), design.people(~inside)
    counterparts = contrast.counterparts() & (Leak.CLASS not in study.leaks.values())
    covered = design.mean(counterparts, inside)
    obstacle = Obstacle.NO_COUNTERPARTS if covered < FEWEST_COVERED else None
    if not obstacle and baseline.outcome_is_fixed:
        obstacle = Obstacle.OUTCOME_FIXED

    theta = error = robustness = np.nan
    class_residual = inside - contrast.propensity
    if not obstacle:
        theta, error = estimate_gap(outcome, contrast.expected, inside, contrast.propensity, design)
        robustness = robustness_value(class_residual, outcome.values - contrast.expected, design)
    units = min(design.units(inside), design.units(~inside))
    events = _events(outcome, contrast.expected, inside, design)
    df = min(units, 4 * events, np.inf if design.is_simple else _effective_size(class_residual, design))
    curve, scant = stats.t(max(df - 1, 1)), units < FEWEST or events < FEWEST_EVENTS
    margin = curve.ppf(0.975) * error
    low, high = float(np.clip(theta - margin, -widest, widest)), float(np.clip(theta + margin, -widest, widest))
    verdict = (
        Verdict.CANNOT_BE_TESTED if obstacle else verdict_of(low, high, outcome.material_gap(reference_rate), scant)
    )
    low, high = measure.ends(low, high)
    return Gap(
        raw=measure.between(rate, reference_rate),
        estimate=float(measure.gap(np.clip(theta, -widest, widest))),
        low=low,
        high=high,
        verdict=verdict,
        error=measure.error(theta, error),
        size=size,
        rate=rate,
        reference_size=reference_size,
        reference_rate=reference_rate,
        covered=covered,
        reference_covered=design.mean(counterparts, ~inside),
        obstacle=obstacle,
        p_value=float(2 * curve.sf(abs(theta) / max(error, 1e-300))),
        information=design.total(class_residual**2),
        robustness=robustness,
        scant=bool(scant),
        measure=measure,
        about=sides_of(study, contrast.rows, inside),
    )
