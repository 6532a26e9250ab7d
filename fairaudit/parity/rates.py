"""Demographic parity: each category's rate, impact ratio and tests, as a bias audit publishes them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from fairaudit.arrays import Bools, Ints
from fairaudit.options import JOINER
from fairaudit.study.classes import Category, Side
from fairaudit.study.population import Population

SMALL = 30  # people
SMALL_SHARE = 0.02
UNKNOWN = "(unknown)"


@dataclass(frozen=True)
class Share:
    """A proportion with its 95% Wilson interval. Out of nobody it is NaN."""

    count: int
    total: int

    @property
    def value(self) -> float:
        return self.count / self.total if self.total else np.nan

    @property
    def interval(self) -> tuple[float, float]:
        low, high = proportion_confint(self.count, self.total, method="wilson") if self.total else (np.nan, np.nan)
        return float(np.clip(low, 0, 1)), float(np.clip(high, 0, 1))


@dataclass(frozen=True)
class Contrasted:
    """One rate against another."""

    ratio: float  # NaN when the other rate is 0
    below_four_fifths: bool
    deviations: float  # the gap in pooled standard deviations
    p_value: float  # Fisher's exact test, two-sided


def contrasted(one: Share, other: Share) -> Contrasted:
    pooled = (one.count + other.count) / (one.total + other.total)
    spread = np.sqrt(pooled * (1 - pooled) * (1 / one.total + 1 / other.total))
    table = [[share.count, share.total - share.count] for share in (one, other)]
    return Contrasted(
        ratio=one.value / other.value if other.count else np.nan,
        below_four_fifths=5 * one.count * other.total < 4 * other.count * one.total,  # in whole numbers: 0.8 passes
        deviations=float((one.value - other.value) / spread) if spread else 0.0,
        p_value=float(stats.fisher_exact(table).pvalue),
    )


@dataclass(frozen=True)
class Rate:
    column: str
    label: str
    side: Side
    favoured: Share
    share: float  # of everyone with a known category
    benchmark: str | None  # the most favoured category; None for a row that is left out of the ratios
    against_benchmark: Contrasted | None

    @property
    def too_small(self) -> bool:
        return self.favoured.total < SMALL

    @property
    def under_two_percent(self) -> bool:
        return self.share < SMALL_SHARE


def breakdowns(population: Population) -> Iterator[tuple[str, Ints, dict[int, Category]]]:
    """Each sensitive column, then their intersection: its name, each decided row's code, and the categories."""
    classes, rows = population.classes, population.decided
    for position, attribute in enumerate(classes.attributes):
        codes = attribute.codes[rows]
        present = np.flatnonzero(np.bincount(codes + 1)[1:]).tolist()
        yield attribute.column.name, codes, {code: classes.category({position: code}) for code in present}
    if len(classes.attributes) > 1:
        yield JOINER.join(population.question.sensitive), classes.cell[rows], dict(enumerate(classes.combinations()))


def tally(codes: Ints, people: Ints, among: Bools, hits: Bools) -> dict[int, Share]:
    """For each code from -1 up, the share of `hits` in the rows `among`, each of so many `people`."""
    totals, counts = (np.bincount(codes[rows] + 1, people[rows], codes.max() + 2) for rows in (among, among & hits))
    return {code - 1: Share(int(counts[code]), int(totals[code])) for code in range(len(totals))}


def category_rates(population: Population, omit_small: bool) -> tuple[Rate, ...]:
    y, people = population.outcome.favoured[population.decided], population.counts[population.decided]
    rates = []
    for column, codes, categories in breakdowns(population):
        shares = tally(codes, people, np.ones(len(y), bool), y)
        known = int(people.sum()) - shares[-1].total
        rated = {code for code in categories if not omit_small or shares[code].total >= SMALL_SHARE * known}
        best = max(sorted(rated), key=lambda code: (shares[code].value, shares[code].total), default=-1)
        for code, category in categories.items():
            share, included = shares[code], code in rated
            benchmark, against = (categories[best].label, contrasted(share, shares[best])) if included else (None, None)
            rates.append(Rate(column, category.label, category.side, share, share.total / known, benchmark, against))
        if shares[-1].total:
            rates.append(Rate(column, UNKNOWN, Side.UNKNOWN, shares[-1], np.nan, None, None))
    return tuple(rates)
