"""Equalized odds: how often each category is misjudged, when the true outcomes are known."""

from dataclasses import dataclass

import numpy as np

from fairaudit.arrays import Bools, Ints
from fairaudit.parity.rates import Share, breakdowns, tally
from fairaudit.study.population import Population


@dataclass(frozen=True)
class Errors:
    """*Positive* means favourable."""

    column: str
    label: str
    true_positives: Share  # favoured, of those who deserved it
    false_positives: Share  # favoured, of those who did not
    precision: Share  # deserved it, of those favoured


@dataclass(frozen=True)
class ErrorRates:
    protected: Errors
    reference: Errors
    categories: tuple[Errors, ...]
    unknown: int  # people with no true outcome

    @property
    def gap(self) -> float:
        """The equalized-odds gap between the classes."""
        return equalized_odds_gap([self.protected, self.reference])


def equalized_odds_gap(rows: list[Errors]) -> float:
    """The wider of the spreads in true and in false positive rate. NaN if any of them cannot be estimated."""
    return float(np.ptp([[row.true_positives.value, row.false_positives.value] for row in rows], axis=0).max())


def _errors(column: str, labels: dict[int, str], codes: Ints, y: Bools, truth: Ints) -> list[Errors]:
    true, false = tally(codes, truth == 1, y), tally(codes, truth == 0, y)
    precision = tally(codes, y & (truth >= 0), truth == 1)
    return [Errors(column, label, true[code], false[code], precision[code]) for code, label in labels.items()]


def error_rates(population: Population) -> ErrorRates | None:
    if population.truth is None:
        return None
    y, truth = population.favourable[population.decided], population.truth[population.decided]
    categories = []
    for column, codes, present in breakdowns(population):
        categories += _errors(column, {code: category.label for code, category in present.items()}, codes, y, truth)
    rows = population.compared
    labels = {1: population.protected_class.label, 0: population.reference_class.label}
    sides = population.protected[rows].astype(int)
    protected, reference = _errors("class", labels, sides, population.favourable[rows], population.truth[rows])
    return ErrorRates(protected, reference, tuple(categories), int((truth < 0).sum()))
