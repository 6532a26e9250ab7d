import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard.followup_forms import period_controls
from fairaudit.dashboard.shell import page, require_analysis
from fairaudit.dashboard.show import show
from fairaudit.report.blocks import Text
from fairaudit.report.contents import section_blocks
from fairaudit.spec.handover import Section

with page("Periods") as workspace:
    analysis = require_analysis(workspace)
    found = st.container()
    period_controls(workspace, analysis)
    if not (blocks := section_blocks(analysis, Section.PERIODS)):
        show(Text(say("Choose the column that tells when each decision was made.")))
    else:
        with found:
            show(*blocks[:2])
        show(*blocks[2:])
