"""Compute the gap under each answer to a doubt about the data, exactly as the audit would then report it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fairaudit.core.arrays import Ints
from fairaudit.core.concern import Concern
from fairaudit.core.errors import InputError
from fairaudit.methods.findings.comparison_scope import OrgUnitAndPeriodLookup
from fairaudit.methods.findings.pairs import (
    CategoryPair,
    category_pair_from_question,
    category_pairs,
    study_of_trait,
    study_of_user_named_classes,
)
from fairaudit.methods.findings.results import estimate_comparison_gap
from fairaudit.methods.gap.nuisance_models import NuisanceModels
from fairaudit.study.classes import Category
from fairaudit.study.prepare import Study
from fairaudit.study.traits import traits_of


def _category_pairs_of_trait(study: Study, trait: str, seed: int) -> list[CategoryPair]:
    """Return the pairs of categories of one trait, or the named classes if `trait` is empty. No model is fitted yet."""
    if not trait:
        return [category_pair_from_question(NuisanceModels(study_of_user_named_classes(study), seed), study.question)]
    columns = next((columns for columns in traits_of(study) if trait in columns), None)
    return category_pairs(NuisanceModels(study_of_trait(study, columns), seed))[0] if columns else []


def _row_numbers(pair: CategoryPair, side: Category) -> Ints:
    study = pair.study
    return np.unique(study.columns.dataset.row_numbers[study.positions[study.category_mask(side)]])


def _category_pair_with_same_people(pair: CategoryPair, others: Sequence[CategoryPair]) -> CategoryPair | None:
    """Return the pair among `others` with most nearly the same people, as an answer may rename or merge categories."""

    def shared(ours: Category, other: CategoryPair, theirs: Category) -> float:
        first, second = _row_numbers(pair, ours), _row_numbers(other, theirs)
        return len(np.intersect1d(first, second, assume_unique=True)) / max(min(len(first), len(second)), 1)

    alike = {other: shared(pair.protected_category, other, other.protected_category) for other in others}
    same = (other for other in others if alike[other] >= 0.5)
    return max(
        same,
        key=lambda other: alike[other] + shared(pair.reference_category, other, other.reference_category),
        default=None,
    )


def attach_gap_under_each_answer(
    concern: Concern, studies: Sequence[Study], seed: int, existing_pairs: Sequence[CategoryPair]
) -> Concern:
    """Return a possible data error with, for each way of treating it, the gap that the audit would then report.

    `studies` has the study under each answer, and `existing_pairs` the audit's own pairs, if it has any yet.
    """
    (trait, category, reference, unit), followed, answers = concern.comparison, None, list(concern.answers)
    for place, study in enumerate(studies):
        with suppress(InputError):  # under this answer the trait has nobody to compare
            listed = (
                one for one in existing_pairs if trait in one.question.sensitive or (one.is_named_by_user and not trait)
            )
            pairs = [one for one in listed if one.comparison.stage == study.question.stage and not place]
            pairs = pairs or _category_pairs_of_trait(study, trait, seed)
            pairs = [pair for one in pairs for pair in (one, one.reversed())] if trait else pairs[:1]
            if followed is None:
                named = (one for one in pairs if not trait or one.protected_category.conditions.get(trait) == category)
                pair = followed = max(
                    named, key=lambda one: one.reference_category.label_without_column_names == reference, default=None
                )
            else:
                pair = _category_pair_with_same_people(followed, pairs) if trait else pairs[0]
            places = OrgUnitAndPeriodLookup(study.question.by, None)
            if pair and (result := estimate_comparison_gap(pair, replace(pair.comparison, unit=unit), places)):
                answers[place] = replace(answers[place], gap=result.gap.estimate, category=result.category)
    reference = followed.comparison.reference if followed and trait else reference
    return replace(concern, answers=tuple(answers), comparison=(trait, category, reference, unit))
