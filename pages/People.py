import streamlit as st

from fairaudit.dashboard import files
from fairaudit.dashboard.ahead import prepare_ahead
from fairaudit.dashboard.people_list import people_list
from fairaudit.dashboard.shell import link_onwards, need_question, page
from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import control, download, tick, view
from fairaudit.engine.analysis import Analysis
from fairaudit.report.blocks import labelled
from fairaudit.report.contents import section_blocks
from fairaudit.report.parts.amounts import expectation_blocks
from fairaudit.report.parts.people import PEOPLE, SCORES_METHOD, people_blocks
from fairaudit.spec.handover import Section

with page("People") as workspace:
    analysis = need_question(workspace)
    found = st.container()
    with st.expander("Advanced settings"):
        log_scale = tick("Magnify the histograms' tails (log scale)", view(workspace, "log scale"))
        left, right = st.columns(2)
        with left:
            control(workspace, "Neighbours for δ", "neighbours")
        with right:
            hint = "The paper averages over 100. Leave this empty for the exact average over all orders."
            control(workspace, "Random orders of matching (M)", "orders", placeholder="All orders", help=hint)
    with found:
        show(*labelled(analysis.study, people_blocks(analysis, analysis.people(), log_scale)))
    show(*section_blocks(analysis, Section.PEOPLE, but=PEOPLE))
    show(*expectation_blocks(analysis.study, analysis.baseline))
    people_list(workspace, analysis)
    download(workspace, "Everyone's scores", "scores.csv", files.scores)
    show(SCORES_METHOD)
    link_onwards(analysis, "Repair", "Next: repair the table")
    prepare_ahead(workspace, analysis, Analysis.review)
