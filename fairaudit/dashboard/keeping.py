"""The sidebar's part about the open audit: how long it is kept, and saving or forgetting it."""

import streamlit as st

from fairaudit.dashboard import files
from fairaudit.dashboard.show import show
from fairaudit.dashboard.visit import VAULT, free_memory
from fairaudit.dashboard.widgets import download
from fairaudit.dashboard.workspace import Workspace
from fairaudit.engine.audit_file import EXTENSION, fits
from fairaudit.report.blocks import Callout, Text, Tone


def how_long() -> str:
    hours = VAULT.keeping.hours
    return f"{hours:g} {'hour' if hours == 1 else 'hours'}"


def expired_callout() -> Callout:
    why = (
        f"An audit is kept for {how_long()} after you leave it, unless FairAudit is stopped or runs out of room. "
        "If you saved it, upload the saved file on the Data page."
    )
    return Callout(Tone.CAUTION, "Your earlier audit is no longer here", [why])


def keeping_controls(workspace: Workspace) -> None:
    if (case := workspace.case).origin is None:
        return
    with st.sidebar:
        show(Text(case.name, small=True))
        too_large = case.files is not None and not fits(case.files)
        hint = "Its files are too large. Save the question and settings, on the Report page." if too_large else None
        name = f"{files.stem(case.name)}.{EXTENSION}"
        download(workspace, "Save this audit", name, files.audit, disabled=too_large, help=hint, width="stretch")
        show(Text("The saved file holds your table, so it has personal data.", small=True))
        with st.popover("Forget this audit", width="stretch"):
            show(Text("This takes the table, your choices and your notes out of memory. It cannot be undone."))
            if st.button("Yes, forget it", type="primary"):
                workspace.forget()
                free_memory()
                st.rerun()
        show(Text(f"Otherwise it is kept for {how_long()} after you leave, while FairAudit runs.", small=True))
