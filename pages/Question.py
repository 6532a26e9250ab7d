import streamlit as st

from fairaudit.dashboard.checks import doubts_form
from fairaudit.dashboard.mend_form import mend_form
from fairaudit.dashboard.question_form import load_saved_question, question_form
from fairaudit.dashboard.shell import go_to, mendable, need_table, page
from fairaudit.dashboard.show import show
from fairaudit.propose.doubts import data_doubts
from fairaudit.report.blocks import Callout, Heading, Text, Tone
from fairaudit.report.parts.record import left_out, left_out_table
from fairaudit.report.text.findings import examined
from fairaudit.report.text.names import Names
from fairaudit.report.text.notes import worded
from fairaudit.report.text.words import question_sentence

with page("Question") as workspace:
    need_table(workspace)
    load_saved_question(workspace)

    study = None
    with st.container(), mendable(workspace):
        study = question_form(workspace)
    mend_form(workspace)
    if study is not None:  # after st.stop(), a widget that comes back would be drawn empty
        show(Heading("4. Check the question"))
        doubts = workspace.memo.get("doubts", study, lambda: data_doubts(workspace.draft.study()))
        doubts_form(workspace, study, doubts)
        is_open = workspace.draft.is_open
        show(Callout(Tone.NOTE, examined(Names(study)) if is_open else question_sentence(study)))
        if left_out(study, is_open):
            show(left_out_table(study, is_open))
        show(*(Text(worded(note), small=True) for note in study.notes))
        if st.button("Yes, run this audit", type="primary"):
            workspace.look_at(None)
            workspace.confirm()
            go_to("Overview")
