"""Convert the table's amounts to yearly and hourly pay, as article 3 of directive 2023/970 requires."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairaudit.core.arrays import Floats
from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.spec.output_options import PayPeriod, StatutoryOptions
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.amounts import full_time_shares, row_totals, value_meaning_full_time
from fairaudit.study.currencies import conversion_factors
from fairaudit.study.pay_periods import PayPeriods
from fairaudit.study.population import AuditedRows
from fairaudit.study.repeated_ids import summed_by_person
from fairaudit.tables import hints

_WEEKS, _USUAL_WEEK = 52, 40
_LONGEST_WEEK, _LONGEST_MONTH = 80, 300  # hours, by which those of a week, a month and a year are told apart


@dataclass(frozen=True)
class PayPeriodConverter:
    """What is needed to convert the table's pay to yearly and hourly pay: the pay periods, and a full-time year's
    hours.
    """

    pay_periods: PayPeriods
    full_time_hours: float  # of a full-time year
    are_hours_assumed: bool  # whether neither the user nor the table gave any
    hours_column: str | None  # that has each worker's

    @property
    def basic_pay_period(self) -> PayPeriod:
        """Return the period of basic pay, in which all amounts are kept."""
        return self.pay_periods.basic_pay_period

    def periods_per_year(self, period: PayPeriod) -> float:
        """Return how many times a period fits into a full-time year."""
        return {PayPeriod.YEAR: 1, PayPeriod.MONTH: 12, PayPeriod.HOUR: self.full_time_hours}[period]

    def to_yearly_pay(self, amount: float) -> float:
        """Return what an amount for full time comes to in a year."""
        return amount * self.periods_per_year(self.basic_pay_period)

    def to_hourly_pay(self, amount: float) -> float:
        """Return what an amount for full time comes to per hour."""
        return self.to_yearly_pay(amount) / self.full_time_hours


def _hours_column_from_headings(population: AuditedRows) -> str | None:
    """Return the column of working hours: the only one that is named like hours and is filled for nearly everybody."""
    columns = (
        population.columns[name] for name in population.candidate_context_columns if hints.heading_suggests_hours(name)
    )
    found = [one.name for one in columns if one.kind == ColumnKind.NUMBER and np.mean(one.values() > 0) >= 0.9]
    return found[0] if len(found) == 1 else None


def _yearly_hours(full: float) -> float | None:
    """Return the hours of a year, given the table's full-time hours, or None if those are a share or a percentage."""
    if full < _USUAL_WEEK / 2 or full == 100:
        return None
    if full <= _LONGEST_WEEK:
        return full * _WEEKS
    return full * 12 if full <= _LONGEST_MONTH else full


def build_pay_period_converter(population: AuditedRows, options: StatutoryOptions) -> PayPeriodConverter:
    """Return the periods and the hours that the user gave, or else those that the table suggests."""
    columns, question = population.columns, population.question
    periods, name = PayPeriods(columns[question.outcome], options.pay_period, options.variable_pay_period), question.per
    if periods.basic_pay_period == PayPeriod.HOUR and not name:
        name = (
            columns.resolve_name(options.hours_worked)
            if options.hours_worked
            else _hours_column_from_headings(population)
        )
    hours = options.yearly_hours or (_yearly_hours(value_meaning_full_time(columns[name])) if name else None)
    return PayPeriodConverter(periods, hours or _WEEKS * _USUAL_WEEK, hours is None, name)


def shares_of_full_time(population: AuditedRows, time_basis: PayPeriodConverter) -> Floats:
    """Return each row's share of full time. With hourly pay, anyone without hours is taken to work full time."""
    columns, question = population.columns, population.question
    if time_basis.basic_pay_period != PayPeriod.HOUR:
        return full_time_shares(columns, question)
    if question.per:
        raise InputError(
            say(
                "“{pay}” is taken as pay by the hour, which must not be scaled by “{hours}”. Take that out of the "
                "question, or give another period with {--pay-period}.",
                pay=question.outcome,
                hours=question.per,
            )
        )
    return np.nan_to_num(full_time_shares(columns, replace(question, per=time_basis.hours_column)), nan=1)


def variable_pay(
    population: AuditedRows, names: Sequence[str], time_basis: PayPeriodConverter, shares: Floats
) -> Floats:
    """Return each row's total of the named variable-pay columns, scaled to full time and to the period of basic pay."""
    columns, question, pay = population.columns, population.question, np.zeros(len(shares))
    for name in names:
        period = time_basis.pay_periods.require_variable_pay_period(name)
        paid = row_totals(columns, [name]) * conversion_factors(columns, question)
        at_full_time = summed_by_person(columns, question, paid) / (1 if period == PayPeriod.HOUR else shares)
        pay += (
            at_full_time
            * time_basis.periods_per_year(period)
            / time_basis.periods_per_year(time_basis.basic_pay_period)
        )
    return pay
