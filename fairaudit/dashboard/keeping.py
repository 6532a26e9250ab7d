"""The sidebar's part about the visitor's audits: how long they are kept, and choosing, saving or forgetting them."""

from collections.abc import Callable, Sequence

import streamlit as st

from fairaudit.dashboard import files
from fairaudit.dashboard.show import show
from fairaudit.dashboard.visit import VAULT, free_memory
from fairaudit.dashboard.widgets import download
from fairaudit.engine.audit_file import EXTENSION, fits
from fairaudit.engine.casebook import Case
from fairaudit.engine.workspace import Workspace
from fairaudit.report.blocks import Callout, Text, Tone
from fairaudit.tables.text import unique_names


def how_long() -> str:
    hours = VAULT.keeping.hours
    return f"{hours:g} {'hour' if hours == 1 else 'hours'}"


def expired_callout() -> Callout:
    why = (
        f"An audit is kept for {how_long()} after you leave it, unless FairAudit is stopped or runs out of room. "
        "If you saved it, upload the saved file on the Data page."
    )
    return Callout(Tone.CAUTION, "Your earlier audit is no longer here", [why])


def _choose_audit(workspace: Workspace) -> None:
    names = unique_names(case.name for case in reversed(workspace.book.cases))
    cases = dict(zip(names, reversed(workspace.book.cases), strict=True))
    chosen = st.selectbox("Your audits", names, key=f"{workspace.edition}/audits")
    if cases[chosen] is not workspace.case:
        workspace.open(cases[chosen])
        st.rerun()


def _save(
    workspace: Workspace, label: str, name: str, cases: Sequence[Case], content: Callable[[Workspace], bytes]
) -> None:
    too_large = not fits(file for case in cases if case.files for file in case.files.uploads)
    hint = "The files are too large. Save the question and settings, on the Report page." if too_large else None
    download(workspace, label, f"{name}.{EXTENSION}", content, disabled=too_large, help=hint, width="stretch")


def keeping_controls(workspace: Workspace) -> None:
    """Choose among the visitor's audits, save them, or forget them."""
    case, cases = workspace.case, workspace.book.cases
    if case.origin is None:
        return
    with st.sidebar:
        if len(cases) > 1:
            _choose_audit(workspace)
        else:
            show(Text(case.name, small=True))
        _save(workspace, "Save this audit", files.stem(case.name), [case], files.audit)
        if len(cases) > 1:
            _save(workspace, "Save all audits", "audits", cases, files.all_audits)
        show(Text("The saved file holds your table, so it has personal data.", small=True))
        with st.popover("Forget this audit", width="stretch"):
            show(Text("This takes the table, your choices and your notes out of memory. It cannot be undone."))
            choices = {"Yes, forget it": [case]} | ({"Forget all my audits": cases} if len(cases) > 1 else {})
            for label, chosen in choices.items():
                if st.button(label, type="primary"):
                    workspace.forget(*chosen)
                    free_memory()
                    st.rerun()
        show(Text(f"Otherwise it is kept for {how_long()} after you leave, while FairAudit runs.", small=True))
