"""The preprocessing that is learnt from one table, such as its bins, and can be applied unchanged to another."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from fairaudit.core import long_tasks
from fairaudit.core.errors import InputError
from fairaudit.core.limits import MAX_CONTEXT
from fairaudit.core.messages import say
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.spec.question import Question
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.category_codes import holds_category_codes
from fairaudit.study.coarsen import Binning, fit_binning
from fairaudit.study.context_screening import WhatColumnLeaks, constant_column_reason, detect_class_or_outcome_leak
from fairaudit.study.layouts import recognise_table_format
from fairaudit.study.population import AuditedRows
from fairaudit.tables.meaning.column import Column

_MOST_DATES = 25  # a breakdown by more dates than this is by bins of them


@dataclass(frozen=True)
class FittedPreprocessing:
    """How a table was prepared (its context variables, their bins and any pass mark), so another can be
    prepared alike.
    """

    question: Question  # with the context and a default reference class spelt out
    cutoff: float | None  # as a number
    column_kinds: Mapping[str, ColumnKind]  # of the context variables
    binnings: Mapping[str, Binning]
    breakdown_binning: Binning | None  # None where the breakdown is by single values
    exclusion_reasons: dict[str, Note]  # column -> why it is not context

    @staticmethod
    def fit(population: AuditedRows) -> "FittedPreprocessing":
        """Choose the context variables, and each variable's kind and bins."""
        question, columns, rows = population.question, population.columns, population.compared_rows
        context, excluded = _choose_context(population)

        def binning(column: Column) -> Binning:
            return fit_binning(column, rows, population.people_per_row[rows], question.bins.get(column.name))

        kinds, binnings, screened = {}, {}, population.sample_for_screening_context_columns()
        coded = layout.codes if (layout := recognise_table_format(columns)) else {}
        held_fixed = [*context, *question.currency_and_pay_basis_columns]  # amounts are compared within their unit
        for done, name in enumerate(held_fixed):
            long_tasks.report_progress("Preparing the context", done / len(held_fixed))
            settled = name in (*question.kinds, *question.bins, *question.derived_columns, *question.rescale)
            column = columns[name]
            is_unit = (
                name in (question.by, *question.currency_and_pay_basis_columns)
                and column.kind == ColumnKind.NUMBER
                and not column.range_texts
            )
            codes = not settled and (name in coded or is_unit or holds_category_codes(column, screened))
            kinds[name] = ColumnKind.CATEGORY if codes else column.kind
            binnings[name] = binning(columns.column_parsed_as_kind(name, kinds[name]))
        breakdown, by = None, question.by
        has_many_dates = (
            by is not None and columns[by].kind == ColumnKind.DATE and columns[by].distinct_count > _MOST_DATES
        )
        if by is not None and (by in question.bins or has_many_dates):
            breakdown = binning(columns.usable_column_or_raise(by))
        known_from = question.known_from | population.when_columns_become_known.known_from(question.context)
        question = replace(question, context=tuple(context), known_from=known_from)
        return FittedPreprocessing(question, population.cutoff, kinds, binnings, breakdown, excluded)


def _reason_unusable(population: AuditedRows, name: str) -> Note | None:
    """Return why a requested context column cannot be used, or None if it can.

    A test whose pass mark decides who reaches a stage is that decision itself, and so cannot explain it.
    """
    column = population.columns[name]
    if reason := population.when_columns_become_known.columns_barred_from_context.get(name) or constant_column_reason(
        column, population.compared_rows
    ):
        return reason
    is_the_test = (
        population.question.stage is not None
        and detect_class_or_outcome_leak(column, population.sample_for_screening_context_columns())
        == WhatColumnLeaks.OUTCOME
    )
    return NoteTemplate.FIXES_OUTCOME() if is_the_test else None


def _choose_context(population: AuditedRows) -> tuple[list[str], dict[str, Note]]:
    asked = population.question.context
    if asked is None:
        excluded = population.reasons_for_excluding_columns | population.columns_beyond_context_limit
    else:
        asked = tuple(dict.fromkeys([*asked, *population.when_columns_become_known.columns_known_by_this_stage]))
        reasons = {name: _reason_unusable(population, name) for name in asked[: 2 * MAX_CONTEXT]}
        excluded = {name: reason for name, reason in reasons.items() if reason}
    names = [
        name for name in (population.candidate_context_columns if asked is None else asked) if name not in excluded
    ]
    if len(names) + len(population.question.sensitive) - 1 > MAX_CONTEXT:
        raise InputError(
            say(
                "The context would have more than {most} variables with the other traits, which is the limit. "
                "Name those that were known before the decision and may lawfully explain it.",
                most=MAX_CONTEXT,
            )
        )
    return names, excluded
