"""The Lab's two demonstrations."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from fairaudit.dashboard.shell import go_to
from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import Form
from fairaudit.dashboard.workspace import Workspace
from fairaudit.experiments import adult, hiring
from fairaudit.groups.results import Comparison
from fairaudit.present.blocks import Text
from fairaudit.present.lab import adult_blocks, hiring_blocks
from fairaudit.study.question import Question
from fairaudit.tables.dataset import Dataset


def _was_run(form: Form, choice: tuple[object, ...]) -> bool:
    if st.button("Run", type="primary"):
        form.values["ran"] = choice
    return form.values.get("ran") == choice


def _send_on(own: Workspace, name: str, table: pd.DataFrame, question: Question, compare: Comparison) -> None:
    if st.button("Audit this table", icon=":material/arrow_forward:", help="Opens it in place of the current table."):
        lab = own.choices["lab"]
        own.open_table(name, Dataset(table), question)
        own.choices |= {"lab": lab, "compare": compare}
        own.confirm_choices()
        go_to("Overview")


def hiring_lab(own: Workspace, form: Form) -> None:
    show(
        Text("10,000 made-up applicants. Each planted group is a quarter of them; the rest are refused half the time.")
    )
    left, middle, right = st.columns(3)
    with left:
        groups = form.radio("Planted groups", "groups", (1, 2, 3), 2, horizontal=True)
        refused = form.number("Their refusal rate (%); 50 plants nothing", "refused", 80, 50, 100, step=5)
    with middle:
        noise = form.tick("Noise: others share the groups' context values", "noise", True)
        overlap = form.tick("Overlap: the groups share a context value", "overlap")
        shared_age = form.tick("Harder: two groups share an age band", "shared_age")
    with right:
        seed = form.number("Seed", "seed", 0, 0, 9_999)
    design = hiring.Design(groups, noise, overlap, shared_age)
    if _was_run(form, choice := (design, refused, seed)):
        made = own.latest("lab table", choice, lambda: hiring.generate(design, seed, refused=refused / 100))
        blocks = own.latest("lab result", choice, lambda: hiring_blocks(made, refused / 100))
        free = [age for age in hiring.AGES if all(group["Age"] != age for group in made.planted)]
        _send_on(
            own,
            "Generated hiring table",
            made.table,
            replace(hiring.QUESTION, reference=tuple(free)),
            Comparison.EVERYONE,
        )
        show(*blocks)


def adult_lab(own: Workspace, form: Form) -> None:
    show(Text("The Adult census table, non-white against white, changed as in the experiment of Pappadà and Pauli."))
    left, middle, right = st.columns([2, 1, 1])
    with left:
        name = form.radio("Scenario", "scenario", list(adult.SCENARIOS), "c", format_func=adult.SCENARIOS.get)
    with middle:
        harmed = form.number("Non-white people turned down", "harmed", 200, 0, 2_000, step=50, disabled=name != "c")
        helped = form.number("White people favoured", "helped", 2_000, 0, 5_000, step=250, disabled=name != "c")
    with right:
        neighbours = form.radio("Neighbours for δ", "k", (8, 16, 32), 16, horizontal=True)
        seed = form.number("Seed", "seed", 0, 0, 9_999)
    if _was_run(form, choice := (name, harmed, helped, neighbours, seed)):
        original = own.latest("lab adult", (), adult.original)
        table, question = own.latest("lab table", choice, lambda: adult.scenario(original, name, seed, harmed, helped))
        blocks = own.latest("lab result", choice, lambda: adult_blocks(original, name, table, question, neighbours))
        _send_on(own, f"Adult, scenario {name}", table, question, Comparison.LIKE_FOR_LIKE)
        show(*blocks)
