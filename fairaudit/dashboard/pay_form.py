"""The Report page's statutory tables of pay."""

from functools import partial

import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard import download_contents
from fairaudit.dashboard.page_frame import showing_input_errors
from fairaudit.dashboard.report_form import show_statutory_document
from fairaudit.dashboard.show import show_blocks
from fairaudit.dashboard.widgets import (
    MAX_LISTED_OPTIONS,
    band_edges_input,
    bind_widget,
    bind_widget_to_column_option,
    bind_widget_to_option,
    checkbox,
    download_button,
    multiselect,
    option_widget,
    optional_select,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.eu_pay_reports import pay_criteria, pay_reports_by_legal_entity
from fairaudit.engine.workspace import Workspace
from fairaudit.methods.statutory.pay_laws import cell_values_meaning_women_and_men, sex_column
from fairaudit.methods.statutory.pay_time_basis import PayPeriodConverter, build_pay_period_converter
from fairaudit.report.blocks import Heading, footnote
from fairaudit.report.client_documents import ASSESSMENT, CATEGORIES, EMPLOYERS_ASSESSMENT, LETTERS, PAY_REPORTS
from fairaudit.report.statutory.pay_laws import LAW_TITLES
from fairaudit.report.statutory.pay_letters import id_column, letter_recipients
from fairaudit.spec.output_options import PayPeriod, PayReportingLaw
from fairaudit.study.context_screening import holds_pay
from fairaudit.tables import hints

_MOST_GRADES = 20  # a column with more numbers holds points
_PERIODS = {PayPeriod.YEAR: "A year", PayPeriod.MONTH: "A month", PayPeriod.HOUR: "An hour"}
_LABELS = {
    PayReportingLaw.GB: "Make Great Britain's gender pay gap figures",
    PayReportingLaw.EU: "Make the figures of the EU's pay directive",
}


def _store_pay_option_and_rerun_audit(workspace: Workspace, name: str, value: object) -> None:
    """Store a pay option and confirm the question again, as the option may add variable pay to the audited amount."""
    workspace.apply_options({name: value}, confirm=True)


def _columns_named_like_bonuses(workspace: Workspace) -> list[str]:
    columns, outcome = workspace.draft.columns, workspace.draft["outcome"]
    return [
        name
        for name in columns.searched
        if name != outcome and hints.heading_suggests_variable_pay(name) and holds_pay(columns[name])
    ]


def _toggle_pay_law(workspace: Workspace, law: PayReportingLaw, wanted: bool) -> None:
    chosen = workspace.draft["pay_report"]
    # Only the EU counts overtime and the like. The guess is in plain sight, in the form that opens.
    if wanted and law == PayReportingLaw.EU and not chosen and not workspace.draft.is_chosen("variable_pay"):
        workspace.draft.choose("variable_pay", _columns_named_like_bonuses(workspace))
    _store_pay_option_and_rerun_audit(
        workspace, "pay_report", [one for one in PayReportingLaw if (wanted if one == law else one in chosen)]
    )


def _column_multiselect(workspace: Workspace, label: str, name: str, hint: str) -> None:
    place = bind_widget(
        workspace, name, workspace.draft[name], partial(_store_pay_option_and_rerun_audit, workspace, name)
    )
    multiselect(label, place, workspace.draft.columns.names, placeholder=hint)


def _pay_column_controls(workspace: Workspace, analysis: Analysis) -> None:
    columns, chosen = analysis.table_columns, download_contents.output_options(workspace)
    sex = columns[sex_column(analysis.study_of_whole_audit.population, chosen)]
    left, middle, right = st.columns(3)
    with left:
        optional_select(
            "Column of sex",
            bind_widget_to_option(workspace, "sex_column").with_displayed_value(sex.name),
            columns.names,
        )
        _column_multiselect(workspace, "Bonus or variable pay", "variable_pay", "None")
    for place, label, guess in zip(
        (middle, right), ("Women", "Men"), cell_values_meaning_women_and_men(sex, chosen), strict=True
    ):
        with place:
            optional_select(
                label,
                bind_widget_to_option(workspace, label.lower()).with_displayed_value(guess),
                sex.commonest_values(20),
            )
    if PayReportingLaw.EU in chosen.pay_report:
        with middle:
            _column_multiselect(workspace, "Categories of workers", "worker_category", "Such as the job and the grade")
        with right:
            option_widget(workspace, "Employing entity", "entity", placeholder="All are one employer")
        year = build_pay_period_converter(analysis.study_of_whole_audit.population, chosen)
        _pay_period_controls(workspace, analysis, year)
        if chosen.worker_category:
            _worker_category_controls(workspace, analysis, year)


def _pay_period_select(workspace: Workspace, label: str, name: str, shown: PayPeriod | None) -> None:
    place = bind_widget(workspace, name, shown, partial(_store_pay_option_and_rerun_audit, workspace, name))
    optional_select(label, place, list(PayPeriod), format_func=_PERIODS.get, placeholder="Choose")


def _pay_period_controls(workspace: Workspace, analysis: Analysis, time_basis: PayPeriodConverter) -> None:
    """Draw the controls for the pay period and the hours, from which yearly and hourly pay are worked out."""
    chosen = download_contents.output_options(workspace)
    left, middle, right = st.columns(3)
    with left:
        _pay_period_select(
            workspace,
            "The pay is for",
            "pay_period",
            None if time_basis.pay_periods.pay_seems_too_low_to_be_yearly else time_basis.basic_pay_period,
        )
        if time_basis.basic_pay_period == PayPeriod.HOUR:
            optional_select(
                "Hours worked",
                bind_widget_to_option(workspace, "hours_worked").with_displayed_value(time_basis.hours_column),
                analysis.table_columns.names,
            )
    with middle:
        option_widget(
            workspace, "Paid hours of a full-time year", "yearly_hours", placeholder=f"{time_basis.full_time_hours:g}"
        )
    if periods := set(map(time_basis.pay_periods.variable_pay_period, chosen.variable_pay)):
        with right:
            shown = chosen.variable_pay_period or (periods.pop() if len(periods) == 1 else None)
            _pay_period_select(workspace, "The variable pay is for", "variable_pay_period", shown)


def _worker_category_controls(workspace: Workspace, analysis: Analysis, time_basis: PayPeriodConverter) -> None:
    """Draw the controls for banding a numeric column of worker categories, and for the employer's pay criteria."""
    population, chosen = analysis.study_of_whole_audit.population, download_contents.output_options(workspace)
    for name in (name for name in chosen.worker_category if len(analysis.table_columns[name].numbers) > _MOST_GRADES):
        show_blocks(footnote(say("Bands of “{name}”:", name=name)))
        place = bind_widget_to_column_option(workspace, "category_bands", name, chosen.category_bands.get(name, ()))
        band_edges_input("Where bands start", place, placeholder="For example 200; 300; 450")
    place = bind_widget_to_option(workspace, "pay_criteria").with_displayed_value(pay_criteria(analysis, time_basis))
    multiselect("The employer's criteria of pay", place, population.candidate_context_columns, placeholder="None")


def _worker_category_downloads(workspace: Workspace, analysis: Analysis) -> None:
    """Draw the download buttons for the EU pay documents: for workers' representatives, the assessment and
    the letters.
    """
    show_blocks(Heading(say("For the workers' representatives (article 9)")))
    show_statutory_document(workspace, CATEGORIES, "By category", is_published=False)
    show_blocks(Heading(say("The joint pay assessment (article 10)")))
    show_statutory_document(workspace, ASSESSMENT, "Assessment", is_published=False)
    download_button(
        workspace, "The employer's own copy (Word)", EMPLOYERS_ASSESSMENT, download_contents.joint_pay_assessment_file
    )
    show_blocks(Heading(say("Letters to workers (article 7)")))
    population = analysis.study_of_whole_audit.population
    if ids := id_column(population):
        multiselect(
            "Letters for",
            bind_widget_to_option(workspace, "letter_for"),
            ids.commonest_values(MAX_LISTED_OPTIONS),
            placeholder="All workers",
            accept_new_options=True,
        )
    letter_recipients(population, download_contents.output_options(workspace))  # says what stands in the way
    show_blocks(footnote(say("Each page is one worker's, and has their own pay. Give it to that worker alone.")))
    download_button(workspace, "Letters (Word)", LETTERS, download_contents.pay_letters_file)


def pay_form(workspace: Workspace, analysis: Analysis) -> None:
    """Draw the options and downloads for the statutory gender pay gap figures of Great Britain and the EU."""
    draft = workspace.draft
    for law, label in _LABELS.items():
        if PAY_REPORTS[law] not in draft.legal_setting.files and law not in draft["pay_report"]:
            continue
        checkbox(
            label,
            bind_widget(
                workspace, f"pay report/{law}", law in draft["pay_report"], partial(_toggle_pay_law, workspace, law)
            ),
        )
    if not draft["pay_report"]:
        return
    with st.container(border=True), showing_input_errors(workspace):
        _pay_column_controls(workspace, analysis)
        download_contents.check_statutory_options(workspace.analysis_of_selected_comparison(), "pay_report")
        for law in draft["pay_report"]:
            show_blocks(Heading(LAW_TITLES[law]))
            show_statutory_document(workspace, PAY_REPORTS[law], f"{law} figures")
        if pay_reports_by_legal_entity(analysis):
            _worker_category_downloads(workspace, analysis)
