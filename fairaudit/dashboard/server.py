"""Start the dashboard's server, optionally with a file to open for the user who started it."""

import secrets
import threading
import time
import webbrowser
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit import runtime
from streamlit.web.cli import main as streamlit

from fairaudit.core import long_tasks
from fairaudit.core.paths import APP_FOLDER
from fairaudit.engine.warm_up import load_numba_kernels
from fairaudit.tables.combine import Upload

UPLOAD_TOKEN_PARAMETER = "open"  # in the address
_uploads_by_token: dict[str, Upload] = {}


def redeem_token_for_command_line_file(token: str) -> Upload | None:
    """Return the file that the command line named, in exchange for its single-use token.

    Because of the token, a visitor can never ask the server for a path of their own choosing.
    """
    return _uploads_by_token.pop(token, None)


def _announce_address(token: str, name: str, browser: bool) -> None:
    while not runtime.exists() or runtime.get_instance().state == runtime.RuntimeState.INITIAL:
        time.sleep(0.1)  # until it has found a free port
    address = f"http://localhost:{st.get_option('server.port')}/?{UPLOAD_TOKEN_PARAMETER}={token}"
    print(f"\n  This address opens “{name}”, once: {address}\n", flush=True)
    if browser:
        webbrowser.open(address)


def _compile_or_load_numba_kernels() -> None:
    """Load the compiled numba routines before serving any page, and tell the user if they must first be compiled."""
    announce = cache(print)  # each delay once

    def tell_of_delays(_label: str, _fraction: float) -> None:
        for delay in long_tasks.DELAYS[:1]:
            announce(f"  {delay}…")

    with long_tasks.reporting_progress_to(tell_of_delays):
        load_numba_kernels()


def serve(port: int | None, browser: bool, file: Path | None = None) -> None:
    """Start the Streamlit server for the dashboard, with the privacy settings from the .streamlit folder
    beside app.py.
    """
    _compile_or_load_numba_kernels()
    options = [] if port is None else [f"--server.port={port}"]
    if file is not None:
        _uploads_by_token[token := secrets.token_urlsafe(32)] = Upload.from_path(file.absolute())
        threading.Thread(target=_announce_address, args=(token, file.name, browser), daemon=True).start()
    if not browser or file is not None:
        options.append("--server.headless=true")
    streamlit(["run", str(APP_FOLDER / "app.py"), *options], prog_name="fairaudit")
