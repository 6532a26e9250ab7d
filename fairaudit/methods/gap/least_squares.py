"""Quick least-squares approximations of the gap under any subset of the context variables, from one Gram matrix."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy import linalg
from scipy.sparse.csgraph import connected_components

from fairaudit.core.arrays import Floats, Ints
from fairaudit.core.compact_arrays import downcast_integer_codes
from fairaudit.study.coarsen import ContextVariable
from fairaudit.study.prepare import Study
from fairaudit.study.sampling_design import SamplingDesign

_MOST_ENTRIES = 200_000
_MOST_TERMS = 1_200
_COLLINEAR_VARIANCE = 0.02  # the variance of a combination of standardised numbers


@dataclass(frozen=True)
class CovariateEffect:
    """The effect of one context variable on the gap, given all the others."""

    name: str
    shift: float  # what leaving it out adds to the gap
    partial_r2_class: float  # the share of the class's remaining variance that it explains
    partial_r2_outcome: float  # and of the outcome's, given the class


@dataclass(frozen=True, eq=False)
class _Regressors:
    """One variable's regressors: an indicator for each of its levels, and then a slope if it is a number."""

    levels: Ints  # of each entry
    slope: Floats | None = None

    @property
    def count(self) -> int:
        """Return how many columns of the design matrix the variable takes."""
        return int(self.levels.max()) + (1 if self.slope is None else 2)


def _regressors(variable: ContextVariable, design: SamplingDesign, max_count: int) -> _Regressors:
    """Return a variable's regressors. Its levels are its numeric bins or common categories."""
    codes = variable.value_codes if variable.numbers is None else variable.bins
    sizes = np.bincount(codes, design.people_per_entry)
    rank = np.argsort(np.argsort(-sizes, kind="stable"))
    levels = downcast_integer_codes(np.minimum(rank, min(max_count, int(np.sum(sizes >= 3)))))[codes]
    if variable.numbers is None:
        return _Regressors(levels)
    numbers = variable.numbers / max(np.nanmax(np.abs(variable.numbers)), 1e-300)
    return _Regressors(levels, np.nan_to_num(numbers - np.nanmean(numbers)) / (np.nanstd(numbers) or 1.0))


def _design_matrix(variables: Sequence[_Regressors]) -> sp.csr_array:
    """Return the variables' regressors side by side, with a row for each entry.

    The matrix takes several times the memory of the levels and slopes, so it is built for each use and not kept.
    """
    entries, width = len(variables[0].levels), 0
    cells: list[tuple[Ints | int, Floats | float]] = []  # the column and value of each cell that a row fills
    for variable in variables:
        cells.append((variable.levels.astype(np.int32) + width, 1.0))
        width += variable.count
        if variable.slope is not None:
            cells.append((width - 1, variable.slope))
    columns, values = np.empty((entries, len(cells)), np.int32), np.empty((entries, len(cells)))
    for place, (column, value) in enumerate(cells):
        columns[:, place], values[:, place] = column, value
    row_starts = len(cells) * np.arange(entries + 1, dtype=np.int32)
    return sp.csr_array((values.ravel(), columns.ravel(), row_starts), shape=(entries, width))


def _collinear_sets(study: Study) -> list[list[str]]:
    """Return the context variables in sets, with nearly collinear numeric variables in one set (Belsley, 1991)."""
    numbers = {one.name: one.numbers for one in study.context if one.numbers is not None and np.nanstd(one.numbers)}
    together = np.eye(len(numbers), dtype=bool)
    if len(numbers) > 1:
        centred = np.nan_to_num([(values - np.nanmean(values)) / np.nanstd(values) for values in numbers.values()])
        variances, directions = np.linalg.eigh(np.corrcoef(centred))
        flat = directions[:, variances < _COLLINEAR_VARIANCE]
        together |= np.abs(flat @ flat.T) > _COLLINEAR_VARIANCE
    sets = dict(zip(numbers, connected_components(together)[1], strict=True))
    found: dict[object, list[str]] = {}
    for variable in study.context:
        found.setdefault(sets.get(variable.name, variable.name), []).append(variable.name)
    return list(found.values())


