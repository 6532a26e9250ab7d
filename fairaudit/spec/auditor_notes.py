"""What the auditor writes."""

from copy import deepcopy
from dataclasses import dataclass, field


@dataclass
class Comments:
    """On the results of a whole audit, or of one of its stages."""

    verdict: str = ""
    groups: dict[str, str] = field(default_factory=dict)  # by the group's label

    def __bool__(self) -> bool:
        return bool(self.verdict or self.groups)


@dataclass
class Notes:
    """All the notes of one audit."""

    comments: dict[str, Comments] = field(default_factory=dict)  # by stage; "" is the whole
    people: dict[str, dict[int, str]] = field(default_factory=dict)  # by `Dataset.file_key`, then by row of that file

    def on(self, stage: str | None) -> Comments:
        """To read, or to write in."""
        return self.comments.setdefault(stage or "", Comments())

    def written(self) -> "Notes":
        """A copy, without the places in which nothing stands."""
        comments = {stage: part for stage, part in self.comments.items() if part}
        return deepcopy(Notes(comments, {file: rows for file, rows in self.people.items() if rows}))

    def __bool__(self) -> bool:
        return any(self.comments.values()) or any(self.people.values())
