"""Split an audit of every trait into one question per trait, each controlling for the other traits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fairaudit.core.arrays import Bools
from fairaudit.core.limits import MOST_SEARCHED_COLUMNS
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.published_cells import RowToPeopleIndex, RowToPeopleIndexOfSecondTable
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.question import Question
from fairaudit.study.context_screening import WhatColumnLeaks
from fairaudit.study.laws import legal_setting_for, legal_setting_of
from fairaudit.study.population import AuditedRows, build_audited_rows
from fairaudit.study.prepare import Study, prepare_study
from fairaudit.study.tick_boxes import sibling_tick_columns
from fairaudit.tables import hints
from fairaudit.tables.meaning.traits import holds_ages

SIZEABLE = 0.1  # a share of the people


def is_age_with_one_cutoff(question: Question, name: str) -> bool:
    """Return whether a column holds ages that are split at exactly one cut-off."""
    return holds_ages(name, question) and len(question.bins.get(name, ())) == 1


def is_age_split_at_legal_age(question: Question, name: str) -> bool:
    """Return whether a column holds ages that are split at the usual legal age, not at a cut-off of the user's own."""
    usual = {(str(setting.age),) for setting in (legal_setting_of(question), legal_setting_for(None, None))}
    return is_age_with_one_cutoff(question, name) and question.bins[name] in usual


def traits_of(study: Study) -> list[tuple[str, ...]]:
    """Return the columns of each audited trait. A trait has several if it has a tick-box column per category."""
    population, named, found = study.population, study.question.sensitive, list[tuple[str, ...]]()
    for name in named:
        taken = {column for trait in found for column in trait}
        others = [
            other
            for other in (*named, *population.candidate_context_columns[:MOST_SEARCHED_COLUMNS])
            if other not in taken
        ]
        found += [] if name in taken else [sibling_tick_columns(population.columns, name, others, named)]
    return found


def has_several_categories(study: Study, trait: tuple[str, ...]) -> bool:
    """Return whether a trait has more than one category among the people with an outcome. Tick-box traits always do."""
    population = study.population
    codes = (
        one.codes[population.decided_rows]
        for one in population.classes.sensitive_attributes
        if (one.column.name,) == trait
    )
    return all(np.count_nonzero(np.bincount(one + 1)[1:]) > 1 for one in codes)


def _map_rows_to_main_audit(main: AuditedRows, other: AuditedRows) -> RowToPeopleIndex | None:
    """Return an index that maps the `other` study's rows to the `main` one's, so that one privacy check can cover the
    statistics of both.
    """
    if np.array_equal(other.positions, main.positions):
        return main.people_index
    if main.stage_progress is None or main.stage_progress.candidate_id_column is None:
        return None
    candidates = main.unfiltered_columns[main.stage_progress.candidate_id_column].codes
    row_of = np.zeros(candidates.max() + 2, np.int64)
    row_of[candidates[main.positions]] = np.arange(len(main.positions))
    own = other.people_index
    return RowToPeopleIndexOfSecondTable(
        own.people_per_row,
        own.person_codes,
        main_index=main.people_index,
        row_in_main_census=row_of[candidates[other.positions]],
    )


def study_of_question(study: Study, question: Question, row_mask: Bools | None = None) -> Study:
    """Return the study of another question about the same table, optionally restricted to the rows selected
    by `row_mask`.
    """
    cutoff = study.preparation_recipe.cutoff if question.cutoff == study.question.cutoff else None
    population = build_audited_rows(study.columns, question, cutoff, row_mask, must_vary=False)
    fitted = prepare_study(replace(population, shared_row_census=_map_rows_to_main_audit(study.population, population)))
    used = (*(fitted.question.context or ()), *question.sensitive)
    excluded = {name: why for name, why in study.preparation_recipe.exclusion_reasons.items() if name not in used}
    return replace(
        fitted,
        preparation_recipe=replace(
            fitted.preparation_recipe, exclusion_reasons=excluded | fitted.preparation_recipe.exclusion_reasons
        ),
    )


def drop_variables_that_reveal_class(study: Study) -> Study:
    """Return the study without the context variables that give away the class, recording them as excluded."""
    if not (
        gone := {
            name: NoteTemplate.GIVES_AWAY_CLASS()
            for name, what in study.leak_by_variable.items()
            if what == WhatColumnLeaks.CLASS
        }
    ):
        return study
    fitted = study_of_question(study, study.question.without_variables(gone))
    return replace(
        fitted,
        preparation_recipe=replace(
            fitted.preparation_recipe, exclusion_reasons=fitted.preparation_recipe.exclusion_reasons | gone
        ),
    )


def conventional_reference_category(study: Study, trait: tuple[str, ...]) -> tuple[str, ...]:
    """Return a trait's conventional reference, if any: men, those with a no, or White people if they are many.

    This only sets the sign of the gaps, since a finding names whichever side fared worse.
    """
    column = study.population.columns[trait[0]]
    labels = column.commonest_values(6) if len(trait) == 1 and trait[0] not in study.question.bins else []
    for ours, theirs in ((hints.FEMALE, hints.MALE), (hints.YES, hints.NO)):
        usual = [label for label in labels if normalise_text(label) in theirs]
        if len(usual) == 1 and any(normalise_text(label) in ours for label in labels):
            return tuple(usual)
    white = [label for label in labels[:3] if hints.label_means_white(label)]
    return tuple(
        label for label in white[:1] if column.rows_with_values_or_raise([label])[study.rows].mean() >= SIZEABLE
    )


def audit_question_for_trait(study: Study, trait: tuple[str, ...], traits: Sequence[tuple[str, ...]]) -> Question:
    """Return the question that audits one trait, with the other audited traits added as accepted context variables.

    Age is not controlled for other ages.
    """
    question, ages = study.question, is_age_split_at_legal_age(study.question, trait[0])
    others = [name for other in traits if other != trait for name in other]
    context = [name for name in dict.fromkeys([*(question.context or ()), *others]) if name not in trait]
    of_age = [
        name
        for name in context
        if ages and (hints.heading_suggests_age(name) or hints.heading_suggests_birth_or_age_proxy(name))
    ]
    return replace(
        question,
        sensitive=trait,
        protected=(),
        reference=conventional_reference_category(study, trait),
        context=tuple(name for name in context if name not in of_age),
        accepted=tuple(name for name in others if name in context),
        doubtful=(),
        cluster=None if study.population.cluster_column in trait else study.population.cluster_column,
    )
