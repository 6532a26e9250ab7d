"""The two models behind every like-for-like figure: the expected outcome p(x), and the propensity score e(x)."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, cast
from weakref import WeakKeyDictionary, ref

import numpy as np

from fairaudit.core.arrays import Bools, Floats, Ints, dense_ranks, minority_class_count, rank_distinct_rows
from fairaudit.core.caching import ResultCache, memoised
from fairaudit.core.compact_arrays import DiskBackedResult, compact_array
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.methods.gap.balance import (
    FixedEffects,
    ObservedAndFitted,
    balance_with_fixed_effects,
    fixed_effects_reused_from_fuller_model,
    mean_leverage,
)
from fairaudit.models.features import Features
from fairaudit.models.stacked_classifier import StackedClassifier
from fairaudit.study.classes import Category, ClassAssignment, ClassMembership
from fairaudit.study.coarsen import ContextVariable
from fairaudit.study.context_screening import WhatColumnLeaks
from fairaudit.study.outcome import BinaryOutcome
from fairaudit.study.prepare import Study, features_of
from fairaudit.study.sampling_design import SamplingDesign

_MAX_LISTABLE_PROFILES = 50
MIN_CATEGORY_SIZE = 10  # people in a category, for a like-for-like comparison
MOST_CATEGORIES = 20
_COUNTERPART_ODDS = 20
MIN_ROWS_PER_PROFILE = 10  # independent rows, on average, for an exact comparison within each


@dataclass(frozen=True, eq=False)
class TwoClassData(DiskBackedResult):
    """The data for comparing two classes: their people's outcomes, propensity scores and expected outcomes.

    All arrays cover only `entry_indices`.
    """

    long_arrays = ("entry_indices", "is_in_category", "propensity_scores", "expected_outcomes", "has_counterparts")

    category: Category
    entry_indices: Ints
    sampling_design: SamplingDesign
    is_in_category: Bools
    propensity_scores: Floats
    expected_outcomes: Floats
    has_counterparts: Bools  # who has people of the other side in a like situation
    # The sets of variables within whose cells people are compared.
    fixed_effect_sets: tuple[tuple[ContextVariable, ...], ...] = ()
    is_modelled: bool = True  # else they are simply compared within each situation


def _in_common_support(is_inside: Bools, propensity: Floats, design: SamplingDesign) -> Bools:
    """Return a mask of the people in the region of common support, where the other class has comparable people too."""
    share, own_side = design.weighted_mean(is_inside), np.where(is_inside, propensity, 1 - propensity)
    own_odds = np.where(is_inside, share / (1 - share), (1 - share) / share)
    return np.asarray((own_side < _COUNTERPART_ODDS * own_odds * (1 - own_side)) | (own_side < 0.9))


class NuisanceModels:
    """The outcome model and the propensity models of one study, each fitted once, when it is first needed."""

    def __init__(self, study: Study, seed: int, *earlier: "NuisanceModels") -> None:
        """Share whatever does not depend on the outcomes with an `earlier` baseline of the same people, if any."""
        self.study, self.seed = study, seed
        self.features: Features
        self._memberships: dict[tuple[bytes, bytes], Floats]
        if same := next(
            (one for one in earlier if one.seed == seed and _have_same_people_and_context(study, one.study)), None
        ):
            self.features, self._memberships = same.features, same._memberships
        else:
            self.features, self._memberships = features_of(study.context, study.sampling_design), {}
        self._contrasts: dict[tuple[bytes, bytes], TwoClassData] = {}
        self._wider: Callable[[], NuisanceModels | None] = lambda: None  # weakly, as that one keeps this
        self.memo = ResultCache(2)  # the ladder has two shorter contexts
        self.gaps: WeakKeyDictionary[TwoClassData, Any] = WeakKeyDictionary()  # kept by `like_for_like`
        self._variances: WeakKeyDictionary[TwoClassData, Floats] = WeakKeyDictionary()

    @property
    @memoised
    def expected_outcomes(self) -> Floats:
        """Return each person's expected outcome given the context variables, predicted out of fold, before any fixed
        effects.
        """
        study, seed = self.study, self.seed
        return study.outcome.predict_out_of_fold(
            self.features,
            study.sampling_design,
            study.sampling_design.cross_validation_folds(study.trait_combination_codes, seed),
            seed,
        )

    @property
    @memoised
    def context_determines_outcome(self) -> bool:
        """Return whether the context variables determine the outcome completely."""
        if WhatColumnLeaks.OUTCOME in self.study.leak_by_variable.values():
            return True
        return self.study.outcome.is_fully_determined_by_context(
            self.features, self.study.sampling_design, self.expected_outcomes
        )

    @property
    @memoised
    def covariate_pattern_codes(self) -> Ints:
        """Return a code for each entry, equal for entries that agree on every context variable."""
        codes = [variable.value_codes for variable in self.study.context]
        return cast(Ints, compact_array(rank_distinct_rows(codes, len(self.study))))

    @property
    def has_few_covariate_patterns(self) -> bool:
        """Return whether the context variables take so few combinations of values that a reader could work out each
        combination's part of a published gap.
        """
        return bool(self.covariate_pattern_codes.max() < _MAX_LISTABLE_PROFILES)

    def with_context(self, names: Collection[str]) -> "NuisanceModels":
        """Return the models for the same people with only the named context variables, keeping those variables' fixed
        effects.
        """
        if len(names) == len(self.study.context):
            return self
        return self._with_context(frozenset(names))

    @memoised
    def _with_context(self, names: frozenset[str]) -> "NuisanceModels":
        narrower = NuisanceModels(self.study.with_context(names), self.seed)
        narrower._wider = ref(self)
        return narrower

    def contrast(self, category: Category, against_all: bool = False) -> TwoClassData:
        """Return the data for comparing a category with the reference class, or with all the other people."""
        population = self.study.population
        if not against_all:
            return self.data_for_two_categories(category, population.reference_class)
        others = np.setdiff1d(
            np.arange(len(population.classes.class_by_value_combination)), category.value_combinations
        )
        return self.data_for_two_categories(category, Category({}, others))

    def data_for_two_categories(self, category: Category, others: Category) -> TwoClassData:
        """Return the data for comparing one category with another. Both directions use the same fitted models."""
        if self.study.population.population_shares is not None:
            return self._data_against_outside_population(category, others)
        key = (category.value_combinations.tobytes(), others.value_combinations.tobytes())
        if key not in self._contrasts:
            if theirs := self._contrasts.get(key[::-1]):
                ours = replace(
                    theirs,
                    category=category,
                    is_in_category=~theirs.is_in_category,
                    propensity_scores=1 - theirs.propensity_scores,
                )
            else:
                ours = self._build_two_class_data(category, others)
            self._contrasts.setdefault(key, ours)  # another thread may have been first
        return self._contrasts[key]

    def _data_against_outside_population(self, category: Category, others: Category) -> TwoClassData:
        """Return the data for comparing a category with an outside population, such as a census.

        The category's known share of that population serves as the propensity score.
        """
        study = self.study
        key = (category.label_without_column_names.encode(), others.label_without_column_names.encode())
        if key not in self._contrasts:
            shares, everyone = study.population.population_shares or {}, np.ones(len(study), bool)
            known = (
                shares[category.label_without_column_names]
                if category.label_without_column_names in shares
                else 1 - shares[others.label_without_column_names]
            )
            self._contrasts[key] = TwoClassData(
                category,
                np.arange(len(study)),
                study.sampling_design,
                study.category_mask(category),
                known[study.rows],
                1.0 * everyone,
                everyone,
                is_modelled=False,
            )
        return self._contrasts[key]

    def outcome_variances(self, contrast: TwoClassData) -> Floats:
        """Return the variance of each person's outcome around its expected value."""
        if contrast not in self._variances:
            self._variances[contrast] = compact_array(
                self.study.outcome[contrast.entry_indices].variance(contrast.expected_outcomes)
            )
        return self._variances[contrast]

    def _rows_of_both_classes(self, category: Category, others: Category) -> tuple[Ints, Bools]:
        """Return the entries that are compared, and a mask of those that are in the category."""
        members = self.study.category_mask(category)
        rows = compact_array(np.flatnonzero(members | self.study.category_mask(others)))
        return rows, members[rows]

    def propensity_scores(self, category: Category, others: Category) -> Floats:
        """Return the out-of-fold propensity score for being in `category`, for the entries of either side."""
        key = (category.value_combinations.tobytes(), others.value_combinations.tobytes())
        if key not in self._memberships:
            rows, inside = self._rows_of_both_classes(category, others)
            design = self.study.sampling_design[rows]
            folds = design.cross_validation_folds(self.study.trait_combination_codes[rows], self.seed)
            stack = StackedClassifier(folds, self.seed, "Learning who is comparable with whom")
            self._memberships[key] = stack.fit(self.features[rows], inside, design.weights).out_of_fold_
        return self._memberships[key]

    def _build_two_class_data(self, category: Category, others: Category) -> TwoClassData:
        study, (rows, inside) = self.study, self._rows_of_both_classes(category, others)
        design, outcome = study.sampling_design[rows], study.outcome[rows]
        profile = dense_ranks(self.covariate_pattern_codes[rows])[0]
        model_leverage = 0.0
        few = min(
            design.count_independent_people_or_clusters() / MIN_ROWS_PER_PROFILE,
            minority_class_count(inside, design.people_per_entry) / 2,
        )
        if study.question.versions_of and design.clusters is not None:
            profile, few = rank_distinct_rows([profile, design.clusters], len(rows)), np.inf
        if profile.max() < few:
            # Few different situations need no model: this is Mantel and Haenszel's comparison.
            absorbed, people = [FixedEffects((), profile)], np.bincount(profile, design.weights)
            propensity: Floats = (np.bincount(profile, design.weights * inside) / people)[profile]
            expected = outcome.clip_to_domain_of_link(np.bincount(profile, design.weights * outcome.values) / people)[
                profile
            ]
        else:
            learnt = (
                ObservedAndFitted(BinaryOutcome(inside), self.propensity_scores(category, others)),
                ObservedAndFitted(outcome, self.expected_outcomes[rows]),
            )
            if (wider := self._wider()) and (theirs := wider.data_for_two_categories(category, others)).is_modelled:
                absorbed = fixed_effects_reused_from_fuller_model(theirs.fixed_effect_sets, study.context, rows)
                mended = [fitted.with_fixed_effects(absorbed, design) for fitted in learnt]
            else:
                absorbed, *mended = balance_with_fixed_effects(study.context, rows, design, *learnt)
            propensity, expected = (fitted.fitted_values for fitted in mended)
            model_leverage = (
                outcome.variance_understated_by_overfitting(design.head_count()) if len(study.context) > 1 else 0.0
            )
        cell_leverage = mean_leverage(absorbed, inside - propensity, design)
        design = replace(design, lost_variance_share=1 - (1 - cell_leverage) * (1 - model_leverage))
        return TwoClassData(
            category,
            rows,
            design,
            inside,
            compact_array(propensity),
            compact_array(expected),
            _in_common_support(inside, propensity, design),
            tuple(part.variables for part in absorbed if part.variables),
            bool(profile.max() >= few),
        )

    @property
    def data_for_whole_protected_class(self) -> TwoClassData:
        """Return the data for comparing the whole protected class with the reference class."""
        return self.contrast(self.study.population.protected_class)


