"""Start the dashboard, perhaps with a file for whoever started it."""

import secrets
import threading
import time
import webbrowser
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit import runtime
from streamlit.web.cli import main as streamlit

from fairaudit.core import work
from fairaudit.core.paths import APP_FOLDER
from fairaudit.engine.warm_up import load_kernels
from fairaudit.tables.combine import Upload

KEY = "open"  # in the address
_offered: dict[str, Upload] = {}


def claim(token: str) -> Upload | None:
    """The file that the command named. Its token works once, and no visitor ever names a path."""
    return _offered.pop(token, None)


def _invite(token: str, name: str, browser: bool) -> None:
    while not runtime.exists() or runtime.get_instance().state == runtime.RuntimeState.INITIAL:
        time.sleep(0.1)  # until it has found a free port
    address = f"http://localhost:{st.get_option('server.port')}/?{KEY}={token}"
    print(f"\n  This address opens “{name}”, once: {address}\n", flush=True)
    if browser:
        webbrowser.open(address)


def _prepare_kernels() -> None:
    """Load the kernels before any page is served, so that no visitor waits. Say so if they must be compiled."""
    announce = cache(print)  # each delay once

    def tell_of_delays(_label: str, _fraction: float) -> None:
        for delay in work.DELAYS[:1]:
            announce(f"  {delay}…")

    with work.listening(tell_of_delays):
        load_kernels()


def serve(port: int | None, browser: bool, file: Path | None = None) -> None:
    """Streamlit reads the privacy settings from the .streamlit folder beside app.py."""
    _prepare_kernels()
    options = [] if port is None else [f"--server.port={port}"]
    if file is not None:
        _offered[token := secrets.token_urlsafe(32)] = Upload.of(file.absolute())
        threading.Thread(target=_invite, args=(token, file.name, browser), daemon=True).start()
    if not browser or file is not None:
        options.append("--server.headless=true")
    streamlit(["run", str(APP_FOLDER / "app.py"), *options], prog_name="fairaudit")
