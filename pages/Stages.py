import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard.followup_forms import show_inconsistent_records, stage_buttons, stage_concerns_form
from fairaudit.dashboard.shell import page, page_link, require_analysis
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
        stage_concerns_form(workspace, analysis, funnel)
        show(*rest)
        show_inconsistent_records(workspace, analysis, funnel)
        with st.expander("Audit any stage in full"):
            stage_buttons(workspace, funnel, only_at_fault=False)
    elif not analysis.study.question.stages:
        show(
            Text(
                say("This question has no stages. If the decision had some, say so under “More” on the Question page.")
            )
        )
        page_link("Question", "Go to Question")
