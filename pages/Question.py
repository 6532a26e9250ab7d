import streamlit as st

from fairaudit.dashboard.background_work import precompute_findings
from fairaudit.dashboard.corrections_form import data_corrections_form
from fairaudit.dashboard.data_question_forms import (
    automatic_corrections_form,
    data_questions_form,
    unanswered_data_concerns_of_draft,
)
from fairaudit.dashboard.interpretation_form import value_interpretation_form
from fairaudit.dashboard.page_frame import page_context, require_table, showing_input_errors, switch_to_page
from fairaudit.dashboard.question_form import load_saved_question, question_form
from fairaudit.dashboard.roles_form import column_roles_form
from fairaudit.dashboard.show import show_block_with_button, show_blocks
from fairaudit.report.blocks import Text
from fairaudit.report.parts.audit_record import included_and_excluded_rows_table
from fairaudit.report.text.claims import audit_scope_text
from fairaudit.report.text.notes import note_message
from fairaudit.spec.shape import TableShape

with page_context("Question") as workspace:
    require_table(workspace)
    asked, choices, understood, listed, folded = (st.container() for _ in range(5))
    study = None
    with asked:
        load_saved_question(workspace, folded)
    with choices, showing_input_errors(workspace):
        study = question_form(workspace, folded)
    with listed:
        if workspace.draft["shape"] != TableShape.CHOSEN:
            column_roles_form(workspace)
    with folded:
        data_corrections_form(workspace)
    if study is not None:  # after st.stop(), a widget that comes back would be drawn empty
        has_named_classes = workspace.draft.has_named_classes
        with understood:
            value_interpretation_form(workspace, study)
            automatic_corrections_form(workspace)
            data_questions_form(workspace, study, unanswered_data_concerns_of_draft(workspace))
        with folded.expander("Who is left out, and what was assumed"):
            show_blocks(
                included_and_excluded_rows_table(study, not has_named_classes),
                *(Text(note_message(note), small=True) for note in study.notes),
            )
        scope = Text(audit_scope_text(study, has_named_classes))
        with asked:
            if show_block_with_button(scope, "Run this audit", type="primary"):
                workspace.select_comparison(None)
                workspace.confirm_question()
                switch_to_page("Overview")
        precompute_findings(workspace)
