"""The Data page's parts: opening a table, saying how to read it, and describing its columns."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from fairaudit import work
from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import (
    control,
    one,
    option,
    slot,
    take_upload,
    view,
)
from fairaudit.dashboard.workspace import Workspace
from fairaudit.experiments.samples import SAMPLES
from fairaudit.present.blocks import Table, Text
from fairaudit.tables.column import KINDS
from fairaudit.tables.columns import Columns
from fairaudit.tables.delimited import SEPARATORS
from fairaudit.tables.read import EXTENSIONS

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


def choose_table(workspace: Workspace) -> None:
    if upload := take_upload("Upload a table with one row per decision", "table", EXTENSIONS):
        workspace.open_file(*upload)
        st.rerun()
    with st.expander("Or open a sample", expanded=not workspace.name):
        for column, sample in zip(st.columns(len(SAMPLES)), SAMPLES, strict=True):
            with column:
                if st.button(sample.title, width="stretch"):
                    workspace.open_file(
                        sample.file, sample.path.read_bytes(), sample.question.values(), sample.look_for
                    )
                    workspace.confirm()
                    st.rerun()
                show(Text(sample.look_for), Text(sample.credit, small=True))


def reading_controls(workspace: Workspace, expanded: bool) -> None:
    """Each control is empty while its option is worked out from the file."""
    if workspace.columns is not None:
        workspace.view["sheets"] = workspace.columns.dataset.source.sheets  # still on offer after a choice that fails
    elif workspace.problem and (sheets := [one["sheet"] for one in workspace.problem.remedies if "sheet" in one]):
        workspace.view["sheets"] = sheets
    automatic: dict[str, Any] = {"placeholder": "Automatic"}

    def pick(label: str, name: str, choices: Mapping[Any, str]) -> None:
        place = option(workspace, name)
        offered = [*choices, *([] if place.value in (None, *choices) else [place.value])]
        one(label, place, offered, format_func=lambda choice: choices.get(choice, choice), **automatic)

    with st.expander("Change how the file is read", expanded=expanded):
        left, middle, right = st.columns(3)
        with left:
            pick("Separator", "separator", {name: name for name in SEPARATORS.values()})
            control(workspace, "Header row (0 for none)", "header_row", **automatic)
        with middle:
            pick("Encoding", "encoding", _ENCODINGS)
            control(workspace, "Rows of totals or notes to skip at the end", "footer_rows", **automatic)
        with right:
            pick("Decimal mark", "decimal", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"})
            pick("Order of dates", "day_first", {True: "Day first: 31/12/2024", False: "Month first: 12/31/2024"})
        if len(sheets := workspace.view.get("sheets", ())) > 1:
            pick("Sheet", "sheet", {name: name for name in sheets})


def describe_columns(columns: Columns) -> Table:
    rows = []
    for done, name in enumerate(columns.names):
        work.report("Looking over the columns", done / len(columns.names))
        column = columns[name]
        examples = ", ".join(label[:30] for label in column.commonest(4))
        if len(column.numbers) > 4:
            examples = f"{column.label(0)} to {column.label(len(column.numbers) - 1)}"
        rows.append((name, column.kind, int(np.count_nonzero(column.codes < 0)), column.levels, examples))
    return Table(
        "Columns",
        pd.DataFrame(rows, columns=["Column", "Kind", "Missing", "Different values", "Range or commonest values"]),
    )


def kind_controls(workspace: Workspace, columns: Columns) -> None:
    with st.expander("Change a column's kind"):
        show(Text("Make numeric codes a category. Exact text keeps apart values that differ only in case.", small=True))
        left, right = st.columns(2)
        with left:
            name = one("Column", view(workspace, "column to change"), columns.names)
        if name is not None:
            with right:
                place = slot(
                    workspace,
                    f"kinds/{name}",
                    columns.mends.kinds.get(name),
                    partial(workspace.draft.choose_for, "kinds", name),
                )
                one("Kind", place, KINDS, placeholder="Automatic")
