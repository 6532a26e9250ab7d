"""The Repair page's choices and downloads."""

from dataclasses import asdict
from pathlib import PurePath
from typing import Any

import streamlit as st

from fairaudit.analysis import Analysis
from fairaudit.dashboard.shell import go_to
from fairaudit.dashboard.show import grid, show
from fairaudit.dashboard.widgets import Form, download
from fairaudit.dashboard.workspace import Workspace
from fairaudit.errors import counted
from fairaudit.people.scores import WORSE
from fairaudit.present.blocks import Callout, Heading, Text, Tone
from fairaudit.present.words import METHOD_USES, SCORE_MEANINGS, SCORE_NAMES
from fairaudit.repair.result import Method, Plan, Repaired
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.write import EXCEL_ROWS, csv_bytes, excel_bytes, formula_cells

_AMOUNTS = ("Just enough to close the gap", "By a score threshold", "By a share of the protected class")


def _relabelling(form: Form, analysis: Analysis, saved: Plan) -> dict[str, Any]:
    distance = 0.5 if saved.threshold is None else abs(saved.threshold)
    percent = 5.0 if saved.share is None else 100 * saved.share
    left, middle, right = st.columns(3)
    chosen: dict[str, Any] = {}
    with left:
        amount = form.radio(
            "How many", "amount", _AMOUNTS, _AMOUNTS[(saved.threshold is not None) + 2 * (saved.share is not None)]
        )
    with middle:
        chosen["score"] = form.required("Worst first, by the score", "score", list(WORSE), format_func=SCORE_NAMES.get)
        show(Text(f"For each protected person: {SCORE_MEANINGS[chosen['score']]}.", small=True))
        if amount == _AMOUNTS[1]:
            chosen["threshold"] = form.number(
                "At least this far to the worse side", "distance", distance, 0.0, 1.0, step=0.05
            )
        elif amount == _AMOUNTS[2]:
            chosen["share"] = form.number("Share to relabel (%)", "percent", percent, 0.0, 100.0, step=0.5) / 100
    with right:
        if len(favourable := analysis.study.question.favourable) > 1:
            chosen["value"] = form.one("Value to write", "value", favourable, placeholder="The commonest")
        chosen["groups_only"] = form.tick("Only inside flagged groups", "groups_only")
    return chosen


def choose_plan(own: Workspace, analysis: Analysis) -> Plan:
    saved = own.plan
    form = Form(own, own.choices.setdefault("repair form", asdict(saved) | {"drop": saved.drop or None}), "repair/")
    method = form.radio(
        "Method", "method", list(Method), format_func=str.capitalize, captions=[METHOD_USES[m] for m in list(Method)]
    )
    chosen = _relabelling(form, analysis, saved) if method == Method.RELABEL else {}
    if method == Method.REMOVE:
        question, ranked = analysis.study.question, analysis.overview().stand_ins
        others = [name for name in analysis.columns.names if name not in (question.outcome, *question.sensitive)]
        offered = list(dict.fromkeys([*(one.name for one in ranked), *others]))
        strong = [one.name for one in ranked if one.strong]
        chosen["drop"] = form.several("Stand-ins to remove as well (the most telling first)", "drop", offered, strong)
    own.choices["plan"] = {"method": method} | chosen
    return own.plan


def _repaired(own: Workspace) -> Repaired:
    return own.current().repair(own.plan)


def exports(own: Workspace, analysis: Analysis, repaired: Repaired) -> None:
    show(Heading("Download"))
    risky = own.latest("formulas", repaired, lambda: formula_cells(repaired.dataset))
    neutralise = True
    if len(risky):
        lines = ["In the CSV files they get a leading apostrophe. The Excel file stores them as text."]
        show(
            Callout(
                Tone.CAUTION, f"A spreadsheet would run {counted(len(risky), 'cell')} of this table as a formula", lines
            )
        )
        with st.expander("Which cells"):
            grid(risky)
        neutralise = not Form(own).tick("Leave these cells untouched in the CSV files", "keep formulas")
    stem = PurePath(own.name).name.partition(".")[0]
    with st.container(horizontal=True):
        download(
            own,
            "Repaired CSV",
            f"{stem}-repaired.csv",
            lambda w: csv_bytes(_repaired(w).dataset, neutralise=neutralise),
            type="primary",
        )
        too_long = len(repaired.table) >= EXCEL_ROWS
        download(
            own,
            "Repaired Excel",
            f"{stem}-repaired.xlsx",
            lambda w: excel_bytes({"Repaired": _repaired(w).dataset}),
            disabled=too_long,
            help="This table has more rows than an Excel sheet holds." if too_long else None,
        )
        download(
            own,
            "List of changes",
            f"{stem}-changes.csv",
            lambda w: csv_bytes(Dataset(_repaired(w).changes), neutralise=neutralise),
        )
        if st.button("Open as the new dataset", icon=":material/open_in_new:"):
            _reopen(own, analysis, repaired, f"{stem}-repaired")
    if len(repaired.changes):
        with st.expander("See the changes"):
            grid(repaired.changes)


def _reopen(own: Workspace, analysis: Analysis, repaired: Repaired, name: str) -> None:
    origin = repaired.dataset.source.name or own.name
    table = repaired.dataset.with_table(repaired.table, name=f"{name} (repaired from {origin})", sha256="")
    method = repaired.plan.method
    hint = "The audit does not use the column of weights, so its figures are those of the original." * (
        method == Method.REWEIGH
    )
    own.open_table(name, table, None if method == Method.REMOVE else repaired.question, hint)
    own.choices |= asdict(analysis.settings)
    if method == Method.REMOVE:
        go_to("Data")
    own.confirm_choices()
    go_to("Overview")
