"""The questions about the data or the context variables that only the user can answer."""

import math
from dataclasses import dataclass, field
from typing import Any

from fairaudit.core.notes import Note, NoteTemplate


@dataclass(frozen=True)
class AnswerOption:
    """One answer to a question about the data, with the gap that it would give."""

    description: Note
    options: dict[str, Any]  # of `Audit`
    gap: float = math.nan  # of the concern's `comparison`, which the answers move most
    category: str = field(default="", repr=False)  # what that comparison's class is called under this answer


@dataclass(frozen=True)
class Concern:
    """A question for the user that may change the result: a possible error in the data, or a suspect
    context variable.
    """

    column: str | None  # None where it is about rows
    reasons: tuple[Note, ...]
    message: str = ""  # the reasons in words, once it has left through the public interface
    options: dict[str, Any] = field(default_factory=dict)  # those of `Audit` that mend it; none without evidence
    dismissal: dict[str, Any] = field(default_factory=dict)  # those that say that the data is right as it stands
    rows: int = 0  # that a doubt about the data touches
    answers: tuple[AnswerOption, ...] = ()  # as it stands, and then the other ways to read it
    comparison: tuple[str, str, str, str | None] = ("", "", "", None)  # trait, category, reference, unit: of that gap
    # A reading of the data that is likelier than the table as it is written.
    likelier: AnswerOption | None = field(default=None, repr=False)

    @property
    def column_was_filled_in_after_decision(self) -> bool:
        """Return whether the column shows a plain sign of having been filled in after the decision."""
        return any(
            reason.code in (NoteTemplate.DATED_LATER, NoteTemplate.BLANKS_FOLLOW_OUTCOME) for reason in self.reasons
        )

    @property
    def is_about_data_error(self) -> bool:
        return bool(self.dismissal)
