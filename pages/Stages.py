import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard.page_frame import page_context, page_link, require_analysis
from fairaudit.dashboard.show import show_blocks
from fairaudit.dashboard.stage_period_score_forms import (
    show_inconsistent_records,
    stage_buttons,
    stage_context_questions_form,
)
from fairaudit.report.blocks import Text
from fairaudit.report.contents import section_blocks
from fairaudit.spec.output_options import Section

with page_context("Stages") as workspace:
    analysis = require_analysis(workspace)
    if (funnel := analysis.funnel()) is not None:
        verdict, *rest = section_blocks(analysis, Section.STAGES)
        show_blocks(verdict)
        stage_buttons(workspace, funnel, only_at_fault=True)
        stage_context_questions_form(workspace, analysis, funnel)
        show_blocks(*rest)
        show_inconsistent_records(workspace, analysis, funnel)
        with st.expander("Audit any stage in full"):
            stage_buttons(workspace, funnel, only_at_fault=False)
    elif not analysis.study.question.stages:
        show_blocks(
            Text(
                say("This question has no stages. If the decision had some, say so under “More” on the Question page.")
            )
        )
        page_link("Question", "Go to Question")
