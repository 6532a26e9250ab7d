import streamlit as st

from fairaudit.dashboard.repair_form import choose_plan, open_questions, repair_downloads
from fairaudit.dashboard.shell import link, page, require_analysis
from fairaudit.dashboard.show import show
from fairaudit.report.blocks import with_user_labels
from fairaudit.report.parts.repair import repair_detail_blocks, repair_opening_blocks

with page("Repair") as workspace:
    analysis = require_analysis(workspace, covers_all_findings=True)
    opening = st.container()
    with st.expander("Choose another repair"):
        choose_plan(workspace, analysis)
    with opening:
        show(*with_user_labels(analysis.audited, repair_opening_blocks(analysis, analysis.review())))
        open_questions(workspace, analysis)
        repair_downloads(workspace, analysis, analysis.repair())
    show(*with_user_labels(analysis.audited, repair_detail_blocks(analysis, analysis.review())))
    link("Report", "Next: the report")
