"""The comments that the auditor writes on results and on people."""

from copy import deepcopy
from dataclasses import dataclass, field


@dataclass
class Comments:
    """The auditor's comments on the results of a whole audit, or of one stage, unit or period."""

    verdict: str = ""
    groups: dict[str, str] = field(default_factory=dict)  # by the label of a finding or a group

    def __bool__(self) -> bool:
        return bool(self.verdict or self.groups)


@dataclass
class Notes:
    """All the notes of one audit."""

    comments: dict[str, Comments] = field(default_factory=dict)  # by place; "" is the whole
    # The notes on people, by `Dataset.file_and_sheet_key` and then by row of that file.
    people: dict[str, dict[int, str]] = field(default_factory=dict)
    put_aside: dict[str, dict[str, Comments]] = field(default_factory=dict)  # the comments on other questions

    def comments_on_stage_unit_and_period(self, place: str | None) -> Comments:
        """Return the auditor's comments on one stage, unit or period, first creating an empty set of them if there is
        none.
        """
        return self.comments.setdefault(place or "", Comments())

    def swap_comments_for_new_question(self, old: str, new: str) -> None:
        """Put aside the comments on the `old` question, and restore any on the `new` one."""
        self.put_aside[old] = self.comments
        self.comments = self.put_aside.pop(new, {})

    def without_empty_comments(self) -> "Notes":
        """Return a deep copy of the notes, without the stages, units and periods that have no comment."""
        aside = {
            question: kept for question, comments in self.put_aside.items() if (kept := _non_empty_comments(comments))
        }
        people = {file: rows for file, rows in self.people.items() if rows}
        return deepcopy(Notes(_non_empty_comments(self.comments), people, aside))

    def __bool__(self) -> bool:
        return self.without_empty_comments() != Notes()


def storage_key_for_stage_unit_and_period(*place: str | None) -> str:
    """Return the key under which comments on a stage, a unit and a period are stored."""
    return "\t".join(part or "" for part in place).rstrip("\t")


def _non_empty_comments(comments: dict[str, Comments]) -> dict[str, Comments]:
    return {place: part for place, part in comments.items() if part}
