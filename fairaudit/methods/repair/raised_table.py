"""Write the raises into a copy of the table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Floats, Ints
from fairaudit.core.notes import NoteTemplate
from fairaudit.methods.process.periods import Periods
from fairaudit.methods.repair.harms import FindingToRepair
from fairaudit.methods.repair.raises import PayRaises, plan_raises, raises_closing_all_gaps
from fairaudit.methods.repair.result import BackPay, CostDetails, RaiseCostInOrgUnit, Repaired, change_list
from fairaudit.spec.repair_plan import RepairPlan
from fairaudit.study.amounts import row_totals
from fairaudit.study.currencies import conversion_factors
from fairaudit.study.prepare import Study
from fairaudit.tables.cells import as_plain_series
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.number_formats import format_like_source_cells, usual_decimal_places


def _with_new_amounts(cells: pd.Series, column: Column, rows: Ints, values: Floats, decimals: int) -> pd.Series:
    """Return the cells with new values in some rows, each formatted as its old cell was."""
    if cells.dtype.kind in "iuf":
        cells = cells.astype("Int64" if cells.hasnans else "int64") if cells.dtype.kind in "iu" else cells.astype(float)
        cells.iloc[rows] = values.round().astype(np.int64) if cells.dtype.kind == "i" else values.round(decimals + 4)
        return cells
    texts = cells.astype("str")
    texts.iloc[rows] = format_like_source_cells(texts, column, rows, values, decimals)
    return texts


@dataclass(frozen=True)
class _PayGapsByPeriod:
    """The harms in each period of a study. A table without periods counts as one period."""

    study: Study
    harms: Sequence[FindingToRepair]
    periods: Periods | None
    is_monthly_pay: bool

    def pay_gaps_in_period(self, periods_ago: int) -> Sequence[FindingToRepair]:
        """Return the pay gaps that existed in an earlier period, which is `periods_ago` periods before the latest."""
        if self.periods is None:
            return self.harms
        rows = self.study.rows[self.periods.codes == len(self.periods.labels) - 1 - periods_ago]
        return [there for harm in self.harms if (there := harm.restricted_to(rows))]

    def back_pay(self, months: int, unit: float) -> BackPay:
        """Return the back pay for past months, each period at its own gap and earlier months at the first period's."""
        count = len(self.periods.labels) if self.periods else 1
        length = (self.periods and self.periods.months_per_period) or (1 if self.is_monthly_pay else 12)
        spans = np.diff(np.minimum(length * np.arange(count), months), append=months)
        population = self.study.population
        # What it costs to pay one more unit of a row's currency to each of its people.
        value = population.people_per_row * conversion_factors(population.columns, population.question)
        owed, ends = np.zeros(len(value)), np.zeros(2)
        for ago, span in enumerate(spans[spans > 0]):
            if harms := self.pay_gaps_in_period(ago):
                sums = raises_closing_all_gaps(population, harms, unit) * span / (1 if self.is_monthly_pay else 12)
                least, most = zip(*(harm.relative_interval for harm in harms), strict=True)
                owed, ends = owed + sums, ends + value @ sums * np.array([min(least), max(most)])
        rows = np.flatnonzero(owed)
        details: dict[str, object] = {"back pay": owed[rows].round(2)}
        if population.question.count is not None:
            details["people"] = population.people_per_row[rows]
        by_row = change_list(self.study, population.positions[rows], **details)
        about = population.people_index.record_rows_behind_statistic(rows, None)
        return BackPay(float(value @ owed), float(ends[0]), float(ends[1]), by_row, self.is_monthly_pay, about=(about,))


