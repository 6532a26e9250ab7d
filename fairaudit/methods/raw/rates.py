"""Demographic parity: each category's rate, impact ratio and tests, as a bias audit publishes them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fairaudit.core.arrays import Ints
from fairaudit.core.messages import TranslatableLabel, say
from fairaudit.core.published_cells import ResultAboutPeople
from fairaudit.methods.raw.proportions import RateComparison, Share, compare_rates, proportions_by_group_code
from fairaudit.spec.declaration import JOINER
from fairaudit.study.classes import Category, ClassMembership
from fairaudit.study.population import AuditedRows
from fairaudit.tables import hints

SMALL_CATEGORY_SIZE = 30  # people
SMALL_SHARE = 0.02
UNKNOWN: str = TranslatableLabel.from_text(say("(unknown)"))


@dataclass(frozen=True)
class Rate(ResultAboutPeople):
    """One category's favourable rate, with its impact ratio and test against the benchmark category."""

    column: str
    label: str
    side: ClassMembership
    favoured: Share
    share: float  # of everyone with a known category
    benchmark: str | None  # the category that it is compared with; None for a row that is left out of the ratios
    against_benchmark: RateComparison | None
    corrected_p_value: float = np.nan  # allows for the benchmark being the luckiest, and for every pair of categories

    @property
    def too_small(self) -> bool:
        return self.favoured.total < SMALL_CATEGORY_SIZE

    @property
    def under_two_percent(self) -> bool:
        return self.share < SMALL_SHARE


def iter_traits_and_their_intersection(population: AuditedRows) -> Iterator[tuple[str, Ints, dict[int, Category]]]:
    """Yield each sensitive column's name, row codes and categories, and then the same for all the columns crossed."""
    classes, rows = population.classes, population.decided_rows
    for position, attribute in enumerate(classes.sensitive_attributes):
        codes = attribute.codes[rows]
        present = np.flatnonzero(np.bincount(codes + 1)[1:]).tolist()
        yield attribute.column.name, codes, {code: classes.category({position: code}) for code in present}
    if len(classes.sensitive_attributes) > 1:
        yield (
            JOINER.join(population.question.sensitive),
            classes.value_combination_of_row[rows],
            dict(enumerate(classes.category_for_each_value_combination())),
        )


def _most_favoured_large_category(shares: dict[int, Share], categories: dict[int, Category]) -> int:
    """Return the code of the most favoured category that is large enough to rely on and does not mean “unknown”."""
    stated = [
        code for code in shares if not any(map(hints.label_means_not_stated, categories[code].conditions.values()))
    ]
    known = sorted(stated or shares)
    largest = max((shares[code].total for code in known), default=0)
    fewest = max(SMALL_CATEGORY_SIZE, SMALL_SHARE * sum(share.total for share in shares.values()))
    eligible = [code for code in known if shares[code].total >= min(fewest, largest)]
    return max(eligible, key=lambda code: (shares[code].value, shares[code].total), default=-1)


def category_rates(population: AuditedRows, omit_small: bool) -> tuple[Rate, ...]:
    """Return the rate of each category of each sensitive column, and of their intersection, against its benchmark."""
    y = population.outcome.is_favourable[population.decided_rows]
    design = population.sampling_design[population.decided_rows]
    rates = []
    for column, codes, categories in iter_traits_and_their_intersection(population):
        shares = proportions_by_group_code(codes, design, np.ones(len(y), bool), y)
        known = design.head_count() - shares[-1].total
        rated = {code for code in categories if not omit_small or shares[code].total >= SMALL_SHARE * known}
        best = _most_favoured_large_category({code: shares[code] for code in rated}, categories)
        cells = population.people_index.record_rows_behind_each_category(population.decided_rows, codes)
        pairs = max(len(rated) * (len(rated) - 1) // 2, 1)
        for code, category in categories.items():
            label, share, about = category.label_without_column_names, shares[code], (cells[code],)
            rate = Rate(column, label, category.side, share, share.total / known, None, None, about=about)
            if code in rated:
                against = compare_rates(share, shares[best])
                chance, benchmark = min(1.0, pairs * against.p_value), categories[best].label_without_column_names
                rate = replace(rate, benchmark=benchmark, against_benchmark=against, corrected_p_value=chance)
            rates.append(rate)
        if shares[-1].total:
            rates.append(
                Rate(column, UNKNOWN, ClassMembership.UNKNOWN, shares[-1], np.nan, None, None, about=(cells[-1],))
            )
    return tuple(rates)
