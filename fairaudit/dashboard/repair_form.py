"""The Repair page's choices and downloads."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from fairaudit.core.limits import MAX_BYTES
from fairaudit.core.messages import ColumnHeading, TranslatableText, join_with_and, say, say_singular_or_plural
from fairaudit.dashboard import download_contents
from fairaudit.dashboard.context_form import fair_reason_radio_buttons
from fairaudit.dashboard.opening import open_table_with_options
from fairaudit.dashboard.page_frame import switch_to_page
from fairaudit.dashboard.show import data_grid, show_blocks
from fairaudit.dashboard.widgets import (
    bind_widget,
    bind_widget_to_option,
    display_name_formatter,
    download_button,
    multiselect,
    number_input,
    option_widget,
    optional_select,
    radio,
)
from fairaudit.engine.analysis import Analysis
from fairaudit.engine.workspace import Workspace
from fairaudit.methods.repair.result import Repaired
from fairaudit.propose.choices import RelabelCountRule
from fairaudit.report.blocks import Callout, CalloutTone, Text
from fairaudit.report.csv_lists import changes_frame
from fairaudit.report.data_sheet import DATA_SHEET, data_sheet_pdf
from fairaudit.report.parts.context import sentences_explaining_concern
from fairaudit.report.text.claims import repair_number_formatter
from fairaudit.report.text.phrases import METHOD_NAMES, METHOD_USES, SCORE_MEANINGS, SCORE_NAMES
from fairaudit.report.text.renderer import ENGLISH
from fairaudit.spec.question import ContextVariableJudgement
from fairaudit.spec.repair_plan import RepairMethod
from fairaudit.tables.io.write import EXCEL_ROWS, formula_cells

_EXTENT_LABELS = {
    RelabelCountRule.ENOUGH: "Until like is treated alike",
    RelabelCountRule.THRESHOLD: "By a score threshold",
    RelabelCountRule.SHARE: "By a share of the protected class",
}


def _relabelling_controls(workspace: Workspace, favourable: Sequence[str]) -> None:
    draft = workspace.draft
    left, middle, right = st.columns(3)
    with left:
        place = bind_widget(workspace, "amount", draft.choices.relabel_extent, draft.choose_relabel_count_rule)
        amount = radio("How many", place, list(RelabelCountRule), format_func=_EXTENT_LABELS.get)
    with middle:
        score = option_widget(workspace, "Worst first, by the score", "score", format_func=SCORE_NAMES.get)
        meaning = SCORE_MEANINGS[score]
        show_blocks(Text(say("For each protected person: {meaning}.", meaning=meaning), small=True))
        if amount == RelabelCountRule.THRESHOLD:
            distance = bind_widget_to_option(workspace, "threshold").with_displayed_value(
                abs(draft["threshold"]), float
            )
            number_input("At least this far to the worse side", distance, 0.0, 1.0, step=0.05)
        elif amount == RelabelCountRule.SHARE:
            percent = bind_widget_to_option(workspace, "share").with_displayed_value(
                100 * draft["share"], lambda shown: shown / 100
            )
            number_input("Share to relabel (%)", percent, 0.0, 100.0, step=0.5)
    with right:
        if len(favourable) > 1:
            value = bind_widget_to_option(workspace, "value").with_displayed_value(draft.repair_options().get("value"))
            optional_select("Value to write", value, favourable, placeholder="The commonest")
        option_widget(workspace, "Only inside flagged groups", "groups_only")


def repair_plan_form(workspace: Workspace, analysis: Analysis) -> None:
    """Draw the controls for the repair's method and extent."""
    if analysis.study_of_whole_audit.question.better is not None:
        left, right = st.columns(2, vertical_alignment="bottom")
        with left:
            budget, shown = workspace.draft["budget"], analysis.study.outcome.measure.display_factor
            place = bind_widget_to_option(workspace, "budget").with_displayed_value(
                budget and shown * budget, lambda typed: typed and typed / shown
            )
            number_input(
                "Budget", place, 0.0, 1e15, value=None, placeholder="As much as closes the gap", format="%.12g"
            )
            option_widget(workspace, "Only inside flagged groups", "groups_only")
        with right:
            option_widget(workspace, "Months of back pay", "back_pay", placeholder="None")
            option_widget(workspace, "The amounts are a month's, not a year's", "monthly")
        return
    question, uses = analysis.study_of_whole_audit.question, [ENGLISH(METHOD_USES[method]) for method in RepairMethod]
    method = radio(
        "Method",
        bind_widget_to_option(workspace, "method"),
        list(RepairMethod),
        format_func=display_name_formatter(METHOD_NAMES),
        captions=uses,
    )
    if method == RepairMethod.RELABEL:
        _relabelling_controls(workspace, question.favourable)
    elif method == RepairMethod.REMOVE:
        others = [name for name in analysis.table_columns.names if name not in (question.outcome, *question.sensitive)]
        offered = [*(stand_in.name for stand_in in analysis.overview().stand_ins), *others]
        dropped = bind_widget_to_option(workspace, "drop").with_displayed_value(
            workspace.draft.repair_options()["drop"], tuple
        )
        multiselect("Stand-ins to remove as well (the most telling first)", dropped, offered)