class LeastSquares:
    """Linear regressions of the protected class and the outcome on any subset of the context variables, from one Gram
    matrix.
    """

    def __init__(self, study: Study) -> None:
        self.entries, design = study.subsample_indices_and_design(_MOST_ENTRIES, 0)
        self.study = study = study.restricted_to_people(self.entries, design)
        most = int(np.clip(study.size // 4, 8, _MOST_TERMS)) // max(len(study.context) // 4, 1)
        intercept = _Regressors(np.zeros(len(study), np.int8))
        self._regressors = [intercept, *(_regressors(one, design, min(max(most, 8), 300)) for one in study.context)]
        self._owner = np.repeat(np.arange(-1, len(study.context)), [one.count for one in self._regressors])
        self._targets = np.column_stack([study.protected, study.outcome.values]).astype(float)
        terms = _design_matrix(self._regressors)
        weighted = sp.diags_array(design.weights) @ terms
        self._gram, self._products = (terms.T @ weighted).toarray(), weighted.T @ self._targets
        self._squares = self._targets.T @ (self._targets * design.weights[:, None])
        self.names = [variable.name for variable in study.context]

    def _solve_coefficients(self, names: Collection[str], products: Floats | None = None) -> Floats:
        """Return the coefficients on the named variables, by default for the protected class and the outcome.

        A tiny ridge penalty takes the place of dropping one level of each variable.
        """
        products = self._products if products is None else products
        kept = np.flatnonzero(np.r_[[name in names for name in self.names], True].astype(bool)[self._owner])
        gram, coefficients = self._gram[np.ix_(kept, kept)], np.zeros(products.shape)
        gram += np.diag(1e-8 * (np.diag(gram) + 1))
        coefficients[kept] = linalg.cho_solve(linalg.cho_factor(gram), products[kept])
        return coefficients

    def _gap_and_residual_sums_of_squares(self, names: Collection[str]) -> tuple[float, float, float]:
        """Return the least-squares gap with two residual sums of squares: of the class indicator, and of the outcome
        once the class is controlled for.
        """
        (of_class, both), (_, of_outcome) = self._squares - self._products.T @ self._solve_coefficients(names)
        of_class = max(of_class, 1e-6 * self._squares[0, 0])
        return float(both / of_class), float(of_class), float(max(of_outcome - both**2 / of_class, 1e-9))

    def adjusted_gap(self, names: Collection[str]) -> tuple[float, float]:
        """Return the gap controlling for the named variables, and its robust standard error."""
        (gap, information, _), design = self._gap_and_residual_sums_of_squares(names), self.study.sampling_design
        of_class, of_outcome = (self._targets - _design_matrix(self._regressors) @ self._solve_coefficients(names)).T
        return gap, float(np.sqrt(design.sandwich_variance(of_class * (of_outcome - gap * of_class))) / information)

    def class_residual_sum_of_squares(self, names: Collection[str]) -> float:
        """Return the residual sum of squares of the class indicator, given the named variables."""
        return self._gap_and_residual_sums_of_squares(names)[1]

    def residuals(self, values: Floats) -> Floats:
        """Return the residuals of each column of `values` given all the context variables.

        `values` has a row for each entry that the model was fitted on.
        """
        terms = _design_matrix(self._regressors)
        products = terms.T @ (values * self.study.sampling_design.weights[:, None])
        return values - terms @ self._solve_coefficients(self.names, products)

    def gelbach_decomposition(self) -> dict[str, float]:
        """Return each variable's share of the explained gap, by Gelbach's decomposition, which needs no order.

        Nearly collinear numeric variables get one share together, as the split between them would be arbitrary.
        """
        study, solved = self.study, self._solve_coefficients(self.names)
        weights, protected = study.sampling_design.weights, study.protected
        contrast = weights * (protected / (weights @ protected) - ~protected / (weights @ ~protected))
        terms = (_design_matrix(self._regressors).T @ contrast) * (
            solved[:, 1] - self._gap_and_residual_sums_of_squares(self.names)[0] * solved[:, 0]
        )
        parts = dict(zip(self.names, np.bincount(self._owner + 1, terms)[1:].tolist(), strict=True))
        return {" and ".join(names): sum(parts[name] for name in names) for names in _collinear_sets(study)}

    def covariate_effects(self) -> tuple[CovariateEffect, ...]:
        """Return each context variable's effect on the gap, starting with the variable that moves it most."""
        gap, of_class, of_outcome = self._gap_and_residual_sums_of_squares(self.names)
        found, in_units = [], self.study.outcome.measure.gap_in_user_units
        for name in self.names:
            without = self._gap_and_residual_sums_of_squares(set(self.names) - {name})
            shift = float(in_units(without[0]) - in_units(gap))
            found.append(
                CovariateEffect(name, shift, max(1 - of_class / without[1], 0), max(1 - of_outcome / without[2], 0))
            )
        return tuple(sorted(found, key=lambda covariate: -round(abs(covariate.shift), 6)))
