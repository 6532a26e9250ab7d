import streamlit as st

from fairaudit.dashboard.account_form import value_interpretation_form
from fairaudit.dashboard.ahead import precompute_findings
from fairaudit.dashboard.checks import automatic_corrections_form, data_questions_form, unanswered_data_questions
from fairaudit.dashboard.mend_form import data_corrections_form
from fairaudit.dashboard.question_form import load_saved_question, question_form
from fairaudit.dashboard.roles_form import roles_form
from fairaudit.dashboard.shell import page, require_table, showing_input_errors, switch_to_page
from fairaudit.dashboard.show import button_beside, show
from fairaudit.report.blocks import Text
from fairaudit.report.parts.record import row_accounting_table
from fairaudit.report.text.claims import audit_scope_text
from fairaudit.report.text.notes import note_message
from fairaudit.spec.shape import TableShape

with page("Question") as workspace:
    require_table(workspace)
    asked, choices, understood, listed, folded = (st.container() for _ in range(5))
    study = None
    with asked:
        load_saved_question(workspace, folded)
    with choices, showing_input_errors(workspace):
        study = question_form(workspace, folded)
    with listed:
        if workspace.draft["shape"] != TableShape.CHOSEN:
            roles_form(workspace)
    with folded:
        data_corrections_form(workspace)
    if study is not None:  # after st.stop(), a widget that comes back would be drawn empty
        has_named_classes = workspace.draft.has_named_classes
        with understood:
            value_interpretation_form(workspace, study)
            automatic_corrections_form(workspace)
            data_questions_form(workspace, study, unanswered_data_questions(workspace))
        with folded.expander("Who is left out, and what was assumed"):
            show(
                row_accounting_table(study, not has_named_classes),
                *(Text(note_message(note), small=True) for note in study.notes),
            )
        scope = Text(audit_scope_text(study, has_named_classes))
        with asked:
            if button_beside(scope, "Run this audit", type="primary"):
                workspace.set_focus(None)
                workspace.confirm_question()
                switch_to_page("Overview")
        precompute_findings(workspace)
