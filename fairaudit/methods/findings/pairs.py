"""For each trait, the pairs of categories that an audit compares, and the categories that cannot be compared."""

from dataclasses import dataclass, replace

import numpy as np

from fairaudit.core.errors import InputError
from fairaudit.core.messages import ColumnHeading, TranslatableLabel, join_with_and, quoted_list, say
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.methods.findings.comparison import Comparison
from fairaudit.methods.findings.quick_estimates import category_better_off_than_reference
from fairaudit.methods.gap.nuisance_models import MOST_CATEGORIES, NuisanceModels, TwoClassData, testable_categories
from fairaudit.spec.declaration import JOINER
from fairaudit.spec.question import Question
from fairaudit.study.classes import Category, ClassMembership
from fairaudit.study.labels import LabelOfSeveralCategories
from fairaudit.study.laws import legal_setting_of
from fairaudit.study.population_shares import OTHERS
from fairaudit.study.prepare import Study
from fairaudit.study.traits import (
    SIZEABLE,
    audit_question_for_trait,
    conventional_reference_category,
    drop_variables_that_reveal_class,
    is_age_split_at_legal_age,
    is_age_with_one_cutoff,
    study_of_question,
    traits_of,
)
from fairaudit.tables import hints

_MIN_CATEGORY_SIZE, _MAX_CATEGORIES = 5, 200  # people in a category, and categories of a trait, to be tested
_CLEAR_PLURALITY = 1.5  # times the people of the next largest category


@dataclass(frozen=True, eq=False)
class CategoryPair:
    """A category and its reference, such as women and men, together with the models that were fitted to
    compare them.
    """

    comparison: Comparison  # in the whole table
    question: Question  # that names these two classes
    nuisance_models: NuisanceModels
    protected_category: Category
    reference_category: Category
    is_named_by_user: bool = False  # by the user, so that it was not searched for
    is_two_sided: bool = True  # whether its reference can be told as harmed too
    is_searched_in_subgroups: bool = True  # whether it is also tested in units, groups and periods
    is_age_range: bool = False  # whether its members are those of some ages
    age_ranges_tried: float = 1  # among how many others it was picked, for a range of ages
    younger_category: Category | None = None  # whichever side that is, if it is one of ages

    @property
    def is_younger_group_without_legal_protection(self) -> bool:
        """Return whether a gap against this category would be mentioned but be no finding, as no law protects younger
        people.
        """
        question = self.study.question
        return self.protected_category is self.younger_category and not legal_setting_of(
            question
        ).protects_younger_people(question.context or ())

    @property
    def study(self) -> Study:
        """Return the study that was prepared for this pair's trait."""
        return self.nuisance_models.study

    @property
    def contrast(self) -> TwoClassData:
        """Return the rows of the two compared categories, with their propensity scores and expected outcomes."""
        return self.nuisance_models.data_for_two_categories(self.protected_category, self.reference_category)

    def reversed(self) -> "CategoryPair":
        """Return the pair with its members and its reference swapped."""
        question = replace(self.question, protected=self.question.reference, reference=self.question.protected)
        comparison = self.comparison.reversed()
        return replace(
            self,
            comparison=comparison,
            question=question,
            protected_category=self.reference_category,
            reference_category=self.protected_category,
        )


@dataclass(frozen=True)
class UntestedCategory:
    """A category, or a whole trait, that could not be tested, with the reason."""

    trait: str
    category: str | None
    reason: Note
    stage: str | None = None


def study_of_trait(study: Study, trait: tuple[str, ...]) -> Study:
    """Return the study of one trait, controlling for the other traits.

    It names a reference only if there is a clear one.
    """
    fitted = drop_variables_that_reveal_class(
        study_of_question(study, audit_question_for_trait(study, trait, traits_of(study)))
    )
    if (
        not conventional_reference_category(study, trait)
        and (ahead := category_better_off_than_reference(fitted)) is not None
    ):
        return study_of_question(study, replace(fitted.question, reference=(ahead,)))
    return fitted


