import streamlit as st

from fairaudit.dashboard.ahead import prepare_ahead
from fairaudit.dashboard.checks import doubts_form
from fairaudit.dashboard.context_form import context_form
from fairaudit.dashboard.followup_forms import stage_buttons
from fairaudit.dashboard.shell import link, need_question, page
from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import (
    control,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.methods.gap.stand_ins import is_quick
from fairaudit.report.blocks import Fold, Heading, Text
from fairaudit.report.parts.expert import expert_blocks
from fairaudit.report.parts.overview import METHOD, first_blocks, overview_blocks, stand_in_blocks
from fairaudit.report.parts.record import data_blocks
from fairaudit.report.text.verdict import verdict_blocks
from fairaudit.report.text.words import question_sentence

with page("Overview") as workspace:
    analysis = need_question(workspace)
    study = analysis.study
    show(Text(question_sentence(study), small=True))
    if workspace.case.hint:
        show(Text(workspace.case.hint, small=True))
    meanwhile = st.empty()
    if not analysis.memo.has("search"):
        with meanwhile.container():
            show(*first_blocks(study, analysis.settings.omit_small))
    overview, groups, further = analysis.overview(), analysis.groups(), workspace.further()
    meanwhile.empty()
    show(*verdict_blocks(study, overview, groups, further))
    if further.funnel is not None:
        stage_buttons(workspace, further.funnel, only_at_fault=True)
        link("Stages", "See every stage")
    if overview.doubts:
        show(Heading("Is the data right?"))
        doubts_form(workspace, study, overview.doubts, audit=True)
    context_form(workspace, analysis)
    link("Groups", "Next: which groups")
    show(*overview_blocks(study, overview))
    if overview.rates:
        control(workspace, "Leave categories under 2% out of the impact ratios, as Local Law 144 allows", "omit_small")

    stand_ins, button, sensitivity = st.container(), st.empty(), None
    if is_quick(study) or workspace.view.get("without each, shown for") == study.question:
        sensitivity = analysis.gap_without_each()
    elif button.button("Show the gap without each variable", help="Refits the models once for each."):
        sensitivity, workspace.view["without each, shown for"] = analysis.gap_without_each(), study.question
        button.empty()
    with stand_ins:
        show(*stand_in_blocks(study, overview, sensitivity))
    with st.expander("For an expert: how firm it is, and the conventional regression"):
        show(*expert_blocks(study, overview))
    show(Fold("The data, and what was left out", data_blocks(study)), METHOD)
    prepare_ahead(workspace, analysis, Analysis.people)
