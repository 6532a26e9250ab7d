import streamlit as st

from fairaudit.dashboard.followup_forms import odd_records, stage_buttons, stage_concerns
from fairaudit.dashboard.shell import link, need_question, page
from fairaudit.dashboard.show import show
from fairaudit.report.blocks import Text
from fairaudit.report.parts.funnel import funnel_blocks

with page("Stages") as workspace:
    analysis = need_question(workspace)
    if (funnel := analysis.funnel()) is not None:
        verdict, *rest = funnel_blocks(analysis.study, funnel)
        show(verdict)
        stage_buttons(workspace, funnel, only_at_fault=True)
        stage_concerns(workspace, analysis, funnel)
        show(*rest)
        odd_records(workspace, analysis, funnel)
        with st.expander("Audit any stage in full"):
            stage_buttons(workspace, funnel, only_at_fault=False)
    elif not analysis.study.question.stages:
        show(Text("This question has no stages. If the decision had some, say so under “More” on the Question page."))
        link("Question", "Go to Question")
