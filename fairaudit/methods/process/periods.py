"""Which period each person is in: from dates, from a column of periods, or from the file that a row came from."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Ints
from fairaudit.core.errors import InputError
from fairaudit.core.limits import MAX_PERIODS
from fairaudit.core.messages import ColumnHeading, join_sentences, quoted_list, say
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.methods.gap.nuisance_models import MIN_CATEGORY_SIZE
from fairaudit.methods.process.chronology import in_chronological_order, months_apart
from fairaudit.spec.period_and_cutoff_options import TimeUnit
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.prepare import Study
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.dates import EPOCH

_MONTHS = {TimeUnit.MONTH: 1, TimeUnit.QUARTER: 3, TimeUnit.YEAR: 12}
_DEFAULT_MAX_PERIODS, _DEFAULT_PEOPLE_PER_PERIOD = 10, 200  # periods, and people in each, for a unit to be the default
_MOST_DAYS = 3_660  # dates that span more are hardly those of one set of decisions
_MAX_SEARCHED_COLUMNS = 100  # columns


@dataclass(frozen=True, eq=False)
class Periods:
    """The periods of a table in chronological order, and the period of each entry."""

    column: str
    unit: TimeUnit | None  # None where the column names them
    labels: tuple[str, ...]  # in the order of time
    codes: Ints  # per entry; -1 without a period
    order_assumed: bool = False

    @property
    def months_per_period(self) -> int | None:
        """Return the length of each period in months, or None if it is not known."""
        return _MONTHS[self.unit] if self.unit else months_apart(self.labels)


def _periods_from_labels(column: Column, codes: Ints, order: Sequence[str], is_part: bool) -> Periods:
    """Return the periods that a column names: in the `order` given, then by their names, or by first appearance."""
    used = set(np.unique(codes))
    present, sure = {column.label(code): code for code in pd.unique(column.codes) if code >= 0 and code in used}, True
    if column.kind == ColumnKind.NUMBER and not column.range_texts:
        labels = sorted(present, key=present.__getitem__)
    else:
        labels, sure = in_chronological_order(list(present), is_part) if present else ([], True)
    given = [label for label in map(column.label, column.codes_of(order)) if label in present]
    labels = list(dict.fromkeys([*given, *labels]))
    places = np.full(column.distinct_count + 1, -1)
    places[[present[label] for label in labels]] = np.arange(len(labels))
    return Periods(column.name, None, tuple(labels), places[codes], not sure and len(given) < len(labels) - 1)


def _periods_from_dates(column: Column, codes: Ints, unit: TimeUnit) -> tuple[Ints, list[str]]:
    months = (np.datetime64(EPOCH, "D") + column.numbers.astype("timedelta64[D]")).astype("datetime64[M]").astype(int)
    starts, dated = months - months % _MONTHS[unit], (codes >= 0) & (codes < len(months))
    present, places = np.unique(starts[codes[dated]]), np.full(len(codes), -1)
    places[dated] = np.searchsorted(present, starts[codes[dated]])
    spelt = {TimeUnit.MONTH: "{year}-{month:02}", TimeUnit.QUARTER: "{year} Q{quarter}", TimeUnit.YEAR: "{year}"}[unit]
    return places, [spelt.format(year=1970 + m // 12, month=m % 12 + 1, quarter=m % 12 // 3 + 1) for m in present]


def _default_time_unit(column: Column, codes: Ints, people: int) -> TimeUnit:
    counts = {unit: len(_periods_from_dates(column, codes, unit)[1]) for unit in TimeUnit}
    several = [unit for unit in TimeUnit if counts[unit] > 1] or [TimeUnit.MONTH]
    return next(
        (unit for unit in several if counts[unit] <= min(_DEFAULT_MAX_PERIODS, people / _DEFAULT_PEOPLE_PER_PERIOD)),
        several[-1],
    )


def periods_of(
    study: Study, name: str, unit: TimeUnit | None, order: Sequence[str] = (), min_count: int = 2
) -> Periods:
    """Return the periods of a column: its dates grouped by a unit of time, or its values in chronological order."""
    column = study.population.columns.usable_column_or_raise(name)
    codes = column.codes[study.rows]
    if column.kind == ColumnKind.DATE:
        places, labels = _periods_from_dates(
            column, codes, unit := unit or _default_time_unit(column, codes, study.size)
        )
        periods = Periods(column.name, unit, tuple(labels), places)
    elif len(np.unique(codes)) > MAX_PERIODS:
        raise InputError(
            say(
                "“{column}” has more than {most} values, too many for periods. If they are dates, say so with "
                "{--kind}.",
                column=column.name,
                most=MAX_PERIODS,
            )
        )
    else:
        periods = _periods_from_labels(column, codes, order, column.name in study.columns.dataset.source.part_columns)
    if len(periods.labels) > MAX_PERIODS:
        raise InputError(
            say(
                "That makes {count} periods, and the limit is {most}. Choose longer ones with {--period-unit}.",
                count=len(periods.labels),
                most=MAX_PERIODS,
            )
        )
    if len(periods.labels) < min_count:
        heading, has = ColumnHeading(column.name), quoted_list(periods.labels) or say("no period")
        why = say("By “{column}” there is nothing to compare: it has {periods} alone.", column=heading, periods=has)
        where = say("The filter on {columns} may keep the others out.", columns=quoted_list(study.question.where))
        raise InputError(join_sentences(why, where if study.question.where else None))
    return periods


def _column_could_define_periods(study: Study, column: Column) -> bool:
    elsewhen = hints.heading_suggests_birth_or_age_proxy(column.name) or hints.heading_suggests_leaving_date(
        column.name
    )
    if column.parsing_ambiguity_message or elsewhen or column.distinct_count < 2:
        return False
    if column.kind == ColumnKind.DATE:  # in a payroll, a date is one of joining
        return study.question.better is None and bool(np.ptp(column.numbers) <= _MOST_DAYS)
    labels = [column.label(code) for code in range(min(column.distinct_count, MAX_PERIODS + 1))]
    is_part = column.name in study.columns.dataset.source.part_columns
    timely = all(hints.PERIOD.search(normalise_text(label)) for label in labels) and (
        is_part or column.kind != ColumnKind.NUMBER
    )
    return hints.heading_suggests_period(column.name) or (
        timely and (is_part or all(len(label) <= 14 for label in labels))
    )


def suggest_period(study: Study) -> str | None:
    """Return a column that gives at least two periods with both classes, or None.

    The column of stacked files is preferred.
    """
    columns, parts = study.population.columns, study.columns.dataset.source.part_columns
    taken = study.question.column_roles()
    for name in dict.fromkeys([*parts, *columns.names[:_MAX_SEARCHED_COLUMNS]]):
        if name in columns.names and name not in taken and _column_could_define_periods(study, columns[name]):
            with suppress(InputError):
                if np.mean((codes := periods_of(study, name, None).codes + 1) > 0) < 0.9:
                    continue
                sizes = [
                    np.bincount(codes, study.sampling_design.people_per_entry * side)
                    for side in (study.protected, ~study.protected)
                ]
                if np.count_nonzero(np.minimum(*sizes)[1:] >= MIN_CATEGORY_SIZE) > 1:
                    return name
    return None
