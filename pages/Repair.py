import streamlit as st

from fairaudit.dashboard.repair_form import choose_plan, exports, open_questions
from fairaudit.dashboard.shell import link, need_question, page
from fairaudit.dashboard.show import show
from fairaudit.report.blocks import labelled
from fairaudit.report.parts.repair import detail_blocks, opening_blocks

with page("Repair") as workspace:
    analysis = need_question(workspace, of_all=True)
    opening = st.container()
    with st.expander("Choose another repair"):
        choose_plan(workspace, analysis)
    with opening:
        show(*labelled(analysis.audited, opening_blocks(analysis, analysis.review())))
        open_questions(workspace, analysis)
        exports(workspace, analysis, analysis.repair())
    show(*labelled(analysis.audited, detail_blocks(analysis, analysis.review())))
    link("Report", "Next: the report")
