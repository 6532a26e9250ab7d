"""What period each column of pay is for, so that a yearly bonus is never added to a month's pay as it stands."""

from dataclasses import dataclass

from fairaudit.core.arrays import weighted_median
from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.spec.output_options import PayPeriod
from fairaudit.spec.reading import ColumnKind
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column

_LEAST_YEARLY_PAY = 9_000  # in euros and currencies of that size
PERIODS = {PayPeriod.YEAR: say("a year"), PayPeriod.MONTH: say("a month"), PayPeriod.HOUR: say("an hour")}


def _year_or_month_in(column_heading: str) -> PayPeriod | None:
    if hints.heading_suggests_yearly_pay(column_heading):
        return PayPeriod.YEAR
    return (
        PayPeriod.MONTH
        if hints.heading_suggests_monthly_pay(column_heading) or hints.months_in_named_time_unit(column_heading) == 1
        else None
    )


def is_too_low_for_yearly_pay(pay: Column) -> bool:
    """Return whether a column's median is too low to be a year's basic pay."""
    if pay.kind != ColumnKind.NUMBER:
        return False
    return weighted_median(pay.numbers, pay.value_counts[: len(pay.numbers)]) < _LEAST_YEARLY_PAY


def pay_period_named_in_heading(pay: Column) -> PayPeriod | None:
    """Return the period that the heading of basic pay names, if any. “Salary at 40 hours” is not hourly pay."""
    is_hourly = hints.heading_suggests_hourly_pay(pay.name) and is_too_low_for_yearly_pay(pay)
    return _year_or_month_in(pay.name) or (PayPeriod.HOUR if is_hourly else None)


def check_columns_cover_same_pay_period(pay: Column, added: str) -> None:
    """Refuse to add a column whose heading names another period than the pay's does."""
    ours, theirs = pay_period_named_in_heading(pay), _year_or_month_in(added)
    if ours and theirs and ours != theirs:
        raise InputError(
            say(
                "“{pay}” is for {one} and “{added}” for {other}, so they cannot be added. Audit each by itself.",
                pay=pay.name,
                one=PERIODS[ours],
                added=added,
                other=PERIODS[theirs],
            )
        )


@dataclass(frozen=True)
class PayPeriods:
    """The column of basic pay, and the periods that the user gave for it and for variable pay."""

    pay_column: Column
    stated_period: PayPeriod | None
    stated_variable_period: PayPeriod | None

    @property
    def basic_pay_period(self) -> PayPeriod:
        """Return the period of basic pay: as the user gave it, as its heading says, or else a year."""
        return self.stated_period or pay_period_named_in_heading(self.pay_column) or PayPeriod.YEAR

    @property
    def pay_seems_too_low_to_be_yearly(self) -> bool:
        """Return whether basic pay is only assumed to be yearly, and the amounts are too low for that."""
        return not (self.stated_period or pay_period_named_in_heading(self.pay_column)) and is_too_low_for_yearly_pay(
            self.pay_column
        )

    def variable_pay_period(self, name: str) -> PayPeriod | None:
        """Return the period of a column of variable pay, or None where only the user can know."""
        if stated := self.stated_variable_period or _year_or_month_in(name):
            return None if self.pay_seems_too_low_to_be_yearly else stated
        return PayPeriod.YEAR if self.basic_pay_period == PayPeriod.YEAR else None

    def require_variable_pay_period(self, name: str) -> PayPeriod:
        """Return the period of a column of variable pay, or raise an `InputError` that asks for it."""
        if period := self.variable_pay_period(name):
            return period
        if self.pay_seems_too_low_to_be_yearly:
            raise InputError(say("Say what period “{name}” is for, with {--pay-period}.", name=self.pay_column.name))
        raise InputError(say("Say what period “{name}” is for, with {--variable-pay-period}.", name=name))
