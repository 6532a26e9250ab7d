"""An outcome that is worked out, by a cut-off or from stages, written into the table as a column of its own."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fairaudit.spec.question import Question
from fairaudit.study.prepare import Study

YES = "yes"


def with_decision_column(study: Study) -> tuple[pd.DataFrame, Question]:
    """Return the table with the decision in a new last column, and the question rewritten to use that column.

    The new column is blank where a row has no outcome.
    """
    population, columns, question = study.population, study.columns, study.question
    cells = np.full(len(columns.table), "", object)
    favoured = population.outcome.is_favourable[population.decided_rows]
    cells[population.positions[population.decided_rows]] = np.where(favoured, YES, "no")
    progress = population.stage_progress
    reached = progress and f"Reached {progress.stage_names[progress.first_and_last_stage_index(question.stage)[1]]}"
    table, name = columns.table.copy(deep=False), columns.unused_name(reached or f"{question.outcome} favourable")
    table[name] = pd.array(cells[population.original_row_of_duplicate], dtype="str")
    if progress:
        question = replace(question, stages=None, stage=None, stage_column=None, known_from={})
    plain = replace(question, outcome=name, favourable=(YES,), cutoff=None, direction=None)
    return table, replace(plain, leave_out=(), blank_unfavourable=False, row_per_stage=None)
