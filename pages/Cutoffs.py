import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard import download_contents
from fairaudit.dashboard.page_frame import page_context, require_analysis
from fairaudit.dashboard.show import show_blocks
from fairaudit.dashboard.stage_period_score_forms import score_controls
from fairaudit.dashboard.widgets import download_button
from fairaudit.report.blocks import Text, footnote
from fairaudit.report.contents import section_blocks
from fairaudit.spec.output_options import Section

with page_context("Cut-offs") as workspace:
    analysis = require_analysis(workspace)
    found = st.container()
    score_controls(workspace, analysis)
    if not (blocks := section_blocks(workspace.analysis_of_selected_comparison(), Section.CUTOFFS)):
        show_blocks(Text(say("Choose the column that holds a test's or a model's score.")))
    else:
        with found:
            show_blocks(*blocks[:2])
        show_blocks(*blocks[2:])
        if analysis.study.question.truth is None and analysis.study.question.better is None:
            show_blocks(
                footnote(
                    say("For accuracy, AUC and calibration, name a true outcome under “More” on the Question page.")
                )
            )
        download_button(workspace, "Every cut-off", "cutoffs.csv", download_contents.cutoffs_csv)
    show_blocks(*section_blocks(workspace.analysis_of_selected_comparison(), Section.ALTERNATIVES))
