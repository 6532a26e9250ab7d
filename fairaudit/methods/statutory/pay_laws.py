"""The figures that Great Britain (SI 2017/172) and the EU (directive 2023/970) ask of employers.

Their gaps are (men − women) / men, so their sign is the opposite of FairAudit's own. Nobody is weighted.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints, weighted_median
from fairaudit.core.errors import InputError
from fairaudit.core.messages import quoted_list, say
from fairaudit.core.published_cells import OUTCOME, About, ResultAboutPeople, RowToPeopleIndex
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.methods.statutory.pay_time_basis import build_pay_period_converter, shares_of_full_time, variable_pay
from fairaudit.methods.statutory.sex_and_race import sex_and_race_columns
from fairaudit.methods.statutory.worker_categories import rows_by_category
from fairaudit.spec.output_options import PayReportingLaw, StatutoryOptions
from fairaudit.spec.question import BetterDirection
from fairaudit.study.amounts import full_time_shares, row_totals
from fairaudit.study.currencies import conversion_factors, currencies_and_bases_without_factors
from fairaudit.study.outcome import AmountOutcome
from fairaudit.study.population import AuditedRows
from fairaudit.study.repeated_ids import representative_rows, summed_by_person
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column

ARTICLE_10_THRESHOLD = 0.05  # article 10


@dataclass(frozen=True)
class PayGap(ResultAboutPeople):
    """The statutory mean and median pay gaps between men and women. They are NaN if either sex is absent."""

    women_count: int  # people, however many rows each has
    men_count: int
    mean: float
    median: float


@dataclass(frozen=True)
class PayGaps:
    """The statutory gaps in total, basic and variable pay."""

    total_pay: PayGap
    basic_pay: PayGap
    variable_pay: PayGap  # among those who get any

    @property
    def reaches_five_percent(self) -> bool:
        """Return whether the mean gap in total pay is at least 5%, above which the EU pay directive asks for a
        justification.
        """
        return bool(abs(self.total_pay.mean) >= ARTICLE_10_THRESHOLD - 1e-12)


@dataclass(frozen=True, eq=False)
class Payroll:
    """The pay and sex of each audited row. Amounts are for full time, and for the period of basic pay."""

    basic_pay: Floats
    variable_pay: Floats
    statutory_pay: Floats  # that the law compares
    full_time_shares: Floats  # of full time
    is_woman: Bools
    is_man: Bools


@dataclass(frozen=True, eq=False)
class PayFigures:
    """The pay figures that one law asks of one employing entity."""

    law: PayReportingLaw
    population: AuditedRows
    sex_column_and_values: tuple[str, str, str]  # its column, and the values for women and for men
    women_and_men_counts: tuple[int, int]  # women and men, with or without pay
    other_sex_count: int
    gaps: PayGaps
    women_share_by_quartile: Floats  # women's share of each band, from the lowest up
    gaps_by_worker_category: dict[str, PayGaps]
    payroll: Payroll
    rows_by_category: dict[str, Ints]  # the rows of each category's employees, of any sex
    employing_entity: str | None = None


def _people_revealed_by_pay_gap(people_index: RowToPeopleIndex, rows: Ints, is_woman: Bools, quantity: str) -> About:
    """Return, for the privacy check, the people whose pay a published percentage gap describes. The gap reveals the
    ratio of women's total pay to men's.

    A fraction derived from the row numbers stands in for that multiple, so that what is shown depends on nobody's pay.
    """
    cell = people_index.record_rows_behind_statistic(rows, quantity)
    multiple = (int(cell.rows()[0]) % 9_000 + 1_000) / 10_007
    sizes = (
        people_index.record_rows_behind_statistic(side, None) for side in (rows[is_woman[rows]], rows[~is_woman[rows]])
    )
    return replace(cell, row_weights=np.where(is_woman[cell.rows()], 1, -multiple)), *sizes


def pay_gap(
    people_index: RowToPeopleIndex, rows: Ints, amounts: Floats, is_woman: Bools, quantity: str = OUTCOME
) -> PayGap:
    """Return the mean and median gaps between men and women, among the `rows` whose amount is above 0."""
    paid, counts = rows[amounts[rows] > 0], people_index.people_per_row
    sides = paid[is_woman[paid]], paid[~is_woman[paid]]
    about = tuple(people_index.record_rows_behind_statistic(side, None) for side in sides)
    women, men = (cell.head_count for cell in about)
    if not (women and men):
        return PayGap(women, men, np.nan, np.nan, about=about)
    hers, his = (
        np.array([np.average(amounts[s], weights=counts[s]), weighted_median(amounts[s], counts[s])]) for s in sides
    )
    return PayGap(
        women,
        men,
        *((his - hers) / his).tolist(),
        about=_people_revealed_by_pay_gap(people_index, paid, is_woman, quantity),
    )


def women_share_by_pay_quartile(amounts: Floats, is_woman: Bools, counts: Ints) -> Floats:
    """Return women's share of each of four pay bands of nearly equal head count.

    A tie at a boundary is split pro rata.
    """
    paid = (amounts > 0) & (counts > 0)
    rank = np.unique(amounts[paid], return_inverse=True)[1]
    people, women = (np.r_[0, np.cumsum(np.bincount(rank, (counts * side)[paid]))] for side in (1, is_woman))
    cuts = np.round(np.linspace(0, people[-1], 5))
    return np.diff(np.interp(cuts, people, women)) / np.where(np.diff(cuts), np.diff(cuts), np.nan)


def cell_values_meaning_women_and_men(column: Column, options: StatutoryOptions) -> tuple[str | None, str | None]:
    """Return a column's values for women and for men. A value that could be either, as M can, is not guessed."""
    labels = column.commonest_values(20)
    women, men = ([label for label in labels if normalise_text(label) in words] for words in (hints.FEMALE, hints.MALE))
    return options.women or (women[0] if len(women) == 1 else None), options.men or (men[0] if len(men) == 1 else None)


