"""The role of each column in a draft, and the choices that give it another."""

from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum

import numpy as np

from fairaudit.core.errors import InputError
from fairaudit.core.notes import NoteTemplate
from fairaudit.propose.choices import as_column_names
from fairaudit.propose.draft import DraftOptions
from fairaudit.propose.suggest import MAX_CATEGORIES_OF_LIKELY_TRAIT
from fairaudit.spec.question import Question
from fairaudit.spec.reading import ColumnKind
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.traits import MOST_CATEGORIES

_POST_DECISION_CODES = {
    NoteTemplate.SAID_TO_FOLLOW,
    NoteTemplate.ANOTHER_DECISION,
    NoteTemplate.FIXES_OUTCOME,
    NoteTemplate.DRIVEN_BY_SCORE,
    NoteTemplate.IS_A_STAGE,
}


class ColumnRole(StrEnum):
    """The role of a column in the audit, under the name that the Question page shows."""

    OUTCOME = "Outcome"
    TRAIT = "Trait"
    UNIT = "Unit"
    FAIR_REASON = "Fair reason"
    FOLLOWS = "Follows from the decision"
    NOT_USED = "Not used"
    OTHER = "Has another job"  # such as the ID or the hours, which have controls of their own


def _context_variables_of_draft(draft: DraftOptions) -> tuple[str, ...] | None:
    """Return the draft's context variables, or None while the question is incomplete."""
    with suppress(InputError):
        return tuple(draft["context"])
    return None


def column_roles(draft: DraftOptions) -> dict[str, ColumnRole]:
    """Return the role that each column has in the audit.

    A department column that is also a context variable is shown as the unit.
    """
    found = dict.fromkeys(draft.columns.names, ColumnRole.NOT_USED)
    following, context = list(draft["follows"]), _context_variables_of_draft(draft)
    if context is not None:
        following += [
            name
            for name, why in draft.population().reasons_for_excluding_columns.items()
            if why.code in _POST_DECISION_CODES
        ]
    jobs = (
        name for name, declared in Question.declared_options().items() if declared.role and not declared.can_share_role
    )
    found |= dict.fromkeys(following, ColumnRole.FOLLOWS) | dict.fromkeys(context or (), ColumnRole.FAIR_REASON)
    found |= {column: ColumnRole.OTHER for job in jobs for column in as_column_names(draft[job])}
    for name, role in (("by", ColumnRole.UNIT), ("sensitive", ColumnRole.TRAIT), ("outcome", ColumnRole.OUTCOME)):
        found |= dict.fromkeys(as_column_names(draft[name]), role)
    return found


def could_be_a_trait(column: Column) -> bool:
    """Return whether a column could be a protected trait: it has few categories, or numbers that can be banded."""
    return column.kind == ColumnKind.NUMBER or (
        column.kind != ColumnKind.DATE and column.distinct_count <= MOST_CATEGORIES
    )


def _set_column_in_option(draft: DraftOptions, option: str, current: Sequence[str], name: str, is_in: bool) -> None:
    if (name in current) != is_in:
        draft.choose(option, [*current, name] if is_in else [other for other in current if other != name])


def assign_column_role(draft: DraftOptions, name: str, role: ColumnRole, traits: Sequence[str]) -> None:
    """Give a column one role and remove its other roles. A trait with many numbers is at first cut at its median."""
    for option, own in (("outcome", ColumnRole.OUTCOME), ("by", ColumnRole.UNIT)):
        if role == own or draft[option] == name:
            draft.choose(option, name if role == own else None)
    _set_column_in_option(draft, "sensitive", traits, name, role == ColumnRole.TRAIT)
    _set_column_in_option(draft, "follows", draft["follows"], name, role == ColumnRole.FOLLOWS)
    column = draft.columns[name]
    if (
        role == ColumnRole.TRAIT
        and len(column.numbers) > MAX_CATEGORIES_OF_LIKELY_TRAIT
        and not draft.band_lower_edges().get(name)
    ):
        middle = np.nanquantile(column.values(), 0.5, method="higher")
        draft.choose_bands(name, [column.format_number(float(max(middle, column.numbers[1])))])
    if (
        role in (ColumnRole.FAIR_REASON, ColumnRole.NOT_USED, ColumnRole.FOLLOWS)
        and (context := _context_variables_of_draft(draft)) is not None
    ):
        _set_column_in_option(draft, "context", context, name, role == ColumnRole.FAIR_REASON)
