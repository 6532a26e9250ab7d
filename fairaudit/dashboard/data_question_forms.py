"""Forms that settle a doubt about the data, or apply the remedy for an input error, with one click."""

from collections.abc import Sequence

import streamlit as st

from fairaudit.core.concern import Concern
from fairaudit.core.errors import InputError
from fairaudit.core.messages import join_with_separator
from fairaudit.core.notes import NoteTemplate
from fairaudit.dashboard.show import show_block_with_button, show_blocks
from fairaudit.engine.workspace import Workspace
from fairaudit.propose.data_checks import check_data
from fairaudit.report.blocks import Callout, CalloutTone, Text
from fairaudit.report.parts.context import name_of_column_in_question, sentences_explaining_concern
from fairaudit.report.text.corrections import proposed_corrections_text
from fairaudit.report.text.notes import note_message
from fairaudit.report.text.phrases import row_count
from fairaudit.report.text.questions import answer_sentence
from fairaudit.study.prepare import Study

_BUTTONS = {NoteTemplate.AS_IT_STANDS: "It is right as it is", NoteTemplate.MENDED: "Mend it"}


def error_remedy_buttons(workspace: Workspace, error: InputError) -> None:
    """Draw a button for each set of options that would resolve an input error and let the audit go on."""
    for place, options in enumerate(error.remedies):
        if show_block_with_button(Text(proposed_corrections_text(options, {})), "Do this", key=f"remedy {place}"):
            workspace.apply_options(options)
            st.rerun()


def data_questions_form(workspace: Workspace, study: Study, concerns: Sequence[Concern], confirm: bool = False) -> None:
    """Draw each possible error in the data, with a button for each way to treat it and the gap that would result.

    With `confirm`, a click also confirms the changed question, so that the open page goes on with it.
    """
    for place, doubt in enumerate(concerns):
        title = join_with_separator(
            ", ", [name_of_column_in_question(doubt), *([row_count(doubt.rows)] if doubt.rows else [])]
        )
        show_blocks(Callout(CalloutTone.CAUTION, title, [sentences_explaining_concern(doubt)]))
        for number, way in enumerate(doubt.answers):
            label = _BUTTONS.get(way.description.code, "This is right")
            if show_block_with_button(
                Text(answer_sentence(study, doubt, way)), label, key=f"answer {place} {number} {title}"
            ):
                workspace.apply_options(way.options, confirm)
                st.rerun()


def automatic_corrections_form(workspace: Workspace) -> None:
    """Show each data correction that FairAudit applied on its own, with a button that undoes it."""
    for place, doubt in enumerate(workspace.draft.auto_corrected_study().auto_resolved_concerns):
        assert doubt.likelier is not None
        if show_block_with_button(
            Text(note_message(doubt.likelier.description)), "Keep it as written", key=f"settled {place} {doubt.column}"
        ):
            workspace.apply_options(doubt.dismissal)
            st.rerun()


def unanswered_data_concerns_of_draft(workspace: Workspace) -> tuple[Concern, ...]:
    """Return the possible data errors that the user has not yet answered, for the question that is being edited."""
    asked = workspace.draft.study(), workspace.draft.has_named_classes, workspace.draft["seed"]
    return workspace.memo.get(check_data, asked, lambda: check_data(*asked)).concerns_to_ask_user
