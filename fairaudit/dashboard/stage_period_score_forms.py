"""The controls of the pages on stages, periods and cut-offs."""

from functools import partial
from typing import Any

import streamlit as st

from fairaudit.core.limits import MAX_PERIODS
from fairaudit.core.messages import capitalised, say
from fairaudit.dashboard import download_contents
from fairaudit.dashboard.context_form import fair_reason_radio_buttons
from fairaudit.dashboard.page_frame import switch_to_page
from fairaudit.dashboard.show import data_grid, show_block_with_button, show_blocks, table_rows_for_display
from fairaudit.dashboard.widgets import (
    bind_widget,
    bind_widget_to_column_option,
    bind_widget_to_option,
    download_button,
    multiselect,
    option_widget,
    optional_select,
    text_input,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.workspace import Workspace
from fairaudit.methods.process.funnel import Funnel
from fairaudit.methods.process.score_column import possible_score_columns
from fairaudit.propose.draft import DraftOptions
from fairaudit.report.blocks import Heading, Text
from fairaudit.report.parts.context import sentences_explaining_concern
from fairaudit.report.parts.funnel import transition_name
from fairaudit.report.text.claims import as_sentence
from fairaudit.report.text.notes import note_message
from fairaudit.spec.question import BetterDirection
from fairaudit.spec.reading import ColumnKind

_MAX_ROWS_SHOWN = 1_000  # rows


def stage_buttons(workspace: Workspace, funnel: Funnel, only_at_fault: bool) -> None:
    """Draw a button for each step from one stage to the next, which opens that step as an audit of its own."""
    for passage in funnel.at_fault if only_at_fault else funnel:
        what = say("its groups, people and repair") if passage.question else say("nothing to audit")
        look: dict[str, Any] = {"key": f"stage {only_at_fault} {passage.name}", "disabled": passage.question is None}
        look["type"] = "primary" if passage.at_fault else "secondary"
        if show_block_with_button(
            Text(as_sentence(say("{name}: {what}", name=transition_name(passage), what=what))),
            "Audit this stage",
            (3, 1),
            **look,
        ):
            workspace.select_comparison(
                workspace.analysis_of_selected_comparison().analysis_of_stage(passage.end).selected_comparison_result()
            )
            switch_to_page("Overview")


def stage_context_questions_form(workspace: Workspace, analysis: Analysis, funnel: Funnel) -> None:
    """Ask about the context variables on which a stage's verdict rests, and show those already answered."""
    question = analysis.request.question
    answered = {*question.accepted, *question.doubtful}
    concerns = {
        str(concern.column): (passage, concern)
        for passage in reversed(funnel)
        for concern in passage.concerns
        if concern.column in answered or passage.rests_on_doubts
    }
    if concerns:
        show_blocks(Heading(say("Are these fair reasons?")))
    for name, (passage, concern) in concerns.items():
        message = say("{name}: {what}", name=transition_name(passage), what=sentences_explaining_concern(concern))
        fair_reason_radio_buttons(workspace, name, message, question.answer_for_variable(name), may_leave_out=False)


def show_inconsistent_records(workspace: Workspace, analysis: Analysis, funnel: Funnel) -> None:
    """Show the rows whose stages are recorded inconsistently, with a download for each kind of oddity."""
    if funnel.oddities:
        with st.expander("See the odd records"):
            for place, oddity in enumerate(funnel.oddities):
                show_blocks(Text(capitalised(say("{what}:", what=note_message(oddity.what)))))
                data_grid(table_rows_for_display(analysis.table_columns, oddity.positions[:_MAX_ROWS_SHOWN]))
                content = partial(download_contents.rows_csv, oddity.positions)
                download_button(workspace, "These rows", "odd-records.csv", content, key=f"odd {place}")


def period_controls(workspace: Workspace, analysis: Analysis) -> None:
    """Draw the controls for the column of periods, and for the periods' length or order."""
    left, right, _ = st.columns(3)
    with left:
        place = bind_widget_to_option(workspace, "period").with_displayed_value(
            workspace.analysis_of_selected_comparison().resolved_period_and_cutoff_options().period
        )
        name = optional_select(
            "Periods from", place, analysis.table_columns.names, placeholder="A column of dates or periods"
        )
    if name and analysis.table_columns[name].kind == ColumnKind.DATE:
        with right:
            option_widget(workspace, "By", "period_unit", format_func=str.capitalize, placeholder="Automatic")
    elif name:
        with right:
            offered = analysis.table_columns[name].commonest_values(MAX_PERIODS)
            multiselect(
                "Earliest first",
                bind_widget_to_option(workspace, "period_order"),
                offered,
                placeholder="In the order shown",
            )


def _set_score_column(draft: DraftOptions, scores: tuple[str, ...], place: int, name: str | None) -> None:
    chosen = [*scores[:place], name, *scores[place + 1 :]]
    draft.choose("score_columns", [one for one in chosen if one])
    if place == 0:
        draft.choose("pass_mark", None)


def score_controls(workspace: Workspace, analysis: Analysis) -> None:
    """Draw the controls for up to two score columns, which way each is better, and the current cut-off."""
    draft, columns = workspace.draft, analysis.table_columns
    if (
        not workspace.analysis_of_selected_comparison().resolved_period_and_cutoff_options().score_columns
        and not draft.stored_choice("score_columns")
    ):
        draft.choose("score_columns", possible_score_columns(analysis.study)[:1])  # to come here is to ask for one
    scores = workspace.analysis_of_selected_comparison().resolved_period_and_cutoff_options().score_columns
    numeric = [name for name in columns.names if columns[name].kind == ColumnKind.NUMBER]
    for place, (part, label) in enumerate(zip(parts := st.columns(3), ("Score", "A second score"), strict=False)):
        with part:
            store = partial(_set_score_column, draft, scores, place)
            chosen = bind_widget(workspace, f"score/{place}", next(iter(scores[place:]), None), store)
            if name := optional_select(
                label, chosen, [n for n in numeric if n not in scores[:place]], placeholder="None"
            ):
                side = bind_widget_to_column_option(workspace, "score_better", name, draft["score_better"].get(name))
                optional_select(
                    "Better for the person",
                    side,
                    list(BetterDirection),
                    format_func=str.capitalize,
                    placeholder="Automatic",
                )
    with parts[2]:
        typed = bind_widget_to_option(workspace, "pass_mark").with_displayed_value(
            draft["pass_mark"], lambda mark: mark.strip() or None
        )
        text_input("Today's cut-off", typed, placeholder="Worked out from the table")
