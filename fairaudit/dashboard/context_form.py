"""The screen on which the user answers for each context variable."""

from functools import partial

import streamlit as st

from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import radio, slot
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.workspace import Workspace
from fairaudit.methods.gap.linear import Covariate
from fairaudit.methods.gap.scrutiny import moves_gap
from fairaudit.report.blocks import Callout, Heading, Text, Tone
from fairaudit.report.parts.context import ANSWERS, ladder_blocks, reasons
from fairaudit.report.text.notes import worded
from fairaudit.spec.question import Answer

_LEAVE_OUT = "Leave it out"
FAIR_REASONS = (
    Heading("Are these fair reasons?"),
    Text(
        "The table cannot show whether these were known before the decision, or are lawful reasons for it. Until you "
        "say so, gaps are worked out with them and without. The Question page can put back one that you leave out."
    ),
)


def _store(workspace: Workspace, column: str, chosen: str) -> None:
    if chosen == _LEAVE_OUT:
        workspace.leave_out(column)
    else:
        workspace.draft.answer(column, next(answer for answer, words in ANSWERS.items() if words == chosen))


def answer_row(workspace: Workspace, name: str, told: str, answer: Answer, is_concern: bool = True) -> None:
    """What is known of one variable, beside the user's answer."""
    tone = Tone.CAUTION if answer == Answer.DOUBTFUL or (is_concern and answer == Answer.NONE) else Tone.NOTE
    left, right = st.columns([3, 2], vertical_alignment="center")
    with left:
        show(Callout(tone, name, [told]))
    with right:
        place = slot(workspace, f"answer/{name}", ANSWERS[answer], partial(_store, workspace, name))
        radio("Is it a fair reason?", place, [*ANSWERS.values(), _LEAVE_OUT], label_visibility="collapsed")


def _variable(workspace: Workspace, analysis: Analysis, covariate: Covariate) -> None:
    name = covariate.name
    concern = next((concern for concern in analysis.results.scrutiny().concerns if concern.column == name), None)
    lines = [reasons(concern)] if concern else []
    moves = moves_gap(analysis.study.outcome.measure, covariate)
    if concern is None or moves not in concern.reasons:
        lines.append(worded(moves))
    answer_row(workspace, name, " ".join(lines), analysis.study.question.answer(name), concern is not None)


def context_form(workspace: Workspace, analysis: Analysis) -> None:
    """The variables with a concern stand open, and keep their place once they are answered for."""
    scrutiny, overview = analysis.results.scrutiny(), analysis.overview()
    asked = workspace.whole().study.question.context or ()  # the other traits are held fixed without a question
    covariates = [covariate for covariate in scrutiny.covariates if covariate.name in asked]
    concerned = {concern.column for concern in scrutiny.concerns if concern.column in asked}
    if concerned:
        show(*FAIR_REASONS)
        for covariate in covariates:
            if covariate.name in concerned:
                _variable(workspace, analysis, covariate)
        show(*ladder_blocks(overview))
    if others := [covariate for covariate in covariates if covariate.name not in concerned]:
        with st.expander("The other context variables" if concerned else "What the context does to the gap"):
            for covariate in others:
                _variable(workspace, analysis, covariate)
            if not concerned:
                show(*ladder_blocks(overview))
