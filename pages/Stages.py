import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard.followup_forms import odd_records, stage_buttons, stage_concerns
from fairaudit.dashboard.shell import link, page, require_analysis
from fairaudit.dashboard.show import show
from fairaudit.report.blocks import Text
from fairaudit.report.contents import section_blocks
from fairaudit.spec.handover import Section

with page("Stages") as workspace:
    analysis = require_analysis(workspace)
    if (funnel := analysis.funnel()) is not None:
        verdict, *rest = section_blocks(analysis, Section.STAGES)
        show(verdict)
        stage_buttons(workspace, funnel, only_at_fault=True)
        stage_concerns(workspace, analysis, funnel)
        show(*rest)
        odd_records(workspace, analysis, funnel)
        with st.expander("Audit any stage in full"):
            stage_buttons(workspace, funnel, only_at_fault=False)
    elif not analysis.study.question.stages:
        show(
            Text(
                say("This question has no stages. If the decision had some, say so under “More” on the Question page.")
            )
        )
        link("Question", "Go to Question")
