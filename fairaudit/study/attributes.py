"""Read each sensitive column as categories or bands, and mark whose value is unknown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fairaudit.core.arrays import Ints
from fairaudit.core.compact_arrays import DiskBackedResult, compact_array
from fairaudit.core.errors import InputError
from fairaudit.core.messages import quoted_list, say
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.declaration import JOINER
from fairaudit.spec.question import Question
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.coarsen import band_codes_and_labels, user_bin_edges
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import BLANK, Column
from fairaudit.tables.meaning.columns import Columns

MOST_CATEGORIES = 10_000
_MOST_CODES = 25  # a numeric column with more values than this is a measurement, not a list of codes


@dataclass(frozen=True, eq=False)
class SensitiveAttribute(DiskBackedResult):
    """A sensitive column as categories. `codes` has one entry per table row, -1 where it is unknown."""

    long_arrays = ("codes",)

    column: Column
    codes: Ints
    labels: tuple[str, ...]
    is_banded: bool

    def find_value_code(self, value: str) -> int | None:
        if value == BLANK and BLANK in self.labels:
            return self.labels.index(BLANK)
        if not self.is_banded:
            return self.column.find_value_code(value)
        labels = [normalise_text(label) for label in self.labels]
        return labels.index(normalise_text(value)) if normalise_text(value) in labels else None


def _numbers_are_quantities_not_category_codes(column: Column) -> bool:
    return len(column.numbers) > _MOST_CODES and not hints.heading_suggests_numeric_codes(column.name)


def _value_codes_user_assigned_to_classes(column: Column, question: Question) -> set[int | None]:
    """Return the codes of the column's values that the user put into the protected or the reference class."""
    parts = [part for entry in (*question.protected, *question.reference) for part in entry.split(JOINER)]
    return {column.find_value_code(text) for part in parts for text in (part, part.partition("=")[2]) if text}


def declined_to_say_values(column: Column, question: Question) -> list[str]:
    """Return the answers such as “declined to say”, which count as unknown unless the user names or confirms them."""
    found = [word for word in column.text_values[:MOST_CATEGORIES] if hints.label_means_not_stated(word)]
    named = _value_codes_user_assigned_to_classes(column, question) if found else ()
    return [
        word
        for word in found
        if column.find_value_code(word) not in named and not question.user_confirmed_value_is_correct(column.name, word)
    ]


def any_column_has_value(entry: str, columns: Iterable[Column]) -> bool:
    """Return whether any of the columns has a value, which may be written with its column, as in “race=Other”."""
    name, _, value = entry.partition("=")
    return any(
        one.find_value_code(entry) is not None
        or (normalise_text(name) == normalise_text(one.name) and one.find_value_code(value) is not None)
        for one in columns
    )


def _check_not_birth_dates(columns: Columns, column: Column, question: Question) -> None:
    edges = question.bins.get(column.name, ())
    born = column.kind == ColumnKind.DATE or (len(column.numbers) and 1900 <= np.median(column.numbers) <= 2020)
    for_ages = any(edge.isdecimal() and int(edge) < 130 for edge in edges)
    if (born and for_ages) or (
        column.kind == ColumnKind.DATE and not edges and _numbers_are_quantities_not_category_codes(column)
    ):
        dated = columns.other_date_columns(column.name)
        bins = question.option_with_values_added("bins", {column.name: list(edges)}) if edges else {}
        raise InputError(
            say(
                "“{column}” holds dates or years, not ages. If they are of birth, say with {--age-at} when the "
                "ages are to be taken: at another column's date, or at a date such as 2024-12-31.",
                column=column.name,
            ),
            remedies=[question.option_with_values_added("age_at", {column.name: name}) | bins for name in dated[:4]],
        )


def read_attributes(columns: Columns, question: Question) -> list[SensitiveAttribute]:
    """Return each sensitive column of the question as categories or bands."""
    attributes = []
    for name in question.sensitive:
        column = columns.usable_column_or_raise(name)
        _check_not_birth_dates(columns, column, question)
        unknown = column.rows_with_values(
            [*question.unknown_values_of(name), *declined_to_say_values(column, question)]
        )
        if name in question.bins:
            band, labels = band_codes_and_labels(
                column, column.numbers, user_bin_edges(column, question.bins[name]), name_single=False
            )
            codes = np.r_[band, np.full(len(column.text_values) + 1, -1)][column.codes]
        elif column.is_tick_box:
            codes, labels = np.where(column.codes < 0, 1, 0), [column.label(0), BLANK]
        elif _numbers_are_quantities_not_category_codes(column) and not (question.protected or question.reference):
            raise InputError(
                say(
                    "The sensitive column “{name}” has {count} different numbers. Give it a cut-off with "
                    "{--bins}, such as 40 for age. If the numbers are codes, make it a category with {--kind}.",
                    name=name,
                    count=len(column.numbers),
                )
            )
        else:
            check_category_count(column.distinct_count, [name])
            codes, labels = column.codes, [column.label(code) for code in range(column.distinct_count)]
        attributes.append(
            SensitiveAttribute(
                column, compact_array(np.where(unknown, -1, codes)), tuple(labels), name in question.bins
            )
        )
    return attributes


def check_category_count(count: int, names: Sequence[str]) -> None:
    if count > MOST_CATEGORIES:
        raise InputError(
            say(
                "{names} gives {count} categories, and the limit is {most}. A sensitive column sorts people into "
                "a few groups, as sex or race does.",
                names=quoted_list(names),
                count=count,
                most=MOST_CATEGORIES,
            )
        )
