"""The sidebar's part about the visitor's audits: how long they are kept, and choosing, saving or forgetting them."""

from collections.abc import Callable, Sequence

import streamlit as st

from fairaudit.core.messages import TranslatableText, UntranslatedText, say, say_singular_or_plural
from fairaudit.dashboard import download_contents
from fairaudit.dashboard.browser_session import VAULT, free_memory
from fairaudit.dashboard.show import show_blocks
from fairaudit.dashboard.widgets import download_button
from fairaudit.engine.audit_file import EXTENSION, fits_in_audit_file
from fairaudit.engine.open_audits import OpenAudit
from fairaudit.engine.workspace import Workspace
from fairaudit.report.blocks import Callout, CalloutTone, Text
from fairaudit.report.text.numbers import format_setting_value
from fairaudit.tables.text import unique_names


def retention_time() -> TranslatableText:
    """Return the time for which an audit is kept."""
    return say_singular_or_plural(
        "{count} hour", "{count} hours", format_setting_value(VAULT.keeping.hours_to_keep_audits)
    )


def audit_expired_callout() -> Callout:
    """Return the callout that tells a visitor that their audit has expired from memory."""
    why = say(
        "An audit is kept for {time} after you leave it, unless FairAudit is stopped or runs out of room. "
        "If you saved it, upload the saved file on the Data page.",
        time=retention_time(),
    )
    return Callout(CalloutTone.CAUTION, say("Your earlier audit is no longer here"), [why])


def _choose_audit(workspace: Workspace) -> None:
    names = unique_names(case.name for case in reversed(workspace.book.audits))
    cases = dict(zip(names, reversed(workspace.book.audits), strict=True))
    chosen = st.selectbox("Your audits", names, key=f"{workspace.edition}/audits")
    if cases[chosen] is not workspace.open_audit:
        workspace.open(cases[chosen])
        st.rerun()


def _save_button(
    workspace: Workspace, label: str, name: str, cases: Sequence[OpenAudit], content: Callable[[Workspace], bytes]
) -> None:
    too_large = not fits_in_audit_file(file for case in cases if case.files for file in case.files.uploads)
    hint = "The files are too large. Save the question and settings, on the Report page." if too_large else None
    download_button(workspace, label, f"{name}.{EXTENSION}", content, disabled=too_large, help=hint, width="stretch")


def audit_sidebar(workspace: Workspace) -> None:
    """Draw the sidebar controls that switch between the visitor's audits, save them or delete them."""
    case, cases = workspace.open_audit, workspace.book.audits
    if case.table_source is None:
        return
    with st.sidebar:
        if len(cases) > 1:
            _choose_audit(workspace)
        else:
            show_blocks(Text(UntranslatedText(case.name), small=True))
        _save_button(
            workspace,
            "Save this audit",
            download_contents.file_name_stem(case.name),
            [case],
            download_contents.saved_audit_file,
        )
        if len(cases) > 1:
            _save_button(workspace, "Save all audits", "audits", cases, download_contents.all_audits_as_saved_file)
        show_blocks(Text(say("The saved file holds your table, so it has personal data."), small=True))
        with st.popover("Forget this audit", width="stretch"):
            show_blocks(
                Text(say("This takes the table, your choices and your notes out of memory. It cannot be undone."))
            )
            choices = {"Yes, forget it": [case]} | ({"Forget all my audits": cases} if len(cases) > 1 else {})
            for label, chosen in choices.items():
                if st.button(label, type="primary"):
                    workspace.remove_audits(*chosen)
                    free_memory()
                    st.rerun()
        show_blocks(
            Text(
                say("Otherwise it is kept for {time} after you leave, while FairAudit runs.", time=retention_time()),
                small=True,
            )
        )
