import streamlit as st

from fairaudit.dashboard.page_frame import page_context, page_link, require_analysis
from fairaudit.dashboard.repair_form import ask_about_unreviewed_context_variables, repair_downloads, repair_plan_form
from fairaudit.dashboard.show import show_blocks
from fairaudit.report.blocks import with_user_labels
from fairaudit.report.parts.repair import repair_detail_blocks, repair_opening_blocks

with page_context("Repair") as workspace:
    analysis = require_analysis(workspace, covers_all_findings=True)
    opening = st.container()
    with st.expander("Choose another repair"):
        repair_plan_form(workspace, analysis)
    with opening:
        show_blocks(
            *with_user_labels(analysis.study_of_whole_audit, repair_opening_blocks(analysis, analysis.review_repair()))
        )
        ask_about_unreviewed_context_variables(workspace, analysis)
        repair_downloads(workspace, analysis, analysis.repair())
    show_blocks(
        *with_user_labels(analysis.study_of_whole_audit, repair_detail_blocks(analysis, analysis.review_repair()))
    )
    page_link("Report", "Next: the report")
