"""One contrast's gap within each of many sets of people, such as the units of a firm, all at once."""

from typing import Any

import numpy as np
from scipy import stats

from fairaudit.core.arrays import Bools, Floats, Ints, joint_rank, one_row_each
from fairaudit.core.shelf import shelved
from fairaudit.methods.gap.baseline import FEWEST, Contrast
from fairaudit.methods.gap.estimate import FEWEST_COVERED, FEWEST_EVENTS, Gap, Obstacle, Verdict, verdict_of
from fairaudit.study.design import Design
from fairaudit.study.prepare import Study


def _heads(design: Design, codes: Ints, count: int) -> Ints:
    """The independent people or clusters that have each code."""
    if design.clusters is None:
        return np.bincount(codes, design.counts, count).astype(np.int64)
    return np.bincount(codes[one_row_each(joint_rank([codes, design.clusters], len(codes)))], minlength=count)


def _regressed(
    design: Design, code: Ints, of_class: Floats, of_outcome: Floats, variances: Floats
) -> tuple[Floats, Floats, Floats]:
    """For each code: the slope of one residual on the other, its information, and the variance of its score.

    Both residuals are centred within a set. The variance is the larger of the sandwich and what the models expect: with
    few events each alone fails in one tail, and a search among many sets lives in the tails.
    """

    def total(values: Any) -> Floats:
        return np.asarray(np.bincount(code, design.weights * values), float)

    of_class, of_outcome = (one - (total(one) / total(1))[code] for one in (of_class, of_outcome))
    information = total(of_class**2)
    theta = total(of_class * of_outcome) / information
    model_based = total(design.weights / design.counts * of_class**2 * variances) / (1 - design.leverage)
    of_outcome -= theta[code] * of_class
    sandwich = design.variances(np.nan_to_num(of_class * of_outcome, copy=False), code)
    return theta, information, np.maximum(sandwich, model_based)


class Within:
    """What all the sets share is worked out once."""

    def __init__(self, study: Study, contrast: Contrast) -> None:
        self._study, self._contrast = study, contrast
        self._variances: Floats = shelved(study.outcome[contrast.rows].variance(contrast.expected))
        self._counterparts: Bools = shelved(contrast.counterparts())

    def gaps(self, places: Ints | Bools, codes: Ints) -> dict[int, Gap]:
        """For each code that both sides have. `codes` has one for each of some `places` in the contrast."""
        if not len(codes):
            return {}
        study, contrast = self._study, self._contrast
        entries, design, inside = contrast.rows[places], contrast.design[places], contrast.inside[places]
        code, outcome, expected = codes.astype(np.int32), study.outcome[entries], contrast.expected[places]
        count, measure, half = int(code.max()) + 1, outcome.measure, 2 * code + ~inside

        def by_side(values: Any, weights: Any = design.weights) -> Floats:
            return np.asarray(np.bincount(half, weights * values, 2 * count), float).reshape(-1, 2)

        with np.errstate(all="ignore"):
            theta, information, variance = _regressed(
                design,
                code,
                inside - contrast.propensity[places],
                outcome.values - expected,
                self._variances[places],
            )
            heads, sizes = _heads(design, half, 2 * count).reshape(-1, 2), by_side(1, design.counts)
            people = sizes.sum(axis=1)
            error = np.sqrt(variance * people / (people - 2)) / information
            rates = by_side(measure.amount(outcome.values)) / by_side(1)
            covered = by_side(self._counterparts[places]) / by_side(1)
        favoured = np.array([by_side(part, design.counts) for part in (outcome.values, expected)])
        events = np.minimum(favoured.max(axis=0), (sizes - favoured).max(axis=0)) if measure.is_rate else sizes
        df = np.maximum(np.minimum(heads, 4 * events).min(axis=1) - 1, 1)
        scant = (heads.min(axis=1) < FEWEST) | (events.min(axis=1) < FEWEST_EVENTS)
        apart = ~(covered[:, 0] >= FEWEST_COVERED) | ~(information > 1e-9) | ~np.isfinite(error)
        theta, error = (np.where(apart, np.nan, part) for part in (theta, np.maximum(error, 1e-12)))
        margins, p_values = stats.t.ppf(0.975, df) * error, 2 * stats.t.sf(np.abs(theta) / error, df)
        cells, gaps, widest = (
            study.population.census.cells(study.rows[entries], half, study.quantity),
            {},
            outcome.widest_gap,
        )
        for at in np.flatnonzero(sizes.all(axis=1)).tolist():
            low, high = np.clip(theta[at] + np.array([-1, 1]) * margins[at], -widest, widest)
            verdict = verdict_of(low, high, outcome.material_gap(rates[at, 1]), bool(scant[at]))
            low, high = measure.ends(low, high)
            gaps[at] = Gap(
                raw=float(measure.between(*rates[at])),
                estimate=float(measure.gap(np.clip(theta[at], -widest, widest))),
                low=low,
                high=high,
                verdict=Verdict.CANNOT_BE_TESTED if apart[at] else verdict,
                error=measure.error(theta[at], error[at]),
                size=int(sizes[at, 0]),
                rate=float(rates[at, 0]),
                reference_size=int(sizes[at, 1]),
                reference_rate=float(rates[at, 1]),
                covered=float(covered[at, 0]),
                reference_covered=float(covered[at, 1]),
                obstacle=Obstacle.NO_COUNTERPARTS if apart[at] else None,
                p_value=float(p_values[at]),
                information=float(information[at]),
                scant=bool(scant[at]),
                measure=measure,
                about=(cells[2 * at], cells[2 * at + 1]),
            )
        return gaps


def gaps_within(study: Study, contrast: Contrast, codes: Ints) -> dict[int, Gap]:
    """`codes` has one for each entry of the study, or −1. P-values are plain."""
    codes = codes[contrast.rows]
    return Within(study, contrast).gaps(codes >= 0, codes[codes >= 0])
