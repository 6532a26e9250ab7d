"""The family-wise error rate α, shared among all the tests of an audit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from scipy import stats

from fairaudit.core.arrays import Floats, Ints, sample_indices
from fairaudit.methods.gap.results import critical_value
from fairaudit.study.sampling_design import SamplingDesign

_DRAWS, _MOST_ROWS = 20_000, 50_000


class HypothesisFamily(StrEnum):
    """A group of tests that gets a fixed share of α, so that hundreds of departments cannot drown a gap in the whole
    table.
    """

    WHOLE = "whole table"
    UNITS = "units"
    GROUPS = "groups"
    LATEST = "latest period"
    AGES = "ranges of age"


_FAMILY_WEIGHTS = {
    HypothesisFamily.WHOLE: 0.4,
    HypothesisFamily.UNITS: 0.25,
    HypothesisFamily.GROUPS: 0.15,
    HypothesisFamily.LATEST: 0.1,
    HypothesisFamily.AGES: 0.15,
}


@dataclass(frozen=True)
class AlphaBudget:
    """The division of α among the families of tests.

    `tests_by_family` has each family's number of independent tests. A family with none leaves its share to the rest.
    """

    alpha: float
    tests_by_family: Mapping[HypothesisFamily, float]
    fraction_of_alpha: float = 1.0  # of α, that all the families have together

    def alpha_share_of_test_family(self, family: HypothesisFamily) -> float:
        """Return the fraction of α that is allotted to a family of tests."""
        in_use = sum(_FAMILY_WEIGHTS[one] for one, tests in self.tests_by_family.items() if tests)
        return self.fraction_of_alpha * _FAMILY_WEIGHTS[family] / max(in_use, _FAMILY_WEIGHTS[family])

    def adjusted_p_value(self, family: HypothesisFamily, p_value: float, alternatives_tried: float = 1) -> float:
        """Return a test's p-value, adjusted for multiplicity (Šidák, 1967, in a family; Bonferroni between families).

        `alternatives_tried` is the number of alternatives from which the test itself was picked.
        """
        tests = max(self.tests_by_family[family], 1) * alternatives_tried
        chance = p_value if tests == 1 or p_value >= 1 else -np.expm1(tests * np.log1p(-p_value))
        return float(np.minimum(chance / self.alpha_share_of_test_family(family), 1))

    def critical_z(self, family: HypothesisFamily, alternatives_tried: float = 1) -> float:
        """Return the critical z that a test of this family must pass to be significant."""
        tests = max(self.tests_by_family[family], 1) * alternatives_tried
        return critical_value(-np.expm1(np.log1p(-self.alpha * self.alpha_share_of_test_family(family)) / tests))


def effective_number_of_tests(
    scores: Iterable[tuple[Ints, Floats]], design: SamplingDesign, alpha: float, seed: int
) -> float:
    """Return the effective number of independent tests, judged by the maximum |z| (Westfall and Young, 1993).

    Each of the `scores` gives one test's rows of the `design` and one person's score term in each row. The maximum is
    simulated from the terms' correlation, which is equivalent to a multiplier bootstrap over clusters.
    """
    some = sample_indices(len(design), _MOST_ROWS, seed)
    matrix = []
    of_row = np.zeros(len(design))
    for rows, terms in scores:
        of_row[:] = 0
        of_row[rows] = terms
        matrix.append(of_row[some])
    if (count := len(matrix)) < 2:
        return count
    some_design = replace(design[some], people_per_entry=np.maximum(design.people_per_entry[some], 1))
    covariance = some_design.sandwich_covariance(np.column_stack(matrix)) + 1e-12 * np.eye(count)
    values, vectors = np.linalg.eigh(covariance / np.sqrt(np.outer(*[np.diag(covariance)] * 2)))
    root = vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
    draws = np.random.default_rng(seed).standard_normal((_DRAWS, count)) @ root
    level = 2 * stats.norm.sf(np.quantile(np.abs(draws).max(axis=1), 1 - (alpha := max(alpha, 0.01))))
    return float(np.clip(np.log1p(-alpha) / np.log1p(-level), 1, count))
