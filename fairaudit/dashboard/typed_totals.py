"""A few totals that are typed or pasted into a grid, for a user who has no file."""

import pandas as pd
import streamlit as st

from fairaudit.core.errors import InputError
from fairaudit.core.limits import MAX_PEOPLE
from fairaudit.core.messages import say
from fairaudit.dashboard.opening import open_table_with_options
from fairaudit.dashboard.page_frame import showing_input_errors, switch_to_page
from fairaudit.dashboard.show import show_blocks
from fairaudit.engine.workspace import Workspace
from fairaudit.propose.shapes.reshaping import NO, YES
from fairaudit.report.blocks import footnote
from fairaudit.spec.shape import TableShape
from fairaudit.tables.dataset import Dataset

_NAME, _COLUMNS = "Typed totals", ["Group", "People", "Of them"]
_FAVOURABLE = {  # by the heading of the count, from which the verb follows
    **dict.fromkeys(("Selected", "Hired", "Promoted", "Approved", "Admitted"), YES),
    **dict.fromkeys(("Laid off", "Denied", "Disciplined"), NO),
}


def totals_table(grid: pd.DataFrame, counted: str) -> pd.DataFrame:
    """Return the non-empty rows of the typed grid as a table of totals, whose last column is headed `counted`."""
    grid = grid.assign(Group=grid["Group"].astype("str").str.strip().replace("", None)).dropna(how="all")
    if grid.isna().any(axis=None) or len(grid) < 2 or grid["Group"].duplicated().any():
        raise InputError(say("Give at least two groups, each once, with a name and both of its numbers."))
    return (
        grid.astype(dict.fromkeys(_COLUMNS[1:], "int64"))
        .set_axis([*_COLUMNS[:2], counted], axis=1)
        .reset_index(drop=True)
    )


def typed_totals_form(workspace: Workspace) -> None:
    """Draw a grid in which the user types group totals, filled with the last ones typed if that audit is still open."""
    origin, counted = workspace.open_audit.table_source, next(iter(_FAVOURABLE))
    start = pd.DataFrame({"Group": ["Women", "Men"], "People": [None] * 2, "Of them": [None] * 2})
    if is_open := (workspace.open_audit.name == _NAME and isinstance(origin, Dataset) and origin.table.shape[1] == 3):
        assert isinstance(origin, Dataset)
        start, counted = origin.table.set_axis(_COLUMNS, axis=1), str(origin.table.columns[-1])
    with st.expander("Or type a few totals", expanded=is_open):
        show_blocks(
            footnote(say("A line for each group: how many there were, and how many of them got it. You can paste too."))
        )
        numbers = st.column_config.NumberColumn(min_value=0, max_value=MAX_PEOPLE, step=1)
        grid = st.data_editor(
            start.astype(dict.fromkeys(_COLUMNS[1:], "Int64")),
            column_config=dict.fromkeys(_COLUMNS[1:], numbers),
            num_rows="dynamic",
            hide_index=True,
            key=f"{workspace.edition}/typed totals",
        )
        left, right = st.columns([2, 1], vertical_alignment="bottom")
        kinds = list(_FAVOURABLE)
        counted = left.selectbox("“Of them” counts those who were", kinds, kinds.index(counted), format_func=str.lower)
        if right.button("Audit these totals", type="primary", width="stretch"):
            with showing_input_errors(workspace):
                options: dict[str, object] = {
                    "shape": TableShape.TOTALS,
                    "outcome": counted,
                    "out_of": "People",
                    "in_percent": False,
                }
                options |= {"sensitive": ["Group"], "favourable": [_FAVOURABLE[counted]]}
                open_table_with_options(workspace, _NAME, Dataset.from_frame(totals_table(grid, counted)), options)
                switch_to_page("Overview" if workspace.is_confirmed else "Question")
