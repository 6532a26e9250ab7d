"""How far the raw gap could move, if the people of unknown class or outcome were all placed at one extreme."""

from dataclasses import dataclass

import numpy as np

from fairaudit.core.published_cells import ResultAboutPeople, placeholder_rows_for_head_counts
from fairaudit.study.classes import ClassMembership
from fairaudit.study.population import AuditedRows


@dataclass(frozen=True)
class MissingDataBounds(ResultAboutPeople):
    """The lowest and highest raw gap that the people of unknown class or outcome leave possible."""

    low: float
    high: float
    no_class: int  # people
    no_outcome: int  # people, some of whom may have no class either


def missing_data_bounds(population: AuditedRows) -> MissingDataBounds | None:
    """Return the extremes of the raw gap over all assignments of unknown classes and outcomes; None if all are known.

    Outcomes that the user left out, such as withdrawals, do not count as unknown.
    """
    rows = np.r_[population.decided_rows, population.blank_outcome_rows]
    sides, design = population.classes.class_of_each_row(rows), population.sampling_design[rows]
    blank = np.arange(len(rows)) >= len(population.decided_rows)
    no_class = design.head_count(sides == ClassMembership.UNKNOWN)
    no_outcome = design.head_count(blank & (sides != ClassMembership.NEITHER))
    if not no_class + no_outcome:
        return None
    favoured = population.outcome.is_favourable[rows]
    protected, reference, unknown = (
        np.array(
            [design.weighted_total((sides == side) & kind) for kind in (~blank & favoured, ~blank & ~favoured, blank)]
        )
        for side in (ClassMembership.PROTECTED, ClassMembership.REFERENCE, ClassMembership.UNKNOWN)
    )
    refused = np.linspace(0, unknown[2], min(design.head_count(blank & (sides == ClassMembership.UNKNOWN)), 1_000) + 1)

    def lowest(under: np.ndarray, over: np.ndarray) -> float:
        """Return the lowest gap, with every refusal of unknown class in `under` and every such success in `over`.

        Of the people whose class and outcome are both unknown, any number may have been refused.
        """
        favoured = unknown[0] + unknown[2] - refused
        lower = under[0] / (under.sum() + unknown[1] + refused)
        return float(np.min(lower - (over[0] + over[2] + favoured) / (over.sum() + favoured)))

    about = (
        population.people_index.record_rows_behind_statistic(rows[(sides == ClassMembership.UNKNOWN) & ~blank]),
        *placeholder_rows_for_head_counts(no_outcome),
    )
    return MissingDataBounds(
        lowest(protected, reference), -lowest(reference, protected), no_class, no_outcome, about=about
    )
