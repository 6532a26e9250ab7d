"""The screen that says how the table was understood. Each line can be changed where it stands."""

from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
import streamlit as st

from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import required, slot, text
from fairaudit.engine.workspace import Workspace
from fairaudit.propose.account import Item, Place, account
from fairaudit.report.blocks import Text
from fairaudit.report.parts.account import column_sentence, item_name
from fairaudit.study.prepare import Study


def _move(workspace: Workspace, moves: dict[Place, dict[str, Any]], place: Place) -> None:
    workspace.apply(moves[place])


def _item(workspace: Workspace, item: Item) -> None:
    left, right = st.columns(2, vertical_alignment="center")
    with left:
        show(Text(f"{item_name(item)}, {item.rows:,} rows"))
    with right:
        place = slot(workspace, f"place/{item.column}/{item.value}", item.place, partial(_move, workspace, item.moves))
        required("Counts as", place, list(item.moves), label_visibility="collapsed", disabled=len(item.moves) < 2)


def _factor(workspace: Workspace, value: str, typed: str) -> None:
    factors = workspace.draft["factors"] | {value: typed.strip().replace(",", ".")}
    workspace.draft.choose("factors", {unit: factor for unit, factor in factors.items() if factor})


def factors_form(workspace: Workspace) -> None:
    """A field beside each unit that the amounts are in."""
    if (name := workspace.draft["amounts_in"]) is None:
        return
    column, factors = workspace.draft.columns[name], workspace.draft["factors"]
    show(
        Text(
            "People are compared within each unit. For means and costs, type what each is worth in one of them.",
            small=True,
        )
    )
    for code in np.argsort(-column.counts, kind="stable")[:40]:
        left, right = st.columns(2, vertical_alignment="center")
        with left:
            show(Text(f"“{(label := column.label(code))}”, {column.counts[code]:,} rows"))
        with right:
            place = slot(workspace, f"factor/{label}", factors.get(label), partial(_factor, workspace, label))
            text("Worth", place, label_visibility="collapsed", placeholder="Its worth, such as 0.09")


def account_form(workspace: Workspace, study: Study) -> None:
    """A line for each column."""
    items = workspace.memo.get(account, study, lambda: account(study))
    for name, of_column in groupby(items, lambda item: item.column):
        some, (left, right) = list(of_column), st.columns([7, 1], vertical_alignment="center")
        with left:
            show(Text(column_sentence(some), small=True))
        with right.popover("Change", type="tertiary", key=f"change {name}"):
            for item in some:
                _item(workspace, item)