def _repair_size_phrase(analysis: Analysis, repaired: Repaired) -> TranslatableText:
    formatter = repair_number_formatter(analysis.study_of_whole_audit, repaired)
    if repaired.cost_details:
        return say("costs {amount}", amount=formatter.amount(repaired.cost))
    return say("changes {number}", number=formatter.number(repaired.changed))


def ask_about_unreviewed_context_variables(workspace: Workspace, analysis: Analysis) -> None:
    """Before the repaired table is downloaded, ask whether its unreviewed context variables are fair reasons, if the
    answers would change the repair much.
    """
    if (found := analysis.repair_without_unreviewed_variables()) is None:
        return
    names, other = found
    ours, theirs = (_repair_size_phrase(analysis, made) for made in (analysis.repair(), other))
    message = say(
        "If {columns} may count, the repair {ours}. If not, it {theirs}.",
        columns=join_with_and(map(ColumnHeading, names)),
        ours=ours,
        theirs=theirs,
    )
    no_acquittal = say("Nothing is repaired where no gap is established. That does not show that there is none.")
    lines = [message] if other.changed else [message, no_acquittal]
    show_blocks(Callout(CalloutTone.CAUTION, say("Answer this before you download"), lines))
    for concern in (
        asked for asked in analysis.open_questions() if asked.column in names and not asked.is_about_data_error
    ):
        fair_reason_radio_buttons(
            workspace, concern.column or "", sentences_explaining_concern(concern), ContextVariableJudgement.NONE
        )


def repair_downloads(workspace: Workspace, analysis: Analysis, repaired: Repaired) -> None:
    """Draw the downloads of the repaired table and its changes, with a warning about cells that look like formulas."""
    risky = workspace.memo.get("formulas", repaired, lambda: formula_cells(repaired.dataset))
    neutralise = True
    if len(risky):
        lines = [say("In the CSV files they get a leading apostrophe. The Excel file stores them as text.")]
        title = say_singular_or_plural(
            "A spreadsheet would run {count} cell of this table as a formula",
            "A spreadsheet would run {count} cells of this table as a formula",
            len(risky),
        )
        show_blocks(Callout(CalloutTone.CAUTION, title, lines))
        with st.expander("Which cells"):
            data_grid(risky)
        neutralise = not option_widget(workspace, "Leave these cells untouched in the CSV files", "keep_formulas")
    stem = download_contents.file_name_stem(workspace.open_audit.name)
    if too_large := workspace.open_audit.size_in_bytes > MAX_BYTES or repaired.table.size > MAX_BYTES // 4:
        show_blocks(
            Text(
                say(
                    "This table is too large to download through a browser. Save the question and settings on the "
                    "Report page, and give them to the command: fairaudit run"
                ),
                small=True,
            )
        )
    too_long = len(repaired.table) >= EXCEL_ROWS
    why = "This table has more rows than an Excel sheet holds." if too_long else None
    as_csv = partial(download_contents.repaired_csv, neutralise)
    changes = partial(download_contents.changes_csv, neutralise)
    with st.container(horizontal=True):
        download_button(workspace, "Repaired CSV", f"{stem}-repaired.csv", as_csv, type="primary", disabled=too_large)
        download_button(
            workspace,
            "Repaired Excel",
            f"{stem}-repaired.xlsx",
            download_contents.repaired_excel,
            disabled=too_long,
            help=why,
        )
        download_button(workspace, "List of changes", f"{stem}-changes.csv", changes)
        if repaired.cost_details and len(repaired.cost_details.back_pay.by_row):
            download_button(workspace, "Back pay by person", f"{stem}-back-pay.csv", download_contents.back_pay_csv)
        download_button(
            workspace,
            "Data sheet",
            f"{stem}-{DATA_SHEET}",
            lambda w: data_sheet_pdf(w.analysis_of_selected_comparison()),
        )
        if st.button("Open as the new dataset", icon=":material/open_in_new:"):
            _open_repaired_table(workspace, analysis, repaired, f"{stem}-repaired")
    if repaired.cost_details and len(repaired.cost_details.to_check):
        with st.expander("The people to check by hand"):
            data_grid(repaired.cost_details.to_check)
    if len(repaired.changes):
        with st.expander("See the changes"):
            data_grid(changes_frame(analysis.study_of_whole_audit, repaired))


def _open_repaired_table(workspace: Workspace, analysis: Analysis, repaired: Repaired, name: str) -> None:
    origin = repaired.dataset.source.name or workspace.open_audit.name
    table = repaired.dataset.with_table(repaired.table, name=f"{name} (repaired from {origin})", sha256="")
    method = repaired.plan.method
    unweighted = say("The audit does not use the column of weights, so its figures are those of the original.")
    options, asked = analysis.settings.values(), analysis.request.question
    if method != RepairMethod.REMOVE:
        options |= repaired.question.values()
        options |= {"sensitive": asked.sensitive, "protected": asked.protected, "reference": asked.reference}
    options |= {answer: workspace.draft[answer] for answer in ("accepted", "doubtful")}
    open_table_with_options(workspace, name, table, options, unweighted if method == RepairMethod.REWEIGH else None)
    switch_to_page("Data" if method == RepairMethod.REMOVE else "Overview")
