"""The Overview of one comparison."""

import streamlit as st

from fairaudit.dashboard.ahead import prepare_ahead
from fairaudit.dashboard.checks import doubts_form
from fairaudit.dashboard.context_form import context_form
from fairaudit.dashboard.followup_forms import stage_buttons
from fairaudit.dashboard.labels_form import labels_form
from fairaudit.dashboard.shell import link
from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import (
    control,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.workspace import Workspace
from fairaudit.methods.gap.stand_ins import is_quick
from fairaudit.report.blocks import Fold, Heading, Text
from fairaudit.report.contents import section_blocks
from fairaudit.report.parts.overview import GAP_METHOD, first_blocks
from fairaudit.report.text.claims import question_sentence
from fairaudit.spec.handover import Section


def comparison_page(workspace: Workspace, analysis: Analysis) -> None:
    """The verdict, the open questions, and then the figures behind it."""
    study = analysis.study
    meanwhile = st.empty()
    if not analysis.results.memo.has("search"):
        with meanwhile.container():
            show(Text(question_sentence(study)), *first_blocks(study, analysis.settings.omit_small))
    summary, overview = section_blocks(analysis, Section.SUMMARY), analysis.overview()
    meanwhile.empty()
    show(*summary)
    labels_form(workspace, workspace.whole().study)
    if (funnel := analysis.funnel()) is not None:
        stage_buttons(workspace, funnel, only_at_fault=True)
        link("Stages", "See every stage")
    if overview.doubts:
        show(Heading("Is the data right?"))
        doubts_form(workspace, study, overview.doubts, audit=True)
    context_form(workspace, analysis)
    link("Groups", "Next: which groups")
    show(*section_blocks(analysis, Section.GAPS))
    if not is_quick(study):
        control(
            workspace, "Show the gap without each variable", "without_each", help="Refits the models once for each."
        )
    if overview.rates:
        control(workspace, "Leave categories under 2% out of the impact ratios, as Local Law 144 allows", "omit_small")
    show(
        Fold(
            "For an expert: how firm it is, and the conventional regression", section_blocks(analysis, Section.EXPERT)
        ),
        Fold("The data, and what was left out", section_blocks(analysis, Section.DATA)),
        GAP_METHOD,
    )
    prepare_ahead(workspace, analysis, Analysis.people)
