"""How far each candidate got in a process of several stages."""

from dataclasses import dataclass, field, replace

import numpy as np

from fairaudit.core.arrays import Bools, Ints
from fairaudit.core.errors import InputError
from fairaudit.core.messages import TranslatableLabel, quoted_list, say
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.study.outcome import BinaryOutcome

EVERYONE: str = TranslatableLabel.from_text(say("Everyone"))  # the first stage, where no column stands for it


@dataclass(frozen=True, eq=False)
class StageProgress:
    """How far each candidate got. Arrays have one value per table row, and a stage is an index into `stage_names`."""

    stage_names: tuple[str, ...]
    stage_columns: tuple[str, ...]  # that record it
    furthest_stage: Ints  # the furthest stage
    is_pending: Bools  # pending or withdrawn there
    final_stage: int  # the stage that the outcome stands for
    is_first_row_of_candidate: Bools  # all rows, or each candidate's first
    has_unknown_stage: Bools  # rows whose value is no stage, and is not left out either
    inconsistent_rows: dict[Note, Bools] = field(default_factory=dict)
    candidate_id_column: str | None = None  # the ID, where there is a row per candidate and stage
    columns_varying_within_candidate: tuple[str, ...] = ()  # the columns that differ between one candidate's rows

    def __getitem__(self, rows: Ints) -> "StageProgress":
        arrays = {
            name: getattr(self, name)[rows]
            for name in ("furthest_stage", "is_pending", "is_first_row_of_candidate", "has_unknown_stage")
        }
        return replace(
            self, inconsistent_rows={what: marked[rows] for what, marked in self.inconsistent_rows.items()}, **arrays
        )

    def stage_index(self, name: str) -> int:
        """Return the index of the named stage, or raise `InputError` if there is no such stage."""
        if normalise_text(name) not in (folded := list(map(normalise_text, self.stage_names))):
            raise InputError(
                say(
                    "“{name}” is not a stage. Choose among {names}.", name=name, names=quoted_list(self.stage_names, 20)
                )
            )
        return folded.index(normalise_text(name))

    def first_and_last_stage_index(self, stage: str | None) -> tuple[int, int]:
        """Return the first and last stage index of the stage transition to `stage`, or of the whole process if None."""
        if (end := self.final_stage if stage is None else self.stage_index(stage)) == 0:
            raise InputError(
                say(
                    "Everyone reached “{value}”, so there is nothing to audit. Choose a later stage.",
                    value=self.stage_names[0],
                )
            )
        return 0 if stage is None else end - 1, end

    def who_reached_stage(self, stage: str | None) -> tuple[BinaryOutcome, dict[Note, Bools]]:
        """Return a mask of who reached a stage, and masks of the rows to leave out of that step, by reason."""
        start, end = self.first_and_last_stage_index(stage)
        early, passed = self.furthest_stage < start, self.furthest_stage >= end
        left_out = {NoteTemplate.NOT_REACHED(stage=self.stage_names[start]): early}
        return BinaryOutcome(passed), left_out | {
            NoteTemplate.WAITING(stage=self.stage_names[end]): self.is_pending & ~early & ~passed
        }

    def notes(self) -> list[Note]:
        notes = [NoteTemplate.ROW_PER_STAGE(column=self.candidate_id_column)] if self.candidate_id_column else []
        return notes + [
            NoteTemplate.ODD_RECORDS(what=what) for what, rows in self.inconsistent_rows.items() if np.any(rows)
        ]
