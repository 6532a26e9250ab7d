"""Work that is done while the visitor reads: the next page's results, and the compiling of a new installation."""

import logging
import threading
from collections.abc import Callable

import streamlit as st

from fairaudit.core import work
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.warm_up import load_kernels
from fairaudit.engine.workspace import Workspace


class _MovedOn(Exception):
    """The visitor has asked another question."""


def prepare_ahead(workspace: Workspace, analysis: Analysis, step: Callable[[Analysis], object]) -> None:
    """A fault is left for the page that needs the result to meet again, and to show."""
    memo, asked = workspace.memo, workspace.case.confirmed

    def check(_label: str, _fraction: float) -> None:
        if workspace.memo is not memo or workspace.case.confirmed != asked:
            raise _MovedOn

    def run() -> None:
        try:
            with work.listening(check):
                step(analysis)
        except Exception:
            logging.getLogger("fairaudit").debug("Work ahead was given up", exc_info=True)

    begun = workspace.memo.get("ahead", analysis.baseline, set[object])
    if (key := (step, analysis.settings)) not in begun:
        begun.add(key)
        threading.Thread(target=run, name="ahead", daemon=True).start()


@st.cache_resource(show_spinner=False)
def warm_up() -> None:
    """Load the kernels while the first visitor chooses a file, if `streamlit run` started the server without them."""
    threading.Thread(target=load_kernels, name="warm-up", daemon=True).start()
