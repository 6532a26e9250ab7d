"""Doubts about the data, and errors that have a remedy, each settled with one click."""

from collections.abc import Sequence

import streamlit as st

from fairaudit.core.concern import Concern
from fairaudit.core.errors import InputError
from fairaudit.dashboard.show import beside, show
from fairaudit.engine.workspace import Workspace
from fairaudit.report.blocks import Text
from fairaudit.report.parts.context import doubt_callout
from fairaudit.report.text.mends import proposal
from fairaudit.study.prepare import Study


def remedies(workspace: Workspace, error: InputError) -> None:
    """A button for each set of options that would let the audit go on."""
    for place, options in enumerate(error.remedies):
        if beside(Text(proposal(options, {})), "Do this", key=f"remedy {place}"):
            workspace.apply(options)
            st.rerun()


def doubts_form(workspace: Workspace, study: Study, doubts: Sequence[Concern], audit: bool = False) -> None:
    """With `audit`, the page that is open shows the mended table's results."""
    for place, doubt in enumerate(doubts):
        left, right = st.columns([4, 1], vertical_alignment="center")
        with left:
            show(doubt_callout(study, doubt))
        answers = {"Mend it": doubt.options} if doubt.options not in ({}, doubt.dismissal) else {}
        for label, options in (answers | {"It is right as it is": doubt.dismissal}).items():
            if right.button(label, key=f"{label} {place} {doubt.column} {doubt.reasons[0].code.name}", width="stretch"):
                workspace.apply(options, audit)
                st.rerun()
