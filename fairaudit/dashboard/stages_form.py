"""The Question page's part for a process: its stages in order, and what was known at each."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard.show import show_blocks
from fairaudit.dashboard.widgets import (
    MAX_LISTED_OPTIONS,
    bind_widget,
    bind_widget_to_option,
    checkbox,
    multiselect,
    optional_select,
    radio,
)
from fairaudit.engine.workspace import Workspace
from fairaudit.propose.draft import DraftOptions
from fairaudit.propose.suggest_stages import column_values_as_ordered_stages
from fairaudit.report.blocks import Text, footnote
from fairaudit.study.population import AuditedRows

_LAYOUTS = {False: "The values of one column", True: "A column each: yes or no, or a date"}
_BY_COLUMNS = "stages by columns"


def _toggle_stages(workspace: Workspace, wanted: bool) -> None:
    """Turn the stages on or off. Turning them on again restores the stages that were set before."""
    draft, view = workspace.draft, workspace.view
    view["staged"] = wanted
    if not wanted:
        view["stages/" + draft["outcome"]] = draft["stages"]
    draft.choose("stages", view.get("stages/" + draft["outcome"]) or _guessed_stages(draft) if wanted else ())


def _guessed_stages(draft: DraftOptions) -> object:
    return (
        column_values_as_ordered_stages(draft.columns, draft["stage_column"] or draft["outcome"], must_find=True) or ()
    )


def stages_checkbox(workspace: Workspace) -> bool:
    """Draw the checkbox for whether the decision was made in stages, and return whether it is ticked."""
    staged = bool(workspace.draft["stages"] or workspace.view.get("staged"))
    return checkbox(
        "It was decided in stages", bind_widget(workspace, "staged", staged, partial(_toggle_stages, workspace))
    )


def _set_stage_layout(workspace: Workspace, by_columns: bool) -> None:
    workspace.view |= {_BY_COLUMNS: by_columns, "staged": True}
    workspace.draft.apply_options({"stage_column": None, "stages": ()})


def _set_stage_column(workspace: Workspace, name: str | None) -> None:
    workspace.view["staged"], draft = True, workspace.draft
    draft.choose("stage_column", None if name == draft["outcome"] else name)
    draft.choose("stages", _guessed_stages(draft))


def _set_stage_order(workspace: Workspace, names: Sequence[str]) -> None:
    workspace.view["staged"], draft = True, workspace.draft
    draft.choose("stages", {name: (draft["stages"] or {}).get(name, ()) for name in names})


def _set_passing_values(draft: DraftOptions, name: str, values: Sequence[str]) -> None:
    draft.choose("stages", draft["stages"] | {name: values})


def stages_form(workspace: Workspace) -> None:
    """Draw the controls for the stages, their order, and how the table records them."""
    draft, stages = workspace.draft, workspace.draft["stages"] or {}
    by_columns = draft.stages_are_columns if stages else bool(workspace.view.get(_BY_COLUMNS))
    workspace.view[_BY_COLUMNS] = by_columns
    holder = draft.columns[draft["stage_column"] or draft["outcome"]]
    hint = "Check the order. To change it, take stages out and add them again."
    offered = draft.columns.names if by_columns else holder.commonest_values(MAX_LISTED_OPTIONS)
    place = bind_widget(workspace, "stages", list(stages), partial(_set_stage_order, workspace))
    multiselect("Stages, in order", place, offered, help=hint)
    with st.expander("How the table records the stages", expanded=not stages):
        left, right = st.columns(2)
        with left:
            place = bind_widget(workspace, "stage layout", by_columns, partial(_set_stage_layout, workspace))
            radio("The stages are", place, list(_LAYOUTS), format_func=_LAYOUTS.get)
        if not by_columns:
            with right:
                place = bind_widget(workspace, "stage_column", holder.name, partial(_set_stage_column, workspace))
                optional_select("Column of stages", place, draft.columns.names)
                rows = {None: "Worked out from the table", True: "A candidate and a stage", False: "A candidate"}
                place = bind_widget_to_option(workspace, "row_per_stage")
                optional_select("Each row is", place, [True, False], format_func=rows.get, placeholder=rows[None])
        for name, values in stages.items():
            if not by_columns or (name != draft["outcome"] and name in draft.columns.names):
                column = draft.columns[name] if by_columns else holder
                show_blocks(
                    footnote(
                        say("Values that mean passing “{name}”:", name=name)
                        if by_columns
                        else say("Values that mean getting as far as “{name}”:", name=name)
                    )
                )
                place = bind_widget(workspace, f"stage/{name}", values, partial(_set_passing_values, draft, name))
                empty = "A date, or a plain yes" if by_columns else "Its own name"
                multiselect(
                    "Values", place, column.commonest_values(50), placeholder=empty, label_visibility="collapsed"
                )


def _store_variables_first_known_at_stage(draft: DraftOptions, stage: str, names: Sequence[str]) -> None:
    others = {name: since for name, since in draft["known_from"].items() if since != stage}
    draft.choose("known_from", others | dict.fromkeys(names, stage))


def variables_known_later_form(workspace: Workspace, population: AuditedRows) -> None:
    """Draw the controls for which context variables became known only at a later stage."""
    draft, progress = workspace.draft, population.stage_progress
    assert progress is not None
    with st.expander("What became known only at a later stage", expanded=bool(draft["known_from"])):
        show_blocks(
            footnote(say("Such as an interview's rating. It is context only for the decisions that came after it."))
        )
        offered = [name for name in population.candidate_context_columns if name not in progress.stage_columns]
        for stage in progress.stage_names[1:-1]:
            show_blocks(Text(say("Known of those who reached “{stage}”:", stage=stage), small=True))
            chosen = [name for name, since in draft["known_from"].items() if since == stage]
            place = bind_widget(
                workspace, f"known/{stage}", chosen, partial(_store_variables_first_known_at_stage, draft, stage)
            )
            multiselect(
                "Known from this stage", place, offered, placeholder="Nothing new", label_visibility="collapsed"
            )
