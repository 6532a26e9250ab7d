import streamlit as st

from fairaudit.dashboard.repair_form import ask_about_unanswered_context, repair_downloads, repair_plan_form
from fairaudit.dashboard.shell import page, page_link, require_analysis
from fairaudit.dashboard.show import show
from fairaudit.report.blocks import with_user_labels
from fairaudit.report.parts.repair import repair_detail_blocks, repair_opening_blocks

with page("Repair") as workspace:
    analysis = require_analysis(workspace, covers_all_findings=True)
    opening = st.container()
    with st.expander("Choose another repair"):
        repair_plan_form(workspace, analysis)
    with opening:
        show(*with_user_labels(analysis.audited_study, repair_opening_blocks(analysis, analysis.review_repair())))
        ask_about_unanswered_context(workspace, analysis)
        repair_downloads(workspace, analysis, analysis.repair())
    show(*with_user_labels(analysis.audited_study, repair_detail_blocks(analysis, analysis.review_repair())))
    page_link("Report", "Next: the report")
