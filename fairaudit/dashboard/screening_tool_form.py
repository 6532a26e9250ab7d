"""The form that prepares a test of a screening tool, by copying cases into versions that differ in a trait."""

from functools import partial

import pandas as pd
import streamlit as st

from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.dashboard.page_frame import showing_input_errors
from fairaudit.dashboard.show import data_grid, show_blocks
from fairaudit.dashboard.widgets import (
    bind_widget_to_display_setting,
    download_button,
    file_uploader_cleared_after_use,
    text_area,
)
from fairaudit.engine.workspace import Workspace
from fairaudit.report.blocks import Text, footnote
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.io.read import EXTENSIONS
from fairaudit.tables.io.write import csv_bytes
from fairaudit.tables.versions import versions

_CASES, _NAMES, _TRAITS = "cases to vary", "names to give", "traits to vary"
_DEFAULT_TRAITS = "Sex: Female, Male"


def parse_typed_traits(text: str) -> dict[str, list[str]]:
    """Return the values of each trait, from lines such as “Sex: Female, Male”."""
    traits = {}
    for heading, colon, values in (line.partition(":") for line in text.splitlines() if line.strip()):
        if not (colon and heading.strip()):
            raise InputError(say("Write each trait on a line of its own, as in “Sex: Female, Male”."))
        traits[heading.strip()] = [value.strip() for value in values.split(",") if value.strip()]
    return traits


def _test_case_versions_table(workspace: Workspace) -> pd.DataFrame:
    """Return a table of test cases for a screening tool, with one version of each case for every combination of traits.

    A trait that the uploaded names already signal is not varied separately.
    """
    names, traits = workspace.view.get(_NAMES), parse_typed_traits(workspace.view.get(_TRAITS, _DEFAULT_TRAITS))
    traits = {heading: values for heading, values in traits.items() if names is None or heading not in names.columns}
    return versions(workspace.view[_CASES], traits, names)


def _test_case_versions_csv(workspace: Workspace) -> bytes:
    return csv_bytes(Dataset(_test_case_versions_table(workspace)), escape_formulas=True)


def _table_uploader(workspace: Workspace, label: str, name: str) -> None:
    if upload := file_uploader_cleared_after_use(label, name, EXTENSIONS):
        workspace.view[name] = upload.read().table
        st.rerun()


def screening_tool_test_form(workspace: Workspace) -> None:
    """Draw the form that makes test cases for a screening tool, in which only the traits differ between versions."""
    with st.expander("Or test a screening tool", expanded=_CASES in workspace.view), showing_input_errors(workspace):
        steps = say(
            "Upload some cases, and download each in versions that differ only in a trait or a name. Run those through "
            "the tool, add its answer as a column, and upload that file above. FairAudit calls no service."
        )
        show_blocks(Text(steps, small=True))
        left, right = st.columns(2)
        with left:
            _table_uploader(workspace, "Cases, one to a row", _CASES)
            text_area(
                "Traits to vary, one to a line", bind_widget_to_display_setting(workspace, _TRAITS, _DEFAULT_TRAITS)
            )
        with right:
            _table_uploader(workspace, "Names, if you like: the name, and then its traits", _NAMES)
            if _NAMES in workspace.view:
                show_blocks(footnote(say("Show the tool the names, and not the columns that say what each suggests.")))
                st.button("Use no names", on_click=partial(workspace.view.pop, _NAMES, None))
        if _CASES in workspace.view:
            made = _test_case_versions_table(workspace)
            show_blocks(footnote(say("There are {count} versions. These are the first.", count=len(made))))
            data_grid(made.head(5).astype("str"))
            download_button(workspace, "The versions (CSV)", "versions.csv", _test_case_versions_csv, type="primary")
