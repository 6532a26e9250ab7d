"""The conventional regression: logistic or least squares, with numbers as lines and categories as indicators."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from scipy import linalg, stats

from fairaudit.core.arrays import Bools, Floats, Ints
from fairaudit.core.published_cells import OUTCOME, ResultAboutPeople
from fairaudit.methods.gap.newton import NewtonFit, fit_by_newton, weighted_gram_matrix
from fairaudit.study.coarsen import ContextVariable
from fairaudit.study.prepare import Study

_MOST_CELLS = 2e7  # entries × terms
_MOST_TERMS = 400
_SEPARATION_THRESHOLD = 10  # a coefficient that is so far out has no finite value
_MOST_FOR_CATEGORIES = 20_000  # entries, for the test of all categories, which takes two more fits


@dataclass(frozen=True)
class RegressionTerm(ResultAboutPeople):
    """One regressor: a column's slope, or the indicator of one of its values."""

    column: str
    value: str | None = None
    rare: bool = False  # it stands for all of the column's rarest values


@dataclass(frozen=True)
class Coefficient:
    """One regression coefficient, in log odds, or in the amount or its logarithm.

    It is NaN where everyone with that value had the same decision, or where the term is collinear with others.
    """

    term: RegressionTerm | None  # None for the intercept
    estimate: float
    standard_error: float
    low: float
    high: float
    p_value: float


@dataclass(frozen=True)
class Regression:
    """The conventional regression of the outcome on the protected class and the context variables.

    Its figures are NaN if no fit exists. `estimate` is in the gap's units; for a decision it is the average marginal
    effect.
    """

    estimate: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p_value: float = np.nan
    odds_ratio: float = np.nan
    odds_low: float = np.nan
    odds_high: float = np.nan
    coefficients: tuple[Coefficient, ...] = ()  # the class's, the intercept, then the context's
    people: int = 0  # fewer than are compared, if it is from a sample
    fewest: int = 1  # people, for a value to have a term of its own
    categories: tuple[float, int, float] | None = None  # the likelihood-ratio χ² of all categories, its freedom and p


