"""Find the people that a comparison covers: those in its unit and its period who meet its conditions."""

from dataclasses import replace

import numpy as np

from fairaudit.core.arrays import Bools, Ints, Rows
from fairaudit.core.caching import ResultCache, memoised
from fairaudit.core.compact_arrays import downcast_integer_codes
from fairaudit.core.limits import MOST_KEPT
from fairaudit.core.memory_mapping import memory_mapped
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.process.periods import Periods, periods_of
from fairaudit.methods.raw.strata import stratum_codes_and_labels
from fairaudit.study.prepare import Study


class OrgUnitAndPeriodLookup:
    """A look-up of the organisational unit and the period of each row, for any study of one table."""

    def __init__(self, unit: str | None, periods: Periods | None) -> None:
        self.unit, self.periods, self.memo = unit, periods, ResultCache(MOST_KEPT)

    @memoised
    def org_unit_labels(self, study: Study) -> list[str]:
        """Return the labels of the organisational units that occur in a study."""
        return [] if self.unit is None else stratum_codes_and_labels(study, self.unit)[1]

    @memoised
    def org_unit_codes(self, study: Study) -> Ints:
        """Return the index of each entry's unit in `org_unit_labels`, or −1 if it has none."""
        if self.unit is None:
            return np.full(len(study), -1, np.int8)
        return memory_mapped(
            downcast_integer_codes(study.expand_row_values_to_people(stratum_codes_and_labels(study, self.unit)[0]))
        )

    @memoised
    def periods_of(self, study: Study) -> Periods:
        """Return the table's periods, coded for the entries of the given study."""
        periods = self.periods
        assert periods is not None
        own = periods_of(study, periods.column, periods.unit, periods.labels, min_count=0)
        places = [periods.labels.index(label) if label in periods.labels else -1 for label in own.labels]
        return replace(periods, codes=np.array([*places, -1], np.int8)[own.codes])

    def condition_masks(self, study: Study, comparison: Comparison) -> dict[str, Bools]:
        """Return, by column, a mask of the entries that meet each of a comparison's conditions other than its
        organisational unit.
        """
        met = {
            variable.name: np.array([label == comparison.conditions[variable.name] for label in variable.labels])[
                variable.bins
            ]
            for variable in study.context
            if variable.name in comparison.conditions
        }
        if comparison.period is not None and self.periods is not None:
            met[self.periods.column] = self.periods_of(study).codes == self.periods.labels.index(comparison.period)
        return met

    def mask_of_people_in_comparison(self, study: Study, comparison: Comparison) -> Bools:
        """Return a mask of the people, of any category, who are in a comparison's unit and period and meet its
        conditions.
        """
        met = np.ones(len(study), bool)
        for entries in self.condition_masks(study, comparison).values():
            met &= entries
        if comparison.unit is not None:
            met &= np.array([*(label == comparison.unit for label in self.org_unit_labels(study)), False])[
                self.org_unit_codes(study)
            ]
        return met


def as_mask_over_audited_rows(study: Study, entries: Rows) -> Bools:
    """Return some entries of a study as a mask over the audited rows, so that different studies of one table can be
    compared.
    """
    rows = np.zeros(len(study.population.people_per_row), bool)
    rows[study.rows[entries]] = True
    return memory_mapped(rows)
