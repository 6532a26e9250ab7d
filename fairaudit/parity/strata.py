"""The two classes' rates within each job or product, and the Mantel-Haenszel test across them."""

from dataclasses import dataclass

import numpy as np
from statsmodels.stats.contingency_tables import StratifiedTable

from fairaudit.errors import InputError
from fairaudit.parity.rates import Contrasted, Share, contrasted, tally
from fairaudit.study.coarsen import Binning, coarsen
from fairaudit.study.population import Population

MOST_STRATA = 5_000


@dataclass(frozen=True)
class Stratum:
    label: str
    protected: Share
    reference: Share
    comparison: Contrasted | None  # None where a class is absent


@dataclass(frozen=True)
class Breakdown:
    """The pooled figures are NaN where no stratum has both classes and both outcomes."""

    column: str
    strata: tuple[Stratum, ...]
    odds_ratio: float  # of a favourable outcome, protected against reference
    low: float
    high: float
    p_value: float  # without continuity correction
    homogeneity_p_value: float  # Breslow-Day: small when the strata disagree


def _pooled(strata: list[Stratum]) -> list[float]:
    tables = [[[s.count, s.total - s.count] for s in (stratum.protected, stratum.reference)] for stratum in strata]
    tables = [table for table in tables if np.sum(table, axis=0).all() and np.sum(table, axis=1).all()]
    if not tables:
        return [np.nan] * 5
    with np.errstate(all="ignore"):
        pooled = StratifiedTable(np.array(tables, float).transpose(1, 2, 0))
        homogeneity = pooled.test_equal_odds().pvalue if len(tables) > 1 else np.nan
        figures = [
            pooled.oddsratio_pooled,
            *pooled.oddsratio_pooled_confint(),
            pooled.test_null_odds().pvalue,
            homogeneity,
        ]
    return [float(figure) if np.isfinite(figure) else np.nan for figure in figures]


def breakdown(population: Population, binning: Binning | None) -> Breakdown | None:
    question, rows = population.question, population.compared
    if question.by is None:
        return None
    column = population.columns.usable(question.by)
    if binning is not None:
        variable = coarsen(column, rows, binning)
        codes, labels = variable.bins.astype(int), list(variable.labels)
    else:
        present, codes = np.unique(column.codes[rows], return_inverse=True)
        if len(present) > MOST_STRATA:
            raise InputError(
                f"“{column.name}” has {len(present):,} values, too many to break the rates down by "
                f"(the limit is {MOST_STRATA:,}). Choose a column such as the job or the product."
            )
        labels = [column.label(code) for code in present]
    y, protected, people = population.outcome.favoured[rows], population.protected[rows], population.counts[rows]
    sides = [tally(codes, people, side, y) for side in (protected, ~protected)]
    strata = []
    for code, label in enumerate(labels):
        one, other = (side[code] for side in sides)
        strata.append(Stratum(label, one, other, contrasted(one, other) if one.total and other.total else None))
    return Breakdown(column.name, tuple(strata), *_pooled(strata))