def _min_head_count_for_dummy_variable(study: Study) -> int:
    sizes = np.concatenate(
        [[0], *(np.bincount(one.non_numeric_codes(), study.sampling_design.people_per_entry) for one in study.context)]
    )
    most = min(_MOST_TERMS, max(study.size // 5, 20))
    return int(np.sort(sizes)[-most - 1]) + 1 if len(sizes) > most else 1


def _regressors(
    study: Study, variable: ContextVariable, min_count: int
) -> tuple[dict[RegressionTerm, Floats | Bools], Ints]:
    """Return a variable's regressors and each entry's level.

    The commonest level is the base; all numbers are one level.
    """
    column = study.population.columns.column_parsed_as_kind(
        variable.name, study.preparation_recipe.column_kinds[variable.name]
    )
    levels = variable.non_numeric_codes()
    sizes = np.bincount(levels, study.sampling_design.people_per_entry)
    rare = sizes < min_count
    if variable.numbers is not None:
        rare[0] = False
    levels = np.where(rare[levels], len(sizes), levels)
    present, first = np.unique(levels, return_index=True)
    base = 0 if variable.numbers is not None else np.bincount(levels, study.sampling_design.people_per_entry).argmax()
    terms: dict[RegressionTerm, Floats | Bools] = {}
    # A term is set against the base level, and with the other terms it makes up the whole.
    quantity = OUTCOME if variable.name == study.question.by else f"terms of {variable.name}"
    common = (
        study.people_behind_statistic(slice(None), quantity),
        study.people_behind_statistic(levels == base, quantity),
    )
    if variable.numbers is not None:
        terms[RegressionTerm(variable.name, about=common)] = np.nan_to_num(variable.numbers)
    for level, entry in zip(present, first, strict=True):
        if level != base:
            label = "" if level == len(sizes) else column.label(column.stored_codes[study.rows[[entry]]][0])
            has_it = levels == level
            about = (*common, study.people_behind_statistic(np.flatnonzero(has_it), quantity))
            terms[RegressionTerm(variable.name, label, bool(level == len(sizes)), about=about)] = has_it
    return terms, levels


def _rows_without_perfect_separation(levels: list[Ints], is_favourable: Bools) -> Bools:
    """Return a mask that drops the entries of any level with only one outcome, which are predicted perfectly."""
    kept, before = np.ones(len(is_favourable), bool), 0
    while before != (before := int(kept.sum())):
        for codes in levels:
            hits, sizes = (np.bincount(codes, part) for part in (kept & is_favourable, kept))
            kept &= ((hits > 0) & (hits < sizes))[codes]
    return kept


def _independent_columns(products: Floats) -> Ints:
    """Return the indices of the columns that are linearly independent of the columns before them, given XᵀX."""
    kept = list[int]()
    root = np.zeros_like(products)
    for column in range(len(products)):
        part = linalg.solve_triangular(root[: len(kept), : len(kept)], products[kept, column], lower=True)
        if (rest := products[column, column] - part @ part) > 1e-9 * max(products[column, column], 1):
            root[len(kept), : len(kept) + 1] = np.r_[part, np.sqrt(rest)]
            kept.append(column)
    return np.array(kept, int)


@dataclass(frozen=True, eq=False)
class _FitWithRobustCovariance:
    params: Floats
    covariance: Floats


def _fit_with_intercept(study: Study, entry_indices: Ints, matrix: Floats) -> NewtonFit:
    """Return the regression of the entries' outcomes on a matrix whose first column is the intercept."""
    design, outcome = study.sampling_design[entry_indices], study.outcome[entry_indices]
    start = float(outcome.link(np.array([design.weighted_mean(outcome.values)]))[0])
    found = fit_by_newton(outcome, outcome.values, design.weights, matrix, np.full(len(matrix), start), tolerance=1e-9)
    found.coefficients[0] += start
    return found


def _fit_with_sandwich_covariance(study: Study, entry_indices: Ints, matrix: Floats) -> _FitWithRobustCovariance | None:
    """Return the coefficients and their sandwich covariance (MacKinnon and White, 1985).

    That is HC0 for a decision, HC1 for an amount, or CR1 with clusters. The result is None if there are too few people
    for the terms, or under complete separation.
    """
    design, outcome = study.sampling_design[entry_indices], study.outcome[entry_indices]
    size, terms = matrix.shape
    if design.head_count() <= terms + 1 or design.count_independent_people_or_clusters() < 2:
        return None
    found = _fit_with_intercept(study, entry_indices, matrix)
    residuals = outcome.values - found.fitted_values
    if outcome.measure.is_rate and (
        abs(found.coefficients[1]) >= _SEPARATION_THRESHOLD or np.all(abs(residuals) <= 1e-3)
    ):
        return None
    if design.clusters is None:
        meat = weighted_gram_matrix(matrix, (design.weights * residuals) ** 2 / design.people_per_entry)
        meat *= 1 if outcome.measure.is_rate else design.head_count() / (design.head_count() - terms)
    else:
        sums = design.sums_by_cluster(sp.diags_array(residuals)) @ matrix
        meat = sums.T @ sums * (size - 1) / max(size - terms, 1)
    bread = np.linalg.pinv(
        weighted_gram_matrix(matrix, design.weights * outcome.inverse_link_derivative(found.fitted_values)),
        hermitian=True,
    )
    return _FitWithRobustCovariance(found.coefficients, bread @ meat @ bread)


def _likelihood_ratio_test_of_categories(
    study: Study, entry_indices: Ints, matrix: Floats
) -> tuple[float, int, float] | None:
    cells = np.unique(study.trait_combination_codes[entry_indices])
    if (
        not 2 < len(cells) <= 60
        or len(entry_indices) > _MOST_FOR_CATEGORIES
        or not study.sampling_design.is_unweighted_and_independent
    ):
        return None
    context = np.delete(matrix, 1, axis=1)
    full = np.column_stack([context, study.trait_combination_codes[entry_indices, None] == cells[1:]])
    matrices = [one[:, _independent_columns(one.T @ one)] for one in (context, full)]
    without, with_them = (_fit_with_intercept(study, entry_indices, one).twice_log_likelihood for one in matrices)
    statistic, df = with_them - without, matrices[1].shape[1] - matrices[0].shape[1]
    return (statistic, df, float(stats.chi2.sf(statistic, df))) if df else None


def _marginal_effect(
    study: Study, entry_indices: Ints, matrix: Floats, fit: _FitWithRobustCovariance
) -> tuple[float, float]:
    """Return the protected class's average marginal effect on the probability, and its standard error by the delta
    method.
    """
    outcome, shares = study.outcome, study.sampling_design.weights[entry_indices] / study.sampling_design.weights.sum()
    without = matrix @ fit.params - matrix[:, 1] * fit.params[1]
    inside, outside = outcome.inverse_link(without + fit.params[1]), outcome.inverse_link(without)
    slopes = shares * (outcome.variance(inside) - outcome.variance(outside)) @ matrix
    slopes[1] = shares @ outcome.variance(inside)
    return float(shares @ (inside - outside)), float(np.sqrt(max(slopes @ fit.covariance @ slopes, 0)))


def regression(study: Study, seed: int) -> Regression:
    """Return the regression of the outcome on the protected class and the context variables, by maximum likelihood with
    sandwich errors.
    """
    fewest = _min_head_count_for_dummy_variable(study)
    width = sum(
        int(np.sum(np.bincount(one.non_numeric_codes(), study.sampling_design.people_per_entry) >= fewest))
        for one in study.context
    )
    study = study.subsampled(int(_MOST_CELLS / (width + 2)), seed)
    parts = [_regressors(study, variable, fewest) for variable in study.context]
    terms: list[tuple[RegressionTerm | None, Floats | Bools]] = [(None, np.ones(len(study)))]
    terms.append((RegressionTerm("", "", about=study.about), study.protected))
    terms += [term for part, _ in parts for term in part.items()]
    measure, unfitted = study.outcome.measure, Regression(people=study.size, fewest=fewest)
    entries = np.flatnonzero(
        _rows_without_perfect_separation(
            [levels for _, levels in parts if measure.is_rate], study.outcome.is_favourable
        )
    )
    if not len(entries):
        return unfitted
    # Slopes are fitted on standardised numbers, so that dates and amounts do not upset the solver.
    matrix = np.empty((len(entries), len(terms)), order="F")
    for place, (_, values) in enumerate(terms):
        matrix[:, place] = values[entries]
    sloped = np.array([term is not None and term.value is None for term, _ in terms])
    centres, scales = np.zeros(len(terms)), np.ones(len(terms))
    largest = np.abs(matrix[:, sloped]).max(axis=0) + 1e-300
    centres[sloped] = largest * np.mean(matrix[:, sloped] / largest, axis=0)
    scales[sloped] = largest * np.std(matrix[:, sloped] / largest, axis=0)
    scales[scales == 0] = 1
    matrix[:, sloped] = (matrix[:, sloped] - centres[sloped]) / scales[sloped]
    last = np.r_[0, 2 : len(terms), 1]  # the class goes last, to be dropped if the context gives it away
    kept = np.sort(last[_independent_columns((matrix.T @ matrix)[np.ix_(last, last)])])
    matrix = matrix[:, kept] if len(kept) < len(terms) else matrix
    if 1 not in kept or (fit := _fit_with_sandwich_covariance(study, entries, matrix)) is None:
        return unfitted

    unscale = np.diag(1 / scales[kept])
    unscale[0, 1:] = -(centres / scales)[kept][1:]
    estimates, standard_errors = np.full((2, len(terms)), np.nan)
    estimates[kept] = unscale @ fit.params
    standard_errors[kept] = np.sqrt(np.abs(np.diag(unscale @ fit.covariance @ unscale.T)))
    endless = kept[(np.abs(fit.params) > _SEPARATION_THRESHOLD) & measure.is_rate]
    estimates[endless] = standard_errors[endless] = np.nan
    estimates = measure.higher_is_better_sign * measure.standard_deviation * estimates
    standard_errors = measure.standard_deviation * standard_errors
    estimates[0] += measure.centre
    z = float(stats.norm.ppf(0.975))

    def tested(estimate: float, standard_error: float) -> tuple[float, float, float]:
        p_value = float(2 * stats.norm.sf(abs(estimate) / max(standard_error, 1e-300)))
        return float(estimate - z * standard_error), float(estimate + z * standard_error), p_value

    coefficients = [
        Coefficient(term, float(b), float(se), *tested(b, se))
        for (term, _), b, se in zip(terms, estimates, standard_errors, strict=True)
    ]
    of_class, listed = coefficients[1], (coefficients[1], coefficients[0], *coefficients[2:])
    found = replace(unfitted, coefficients=listed)
    figures = np.array([of_class.estimate, of_class.low, of_class.high])
    if not measure.is_rate:
        gap, low, high = measure.gap_in_user_units(
            figures * measure.higher_is_better_sign / measure.standard_deviation
        ).tolist()
        return replace(found, estimate=gap, low=low, high=high, p_value=of_class.p_value)
    effect, standard_error = _marginal_effect(study, entries, matrix, fit)
    low, high, p_value = tested(effect, standard_error)
    odds, odds_low, odds_high = np.exp(np.clip(figures, -50, 50)).tolist()
    return replace(
        found,
        estimate=effect,
        low=low,
        high=high,
        p_value=p_value,
        odds_ratio=odds,
        odds_low=odds_low,
        odds_high=odds_high,
        categories=_likelihood_ratio_test_of_categories(study, entries, matrix),
    )
