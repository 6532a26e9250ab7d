"""Background work while the visitor reads: computing the next page's results, and compiling the numba kernels."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from fairaudit.core import long_tasks
from fairaudit.core.errors import InputError
from fairaudit.core.limits import is_large_table
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.warm_up import load_numba_kernels
from fairaudit.engine.workspace import Workspace
from fairaudit.report.contents import full_report
from fairaudit.spec.auditor_notes import Notes
from fairaudit.spec.output_options import Section

PAUSE_SECONDS = 0.5  # before work ahead begins, so that it slows neither the drawing of the page nor a quick next click


class _AuditQuestionChangedError(Exception):
    """Raised to stop background work, because the visitor has changed the audit's question."""


def precompute_in_background(workspace: Workspace, analysis: Analysis, *steps: Callable[[Analysis], object]) -> None:
    """Compute some results in a background thread, stopping if the visitor changes the audit's question.

    Errors are ignored here. The page that needs the result will hit the same error, and show it.
    """

    def check(_label: str, _fraction: float) -> None:
        if not workspace.is_analysis_up_to_date(analysis):
            raise _AuditQuestionChangedError

    def run() -> None:
        try:
            with long_tasks.reporting_progress_to(check):
                for step in steps:
                    long_tasks.report_progress("", 0)
                    step(analysis)
        except Exception:
            logging.getLogger("fairaudit").debug("Work ahead was given up", exc_info=True)

    begun = workspace.memo.get("ahead", analysis.comparisons, set[object])
    if (key := (steps, analysis.settings, analysis.comparison_in_focus)) not in begun:
        begun.add(key)
        timer = threading.Timer(PAUSE_SECONDS, run)
        timer.name, timer.daemon = "ahead", True
        timer.start()


def _precompute_report_sections(analysis: Analysis) -> None:
    full_report(analysis, Notes(), analysis.request.sections)


def precompute_findings(workspace: Workspace) -> None:
    """Start computing a small table's findings in the background, while the visitor is still on the Question page."""
    if not (workspace.is_confirmed or is_large_table(len(workspace.draft.columns.table))):
        with suppress(InputError):  # running the audit says why
            precompute_in_background(workspace, workspace.analysis_of_unconfirmed_question(), Analysis.conclusion)


def precompute_later_pages(workspace: Workspace, analysis: Analysis) -> None:
    """Start computing the individual scores in the background, and for a small table the repair and the report too."""
    steps: list[Callable[[Analysis], object]] = (
        [Analysis.individual_scores] if analysis.report_section_applies(Section.PEOPLE) else []
    )
    if not is_large_table(len(analysis.table_columns.table)):
        steps += [Analysis.review_repair] if analysis.report_section_applies(Section.REPAIR) else []
        steps += [_precompute_report_sections] if analysis.comparison_in_focus is None else []
    precompute_in_background(workspace, analysis, *steps)


@st.cache_resource(show_spinner=False)
def load_numba_kernels_in_background() -> None:
    """Load the compiled numba routines in the background, for a server that plain `streamlit run` started."""
    threading.Thread(target=load_numba_kernels, name="warm-up", daemon=True).start()
