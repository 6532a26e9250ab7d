"""The study: the compared people as arrays, in an order that does not depend on the table's."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from fairaudit.core import work
from fairaudit.core.arrays import Bools, Ints, Rows, dense_ranks, rank_distinct_rows
from fairaudit.core.cell import OUTCOME, About, PublishedCell
from fairaudit.core.compact import CodedArray, DiskBackedResult, compact_array, narrow_codes, take_rows
from fairaudit.core.folding import normalise_text
from fairaudit.core.notes import Code, Note
from fairaudit.models.features import Features
from fairaudit.spec.question import Question
from fairaudit.study.classes import Category
from fairaudit.study.coarsen import ContextVariable, coarsen
from fairaudit.study.codes import could_be_category_codes
from fairaudit.study.design import SamplingDesign
from fairaudit.study.outcome import Outcome
from fairaudit.study.population import Population, build_population
from fairaudit.study.recipe import PreparationRecipe
from fairaudit.study.screen import LeakedTarget, detect_leak
from fairaudit.tables import hints
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns


@dataclass(frozen=True, eq=False)
class Study(DiskBackedResult):
    """A table prepared for one question: the compared people's outcomes, classes and context variables, as arrays."""

    long_arrays = ("rows", "outcome.values", "protected", "trait_combination_codes")

    population: Population
    preparation_recipe: PreparationRecipe
    sampling_design: SamplingDesign
    rows: Ints  # each entry's row in the population
    outcome: Outcome
    protected: Bools
    trait_combination_codes: Ints
    context: tuple[ContextVariable, ...]
    leak_by_variable: dict[str, LeakedTarget]  # by context variable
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
    def rows_with_scores(self) -> tuple[Ints, Ints]:
        """Return the table positions of the protected rows, and for each the index of its individual scores."""
        positions, places = np.unique(self.positions[self.protected], return_index=True)
        return compact_array(positions), compact_array(places)

    def row_values_by_entry(self, values: Ints) -> Ints:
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

    def subsample_entries(self, max_count: int, seed: int) -> tuple[Ints, SamplingDesign]:
        """Return the entries and design of a sample of about `max_count` people, if there are more.

        A small class is kept whole.
        """
        if len(self) <= max_count:
            return np.arange(len(self)), self.sampling_design
        sides, design = (self.protected, ~self.protected), self.sampling_design
        drawn = [
            design.draw_random_entries(max(2_000, max_count * design.head_count(side) // self.size), seed, side)
            for side in sides
        ]
        return design.entries_and_design_of_sample(np.concatenate(drawn))

    def subsampled(self, max_count: int, seed: int) -> "Study":
        return self.restricted_to_entries(*self.subsample_entries(max_count, seed))

    def restricted_to_entries(self, rows: Ints, design: SamplingDesign) -> "Study":
        """Return the study of only some entries, under the given `design`."""
        if design is self.sampling_design:
            return self
        arrays = {
            name: getattr(self, name)[rows] for name in ("rows", "outcome", "protected", "trait_combination_codes")
        }
        return replace(
            self, sampling_design=design, context=tuple(variable[rows] for variable in self.context), **arrays
        )

    def with_user_judgements(self, accepted: Sequence[str], doubtful: Sequence[str]) -> "Study":
        """Return the study with a record of which context variables the user accepts or doubts. No data changes."""
        question = replace(self.question, accepted=tuple(accepted), doubtful=tuple(doubtful))
        return replace(self, preparation_recipe=replace(self.preparation_recipe, question=question))

    def rate_or_mean(self, row_mask: Rows) -> float:
        """Return the favourable rate or the mean amount of some entries."""
        return self.outcome.rate_or_mean(self.sampling_design, row_mask)

    def people_described_by_entries(self, entries: Rows, quantity: str | None = OUTCOME) -> PublishedCell:
        """Return the set of people whom a figure about the given entries describes, for disclosure control."""
        return self.population.row_census.published_cell_of_rows(
            self.rows[entries], self.disclosure_quantity_name if quantity == OUTCOME else quantity
        )

    @property
    def disclosure_quantity_name(self) -> str:
        """Return a name for the outcome that this study's figures add up, so that disclosure control keeps different
        ones apart.
        """
        if self.question.ratings:
            return f"a rating of {self.question.cutoff}"
        return OUTCOME if self.question.stage is None else f"reaching {self.question.stage}"

    @cached_property
    def about(self) -> About:
        """Return the people of the protected class and of the reference class, for disclosure control."""
        return self.people_described_by_entries(self.protected), self.people_described_by_entries(~self.protected)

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
        CodedArray(variable.value_codes, variable.number_by_code)
        for variable in context
        if variable.number_by_code is not None
    ]
    words = [coded for variable in context if (coded := variable.non_numeric_coded_array()).values.any()]
    return Features.from_columns(numbers, words, design.people_per_entry)


def _design_notes(population: Population, design: SamplingDesign) -> list[Note]:
    question, notes = population.question, []
    if population.cluster_column is not None and not question.versions_of:
        why = (
            Code.CLUSTERED
            if population.cluster_column in (question.cluster, question.id_column)
            else Code.PERSONS_FOUND
        )
        notes.append(why(column=population.cluster_column, clusters=design.independent_unit_count()))
    if question.weight is not None:
        notes.append(Code.WEIGHTED(column=question.weight))
    return notes


def _may_be_codes_notes(population: Population, column: Column) -> list[Note]:
    name, question = column.name, population.question
    if column.kind != population.columns[name].kind:
        return [Code.READ_AS_CODES(column=name)]
    doubtful = hints.names_numeric_codes(name) and could_be_category_codes(column, int(population.people_per_row.sum()))
    return [Code.MAY_BE_CODES(column=name)] if doubtful and name not in (*question.kinds, *question.bins) else []


def _context_notes(population: Population, columns: Sequence[Column], context: Sequence[ContextVariable]) -> list[Note]:
    notes = [note for column in columns for note in (*_may_be_codes_notes(population, column), *column.notes)]
    notes += [
        Code.RARE_VALUES_MERGED(column=one.name, merged=one.merged_value_count)
        for one in context
        if one.merged_value_count
    ]
    notes += [
        Code.ONE_BIN(column=variable.name, label=variable.labels[0])
        for variable in context
        if variable.name in population.question.bins and not variable.bins[variable.non_numeric_codes() == 0].any()
    ]
    answered, names = (*population.question.accepted, *population.question.doubtful), [one.name for one in context]
    if idle := [
        name
        for name in answered
        if name not in (*names, *population.when_columns_become_known.columns_barred_from_context)
    ]:
        notes.append(Code.ANSWER_IDLE(columns=idle))
    if traits := [name for name in names if hints.names_a_trait(name) and name not in answered]:
        notes.append(Code.TRAITS_IN_CONTEXT(columns=traits))
    return notes


def _clipping_notes(column: Column, limits: tuple[float, float]) -> list[Note]:
    low, high = limits
    if not np.isfinite(high):
        return []
    return [Code.NUMBERS_CLIPPED(column=column.name, low=column.format_number(low), high=column.format_number(high))]


def _column_content_key(codes: Ints, people: Ints) -> tuple[int, list[float]]:
    """Return a sort key from a column's contents, so that renaming columns cannot change the folds."""
    sizes = np.bincount(codes, people)
    return len(sizes), sizes[:1_000].tolist()


def prepare_with_recipe(recipe: PreparationRecipe, dataset: Dataset, question: Question | None = None) -> Study:
    """Return a study of another table that is prepared exactly as an earlier one was, so that the two can be compared.

    The `recipe` fixes the context variables, their bins, the classes and any pass mark. A different `question` may name
    another outcome, or fewer context variables.
    """
    question = question or recipe.question
    kinds = {name: kind for name, kind in recipe.column_kinds.items() if name not in question.derived_columns}
    columns = Columns(dataset, replace(question, kinds=kinds | question.kinds))
    population = build_population(columns, question, recipe.cutoff, must_vary=False)
    return prepare_study(population, replace(recipe, question=population.question))


def prepare_study(population: Population, recipe: PreparationRecipe | None = None) -> Study:
    """Return the study of a population.

    The `recipe` fixes its context variables and bins, which are otherwise chosen here.
    """
    recipe = recipe or PreparationRecipe.fit(population)
    question, compared = population.question, population.compared_rows
    held_fixed = recipe.column_kinds.keys() & {
        *(recipe.question.context or ()),
        *recipe.question.currency_and_pay_basis_columns,
    }
    names = sorted(held_fixed, key=lambda name: (normalise_text(name), name))
    columns = [population.columns.column_parsed_as_kind(name, recipe.column_kinds[name]) for name in names]
    # The outcome sorts last, so that new outcomes for the same people leave every other array as it is.
    keys = [narrow_codes(column.stored_codes[compared]) for column in columns]
    keys = [np.where(codes < 0, codes.max() + 1, codes) for codes in keys]
    keys.sort(key=lambda codes: _column_content_key(codes, take_rows(population.people_per_row, compared)))
    row_design = population.sampling_design[compared]
    keys.append(population.classes.value_combination_of_row[compared])
    if not row_design.is_unweighted_and_independent:
        keys.append(np.unique(population.weights[compared], return_inverse=True)[1])
    if population.cluster_column is not None:
        keys.append(population.columns[population.cluster_column].codes[compared] + 1)
    keys.append(dense_ranks(population.outcome.values[compared])[0])
    if SamplingDesign.needs_grouped_entries(row_design.people_per_entry):
        keys.append(row_design.people_per_entry)
    ordered = np.argsort(rank_distinct_rows(keys, len(compared)), kind="stable")
    places, design = SamplingDesign.of(take_rows(row_design.people_per_entry, ordered))
    del keys
    rows = compared[ordered[places]]
    # Numbered as they first occur, so that the table's order does not reach the folds through rows without a value.
    clusters = None if row_design.clusters is None else pd.factorize(row_design.clusters[ordered[places]])[0]
    design = replace(design.with_person_weights(take_rows(population.weights, rows)), clusters=clusters)

    context, leaks, screened = [], {}, population.screening_sample()
    for done, column in enumerate(columns):
        work.report_progress("Preparing the context", done / len(names))
        context.append(coarsen(column, rows, recipe.binnings[column.name]))
        if question.context is not None and (what := detect_leak(column, screened)):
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
            *_design_notes(population, design),
            *_context_notes(population, columns, context),
            *(
                note
                for column in columns
                for note in _clipping_notes(column, recipe.binnings[column.name].clipping_limits)
            ),
        ),
    )
