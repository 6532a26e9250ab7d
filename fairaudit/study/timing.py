"""What was known at which stage. A variable can explain only the decisions that came after it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fairaudit.core.arrays import Ints
from fairaudit.core.notes import Note, NoteTemplate
from fairaudit.spec.question import Question
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.context_screening import is_identifier
from fairaudit.study.stage_progress import StageProgress
from fairaudit.study.stages import MAX_ERROR_SHARE
from fairaudit.tables.meaning.column import Column
from fairaudit.tables.meaning.columns import Columns

_MIN_EARLIER_ROWS = 15  # rows, for their sameness to be no luck


def first_stage_at_which_column_is_known(column: Column, reached: Ints) -> int:
    """Return the first stage at which a column is filled in.

    That shows in the data, as nearly everybody who stopped earlier has a blank or a placeholder.
    """
    for stage in range(reached.max(), 0, -1):
        before, after = column.codes[reached < stage] + 1, column.codes[reached >= stage] + 1
        if len(before) >= _MIN_EARLIER_ROWS and (sizes := np.bincount(before)).max() >= (1 - MAX_ERROR_SHARE) * len(
            before
        ):
            # Those just at this stage must have it too, or else it may be from a later one.
            filler, at = sizes.argmax(), column.codes[reached == stage] + 1
            if min(np.mean(part != filler) for part in (after, at) if len(part)) >= (0.5 if filler else 0.2):
                return stage
    return 0


@dataclass(frozen=True)
class WhenColumnsBecomeKnown:
    """Which columns of a staged process are known early enough to be context variables: now, at later stages,
    or never.
    """

    # Each barred column has a note that gives the reason.
    columns_barred_from_context: dict[str, Note] = field(default_factory=dict)
    columns_known_by_this_stage: tuple[str, ...] = ()  # those that the user said were known by now
    # The columns that become context at a later stage, each with that stage.
    stage_by_column_known_later: dict[str, str] = field(default_factory=dict)
    columns_assumed_known_later: tuple[str, ...] = ()  # which of these are so by default

    @staticmethod
    def from_stage_progress(
        columns: Columns, names: Sequence[str], progress: StageProgress, question: Question
    ) -> "WhenColumnsBecomeKnown":
        start, last = progress.first_and_last_stage_index(question.stage)[0], len(progress.stage_names) - 1
        barred = dict.fromkeys(progress.columns_varying_within_candidate, NoteTemplate.CHANGES_BY_STAGE())
        barred |= dict.fromkeys(progress.stage_columns, NoteTemplate.IS_A_STAGE())
        said = {name: progress.stage_index(stage) for name, stage in question.known_from.items()}
        later, usual = {}, []
        for name in (name for name in names if name not in barred):
            column = columns[name]
            if (
                stage := said[name]
                if name in said
                else first_stage_at_which_column_is_known(column, progress.furthest_stage)
            ) > start:
                barred[name] = NoteTemplate.KNOWN_LATER(stage=progress.stage_names[stage])
                if stage < last:
                    later[name] = progress.stage_names[stage]
                    if column.kind != ColumnKind.DATE and not is_identifier(column, np.flatnonzero(column.codes >= 0)):
                        usual.append(name)
        return WhenColumnsBecomeKnown(
            barred, tuple(name for name in said if name in names and name not in barred), later, tuple(usual)
        )

    def known_from(self, context: Sequence[str] | None) -> dict[str, str]:
        """Return the stage from which each later-known variable of the `context`, or of the default one, is known."""
        wanted = self.columns_assumed_known_later if context is None else context
        return {name: stage for name, stage in self.stage_by_column_known_later.items() if name in wanted}
