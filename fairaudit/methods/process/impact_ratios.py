"""The four-fifths rule across all categories of a reliable size, for any rule of who passes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints
from fairaudit.methods.gap.nuisance_models import MIN_CATEGORY_SIZE
from fairaudit.methods.raw.rates import SMALL_CATEGORY_SIZE
from fairaudit.study.attributes import SensitiveAttribute
from fairaudit.study.population import AuditedRows

_SIZEABLE = 0.1  # the share of everyone from which a small category counts all the same
_MOST_CATEGORIES = 40


@dataclass(frozen=True, eq=False)
class CategoriesLargeEnoughToCompare:
    """The categories of each trait that are large enough, among some rows, for an impact ratio."""

    column_and_label_pairs: list[tuple[str, str]]  # each one's column and label
    membership_matrix: Bools  # categories by rows

    @staticmethod
    def among_rows(
        population: AuditedRows, rows: Ints, more: Sequence[SensitiveAttribute] = ()
    ) -> "CategoriesLargeEnoughToCompare":
        """Find the categories that are large enough for an impact ratio: those with 30 people, or with 10 who make up a
        tenth of everybody. `more` names further traits to include.
        """
        names, members, counts = [], [], population.people_per_row[rows]
        for trait in (*population.classes.sensitive_attributes, *more):
            sizes = np.bincount(trait.codes[rows] + 1, counts)[1:]
            largest = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_CATEGORIES])
            for code in largest[
                sizes[largest] >= max(min(SMALL_CATEGORY_SIZE, _SIZEABLE * counts.sum()), MIN_CATEGORY_SIZE)
            ]:
                names.append((trait.column.name, trait.labels[code]))
                members.append(trait.codes[rows] == code)
        return CategoriesLargeEnoughToCompare(names, np.array(members, bool).reshape(-1, len(rows)))

    def impact_ratios(self, rates: Floats) -> Floats:
        """Return each category's rate divided by the highest rate of its trait. Categories are the first axis."""
        traits, ratios = np.array([trait for trait, _ in self.column_and_label_pairs]), np.ones(rates.shape)
        for own in (traits == trait for trait in set(traits)):
            np.divide(
                rates, highest := rates[own].max(axis=0), out=ratios, where=np.logical_and.outer(own, highest > 0)
            )
        return ratios
