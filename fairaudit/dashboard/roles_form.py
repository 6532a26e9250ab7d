"""The form that lists every column with a few of its values, and lets the user change the column's role."""

from functools import partial

import streamlit as st

from fairaudit.core.messages import ColumnHeading, TranslatableText, quoted_list, say
from fairaudit.dashboard.show import show_block_with_column_beside, show_blocks
from fairaudit.dashboard.widgets import bind_widget, bind_widget_to_display_setting, required_select
from fairaudit.engine.workspace import Workspace
from fairaudit.propose.roles import ColumnRole, assign_column_role, column_roles
from fairaudit.report.blocks import Heading, Text
from fairaudit.tables.meaning.column import Column

_COLUMNS_PER_PAGE, _MOST_VALUES, _MOST_LETTERS = 24, 3, 30


def _column_name_with_example_values(column: Column) -> TranslatableText:
    values = quoted_list(value[:_MOST_LETTERS] for value in column.commonest_values(_MOST_VALUES))
    if column.distinct_count > _MOST_VALUES:
        return say("{column}, such as {values}", column=ColumnHeading(column.name), values=values)
    return say("{name}: {what}", name=ColumnHeading(column.name), what=values or say("empty"))


def _store_role(workspace: Workspace, name: str, role: ColumnRole) -> None:
    assign_column_role(workspace.draft, name, role, workspace.draft["sensitive"])


def column_roles_form(workspace: Workspace) -> None:
    """Draw a role selector for each column. The columns of a wide table are shown a page at a time."""
    found, start = column_roles(workspace.draft), 0
    # A count that was worked out in reshaping the table has values that the file does not.
    if workspace.draft.options_implied_by_reshaping:
        found = {name: role for name, role in found.items() if role != ColumnRole.OTHER}
    show_blocks(Heading(say("What each column is")))
    if len(found) > _COLUMNS_PER_PAGE:
        parts = {
            first: f"{first + 1} to {min(first + _COLUMNS_PER_PAGE, len(found))}"
            for first in range(0, len(found), _COLUMNS_PER_PAGE)
        }
        start = required_select(
            "Columns shown",
            bind_widget_to_display_setting(workspace, "first role", 0),
            list(parts),
            format_func=parts.get,
        )
    for place, name in enumerate(list(found)[start : start + _COLUMNS_PER_PAGE]):
        if place % 2 == 0:
            halves = st.columns(2)
        is_fixed = found[name] == ColumnRole.OTHER
        with (
            halves[place % 2],
            show_block_with_column_beside(
                Text(_column_name_with_example_values(workspace.draft.columns[name]), small=True), (6, 5)
            ),
        ):
            shown = bind_widget(workspace, f"role/{name}", found[name], partial(_store_role, workspace, name))
            offered = [role for role in ColumnRole if (role == ColumnRole.OTHER) == is_fixed]
            required_select("Its role", shown, offered, label_visibility="collapsed", disabled=is_fixed)
