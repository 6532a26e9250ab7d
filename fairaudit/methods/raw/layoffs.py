"""Actual against expected layoffs, for each category and decisional unit."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fairaudit.core.arrays import Bools, Ints
from fairaudit.core.published_cells import OUTCOME, ResultAboutPeople
from fairaudit.methods.gap.exact import exact_test
from fairaudit.spec.question import DecisionKind
from fairaudit.study.attributes import SensitiveAttribute
from fairaudit.study.population import AuditedRows
from fairaudit.study.prepare import Study
from fairaudit.study.traits import conventional_reference_category

_MOST_UNITS, _MOST_CATEGORIES = 60, 12  # with more units only their sum is given; the smaller categories get no line


@dataclass(frozen=True)
class LayoffCounts(ResultAboutPeople):
    """The actual and expected layoffs of one category, against all others whose trait is known."""

    trait: str
    category: str
    unit: str | None  # None for all units together
    people: int
    laid_off: int
    expected: float  # had those laid off in each unit been drawn by lot
    p_value: float  # Fisher's, two-sided, within the units


def _layoffs_of_category(
    population: AuditedRows, rows: Ints, is_inside: Bools, units: Ints, names: tuple[str, str, str | None]
) -> LayoffCounts:
    counts, lost = population.people_per_row[rows].astype(np.int64), population.outcome.is_unfavourable[rows]
    rates = np.bincount(units, counts * lost) / np.maximum(np.bincount(units, counts), 1)
    return LayoffCounts(
        *names,
        people=int(counts[is_inside].sum()),
        laid_off=int(counts[is_inside & lost].sum()),
        expected=float(counts[is_inside] @ rates[units[is_inside]]),
        p_value=exact_test(lost.astype(np.int64), is_inside, counts, units).p_value,
        about=tuple(
            population.people_index.record_rows_behind_statistic(rows[side], OUTCOME)
            for side in (is_inside, ~is_inside)
        ),
    )


def _layoffs_of_trait(study: Study, trait: SensitiveAttribute) -> Iterator[LayoffCounts]:
    """Yield the layoff figures of a trait's categories.

    Of just two, the usual reference or the younger is skipped as redundant.
    """
    population, name, by = study.population, trait.column.name, study.question.by
    rows = population.decided_rows[trait.codes[population.decided_rows] >= 0]
    codes, units = trait.codes[rows], population.columns[by].codes[rows] + 1 if by else np.zeros(len(rows), int)
    sizes, present = np.bincount(codes, population.people_per_row[rows]), np.unique(units)
    told = sorted(np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), _MOST_CATEGORIES)])
    if len(told) == 2:
        mirrored = (trait.labels[told[0]],) if trait.is_banded else conventional_reference_category(study, (name,))
        told = [code for code in told if trait.labels[code] not in mirrored]
    for code in told:
        yield _layoffs_of_category(population, rows, codes == code, units, (name, trait.labels[code], None))
        for unit in present if by and 1 < len(present) <= _MOST_UNITS else ():
            there, label = units == unit, population.columns[by or ""].label(unit - 1)
            if (inside := codes[there] == code).any():
                yield _layoffs_of_category(
                    population, rows[there], inside, units[there], (name, trait.labels[code], label)
                )


def actual_and_expected_layoffs(study: Study) -> tuple[LayoffCounts, ...] | None:
    """Return actual and expected layoffs by category and unit; None for other decisions, weights or clusters."""
    population, question = study.population, study.question
    is_counted = (
        study.outcome.measure.is_rate
        and population.sampling_design.is_unweighted_and_independent
        and not question.stages
    )
    if question.decision != DecisionKind.LAYOFF or not is_counted:
        return None
    return tuple(line for trait in population.classes.sensitive_attributes for line in _layoffs_of_trait(study, trait))
