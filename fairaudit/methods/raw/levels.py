"""The raw figures of an amount: means and medians, the two distributions, and what makes up the gap."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from fairaudit.core.arrays import Bools, Floats, Ints, median, round_step
from fairaudit.methods.gap.baseline import Contrast
from fairaudit.methods.gap.estimate import Gap
from fairaudit.methods.gap.linear import LeastSquares
from fairaudit.methods.raw.rates import UNKNOWN, breakdowns
from fairaudit.methods.raw.shares import Contrasted
from fairaudit.methods.raw.strata import strata_of
from fairaudit.study.classes import Side
from fairaudit.study.design import Design
from fairaudit.study.outcome import Amount
from fairaudit.study.prepare import Study


@dataclass(frozen=True)
class Level:
    people: int = 0
    mean: float = np.nan
    median: float = np.nan


@dataclass(frozen=True)
class CategoryLevel:
    column: str
    label: str
    side: Side
    level: Level
    withheld: bool = False  # from outsiders


@dataclass(frozen=True)
class StratumLevels:
    label: str
    protected: Level
    reference: Level
    withheld: bool = False  # from outsiders


@dataclass(frozen=True)
class Explained:
    """In the gap's units. With the like-for-like gap, all these add up to the raw gap."""

    variables: dict[str, float]
    extremes: float  # a mean follows the highest amounts, and a comparison in percent does not
    together: float  # what straight lines and single variables leave to the models


@dataclass(frozen=True, eq=False)
class Levels:
    protected: Level
    reference: Level
    categories: tuple[CategoryLevel, ...]
    strata: tuple[StratumLevels, ...]
    edges: Floats  # of a histogram, whose first and last bar take in all that lies beyond
    counts: Ints  # bars by protected and reference
    explained: Explained | None


def level(amounts: Floats, design: Design) -> Level:
    if not len(amounts):
        return Level()
    if np.array_equal(design.counts, design.weights):
        middle = median(amounts, design.counts)
    else:
        middle = float(np.quantile(amounts, 0.5, weights=design.weights, method="inverted_cdf"))
    return Level(design.people(), design.mean(amounts), middle)


def _by_code(codes: Ints, amounts: Floats, design: Design) -> dict[int, Level]:
    return {code: level(amounts[rows], design[rows]) for code, rows in pd.Series(codes).groupby(codes).indices.items()}


def raw_test(study: Study, outcome: Amount) -> Contrasted:
    """Of the two means, each with its own variance."""
    design, sides = study.design, (study.protected, ~study.protected)
    means = [design.mean(outcome.amounts, side) for side in sides]
    first, second = (side * (outcome.amounts - m) / design.total(side) for side, m in zip(sides, means, strict=True))
    units = min(map(design.units, sides))
    error = np.sqrt(design.variance(first - second) * units / max(units - 1, 1e-9))
    deviations = float((means[0] - means[1]) / max(error, 1e-9 * abs(means[1]), 1e-300))
    p_value = float(2 * stats.t.sf(abs(deviations), max(units - 1, 1)))
    return Contrasted(means[0] / means[1] if means[1] else np.nan, False, deviations, p_value, np.nan)


def expected_of_reference(outcome: Amount, contrast: Contrast, in_context: Bools | None = None) -> Floats:
    """Per entry of the contrast, the value that the models expect of a reference person in its situation.

    p(x) is of both classes, so it holds part of the gap: that of everyone, or of the study's entries `in_context`.
    """
    design, class_residual = contrast.design, contrast.inside - contrast.propensity
    class_residual = class_residual if in_context is None else class_residual * in_context[contrast.rows]
    theta = design.total(class_residual * (outcome.values[contrast.rows] - contrast.expected)) / design.total(
        class_residual**2
    )
    return contrast.expected - theta * contrast.propensity


def _explained(lines: LeastSquares, gap: Gap) -> Explained | None:
    if gap.obstacle or not lines.names:
        return None
    measure, bare, whole = gap.measure, lines.gap(())[0], lines.gap(lines.names)[0]
    start, end = float(measure.gap(bare)), float(measure.gap(whole))
    slope = (start - end) / (bare - whole) if abs(bare - whole) > 1e-9 else measure.sign * measure.error(bare, 1)
    return Explained({name: slope * part for name, part in lines.parts().items()}, gap.raw - start, end - gap.estimate)


def _histogram(study: Study, outcome: Amount) -> tuple[Floats, Ints]:
    """The ends are round numbers inside the range, so they tell of nobody's amount."""
    low, high = np.quantile(outcome.amounts, [0.01, 0.99], weights=study.design.counts, method="inverted_cdf")
    step = round_step(((high - low) or np.ptp(outcome.amounts)) / np.clip(np.sqrt(study.size), 6, 30))
    edges = step * np.arange(np.floor(low / step), np.floor(high / step) + 3)
    bars = 2 * np.clip(np.searchsorted(edges, outcome.amounts, side="right") - 1, 0, len(edges) - 2) + ~study.protected
    return edges, np.bincount(bars, study.design.counts, 2 * len(edges) - 2).astype(np.int64).reshape(-1, 2)


def levels(study: Study, lines: LeastSquares, gap: Gap) -> Levels:
    population, outcome = study.population, study.outcome
    assert isinstance(outcome, Amount) and isinstance(population.outcome, Amount)
    amounts, design, decided = population.outcome.amounts, population.design, population.decided
    categories, strata = [], []
    for column, codes, present in breakdowns(population):
        found = _by_code(codes, amounts[decided], design[decided])
        categories += [CategoryLevel(column, one.bare_label, one.side, found[code]) for code, one in present.items()]
        categories += [CategoryLevel(column, UNKNOWN, Side.UNKNOWN, found[-1])] if -1 in found else []
    if study.question.by is not None:
        (codes, labels), rows = strata_of(study, study.question.by), population.compared
        found = _by_code(2 * codes + ~population.protected[rows], amounts[rows], design[rows])
        for code, label in enumerate(labels):
            strata.append(StratumLevels(label, found.get(2 * code, Level()), found.get(2 * code + 1, Level())))
    protected, reference = (level(outcome.amounts[s], study.design[s]) for s in (study.protected, ~study.protected))
    edges, counts = _histogram(study, outcome)
    return Levels(protected, reference, tuple(categories), tuple(strata), edges, counts, _explained(lines, gap))
