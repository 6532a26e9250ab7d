"""Apply the likelier reading of doubtful data without asking, wherever no finding depends on the reading."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

from fairaudit.core.concern import Concern
from fairaudit.core.errors import InputError
from fairaudit.core.notes import Note
from fairaudit.propose.data_checks.checked_column import columns_to_check
from fairaudit.propose.data_checks.labels import concerns_about_labels
from fairaudit.propose.data_checks.numbers import concerns_about_numbers
from fairaudit.propose.data_checks.repeated_ids import concerns_about_repeated_ids
from fairaudit.propose.data_checks.rows import concerns_about_duplicate_rows, concerns_about_total_rows
from fairaudit.propose.data_checks.sensitivity import sensitivity_by_column
from fairaudit.propose.data_checks.unclassified_values import concerns_about_unclear_categories
from fairaudit.spec.question import merge_option_values
from fairaudit.study.population import build_audited_rows
from fairaudit.study.prepare import Study, prepare_study


class AutoCorrectedStudy(NamedTuple):
    """A study to which FairAudit applied some harmless data corrections without asking, with the list of them."""

    study: Study
    auto_resolved_concerns: tuple[Concern, ...]


def _correctable_value_concerns(study: Study) -> Iterator[Concern]:
    for subject in columns_to_check(study):
        yield from concerns_about_labels(subject)
        yield from concerns_about_numbers(subject) if subject.is_sensitive else ()


def _correctable_category_concerns(study: Study) -> Iterator[Concern]:
    for name in study.question.sensitive:
        yield from concerns_about_unclear_categories(study, name)


def _study_with_options(study: Study, options: dict[str, Any], has_named_classes: bool) -> Study:
    """Return the study as it would be if the user had chosen these options too."""
    asked = study.population.question
    question = replace(asked if has_named_classes else replace(asked, reference=()), **options)
    return prepare_study(
        build_audited_rows(study.columns.with_data_corrections(question.only_data_corrections), question)
    )


def apply_harmless_data_corrections(study: Study, has_named_classes: bool) -> AutoCorrectedStudy:
    """Return the study with each probable data correction applied that moves no gap by a standard error, and a note on
    each.

    Duplicate rows are handled first, as they would also pass for repeated IDs.
    """
    settled, notes = list[Concern](), list[Note]()
    for find_doubts in (
        concerns_about_duplicate_rows,
        concerns_about_total_rows,
        _correctable_value_concerns,
        _correctable_category_concerns,
        concerns_about_repeated_ids,
    ):
        sensitivities = sensitivity_by_column(study, has_named_classes)
        moves = (
            sensitivities.get(one.column, sensitivities[None]).measure_effect_of_concern(one)
            for one in find_doubts(study)
            if one.likelier
        )
        taken = [(doubt, doubt.likelier) for doubt, move in moves if doubt.likelier and move <= 1]
        if taken:
            with suppress(InputError):  # together they leave nothing to compare, so none is taken
                study = _study_with_options(
                    study, reduce(merge_option_values, (way.options for _, way in taken)), has_named_classes
                )
                settled += [doubt for doubt, _ in taken]
                notes += [way.description for _, way in taken]
    return AutoCorrectedStudy(replace(study, notes=(*notes, *study.notes)) if notes else study, tuple(settled))
