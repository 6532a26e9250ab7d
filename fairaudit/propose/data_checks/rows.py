"""Doubts about whole rows: repeats, totals, rows that stand for many people, and what the file itself left open."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairaudit.core.compact_arrays import release_mapped_memory_between_items
from fairaudit.core.concern import AnswerOption, Concern
from fairaudit.core.notes import NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.propose.data_checks.checked_column import CheckedColumn
from fairaudit.propose.head_counts import could_be_head_count, is_cross_table
from fairaudit.spec.question import ALL
from fairaudit.spec.shape import TableShape
from fairaudit.study.duplicate_rows import find_repeats
from fairaudit.study.prepare import Study
from fairaudit.study.totals import values_that_may_label_totals
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import Column

_MOST_COLUMNS, _MOST_ROWS = 30, 200_000  # of a table of counts


def concerns_about_duplicate_rows(study: Study) -> Iterator[Concern]:
    """Yield a data-quality concern about identical rows.

    Unless the table has IDs, they may be different people who tie in everything.
    """
    if (
        study.question.drop_repeats is None
        and study.question.shape in (None, TableShape.PEOPLE, TableShape.TIMES)
        and (repeats := find_repeats(study.columns.dataset)).is_suspect
    ):
        copies = np.intersect1d(repeats.repeat_positions, study.population.positions)
        for copy in copies[:1]:
            row, original = study.columns.dataset.row_numbers[[copy, repeats.original_of_row[copy]]]
            reasons = (NoteTemplate.MAY_BE_REPEATS(row=row, original=original),)
            doubt = Concern(None, reasons, "", {"drop_repeats": True}, {"drop_repeats": False}, len(copies))
            are_copies = 2 * len(repeats.repeat_positions) >= len(repeats.original_of_row) or any(
                map(hints.heading_suggests_id, study.columns.names)
            )
            likelier = AnswerOption(NoteTemplate.TAKEN_AS_REPEATS(rows=len(copies)), doubt.options)
            yield replace(doubt, likelier=likelier) if are_copies else doubt


def _head_count_column_concerns(study: Study) -> Iterator[Concern]:
    question, columns = study.question, study.columns
    if question.count is not None or question.weight is not None or len(columns.names) > _MOST_COLUMNS:
        return
    for name in sorted(study.population.candidate_context_columns, key=hints.heading_suggests_count)[::-1]:
        named = hints.heading_suggests_count(name) and not any(map(hints.heading_suggests_key, columns.names))
        if could_be_head_count(columns[name]) and (
            named or (len(columns.table) <= _MOST_ROWS and is_cross_table(columns, question.outcome, name))
        ):
            if not question.user_confirmed_value_is_correct(name):
                options: dict[str, object] = {"count": name}
                if name in (asked := study.population.question.context or ()):
                    options["context"] = [other for other in asked if other != name]
                yield CheckedColumn(study, columns[name]).make_concern(NoteTemplate.MAY_BE_COUNTS(), [], options)
            return


def _is_total_label(column: Column, word: str, of_counts: bool) -> bool:
    """Return whether a label marks a row of totals, as “Sales total” does but a department “Total Rewards” does not."""
    if of_counts:
        return bool(hints.SUMMING.search(normalise_text(word)))
    rest = hints.SUMMING.sub("", normalise_text(word)).strip()
    return bool(
        hints.TOTAL_LABEL.fullmatch(normalise_text(word)) and (not rest or column.find_value_code(rest) is not None)
    )


def concerns_about_total_rows(study: Study) -> Iterator[Concern]:
    """Yield data-quality concerns about rows that are labelled as totals but do not add up, or that add up but are not
    labelled so.
    """
    population, count = study.population, study.question.count
    names = population.columns.names if count else [*study.question.sensitive, *(study.question.context or ())]
    adding = dict(values_that_may_label_totals(population.columns, count, population.people_per_row)) if count else {}
    for subject in (CheckedColumn(study, population.columns[name]) for name in names):
        column, first = subject.column, len(subject.column.numbers)
        words = enumerate(column.text_values[:2_000], start=first)
        called = [code for code, word in words if _is_total_label(column, word, bool(count))]
        rare = [
            code
            for code in called
            if subject.head_counts_by_value[code] and (count or subject.head_counts_by_value[code] <= 2)
        ]
        if codes := subject.value_codes_not_confirmed_by_user(
            list(dict.fromkeys([*rare, *adding.get(column.name, ())]))
        ):
            labels = subject.labels(codes)
            reason = NoteTemplate.MAY_BE_TOTALS if rare else NoteTemplate.ADDS_UP
            likelier = NoteTemplate.TAKEN_AS_TOTALS(column=column.name, values=labels) if rare == codes else None
            yield subject.make_concern(
                reason(values=labels),
                codes,
                subject.option_value_with_correction_added("leave_out_rows", labels),
                likelier=likelier,
            )


def _unsaved_formula_concerns(study: Study) -> Iterator[Concern]:
    """Yield a data-quality concern about spreadsheet formulas that have no saved value.

    Their columns are not known, so the doubt covers every column in use that has blanks.
    """
    question = study.question
    for note in study.columns.dataset.source.notes:
        if note.code == NoteTemplate.FORMULAS_UNSAVED:
            empty = [
                name
                for name, why in study.preparation_recipe.exclusion_reasons.items()
                if why == NoteTemplate.NO_VALUES()
            ]
            used = (question.outcome, *question.sensitive, *(question.context or ()), *empty)
            blank = [
                name
                for name in used
                if (study.columns[name].codes < 0).any() and not question.user_confirmed_value_is_correct(name)
            ]
            if blank:
                dismissal = question.option_with_values_added("as_written", {name: [ALL] for name in blank})
                yield Concern(None, (note,), dismissal=dismissal, rows=min(dict(note.values)["cells"], study.size))


def _too_many_columns_concerns(study: Study) -> Iterator[Concern]:
    population, context = study.population, list(study.question.context or ())
    if population.question.context is None and population.columns_beyond_context_limit:
        reason = NoteTemplate.CONTEXT_PICKED(
            columns=len(context) + len(population.columns_beyond_context_limit), kept=len(context)
        )
        yield Concern(None, (reason,), "", {"context": context}, {"context": context})


def concerns_about_rows(study: Study) -> Iterator[Concern]:
    """Yield data-quality concerns about whole rows and the file: duplicates, head counts, totals, formulas and too many
    columns.
    """
    checks = (
        concerns_about_duplicate_rows,
        _head_count_column_concerns,
        concerns_about_total_rows,
        _unsaved_formula_concerns,
        _too_many_columns_concerns,
    )
    for check in release_mapped_memory_between_items(checks):
        yield from check(study)
