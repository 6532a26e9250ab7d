"""The editor that renames, blanks or leaves out a column's values, and the list of the corrections made so far."""

from typing import Any

import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard.show import show_block_with_button, show_blocks
from fairaudit.dashboard.widgets import (
    MAX_LISTED_OPTIONS,
    bind_widget_to_display_setting,
    multiselect,
    optional_select,
    text_input,
)
from fairaudit.engine.workspace import Workspace
from fairaudit.report.blocks import Text
from fairaudit.report.text.corrections import data_correction_steps
from fairaudit.spec.question import STEPS, merge_option_values
from fairaudit.spec.reading import ColumnKind
from fairaudit.tables.meaning.column import BLANK, Column


def _add_data_correction(workspace: Workspace, option: str, column: str, part: Any) -> None:
    workspace.apply_options({option: merge_option_values(workspace.draft[option], {column: part})})
    for name in ("values to mend", "new name"):
        workspace.view.pop(f"{name}/{column}", None)
    st.rerun()


def _value_editor(workspace: Workspace, column: Column) -> None:
    name = column.name
    offered = column.commonest_values(MAX_LISTED_OPTIONS) + ([BLANK] if (column.codes < 0).any() else [])
    left, right = st.columns(2)
    with left:
        chosen = multiselect(
            "Values to mend", bind_widget_to_display_setting(workspace, f"values to mend/{name}", ()), offered
        )
    with right:
        new = text_input(
            "Their new name",
            bind_widget_to_display_setting(workspace, f"new name/{name}"),
            placeholder="To merge them, a name in use",
        )
    # A value that is itself a new name stands for all that were given it.
    written = [*chosen, *(old for old, now in workspace.draft["recode"].get(name, {}).items() if now in chosen)]
    rename, unknown, leave = st.columns(3)
    if rename.button("Merge or rename", disabled=not (chosen and new), width="stretch"):
        _add_data_correction(workspace, "recode", name, dict.fromkeys(written, new))
    if unknown.button("Mark as not known", disabled=not chosen, width="stretch"):
        _add_data_correction(workspace, "missing", name, written)
    if leave.button("Leave these rows out", disabled=not chosen, width="stretch"):
        _add_data_correction(workspace, "leave_out_rows", name, written)


def _age_controls(workspace: Workspace, name: str) -> None:
    dated = workspace.draft.columns.other_date_columns(name)
    left, middle, right = st.columns(3, vertical_alignment="bottom")
    with left:
        when = optional_select(
            "Ages at the date in",
            bind_widget_to_display_setting(workspace, "ages at"),
            dated,
            placeholder="A column of dates",
        )
    with middle:
        when = (
            text_input("Or on this day", bind_widget_to_display_setting(workspace, "ages on"), placeholder="2024-12-31")
            or when
        )
    if right.button("Read as ages", disabled=not when, width="stretch"):
        _add_data_correction(workspace, "age_at", name, when)


def _combine_ethnicity_with_race_controls(workspace: Workspace, name: str) -> None:
    others = [other for other in workspace.draft.columns.names if other != name]
    left, right = st.columns([2, 1], vertical_alignment="bottom")
    with left:
        hint = "US reports count Hispanic people of any race first, and then those of two or more races."
        ethnicity = optional_select(
            "For a race: the column of Hispanic ethnicity",
            bind_widget_to_display_setting(workspace, "ethnicity"),
            others,
            help=hint,
        )
    if right.button("Apply the US rule", disabled=not ethnicity, width="stretch"):
        _add_data_correction(workspace, "hispanic_first", name, ethnicity)


def data_corrections_form(workspace: Workspace) -> None:
    """Draw the editor that corrects a column's values, and an undo button for each correction made."""
    draft = workspace.draft
    with st.expander("Mend values"):
        show_blocks(
            Text(say("A mend changes how the table is read. Its cells stay as they are, in downloads too."), small=True)
        )
        if (
            name := optional_select(
                "Column to mend", bind_widget_to_display_setting(workspace, "column to mend"), draft.columns.names
            )
        ) is not None:
            column = draft.columns[name]
            are_years = len(column.numbers) and 1850 < column.numbers[len(column.numbers) // 2] < 2100
            if column.kind == ColumnKind.DATE or are_years:
                _age_controls(workspace, name)
            _value_editor(workspace, column)
            if name in draft["sensitive"] and not column.is_ordered:
                _combine_ethnicity_with_race_controls(workspace, name)
        for step in data_correction_steps({option: draft[option] for option in STEPS}):
            if show_block_with_button(Text(step.sentence), "Undo", key=f"undo {step.option} {step.column}"):
                if step.column is None:
                    draft.choose(step.option, None)
                else:
                    draft.choose_for_column(step.option, step.column, None)
                st.rerun()
