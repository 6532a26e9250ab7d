"""All that a visitor could lose: tables, choices and notes. The rest can be worked out again."""

from copy import deepcopy
from dataclasses import dataclass, field

from fairaudit.propose.choices import Choices
from fairaudit.spec.handover import Handover, Notes
from fairaudit.spec.question import Question
from fairaudit.tables.combine import Files
from fairaudit.tables.dataset import Dataset


@dataclass(eq=False)
class Case:
    name: str = ""
    origin: Files | Dataset | None = None  # a table that FairAudit made has no file
    choices: Choices = field(default_factory=Choices)
    notes: Notes = field(default_factory=Notes)
    hint: str = ""  # what to look for, in a sample
    confirmed: Question | None = None  # results are shown only while the choices ask this

    @property
    def files(self) -> Files | None:
        return self.origin if isinstance(self.origin, Files) else None

    @property
    def size(self) -> int:
        """In bytes."""
        if isinstance(self.origin, Dataset):
            return int(self.origin.table.memory_usage(deep=True).sum())
        return sum(file.size for file in self.origin.uploads) if self.origin else 0

    @property
    def has_work(self) -> bool:
        """Whether it holds more than an upload or a sample would give again."""
        chosen = self.confirmed is not None or bool(self.choices.options.keys() - Handover.declared())
        return bool(self.notes) or (chosen and not self.hint)

    def with_handover_of(self, other: "Case") -> "Case":
        """The auditor's name and the form of the report belong to no table."""
        self.choices.options = deepcopy(Handover.among(other.choices.options)) | self.choices.options
        return self
