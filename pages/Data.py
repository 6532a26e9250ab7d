import numpy as np
import streamlit as st

from fairaudit.core.limits import HUGE
from fairaudit.core.messages import say, say_count
from fairaudit.dashboard.checks import error_remedy_buttons
from fairaudit.dashboard.data_form import choose_table, column_type_controls, describe_columns, file_reading_controls
from fairaudit.dashboard.files_form import files_form
from fairaudit.dashboard.keeping import retention_time
from fairaudit.dashboard.shell import page, page_link
from fairaudit.dashboard.show import data_grid, show, table_rows
from fairaudit.dashboard.tool_test import screening_tool_test_form
from fairaudit.dashboard.typed_totals import typed_totals_form
from fairaudit.report.blocks import Callout, CalloutTone, Heading, Text
from fairaudit.report.parts.record import file_description
from fairaudit.report.text.notes import note_message

INTRODUCTION = say("Find out which groups and which people were treated worse than comparable others.")

with page("FairAudit", INTRODUCTION) as workspace:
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
        show(Callout(CalloutTone.CAUTION, title, [workspace.problem.words]))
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
        show(Text(kept, small=True))
        st.stop()

    reshaped = workspace.columns.dataset
    columns = workspace.written if reshaped.reshaped_from and workspace.written else workspace.columns
    described = workspace.memo.get("columns", (), lambda: describe_columns(columns))
    doubts = [doubt for name in columns.names if (doubt := columns[name].parsing_ambiguity_message)]
    remarks = [*reshaped.source.notes, *(note for name in columns.names for note in columns[name].notes)]
    notes = list(map(note_message, remarks[:12]))
    if len(remarks) > len(notes):
        notes.append(
            say_count(
                "And {count} more note of this kind.", "And {count} more notes of this kind.", len(remarks) - len(notes)
            )
        )
    title = say("{name}: {what}", name=workspace.open_audit.name, what=file_description(columns.dataset))
    show(Callout(CalloutTone.NOTE, title, [*filter(None, [workspace.open_audit.what_to_look_for_in_sample]), *notes]))
    if doubts:
        show(Callout(CalloutTone.CAUTION, say("Some columns cannot be read yet"), doubts[:5]))
    page_link("Question", "Next: ask the question")

    show(Heading(say("The first rows")))
    data_grid(table_rows(columns, np.arange(min(100, len(columns.table)))))
    if workspace.open_audit.files is not None:
        file_reading_controls(workspace, expanded=bool(doubts))
        files_form(workspace, workspace.open_audit.files)
    show(Heading(say("The columns")), described)
    column_type_controls(workspace, columns)
