"""Examine one comparison in detail, using the very models by which the audit judged it."""

from dataclasses import replace

import numpy as np

from fairaudit.core.arrays import Floats, Ints
from fairaudit.core.caching import memoised
from fairaudit.core.compact_arrays import compact_array
from fairaudit.methods.gap.nuisance_models import NuisanceModels, TwoClassData
from fairaudit.study.classes import Category
from fairaudit.study.prepare import Study


def _matching_rows_in_full_study(wider: Study, study: Study) -> Ints:
    """Return the index that each entry of a subset has in the full study.

    Entries from the same table row are next to each other in both.
    """
    rows = len(wider.population.people_per_row)
    first, last, own_first = (np.zeros(rows, np.int64) for _ in range(3))
    first[wider.rows[::-1]], last[wider.rows] = np.arange(len(wider))[::-1], np.arange(len(wider))
    own_first[study.rows[::-1]] = np.arange(len(study))[::-1]
    return np.asarray(
        compact_array(np.minimum((first - own_first)[study.rows] + np.arange(len(study)), last[study.rows]))
    )


class ModelsReusedForSubset(NuisanceModels):
    """The models for a subset of the people, which are borrowed from a `wider` study instead of being refitted."""

    def __init__(self, study: Study, wider_models: NuisanceModels, sides: tuple[Category, Category]) -> None:
        super().__init__(replace(study, leak_by_variable=wider_models.study.leak_by_variable), wider_models.seed)
        self._source = wider_models
        self._classes = sides
        self._entries = _matching_rows_in_full_study(wider_models.study, study)

    @property
    def expected_outcomes(self) -> Floats:
        """Return each person's expected outcome, as predicted by the models of the full study."""
        return self._source.expected_outcomes[self._entries]

    @property
    def context_determines_outcome(self) -> bool:
        """Return whether the context variables determine the outcome completely in the wider table."""
        return self._source.context_determines_outcome

    @memoised
    def _with_context(self, names: frozenset[str]) -> NuisanceModels:
        gone = {variable.name for variable in self.study.context} - names
        left = [variable.name for variable in self._source.study.context if names and variable.name not in gone]
        return ModelsReusedForSubset(self.study.with_context(names), self._source.with_context(left), self._classes)

    def _matching_category_in_full_study(self, category: Category) -> Category | None:
        """Return the category of the wider study that has the same people as this one, or None if there is none."""
        members, cells = self.study.category_mask(category), self._source.study.trait_combination_codes[self._entries]
        for side, own in zip(self._classes, (self.study.protected, ~self.study.protected), strict=True):
            if np.array_equal(members, own):
                return side
        found = np.flatnonzero(np.bincount(cells[members]))
        return None if np.isin(cells[~members], found).any() else replace(category, value_combinations=found)

    def _build_two_class_data(self, category: Category, others: Category) -> TwoClassData:
        ours, theirs = self._matching_category_in_full_study(category), self._matching_category_in_full_study(others)
        if ours is None or theirs is None:
            return super()._build_two_class_data(category, others)
        wider = self._source.data_for_two_categories(ours, theirs)
        (rows, inside) = self._rows_of_both_classes(category, others)
        places = np.searchsorted(wider.entry_indices, self._entries[rows])
        return TwoClassData(
            category,
            rows,
            replace(self.study.sampling_design[rows], lost_variance_share=wider.sampling_design.lost_variance_share),
            inside,
            wider.propensity_scores[places],
            wider.expected_outcomes[places],
            wider.has_counterparts[places],
            fixed_effect_sets=tuple(
                tuple(variable[self._entries] for variable in part) for part in wider.fixed_effect_sets
            ),
            is_modelled=wider.is_modelled,
        )
