"""A table of a page or a report. Each heading and each cell is words or a figure, and not yet text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairaudit.core.messages import (
    Change,
    FormattedCount,
    MessageRenderer,
    Slot,
    TranslatableText,
    as_message_part,
    say,
)
from fairaudit.report.text.numbers import Interval
from fairaudit.report.text.renderer import ENGLISH

Row = dict[TranslatableText, Slot | None]  # cells by their headings; None is an empty one


@dataclass(frozen=True, eq=False)
class Table:
    """A table for a page or a report.

    Its headings and cells are translatable messages, and become text only when shown.
    """

    name: TranslatableText
    columns: Mapping[TranslatableText, Sequence[TranslatableText | None]]  # by heading
    is_in_short_report: bool = False  # whether the short report has it

    @staticmethod
    def from_rows(
        name: TranslatableText, rows: Iterable[Mapping[TranslatableText, Slot | None]], is_in_brief: bool = False
    ) -> "Table":
        """Return the table of some rows, with a column for each heading that any of them has."""
        rows = list(rows)
        headings = dict.fromkeys(heading for row in rows for heading in row)
        cells = {heading: [row.get(heading) for row in rows] for heading in headings}
        columns = {
            heading: [None if cell is None else as_message_part(cell) for cell in some]
            for heading, some in cells.items()
        }
        return Table(name, columns, is_in_brief)

    @staticmethod
    def from_label_value_pairs(
        name: TranslatableText,
        headings: tuple[TranslatableText, TranslatableText],
        pairs: Iterable[tuple[Slot, Slot | None]],
    ) -> "Table":
        """Return a table of two columns, without the lines that have nothing in the second."""
        return Table.from_rows(
            name, ({headings[0]: one, headings[1]: other} for one, other in pairs if other or other == 0)
        )

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @property
    def rows(self) -> list[tuple[TranslatableText | None, ...]]:
        """The table's cells, row by row."""
        return list(zip(*self.columns.values(), strict=True))

    @property
    def is_numeric_by_column(self) -> list[bool]:
        """For each column, whether it holds numbers."""
        return [any(isinstance(cell, FormattedCount | Interval) for cell in cells) for cells in self.columns.values()]

    def rewritten(self, change: Change) -> "Table":
        """Return a copy in which `change` was applied to the table's name, headings and cells."""
        columns = {
            heading.rewritten(change): [cell and cell.rewritten(change) for cell in cells]
            for heading, cells in self.columns.items()
        }
        return replace(self, name=self.name.rewritten(change), columns=columns)

    def with_interval_bounds_as_columns(self) -> "Table":
        """Return the same table, with columns of their own for the two ends of each interval."""
        columns = dict[TranslatableText, Sequence[TranslatableText | None]]()
        for heading, cells in self.columns.items():
            columns[heading] = [cell.figure if isinstance(cell, Interval) else cell for cell in cells]
            if any(isinstance(cell, Interval) for cell in cells):
                spans = [cell if isinstance(cell, Interval) else None for cell in cells]
                columns[say("{heading}: from", heading=heading)] = [span and span.lower_bound for span in spans]
                columns[say("{heading}: to", heading=heading)] = [span and span.upper_bound for span in spans]
        return replace(self, columns=columns)

    def as_text_frame(self, voice: MessageRenderer = ENGLISH) -> pd.DataFrame:
        """Return the table as a data frame of the texts that a reader sees."""
        texts = [["" if cell is None else voice(cell) for cell in row] for row in self.rows]
        return pd.DataFrame(texts, columns=list(map(voice, self.columns)), dtype=object)

    def as_unrounded_frame(self, voice: MessageRenderer = ENGLISH) -> pd.DataFrame:
        """Return the table as a data frame with unrounded numbers, for sorting or further work.

        Outside readers never get these.
        """
        apart = self.with_interval_bounds_as_columns()
        frame = apart.as_text_frame(voice)
        for place, cells in enumerate(apart.columns.values()):
            if apart.is_numeric_by_column[place]:
                frame.isetitem(
                    place, pd.Series([cell.value if isinstance(cell, FormattedCount) else np.nan for cell in cells])
                )
        return frame
