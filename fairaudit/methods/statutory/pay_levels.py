"""Pay levels under directive 2023/970: the average gross pay of the women and of the men of each category."""

from dataclasses import dataclass

import numpy as np

from fairaudit.core.arrays import Ints
from fairaudit.core.published_cells import About, ResultAboutPeople, RowsBehindStatistic
from fairaudit.methods.statutory.pay_laws import PayFigures


@dataclass(frozen=True)
class MeanPay(ResultAboutPeople):
    """An average amount for full time, which is NaN if there is nobody to average over."""

    value: float


@dataclass(frozen=True)
class PayLevel:
    """The average pay of the women or the men of one category. Variable pay counts as 0 for those who had none."""

    head_count: int
    total_pay: MeanPay
    basic_pay: MeanPay
    variable_pay: MeanPay


def rows_of_women_and_men_with_pay(figures: PayFigures, rows: Ints) -> tuple[Ints, Ints]:
    """Return the rows of women with any pay, and the rows of men with any pay, among the given `rows`."""
    payroll = figures.payroll
    paid = rows[payroll.statutory_pay[rows] > 0]
    return paid[payroll.is_woman[paid]], paid[payroll.is_man[paid]]


def _bonus_recipients(figures: PayFigures, rows: Ints) -> RowsBehindStatistic:
    return figures.population.people_index.record_rows_behind_statistic(
        rows[figures.payroll.variable_pay[rows] > 0], "variable pay"
    )


def people_behind_average_total_pay(figures: PayFigures, rows: Ints) -> About:
    """Return the people whose total pay a published average describes, for disclosure control.

    It may reveal their bonuses.
    """
    everybody = figures.population.people_index.record_rows_behind_statistic(rows)
    is_the_audits_own = np.allclose(
        figures.population.outcome.in_table_units[rows], figures.payroll.statutory_pay[rows]
    )
    return (everybody,) if is_the_audits_own else (everybody, _bonus_recipients(figures, rows))


def _pay_level(figures: PayFigures, rows: Ints) -> PayLevel:
    payroll, people_index = figures.payroll, figures.population.people_index
    everybody, recipients = people_index.record_rows_behind_statistic(rows), _bonus_recipients(figures, rows)
    pay, basic, variable = (
        float(np.average(amounts[rows], weights=people_index.people_per_row[rows])) if len(rows) else np.nan
        for amounts in (payroll.statutory_pay, payroll.basic_pay, payroll.variable_pay)
    )
    return PayLevel(
        everybody.head_count,
        MeanPay(pay, about=people_behind_average_total_pay(figures, rows)),
        MeanPay(basic, about=(everybody, recipients)),
        MeanPay(variable, about=(recipients, people_index.record_rows_behind_statistic(rows, None))),
    )


def pay_levels(figures: PayFigures) -> dict[str, tuple[PayLevel, PayLevel]]:
    """Return the average pay of the women and of the men of each worker category."""
    sides = {label: rows_of_women_and_men_with_pay(figures, rows) for label, rows in figures.rows_by_category.items()}
    return {label: (_pay_level(figures, women), _pay_level(figures, men)) for label, (women, men) in sides.items()}
