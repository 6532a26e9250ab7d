"""The Data page's parts: opening a table, saying how to read it, and describing its columns."""

import numpy as np
import pandas as pd
import streamlit as st

from fairaudit import work
from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import Form, take_upload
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


def choose_table(own: Workspace) -> None:
    if upload := take_upload("Upload a table with one row per decision", "table", EXTENSIONS):
        own.open_file(*upload)
        st.rerun()
    with st.expander("Or open a sample", expanded=not own.name):
        for column, sample in zip(st.columns(len(SAMPLES)), SAMPLES, strict=True):
            with column:
                if st.button(sample.title, width="stretch"):
                    own.open_file(sample.file, sample.path.read_bytes(), sample.question, sample.look_for)
                    own.confirm_choices()
                    st.rerun()
                show(Text(sample.look_for), Text(sample.credit, small=True))


def reading_controls(own: Workspace, expanded: bool) -> None:
    """Each control is empty while its option is worked out from the file."""
    form = Form(own, own.choices.setdefault("reading", dict(own.reading)), "reading/")
    sheets = own.choices["sheets"] = own.columns.dataset.source.sheets if own.columns else own.choices.get("sheets", [])
    automatic = {"placeholder": "Automatic"}
    with st.expander("Change how the file is read", expanded=expanded):
        left, middle, right = st.columns(3)
        with left:
            separators = list(dict.fromkeys([*SEPARATORS.values(), *filter(None, [form.values.get("separator")])]))
            form.one("Separator", "separator", separators, **automatic)
            form.number("Header row (0 for none)", "header_row", None, 0, 100_000, value=None, **automatic)
        with middle:
            encodings = list(dict.fromkeys([*_ENCODINGS, *filter(None, [form.values.get("encoding")])]))
            form.one(
                "Encoding", "encoding", encodings, format_func=lambda name: _ENCODINGS.get(name, name), **automatic
            )
            form.number(
                "Rows of totals or notes to skip at the end", "footer_rows", None, 0, 100_000, value=None, **automatic
            )
        with right:
            marks = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
            form.one("Decimal mark", "decimal", list(marks), format_func=marks.get, **automatic)
            orders = {True: "Day first: 31/12/2024", False: "Month first: 12/31/2024"}
            form.one("Order of dates", "day_first", list(orders), format_func=orders.get, **automatic)
        if len(sheets) > 1:
            form.one("Sheet", "sheet", sheets, **automatic)


def apply_reading(own: Workspace) -> None:
    chosen = own.choices.get("reading", own.reading)
    own.read_with({name: value for name, value in chosen.items() if value is not None})
    own.load()


def describe_columns(columns: Columns) -> Table:
    rows = []
    for done, name in enumerate(columns.names):
        work.report("Looking over the columns", done / len(columns.names))
        column = columns[name]
        examples = ", ".join(label[:30] for label in column.commonest(4))
        if len(column.numbers) > 4:
            examples = f"{column.spell(column.numbers[0])} to {column.spell(column.numbers[-1])}"
        rows.append((name, column.kind, int(np.count_nonzero(column.codes < 0)), column.levels, examples))
    return Table(
        "Columns",
        pd.DataFrame(rows, columns=["Column", "Kind", "Missing", "Different values", "Range or commonest values"]),
    )


def kind_controls(own: Workspace, columns: Columns) -> None:
    with st.expander("Change a column's kind"):
        show(Text("Make numeric codes a category. Exact text keeps apart values that differ only in case.", small=True))
        left, right = st.columns(2)
        with left:
            name = Form(own).one("Column", "column to change", columns.names)
        if name is not None:
            with right:
                kind = Form(own, own.choices.setdefault("kind choices", dict(columns.kinds)), "kind/").one(
                    "Kind", name, KINDS, placeholder="Automatic"
                )
            if kind != columns.kinds.get(name):
                own.set_kinds({column: chosen for column, chosen in (columns.kinds | {name: kind}).items() if chosen})
                st.rerun()
