"""The form on which the user says whether each context variable is a fair reason for the decision."""

from functools import partial

import streamlit as st

from fairaudit.core.messages import ColumnHeading, TranslatableText, say
from fairaudit.dashboard.show import show_block_with_button, show_block_with_column_beside, show_blocks
from fairaudit.dashboard.widgets import bind_widget, radio
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.unreviewed_context import strongest_unreviewed_context
from fairaudit.engine.workspace import Workspace
from fairaudit.methods.gap.context_checks import note_on_gap_without_variable
from fairaudit.propose.proposal import CLASS_OPTIONS
from fairaudit.propose.roles import ColumnRole, assign_column_role, could_be_a_trait
from fairaudit.report.blocks import Callout, CalloutTone, Heading, Text, with_user_labels
from fairaudit.report.parts.context import ANSWERS, sentences_explaining_concern, stepwise_adjustment_blocks
from fairaudit.report.text.notes import note_message
from fairaudit.report.text.renderer import ENGLISH
from fairaudit.spec.question import ContextVariableJudgement

_LEAVE_OUT = "Leave it out"
_CHOICES = {answer: ENGLISH(words) for answer, words in ANSWERS.items()}
FAIR_REASONS = (
    Heading(say("Are these fair reasons?")),
    Text(
        say(
            "The table cannot show whether these were known before the decision, or are lawful reasons for it. "
            "Until you say so, gaps are worked out with them and without. The Question page can put back one "
            "that you leave out."
        )
    ),
)


def _store_fair_reason_answer(workspace: Workspace, column: str, chosen: str) -> None:
    if chosen == _LEAVE_OUT:
        workspace.drop_context_variable(column)
    else:
        workspace.draft.answer_for_variable(
            column, next(answer for answer, words in _CHOICES.items() if words == chosen)
        )


def fair_reason_radio_buttons(
    workspace: Workspace,
    name: str,
    description: TranslatableText,
    answer: ContextVariableJudgement,
    is_concern: bool = True,
    may_leave_out: bool = True,
) -> None:
    """Draw what is known of one context variable, beside radio buttons that accept it or doubt it as a fair reason."""
    tone = (
        CalloutTone.CAUTION
        if answer == ContextVariableJudgement.DOUBTFUL or (is_concern and answer == ContextVariableJudgement.NONE)
        else CalloutTone.NOTE
    )
    choices = [*_CHOICES.values(), _LEAVE_OUT] if may_leave_out else list(_CHOICES.values())
    with show_block_with_column_beside(Callout(tone, ColumnHeading(name), [description]), (3, 2)):
        place = bind_widget(
            workspace, f"answer/{name}", _CHOICES[answer], partial(_store_fair_reason_answer, workspace, name)
        )
        radio("Is it a fair reason?", place, choices, label_visibility="collapsed")


def buttons_to_audit_variable_as_trait(workspace: Workspace, analysis: Analysis) -> None:
    """Draw a button for each context variable named on the report's first page, which audits that variable as a
    protected trait.
    """
    for place, name in enumerate(strongest_unreviewed_context(analysis)):
        message = Text(say("Is “{column}” a trait, and no fair reason?", column=ColumnHeading(name)), small=True)
        if could_be_a_trait(analysis.table_columns[name]) and show_block_with_button(
            message, "Audit it as a trait", key=f"as a trait {place}"
        ):
            for side in CLASS_OPTIONS:  # every category of every trait is audited
                workspace.draft.choose(side, ())
            assign_column_role(workspace.draft, name, ColumnRole.TRAIT, analysis.request.question.sensitive)
            workspace.confirm_question()
            st.rerun()


def context_variables_form(workspace: Workspace, analysis: Analysis, is_single_comparison: bool) -> None:
    """Ask the user whether each context variable is a fair reason for the decision. Suspect variables stay in view even
    once answered.

    On a page about a single comparison, also show how each variable moves that comparison's gap.
    """
    question, concerns = analysis.request.question, analysis.comparisons.context_variable_concerns()
    if concerns:
        show_blocks(*FAIR_REASONS)
    for concern in concerns:
        fair_reason_radio_buttons(
            workspace,
            concern.column or "",
            sentences_explaining_concern(concern),
            question.answer_for_variable(concern.column or ""),
        )
    if not is_single_comparison:
        return
    overview, asked = analysis.overview(), set(question.context or ()) - {concern.column for concern in concerns}
    if concerns:
        show_blocks(*with_user_labels(analysis.study, stepwise_adjustment_blocks(overview)))
    if others := [covariate for covariate in overview.covariates if covariate.name in asked]:
        with st.expander("The other context variables" if concerns else "What the context does to the gap"):
            for covariate in others:
                message = note_message(note_on_gap_without_variable(overview.gap.measure, covariate))
                fair_reason_radio_buttons(
                    workspace, covariate.name, message, question.answer_for_variable(covariate.name), is_concern=False
                )
            if not concerns:
                show_blocks(*with_user_labels(analysis.study, stepwise_adjustment_blocks(overview)))
