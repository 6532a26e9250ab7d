"""The Report page's statutory tables of pay."""

from functools import partial

import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard import files
from fairaudit.dashboard.report_form import show_statutory_document
from fairaudit.dashboard.shell import showing_input_errors
from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import (
    MAX_LISTED_OPTIONS,
    band_edges_input,
    checkbox,
    column_option_slot,
    download_button,
    make_widget_slot,
    multiselect,
    option_slot,
    option_widget,
    optional_select,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.pay_duty import entity_pay_reports, pay_criteria
from fairaudit.engine.workspace import Workspace
from fairaudit.methods.statutory.pay_laws import sex_column, values_for_women_and_men
from fairaudit.methods.statutory.pay_year import PayTimeBasis, resolve_pay_time_basis
from fairaudit.report.blocks import Heading, footnote
from fairaudit.report.hand_in import ASSESSMENT, CATEGORIES, EMPLOYERS_ASSESSMENT, LETTERS, PAY_REPORTS
from fairaudit.report.statutory.pay_laws import LAW_TITLES
from fairaudit.report.statutory.pay_letters import id_column, letter_recipients
from fairaudit.spec.handover import PayPeriod, PayReportingLaw
from fairaudit.study.screen import holds_pay
from fairaudit.tables import hints

_MOST_GRADES = 20  # a column with more numbers holds points
_PERIODS = {PayPeriod.YEAR: "A year", PayPeriod.MONTH: "A month", PayPeriod.HOUR: "An hour"}
_LABELS = {
    PayReportingLaw.GB: "Make Great Britain's gender pay gap figures",
    PayReportingLaw.EU: "Make the figures of the EU's pay directive",
}


def _store_pay_option_and_reconfirm(workspace: Workspace, name: str, value: object) -> None:
    """Store a pay option and confirm the question again, as the option may add variable pay to the audited amount."""
    workspace.apply_options({name: value}, confirm=True)


def _columns_named_like_bonuses(workspace: Workspace) -> list[str]:
    columns, outcome = workspace.draft.columns, workspace.draft["outcome"]
    return [
        name
        for name in columns.searched
        if name != outcome and hints.names_variable_pay(name) and holds_pay(columns[name])
    ]


def _toggle_pay_law(workspace: Workspace, law: PayReportingLaw, wanted: bool) -> None:
    chosen = workspace.draft["pay_report"]
    # Only the EU counts overtime and the like. The guess is in plain sight, in the form that opens.
    if wanted and law == PayReportingLaw.EU and not chosen and not workspace.draft.is_chosen("variable_pay"):
        workspace.draft.choose("variable_pay", _columns_named_like_bonuses(workspace))
    _store_pay_option_and_reconfirm(
        workspace, "pay_report", [one for one in PayReportingLaw if (wanted if one == law else one in chosen)]
    )


def _columns_select(workspace: Workspace, label: str, name: str, hint: str) -> None:
    place = make_widget_slot(
        workspace, name, workspace.draft[name], partial(_store_pay_option_and_reconfirm, workspace, name)
    )
    multiselect(label, place, workspace.draft.columns.names, placeholder=hint)


def _pay_column_controls(workspace: Workspace, analysis: Analysis) -> None:
    columns, chosen = analysis.table_columns, files.output_options(workspace)
    sex = columns[sex_column(analysis.audited_study.population, chosen)]
    left, middle, right = st.columns(3)
    with left:
        optional_select(
            "Column of sex", option_slot(workspace, "sex_column").with_displayed_value(sex.name), columns.names
        )
        _columns_select(workspace, "Bonus or variable pay", "variable_pay", "None")
    for place, label, guess in zip(
        (middle, right), ("Women", "Men"), values_for_women_and_men(sex, chosen), strict=True
    ):
        with place:
            optional_select(
                label, option_slot(workspace, label.lower()).with_displayed_value(guess), sex.commonest_values(20)
            )
    if PayReportingLaw.EU in chosen.pay_report:
        with middle:
            _columns_select(workspace, "Categories of workers", "worker_category", "Such as the job and the grade")
        with right:
            option_widget(workspace, "Employing entity", "entity", placeholder="All are one employer")
        year = resolve_pay_time_basis(analysis.audited_study.population, chosen)
        _pay_period_controls(workspace, analysis, year)
        if chosen.worker_category:
            _worker_category_controls(workspace, analysis, year)


def _pay_period_select(workspace: Workspace, label: str, name: str, shown: PayPeriod | None) -> None:
    place = make_widget_slot(workspace, name, shown, partial(_store_pay_option_and_reconfirm, workspace, name))
    optional_select(label, place, list(PayPeriod), format_func=_PERIODS.get, placeholder="Choose")


def _pay_period_controls(workspace: Workspace, analysis: Analysis, time_basis: PayTimeBasis) -> None:
    """Draw the controls for the pay period and the hours, from which yearly and hourly pay are worked out."""
    chosen = files.output_options(workspace)
    left, middle, right = st.columns(3)
    with left:
        _pay_period_select(
            workspace,
            "The pay is for",
            "pay_period",
            None if time_basis.pay_periods.yearly_assumption_is_doubtful else time_basis.basic_pay_period,
        )
        if time_basis.basic_pay_period == PayPeriod.HOUR:
            optional_select(
                "Hours worked",
                option_slot(workspace, "hours_worked").with_displayed_value(time_basis.hours_column),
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


def _worker_category_controls(workspace: Workspace, analysis: Analysis, time_basis: PayTimeBasis) -> None:
    """Draw the controls for banding a numeric column of worker categories, and for the employer's pay criteria."""
    population, chosen = analysis.audited_study.population, files.output_options(workspace)
    for name in (name for name in chosen.worker_category if len(analysis.table_columns[name].numbers) > _MOST_GRADES):
        show(footnote(say("Bands of “{name}”:", name=name)))
        place = column_option_slot(workspace, "category_bands", name, chosen.category_bands.get(name, ()))
        band_edges_input("Where bands start", place, placeholder="For example 200; 300; 450")
    place = option_slot(workspace, "pay_criteria").with_displayed_value(pay_criteria(analysis, time_basis))
    multiselect("The employer's criteria of pay", place, population.context_candidates, placeholder="None")


def _worker_category_downloads(workspace: Workspace, analysis: Analysis) -> None:
    """Draw the download buttons for the EU pay documents: for workers' representatives, the assessment and
    the letters.
    """
    show(Heading(say("For the workers' representatives (article 9)")))
    show_statutory_document(workspace, CATEGORIES, "By category", is_published=False)
    show(Heading(say("The joint pay assessment (article 10)")))
    show_statutory_document(workspace, ASSESSMENT, "Assessment", is_published=False)
    download_button(workspace, "The employer's own copy (Word)", EMPLOYERS_ASSESSMENT, files.employers_assessment_file)
    show(Heading(say("Letters to workers (article 7)")))
    population = analysis.audited_study.population
    if ids := id_column(population):
        multiselect(
            "Letters for",
            option_slot(workspace, "letter_for"),
            ids.commonest_values(MAX_LISTED_OPTIONS),
            placeholder="All workers",
            accept_new_options=True,
        )
    letter_recipients(population, files.output_options(workspace))  # says what stands in the way
    show(footnote(say("Each page is one worker's, and has their own pay. Give it to that worker alone.")))
    download_button(workspace, "Letters (Word)", LETTERS, files.pay_letters_file)


def pay_form(workspace: Workspace, analysis: Analysis) -> None:
    """Draw the options and downloads for the statutory gender pay gap figures of Great Britain and the EU."""
    draft = workspace.draft
    for law, label in _LABELS.items():
        if PAY_REPORTS[law] not in draft.legal_setting.files and law not in draft["pay_report"]:
            continue
        checkbox(
            label,
            make_widget_slot(
                workspace, f"pay report/{law}", law in draft["pay_report"], partial(_toggle_pay_law, workspace, law)
            ),
        )
    if not draft["pay_report"]:
        return
    with st.container(border=True), showing_input_errors(workspace):
        _pay_column_controls(workspace, analysis)
        files.check_statutory_options(workspace.focused_analysis(), "pay_report")
        for law in draft["pay_report"]:
            show(Heading(LAW_TITLES[law]))
            show_statutory_document(workspace, PAY_REPORTS[law], f"{law} figures")
        if entity_pay_reports(analysis):
            _worker_category_downloads(workspace, analysis)
