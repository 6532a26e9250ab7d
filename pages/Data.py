import numpy as np
import streamlit as st

from fairaudit.core.limits import HUGE
from fairaudit.core.messages import say, say_singular_or_plural
from fairaudit.dashboard.data_form import choose_table, column_type_controls, describe_columns, file_reading_controls
from fairaudit.dashboard.data_question_forms import error_remedy_buttons
from fairaudit.dashboard.files_form import files_form
from fairaudit.dashboard.page_frame import page_context, page_link
from fairaudit.dashboard.screening_tool_form import screening_tool_test_form
from fairaudit.dashboard.show import data_grid, show_blocks, table_rows_for_display
from fairaudit.dashboard.sidebar import retention_time
from fairaudit.dashboard.typed_totals import typed_totals_form
from fairaudit.report.blocks import Callout, CalloutTone, Heading, Text
from fairaudit.report.parts.audit_record import file_description
from fairaudit.report.text.notes import note_message

INTRODUCTION = say("Find out which groups and which people were treated worse than comparable others.")

with page_context("FairAudit", INTRODUCTION) as workspace:
    choose_table(workspace)
    typed_totals_form(workspace)
    screening_tool_test_form(workspace)
    workspace.load_files()
    if workspace.problem:
        several = workspace.open_audit.files is not None and (
            workspace.open_audit.files.joined_file or workspace.open_audit.files.stacked_files
        )
        title = (
            say("The files are not one table yet")
            if several
            else say("“{name}” could not be read", name=workspace.open_audit.name)
        )
        show_blocks(Callout(CalloutTone.CAUTION, title, [workspace.problem.words]))
        error_remedy_buttons(workspace, workspace.problem)
        file_reading_controls(workspace, expanded=not workspace.problem.remedies)
        if workspace.open_audit.files is not None:
            files_form(workspace, workspace.open_audit.files)
    if workspace.columns is None:
        kept = say(
            "Your table stays on the machine that runs FairAudit, until {time} after you leave. It is sent nowhere "
            "else. It is held in memory, and past {rows} rows also in temporary files, which go with it.",
            time=retention_time(),
            rows=HUGE,
        )
        show_blocks(Text(kept, small=True))
        st.stop()

    reshaped = workspace.columns.dataset
    columns = workspace.written if reshaped.reshaped_from and workspace.written else workspace.columns
    described = workspace.memo.get("columns", (), lambda: describe_columns(columns))
    doubts = [doubt for name in columns.names if (doubt := columns[name].parsing_ambiguity_message)]
    remarks = [*reshaped.source.notes, *(note for name in columns.names for note in columns[name].notes)]
    notes = list(map(note_message, remarks[:12]))
    if len(remarks) > len(notes):
        notes.append(
            say_singular_or_plural(
                "And {count} more note of this kind.", "And {count} more notes of this kind.", len(remarks) - len(notes)
            )
        )
    title = say("{name}: {what}", name=workspace.open_audit.name, what=file_description(columns.dataset))
    show_blocks(
        Callout(CalloutTone.NOTE, title, [*filter(None, [workspace.open_audit.what_to_look_for_in_sample]), *notes])
    )
    if doubts:
        show_blocks(Callout(CalloutTone.CAUTION, say("Some columns cannot be read yet"), doubts[:5]))
    page_link("Question", "Next: ask the question")

    show_blocks(Heading(say("The first rows")))
    data_grid(table_rows_for_display(columns, np.arange(min(100, len(columns.table)))))
    if workspace.open_audit.files is not None:
        file_reading_controls(workspace, expanded=bool(doubts))
        files_form(workspace, workspace.open_audit.files)
    show_blocks(Heading(say("The columns")), described)
    column_type_controls(workspace, columns)
