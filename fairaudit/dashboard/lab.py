"""The Lab page's three demonstrations, on tables with planted discrimination."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard.opening import open_with_options
from fairaudit.dashboard.shell import switch_to_page
from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import WidgetSlot, checkbox, display_setting_slot, number_input, radio
from fairaudit.engine.workspace import Workspace
from fairaudit.experiments import adult, hiring, process
from fairaudit.experiments.lab import adult_blocks, hiring_blocks, process_blocks
from fairaudit.report.blocks import Text
from fairaudit.spec.question import Question
from fairaudit.spec.settings import CompareWith
from fairaudit.tables.dataset import Dataset

_LAB_KEY_PREFIX = "lab/"  # begins the names of what stays set when the Lab sends its table on


def _lab_widget_slot(workspace: Workspace, name: str, default: object = None) -> WidgetSlot:
    return display_setting_slot(workspace, _LAB_KEY_PREFIX + name, default)


def _run_button(workspace: Workspace, choice: tuple[object, ...]) -> bool:
    if st.button("Run", type="primary"):
        workspace.view[f"{_LAB_KEY_PREFIX}ran"] = choice
    return workspace.view.get(f"{_LAB_KEY_PREFIX}ran") == choice


def _audit_table_button(
    workspace: Workspace, name: str, table: pd.DataFrame, question: Question, compare: CompareWith
) -> None:
    if st.button("Audit this table", icon=":material/arrow_forward:", help="Opens it as a new audit."):
        dials = workspace.view
        options = question.values() | {"compare": compare}
        open_with_options(workspace, name, Dataset(table), options)
        workspace.view |= {dial: value for dial, value in dials.items() if dial.startswith(_LAB_KEY_PREFIX)}
        switch_to_page("Overview")


def planted_hiring_bias_demo(workspace: Workspace) -> None:
    """Draw the demonstration that plants disadvantaged groups in a made-up hiring table, and searches for them."""
    show(
        Text(
            say(
                "10,000 made-up applicants. Each planted group is a quarter of them; the rest are refused half the "
                "time."
            )
        )
    )
    left, middle, right = st.columns(3)
    with left:
        groups = radio("Planted groups", _lab_widget_slot(workspace, "groups", 2), (1, 2, 3), horizontal=True)
        refused = number_input(
            "Their refusal rate (%); 50 plants nothing", _lab_widget_slot(workspace, "refused", 80), 50, 100, step=5
        )
    with middle:
        noise = checkbox("Noise: others share the groups' context values", _lab_widget_slot(workspace, "noise", True))
        overlap = checkbox("Overlap: the groups share a context value", _lab_widget_slot(workspace, "overlap"))
        shared_age = checkbox("Harder: two groups share an age band", _lab_widget_slot(workspace, "shared_age"))
    with right:
        seed = number_input("Seed", _lab_widget_slot(workspace, "seed", 0), 0, 9_999)
    design = hiring.Scenario(groups, noise, overlap, shared_age)
    if _run_button(workspace, choice := (design, refused, seed)):
        made = workspace.memo.get(
            "lab table", choice, lambda: hiring.generate_hiring_table(design, seed, refused=refused / 100)
        )
        blocks = workspace.memo.get("lab result", choice, lambda: hiring_blocks(made, refused / 100))
        free = [age for age in hiring.AGES if all(group["Age"] != age for group in made.planted_groups)]
        question = replace(hiring.QUESTION, reference=tuple(free))
        _audit_table_button(workspace, "Generated hiring table", made.table, question, CompareWith.EVERYONE)
        show(*blocks)


def adult_census_demo(workspace: Workspace) -> None:
    """Draw the demonstration that alters the Adult census table, and compares people's scores before and after."""
    show(
        Text(say("The Adult census table, non-white against white, changed as in the experiment of Pappadà and Pauli."))
    )
    left, middle, right = st.columns([2, 1, 1])
    with left:
        place = _lab_widget_slot(workspace, "scenario", "c")
        name = radio("Scenario", place, list(adult.SCENARIOS), format_func=adult.SCENARIOS.get)
    with middle:
        idle = name != "c"
        harmed = number_input(
            "Non-white people turned down", _lab_widget_slot(workspace, "harmed", 200), 0, 2_000, step=50, disabled=idle
        )
        helped = number_input(
            "White people favoured", _lab_widget_slot(workspace, "helped", 2_000), 0, 5_000, step=250, disabled=idle
        )
    with right:
        neighbours = radio("Neighbours for δ", _lab_widget_slot(workspace, "k", 16), (8, 16, 32), horizontal=True)
        seed = number_input("Seed", _lab_widget_slot(workspace, "seed", 0), 0, 9_999)
    if _run_button(workspace, choice := (name, harmed, helped, neighbours, seed)):
        memo = workspace.memo
        original = memo.get("lab adult", (), adult.original_analysis)
        table, question = memo.get(
            "lab table", choice, lambda: adult.scenario_table(original, name, seed, harmed, helped)
        )
        blocks = memo.get("lab result", choice, lambda: adult_blocks(original, name, table, question, neighbours))
        _audit_table_button(workspace, f"Adult, scenario {name}", table, question, CompareWith.LIKE_FOR_LIKE)
        show(*blocks)


def hiring_stages_demo(workspace: Workspace) -> None:
    """Draw the demonstration that plants a barrier at one stage of a made-up hiring process, and looks for it."""
    show(Text(say("5,000 made-up applicants over one year. They are screened, interviewed, made an offer and hired.")))
    left, middle, right = st.columns(3)
    with left:
        stage = radio(
            "Women are held back from being", _lab_widget_slot(workspace, "stage", "Interviewed"), process.STAGES[1:]
        )
    with middle:
        barrier = number_input(
            "By so many points; 0 plants nothing", _lab_widget_slot(workspace, "barrier", 15), 0, 25, step=5
        )
        since = radio("From the quarter", _lab_widget_slot(workspace, "since", 1), (1, 2, 3, 4), horizontal=True)
        mix = checkbox("From July on, the mix of applicants moves", _lab_widget_slot(workspace, "mix"))
    with right:
        place = _lab_widget_slot(workspace, "test", 0.0)
        lower = number_input("The test underrates women by (standard deviations)", place, 0.0, 1.0, step=0.25)
        seed = number_input("Seed", _lab_widget_slot(workspace, "seed", 0), 0, 9_999)
    truth = process.PlantedBarrier(stage if barrier else None, barrier / 100, since, mix, lower)
    if _run_button(workspace, choice := (truth, seed)):
        table = workspace.memo.get("lab table", choice, lambda: process.simulate_hiring_process(truth, seed=seed))
        blocks = workspace.memo.get("lab result", choice, lambda: process_blocks(table, truth))
        _audit_table_button(workspace, "Generated hiring process", table, process.QUESTION, CompareWith.LIKE_FOR_LIKE)
        show(*blocks)
