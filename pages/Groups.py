import numpy as np
import streamlit as st

from fairaudit.dashboard.shell import link, need_question, page
from fairaudit.dashboard.show import MOST_ROWS, grid, show, table_rows
from fairaudit.dashboard.widgets import (
    control,
    option,
    radio,
    required,
    text,
    view,
)
from fairaudit.groups.results import Comparison
from fairaudit.present.blocks import Heading, Text
from fairaudit.present.groups import METHOD, group_detail, groups_blocks, untested_blocks
from fairaudit.present.people import identities
from fairaudit.present.words import COMPARISON_NAMES, COMPARISON_QUESTIONS

with page("Groups") as workspace:
    analysis = need_question(workspace)
    chosen = option(workspace, "compare").as_shown(next(iter(workspace.draft["compare"]), None), Comparison)
    compare = radio("Comparison", chosen, list(Comparison), format_func=COMPARISON_NAMES.get, horizontal=True)
    show(Text(COMPARISON_QUESTIONS[compare], small=True))
    with st.expander("Advanced settings"):
        support, confidence, depth, alpha = st.columns(4)
        with support:
            hint = "The least share of all people who meet a rule and were refused."
            control(workspace, "Support", "support", step=0.01, help=hint)
        with confidence:
            hint = "The least refusal rate among those who meet a rule."
            control(workspace, "Confidence", "confidence", step=0.05, help=hint)
        with depth:
            control(workspace, "Depth", "depth", help="The most context conditions in a rule.")
        with alpha:
            control(workspace, "Chance of a false finding", "alpha", step=0.01, format="%g")

    findings = analysis.groups(compare)
    show(*groups_blocks(analysis.study, findings))
    if findings:
        show(Heading("Look at a group"))
        groups = {group.label: group for group in findings}
        group = groups[required("Flagged group", view(workspace, "group"), list(groups))]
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
        wanted = text("Only rules that mention", view(workspace, "rule search"))
        mined = (
            findings.rules[findings.rules["rule"].str.contains(wanted, case=False, regex=False)]
            if wanted
            else findings.rules
        )
        st.dataframe(mined, hide_index=True, lazy=len(mined) > 20_000)
    show(METHOD)
    link("People", "Next: which people")
