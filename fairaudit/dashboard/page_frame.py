"""What surrounds every page: navigation, progress, and errors as sentences."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import streamlit as st

from fairaudit.core import long_tasks
from fairaudit.core.errors import InputError
from fairaudit.core.messages import TranslatableText, say
from fairaudit.core.paths import APP_FOLDER
from fairaudit.dashboard.background_work import load_numba_kernels_in_background
from fairaudit.dashboard.browser_session import visitors_workspace
from fairaudit.dashboard.data_question_forms import error_remedy_buttons
from fairaudit.dashboard.show import show_block_with_button, show_blocks
from fairaudit.dashboard.sidebar import audit_expired_callout, audit_sidebar
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.workspace import Workspace
from fairaudit.methods.process.score_column import possible_score_columns
from fairaudit.report.blocks import Callout, CalloutTone, Text
from fairaudit.report.render.markup import stylesheet
from fairaudit.report.text.findings import append_stage_and_period, comparison_name
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.questions import provisional_callout
from fairaudit.spec.output_options import Section
from fairaudit.tables.meaning.columns import Columns

PAGES = {
    "Data": "table",
    "Question": "help",
    "Overview": "balance",
    "Story": "auto_stories",
    "Stages": "filter_alt",
    "Periods": "calendar_month",
    "Cut-offs": "tune",
    "Groups": "groups",
    "People": "person_search",
    "Repair": "build",
    "Report": "description",
    "Lab": "science",
}
_OPTIONAL_PAGES = ("Stages", "Periods", "Cut-offs")  # in the menu only where the table has what they need
_SECTIONS = {  # of the pages that some shapes of table lack
    "Stages": Section.STAGES,
    "Periods": Section.PERIODS,
    "Cut-offs": Section.CUTOFFS,
    "Groups": Section.GROUPS,
    "People": Section.PEOPLE,
    "Repair": Section.REPAIR,
}
_DEFAULT_PAGES = tuple(name for name in PAGES if name not in _OPTIONAL_PAGES)
_LAYOUT_CSS = '[data-testid="stMainBlockContainer"] { max-width: 1180px; padding: 2.5rem 2.5rem 4rem; }'


def _menu_page(name: str) -> st.Page:
    hidden = name not in st.session_state.get("pages", _DEFAULT_PAGES)
    script, icon = APP_FOLDER / "pages" / f"{name.replace('-', '')}.py", f":material/{PAGES[name]}:"
    return st.Page(script, title=name, icon=icon, default=name == "Data", visibility="hidden" if hidden else "visible")


def _update_menu(workspace: Workspace) -> None:
    """Rerun the script if the menu lists the wrong pages. It is drawn before the visitor's audit is known."""
    if (pages := workspace.view.get("pages", _DEFAULT_PAGES)) != st.session_state.get("pages", _DEFAULT_PAGES):
        st.session_state["pages"] = pages
        st.rerun()


def _pages_for_audit(analysis: Analysis) -> tuple[str, ...]:
    study, asked = analysis.study_of_whole_audit, analysis.resolved_period_and_cutoff_options()
    periods = asked.period or study.columns.dataset.source.part_columns or study.columns.other_date_columns("")
    scores = analysis.report_section_applies(Section.CUTOFFS) and (
        asked.score_columns or study.question.truth or possible_score_columns(study)
    )
    needs = dict(zip(_OPTIONAL_PAGES, (study.question.stages, periods, scores), strict=True))
    return tuple(
        name
        for name in PAGES
        if needs.get(name, True) and analysis.report_section_applies(_SECTIONS.get(name, Section.SUMMARY))
    )


def navigate() -> None:
    # Without an icon of its own, the browser's tab would fetch each page's icon from Google.
    """Configure the app, draw the menu and run the page that is selected."""
    st.set_page_config(page_title="FairAudit", page_icon="⚖️", layout="wide", initial_sidebar_state=230)
    st.session_state["navigated"] = True
    st.navigation([_menu_page(name) for name in PAGES]).run()


def page_link(name: str, label: str) -> None:
    """Draw a link to the page called `name`."""
    st.page_link(_menu_page(name), label=label, icon=":material/arrow_forward:")


def link_to_next_page(analysis: Analysis, name: str, label: str) -> None:
    """Draw a link to a later page, or to the Report page if that page does not apply to this kind of table."""
    if analysis.report_section_applies(_SECTIONS[name]):
        page_link(name, label)
    else:
        page_link("Report", "Next: the report")


def switch_to_page(name: str) -> NoReturn:
    st.switch_page(_menu_page(name))


@contextmanager
def _progress_bar() -> Iterator[None]:
    """Show a progress bar for long work. Drawing it also lets Streamlit abandon a run that the visitor has left."""
    slot, drawn = st.container(key="progress").empty(), time.monotonic()

    def draw(label: str, fraction: float) -> None:
        nonlocal drawn
        if time.monotonic() - drawn > 0.25:
            slot.progress(fraction, f"{label}…")
            drawn = time.monotonic()

    try:
        with long_tasks.reporting_progress_to(draw):
            yield
    finally:
        slot.empty()