def _cost_details(
    history: _PayGapsByPeriod, harms: Sequence[FindingToRepair], pay_raises: PayRaises, back_pay: BackPay
) -> CostDetails:
    study, period = history.study, history.periods.labels[-1] if history.periods else None
    population, by, rows = study.population, study.question.by, np.flatnonzero(pay_raises.raise_by_row)
    costs = (
        population.people_per_row[rows]
        * np.abs(pay_raises.raise_by_row * conversion_factors(population.columns, study.question))[rows]
    )
    low, high = costs @ np.array([harm.relative_interval for harm in harms]).reshape(-1, 2)[pay_raises.harm_index[rows]]
    units = []
    if by is not None and study.preparation_recipe.breakdown_binning is None:
        column = population.columns[by]
        cells = population.people_index.record_rows_behind_each_category(rows, column.codes[rows], None)
        sums = pd.Series(costs).groupby(column.codes[rows]).sum().sort_values(ascending=False)
        units = [RaiseCostInOrgUnit(column.label(code), cost, about=(cells[code],)) for code, cost in sums.items()]
    outliers = np.flatnonzero(pay_raises.is_outlier)
    figures = {"amount": row_totals(population.columns, [study.question.outcome, *study.question.plus])[outliers]}
    figures["comparable others get"] = pay_raises.comparable_pay[outliers].round(2)
    to_check = change_list(study, population.positions[outliers], **figures)
    return CostDetails(float(low), float(high), tuple(units), back_pay, period, to_check)


def table_with_raises(
    study: Study, harms: Sequence[FindingToRepair], plan: RepairPlan, periods: Periods | None
) -> Repaired:
    """Return a copy of the table with pay raised in its latest period, and the list of the raises."""
    columns, question = study.columns, study.question
    population, name = study.population, question.outcome
    column = replace(columns[name], decimal_mark=population.columns[name].decimal_mark)
    history = _PayGapsByPeriod(study, harms, periods, plan.monthly)
    harms, unit = history.pay_gaps_in_period(0), 10.0 ** -(decimals := usual_decimal_places(population.columns[name]))
    found = plan_raises(population, harms, plan.budget, unit)
    chosen = population.positions[paid := np.flatnonzero(found.raise_by_row)]
    rows = np.flatnonzero(np.isin(population.original_row_of_duplicate, chosen))  # a row's repeats change with it
    places = paid[np.searchsorted(chosen, population.original_row_of_duplicate[rows])]
    old, sums = row_totals(population.columns, [name, *question.plus])[places], found.raise_by_row[places]
    table = columns.table.copy(deep=False)
    cells = as_plain_series(columns.raw_cells(name))
    notes = list(found.notes)
    if len(rows) and (question.plus or question.per or name in (*question.rescale, *question.recode)):
        name, added = columns.unused_name(f"{name} raise"), np.zeros(len(table))
        added[rows] = sums
        table[name] = _with_new_amounts(cells, column, np.arange(len(table)), added, decimals)
        question = replace(question, plus=(*question.plus, name))
        notes.append(NoteTemplate.RAISE_COLUMN(column=name))
    elif len(rows):
        table.isetitem(columns.position(name), _with_new_amounts(cells, column, rows, old + sums, decimals))
    if len(rows) and NoteTemplate.TOTALS() in population.left_out_by_reason:
        notes.append(NoteTemplate.TOTALS_STALE())
    if periods and history.harms and not harms:
        notes.append(NoteTemplate.UNCHANGED_GAP_GONE(period=periods.labels[-1]))
    if plan.back_pay and periods and periods.months_per_period == 1 and not plan.monthly:
        notes.append(NoteTemplate.MAY_BE_MONTHLY())
    if found.is_outlier.any():
        notes.append(NoteTemplate.ASTRAY(people=population.people_per_row[found.is_outlier].sum()))
    figures = {"old": old, "new": old + sums, "change": sums}
    details: dict[str, object] = {"column": " + ".join((study.question.outcome, *study.question.plus))}
    details |= {key: part.round(decimals + 2) for key, part in figures.items()}
    details |= {"comparable others get": found.comparable_pay[places].round(decimals)}
    details |= {"to close the gap of": np.array([harm.group_label for harm in harms], object)[found.harm_index[places]]}
    if question.count is not None:
        details["people"] = population.people_per_row[places]
    return Repaired(
        columns.dataset.with_table(table),
        change_list(study, rows, **details),
        plan,
        tuple(notes),
        question,
        found.total_cost.people,
        cost=found.total_cost.cost if study.outcome.measure.has_common_unit else np.nan,
        cost_details=_cost_details(history, harms, found, history.back_pay(plan.back_pay or 0, unit)),
        raise_cost_curve=found.cost_curve,
        people_given_raises=(population.people_index.record_rows_behind_statistic(paid, None),),
        finding_labels=tuple(harm.group_label for harm in harms),
    )
