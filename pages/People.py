import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard import files
from fairaudit.dashboard.ahead import prepare_ahead
from fairaudit.dashboard.people_list import people_list
from fairaudit.dashboard.shell import link_onwards, need_question, page
from fairaudit.dashboard.show import show
from fairaudit.dashboard.story import show_scene
from fairaudit.dashboard.widgets import control, download, tick, view
from fairaudit.engine.analysis import Analysis
from fairaudit.report.blocks import Fold, labelled
from fairaudit.report.parts.amounts import expectation_blocks
from fairaudit.report.parts.people import SCORES_METHOD, people_verdict, score_details, score_meanings
from fairaudit.report.story.people import every_person, one_person

with page("People") as workspace:
    analysis = need_question(workspace)
    show_scene(analysis, one_person(analysis, in_a_group=False))
    histograms = st.container()
    show(*labelled(analysis.study, people_verdict(analysis)))
    people_list(workspace, analysis)
    details = [
        *score_meanings(analysis.study),
        *score_details(analysis),
        *expectation_blocks(analysis.study, analysis.baseline),
        *SCORES_METHOD.blocks,
    ]
    show(*labelled(analysis.study, [Fold(say("How people are scored, and the scores in figures"), details)]))
    with st.expander("Advanced settings"):
        log_scale = tick("Magnify the histograms' tails (log scale)", view(workspace, "log scale"))
        left, right = st.columns(2)
        with left:
            control(workspace, "Neighbours for δ", "neighbours")
        with right:
            hint = "The paper averages over 100. Leave this empty for the exact average over all orders."
            control(workspace, "Random orders of matching (M)", "orders", placeholder="All orders", help=hint)
    with histograms:
        show_scene(analysis, every_person(analysis, log_scale))
    download(workspace, "Everyone's scores", "scores.csv", files.scores)
    link_onwards(analysis, "Repair", "Next: repair the table")
    prepare_ahead(workspace, analysis, Analysis.review)
