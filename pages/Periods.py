import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard.page_frame import page_context, require_analysis
from fairaudit.dashboard.show import show_blocks
from fairaudit.dashboard.stage_period_score_forms import period_controls
from fairaudit.report.blocks import Text
from fairaudit.report.contents import section_blocks
from fairaudit.spec.output_options import Section

with page_context("Periods") as workspace:
    analysis = require_analysis(workspace)
    found = st.container()
    period_controls(workspace, analysis)
    if not (blocks := section_blocks(analysis, Section.PERIODS)):
        show_blocks(Text(say("Choose the column that tells when each decision was made.")))
    else:
        with found:
            show_blocks(*blocks[:2])
        show_blocks(*blocks[2:])
