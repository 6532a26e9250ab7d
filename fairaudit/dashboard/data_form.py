"""The Data page's parts: opening a table, saying how to read it, and describing its columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import streamlit as st

from fairaudit.core import long_tasks
from fairaudit.core.errors import InputError
from fairaudit.core.messages import ColumnHeading, TranslatableText, join_with_separator, say
from fairaudit.dashboard.opening import (
    append_to_previous_audit_as_period,
    open_audits,
    open_table,
    open_table_with_options,
)
from fairaudit.dashboard.page_frame import showing_input_errors, switch_to_page
from fairaudit.dashboard.server import UPLOAD_TOKEN_PARAMETER, redeem_token_for_command_line_file
from fairaudit.dashboard.show import columns_in_threes, show_block_with_button, show_blocks
from fairaudit.dashboard.widgets import (
    bind_widget_to_column_option,
    bind_widget_to_display_setting,
    bind_widget_to_option,
    file_uploader_cleared_after_use,
    option_widget,
    optional_select,
)
from fairaudit.engine.audit_file import EXTENSION, is_audit_file, read_audits
from fairaudit.engine.workspace import Workspace
from fairaudit.experiments.samples import SAMPLES
from fairaudit.report.blocks import Callout, CalloutTone, Table, Text
from fairaudit.report.tables import Row
from fairaudit.report.text.phrases import KINDS_IN_WORDS
from fairaudit.report.text.renderer import mentions_dashboard_control
from fairaudit.spec.reading import KINDS
from fairaudit.tables.combine import InputFiles, Upload
from fairaudit.tables.io.delimited import SEPARATORS
from fairaudit.tables.io.read import EXTENSIONS
from fairaudit.tables.meaning.columns import Columns

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (Windows)",
    "mac_roman": "Western European (old Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese",
    "gb18030": "Chinese (simplified)",
    "cp950": "Chinese (traditional)",
    "cp949": "Korean",
}


def _open_upload(workspace: Workspace, upload: Upload, defer_reading: bool = False) -> None:
    workspace.view.pop("refused table", None)
    try:
        if is_audit_file(upload):
            open_audits(workspace, read_audits(upload))
            if workspace.is_confirmed:
                switch_to_page("Overview")
        else:
            carried = open_table(workspace, upload, defer_reading)
            workspace.view["carried"] = carried
    except InputError as error:
        workspace.view.pop("named", None)
        can_be_told = not is_audit_file(upload) and (error.remedies or mentions_dashboard_control(error.words))
        workspace.view["refused table"] = (upload.name, error.words, upload if can_be_told else None)
    st.rerun()


def _show_refused_upload(workspace: Workspace, name: str, why: TranslatableText, upload: Upload | None) -> None:
    unchanged = [say("Your audit is as it was.")] if workspace.open_audit.table_source is not None else []
    show_blocks(Callout(CalloutTone.CAUTION, say("“{name}” was not opened", name=name), [why, *unchanged]))
    with st.container(horizontal=True):
        if upload and st.button("Open it, and let me say how to read it"):
            _open_upload(workspace, upload, defer_reading=True)
        st.button("Never mind", on_click=workspace.view.pop, args=("refused table", None))


def previous_audit_button(workspace: Workspace) -> None:
    """Draw a button that returns to the audit that was open before the current one."""
    if (previous := workspace.book.previous) is None:
        return
    if show_block_with_button(
        Text(say("Your audit of “{name}” is still there, with its notes.", name=previous.name), small=True),
        "Go back to it",
    ):
        workspace.open(previous)
        st.rerun()


def _offer_to_compare_with_previous_file(workspace: Workspace) -> None:
    question = Text(say("Is this the next period? Put it after the earlier table, and see what changed."))
    if show_block_with_button(question, "Compare the periods", type="primary"):
        with showing_input_errors(workspace):
            append_to_previous_audit_as_period(workspace)
            switch_to_page("Periods" if workspace.is_confirmed else "Question")


def choose_table(workspace: Workspace) -> None:
    """Draw the file uploader, any message about the last upload, and the sample tables."""
    label = "Upload a table of decisions or of totals, or a saved audit"
    if UPLOAD_TOKEN_PARAMETER in st.query_params:  # what it names stays in the view, in case this run is cut off
        workspace.view["named"] = redeem_token_for_command_line_file(st.query_params.pop(UPLOAD_TOKEN_PARAMETER))
    if workspace.view.get("named", True) is None and workspace.open_audit.table_source is None:
        show_blocks(
            Callout(
                CalloutTone.NOTE,
                say("That address works only once"),
                [say("Start the command again to get a new one.")],
            )
        )
    if upload := file_uploader_cleared_after_use(label, "table", [*EXTENSIONS, EXTENSION]) or workspace.view.get(
        "named"
    ):
        _open_upload(workspace, upload)
    with st.container():
        if refused := workspace.view.get("refused table"):
            _show_refused_upload(workspace, *refused)
        if carried := workspace.view.get("carried"):
            show_blocks(carried)
        if workspace.view.get("comparable"):
            _offer_to_compare_with_previous_file(workspace)
        previous_audit_button(workspace)
    with st.expander("Or open a sample", expanded=not workspace.open_audit.name):
        for column, sample in zip(columns_in_threes(len(SAMPLES)), SAMPLES, strict=True):
            with column:
                if st.button(sample.title, width="stretch"):
                    origin = InputFiles(Upload(sample.file, sample.path.read_bytes()))
                    options = sample.question.values() | sample.period_and_cutoff_options.values()
                    open_table_with_options(workspace, sample.file, origin, options, sample.what_to_look_for)
                    switch_to_page("Overview")
                show_blocks(Text(sample.what_to_look_for), Text(sample.credit, small=True))


def file_reading_controls(workspace: Workspace, expanded: bool) -> None:
    """Draw the controls for how the file is read. A control stays empty while its option is detected from the file."""
    if workspace.columns is not None:
        workspace.view["sheets"] = workspace.columns.dataset.source.sheets  # still on offer after a choice that fails
    elif workspace.problem and (sheets := [one["sheet"] for one in workspace.problem.remedies if "sheet" in one]):
        workspace.view["sheets"] = sheets
    automatic: dict[str, Any] = {"placeholder": "Automatic"}

    def pick(label: str, name: str, choices: Mapping[Any, str]) -> None:
        place = bind_widget_to_option(workspace, name)
        offered = [*choices, *([] if place.value in (None, *choices) else [place.value])]
        optional_select(label, place, offered, format_func=lambda choice: choices.get(choice, choice), **automatic)

    with st.expander("Change how the file is read", expanded=expanded):
        left, middle, right = st.columns(3)
        with left:
            pick("Separator", "separator", {name: name for name in SEPARATORS.values()})
            option_widget(workspace, "Header row (0 for none)", "header_row", **automatic)
        with middle:
            pick("Encoding", "encoding", _ENCODINGS)
            option_widget(workspace, "Rows of totals or notes to skip at the end", "footer_rows", **automatic)
        with right:
            pick("Decimal mark", "decimal", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"})
            pick("Order of dates", "day_first", {True: "Day first: 31/12/2024", False: "Month first: 12/31/2024"})
        if len(sheets := workspace.view.get("sheets", ())) > 1:
            pick("Sheet", "sheet", {name: name for name in sheets})


def describe_columns(columns: Columns) -> Table:
    """Return a table of each column's kind, missing cells, number of distinct values and typical values."""
    rows: list[Row] = []
    for done, name in enumerate(columns.names):
        long_tasks.report_progress("Looking over the columns", done / len(columns.names))
        column = columns[name]
        examples = join_with_separator(", ", (label[:30] for label in column.commonest_values(4)))
        if len(column.numbers) > 4:
            examples = say("{low} to {high}", low=column.label(0), high=column.label(len(column.numbers) - 1))
        rows.append(
            {
                say("Column"): ColumnHeading(name),
                say("Kind"): KINDS_IN_WORDS[column.kind],
                say("Missing"): np.count_nonzero(column.codes < 0),
                say("Different values"): column.distinct_count,
                say("Range or commonest values"): examples,
            }
        )
    return Table.from_rows(say("Columns"), rows)


def column_type_controls(workspace: Workspace, columns: Columns) -> None:
    """Draw the controls that override whether a column is read as numbers, dates, categories or exact text."""
    with st.expander("Change a column's kind"):
        show_blocks(
            Text(
                say("Make numeric codes a category. Exact text keeps apart values that differ only in case."),
                small=True,
            )
        )
        left, right = st.columns(2)
        with left:
            name = optional_select(
                "Column", bind_widget_to_display_setting(workspace, "column to change"), columns.names
            )
        if name is not None:
            with right:
                place = bind_widget_to_column_option(workspace, "kinds", name, columns.corrections.kinds.get(name))
                optional_select("Kind", place, KINDS, placeholder="Automatic")
