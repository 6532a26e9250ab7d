import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard import files
from fairaudit.dashboard.followup_forms import score_controls
from fairaudit.dashboard.shell import page, require_analysis
from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import download_button
from fairaudit.report.blocks import Text, footnote
from fairaudit.report.contents import section_blocks
from fairaudit.spec.handover import Section

with page("Cut-offs") as workspace:
    analysis = require_analysis(workspace)
    found = st.container()
    score_controls(workspace, analysis)
    if not (blocks := section_blocks(workspace.focused_analysis(), Section.CUTOFFS)):
        show(Text(say("Choose the column that holds a test's or a model's score.")))
    else:
        with found:
            show(*blocks[:2])
        show(*blocks[2:])
        if analysis.study.question.truth is None and analysis.study.question.better is None:
            show(
                footnote(
                    say("For accuracy, AUC and calibration, name a true outcome under “More” on the Question page.")
                )
            )
        download_button(workspace, "Every cut-off", "cutoffs.csv", files.cutoffs_csv)
    show(*section_blocks(workspace.focused_analysis(), Section.ALTERNATIVES))
