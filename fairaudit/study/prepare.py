"""The study: the compared people as arrays, in an order that does not depend on the table's."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from fairaudit.core import long_tasks
from fairaudit.core.arrays import Bools, Ints, Rows, dense_ranks, rank_distinct_rows
from fairaudit.core.compact_arrays import (
    DictionaryEncodedArray,
    DiskBackedResult,
    compact_array,
    downcast_integer_codes,
    take_rows,
)
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.core.published_cells import OUTCOME, About, RowsBehindStatistic
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.models.features import Features
from fairaudit.spec.question import Question
from fairaudit.study.category_codes import could_be_category_codes
from fairaudit.study.classes import Category
from fairaudit.study.coarsen import ContextVariable, coarsen
from fairaudit.study.context_screening import WhatColumnLeaks, detect_class_or_outcome_leak
from fairaudit.study.outcome import Outcome
from fairaudit.study.population import AuditedRows, build_audited_rows
from fairaudit.study.recipe import FittedPreprocessing
from fairaudit.study.sampling_design import SamplingDesign
from fairaudit.tables import hints
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns


@dataclass(frozen=True, eq=False)
class Study(DiskBackedResult):
    """A table prepared for one question: the compared people's outcomes, classes and context variables, as arrays."""

    long_arrays = ("rows", "outcome.values", "protected", "trait_combination_codes")

    population: AuditedRows
    preparation_recipe: FittedPreprocessing
    sampling_design: SamplingDesign
    rows: Ints  # each entry's row in the population
    outcome: Outcome
    protected: Bools
    trait_combination_codes: Ints
    context: tuple[ContextVariable, ...]
    leak_by_variable: dict[str, WhatColumnLeaks]  # by context variable
    notes: tuple[Note, ...]
    user_labels: Mapping[str, str] = field(default_factory=dict)  # the user's names, which change no figure

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def question(self) -> Question:
        return self.preparation_recipe.question

    @property
    def columns(self) -> Columns:
        """Return the columns of the whole, unfiltered table."""
        return self.population.unfiltered_columns

    @property
    def size(self) -> int:
        """Return the number of people who are compared."""
        return self.sampling_design.head_count()

    @property
    def positions(self) -> Ints:
        """Return each entry's row position in the whole, unfiltered table."""
        return self.rows if self.population.columns is self.columns else self.population.positions[self.rows]

    @cached_property
    def rows_with_individual_scores(self) -> tuple[Ints, Ints]:
        """Return the table positions of the protected rows, and for each the index of its individual scores."""
        positions, places = np.unique(self.positions[self.protected], return_index=True)
        return compact_array(positions), compact_array(places)

    def expand_row_values_to_people(self, values: Ints) -> Ints:
        """Return one value for each entry, given one value for each compared row."""
        of_rows = np.zeros(len(self.population.people_per_row), values.dtype)
        of_rows[self.population.compared_rows] = values
        return of_rows[self.rows]

    def user_label(self, column: str, value: str | None = None) -> str | None:
        """Return the user's own name for a column or a value, if there is one. Case and spacing do not matter."""
        key = (
            [normalise_text(column)]
            if value is None
            else [normalise_text(column), *map(normalise_text, value.split("="))]
        )
        found = (text for name, text in self.user_labels.items() if list(map(normalise_text, name.split("="))) == key)
        return next(found, "").strip() or None

    def with_context(self, names: Collection[str]) -> "Study":
        """Return the study of the same people, with only the named context variables."""
        context = tuple(variable for variable in self.context if variable.name in names)
        return replace(
            self,
            context=context,
            leak_by_variable={name: what for name, what in self.leak_by_variable.items() if name in names},
        )

    def subsample_indices_and_design(self, max_count: int, seed: int) -> tuple[Ints, SamplingDesign]:
        """Return the entries and design of a sample of about `max_count` people, if there are more.

        A small class is kept whole.
        """
        if len(self) <= max_count:
            return np.arange(len(self)), self.sampling_design
        sides, design = (self.protected, ~self.protected), self.sampling_design
        drawn = [
            design.draw_random_people(max(2_000, max_count * design.head_count(side) // self.size), seed, side)
            for side in sides
        ]
        return design.indices_and_design_of_sample(np.concatenate(drawn))

    def subsampled(self, max_count: int, seed: int) -> "Study":
        return self.restricted_to_people(*self.subsample_indices_and_design(max_count, seed))

    def restricted_to_people(self, rows: Ints, design: SamplingDesign) -> "Study":
        """Return the study of only some entries, under the given `design`."""
        if design is self.sampling_design:
            return self
        arrays = {
            name: getattr(self, name)[rows] for name in ("rows", "outcome", "protected", "trait_combination_codes")
        }
        return replace(
            self, sampling_design=design, context=tuple(variable[rows] for variable in self.context), **arrays
        )

    def with_users_context_answers(self, accepted: Sequence[str], doubtful: Sequence[str]) -> "Study":
        """Return the study with a record of which context variables the user accepts or doubts. No data changes."""
        question = replace(self.question, accepted=tuple(accepted), doubtful=tuple(doubtful))
        return replace(self, preparation_recipe=replace(self.preparation_recipe, question=question))

    def rate_or_mean(self, row_mask: Rows) -> float:
        """Return the favourable rate or the mean amount of some entries."""
        return self.outcome.rate_or_mean(self.sampling_design, row_mask)

    def people_behind_statistic(self, entries: Rows, quantity: str | None = OUTCOME) -> RowsBehindStatistic:
        """Return the set of people whom a figure about the given entries describes, for disclosure control."""
        return self.population.people_index.record_rows_behind_statistic(
            self.rows[entries], self.outcome_key_for_disclosure_control if quantity == OUTCOME else quantity
        )

    @property
    def outcome_key_for_disclosure_control(self) -> str:
        """Return a key for the outcome that this study measures.

        The privacy check combines two statistics only if their keys are equal.
        """
        if self.question.ratings:
            return f"a rating of {self.question.cutoff}"
        return OUTCOME if self.question.stage is None else f"reaching {self.question.stage}"

    @cached_property
    def about(self) -> About:
        """Return the people of the protected class and of the reference class, for disclosure control."""
        return self.people_behind_statistic(self.protected), self.people_behind_statistic(~self.protected)

    def category_mask(self, category: Category) -> Bools:
        """Return a mask of the entries that are in a category."""
        covered = np.zeros(len(self.population.classes.class_by_value_combination), bool)
        covered[category.value_combinations] = True
        return covered[self.trait_combination_codes]

    def bin_matrix(self) -> Ints:
        """Return a matrix of bin codes, with a row per entry and a column per context variable."""
        return np.array([variable.bins for variable in self.context], np.uint8).reshape(-1, len(self)).T


def features_of(context: Sequence[ContextVariable], design: SamplingDesign) -> Features:
    """Return the context variables encoded as features for the models."""
    numbers = [
        DictionaryEncodedArray(variable.value_codes, variable.number_by_code)
        for variable in context
        if variable.number_by_code is not None
    ]
    words = [coded for variable in context if (coded := variable.encoded_non_numeric_values()).values.any()]
    return Features.from_columns(numbers, words, design.people_per_entry)


def _sampling_design_notes(population: AuditedRows, design: SamplingDesign) -> list[Note]:
    question, notes = population.question, []
    if population.cluster_column is not None and not question.versions_of:
        why = (
            NoteTemplate.CLUSTERED
            if population.cluster_column in (question.cluster, question.id_column)
            else NoteTemplate.PERSONS_FOUND
        )
        notes.append(why(column=population.cluster_column, clusters=design.count_independent_people_or_clusters()))
    if question.weight is not None:
        notes.append(NoteTemplate.WEIGHTED(column=question.weight))
    return notes


def _notes_on_numbers_that_may_be_codes(population: AuditedRows, column: Column) -> list[Note]:
    name, question = column.name, population.question
    if column.kind != population.columns[name].kind:
        return [NoteTemplate.READ_AS_CODES(column=name)]
    doubtful = hints.heading_suggests_numeric_codes(name) and could_be_category_codes(
        column, int(population.people_per_row.sum())
    )
    return (
        [NoteTemplate.MAY_BE_CODES(column=name)] if doubtful and name not in (*question.kinds, *question.bins) else []
    )


def _context_notes(
    population: AuditedRows, columns: Sequence[Column], context: Sequence[ContextVariable]
) -> list[Note]:
    notes = [
        note for column in columns for note in (*_notes_on_numbers_that_may_be_codes(population, column), *column.notes)
    ]
    notes += [
        NoteTemplate.RARE_VALUES_MERGED(column=one.name, merged=one.merged_value_count)
        for one in context
        if one.merged_value_count
    ]
    notes += [
        NoteTemplate.ONE_BIN(column=variable.name, label=variable.labels[0])
        for variable in context
        if variable.name in population.question.bins and not variable.bins[variable.non_numeric_codes() == 0].any()
    ]
    answered, names = (*population.question.accepted, *population.question.doubtful), [one.name for one in context]
    if idle := [
        name
        for name in answered
        if name not in (*names, *population.when_columns_become_known.columns_barred_from_context)
    ]:
        notes.append(NoteTemplate.ANSWER_IDLE(columns=idle))
    if traits := [name for name in names if hints.heading_suggests_trait(name) and name not in answered]:
        notes.append(NoteTemplate.TRAITS_IN_CONTEXT(columns=traits))
    return notes


def _clipping_notes(column: Column, limits: tuple[float, float]) -> list[Note]:
    low, high = limits
    if not np.isfinite(high):
        return []
    return [
        NoteTemplate.NUMBERS_CLIPPED(column=column.name, low=column.format_number(low), high=column.format_number(high))
    ]


def _sort_key_from_column_contents(codes: Ints, people: Ints) -> tuple[int, list[float]]:
    """Return a sort key from a column's contents, so that renaming columns cannot change the folds."""
    sizes = np.bincount(codes, people)
    return len(sizes), sizes[:1_000].tolist()


def prepare_like_earlier_study(
    recipe: FittedPreprocessing, dataset: Dataset, question: Question | None = None
) -> Study:
    """Return a study of another table that is prepared exactly as an earlier one was, so that the two can be compared.

    The `recipe` fixes the context variables, their bins, the classes and any pass mark. A different `question` may name
    another outcome, or fewer context variables.
    """
    question = question or recipe.question
    kinds = {name: kind for name, kind in recipe.column_kinds.items() if name not in question.derived_columns}
    columns = Columns(dataset, replace(question, kinds=kinds | question.kinds))
    population = build_audited_rows(columns, question, recipe.cutoff, must_vary=False)
    return prepare_study(population, replace(recipe, question=population.question))


def prepare_study(population: AuditedRows, recipe: FittedPreprocessing | None = None) -> Study:
    """Return the study of a population.

    The `recipe` fixes its context variables and bins, which are otherwise chosen here.
    """
    recipe = recipe or FittedPreprocessing.fit(population)
    question, compared = population.question, population.compared_rows
    held_fixed = recipe.column_kinds.keys() & {
        *(recipe.question.context or ()),
        *recipe.question.currency_and_pay_basis_columns,
    }
    names = sorted(held_fixed, key=lambda name: (normalise_text(name), name))
    columns = [population.columns.column_parsed_as_kind(name, recipe.column_kinds[name]) for name in names]
    # The outcome sorts last, so that new outcomes for the same people leave every other array as it is.
    keys = [downcast_integer_codes(column.stored_codes[compared]) for column in columns]
    keys = [np.where(codes < 0, codes.max() + 1, codes) for codes in keys]
    keys.sort(key=lambda codes: _sort_key_from_column_contents(codes, take_rows(population.people_per_row, compared)))
    row_design = population.sampling_design[compared]
    keys.append(population.classes.value_combination_of_row[compared])
    if not row_design.is_unweighted_and_independent:
        keys.append(np.unique(population.weights[compared], return_inverse=True)[1])
    if population.cluster_column is not None:
        keys.append(population.columns[population.cluster_column].codes[compared] + 1)
    keys.append(dense_ranks(population.outcome.values[compared])[0])
    if SamplingDesign.too_many_people_to_store_singly(row_design.people_per_entry):
        keys.append(row_design.people_per_entry)
    ordered = np.argsort(rank_distinct_rows(keys, len(compared)), kind="stable")
    places, design = SamplingDesign.from_rows(take_rows(row_design.people_per_entry, ordered))
    del keys
    rows = compared[ordered[places]]
    # Numbered as they first occur, so that the table's order does not reach the folds through rows without a value.
    clusters = None if row_design.clusters is None else pd.factorize(row_design.clusters[ordered[places]])[0]
    design = replace(design.with_person_weights(take_rows(population.weights, rows)), clusters=clusters)

    context, leaks, screened = [], {}, population.sample_for_screening_context_columns()
    for done, column in enumerate(columns):
        long_tasks.report_progress("Preparing the context", done / len(names))
        context.append(coarsen(column, rows, recipe.binnings[column.name]))
        if question.context is not None and (what := detect_class_or_outcome_leak(column, screened)):
            leaks[column.name] = what
    return Study(
        population=population,
        preparation_recipe=recipe,
        sampling_design=design,
        rows=rows,
        outcome=population.outcome[rows],
        protected=population.protected[rows],
        trait_combination_codes=population.classes.value_combination_of_row[rows],
        context=tuple(context),
        leak_by_variable=leaks,
        notes=(
            *population.notes,
            *_sampling_design_notes(population, design),
            *_context_notes(population, columns, context),
            *(
                note
                for column in columns
                for note in _clipping_notes(column, recipe.binnings[column.name].clipping_limits)
            ),
        ),
    )
