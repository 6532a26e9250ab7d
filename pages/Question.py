import streamlit as st

from fairaudit.dashboard.question_form import load_saved_question, question_form
from fairaudit.dashboard.shell import go_to, need_table, page
from fairaudit.dashboard.show import show
from fairaudit.present.blocks import Callout, Heading, Text, Tone
from fairaudit.present.notes import worded
from fairaudit.present.record import left_out_table
from fairaudit.present.words import question_sentence

with page("Question") as workspace:
    need_table(workspace)
    load_saved_question(workspace)

    study = workspace.settle(lambda: question_form(workspace))
    show(Heading("4. Check the question"), Callout(Tone.NOTE, question_sentence(study)))
    if study.population.left_out:
        show(left_out_table(study))
    show(*(Text(worded(note), small=True) for note in study.notes))
    if st.button("Yes, run this audit", type="primary"):
        workspace.confirm()
        go_to("Overview")