def study_of_user_named_classes(study: Study) -> Study:
    """Return the study of the trait whose classes the user named, with all of that trait's categories included.

    Any other sensitive column is controlled for.
    """
    question, population = study.question, study.population
    trait = population.classes.sensitive_columns_mentioned_in((*question.protected, *question.reference))
    if trait == question.sensitive:
        has_others = NoteTemplate.NEITHER_CLASS() in population.left_out_by_reason
        return study_of_question(study, replace(question, protected=())) if has_others else study
    asked = replace(
        audit_question_for_trait(study, trait, [trait, *zip(set(question.sensitive) - set(trait))]), reference=()
    )
    sides = {"reference": question.reference} if question.reference else {"protected": question.protected}
    return study_of_question(study, replace(asked, **sides), row_mask=population.classes.value_combination_of_row >= 0)  # type: ignore[arg-type]


def _category_labelled_by_ticked_columns(category: Category) -> Category:
    """Return a category labelled by its ticked columns, for a trait that has one tick-box column per category."""
    ticked = [name for name, label in category.conditions.items() if normalise_text(label) in hints.YES]
    label = TranslatableLabel.from_text(join_with_and(map(ColumnHeading, ticked)) or say("none ticked"))
    return replace(category, conditions={" / ".join(category.conditions): label})


def _all_other_categories(category: Category, study: Study) -> Category:
    cells = np.setdiff1d(
        np.arange(len(study.population.classes.class_by_value_combination)), category.value_combinations
    )
    return Category(
        {
            JOINER.join(category.conditions): LabelOfSeveralCategories.everyone_except(
                category.label_without_column_names
            )
        },
        cells,
    )


def make_category_pair(models: NuisanceModels, members: Category, others: Category, question: Question) -> CategoryPair:
    """Return the pair of two given categories, with the fitted `models` that compare them and the `question` that
    describes them.
    """
    trait = JOINER.join(members.conditions) if members.conditions.keys() == others.conditions.keys() else None
    labels = (
        (members.label_without_column_names, others.label_without_column_names)
        if trait
        else (members.label, others.label)
    )
    comparison = Comparison(trait or JOINER.join(question.sensitive), *labels, stage=question.stage)
    return CategoryPair(comparison, question, models, members, others)


def category_pair_from_question(models: NuisanceModels, question: Question) -> CategoryPair:
    """Return the pair of a question's protected and reference classes, using the models of their trait's study."""
    population, own = models.study.population, models.study.question
    classes = population.classes.with_classes_assigned(question, population.people_per_row)
    asked = replace(own, protected=question.protected, reference=question.reference)
    return make_category_pair(
        models,
        classes.whole_class_as_category(ClassMembership.PROTECTED),
        classes.whole_class_as_category(ClassMembership.REFERENCE),
        asked,
    )


def user_named_category_pairs(
    models: NuisanceModels, question: Question
) -> tuple[list[CategoryPair], list[UntestedCategory]]:
    """Return the comparison of the classes that the user named, one for each protected category, and any untestable
    categories.
    """
    study, named = models.study, replace(category_pair_from_question(models, question), is_named_by_user=True)
    classes = study.population.classes.with_classes_assigned(question, study.population.people_per_row)
    categories, untested = testable_categories(study, True, classes, _MAX_CATEGORIES)
    reference = question.reference or tuple(
        one.label_without_column_names
        for one in classes.category_for_each_value_combination()
        if one.side == ClassMembership.REFERENCE
    )
    parts = [
        replace(
            make_category_pair(
                models,
                one,
                named.reference_category,
                replace(named.question, protected=(one.label,), reference=reference),
            ),
            is_two_sided=False,
            is_searched_in_subgroups=place < MOST_CATEGORIES,
        )
        for place, one in enumerate(categories)
        if not np.array_equal(study.category_mask(one), study.category_mask(named.protected_category))
    ]
    trait, is_divided = named.comparison.trait, len(named.protected_category.value_combinations) > 1
    return [named, *parts], [
        UntestedCategory(trait, label, why, question.stage) for label, why in untested.items() if is_divided
    ]


def _has_obvious_reference_category(study: Study, sizes: list[float]) -> bool:
    """Return whether a trait has an obvious reference category: a conventional one, a clearly favoured one, or the
    largest by far.
    """
    own = study.sampling_design.head_count(~study.protected)
    is_chosen = conventional_reference_category(study, study.question.sensitive) or own < max(sizes)
    return bool(len(sizes) == 1 or is_chosen or own >= _CLEAR_PLURALITY * max(sizes))