def sex_column(population: AuditedRows, options: StatutoryOptions) -> str:
    return sex_and_race_columns(population, options)[0] or population.question.sensitive[0]


def _pay_statistics_for_one_law(
    population: AuditedRows,
    outcome: AmountOutcome,
    options: StatutoryOptions,
    law: PayReportingLaw,
    entity: str | None,
    rows: Ints,
) -> PayFigures:
    columns, question = population.columns, population.question
    sex = columns.usable_column_or_raise(sex_column(population, options))
    women, men = cell_values_meaning_women_and_men(sex, options)
    if women is None or men is None or sex.value_code_or_raise(women) == sex.value_code_or_raise(men):
        raise InputError(
            say("Say which values of “{name}” stand for women and for men, with {--women and --men}.", name=sex.name)
        )
    woman, known = sex.rows_with_values_or_raise([women]), sex.rows_with_values_or_raise([women, men])
    places = np.arange(len(population.people_per_row))
    employed = np.isin(places, rows) & (representative_rows(columns, question) == places)
    everyone = population.people_per_row * (employed & ~columns[question.outcome].rows_with_values(question.leave_out))
    counts = everyone * known
    shares = full_time_shares(columns, question)
    names = list(map(columns.resolve_name, options.variable_pay))
    if question.outcome in names:
        raise InputError(
            say("“{outcome}” is variable pay. For these figures, make basic pay the outcome.", outcome=question.outcome)
        )
    if np.isnan(row_totals(columns, names)).any():
        raise InputError(say("Some cells of the variable pay hold words. Read them as not known, with {--missing}."))
    variable, added = (
        summed_by_person(columns, question, row_totals(columns, some) * conversion_factors(columns, question))
        for some in (names, [name for name in question.plus if name in names])
    )
    basic = outcome.amounts - added / shares
    if law == PayReportingLaw.EU:
        year = build_pay_period_converter(population, options)
        shares = shares_of_full_time(population, year)
        variable = variable_pay(population, names, year, shares)
    pay = np.round(basic + variable if law == PayReportingLaw.EU else outcome.amounts, 8)  # so that equal pay ties

    people_index, counted = population.people_index, np.flatnonzero(counts)

    def gaps(rows: Ints) -> PayGaps:
        rows = rows[counts[rows] > 0]
        of_pay, of_basic = (pay_gap(people_index, rows, amounts, woman) for amounts in (pay, basic))
        of_variable = pay_gap(people_index, rows, variable, woman, "variable pay")
        # Great Britain's filing service expects a bonus gap of 100% if only men got a bonus.
        if law == PayReportingLaw.GB and of_variable.men_count and not of_variable.women_count:
            of_variable = replace(of_variable, mean=1.0, median=1.0)
        # A figure that differs from the audit's own amount by variable pay tells of those who got that.
        if law == PayReportingLaw.EU and not set(names) <= set(question.plus):
            of_pay = replace(of_pay, about=of_pay.about + of_variable.about)
        if set(names) & set(question.plus):
            of_basic = replace(of_basic, about=of_basic.about + of_variable.about)
        return PayGaps(of_pay, of_basic, of_variable)

    categories = rows_by_category(
        columns, options.worker_category if law == PayReportingLaw.EU else (), options.category_bands
    )
    members = {label: rows[everyone[rows] > 0] for label, rows in categories.items() if everyone[rows].any()}
    return PayFigures(
        law=law,
        population=population,
        sex_column_and_values=(sex.name, women, men),
        women_and_men_counts=(
            people_index.head_count(counted[woman[counted]]),
            people_index.head_count(counted[~woman[counted]]),
        ),
        other_sex_count=people_index.head_count(np.flatnonzero(everyone * ~known)),
        gaps=gaps(counted),
        women_share_by_quartile=women_share_by_pay_quartile(pay, woman, counts),
        gaps_by_worker_category={label: gaps(rows) for label, rows in categories.items() if counts[rows].any()},
        payroll=Payroll(basic, variable, pay, shares, woman, known & ~woman),
        rows_by_category=members,
        employing_entity=entity,
    )


def statutory_pay_statistics(population: AuditedRows, options: StatutoryOptions) -> list[PayFigures]:
    """Return each law's pay figures for each entity, from the audit's rows and amount, whatever its classes."""
    if (
        not isinstance(outcome := population.outcome, AmountOutcome)
        or population.question.better != BetterDirection.HIGHER
    ):
        raise InputError(say("The statutory tables are of pay. Ask the question of an amount of which more is better."))
    if lacking := [
        unit
        for units in currencies_and_bases_without_factors(population.columns, population.question).values()
        for unit in units
    ]:
        raise InputError(
            say(
                "The statutory figures need one unit. Say with {--factor} what {lacking} are each worth.",
                lacking=quoted_list(lacking),
            )
        )
    entities = rows_by_category(population.columns, [options.entity] if options.entity else [], {})
    parts: Sequence[tuple[str | None, Ints]] = [*entities.items()] or [
        (None, np.arange(len(population.people_per_row)))
    ]
    laws = dict.fromkeys(options.pay_report)
    return [_pay_statistics_for_one_law(population, outcome, options, law, *part) for law in laws for part in parts]
