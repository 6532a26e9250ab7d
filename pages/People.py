import streamlit as st

from fairaudit.dashboard.people_list import people_list
from fairaudit.dashboard.shell import link, need_question, page
from fairaudit.dashboard.show import show
from fairaudit.dashboard.widgets import Form, download
from fairaudit.dashboard.workspace import Workspace
from fairaudit.present.people import METHOD, people_blocks, scores_frame
from fairaudit.tables.dataset import Dataset
from fairaudit.tables.write import csv_bytes


def scores_csv(own: Workspace) -> bytes:
    analysis = own.current()
    return csv_bytes(Dataset(scores_frame(analysis.study, analysis.people())))


with page("People") as own:
    analysis, form = need_question(own), Form(own)
    with st.expander("Advanced settings"):
        left, right = st.columns(2)
        with left:
            form.number("Neighbours for δ", "neighbours", 16, 1, 500)
        with right:
            hint = "The paper averages over 100. Leave this empty for the exact average over all orders."
            form.number(
                "Random orders of matching (M)",
                "orders",
                None,
                2,
                10_000,
                value=None,
                placeholder="All orders",
                help=hint,
            )
    log_scale = form.tick("Magnify the histograms' tails (log scale)", "log scale")
    show(*people_blocks(analysis.study, analysis.people(), analysis.gap(), log_scale))
    people_list(own, analysis)
    download(own, "Everyone's scores", "scores.csv", scores_csv)
    show(METHOD)
    link("Repair", "Next: repair the table")