@contextmanager
def showing_input_errors(workspace: Workspace) -> Iterator[None]:
    """Catch an `InputError`, show its message and its remedies, and let the rest of the page run."""
    try:
        yield
    except InputError as error:
        show_blocks(Callout(CalloutTone.CAUTION, error.words))
        error_remedy_buttons(workspace, error)


@contextmanager
def page_context(title: str, introduction: TranslatableText | None = None) -> Iterator[Workspace]:
    """Set up a page, yield the visitor's workspace, and show any error of the page's script as a sentence."""
    if "navigated" not in st.session_state:  # Streamlit ran this page's script directly, as it does after a start
        navigate()
        st.stop()
    workspace = visitors_workspace()
    workspace.view["page"] = title
    _update_menu(workspace)
    load_numba_kernels_in_background()
    st.html(f"<style>{stylesheet()}{_LAYOUT_CSS}</style>")
    st.title(title, anchor=False)
    if introduction:
        show_blocks(Text(introduction))
    audit_sidebar(workspace)
    with st.container():
        if workspace.view.get("expired"):
            show_blocks(audit_expired_callout())
    try:
        with _progress_bar(), showing_input_errors(workspace):
            yield workspace
    except MemoryError:
        show_blocks(
            Callout(CalloutTone.CAUTION, say("This machine ran out of memory. Audit fewer rows or columns at a time."))
        )
    except Exception:
        logging.getLogger("fairaudit").exception("The %s page failed", title)
        lines = [say("Your table and choices are kept. The details are in the window in which FairAudit was started.")]
        show_blocks(Callout(CalloutTone.CAUTION, say("FairAudit met a fault of its own on this page."), lines))


def require_table(workspace: Workspace) -> Columns:
    """Return the open table's columns. If no table is open, say so and stop the page."""
    workspace.load_files()
    if workspace.columns is None:
        why = workspace.problem.words if workspace.problem else say("Upload your own, or open a sample.")
        show_blocks(Callout(CalloutTone.NOTE, say("First open a table of decisions"), [why]))
        page_link("Data", "Go to Data")
        st.stop()
    return workspace.columns


def _selected_comparison_banner(workspace: Workspace, analysis: Analysis) -> None:
    result = analysis.selected_comparison_result()
    comparison = append_stage_and_period(comparison_name(DisplayNames(analysis.study_of_whole_audit), result), result)
    if analysis.comparison_in_focus is None:
        show_blocks(
            Text(
                say(
                    "This page is of one comparison: {comparison}. For another, open it on the Overview.",
                    comparison=comparison,
                )
            )
        )
    elif show_block_with_button(
        Text(say("This is one comparison of the audit: {comparison}.", comparison=comparison)), "Back to all findings"
    ):
        workspace.select_comparison(None)
        switch_to_page("Overview")


def _selected_stage_banner(workspace: Workspace, stage: str) -> None:
    if show_block_with_button(
        Text(say("This is the audit of one passage alone: that to “{stage}”.", stage=stage)),
        "Back to the whole process",
    ):
        workspace.apply_options({"stage": None}, confirm=True)
        switch_to_page("Stages")


def require_analysis(workspace: Workspace, covers_all_findings: bool = False) -> Analysis:
    """Return the analysis of the confirmed question. If none is confirmed, say so and stop the page.

    A page that covers all the findings (`covers_all_findings`) gets no line on which comparison it shows.
    """
    require_table(workspace)
    if not workspace.is_confirmed:
        show_blocks(
            Callout(
                CalloutTone.NOTE,
                say("First confirm the question"),
                [say("Say what was decided, and whom to compare with whom.")],
            )
        )
        page_link("Question", "Go to Question")
        st.stop()
    analysis = workspace.analysis_of_selected_comparison()
    workspace.view["pages"] = _pages_for_audit(analysis)
    _update_menu(workspace)
    analysis.check_report_section_applies(_SECTIONS.get(workspace.view.get("page", ""), Section.SUMMARY))
    if workspace.view.get("page") not in ("Overview", "Report") and (doubts := analysis.unanswered_data_concerns()):
        warning = provisional_callout(DisplayNames(analysis.study_of_whole_audit), doubts)
        # The Story page shows only the warning's title, so that each step fits on one screen.
        show_blocks(Text(warning.title) if workspace.view.get("page") == "Story" else warning)
        page_link("Overview", "Answer it on the Overview")
    if analysis.comparison_in_focus or not (covers_all_findings or analysis.comparisons.has_named_classes):
        _selected_comparison_banner(workspace, analysis)
    elif analysis.study_of_whole_audit.question.stage is not None:
        _selected_stage_banner(workspace, analysis.study_of_whole_audit.question.stage)
    return analysis