def _have_same_people_and_context(one: Study, other: Study) -> bool:
    return (
        [variable.name for variable in one.context] == [variable.name for variable in other.context]
        and one.sampling_design.equals(other.sampling_design)
        and np.array_equal(one.trait_combination_codes, other.trait_combination_codes)
        and np.array_equal(one.protected, other.protected)
        and all(np.array_equal(a.value_codes, b.value_codes) for a, b in zip(one.context, other.context, strict=True))
    )


def testable_categories(
    study: Study, only_protected: bool, classes: ClassAssignment | None = None, max_count: int = MOST_CATEGORIES
) -> tuple[list[Category], dict[str, Note]]:
    """Return the categories that get a comparison of their own, and the reason why each other one does not.

    Of categories with the same people, the one with the shortest description stands for all. The `classes` are by
    default the study's own.
    """
    classes = classes or study.population.classes
    sizes = np.bincount(
        study.trait_combination_codes, study.sampling_design.people_per_entry, len(classes.class_by_value_combination)
    )
    distinct: dict[bytes, Category] = {}
    for category in classes.categories():
        wanted = (
            category.side == ClassMembership.PROTECTED
            if only_protected
            else 0 < sizes[category.value_combinations].sum() < study.size
        )
        if wanted:
            distinct.setdefault(category.value_combinations[sizes[category.value_combinations] > 0].tobytes(), category)
    tested: list[Category] = []
    untested: dict[str, Note] = {}
    for category in sorted(distinct.values(), key=lambda category: -sizes[category.value_combinations].sum()):
        if sizes[category.value_combinations].sum() < MIN_CATEGORY_SIZE:
            untested[category.label] = NoteTemplate.TOO_FEW_PEOPLE(fewest=MIN_CATEGORY_SIZE)
        elif len(tested) == max_count:
            untested[category.label] = NoteTemplate.TOO_MANY_CATEGORIES(most=max_count)
        else:
            tested.append(category)
    return tested, untested
