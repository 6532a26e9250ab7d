"""The lists of people and of groups that a run writes as CSV."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairaudit.core.arrays import Ints
from fairaudit.core.messages import column_value_as_message_part
from fairaudit.methods.groups.results import FlaggedGroups
from fairaudit.methods.people.scores import LISTED_SCORES, IndividualScores
from fairaudit.methods.repair.result import Repaired
from fairaudit.report.text.names import DisplayNames
from fairaudit.study.prepare import Study

REASON_COLUMNS = ("finding", "to close the gap of")  # a list of changes has one of these columns
_GROUP_FIGURES = "size rate comparable_size comparable_rate odds_ratio low high p_value excess"


def groups_frame(searches: Sequence[FlaggedGroups]) -> pd.DataFrame:
    """Return a data frame with one row of figures for each flagged group."""
    figures = _GROUP_FIGURES.split()
    groups = [(found.compare, group) for found in searches for group in found]
    if any(not group.measure.is_rate for _, group in groups):
        figures[figures.index("odds_ratio")] = "gap"
    rows = [(compare, group.label, *(getattr(group, name) for name in figures)) for compare, group in groups]
    return pd.DataFrame(rows, columns=["compare", "group", *figures])


def row_identifiers(study: Study, positions: Ints) -> pd.DataFrame:
    """Return the file's row numbers of some rows, with their IDs and head counts if the question has such columns."""
    question, columns = study.question, study.columns
    frame = pd.DataFrame({"row": columns.dataset.row_numbers[positions]})
    for heading, name in (("id", question.id_column), ("people", question.count)):
        if name is not None:
            frame[heading] = columns.raw_cells(name).iloc[positions].array
    return frame


def scores_frame(study: Study, individual_scores: IndividualScores) -> pd.DataFrame:
    """Return a data frame of the individual scores of each protected row, in the table's order."""
    scores, (positions, places) = individual_scores.scores, study.rows_with_individual_scores
    values = {name.value: np.round(scores[name].values[places], 6) for name in LISTED_SCORES}
    return row_identifiers(study, positions).assign(**values)


def changes_frame(study: Study, repaired: Repaired) -> pd.DataFrame:
    """Return a data frame of a repair's changes, each with the finding that it makes up for, using the user's display
    names.
    """
    changes, names = repaired.changes, DisplayNames(study)
    called = {
        label: str(column_value_as_message_part(label).rewritten(names.with_user_label))
        for label in repaired.finding_labels
    }
    return changes.assign(
        **{name: changes[name].map(called) for name in REASON_COLUMNS if name in changes and study.user_labels}
    )
