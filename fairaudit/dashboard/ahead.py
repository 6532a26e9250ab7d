"""Background work while the visitor reads: computing the next page's results, and compiling the numba kernels."""

import logging
import threading
from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from fairaudit.core import work
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.workspace import Workspace
from fairaudit.spec.question import Question


class _QuestionChanged(Exception):
    """Raised to abandon background work, because the visitor has asked another question."""


def precompute_in_background(workspace: Workspace, analysis: Analysis, step: Callable[[Analysis], object]) -> None:
    """Start one step of the analysis in a background thread.

    Errors are left for the page that needs the result to show.
    """
    memo, asked = workspace.memo, workspace.case.confirmed

    def check(_label: str, _fraction: float) -> None:
        if workspace.memo is not memo or workspace.case.confirmed != asked:
            raise _QuestionChanged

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


def _small_audit() -> None:
    table = pd.DataFrame(np.random.default_rng(0).integers(2, size=(200, 7)))
    analysis = Analysis.of(table, Question("0", ("1",), ("1",), protected=("1",)))
    analysis.groups()
    analysis.people()


@st.cache_resource(show_spinner=False)
def warm_up() -> None:
    """Run a tiny audit in the background once per server, so that the kernels compile while a file is being chosen."""
    threading.Thread(target=_small_audit, name="warm-up", daemon=True).start()
