"""The Lab page's three demonstrations, on tables with planted discrimination."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from fairaudit.core.messages import say
from fairaudit.dashboard.opening import open_table_with_options
from fairaudit.dashboard.page_frame import switch_to_page
from fairaudit.dashboard.show import show_blocks
from fairaudit.dashboard.widgets import WidgetBinding, bind_widget_to_display_setting, checkbox, number_input, radio
from fairaudit.engine.workspace import Workspace
from fairaudit.experiments import adult, hiring, process
from fairaudit.experiments.lab import adult_experiment_blocks, hiring_experiment_blocks, hiring_stages_experiment_blocks
from fairaudit.report.blocks import Text
from fairaudit.spec.question import Question
from fairaudit.spec.settings import CompareWith
from fairaudit.tables.dataset import Dataset

_LAB_KEY_PREFIX = "lab/"  # begins the names of what stays set when the Lab sends its table on


def _bind_lab_widget(workspace: Workspace, name: str, default: object = None) -> WidgetBinding:
    return bind_widget_to_display_setting(workspace, _LAB_KEY_PREFIX + name, default)


def _run_button(workspace: Workspace, choice: tuple[object, ...]) -> bool:
    if st.button("Run", type="primary"):
        workspace.view[f"{_LAB_KEY_PREFIX}ran"] = choice
    return workspace.view.get(f"{_LAB_KEY_PREFIX}ran") == choice


def _button_to_audit_generated_table(
    workspace: Workspace, name: str, table: pd.DataFrame, question: Question, compare: CompareWith
) -> None:
    if st.button("Audit this table", icon=":material/arrow_forward:", help="Opens it as a new audit."):
        dials = workspace.view
        options = question.values() | {"compare": compare}
        open_table_with_options(workspace, name, Dataset(table), options)
        workspace.view |= {dial: value for dial, value in dials.items() if dial.startswith(_LAB_KEY_PREFIX)}
        switch_to_page("Overview")


def planted_hiring_bias_demo(workspace: Workspace) -> None:
    """Draw the demonstration that plants disadvantaged groups in a made-up hiring table, and searches for them."""
    show_blocks(
        Text(
            say(
                "10,000 made-up applicants. Each planted group is a quarter of them; the rest are refused half the "
                "time."
            )
        )
    )
    left, middle, right = st.columns(3)
    with left:
        groups = radio("Planted groups", _bind_lab_widget(workspace, "groups", 2), (1, 2, 3), horizontal=True)
        refused = number_input(
            "Their refusal rate (%); 50 plants nothing", _bind_lab_widget(workspace, "refused", 80), 50, 100, step=5
        )
    with middle:
        noise = checkbox("Noise: others share the groups' context values", _bind_lab_widget(workspace, "noise", True))
        overlap = checkbox("Overlap: the groups share a context value", _bind_lab_widget(workspace, "overlap"))
        shared_age = checkbox("Harder: two groups share an age band", _bind_lab_widget(workspace, "shared_age"))
    with right:
        seed = number_input("Seed", _bind_lab_widget(workspace, "seed", 0), 0, 9_999)
    design = hiring.Scenario(groups, noise, overlap, shared_age)
    if _run_button(workspace, choice := (design, refused, seed)):
        made = workspace.memo.get(
            "lab table", choice, lambda: hiring.generate_hiring_table(design, seed, refused=refused / 100)
        )
        blocks = workspace.memo.get("lab result", choice, lambda: hiring_experiment_blocks(made, refused / 100))
        free = [age for age in hiring.AGES if all(group["Age"] != age for group in made.planted_groups)]
        question = replace(hiring.QUESTION, reference=tuple(free))
        _button_to_audit_generated_table(
            workspace, "Generated hiring table", made.table, question, CompareWith.EVERYONE
        )
        show_blocks(*blocks)


def adult_census_demo(workspace: Workspace) -> None:
    """Draw the demonstration that alters the Adult census table, and compares people's scores before and after."""
    show_blocks(
        Text(say("The Adult census table, non-white against white, changed as in the experiment of Pappadà and Pauli."))
    )
    left, middle, right = st.columns([2, 1, 1])
    with left:
        place = _bind_lab_widget(workspace, "scenario", "c")
        name = radio("Scenario", place, list(adult.SCENARIOS), format_func=adult.SCENARIOS.get)
    with middle:
        idle = name != "c"
        harmed = number_input(
            "Non-white people turned down", _bind_lab_widget(workspace, "harmed", 200), 0, 2_000, step=50, disabled=idle
        )
        helped = number_input(
            "White people favoured", _bind_lab_widget(workspace, "helped", 2_000), 0, 5_000, step=250, disabled=idle
        )
    with right:
        neighbours = radio("Neighbours for δ", _bind_lab_widget(workspace, "k", 16), (8, 16, 32), horizontal=True)
        seed = number_input("Seed", _bind_lab_widget(workspace, "seed", 0), 0, 9_999)
    if _run_button(workspace, choice := (name, harmed, helped, neighbours, seed)):
        memo = workspace.memo
        original = memo.get("lab adult", (), adult.analysis_of_unaltered_table)
        table, question = memo.get(
            "lab table", choice, lambda: adult.scenario_table(original, name, seed, harmed, helped)
        )
        blocks = memo.get(
            "lab result", choice, lambda: adult_experiment_blocks(original, name, table, question, neighbours)
        )
        _button_to_audit_generated_table(
            workspace, f"Adult, scenario {name}", table, question, CompareWith.LIKE_FOR_LIKE
        )
        show_blocks(*blocks)


def hiring_stages_demo(workspace: Workspace) -> None:
    """Draw the demonstration that plants a barrier at one stage of a made-up hiring process, and looks for it."""
    show_blocks(
        Text(say("5,000 made-up applicants over one year. They are screened, interviewed, made an offer and hired."))
    )
    left, middle, right = st.columns(3)
    with left:
        stage = radio(
            "Women are held back from being", _bind_lab_widget(workspace, "stage", "Interviewed"), process.STAGES[1:]
        )
    with middle:
        barrier = number_input(
            "By so many points; 0 plants nothing", _bind_lab_widget(workspace, "barrier", 15), 0, 25, step=5
        )
        since = radio("From the quarter", _bind_lab_widget(workspace, "since", 1), (1, 2, 3, 4), horizontal=True)
        mix = checkbox("From July on, the mix of applicants moves", _bind_lab_widget(workspace, "mix"))
    with right:
        place = _bind_lab_widget(workspace, "test", 0.0)
        lower = number_input("The test underrates women by (standard deviations)", place, 0.0, 1.0, step=0.25)
        seed = number_input("Seed", _bind_lab_widget(workspace, "seed", 0), 0, 9_999)
    truth = process.SimulatedDiscrimination(stage if barrier else None, barrier / 100, since, mix, lower)
    if _run_button(workspace, choice := (truth, seed)):
        table = workspace.memo.get("lab table", choice, lambda: process.simulate_hiring_process(truth, seed=seed))
        blocks = workspace.memo.get("lab result", choice, lambda: hiring_stages_experiment_blocks(table, truth))
        _button_to_audit_generated_table(
            workspace, "Generated hiring process", table, process.QUESTION, CompareWith.LIKE_FOR_LIKE
        )
        show_blocks(*blocks)
