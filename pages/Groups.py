from functools import partial

import streamlit as st

from fairaudit.core.messages import say, say_count
from fairaudit.dashboard import files
from fairaudit.dashboard.shell import link_onwards, need_question, page
from fairaudit.dashboard.show import grid, show, table_rows
from fairaudit.dashboard.story import show_scene
from fairaudit.dashboard.widgets import control, download, named_by, note, option, radio, required, text, view
from fairaudit.report.blocks import Heading, Text, labelled
from fairaudit.report.lists import identities
from fairaudit.report.notes import group_label, place_of
from fairaudit.report.parts.groups import (
    GROUPS_METHOD,
    as_told_by_the_audit,
    group_detail,
    groups_blocks,
    untested_blocks,
)
from fairaudit.report.story.groups import rules_narrowing
from fairaudit.report.text.voice import ENGLISH
from fairaudit.report.text.words import COMPARISON_NAMES, COMPARISON_QUESTIONS
from fairaudit.spec.settings import CompareWith

with page("Groups") as workspace:
    analysis = need_question(workspace)
    found, controls = st.container(), st.container()
    with controls:
        chosen = option(workspace, "compare").as_shown(next(iter(workspace.draft["compare"]), None), CompareWith)
        compare = radio(
            "Comparison", chosen, list(CompareWith), format_func=named_by(COMPARISON_NAMES), horizontal=True
        )
        show(Text(COMPARISON_QUESTIONS[compare], small=True))
        with st.expander("Advanced settings"):
            support, confidence, depth, alpha = st.columns(4)
            with support:
                hint = (
                    "The least share of all people who meet a rule and were refused, "
                    "or are in the worse half of an amount."
                )
                control(workspace, "Support", "support", step=0.01, help=hint)
            with confidence:
                hint = "The same, as a share of those who meet a rule."
                control(workspace, "Confidence", "confidence", step=0.05, help=hint)
            with depth:
                control(workspace, "Depth", "depth", help="The most context conditions in a rule.")
            with alpha:
                control(workspace, "Chance of a false finding", "alpha", step=0.01, format="%g")

    findings = analysis.groups(compare)
    with found:
        show_scene(analysis, rules_narrowing(analysis, compare))
        blocks = as_told_by_the_audit(analysis, groups_blocks(analysis.study, findings, analysis.in_doubt()))
        show(*labelled(analysis.study, blocks))
    if findings:
        show(Heading(say("Look at a group")))
        groups = {group.label: group for group in findings}
        group = groups[required("Flagged group", view(workspace, "group"), list(groups))]
        show(*group_detail(analysis.study, group, findings))
        hint = "It is printed in the report, as you wrote it."
        place, label = place_of(analysis.result()), group_label(analysis.result(), group)
        notes = workspace.case.notes.on(place).groups
        note(workspace, "Your note on this group", f"group/{place}", notes, label, help=hint)
        rows, rules = st.tabs(["Its rows", f"The rules that it explains away ({len(group.explained):,})"])
        with rows:
            positions, study, memo = group.positions, analysis.study, workspace.memo
            grid(memo.get("group", group, lambda: table_rows(study.columns, positions, identities(study, positions))))
            download(workspace, "All its rows", files.name_for(group.label), partial(files.rows, positions))
        with rules:
            grid(findings.rules.iloc[group.explained, :4])
    show(*labelled(analysis.study, untested_blocks(analysis.study, findings)))

    with st.expander(
        ENGLISH(say_count("Browse the {count} mined rule", "Browse the {count} mined rules", len(findings.rules)))
    ):
        wanted = text("Only rules that mention", view(workspace, "rule search"))
        mined = findings.rules
        grid(mined[mined["rule"].str.contains(wanted, case=False, regex=False)] if wanted else mined)
    show(GROUPS_METHOD)
    link_onwards(analysis, "People", "Next: which people")
