"""Equalized odds: how often each category is misjudged, when the true outcomes are known."""

from dataclasses import dataclass

import numpy as np

from fairaudit.core.arrays import Ints
from fairaudit.core.published_cells import OUTCOME, TRUTH, ResultAboutPeople
from fairaudit.methods.raw.proportions import Share, proportions_by_group_code
from fairaudit.methods.raw.rates import SMALL_CATEGORY_SIZE, iter_traits_and_their_intersection
from fairaudit.study.population import AuditedRows


@dataclass(frozen=True)
class CategoryErrorRates(ResultAboutPeople):
    """One category's true positive rate, false positive rate and precision. *Positive* means favourable."""

    column: str
    label: str
    true_positives: Share  # favoured, of those who deserved it
    false_positives: Share  # favoured, of those who did not
    precision: Share  # deserved it, of those favoured


@dataclass(frozen=True)
class ErrorRates:
    """The true and false positive rates of the protected class, the reference class and each category."""

    protected: CategoryErrorRates
    reference: CategoryErrorRates
    categories: tuple[CategoryErrorRates, ...]
    unknown: int  # people with no true outcome

    @property
    def gap(self) -> float:
        """Return the equalized-odds gap between the two classes."""
        return equalized_odds_gap([self.protected, self.reference])


def equalized_odds_gap(rows: list[CategoryErrorRates]) -> float:
    """Return the larger of the ranges of the true and the false positive rates, or NaN if any rate is unknown."""
    return float(np.ptp([[row.true_positives.value, row.false_positives.value] for row in rows], axis=0).max())


def categories_with_enough_people(rows: list[CategoryErrorRates]) -> list[CategoryErrorRates]:
    """Return the categories that have enough people of each true outcome for their error rates to count."""
    return [row for row in rows if min(row.true_positives.total, row.false_positives.total) >= SMALL_CATEGORY_SIZE]


def _error_rates_by_code(
    column: str, labels: dict[int, str], codes: Ints, population: AuditedRows, rows: Ints
) -> list[CategoryErrorRates]:
    assert population.true_outcomes is not None
    y = population.outcome.is_favourable[rows]
    truth = population.true_outcomes[rows]
    design = population.sampling_design[rows]
    true = proportions_by_group_code(codes, design, truth == 1, y)
    false = proportions_by_group_code(codes, design, truth == 0, y)
    precision = proportions_by_group_code(codes, design, y & (truth >= 0), truth == 1)
    bases = ((truth == 1, OUTCOME), (truth == 0, OUTCOME), (y & (truth >= 0), TRUTH))
    cells = [
        population.people_index.record_rows_behind_each_category(rows[among], codes[among], quantity)
        for among, quantity in bases
    ]
    return [
        CategoryErrorRates(
            column, label, true[code], false[code], precision[code], about=tuple(base[code] for base in cells)
        )
        for code, label in labels.items()
    ]


def error_rates(population: AuditedRows) -> ErrorRates | None:
    """Return true and false positive rates (Hardt, Price and Srebro, 2016), or None without true outcomes."""
    if population.true_outcomes is None:
        return None
    decided, compared, categories = population.decided_rows, population.compared_rows, []
    for column, codes, present in iter_traits_and_their_intersection(population):
        labels = {code: category.label_without_column_names for code, category in present.items()}
        categories += _error_rates_by_code(column, labels, codes, population, decided)
    labels = {1: population.protected_class.label, 0: population.reference_class.label}
    protected, reference = _error_rates_by_code(
        "class", labels, population.protected[compared].astype(int), population, compared
    )
    unknown = int(population.people_per_row[decided] @ (population.true_outcomes[decided] < 0))
    return ErrorRates(protected, reference, tuple(categories), unknown)
