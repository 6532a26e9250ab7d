"""Which workspace a browser tab gets. Its token lies in the browser's storage, and never in a page's address."""

import gc
import secrets
import threading
import time

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from fairaudit.core import long_tasks
from fairaudit.core.limits import MAX_BYTES
from fairaudit.dashboard.workspace_store import RetentionLimits, WorkspaceStore
from fairaudit.engine.workspace import Workspace

SWEEP_SECONDS = 30.0
# A tab keeps its own token. The browser keeps that of the last audit, for a tab that is opened after the others closed.
_TOKEN_STORAGE_SCRIPT = """
export default function ({ data, setStateValue }) {
    const name = "fairaudit";
    let stored = {};
    try {
        if (data.token) {
            sessionStorage.setItem(name, data.token);
            sessionStorage.setItem(name + " used", data.used ? "yes" : "");
            if (data.used) localStorage.setItem(name, data.token);
            else if ([data.token, data.lost].includes(localStorage.getItem(name))) localStorage.removeItem(name);
        }
        stored = {
            own: sessionStorage.getItem(name),
            used: sessionStorage.getItem(name + " used"),
            last: localStorage.getItem(name),
        };
    } catch {}  // a browser that forbids storage starts afresh each time
    if (data.ask) setStateValue("stored", { ...stored, ask: data.ask });
    document.oninput = ({ target }) => {  // a note is sent at each pause, and not only when its field is left
        if (!target.closest("[data-testid=stTextArea]")) return;
        const keys = new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true });
        clearTimeout(target.pause);
        target.pause = setTimeout(() => target.dispatchEvent(keys), 1500);
    };
}
"""


def _is_connected(session: str) -> bool:
    return not runtime.exists() or bool(runtime.get_instance().is_active_session(session))


MultiPartParser.spool_max_size = 2 * MAX_BYTES  # else an upload of over 1 MB passes through a temporary file
VAULT = WorkspaceStore(RetentionLimits(), _is_connected, time.time)


def free_memory() -> None:
    gc.collect()
    long_tasks.release_memory()


def _discard_expired_forever() -> None:
    while True:
        time.sleep(SWEEP_SECONDS)
        if VAULT.discard_expired():
            free_memory()
        if runtime.exists():  # Streamlit itself clears old downloads only when some page runs
            runtime.get_instance().media_file_mgr.remove_orphaned_files()


@st.cache_resource(show_spinner=False)
def _start_expiry_thread() -> None:
    threading.Thread(target=_discard_expired_forever, name="sweeper", daemon=True).start()


def _send_token_to_browser(**data: object) -> None:
    st.html("<style>.st-key-keeper { display: none; }</style>")
    st.components.v2.component("keeper", js=_TOKEN_STORAGE_SCRIPT)(
        key="keeper", data=data, on_stored_change=lambda: None
    )


def _token_from_browser() -> tuple[str, bool]:
    """Return the token that the browser holds for this tab, and whether its workspace had a table.

    The script run stops if the browser has not answered yet.
    """
    ask = st.session_state.setdefault("ask", secrets.token_hex(8))  # a browser that reconnects repeats old answers
    stored = st.session_state.get("keeper", {}).get("stored")
    if not isinstance(stored, dict) or stored.get("ask") != ask:
        _send_token_to_browser(ask=ask)
        st.stop()
    if stored.get("own"):
        return str(stored["own"]), bool(stored.get("used"))
    last = str(stored.get("last") or "")
    return ("", False) if VAULT.has_connected_browser_tab(last) else (last, bool(last))


def visitors_workspace() -> Workspace:
    """Return the workspace of this browser tab.

    The session stores only a token, so a discarded workspace is really freed.
    """
    _start_expiry_thread()
    context = get_script_run_ctx()
    state = st.session_state
    in_browser = bool(st.context.url)
    session = context.session_id if context else ""
    if "token" not in state:
        state["token"], state["used"] = _token_from_browser() if in_browser else ("", False)
    if (workspace := VAULT.register_session(state["token"], session)) is None:
        state["lost"], state["token"] = state["token"], VAULT.issue_token()
        workspace = VAULT.register_session(state["token"], session)
        assert workspace is not None
        workspace.view["expired"] = state["used"]
    state["used"] = workspace.open_audit.table_source is not None
    if in_browser:
        _send_token_to_browser(token=state["token"], used=state["used"], lost=state.get("lost"))
    return workspace
