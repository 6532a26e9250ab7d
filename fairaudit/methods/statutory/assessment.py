"""What a joint pay assessment needs under article 10: how much of a category's gap the employer's criteria explain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from fairaudit.core.arrays import Floats, Ints
from fairaudit.core.published_cells import ResultAboutPeople
from fairaudit.methods.statutory.pay_laws import PayFigures
from fairaudit.methods.statutory.pay_levels import people_behind_average_total_pay, rows_of_women_and_men_with_pay
from fairaudit.methods.statutory.pay_time_basis import PayPeriodConverter
from fairaudit.spec.output_options import StatutoryOptions
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.population import AuditedRows
from fairaudit.tables.meaning.column import Column

_MIN_RESIDUAL_DF = 3  # people beyond one for each term, for a regression to tell anything


@dataclass(frozen=True)
class PayAssessment(ResultAboutPeople):
    """The EU joint pay assessment of one category of workers: its gap, the unexplained part, and the cost of closing
    each.

    Gaps are men's pay less women's, as a share of men's. Costs are for the table's period and the hours worked. The
    unexplained part is NaN where the criteria are too many for so few people, or tell the sexes apart.
    """

    gap: float
    unexplained_gap: float
    low: float  # the 95% interval of what is left
    high: float
    cost_of_closing_gap: float  # of bringing the lower-paid sex's average up to the other's
    cost_of_unexplained_gap: float

    @property
    def may_be_chance(self) -> bool:
        """Return whether the interval of the unexplained gap includes 0."""
        return not (self.low > 0 or self.high < 0)


def pay_criteria_of(
    population: AuditedRows, context: tuple[str, ...], options: StatutoryOptions, time_basis: PayPeriodConverter
) -> list[str]:
    """Return the pay criteria that the employer named, or else the `context` without the category columns."""
    columns = population.columns
    if options.pay_criteria is not None:
        return list(map(columns.resolve_name, options.pay_criteria))
    others = set(
        map(columns.resolve_name, [*options.worker_category, *options.variable_pay, *filter(None, [options.entity])])
    )
    return [name for name in context if name not in others and name != time_basis.hours_column]


def _regressors(column: Column, rows: Ints) -> Floats:
    """Return a column's regressors: a slope and a blank indicator for numbers, or else an indicator per value."""
    if column.kind not in (ColumnKind.NUMBER, ColumnKind.DATE):
        return pd.get_dummies(column.codes[rows], drop_first=True).to_numpy(float)
    values = column.values()[rows]
    return np.column_stack([np.nan_to_num(values), np.isnan(values)])


def _unexplained_gap(figures: PayFigures, women: Ints, men: Ints, criteria: list[str]) -> Floats:
    """Return men's pay less women's by least squares with the criteria held fixed, and the ends of its interval."""
    population, rows = figures.population, np.r_[women, men]
    rows = np.repeat(rows, population.people_per_row[rows])
    held = np.column_stack(
        [np.ones(len(rows)), *(_regressors(population.columns.usable_column_or_raise(name), rows) for name in criteria)]
    )
    terms = np.column_stack([figures.payroll.is_man[rows], held])
    rank = np.linalg.matrix_rank(terms)
    is_one_alone = (
        bool(criteria) and min(population.people_per_row[women].sum(), population.people_per_row[men].sum()) < 2
    )
    if rank == np.linalg.matrix_rank(held) or len(rows) < rank + _MIN_RESIDUAL_DF or is_one_alone:
        return np.full(3, np.nan)
    pay, solver = figures.payroll.statutory_pay[rows], np.linalg.pinv(terms)
    variance = np.sum((pay - terms @ (solver @ pay)) ** 2) / (len(rows) - rank)
    margin = stats.t.ppf(0.975, len(rows) - rank) * np.sqrt(variance * solver[0] @ solver[0])
    return np.asarray(solver[0] @ pay + np.array([0, -margin, margin]))


def _assessment(figures: PayFigures, rows: Ints, criteria: list[str]) -> PayAssessment:
    (women, men) = rows_of_women_and_men_with_pay(figures, rows)
    payroll = figures.payroll
    people_index = figures.population.people_index
    hers, his = (
        float(np.average(payroll.statutory_pay[side], weights=people_index.people_per_row[side]))
        for side in (women, men)
    )
    left, low, high = _unexplained_gap(figures, women, men, criteria)
    left = left if criteria else his - hers

    def cost(difference: float) -> float:
        behind = women if difference > 0 else men
        return float(abs(difference) * (people_index.people_per_row[behind] @ payroll.full_time_shares[behind]))

    return PayAssessment(
        gap=float(1 - hers / his),
        unexplained_gap=float(left / his),
        low=float(low / his),
        high=float(high / his),
        cost_of_closing_gap=cost(his - hers),
        cost_of_unexplained_gap=cost(left),
        about=(*people_behind_average_total_pay(figures, women), *people_behind_average_total_pay(figures, men)),
    )


def joint_pay_assessments(figures: PayFigures, criteria: list[str]) -> dict[str, PayAssessment]:
    """Return the joint pay assessment of each worker category whose gap is 5% or more."""
    marked = (label for label, gaps in figures.gaps_by_worker_category.items() if gaps.reaches_five_percent)
    return {label: _assessment(figures, figures.rows_by_category[label], criteria) for label in marked}
