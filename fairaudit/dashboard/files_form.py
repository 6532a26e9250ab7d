"""The Data page's part for several files: stack those of one layout, and join one by an ID."""

from contextlib import suppress

import streamlit as st

from fairaudit.core.errors import InputError
from fairaudit.core.messages import join_sentences, say
from fairaudit.dashboard.opening import add_file
from fairaudit.dashboard.show import show_blocks
from fairaudit.dashboard.widgets import (
    bind_widget_to_option,
    file_uploader_cleared_after_use,
    multiselect,
    option_widget,
    optional_select,
)
from fairaudit.engine.workspace import Workspace
from fairaudit.report.blocks import Callout, CalloutTone, Text
from fairaudit.tables.combine import InputFiles, Upload
from fairaudit.tables.io.read import EXTENSIONS
from fairaudit.tables.meaning.columns import Columns


def _added_file_controls(workspace: Workspace, files: InputFiles, file: Upload, place: int) -> None:
    is_joined = file is files.joined_file
    description_column, other, remove = st.columns([3, 1, 1], vertical_alignment="center")
    with description_column:
        show_blocks(
            Text(
                say("Joined, as more columns: {name}", name=file.name)
                if is_joined
                else say("Stacked, as more rows: {name}", name=file.name)
            )
        )
    turned = other.button("Stack instead" if is_joined else "Join instead", key=f"turn {place}", width="stretch")
    if remove.button("Remove", key=f"remove {place}", width="stretch"):
        workspace.open_audit.table_source = files.without_file(file)
    elif turned:
        _try_adding_file(workspace, file, stacked=is_joined)
    else:
        return
    if is_joined and (now := workspace.open_audit.files) and now.joined_file is None:
        workspace.draft.apply_options(dict.fromkeys(("on", "right_on", "right_sheet", "loose_ids", "repeated_ids")))
    st.rerun()


def _try_adding_file(workspace: Workspace, upload: Upload, stacked: bool | None = None) -> None:
    try:
        add_file(workspace, upload, stacked)
    except InputError as error:
        workspace.view["refused file"] = join_sentences(say("“{name}” was not added.", name=upload.name), error.words)


def _join_key_controls(workspace: Workspace) -> None:
    left, right = workspace.tables_to_join()
    if right is not None:
        ours, theirs = st.columns(2)
        with ours:
            chosen = optional_select(
                "Join by", bind_widget_to_option(workspace, "on"), Columns(left).names, placeholder="Automatic"
            )
        with theirs:
            names = Columns(right).names
            place = bind_widget_to_option(workspace, "right_on")
            optional_select("Its name in the other file", place, names, placeholder="The same", disabled=not chosen)
        if workspace.draft["repeated_ids"]:
            with ours:
                option_widget(workspace, "Of an ID's several rows, use", "repeated_ids")


def files_form(workspace: Workspace, files: InputFiles) -> None:
    """Draw the controls that add, remove, stack and join further files and sheets."""
    sheets, refusal = workspace.view.get("sheets", ()), workspace.view.pop("refused file", None)
    in_use = bool(files.stacked_files or files.joined_file or workspace.draft.file_combining_options or refusal)
    with st.expander("Add another file or sheet", expanded=in_use):
        advice = say(
            "A file with the same columns is put under this one. Any other is joined to it by an ID that both have."
        )
        show_blocks(Text(advice, small=True))
        if upload := file_uploader_cleared_after_use("Another file", "other", EXTENSIONS):
            _try_adding_file(workspace, upload)
            st.rerun()
        if refusal:
            show_blocks(Callout(CalloutTone.CAUTION, refusal))
        for place, file in enumerate(files.uploads[1:]):
            _added_file_controls(workspace, files, file, place)
        if len(sheets) > 1:
            multiselect("Stack these sheets", bind_widget_to_option(workspace, "sheets"), sheets, placeholder="None")
        if files.stacked_files or workspace.draft["sheets"]:
            option_widget(workspace, "Name of the new column", "part_column")
        with suppress(InputError):  # the page has said why the files cannot be read
            right = workspace.tables_to_join()[1]
            if len(others := right.source.sheets if right else sheets) > 1:
                empty = "Automatic" if files.joined_file else "None"
                optional_select(
                    "Join this sheet", bind_widget_to_option(workspace, "right_sheet"), others, placeholder=empty
                )
            _join_key_controls(workspace)
