"""Doubts about the data, and errors that have a remedy, each settled with one click."""

from collections.abc import Sequence

import streamlit as st

from fairaudit.core.concern import Concern
from fairaudit.core.errors import InputError
from fairaudit.core.messages import separated
from fairaudit.core.notes import Code
from fairaudit.dashboard.show import beside, show
from fairaudit.engine.workspace import Workspace
from fairaudit.propose.doubts import check
from fairaudit.report.blocks import Callout, Text, Tone
from fairaudit.report.parts.context import reasons, subject_of
from fairaudit.report.text.mends import proposal
from fairaudit.report.text.notes import worded
from fairaudit.report.text.questions import way_sentence
from fairaudit.report.text.words import row_count
from fairaudit.study.prepare import Study

_BUTTONS = {Code.AS_IT_STANDS: "It is right as it is", Code.MENDED: "Mend it"}


def remedies(workspace: Workspace, error: InputError) -> None:
    """A button for each set of options that would let the audit go on."""
    for place, options in enumerate(error.remedies):
        if beside(Text(proposal(options, {})), "Do this", key=f"remedy {place}"):
            workspace.apply(options)
            st.rerun()


def doubts_form(workspace: Workspace, study: Study, doubts: Sequence[Concern], audit: bool = False) -> None:
    """Each with its answers and their figures. With `audit`, the page that is open goes on with the one chosen."""
    for place, doubt in enumerate(doubts):
        title = separated(", ", [subject_of(doubt), *([row_count(doubt.rows)] if doubt.rows else [])])
        show(Callout(Tone.CAUTION, title, [reasons(doubt)]))
        for number, way in enumerate(doubt.answers):
            label = _BUTTONS.get(way.what.code, "This is right")
            if beside(Text(way_sentence(study, doubt, way)), label, key=f"answer {place} {number} {title}"):
                workspace.apply(way.options, audit)
                st.rerun()


def settled_form(workspace: Workspace) -> None:
    """Show each likelier reading that was taken unasked, with a button that undoes it."""
    for place, doubt in enumerate(workspace.draft.likelier_reading().settled):
        assert doubt.likelier is not None
        if beside(Text(worded(doubt.likelier.what)), "Keep it as written", key=f"settled {place} {doubt.column}"):
            workspace.apply(doubt.dismissal)
            st.rerun()


def open_doubts(workspace: Workspace) -> tuple[Concern, ...]:
    """Of the question as the draft has it, before it is confirmed."""
    asked = workspace.draft.study(), workspace.draft.names_classes, workspace.draft["seed"]
    return workspace.memo.get(check, asked, lambda: check(*asked)).asked
