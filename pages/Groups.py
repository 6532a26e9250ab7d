import numpy as np
import streamlit as st

from fairaudit.dashboard.shell import link, need_question, page
from fairaudit.dashboard.show import MOST_ROWS, grid, show, table_rows
from fairaudit.dashboard.widgets import Form
from fairaudit.groups.results import Comparison
from fairaudit.present.blocks import Heading, Text
from fairaudit.present.groups import METHOD, group_detail, groups_blocks, untested_blocks
from fairaudit.present.people import identities
from fairaudit.present.words import COMPARISON_NAMES, COMPARISON_QUESTIONS

with page("Groups") as own:
    analysis, form = need_question(own), Form(own)
    compare = form.radio("Comparison", "compare", list(Comparison), format_func=COMPARISON_NAMES.get, horizontal=True)
    show(Text(COMPARISON_QUESTIONS[compare], small=True))
    with st.expander("Advanced settings"):
        support, confidence, depth, alpha = st.columns(4)
        with support:
            form.number(
                "Support",
                "support",
                0.0,
                0.0,
                1.0,
                step=0.01,
                help="The least share of all people who meet a rule and were refused.",
            )
        with confidence:
            form.number(
                "Confidence",
                "confidence",
                0.0,
                0.0,
                1.0,
                step=0.05,
                help="The least refusal rate among those who meet a rule.",
            )
        with depth:
            form.number("Depth", "depth", 3, 0, 4, help="The most context conditions in a rule.")
        with alpha:
            form.number("Chance of a false finding", "alpha", 0.05, 1e-6, 0.5, step=0.01, format="%g")

    findings = analysis.groups(compare)
    show(*groups_blocks(analysis.study, findings))
    if findings:
        show(Heading("Look at a group"))
        groups = {group.label: group for group in findings}
        group = groups[form.required("Flagged group", "group", list(groups))]
        show(*group_detail(group, findings))
        rows, rules = st.tabs(["Its rows", f"The rules that it explains away ({len(group.explained):,})"])
        with rows:
            positions = np.unique(analysis.study.positions[group.people])
            grid(
                table_rows(analysis.columns, positions[:MOST_ROWS], identities(analysis.study, positions[:MOST_ROWS])),
                len(positions),
            )
        with rules:
            grid(findings.rules.iloc[group.explained, :4])
    show(*untested_blocks(findings))

    with st.expander(f"Browse all {len(findings.rules):,} mined rules"):
        wanted = form.text("Only rules that mention", "rule search")
        mined = (
            findings.rules[findings.rules["rule"].str.contains(wanted, case=False, regex=False)]
            if wanted
            else findings.rules
        )
        st.dataframe(mined, hide_index=True, lazy=len(mined) > 20_000)
    show(METHOD)
    link("People", "Next: which people")
