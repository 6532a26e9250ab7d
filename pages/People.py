import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard import download_contents
from fairaudit.dashboard.background_work import precompute_in_background
from fairaudit.dashboard.page_frame import link_to_next_page, page_context, require_analysis
from fairaudit.dashboard.people_list import people_list
from fairaudit.dashboard.show import show_blocks
from fairaudit.dashboard.story import show_scene
from fairaudit.dashboard.widgets import bind_widget_to_display_setting, checkbox, download_button, option_widget
from fairaudit.engine.analysis import Analysis
from fairaudit.report.blocks import CollapsibleSection, with_user_labels
from fairaudit.report.parts.amounts import actual_against_expected_blocks
from fairaudit.report.parts.people import SCORES_METHOD, individual_scores_callouts, score_details, score_meanings
from fairaudit.report.story.people import one_person_scene, score_histograms_scene

with page_context("People") as workspace:
    analysis = require_analysis(workspace)
    show_scene(analysis, one_person_scene(analysis))
    histograms = st.container()
    show_blocks(*with_user_labels(analysis.study, individual_scores_callouts(analysis)))
    people_list(workspace, analysis)
    details = [
        *score_meanings(analysis.study),
        *score_details(analysis),
        *actual_against_expected_blocks(analysis.study, analysis.nuisance_models),
        *SCORES_METHOD.blocks,
    ]
    show_blocks(
        *with_user_labels(
            analysis.study, [CollapsibleSection(say("How people are scored, and the scores in figures"), details)]
        )
    )
    with st.expander("Advanced settings"):
        log_scale = checkbox(
            "Magnify the histograms' tails (log scale)", bind_widget_to_display_setting(workspace, "log scale")
        )
        left, right = st.columns(2)
        with left:
            option_widget(workspace, "Neighbours for δ", "neighbours")
        with right:
            hint = "The paper averages over 100. Leave this empty for the exact average over all orders."
            option_widget(workspace, "Random orders of matching (M)", "orders", placeholder="All orders", help=hint)
    with histograms:
        show_scene(analysis, score_histograms_scene(analysis, log_scale))
    download_button(workspace, "Everyone's scores", "scores.csv", download_contents.scores_csv)
    link_to_next_page(analysis, "Repair", "Next: repair the table")
    precompute_in_background(workspace, analysis, Analysis.review_repair)