def category_pairs(models: NuisanceModels) -> tuple[list[CategoryPair], list[UntestedCategory]]:
    """Return a pair for each category against the trait's reference, or against all others if there is no clear one.

    The categories that cannot be tested are returned second.
    """
    study, question = models.study, models.study.question
    of_cells = np.bincount(
        study.trait_combination_codes,
        study.sampling_design.people_per_entry,
        len(study.population.classes.class_by_value_combination),
    )
    sizes = {
        one: float(of_cells[one.value_combinations].sum())
        for one in study.population.classes.category_for_each_value_combination()
    }
    reference = next(one for one in sizes if one.side == ClassMembership.REFERENCE)
    is_against_one = _has_obvious_reference_category(
        study, [size for one, size in sizes.items() if one is not reference]
    )
    categories = sorted((one for one in sizes if one is not reference or not is_against_one), key=lambda c: -sizes[c])
    is_cut_as_usual = is_age_split_at_legal_age(question, question.sensitive[0])
    has_two_ages = is_cut_as_usual or (len(sizes) == 2 and is_age_with_one_cutoff(question, question.sensitive[0]))
    if has_two_ages:  # the older are the class
        (reference, *categories), is_against_one = sizes, True
    pairs, untested = [], []
    for place, one in enumerate(categories):
        members, others = (
            _category_labelled_by_ticked_columns(side) if len(side.conditions) > 1 else side
            for side in (one, reference)
        )
        asked = replace(
            question,
            protected=(one.label_without_column_names,),
            reference=(reference.label_without_column_names,) * is_against_one,
        )
        pair = make_category_pair(
            models, members, others if is_against_one else _all_other_categories(members, study), asked
        )
        if place and (sizes[one] < _MIN_CATEGORY_SIZE or place >= _MAX_CATEGORIES):
            why = (
                NoteTemplate.TOO_FEW_PEOPLE(fewest=_MIN_CATEGORY_SIZE)
                if place < _MAX_CATEGORIES
                else NoteTemplate.TOO_MANY_CATEGORIES(most=_MAX_CATEGORIES)
            )
            untested.append(UntestedCategory(pair.comparison.trait, pair.comparison.category, why, question.stage))
        else:
            is_mutual = is_against_one and (len(sizes) == 2 or sizes[one] >= SIZEABLE * study.size)
            pair = replace(pair, is_age_range=is_cut_as_usual, younger_category=others if has_two_ages else None)
            pairs.append(replace(pair, is_two_sided=is_mutual, is_searched_in_subgroups=place < MOST_CATEGORIES))
    return pairs, untested


def category_pairs_against_population(models: NuisanceModels) -> list[CategoryPair]:
    """Return a comparison for each category whose share of an outside population is known, against all other
    categories.

    Two categories that together cover everybody give a single comparison, as one is the mirror image of the other.
    """
    study, question = models.study, models.study.question
    classes, shares, (trait,) = study.population.classes, study.population.population_shares or {}, question.sensitive
    held = {one.label_without_column_names: one for one in classes.category_for_each_value_combination()}
    unnamed = [one.value_combinations[0] for label, one in held.items() if label not in shares]
    held[OTHERS] = Category({trait: OTHERS}, np.array(unnamed, np.int64))
    categories = [held.get(label) or Category({trait: label}, np.zeros(0, np.int64)) for label in shares]
    labels = classes.sensitive_attributes[0].labels
    named = {
        normalise_text(
            name if (code := classes.sensitive_attributes[0].find_value_code(name)) is None else labels[code]
        )
        for name in question.protected
    }
    if not named and len(categories) == 2:
        return [make_category_pair(models, categories[0], categories[1], question)]
    if not (
        wanted := [one for one in categories if not named or normalise_text(one.label_without_column_names) in named]
    ):
        raise InputError(say("The population has no share for {values}.", values=quoted_list(question.protected)))
    return [
        replace(make_category_pair(models, one, _all_other_categories(one, study), question), is_two_sided=False)
        for one in wanted
    ]


def record_untestable_trait(trait: tuple[str, ...], error: InputError, stage: str | None) -> UntestedCategory:
    """Return the record of a trait for which no study could be prepared."""
    return UntestedCategory(JOINER.join(trait), None, NoteTemplate.AS_WRITTEN(text=error.words), stage)
